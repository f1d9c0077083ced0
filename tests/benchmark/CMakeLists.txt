gpubmc_add_test(NAME benchmarks PATHS ${PROJECT_SOURCE_DIR}/benchmarks OPTIONS --timeout 120 --validate)
