find_package(Threads REQUIRED)

add_subdirectory(dpor)
add_subdirectory(protocol)
add_subdirectory(smt)
add_subdirectory(summary)
gpubmc_component(solver FOLDERS . residency
  PUBLIC gpubmc_core
  PRIVATE gpubmc_dpor gpubmc_smt gpubmc_summary Threads::Threads)
