# The cases that need the user's compiler.
find_program(GPUBMC_NVCC nvcc)
gpubmc_add_test(NAME nvcc PATHS . OPTIONS --timeout 120)
if(NOT GPUBMC_NVCC)
  set_tests_properties(nvcc PROPERTIES DISABLED ON)
endif()
