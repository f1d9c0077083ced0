// Says in clang's way what nvcc accepts and clang does not. The meaning stays, and so does each token's line and
// column.
#pragma once

#include <map>
#include <string>

namespace gpubmc::frontend {

// Stands in inline assembly for the single % of a special register, which clang takes for an escape.
inline constexpr char kRegisterSign = '`';

// Blanks each `#pragma unroll`, which changes nothing that is checked. False if there is none.
bool drop_unroll_hints(std::string& text);

// Makes the edits that clang's messages call for in `texts`, which are by canonical path. False if there is none.
bool respell(const std::string& diagnostics, std::map<std::string, std::string>& texts);

// Clang ignores `#pragma once` in the main file, which a header that it includes may include in turn.
std::string guard_main_file(std::string text);

}  // namespace gpubmc::frontend
