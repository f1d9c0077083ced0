#include "cli/commands/expectations.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "cli/options/option_values.hpp"
#include "cli/process/subprocess.hpp"
#include "core/support/files.hpp"
#include "core/support/strings.hpp"

namespace gpubmc::cli {
namespace {

namespace fs = std::filesystem;

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trimmed(text.substr(prefix.size()));
  return true;
}

void read_outcomes(Expectation& expectation, std::string_view text) {
  std::vector<std::string> known{"verified", "violation", "inconclusive", "error"};
  for (const FindingKind kind : kFindingKinds) known.emplace_back(name(kind));
  for (const std::string_view word : split(text, '|')) {
    expectation.outcomes.emplace_back(trimmed(word));
    if (std::ranges::count(known, trimmed(word)) == 0) expected("one of " + joined(known, ", "), trimmed(word), known);
  }
}

void read_edits(Expectation& expectation, std::string_view text) {
  if (text == "none") {
    expectation.outcomes = {"unrepairable"};
    return;
  }
  const std::vector<std::string_view> parts = split(text, ',');
  expectation.may_promote = parts.size() == 2 && trimmed(parts[1]) == "atomic";
  if (text.find_first_of("0123456789") != 0 || (parts.size() > 1 && !expectation.may_promote)) {
    expected("the most edits, as in `2` or `2,atomic`, or `none`", text);
  }
  expectation.most_edits = integer(trimmed(parts[0]), 0);
  expectation.outcomes = {expectation.most_edits == 0 ? "verified" : "repaired"};
}

// A file that came from anywhere must not be able to overwrite others by being checked.
void refuse_writing(const std::vector<std::string>& arguments) {
  for (const std::string& word : arguments) {
    if (word == "--") return;
    for (const char* option : {"-o", "--output", "--in-place", "--graph", "--html"}) {
      if (word.starts_with(option)) throw InputError(fmt::format("{} writes files, which a case may not do", option));
    }
  }
}

bool is_source(const std::string& file) {
  return has_extension(file,
                       {".cu", ".cuh", ".hip", ".cl", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".ll", ".litmus"});
}

std::vector<std::string> files_under(const std::string& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<std::string> files;
  for (auto entry = fs::recursive_directory_iterator(path); entry != fs::end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_source(entry->path()) && entry->is_regular_file()) {
      files.push_back(entry->path().string());
    }
  }
  std::ranges::sort(files);
  return files;
}

// A folder of -I or a further source file is looked for beside the file first, so that a suite runs from anywhere.
void resolve_paths(Expectation& expectation) {
  const fs::path folder = fs::path(expectation.file).parent_path();
  bool follows_include = false;
  for (std::string& word : expectation.arguments) {
    const size_t skipped = !follows_include && word.starts_with("-I") ? 2 : 0;
    const bool is_path = follows_include || skipped > 0 || (!word.starts_with('-') && is_source(word));
    follows_include = word == "-I";
    const fs::path beside = folder / word.substr(skipped);
    if (std::error_code ignored; is_path && !follows_include && fs::exists(beside, ignored)) {
      word = word.substr(0, skipped) + beside.string();
    }
  }
}

void scan(const std::string& file, std::vector<Expectation>& found, std::vector<std::string>& faults) {
  if (access(file.c_str(), R_OK) != 0) {
    faults.push_back("cannot read " + file + ": " + std::generic_category().message(errno));
  }
  const std::vector<std::string> lines = read_lines(file);
  if (is_source(file) && is_wide_text(lines)) faults.push_back(file + " is UTF-16; save it as UTF-8");
  for (size_t at = 0; at < lines.size(); ++at) {
    try {
      std::optional<Expectation> expectation = parse_expectation(lines[at]);
      if (!expectation) continue;
      expectation->file = file;
      expectation->line = at + 1;
      resolve_paths(*expectation);
      found.push_back(std::move(*expectation));
    } catch (const InputError& error) {
      faults.push_back(fmt::format("{}:{}: a malformed expectation: {}", file, at + 1, error.what()));
    }
  }
}

std::optional<std::string> repair_mismatch(const Expectation& expectation, const report::Json& report) {
  const report::Json edits = report.value("edits", report::Json::array());
  if (edits.size() > expectation.most_edits) {
    return fmt::format("expected at most {} edits, got {}", expectation.most_edits, edits.size());
  }
  const auto promotes = [](const report::Json& edit) { return edit.value("kind", "") == "atomic"; };
  if (!expectation.may_promote && std::any_of(edits.begin(), edits.end(), promotes)) {
    return "the repair makes a plain access atomic, which the expectation does not allow";
  }
  return std::nullopt;
}

}  // namespace

std::string Expectation::name() const {
  return fmt::format("{}:{}: {}{}", file, line, is_repair ? "repair " : "", text);
}

std::optional<Expectation> parse_expectation(std::string_view line) {
  take_prefix(line, "\xEF\xBB\xBF");
  line = trimmed(line);
  // LLVM's assembly has its own comments.
  if (!take_prefix(line, "//") && !take_prefix(line, ";")) return std::nullopt;
  Expectation expectation{.is_repair = take_prefix(line, "gpubmc-repair:")};
  if (!expectation.is_repair && !take_prefix(line, "gpubmc:")) return std::nullopt;
  expectation.text = line;
  const size_t arrow = line.rfind("=>");
  if (arrow == std::string_view::npos) throw InputError("it has no `=>` before the expected result");
  if (line.find('\0') != std::string_view::npos) throw InputError("it has a zero byte");
  expectation.arguments = shell_words(line.substr(0, arrow));
  refuse_writing(expectation.arguments);
  if (expectation.is_repair) {
    read_edits(expectation, trimmed(line.substr(arrow + 2)));
  } else {
    read_outcomes(expectation, line.substr(arrow + 2));
  }
  return expectation;
}

std::vector<Expectation> find_expectations(const std::vector<std::string>& paths) {
  std::vector<Expectation> found;
  std::vector<std::string> faults;
  std::set<fs::path> seen;
  try {
    for (const std::string& path : paths) {
      for (const std::string& file : files_under(path)) {
        if (seen.insert(fs::weakly_canonical(file)).second) scan(file, found, faults);
      }
    }
  } catch (const fs::filesystem_error& error) {
    faults.push_back("cannot read " + error.path1().string() + ": " + error.code().message());
  }
  if (!faults.empty()) throw InputError(joined(faults, "\n"));
  return found;
}

std::optional<std::string> mismatch(const Expectation& expectation, const IsolatedRun& run) {
  const auto accepts = [&](const std::string& outcome) {
    return std::ranges::count(expectation.outcomes, outcome) != 0;
  };
  if (run.hit_limit() || run.verdict == "crashed") return run.reason;
  if (!accepts(run.outcome()) && !accepts(run.verdict)) {
    return fmt::format("expected {}, got {}{}", joined(expectation.outcomes, " or "), run.outcome(),
                       run.verdict == "verified" || run.reason.empty() ? "" : ": " + run.reason);
  }
  // An error that comes before any phase is one of the expectation's own options.
  if (run.verdict == "error" && !run.report.contains("/stats/seconds/total"_json_pointer)) return run.reason;
  return expectation.is_repair ? repair_mismatch(expectation, run.report) : std::nullopt;
}

}  // namespace gpubmc::cli
