find_package(fmt 9 REQUIRED)

gpubmc_component(scan PUBLIC gpubmc_core gpubmc_frontend gpubmc_explain PRIVATE fmt::fmt PRECOMPILE <fmt/format.h>)
