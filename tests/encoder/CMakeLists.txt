gpubmc_test(gpubmc_encoder gpubmc_smt ${Z3_LIBRARY})
target_include_directories(encoder_tests SYSTEM PRIVATE ${Z3_INCLUDE_DIR})
