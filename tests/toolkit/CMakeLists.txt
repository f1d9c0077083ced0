# The real CUB, if a toolkit has it.
find_path(GPUBMC_CUB cub/version.cuh PATHS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /opt/cuda /usr
          PATH_SUFFIXES include/cccl include NO_DEFAULT_PATH)
if(GPUBMC_CUB)
  gpubmc_add_test(NAME toolkit PATHS cub.cu OPTIONS --timeout 120)
else()
  add_test(NAME toolkit COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: no toolkit with CUB is installed")
  set_tests_properties(toolkit PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endif()
