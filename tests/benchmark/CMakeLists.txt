add_test(NAME benchmark_runner COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/runner_test.sh $<TARGET_FILE:gpubmc>
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(benchmark_runner PROPERTIES TIMEOUT 300)

gpubmc_add_test(NAME benchmarks PATHS ${PROJECT_SOURCE_DIR}/benchmarks OPTIONS --timeout 120)
