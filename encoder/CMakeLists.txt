find_path(Z3_INCLUDE_DIR z3++.h REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
find_package(Threads REQUIRED)

gpubmc_component(encoder FOLDERS terms formula program unroll reduce axioms lemmas queries
  PUBLIC gpubmc_core PRIVATE ${Z3_LIBRARY} Threads::Threads)
target_include_directories(gpubmc_encoder SYSTEM PRIVATE ${Z3_INCLUDE_DIR})
