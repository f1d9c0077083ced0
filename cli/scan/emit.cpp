#include "cli/scan/emit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "cli/commands/expectations.hpp"
#include "cli/scan/project.hpp"
#include "core/support/files.hpp"
#include "frontend/units.hpp"
#include "report/render/escaping.hpp"
#include "report/render/excerpt.hpp"

namespace gpubmc::cli {
namespace {

// `suite` looks for these beside the file, so it can run from anywhere.
std::string relative_to_file(const std::string& word, const std::string& file) {
  for (const std::string_view option : kPathOptions) {
    if (!word.starts_with(option) || word.size() == option.size() || word[option.size()] == '/') continue;
    const std::filesystem::path folder = real_path(std::filesystem::absolute(file).parent_path());
    return std::string(option) + real_path(word.substr(option.size())).lexically_relative(folder).string();
  }
  return word;
}

// Which kind of finding comes first can depend on the engine that is first to answer, so none is named.
std::optional<std::string> line_of(const report::CheckRun& run) {
  std::string line = "// gpubmc:";
  for (size_t at = 1; at < run.arguments.size(); ++at) {
    const std::string word = relative_to_file(run.arguments[at], run.arguments[0]);
    // These would end the comment, or one that is open round it.
    if (report::printable(word) != word || word.find("*/") != std::string::npos) return std::nullopt;
    line += " " + report::shell_word(word);
  }
  return fmt::format("{} => {}", line, name(run.report.verdict));
}

size_t append_to_file(const std::string& file, const std::vector<std::string>& lines) {
  const std::string text = frontend::read_file(file);
  const std::vector<std::string> present = read_lines(file);
  const char* ending = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
  std::string added;
  size_t count = 0;
  for (const std::string& line : lines) {
    if (std::ranges::count(present, line) != 0) continue;
    added += line + ending;
    ++count;
  }
  if (count == 0) return 0;
  // The blank line also keeps a backslash at the file's end from taking the first of them.
  if (!present.empty() && !present.back().starts_with("// gpubmc:")) added.insert(0, ending);
  if (!text.ends_with('\n')) added.insert(0, ending);
  std::ofstream stream(file, std::ios::binary | std::ios::app);
  const bool is_open = stream.is_open();
  stream << added;
  stream.close();
  if (stream) return count;
  const std::string cause = std::generic_category().message(errno);
  if (std::error_code ignored; is_open) std::filesystem::resize_file(file, text.size(), ignored);
  throw InputError("cannot write " + file + ": " + cause);
}

}  // namespace

ExpectationLines expectations_of(report::ScanReport& scan) {
  ExpectationLines lines;
  for (const report::ScanRow& row : scan.rows) {
    for (const auto* runs : {&row.runs, &row.counterexamples}) {
      for (const report::CheckRun& run : *runs) {
        if (!row.is_new || (run.report.verdict != Verdict::Verified && run.report.verdict != Verdict::Violation))
          continue;
        const std::optional<std::string> line = line_of(run);
        if (!line) {
          scan.warnings.push_back(fmt::format("a run of `{}` has an option that a comment cannot hold", row.title()));
        } else if (std::ranges::count(lines[run.arguments[0]], *line) == 0) {
          lines[run.arguments[0]].push_back(*line);
        }
      }
    }
  }
  return lines;
}

std::string listing_of(const ExpectationLines& lines) {
  std::string text;
  for (const auto& [file, own] : lines)
    text += fmt::format("{}==> {} <==\n{}\n", text.empty() ? "" : "\n", report::printable(file), fmt::join(own, "\n"));
  return text;
}

std::string append_to_files(const ExpectationLines& lines) {
  std::string text;
  for (const auto& [file, own] : lines) {
    const size_t count = append_to_file(file, own);
    text += fmt::format("{}: {} added, {} there already\n", report::printable(file), count, own.size() - count);
  }
  return text;
}

}  // namespace gpubmc::cli
