#include "cli/options/option_values.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/support/spelling.hpp"

namespace gpubmc::cli {
namespace {

template <class T>
std::optional<T> number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

void expected(std::string_view what, std::string_view got, const std::vector<std::string>& known) {
  throw InputError(fmt::format("expected {}, not '{}'{}", what, got, did_you_mean(got, known)));
}

uint32_t integer(std::string_view text, uint32_t low, uint32_t high) {
  const auto value = number<uint32_t>(text);
  if (!value || *value < low || *value > high) expected(fmt::format("a whole number from {} to {}", low, high), text);
  return *value;
}

double seconds(std::string_view text) {
  const auto value = number<double>(text);
  if (!value || !std::isfinite(*value) || *value <= 0) expected("a positive number of seconds", text);
  return *value;
}

Choices<FindingKind> finding_kinds() {
  Choices<FindingKind> kinds;
  for (const FindingKind kind : kFindingKinds) kinds.emplace_back(name(kind), kind);
  return kinds;
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
}

}  // namespace gpubmc::cli
