// A state of the counter system: how many members of each class are in each *local state*, and the last value of each
// word. That is its *control*. The rest says what has happened and who knows of it, and is merged between states of one
// control.
//
// Weak memory is in that rest. A word keeps its *stale* values, and a read may take any of them unless it holds the
// token that the value has been overwritten. An access may race with any earlier one whose token it does not hold.
#pragma once

#include <array>

#include "solver/protocol/search/tokens.hpp"
#include "solver/protocol/search/values.hpp"

namespace gpubmc::protocol {

enum class LocalId : uint32_t {};
enum class WordId : uint32_t {};

struct Cell {
  ObjectId object{};
  int64_t offset = 0;
  uint8_t size = 0;
  uint64_t field = UINT64_MAX;
  auto operator<=>(const Cell&) const = default;
};

struct Local {
  ClassId of{};
  std::vector<uint32_t> positions;  // by chain: how many of its steps have been passed
  Bindings bindings;
  std::map<Cell, Value> cells;  // of private words, where they are known
  auto operator<=>(const Local&) const = default;

  bool has_passed(const Step& step) const { return positions[step.chain] > step.position; }
};

// What a point of a process knows, or what a write passes on.
struct Knowledge {
  enum Part : uint8_t {
    Known,   // happens before
    Own,     // the accesses of parallel steps, each of which only its own thread knows of so far
    Fenced,  // happens before a seq_cst fence that happens before
    Seen,    // the Fenced of writes that have been read, which the next seq_cst fence makes Known
    kParts,
  };
  std::array<TokenSet, kParts> parts;

  TokenSet& operator[](Part part) { return parts[part]; }
  const TokenSet& operator[](Part part) const { return parts[part]; }
};

// What a process holds: for a step, until all its followers have been passed; or for a thread's fences at one level,
// with Known for what the last release fence covers, and Seen for what the next acquire fence will gain; or for a
// thread's last release of a word.
struct Holder {
  uint32_t number = 0;  // of the step, or of the thread
  uint8_t level = kOfStep;
  WordId word = kNone<WordId>;

  static constexpr uint8_t kOfStep = UINT8_MAX;
  auto operator<=>(const Holder&) const = default;
};

using Holders = std::vector<std::pair<Holder, Knowledge>>;  // sorted

// The members that are in one local state. It holds what each of them knows. If the class has several members, a member
// knows of its own accesses by tokens that no other holds, and of the others' by tokens that name their local states.
struct Group {
  ClassId of{};
  LocalId local{};
  uint32_t count = 0;
  TokenSet own;  // of such a class: the accesses that one of them may have made
  Holders holders;
};

// All writes of one value to a word, in one epoch.
struct Message {
  Value value;
  // A store follows it in `co`, so that another write can still come between the two.
  bool has_room = false;
  uint32_t epoch = 0;  // see State
  // Known: for a read that acquires. Own: for any strong read. Fenced: for its Seen.
  Knowledge passes;
  TokenSet overwritten;  // the values before it
  // These two serve the order of seq_cst fences; see fence_order.hpp.
  TokenSet before_latest;  // the values before the latest of these writes
  TokenSet fenced;         // the Fenced of reads that did not see it overwritten
};

struct Word {
  Message last;
  LocalId writer =
      kNone<LocalId>;  // if its value is a table: the local state of that row's member, if no other is in it
  std::vector<std::pair<Token, Message>> stale;  // sorted
  TokenSet stale_tokens;
};

struct State {
  std::vector<std::shared_ptr<const Group>> groups;  // by class and local state
  std::vector<std::shared_ptr<const Word>> words;    // by WordId; null or missing until it is first written
  TokenSet happened;
  uint64_t steps_passed = 0;
  // If epochs are counted, one begins with each move that writes data. That keeps a value's earlier writes, which know
  // nothing of the data, apart from its later ones.
  uint32_t epoch = 0;
  // It was reached by reading last values alone and by guessing nothing, so that some execution reaches it.
  bool is_real = true;
};

const Knowledge* find(const Holders& holders, Holder holder);
Knowledge& find_or_add(Holders& holders, Holder holder);
void erase(Holders& holders, Holder holder);

// Calls `visit` on each TokenSet that says what someone knows.
template <class Self, class Visit>
void for_each_set(Self& self, const Visit& visit) {
  using Type = std::remove_const_t<Self>;
  if constexpr (std::is_same_v<Type, Knowledge>) {
    for (auto& part : self.parts) visit(part);
  } else if constexpr (std::is_same_v<Type, Holders>) {
    for (auto& [holder, knowledge] : self) for_each_set(knowledge, visit);
  } else if constexpr (std::is_same_v<Type, Group>) {
    for_each_set(self.holders, visit);
  } else if constexpr (std::is_same_v<Type, Message>) {
    for_each_set(self.passes, visit);
    visit(self.overwritten);
    visit(self.before_latest);
    visit(self.fenced);
  } else {
    for_each_set(self.last, visit);
    for (auto& [token, message] : self.stale) for_each_set(message, visit);
  }
}

// These keep what holds of both, each with what has happened on its side.
void meet(Holders& into, const TokenSet& happened, const Holders& other, const TokenSet& happened_there);
void meet(Message& into, const TokenSet& happened, const Message& other, const TokenSet& happened_there);
void meet(Word& into, const TokenSet& happened, const Word& other, const TokenSet& happened_there);

}  // namespace gpubmc::protocol
