find_package(fmt 9 REQUIRED)
find_path(Z3_INCLUDE_DIR z3++.h REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)

gpubmc_component(scan PUBLIC gpubmc_core gpubmc_frontend gpubmc_explain PRIVATE fmt::fmt ${Z3_LIBRARY}
  PRECOMPILE <fmt/format.h>)
target_include_directories(gpubmc_scan SYSTEM PRIVATE ${Z3_INCLUDE_DIR})
