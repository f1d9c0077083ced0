if(TARGET gpubmc_cli)
  find_package(nlohmann_json REQUIRED)
  gpubmc_test(gpubmc_cli nlohmann_json::nlohmann_json)
  add_test(NAME process COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/process_test.sh $<TARGET_FILE:gpubmc>
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
