# gpubmc_component(NAME [PUBLIC libs...] [PRIVATE libs...])
# Makes the static library gpubmc_NAME from the sources of the calling folder. What a component may use is what it
# links here: LLVM and Z3 are PRIVATE, so their types stay out of every other folder.
function(gpubmc_component name)
  cmake_parse_arguments(PARSE_ARGV 1 USES "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(gpubmc_${name} STATIC ${sources})
  target_include_directories(gpubmc_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(gpubmc_${name} PUBLIC ${USES_PUBLIC} PRIVATE ${USES_PRIVATE})
endfunction()
