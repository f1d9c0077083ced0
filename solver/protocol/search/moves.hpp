// The *moves* of a chain: it runs up to and including its next atomic write that changes a word, or step that
// another process waits for, or to its end.
//
// No other process needs to run within a move. A plain access commutes with all that it does not race with, and a read
// can always be put off, since the value stays readable. So a failed compare-exchange, or an update that writes back
// what it read, is just a read, and a loop that retries is one move. A run that spins or is cut is no move at all: the
// execution without it has the same findings, but for the races of its own accesses, which are checked too.
//
// A seq_cst access orders no more than acq_rel here. That, like every loss of knowledge, only adds executions.
#pragma once

#include <set>

#include "solver/protocol/search/fence_order.hpp"

namespace gpubmc::protocol {

// A chain in a group of the current state.
struct Runner {
  uint32_t group = 0;
  uint32_t chain = 0;
  auto operator<=>(const Runner&) const = default;
};

struct Write {
  bool is_last = true;  // in `co`
  WordId word{};
  Message message;
  Token token = kNone<Token>;  // of the value that becomes stale
  bool is_store = false;
};

struct Move {
  uint32_t group = 0;
  LocalId local{};
  Holders holders;
  std::vector<FootprintId> accesses;
  // By plain stores. Whoever could still read an earlier value would race with them.
  std::map<WordId, Value> stored;
  std::optional<Write> write;
  std::vector<FencedRead> fenced_reads;
  uint32_t steps_passed = 0;
  uint32_t epoch = 0;
  bool is_real = true;
};

struct Expansion {
  std::vector<Move> moves;
  // What could change them: writes to these words, and moves of these runners.
  std::set<WordId> words;
  std::set<Runner> awaited;
  // The accesses of each run that ends in a stop.
  std::set<std::vector<FootprintId>> stopped;
  const Step* spins_at = nullptr;  // on last values alone, so for ever unless they change
  bool can_wait = false;           // for one of `awaited`
  bool is_cut = false;             // by an assumption, on some run
};

// A stop that a higher bound may avoid.
struct BoundReached {
  encoder::BoundId bound{};
};

// What a search tells apart beyond the least, at a cost.
enum class Detail : uint8_t { Least, FenceOrder, Epochs };

class Mover {
 public:
  Mover(Catalogue& catalogue, Context& context, Detail detail)
      : catalogue_(catalogue), context_(context), detail_(detail) {}

  // Throws Declined at a possible finding, and BoundReached.
  Expansion expand(const State& state, Runner runner);

  uint64_t work = 0;

 private:
  class Run;

  Catalogue& catalogue_;
  Context& context_;
  Detail detail_;
  // By local state, chain and read: the stale values with which that leads straight to a spin.
  std::map<std::tuple<LocalId, uint32_t, StepId>, TokenSet> futile_;
};

}  // namespace gpubmc::protocol
