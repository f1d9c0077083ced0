find_path(ISL_INCLUDE_DIR isl/set.h REQUIRED)
find_library(ISL_LIBRARY isl REQUIRED)

gpubmc_component(summary FOLDERS . algebra decide run prove PUBLIC gpubmc_core PRIVATE gpubmc_encoder gpubmc_smt ${ISL_LIBRARY})
target_include_directories(gpubmc_summary SYSTEM PRIVATE ${ISL_INCLUDE_DIR})
