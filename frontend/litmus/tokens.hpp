// The words of a litmus test, and a cursor over them that blames FILE:LINE for whatever it does not expect.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpubmc::litmus {

enum class Dialect : uint8_t { C, OpenCl, Ptx };

struct Token {
  enum class Kind : uint8_t { Word, Number, Symbol, End };
  Kind kind = Kind::End;
  std::string_view text;
  uint32_t line = 0;
  uint32_t column = 0;
};

std::string backquoted(std::string_view text);

class Tokens {
 public:
  // Reads the title, and skips what stands between it and the initial state. `text` must outlive the tokens.
  Tokens(std::string_view text, std::string file);

  Dialect dialect() const { return dialect_; }
  const std::string& title() const { return title_; }
  const std::string& file() const { return file_; }

  size_t position() const { return position_; }
  void seek(size_t position) { position_ = position; }

  const Token& peek(size_t ahead = 0) const;
  const Token& next();
  bool at_end() const { return peek().kind == Token::Kind::End; }
  bool is(std::string_view text, size_t ahead = 0) const { return peek(ahead).text == text; }
  bool accept(std::string_view text);
  const Token& expect(std::string_view text);
  const Token& word(std::string_view what);
  bool at_integer() const;
  // With an optional sign; decimal, octal or hexadecimal, as in C.
  int64_t integer();
  uint32_t natural(std::string_view what, uint32_t limit);
  // Passes the bracket at the cursor and all up to its partner.
  void skip_group(std::string_view open, std::string_view close);
  // The source text from the token at `first` up to the cursor, less comments and line breaks.
  std::string spelling(size_t first) const;

  // These throw InputError.
  [[noreturn]] void fail(const Token& at, const std::string& message) const;
  [[noreturn]] void expected(std::string_view what) const;

  // Held for each level of a recursive descent, so that no input can exhaust the stack.
  class Nested {
   public:
    explicit Nested(Tokens& tokens);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    unsigned& depth_;
  };

 private:
  std::string file_;
  Dialect dialect_ = Dialect::C;
  std::string title_;
  std::vector<Token> tokens_;  // the last is an End
  size_t position_ = 0;
  unsigned depth_ = 0;
};

}  // namespace gpubmc::litmus
