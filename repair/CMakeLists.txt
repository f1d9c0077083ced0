find_path(Z3_INCLUDE_DIR z3++.h REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
find_package(Threads REQUIRED)

gpubmc_component(repair PUBLIC gpubmc_core gpubmc_frontend gpubmc_solver
  PRIVATE gpubmc_ptx_opcode ${Z3_LIBRARY} Threads::Threads)
target_include_directories(gpubmc_repair SYSTEM PRIVATE ${Z3_INCLUDE_DIR})
