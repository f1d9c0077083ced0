gpubmc_test(gpubmc_summary)

# Sizes that no other engine finishes.
gpubmc_add_test(NAME summarised PATHS kernels OPTIONS --timeout 120 --validate)
