gpubmc_test(gpubmc_core)
