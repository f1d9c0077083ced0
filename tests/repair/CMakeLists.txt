gpubmc_test(gpubmc_repair gpubmc_cli)

file(GLOB cases CONFIGURE_DEPENDS cases/*.case)
add_test(NAME patches COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run_cases.sh $<TARGET_FILE:gpubmc> ${cases})
