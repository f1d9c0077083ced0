// The words and punctuation of a PTX file, with the line that they are on. Whatever fails throws InputError.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include "frontend/ptx/syntax.hpp"

namespace gpubmc::frontend::ptx_file {

class Scanner {
 protected:
  Scanner(const std::string& file, llvm::StringRef text) : file_(file), rest_(text) {
    rest_.consume_front("\xEF\xBB\xBF");
  }

  [[noreturn]] void fail(const std::string& cause, uint32_t line = 0) const;
  [[noreturn]] void expected(const std::string& what);
  bool at_end();
  uint32_t line() { return at_end() ? last_line_ : line_; }
  bool sees(char mark) { return !at_end() && rest_.front() == mark; }
  bool sees_number() { return !at_end() && llvm::isDigit(rest_.front()); }

  bool accept(char mark);
  void expect(char mark);
  // Directives may be written with no space between them.
  llvm::StringRef peek();
  bool accept(llvm::StringRef word);
  llvm::StringRef word(const std::string& what);
  std::string name();
  ptx::Term number();
  uint64_t integer();
  std::string quoted();
  bool sees_label();
  // Up to the semicolon, which is taken too, and without comments.
  std::string statement_text();
  llvm::StringRef rest_of_line() const { return rest_.split('\n').first; }

 private:
  bool skip_comment();
  void advance(size_t size);
  llvm::StringRef take(size_t size);

  const std::string& file_;
  llvm::StringRef rest_;
  uint32_t line_ = 1;
  uint32_t last_line_ = 1;  // of the last token
};

}  // namespace gpubmc::frontend::ptx_file
