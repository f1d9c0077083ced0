if(NOT TARGET gpubmc_frontend OR NOT TARGET gpubmc_solver)
  return()
endif()

find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)

gpubmc_component(cli
  PUBLIC gpubmc_core gpubmc_frontend gpubmc_solver
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS GPUBMC_VERSION="${PROJECT_VERSION}")

add_executable(gpubmc main.cpp)
target_link_libraries(gpubmc PRIVATE gpubmc_cli Threads::Threads)
set_target_properties(gpubmc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS gpubmc)
