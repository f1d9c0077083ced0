find_package(Catch2 2 REQUIRED)

add_library(gpubmc_test_main STATIC main.cpp)
target_link_libraries(gpubmc_test_main PUBLIC Catch2::Catch2)
target_compile_options(gpubmc_test_main PRIVATE -O0)

# gpubmc_test(LIBS...) makes one test program, NAME_tests, of the sources in the calling folder NAME.
function(gpubmc_test)
  get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE gpubmc_test_main ${ARGN})
  # Assertion macros are slow to optimise, and the time of a test is spent in the libraries.
  target_compile_options(${name}_tests PRIVATE -O0)
  gpubmc_precompile(${name}_tests <catch2/catch.hpp>)
  add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${folders})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# Files that state their own results, with the default engine and with SMT alone.
file(GLOB kernel_folders CONFIGURE_DEPENDS kernels ../examples)
gpubmc_add_test(NAME kernels PATHS ${kernel_folders} SHARDS 2 OPTIONS --timeout 120 --validate)
gpubmc_add_test(NAME kernels_smt PATHS ${kernel_folders} SHARDS 2 OPTIONS --timeout 120 --validate --engine smt)
# Their lines name further files from the project's root.
set_tests_properties(kernels.1 kernels.2 kernels_smt.1 kernels_smt.2 PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
