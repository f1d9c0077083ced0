// Which threads a test has, where each one's instructions stand, and where it runs: by a title such as
// `P0@wg 1, dev 0`, or by a tree such as `scopes: (system (device (wg P0 P1)))`.
#include <algorithm>

#include "frontend/litmus/outline.hpp"

namespace gpubmc::litmus {
namespace {

constexpr uint32_t kMaxPlace = (uint32_t{1} << 31) - 1;

Scope read_level(Tokens& tokens) {
  static const std::map<std::string_view, Scope> levels{
      {"warp", Scope::Warp},          {"sg", Scope::Warp},
      {"sub_group", Scope::Warp},     {"cta", Scope::Block},
      {"wg", Scope::Block},           {"block", Scope::Block},
      {"work_group", Scope::Block},   {"gpu", Scope::Device},
      {"dev", Scope::Device},         {"device", Scope::Device},
      {"grid", Scope::Device},        {"kernel", Scope::Device},
      {"sys", Scope::System},         {"system", Scope::System},
      {"all_devices", Scope::System}, {"all_svm_devices", Scope::System}};
  const auto found = levels.find(tokens.peek().text);
  if (found == levels.end()) tokens.expected("a level such as `wg`, `dev`, `cta` or `gpu`");
  tokens.next();
  return found->second;
}

void place(Thread& thread, Scope level, uint32_t number) {
  if (level == Scope::Warp) thread.sub_group = number;
  if (level == Scope::Block) thread.block = number;
  if (level == Scope::Device) thread.device = number;
}

Thread& read_title(Outline& outline, std::vector<Thread*>& declared) {
  Tokens& tokens = outline.tokens;
  if (!outline.at_thread_title()) tokens.expected("a thread, such as `P0`");
  const Token& title = tokens.peek();
  Thread& thread = outline.threads[outline.thread_number()];
  if (std::ranges::count(declared, &thread) != 0)
    tokens.fail(title, "there is already a thread " + backquoted(title.text));
  declared.push_back(&thread);
  thread.title = title;
  if (!tokens.accept("@")) return thread;
  do {
    const Scope level = read_level(tokens);
    place(thread, level, tokens.natural("the number of a group or device", kMaxPlace));
  } while (tokens.accept(","));
  return thread;
}

void read_functions(Outline& outline, std::vector<Thread*>& declared) {
  Tokens& tokens = outline.tokens;
  do {
    tokens.accept("void");
    Thread& thread = read_title(outline, declared);
    thread.parameters = tokens.position();
    tokens.skip_group("(", ")");
    tokens.skip_group("{", "}");
    tokens.accept(";");
  } while (!at_questions(tokens));
}

void read_columns(Outline& outline, std::vector<Thread*>& declared) {
  Tokens& tokens = outline.tokens;
  do {
    read_title(outline, declared);
  } while (tokens.accept("|"));
  tokens.expect(";");
  while (!at_questions(tokens)) {
    for (Thread* thread : declared) {
      if (!tokens.is("|") && !tokens.is(";")) thread->cells.push_back(tokens.position());
      while (!tokens.is("|") && !tokens.is(";") && !at_questions(tokens)) tokens.next();
      // A row that is short of cells would hand instructions to the wrong threads.
      const std::string_view separator = thread == declared.back() ? ";" : "|";
      if (!tokens.accept(separator)) {
        tokens.expected(backquoted(separator) + " (a row has a cell for each of the " +
                        std::to_string(declared.size()) + " threads)");
      }
    }
  }
}

// A thread that hangs directly from a node is alone at every level below it.
class ScopeTree {
 public:
  explicit ScopeTree(Outline& outline) : outline_(outline), tokens_(outline.tokens) {}

  void read() {
    while (tokens_.is("(")) read_node({}, Scope::System);
  }

 private:
  void read_node(Thread around, Scope parent) {
    const Tokens::Nested nested(tokens_);
    tokens_.expect("(");
    const Scope level = read_level(tokens_);
    if (level < Scope::Block && parent > Scope::Block) place(around, Scope::Block, fresh(Scope::Block));
    place(around, level, fresh(level));
    while (!tokens_.accept(")")) {
      if (tokens_.is("(")) {
        read_node(around, level);
        continue;
      }
      Thread& thread = outline_.known_thread();
      thread.device = level == Scope::System ? fresh(Scope::Device) : around.device;
      thread.block = level >= Scope::Device ? fresh(Scope::Block) : around.block;
      thread.sub_group = around.sub_group;
    }
  }

  uint32_t fresh(Scope level) { return used_[static_cast<size_t>(level)]++; }

  Outline& outline_;
  Tokens& tokens_;
  std::array<uint32_t, static_cast<size_t>(Scope::Ambient)> used_{};
};

}  // namespace

void read_threads(Outline& outline) {
  std::vector<Thread*> declared;
  if (outline.tokens.dialect() == Dialect::Ptx) {
    read_columns(outline, declared);
  } else {
    read_functions(outline, declared);
  }
  for (auto& [number, thread] : outline.threads) {
    thread.number = number;
    if (std::ranges::count(declared, &thread) == 0) {
      outline.tokens.fail(thread.title, "the test has no thread " + backquoted(thread.title.text));
    }
  }
}

void read_scope_tree(Outline& outline) {
  if (!outline.tokens.is("(")) outline.tokens.expected("a tree such as `(device (wg P0) (wg P1))`");
  ScopeTree(outline).read();
}

void read_regions(Outline& outline) {
  Tokens& tokens = outline.tokens;
  do {
    const Token& name = tokens.word("a location");
    tokens.expect(":");
    const bool is_local = tokens.is("local") || tokens.is("shared");
    if (!is_local && !tokens.peek().text.starts_with("global")) tokens.expected("`global`, `local` or `shared`");
    tokens.next();
    if (is_local) outline.object(name.text).storage = Storage::Shared;
  } while (tokens.accept(","));
}

}  // namespace gpubmc::litmus
