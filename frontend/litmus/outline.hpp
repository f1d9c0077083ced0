// What the parts of a litmus test tell each other: its locations, its threads and their registers. A test is read
// twice: first all but the threads' instructions, then those, which depend on what the other parts ask of them.
#pragma once

#include <map>

#include "core/ir/builder.hpp"
#include "frontend/litmus/litmus.hpp"
#include "frontend/litmus/tokens.hpp"

namespace gpubmc::litmus {

// As in herd7, a value is a number or an address whatever its declared type. Every one takes 64 bits.
inline constexpr unsigned kValueWidth = 64;
inline constexpr int64_t kCellBytes = 8;
inline constexpr uint32_t kMaxLitmusThreads = 1024;
inline constexpr uint32_t kMaxArrayLength = 4096;

struct InitialValue {
  int64_t bits = 0;
  unsigned indirection = 0;  // the number of stars in its type
};

struct Thread {
  struct Result {
    Token asked_at;
    Builder::Pointer place;  // where the thread leaves the value
  };

  Token title;  // `P0`
  uint32_t number = 0;
  uint32_t device = 0;
  uint32_t block = 0;
  std::optional<uint32_t> sub_group;
  size_t parameters = 0;      // C: where its parameter list begins
  std::vector<size_t> cells;  // PTX: where each of its instructions begins
  std::map<std::string_view, InitialValue> initial;
  std::map<std::string_view, Result> results;  // the registers that the test asks about

  bool shares_block(const Thread& other) const { return device == other.device && block == other.block; }
};

class Outline {
 public:
  Outline(std::string_view text, const std::string& file) : tokens(text, file), builder(file) {}

  // A location exists from its first mention, and starts at 0.
  Builder::Pointer location(std::string_view name);
  // The same, for an instruction or a parameter.
  Builder::Pointer use_location(std::string_view name);
  bool has_location(std::string_view name) const { return locations_.contains(name); }
  StaticObject& object(std::string_view name) { return builder.code().objects[location(name).object.bits]; }
  void initialise(std::string_view name, const std::vector<InitialValue>& values, bool is_array);
  void warn(const Token& at, const std::string& message);

  // Reads `1` or `P1`.
  uint32_t thread_number();
  // The same, of a thread that the test has.
  Thread& known_thread();
  bool at_thread_title() const;

  Tokens tokens;
  Builder builder;
  std::map<uint32_t, Thread> threads;
  std::map<std::tuple<uint32_t, uint32_t, std::string>, Operand> barriers;  // by device, block and label
  bool dispatches_jumps = false;  // PTX: backward jumps all go through one loop header
  Test test;
  // Misspelt, unless a thread turns out to name them too.
  std::vector<Token> first_named_in_questions;

 private:
  TypeId cell_type(bool is_pointer);

  std::map<std::string_view, Builder::Pointer> locations_;
};

// A C type, of which only the stars and the address space matter.
struct TypeName {
  unsigned indirection = 0;
  bool is_local = false;
};
bool is_type_word(std::string_view word);
// Reads one, if the cursor is at one.
std::optional<TypeName> read_type(Tokens& tokens);

// The parts of a test, in the order in which they stand.
void read_initial_state(Outline& outline);
void read_threads(Outline& outline);
void read_scope_tree(Outline& outline);
void read_regions(Outline& outline);
void read_questions(Outline& outline);
// Whether what follows the threads begins here.
bool at_questions(const Tokens& tokens);

}  // namespace gpubmc::litmus
