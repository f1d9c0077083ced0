// Every definition that the user's files and -D give a macro, in any branch of an #if. A patch stays in the source for
// every build, so what it assumes of a macro must hold for them all.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "repair/text.hpp"

namespace gpubmc::repair {

inline constexpr int kMaxMacroDepth = 8;  // to which definitions are followed one by one

// The tokens from `first` up to but excluding `end`.
struct TokenRange {
  const Tokens* tokens = nullptr;
  size_t first = 0;
  size_t end = 0;
};

class Macros {
 public:
  // The text must outlive this.
  void read(const Text& text);
  // NAME or NAME=VALUE
  void define(const std::string& option);

  // What each replaces the name with. Empty if it is no macro.
  std::span<const TokenRange> definitions(std::string_view name) const;
  // Whether such a token is in the range, or in some definition of a macro that it leads to.
  bool may_expand_to(TokenRange range, const std::function<bool(const Token&)>& is_wanted) const;
  bool may_expand_to(TokenRange range, std::initializer_list<std::string_view> words) const;

 private:
  std::map<std::string_view, std::vector<TokenRange>> definitions_;
  std::deque<Text> options_;
};

}  // namespace gpubmc::repair
