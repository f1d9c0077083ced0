find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

gpubmc_component(explain FOLDERS . explain PUBLIC gpubmc_core PRIVATE fmt::fmt PRECOMPILE <fmt/format.h>)

# Only the explanations go through executions, which may be huge. Optimising the JSON library would take far longer
# than running it ever does.
gpubmc_component(render FOLDERS render
  PUBLIC gpubmc_explain nlohmann_json::nlohmann_json
  PRIVATE fmt::fmt
  PRECOMPILE <fmt/format.h> <nlohmann/json.hpp>)
target_compile_options(gpubmc_render PRIVATE -O0)
