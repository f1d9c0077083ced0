// The statements of a file's functions, found from its tokens alone: where one can be added, and which can go.
#pragma once

#include <optional>

#include "repair/conditionals.hpp"

namespace gpubmc::repair {

// A statement that compiles in every language and on either side, and shows in Code where it stands.
inline constexpr std::string_view kMark = "__atomic_thread_fence(__ATOMIC_SEQ_CST);";

// What the compiled program shows of a file, as sorted offsets.
struct Activity {
  std::vector<size_t> code;     // any instruction
  std::vector<size_t> effects;  // accesses, fences, barriers and calls, and the calls through which they were inlined
  std::vector<size_t> atomics;  // likewise, for atomic accesses
};

bool has_between(const std::vector<size_t>& offsets, size_t begin, size_t end);

// A statement that is the whole body of a branch or loop, and has no braces.
struct BareBody {
  size_t header = 0;  // the first token of the `if`, `else` or loop
  size_t first = 0;
  size_t last = 0;
};

// The place after a token at which a statement can be added.
struct Gap {
  size_t after = 0;
  size_t neighbour = 0;  // a token of a statement that is indented as the new one should be
  int depth = 0;
  int branches = 0;        // how many are round it in its function
  bool opens = false;      // it comes before the first statement
  bool by_atomic = false;  // a statement next to it has an atomic access
  std::optional<BareBody> body;
  // If `after` ends a branch of an #if: the offset after the #endif, where every build sees the statement.
  std::optional<size_t> after_endif;
};

// An expression or a declaration, with its semicolon.
struct Statement {
  size_t first = 0;
  size_t last = 0;
  bool is_bare_body = false;
};

// By its tokens: what comes before its body, and the braces of that. It may be a lambda within another.
struct Definition {
  size_t first = 0;
  size_t open = 0;
  size_t close = 0;
};

struct Statements {
  Tokens tokens;  // without the branches of an #if that were not compiled
  std::vector<Gap> gaps;
  std::vector<Statement> simple;
  std::vector<Definition> functions;            // an outer one before those in it
  std::vector<std::pair<size_t, size_t>> dead;  // offsets of text within functions that the program does not run
};

Statements find_statements(const Text& text, const Activity& activity, const std::vector<Branch>& branches);

// Both keep the layout round them. `rank` orders statements in one gap, from 0. With `on_same_line` no line moves.
std::vector<TextEdit> insertion(size_t file, const Text& text, const Tokens& tokens, const Gap& gap,
                                const std::string& statement, int rank, bool on_same_line = false);
TextEdit removal(size_t file, const Text& text, const Tokens& tokens, const Statement& statement);
// None if the file has that header already, outside its stand-ins. With a `guard`, only if that macro is defined.
std::optional<TextEdit> inclusion(size_t file, const Text& text, const std::vector<Branch>& stand_ins,
                                  const std::string& header, std::string_view guard);

}  // namespace gpubmc::repair
