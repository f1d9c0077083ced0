// A source file as tokens that know their place, so that an edit leaves every other byte alone.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpubmc::repair {

inline constexpr size_t kNowhere = std::string::npos;

// Words, numbers, literals, the operators of two or three characters but for shifts, and single other characters.
struct Token {
  std::string_view text;
  size_t begin = 0;
  size_t next_line = kNowhere;  // where the next line starts, if only comments follow on this one
  size_t partner = kNowhere;    // of a bracket, once pair_brackets() has run

  size_t end() const { return begin + text.size(); }
  bool is_word() const;
  bool is_string() const { return text.ends_with('"'); }
  bool is_one_of(std::initializer_list<std::string_view> texts) const;
};

// Reading outside the sequence gives an empty token, so that looking around needs no test.
class Tokens {
 public:
  const Token& operator[](size_t at) const;
  size_t size() const { return tokens_.size(); }
  void add(const Token& token) { tokens_.push_back(token); }
  void end_line(size_t next_line);
  void pair_brackets();
  // The token that begins at the offset, or kNowhere.
  size_t at_offset(size_t offset) const;
  // The first token that ends after the offset.
  size_t from_offset(size_t offset) const;
  auto begin() const { return tokens_.begin(); }
  auto end() const { return tokens_.end(); }

 private:
  std::vector<Token> tokens_;
};

struct Directive {
  size_t begin = 0;
  size_t end = 0;  // after its line end
  Tokens tokens;   // from the word after the #
};

class Text {
 public:
  explicit Text(std::string contents);
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  const std::string& contents() const { return contents_; }
  const Tokens& tokens() const { return tokens_; }  // those outside directives
  const std::vector<Directive>& directives() const { return directives_; }
  std::string slice(size_t begin, size_t end) const { return contents_.substr(begin, end - begin); }

  // Lines and columns count from 1, and columns are bytes.
  size_t offset_of(uint32_t line, uint32_t column) const;
  uint32_t line_of(size_t offset) const;
  uint32_t column_of(size_t offset) const;
  std::string indentation_at(size_t offset) const;
  std::string_view line_end() const;

 private:
  std::string contents_;
  std::vector<size_t> lines_;
  Tokens tokens_;
  std::vector<Directive> directives_;
};

struct TextEdit {
  size_t file = 0;
  size_t begin = 0;
  size_t end = 0;
  int rank = 0;  // orders insertions at one offset
  std::string text;
  auto operator<=>(const TextEdit&) const = default;
};

// In the order of the text, without repeats and without those inside what another replaces.
std::vector<TextEdit> normalised(std::vector<TextEdit> edits);
// These take normalised edits of one file.
std::string patched(std::string_view text, std::span<const TextEdit> edits);
size_t offset_before(size_t offset_after, std::span<const TextEdit> edits);
std::string unified_diff(const std::string& path, const Text& text, std::span<const TextEdit> edits);

}  // namespace gpubmc::repair
