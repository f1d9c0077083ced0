#include "cli/commands/expectations.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <set>
#include <utility>

#include "cli/options/option_values.hpp"
#include "cli/process/subprocess.hpp"
#include "core/support/files.hpp"
#include "core/support/spelling.hpp"
#include "core/support/strings.hpp"
#include "frontend/comments.hpp"

namespace gpubmc::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestExpectation = 4096;  // of one that is looked for inside a line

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

// Where the word `at` is, or npos.
size_t find_at(std::string_view text) {
  const auto is_boundary = [&](size_t at) { return at >= text.size() || trimmed(text.substr(at, 1)).empty(); };
  size_t at = text.find("at", 1);
  while (at != std::string_view::npos && !(is_boundary(at - 1) && is_boundary(at + 2))) at = text.find("at", at + 1);
  return at;
}

// `12`, `+3`, `-2` or `header.cuh:7`.
PinnedLine read_pinned_line(std::string_view text) {
  PinnedLine pin;
  std::string_view digits = text;
  const size_t colon = text.rfind(':');
  if (colon != std::string_view::npos) {
    pin.file = text.substr(0, colon);
    digits.remove_prefix(colon + 1);
  } else if (text.starts_with('+') || text.starts_with('-')) {
    pin.is_relative = true;
    digits.remove_prefix(1);
  }
  // Line 0 does not exist, and at a distance of 0 there is only the expectation itself.
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc{} || end != digits.data() + digits.size() || number == 0 || colon == 0) {
    expected("a line after `at`, as in `12`, `12,17`, `+3`, `-2` or `header.cuh:7`", text);
  }
  pin.line = pin.is_relative && text.starts_with('-') ? -int64_t{number} : int64_t{number};
  return pin;
}

