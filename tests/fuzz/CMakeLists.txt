find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpubmc_fuzz ${sources})
target_link_libraries(gpubmc_fuzz PRIVATE gpubmc_frontend gpubmc_solver gpubmc_dpor gpubmc_protocol gpubmc_encoder CLI11::CLI11 fmt::fmt Threads::Threads)
set_target_properties(gpubmc_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_test(NAME fuzz COMMAND gpubmc_fuzz --seed 1 --count 1000 --source-every 20 --jobs 2)
add_test(NAME fuzz_regular COMMAND gpubmc_fuzz --regular --seed 1 --count 500 --jobs 2)
add_test(NAME fuzz_ptx COMMAND gpubmc_fuzz --ptx --seed 1 --count 2000 --jobs 2)
