find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_executable(gpubmc_values main.cpp generate.cpp)
target_link_libraries(gpubmc_values PRIVATE gpubmc_frontend gpubmc_solver CLI11::CLI11 fmt::fmt)
target_compile_options(gpubmc_values PRIVATE -O0)
target_compile_definitions(gpubmc_values PRIVATE GPUBMC_NATIVE_COMPILER="${GPUBMC_CLANG}")
set_target_properties(gpubmc_values PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_test(NAME values COMMAND gpubmc_values --seed 1 --count 100)