// The last double quote that no backslash escapes, or npos.
size_t last_quote(std::string_view text) {
  for (size_t at = text.size(); at-- > 0;) {
    if (text[at] != '"') continue;
    size_t backslashes = 0;
    while (backslashes < at && text[at - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 == 0) return at;
  }
  return std::string_view::npos;
}

// Moves the quoted text from the line to `pins`, so that a `=>` or `|` in it cannot be taken for syntax. There is one
// exactly if a quote follows the last `=>`. It is read from the end, because the arguments may have quotes and arrows.
void take_pinned_text(std::string& line, Pins& pins) {
  const size_t arrow = line.rfind("=>");
  if (arrow == std::string::npos || line.find('"', arrow) == std::string::npos) return;
  const size_t close = last_quote(line);
  const size_t open = close == std::string::npos ? close : last_quote(std::string_view(line).substr(0, close));
  if (open == std::string::npos || close < arrow || line.rfind("=>", open) == std::string::npos) {
    throw InputError("the \" after `=>` is not closed");
  }
  pins.text = shell_words(std::string_view(line).substr(open, close + 1 - open)).at(0);
  if (pins.text.empty()) throw InputError("the quoted text is empty, so anything would match it");
  line.replace(open, close + 1 - open, " ");
}

void read_expected(Expectation& expectation, std::string_view text) {
  if (text.find('"') != std::string_view::npos)
    throw InputError(R"(only one quoted text may follow `=>`; write \" in it for a quote)");
  const size_t at = find_at(text);
  read_outcomes(expectation, text.substr(0, at));
  if (at != std::string_view::npos) {
    for (const std::string_view one : split(text.substr(at + 2), ',')) {
      expectation.pins.lines.push_back(read_pinned_line(trimmed(one)));
    }
  }
  const auto is_verified = [](const std::string& outcome) { return outcome == "verified"; };
  if (!expectation.pins.empty() && std::ranges::all_of(expectation.outcomes, is_verified)) {
    throw InputError("`verified` has no line or reason to pin");
  }
}

void resolve_lines(Expectation& expectation, size_t line_count) {
  for (PinnedLine& pin : expectation.pins.lines) {
    if (std::exchange(pin.is_relative, false)) pin.line += static_cast<int64_t>(expectation.line);
    if (pin.file.empty() && (pin.line < 1 || std::cmp_greater(pin.line, line_count))) {
      throw InputError(fmt::format("it pins line {}, but the file has lines 1 to {}", pin.line, line_count));
    }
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
  return has_extension(
      file, {".cu", ".cuh", ".hip", ".cl", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".ll", ".ptx", ".litmus"});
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

size_t length_of_path_option(std::string_view word) {
  const auto option = std::ranges::find_if(kPathOptions, [&](std::string_view one) { return word.starts_with(one); });
  return option != kPathOptions.end() ? option->size() : 0;
}

// The path after such an option, or a further source file, is looked for beside the file first, so that a suite runs
// from anywhere.
void resolve_paths(Expectation& expectation) {
  const fs::path folder = fs::path(expectation.file).parent_path();
  bool follows_option = false;
  for (std::string& word : expectation.arguments) {
    const size_t skipped = follows_option ? 0 : length_of_path_option(word);
    const bool is_path = follows_option || skipped > 0 || (!word.starts_with('-') && is_source(word));
    follows_option = word == "-I" || word == "-p" || word == "--suppressions";
    const fs::path beside = folder / word.substr(skipped);
    if (std::error_code ignored; is_path && !follows_option && fs::exists(beside, ignored)) {
      word = word.substr(0, skipped) + beside.string();
    }
  }
}

// Whether the text, after any punctuation, begins with something like a marker and goes on like an expectation.
bool opens_like_expectation(std::string_view text) {
  const auto is_letter = [](unsigned char c) { return c < 0x80 && std::isalpha(c) != 0; };
  text.remove_prefix(std::ranges::find_if(text, is_letter) - text.begin());
  const std::string_view head = text.substr(0, std::min({text.find_first_of(":="), text.find(" -"), text.size()}));
  std::string name;
  for (const unsigned char c : head) {
    if (is_letter(c)) name += static_cast<char>(std::tolower(c));
  }
  std::string_view rest = text.substr(head.size());
  const bool has_colon = take_prefix(rest, ":");
  const bool has_arrow = rest.find("=>") != std::string_view::npos;
  if (name.starts_with("gpubmcignore") || name.size() < 5) return false;
  if (name == "gpubmc" || name == "gpubmcrepair") return has_arrow || (has_colon && (rest.empty() || rest[0] == '-'));
  const bool is_compound = name.starts_with("gpubmc") && split(trimmed(head), ' ').size() <= 2;
  return has_arrow && (is_compound || !did_you_mean(name, {"gpubmc", "gpubmcrepair"}).empty());
}

// At the start of the line, which may be inside a block comment, or after anything that opens a comment.
bool resembles_expectation(std::string_view line) {
  for (const std::string_view opener : {"//", "/*", "(*", ";"}) {
    for (size_t at = 0; (at = line.find(opener, at)) != std::string_view::npos; ++at) {
      if (opens_like_expectation(line.substr(at, kLongestExpectation))) return true;
    }
  }
  return opens_like_expectation(line);
}

// Clang tells a comment from a string. It is asked only if a line resembles an expectation without being one.
void refuse_near_misses(const std::string& file, std::vector<size_t> lines, std::vector<std::string>& faults) {
  if (!lines.empty() && !has_extension(file, {".ll", ".ptx", ".litmus"})) {
    std::set<size_t> in_comments;
    for (const frontend::Comment& comment : frontend::comments_of(file, Budget()).all) {
      size_t line = comment.first_line;
      for (const std::string_view part : split(comment.text, '\n')) {
        if (resembles_expectation(part)) in_comments.insert(line);
        ++line;
      }
    }
    std::erase_if(lines, [&](size_t line) { return !in_comments.contains(line); });
  }
  for (const size_t line : lines) {
    faults.push_back(fmt::format(
        "{}:{}: a malformed expectation: it must be a line of its own that begins `// gpubmc:` or `// gpubmc-repair:`",
        file, line));
  }
}

void scan(const std::string& file, std::vector<Expectation>& found, std::vector<std::string>& faults) {
  if (access(file.c_str(), R_OK) != 0) {
    faults.push_back("cannot read " + file + ": " + std::generic_category().message(errno));
  }
  const std::vector<std::string> lines = read_lines(file);
  if (is_source(file) && is_wide_text(lines)) faults.push_back(file + " is UTF-16; save it as UTF-8");
  std::vector<size_t> near_misses;
  for (size_t at = 0; at < lines.size(); ++at) {
    try {
      std::optional<Expectation> expectation = parse_expectation(lines[at]);
      if (!expectation && resembles_expectation(lines[at])) near_misses.push_back(at + 1);
      if (!expectation) continue;
      expectation->file = file;
      expectation->line = at + 1;
      resolve_paths(*expectation);
      resolve_lines(*expectation, lines.size());
      found.push_back(std::move(*expectation));
    } catch (const InputError& error) {
      faults.push_back(fmt::format("{}:{}: a malformed expectation: {}", file, at + 1, error.what()));
    }
  }
  refuse_near_misses(file, std::move(near_misses), faults);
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

bool Expectation::accepts(const std::string& outcome) const { return std::ranges::count(outcomes, outcome) != 0; }

std::optional<Expectation> parse_expectation(std::string_view line) {
  take_prefix(line, "\xEF\xBB\xBF");
  line = trimmed(line);
  // LLVM's assembly has its own comments.
  if (!take_prefix(line, "//") && !take_prefix(line, ";")) return std::nullopt;
  Expectation expectation{.is_repair = take_prefix(line, "gpubmc-repair:")};
  if (!expectation.is_repair && !take_prefix(line, "gpubmc:")) return std::nullopt;
  expectation.text = line;
  std::string unquoted(line);
  if (!expectation.is_repair) take_pinned_text(unquoted, expectation.pins);
  line = unquoted;
  const size_t arrow = line.rfind("=>");
  if (arrow == std::string_view::npos) throw InputError("it has no `=>` before the expected result");
  if (expectation.text.find('\0') != std::string::npos) throw InputError("it has a zero byte");
  expectation.arguments = shell_words(line.substr(0, arrow));
  refuse_writing(expectation.arguments);
  if (expectation.is_repair) {
    read_edits(expectation, trimmed(line.substr(arrow + 2)));
  } else {
    read_expected(expectation, line.substr(arrow + 2));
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
  if (run.hit_limit() || run.verdict == "crashed") return run.reason;
  if (!expectation.accepts(run.outcome()) && !expectation.accepts(run.verdict)) {
    return fmt::format("expected {}, got {}{}", joined(expectation.outcomes, " or "), run.outcome(),
                       run.verdict == "verified" || run.reason.empty() ? "" : ": " + run.reason);
  }
  // An error before any phase has run is a mistake in the expectation's own options, never the error that it expects.
  if (run.verdict == "error" && !run.report.contains("/stats/seconds/total"_json_pointer)) return run.reason;
  return expectation.is_repair ? repair_mismatch(expectation, run.report) : pin_mismatch(expectation, run);
}

}  // namespace gpubmc::cli
