# Precompiled headers make a cold build much shorter. A compiler cache does better without them.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  set(precompile_by_default OFF)
else()
  set(precompile_by_default ON)
endif()
option(GPUBMC_PRECOMPILE "Precompile the standard library's headers and Catch2" ${precompile_by_default})

# gpubmc_precompile(TARGET [headers...])
function(gpubmc_precompile target)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  if(GPUBMC_PRECOMPILE AND count GREATER 2)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <bitset> <chrono> <functional> <map>
      <memory> <mutex> <optional> <set> <span> <stdexcept> <string> <unordered_map> <vector> ${ARGN})
  endif()
endfunction()

# gpubmc_component(NAME [FOLDERS folders...] [PUBLIC libs...] [PRIVATE libs...] [PRECOMPILE headers...])
# Makes the static library gpubmc_NAME from the sources of the FOLDERS, by default the calling one. Which folder may
# include which is not decided here, but in scripts/layers.toml.
function(gpubmc_component name)
  cmake_parse_arguments(PARSE_ARGV 1 USES "" "" "FOLDERS;PUBLIC;PRIVATE;PRECOMPILE")
  if(NOT USES_FOLDERS)
    set(USES_FOLDERS .)
  endif()
  list(TRANSFORM USES_FOLDERS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(gpubmc_${name} STATIC ${sources})
  target_include_directories(gpubmc_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(gpubmc_${name} PUBLIC ${USES_PUBLIC} PRIVATE ${USES_PRIVATE})
  gpubmc_precompile(gpubmc_${name} ${USES_PRECOMPILE})
endfunction()
