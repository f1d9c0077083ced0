// Only the innermost site of an access counts, never its callers: findings that differ only in their callers are one
// finding, and accepting it for one caller would hide it for the others.
#include "cli/commands/suppressions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <ranges>

#include "cli/options/option_values.hpp"
#include "core/support/files.hpp"
#include "core/support/strings.hpp"

namespace gpubmc::cli {
namespace {

constexpr std::string_view kIgnoreMarker = "gpubmc-ignore:";

std::vector<FindingKind> kinds_named(std::string_view text) {
  std::vector<FindingKind> kinds;
  for (const std::string_view word : split(text, ',')) kinds.push_back(choose(finding_kinds(), word));
  return kinds;
}

// In any case, and with any punctuation between the two words.
bool resembles_marker(std::string_view text) {
  std::string letters;
  for (const unsigned char c : text) {
    if (std::isalpha(c) != 0) letters += static_cast<char>(std::tolower(c));
  }
  return letters.find("gpubmcignore") != std::string::npos;
}

// The rest of the line after the marker, which must open the comment or follow a further `//` on its first line.
std::string_view after_marker(std::string_view comment) {
  if (comment.starts_with("/*") && comment.ends_with("*/")) comment.remove_suffix(2);
  comment = comment.substr(0, comment.find('\n'));
  const size_t at = comment.find(kIgnoreMarker);
  const std::string_view before = trimmed(comment.substr(0, at));
  if (at == std::string_view::npos || (!before.ends_with("//") && !before.ends_with("/*")))
    throw InputError("the comment must begin with `" + std::string(kIgnoreMarker) + " KIND reason`");
  return trimmed(comment.substr(at + kIgnoreMarker.size()));
}

// Those that begin on the line, or on the lines just above it that hold nothing but comments. The nearest is first.
std::vector<frontend::Comment> comments_at(const frontend::Comments& comments, uint32_t line) {
  std::vector<frontend::Comment> found;
  uint32_t top = line;
  for (const frontend::Comment& comment : comments.all | std::views::reverse) {
    if (comment.first_line > line) continue;
    if (comment.first_line < line && (comment.last_line + 1 < top || comments.code_lines.contains(comment.first_line) ||
                                      (comment.last_line < line && comments.code_lines.contains(comment.last_line))))
      break;
    found.push_back(comment);
    top = comment.first_line;
  }
  return found;
}

// A pattern matches the whole path or its end, from any slash.
bool path_matches(const std::string& pattern, const std::string& file) {
  const std::string path = std::filesystem::absolute(file).lexically_normal().string();
  const std::string wanted = std::filesystem::path(pattern).lexically_normal().string();
  return fnmatch((wanted.starts_with('/') ? wanted : "*/" + wanted).c_str(), path.c_str(), 0) == 0;
}

}  // namespace

void Suppressions::read(const std::string& file) {
  if (!std::ifstream(file) || !std::filesystem::is_regular_file(file)) throw InputError("cannot read the file " + file);
  const std::vector<std::string> lines = read_lines(file);
  if (is_wide_text(lines)) throw InputError(file + " is UTF-16; save it as UTF-8");
  for (size_t at = 0; at < lines.size(); ++at) {
    std::string_view rest = trimmed(lines[at]);
    if (at == 0 && rest.starts_with("\xEF\xBB\xBF")) rest = trimmed(rest.substr(3));
    if (rest.empty() || rest.starts_with('#')) continue;
    const auto take_word = [&rest] {
      const bool is_quoted = rest.starts_with('"');
      const size_t end = std::min(is_quoted ? rest.find('"', 1) : rest.find_first_of(" \t"), rest.size());
      const std::string_view word = is_quoted ? rest.substr(1, end - 1) : rest.substr(0, end);
      rest = trimmed(rest.substr(std::min(end + 1, rest.size())));
      return word;
    };
    try {
      const std::vector<FindingKind> kinds = kinds_named(take_word());
      const std::string_view place = take_word();
      if (rest.empty()) throw InputError("a rule is `KIND FILE[:LINE] reason`, and this one has no reason");
      const size_t colon = place.rfind(':');
      const uint32_t line = colon == std::string_view::npos ? 0 : integer(place.substr(colon + 1), 1);
      for (const FindingKind kind : kinds)
        rules_.push_back({kind, std::string(place.substr(0, colon)), line, std::string(rest)});
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", file, at + 1, error.what()));
    }
  }
}

std::optional<report::Acceptance> Suppressions::by_rule(FindingKind kind, const report::Location& site) const {
  for (const Rule& rule : rules_) {
    if (rule.kind == kind && (rule.line == 0 || rule.line == site.line) && path_matches(rule.pattern, site.file)) {
      return report::Acceptance{rule.reason, false};
    }
  }
  return std::nullopt;
}

std::optional<report::Acceptance> Suppressions::by_comment(FindingKind kind, const report::Location& site,
                                                           std::vector<std::string>& notes, const Budget& budget) {
  const auto complain = [&](uint32_t line, const InputError& error) {
    const std::string note = fmt::format("{}:{}: this gpubmc-ignore has no effect: {}", site.file, line, error.what());
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  };
  if (!comments_.contains(site.file)) {
    frontend::Comments& comments = comments_[site.file];
    const std::vector<std::string>& lines = sources_.lines(site.file);
    const auto first = std::ranges::find_if(lines, resembles_marker);
    try {
      if (first != lines.end()) comments = frontend::comments_of(site.file, budget);
    } catch (const InputError& error) {
      complain(first - lines.begin() + 1, error);
    }
  }
  const frontend::Comments& comments = comments_.at(site.file);
  for (const frontend::Comment& comment : comments_at(comments, site.line)) {
    if (!resembles_marker(comment.text)) continue;
    try {
      if (comments.renumbers_lines) throw InputError("#line hides which code it stands by; use --suppressions");
      const std::string_view text = after_marker(comment.text);
      const std::string_view named = text.substr(0, text.find_first_of(" \t"));
      const std::string_view reason = trimmed(text.substr(named.size()));
      const bool is_named = std::ranges::count(kinds_named(named), kind) != 0;
      if (reason.empty()) throw InputError("it gives no reason after the kind");
      if (is_named) return report::Acceptance{std::string(reason), true};
    } catch (const InputError& error) {
      complain(comment.first_line, error);
    }
  }
  return std::nullopt;
}

void Suppressions::apply(report::Report& report, const Budget& budget) {
  std::vector<report::Explanation> kept;
  for (report::Explanation& finding : report.findings) {
    for (const report::Step& step : finding.sites) {
      if (!finding.acceptance && !step.stack.empty()) finding.acceptance = by_rule(finding.kind, step.stack[0]);
      if (!finding.acceptance && !step.stack.empty())
        finding.acceptance = by_comment(finding.kind, step.stack[0], report.notes, budget);
      // Other findings are told apart by their first sites alone.
      if (!is_race(finding.kind)) break;
    }
    (finding.acceptance ? report.suppressed : kept).push_back(std::move(finding));
  }
  report.findings = std::move(kept);
}

}  // namespace gpubmc::cli
