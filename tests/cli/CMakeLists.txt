find_package(nlohmann_json REQUIRED)
gpubmc_test(gpubmc_cli nlohmann_json::nlohmann_json)
if(GPUBMC_PRECOMPILE)
  target_precompile_headers(cli_tests PRIVATE <nlohmann/json.hpp>)
endif()
target_compile_definitions(cli_tests PRIVATE GPUBMC_PROGRAM="$<TARGET_FILE:gpubmc>")
add_dependencies(cli_tests gpubmc)

add_test(NAME process COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/process_test.sh $<TARGET_FILE:gpubmc>
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(process install PROPERTIES TIMEOUT 300)
