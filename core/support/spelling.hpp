// Suggestions for a misspelt name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpubmc {

// "; did you mean `a` or `b`?" with the nearest of `known`, or nothing if none is near.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& known);

}  // namespace gpubmc
