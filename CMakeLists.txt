cmake_minimum_required(VERSION 3.25)
project(gpubmc VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(GPUBMC_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${GPUBMC_WERROR}>:-Werror>)
# libstdc++ 12's stable_sort calls a function that it deprecates itself, and clang blames the caller.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

include(cmake/Component.cmake)
include(CTest)

include(cmake/Sanitizers.cmake)

foreach(folder core frontend/ptx_opcode frontend frontend/litmus encoder solver repair report scan cli)
  add_subdirectory(${folder})
endforeach()
if(BUILD_TESTING)
  include(cmake/AddTest.cmake)
  # CTest reads this first, so that no test touches the user's own compile cache.
  file(CONFIGURE OUTPUT test_environment.cmake CONTENT [[set(ENV{GPUBMC_CACHE_DIR} "@PROJECT_BINARY_DIR@/test-cache")]] @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${PROJECT_BINARY_DIR}/test_environment.cmake)
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
