find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)

gpubmc_component(cli FOLDERS . options process commands scan
  PUBLIC gpubmc_core gpubmc_frontend gpubmc_litmus gpubmc_render gpubmc_repair gpubmc_scan gpubmc_solver
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  PRECOMPILE <fmt/format.h> <nlohmann/json.hpp> <filesystem>)

# Optimising CLI11 and the JSON library would take far longer than running them ever does.
target_compile_options(gpubmc_cli PRIVATE -O0)

find_program(GPUBMC_LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${GPUBMC_LLVM_CONFIG} --version OUTPUT_VARIABLE llvm_version OUTPUT_STRIP_TRAILING_WHITESPACE)
configure_file(version.cpp.in version.cpp @ONLY)
target_sources(gpubmc_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
target_link_libraries(gpubmc_cli PRIVATE ${CMAKE_DL_LIBS})

add_executable(gpubmc main.cpp)
target_link_libraries(gpubmc PRIVATE gpubmc_cli Threads::Threads)
set_target_properties(gpubmc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_executable(gpubmc::gpubmc ALIAS gpubmc)
