// A unified diff made from the edits themselves, so that it shows no line that they do not touch.
#include <algorithm>
#include <filesystem>

#include "repair/text.hpp"

namespace gpubmc::repair {
namespace {

constexpr size_t kContextLines = 3;

using Lines = std::vector<std::string>;

// Lines from `first` (counted from 0) on give way to others.
struct Change {
  size_t first = 0;
  size_t removed = 0;
  Lines added;
  size_t end() const { return first + removed; }
};

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return lines;
}

std::vector<Change> changes_of(const Text& text, const Lines& old_lines, std::span<const TextEdit> edits) {
  std::vector<Change> changes;
  for (size_t at = 0; at < edits.size();) {
    const uint32_t first = text.line_of(edits[at].begin);
    const size_t start = text.offset_of(first, 1);
    uint32_t last = first;
    std::vector<TextEdit> group;
    for (; at < edits.size() && text.line_of(edits[at].begin) <= last; ++at) {
      last = text.line_of(edits[at].end);
      group.push_back({0, edits[at].begin - start, edits[at].end - start, 0, edits[at].text});
    }
    Change change{first - 1, std::min<size_t>(last, old_lines.size()) - (first - 1),
                  lines_of(patched(text.slice(start, text.offset_of(last + 1, 1)), group))};
    const auto overlaps = [&] { return change.removed > 0 && !change.added.empty(); };
    for (; overlaps() && change.added.back() == old_lines[change.end() - 1]; --change.removed) change.added.pop_back();
    for (; overlaps() && change.added.front() == old_lines[change.first]; --change.removed, ++change.first)
      change.added.erase(change.added.begin());
    if (!changes.empty() && changes.back().end() == change.first) {
      changes.back().removed += change.removed;
      std::ranges::move(change.added, std::back_inserter(changes.back().added));
    } else if (change.removed > 0 || !change.added.empty()) {
      changes.push_back(std::move(change));
    }
  }
  return changes;
}

// As git writes it: from the working directory if the file lies below it, else from the root, and quoted if need be.
std::string header_name(const std::string& side, const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  const fs::path near = real.lexically_relative(fs::current_path(ignored));
  const std::string name = side + (near.empty() || *near.begin() == ".." ? real.relative_path() : near).string();
  std::string escaped;
  for (const unsigned char c : name) {
    if (c == '"' || c == '\\') escaped += '\\';
    if (c >= ' ' && c < 0x7f) {
      escaped += static_cast<char>(c);
      continue;
    }
    escaped += '\\';
    for (const int shift : {6, 3, 0}) escaped += static_cast<char>('0' + (c >> shift & 7));
  }
  if (escaped != name) return '"' + escaped + '"';
  return name.find(' ') == kNowhere ? name : name + '\t';
}

void write_line(std::string& out, char sign, const std::string& line) {
  out.append(1, sign).append(line);
  if (!line.ends_with('\n')) out += "\n\\ No newline at end of file\n";
}

std::string range(size_t first, size_t count) {
  return std::to_string(count == 0 ? first : first + 1) + "," + std::to_string(count);
}

}  // namespace

std::string unified_diff(const std::string& path, const Text& text, std::span<const TextEdit> edits) {
  const Lines old_lines = lines_of(text.contents());
  const std::vector<Change> changes = changes_of(text, old_lines, edits);
  if (changes.empty()) return {};
  std::string out = "--- " + header_name("a/", path) + "\n+++ " + header_name("b/", path) + "\n";
  size_t added = 0;
  size_t removed = 0;
  for (size_t at = 0; at < changes.size();) {
    const size_t start = changes[at].first - std::min(changes[at].first, kContextLines);
    const size_t new_start = start + added - removed;
    size_t line = start;
    std::string hunk;
    for (; at < changes.size() && changes[at].first <= line + 2 * kContextLines; ++at) {
      const Change& change = changes[at];
      for (; line < change.end(); ++line) write_line(hunk, line < change.first ? ' ' : '-', old_lines[line]);
      for (const std::string& new_line : change.added) write_line(hunk, '+', new_line);
      added += change.added.size();
      removed += change.removed;
    }
    for (const size_t end = std::min(line + kContextLines, old_lines.size()); line < end; ++line)
      write_line(hunk, ' ', old_lines[line]);
    out += "@@ -" + range(start, line - start) + " +" + range(new_start, line + added - removed - new_start) + " @@\n";
    out += hunk;
  }
  return out;
}

}  // namespace gpubmc::repair
