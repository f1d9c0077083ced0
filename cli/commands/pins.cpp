#include "cli/commands/pins.hpp"

#include <fmt/format.h>

#include <cctype>
#include <filesystem>

#include "cli/commands/expectations.hpp"
#include "cli/options/option_values.hpp"
#include "cli/process/subprocess.hpp"
#include "core/support/strings.hpp"

namespace gpubmc::cli {
namespace {

// JSON replaces the bytes that are not UTF-8, so a name that has some matches a report's only in this form.
std::string as_reported(const std::string& path) {
  return report::Json::parse(report::text_of(path)).get<std::string>();
}

bool is_pinned_file(const Expectation& expectation, const PinnedLine& pin, std::string_view path) {
  if (!pin.file.empty()) return ("/" + std::string(path)).ends_with("/" + as_reported(pin.file));
  std::error_code ignored;
  return path == as_reported(expectation.file) || std::filesystem::equivalent(path, expectation.file, ignored);
}

// Whether the prose has FILE:LINE in it. A path may contain blanks, so every start of a word is tried as its start.
bool names_line(const Expectation& expectation, const PinnedLine& pin, std::string_view prose) {
  constexpr std::string_view kBeforePath = " \t(`'\"";
  const std::string number = fmt::format(":{}", pin.line);
  for (const std::string_view text : split(prose, '\n')) {
    for (size_t end = text.find(number); end != std::string_view::npos; end = text.find(number, end + 1)) {
      const size_t after = end + number.size();
      if (after < text.size() && std::isdigit(static_cast<unsigned char>(text[after])) != 0) continue;
      for (size_t start = 0; start < end; ++start) {
        const bool starts_word = start == 0 || kBeforePath.find(text[start - 1]) != std::string_view::npos;
        if (starts_word && is_pinned_file(expectation, pin, text.substr(start, end - start))) return true;
      }
    }
  }
  return false;
}

bool reason_meets_pins(const Expectation& expectation, std::string_view reason) {
  const auto is_named = [&](const PinnedLine& pin) { return names_line(expectation, pin, reason); };
  return reason.find(expectation.pins.text) != std::string_view::npos &&
         std::ranges::all_of(expectation.pins.lines, is_named);
}

// A finding of the JSON report, cut down to what pins can refer to.
struct ReportedFinding {
  std::string kind;
  std::vector<std::pair<std::string, int64_t>> sites;  // file and line
  std::vector<std::string> texts;                      // the message, then the `why` lines

  explicit ReportedFinding(const report::Json& finding)
      : kind(finding.value("kind", "")), texts{finding.value("message", "")} {
    for (const report::Json& site : finding.value("sites", report::Json::array())) {
      sites.emplace_back(site.value("file", ""), site.value("line", int64_t{0}));
    }
    for (const report::Json& cause : finding.value("why", report::Json::array())) {
      texts.push_back(cause.value("text", ""));
    }
  }

  // `reason` is the report's, if that is about this finding.
  bool meets_pins(const Expectation& expectation, std::string_view reason) const {
    const auto is_site = [&](const PinnedLine& pin) {
      return std::ranges::any_of(sites, [&](const auto& site) {
        return site.second == pin.line && is_pinned_file(expectation, pin, site.first);
      });
    };
    const auto has_text = [&](std::string_view text) { return text.find(expectation.pins.text) != text.npos; };
    return expectation.accepts_finding(kind) && std::ranges::all_of(expectation.pins.lines, is_site) &&
           (has_text(reason) || std::ranges::any_of(texts, has_text));
  }

  std::string describe() const {
    std::vector<std::string> places;
    places.reserve(sites.size());
    for (const auto& [file, line] : sites) places.push_back(fmt::format("{}:{}", file, line));
    return fmt::format("{} at {}: {}", kind, joined(places, ", "), joined(texts, "\n  why: "));
  }
};

std::string describe_expected(const Expectation& expectation) {
  std::string text = joined(expectation.outcomes, " or ");
  const char* separator = " at ";
  for (const PinnedLine& pin : expectation.pins.lines) {
    text += fmt::format("{}{}:{}", separator, pin.file.empty() ? expectation.file : pin.file, pin.line);
    separator = ", ";
  }
  return expectation.pins.text.empty() ? text : fmt::format("{} with \"{}\"", text, expectation.pins.text);
}

}  // namespace

std::optional<std::string> pin_mismatch(const Expectation& expectation, const IsolatedRun& run) {
  // `verified` has no line and no reason of its own, so the pins are for the other alternatives.
  if (expectation.pins.empty() || run.verdict == "verified") return std::nullopt;
  if (run.verdict != "violation") {
    if (reason_meets_pins(expectation, run.reason)) return std::nullopt;
    return fmt::format("expected {}, got {}: {}", describe_expected(expectation), run.verdict, run.reason);
  }
  std::vector<std::string> got;
  for (const report::Json& entry : run.report.value("findings", report::Json::array())) {
    const ReportedFinding finding(entry);
    if (finding.meets_pins(expectation, got.empty() ? run.reason : "")) return std::nullopt;
    got.push_back(finding.describe());
  }
  return fmt::format("expected {}, got {}", describe_expected(expectation),
                     got.empty() ? "a violation without findings" : joined(got, "\nand "));
}

}  // namespace gpubmc::cli
