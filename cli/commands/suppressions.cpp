// Only the innermost site of an access counts, never its callers: findings that differ only in their callers are one
// finding, and accepting it for one caller would hide it for the others.
#include "cli/commands/suppressions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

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

// What follows the marker, if a comment of this line opens with it.
std::optional<std::string_view> ignore_comment(std::string_view line) {
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') {
      for (++at; at < line.size() && line[at] != '"'; ++at) at += line[at] == '\\' ? 1 : 0;
    } else if (line.substr(at).starts_with("//") || line.substr(at).starts_with("/*")) {
      std::string_view comment = trimmed(line.substr(at + 2));
      if (line[at + 1] == '*') comment = comment.substr(0, comment.find("*/"));
      if (comment.starts_with(kIgnoreMarker)) return trimmed(comment.substr(kIgnoreMarker.size()));
    }
  }
  return std::nullopt;
}

bool is_lone_comment(std::string_view line) {
  line = trimmed(line);
  return line.starts_with("//") || (line.starts_with("/*") && line.find("*/") == line.size() - 2);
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

// On the site's own line, or among the comment lines just above it.
std::optional<report::Acceptance> Suppressions::by_comment(FindingKind kind, const report::Location& site,
                                                           std::vector<std::string>& notes) {
  const std::vector<std::string>& lines = sources_.lines(site.file);
  if (site.line > lines.size()) return std::nullopt;
  for (uint32_t line = site.line; line > 0 && (line == site.line || is_lone_comment(lines[line - 1])); --line) {
    const std::optional<std::string_view> comment = ignore_comment(lines[line - 1]);
    if (!comment) continue;
    try {
      const std::string_view named = comment->substr(0, comment->find_first_of(" \t"));
      const std::string_view reason = trimmed(comment->substr(named.size()));
      const bool is_named = std::ranges::count(kinds_named(named), kind) != 0;
      if (reason.empty()) throw InputError("it gives no reason after the kind");
      if (is_named) return report::Acceptance{std::string(reason), true};
    } catch (const InputError& error) {
      const std::string note =
          fmt::format("{}:{}: this gpubmc-ignore has no effect: {}", site.file, line, error.what());
      if (std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
  }
  return std::nullopt;
}

void Suppressions::apply(report::Report& report) {
  std::vector<report::Explanation> kept;
  for (report::Explanation& finding : report.findings) {
    for (const report::Step& step : finding.sites) {
      if (!finding.acceptance && !step.stack.empty()) finding.acceptance = by_rule(finding.kind, step.stack[0]);
      if (!finding.acceptance && !step.stack.empty())
        finding.acceptance = by_comment(finding.kind, step.stack[0], report.notes);
      // Other findings are told apart by their first sites alone.
      if (!is_race(finding.kind)) break;
    }
    (finding.acceptance ? report.suppressed : kept).push_back(std::move(finding));
  }
  report.findings = std::move(kept);
}

}  // namespace gpubmc::cli
