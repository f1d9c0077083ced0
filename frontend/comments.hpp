// The comments of a source file, as clang's lexer finds them: no literal or line splice can pass for one.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/support/budget.hpp"

namespace gpubmc::frontend {

struct Comment {
  uint32_t first_line = 0;
  uint32_t last_line = 0;
  std::string text;  // as written, with its `//` or `/*`
};

struct Comments {
  std::vector<Comment> all;
  std::set<uint32_t> code_lines;  // those with any part of another token
  bool renumbers_lines = false;   // it has a #line directive
};

// This runs clang, so ask only about a file that may have a comment of interest. Throws InputError or LimitReached.
Comments comments_of(const std::string& file, const Budget& budget);

}  // namespace gpubmc::frontend
