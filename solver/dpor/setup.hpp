// The parameters of a *pass*: one exploration of a program's executions, under fixed bounds and fixed guesses for the
// unknown values. A check is a series of passes.
#pragma once

#include "core/execution/context.hpp"
#include "core/execution/objects.hpp"
#include "core/execution/registry.hpp"
#include "core/ir/polling.hpp"
#include "solver/dpor/dpor.hpp"

namespace gpubmc::dpor {

// What changes from one pass to the next.
struct Pass {
  uint32_t bound = 2;              // on the iterations of an open loop that reads atomic or volatile memory
  uint32_t length = 1 << 14;       // on the steps of one thread
  bool length_is_final = false;    // no later pass will raise `length`
  bool enumerates = false;         // tries every value of a narrow unknown and every winner of an election
  unsigned guess = 0;              // which values the other unknowns get; see guessed_distance
  bool prunes_waits = true;        // see Explorer::only_waits
  uint64_t max_work = UINT64_MAX;  // after which the pass just stops
};

inline constexpr unsigned kGuesses = 6;

// The value of an Op::Unknown, as a distance from its lowest, and of a byte that nothing has written. Guess 0 gives 0.
uint64_t guessed_distance(unsigned guess, Moment moment, uint64_t span);
uint8_t guessed_byte(unsigned guess, ObjectId object, int64_t offset);
// Of the element that has that byte. Guess 0 gives what replay takes where a witness names none.
uint64_t guessed_ordinal(unsigned guess, const Pattern& pattern, ObjectId object, int64_t offset);

// For each loop, whether it is *open*: no test that every iteration makes can end it without the help of memory, a
// call or another thread.
std::vector<bool> open_loops(const Code& code);

struct Setup {
  Setup(const Code& program, const Options& chosen, const Budget& limits);

  const Code& code;
  const Options& options;
  const Budget* budget;
  Tuning tuning;
  std::shared_ptr<Registry> registry;
  std::vector<bool> is_open;  // by loop
  PollingLoops polling;
  bool splits_spaces = false;    // an instruction names one address space only, so there are two `hb`
  size_t interpreter_bytes = 0;  // roughly, of one thread
  const std::vector<Observed>* observed = nullptr;  // set when final states are wanted
  Pass pass;
};

}  // namespace gpubmc::dpor
