#include "core/support/spelling.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace gpubmc {
namespace {

constexpr size_t kMaxSuggestions = 3;
constexpr size_t kMaxLength = 256;
constexpr size_t kLeastPrefix = 4;

std::string folded(std::string_view text) {
  std::string result(text.substr(0, kMaxLength));
  for (char& c : result) c = c == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

// Insertions, deletions, replacements and swaps of neighbours.
size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> old(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    std::swap(older, old);
    std::swap(old, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view word, const std::vector<std::string>& known) {
  const std::string given = folded(word);
  size_t least = (given.size() - std::min(given.size(), given.find_first_not_of('-')) + 2) / 3;
  std::vector<std::string> nearest;
  for (const std::string& candidate : known) {
    const std::string name = folded(candidate);
    const bool is_abbreviated = given.size() >= kLeastPrefix && name.starts_with(given) && name != given;
    const size_t distance = is_abbreviated ? 1 : edit_distance(given, name);
    if (distance > least || distance >= given.size()) continue;
    if (distance < least) nearest.clear();
    least = distance;
    if (nearest.size() < kMaxSuggestions && std::ranges::count(nearest, candidate) == 0) nearest.push_back(candidate);
  }
  std::string text;
  for (const std::string& name : nearest) text += (text.empty() ? "; did you mean `" : " or `") + name + "`";
  return text.empty() ? text : text + "?";
}

}  // namespace gpubmc
