#include "frontend/comments.hpp"

#include <charconv>

#include "core/support/files.hpp"
#include "core/support/strings.hpp"
#include "frontend/find_clang.hpp"
#include "frontend/process.hpp"
#include "frontend/units.hpp"

namespace gpubmc::frontend {
namespace {

struct RawToken {
  std::string_view record;  // KIND 'SPELLING', then its flags
  uint32_t line = 0;
  uint32_t column = 0;
};

// Each token of the dump ends in `Loc=<FILE:LINE:COLUMN>`. White space is a token too, so each ends where the next
// begins.
std::vector<RawToken> tokens_in(std::string_view dump, const std::string& file) {
  const std::string marker = "\tLoc=<" + file + ":";
  std::vector<RawToken> tokens;
  for (size_t at = 0; (at = dump.find(marker)) != std::string_view::npos;) {
    RawToken& token = tokens.emplace_back(RawToken{dump.substr(0, at)});
    dump.remove_prefix(at + marker.size());
    for (uint32_t* number : {&token.line, &token.column}) {
      const auto [stop, error] = std::from_chars(dump.data(), dump.data() + dump.size(), *number);
      if (error != std::errc{} || *number == 0) throw InputError("cannot read clang's tokens of " + file);
      dump.remove_prefix(std::min<size_t>(stop - dump.data() + 1, dump.size()));
    }
    if (dump.starts_with('\n')) dump.remove_prefix(1);
  }
  return tokens;
}

// A part for each line.
std::vector<std::string_view> text_between(const std::vector<std::string>& lines, RawToken from, RawToken to) {
  std::vector<std::string_view> parts;
  for (uint32_t line = std::max(from.line, 1U); line <= to.line && line <= lines.size(); ++line) {
    std::string_view part = lines[line - 1];
    if (line == to.line) part = part.substr(0, to.column - 1);
    if (line == from.line) part.remove_prefix(std::min<size_t>(from.column - 1, part.size()));
    parts.push_back(part);
  }
  return parts;
}

}  // namespace

Comments comments_of(const std::string& file, const Budget& budget) {
  const std::string operand = as_operand(file);
  const bool is_c = has_extension(file, {".c", ".cl"});
  const ProcessResult lexed = run_process({find_clang(budget), "-cc1", "-dump-raw-tokens", "-w", "-x",
                                           is_c ? "c" : "c++", is_c ? "-std=gnu23" : "-std=gnu++20", operand},
                                          budget);
  if (!lexed.succeeded) throw InputError("clang cannot read " + file + ": " + std::string(trimmed(lexed.errors)));
  const std::vector<std::string> lines = read_lines(file);
  std::vector<RawToken> tokens = tokens_in(lexed.errors, operand);
  tokens.push_back({.line = static_cast<uint32_t>(lines.size() + 1), .column = 1});

  Comments comments;
  bool follows_hash = false;
  for (size_t at = 0; at + 1 < tokens.size(); ++at) {
    const RawToken& token = tokens[at];
    const std::vector<std::string_view> parts = text_between(lines, token, tokens[at + 1]);
    if (token.record.starts_with("comment ") && !parts.empty()) {
      Comment& comment =
          comments.all.emplace_back(Comment{token.line, static_cast<uint32_t>(token.line + parts.size() - 1)});
      for (const std::string_view part : parts) comment.text.append(part).append("\n");
      comment.text.pop_back();
      continue;
    }
    for (size_t part = 0; part < parts.size(); ++part) {
      if (!trimmed(parts[part]).empty()) comments.code_lines.insert(token.line + part);
    }
    if (token.record.starts_with("unknown ")) continue;
    comments.renumbers_lines |= follows_hash && (token.record.starts_with("raw_identifier 'line'") ||
                                                 token.record.starts_with("numeric_constant "));
    follows_hash = token.record.starts_with("hash ") && token.record.find("[StartOfLine]") != std::string_view::npos;
  }
  return comments;
}

}  // namespace gpubmc::frontend
