// Turns an engine's claim into an execution, by running Code on the interpreter as a witness directs, and judges that
// execution by the plain axioms. Nothing is reported that did not come through here.
#pragma once

#include <map>

#include "core/execution/context.hpp"
#include "core/execution/registry.hpp"
#include "core/model/axioms.hpp"

namespace gpubmc {

struct Witness {
  // An access that must wait its turn. A write takes `rank` as its place in `co`, and a read takes each byte from the
  // last write in `co`, of those made so far, with a lower rank. A read-modify-write is one step. Accesses that are
  // not steps run as early as they can, and read or become the last write so far.
  struct Step {
    Moment moment;
    uint32_t rank = 0;
  };

  // What a step reads, where `co` is partial and ranks do not say. The write may be made later: the read then takes
  // the byte of `value` on trust, and the execution is held to that.
  struct Reading {
    std::array<std::optional<Moment>, 8> sources;  // none: the initial value
    uint64_t value = 0;
  };

  // The state in which a thread goes on at the start of an iteration, as if many had run.
  struct Leap {
    struct Cell {
      ObjectId object{};
      int64_t offset = 0;
      uint8_t size = 0;
      uint64_t value = 0;
    };
    std::vector<std::pair<Operand, uint64_t>> registers;
    std::vector<Cell> cells;
  };
  // For a program that is too large to run whole. One launch runs in part, and never ends.
  struct Excerpt {
    std::optional<Moment> launch;
    Selection selection;
    // The others end without having run. Otherwise they run or, if they are too large, never start.
    bool skips_launches = false;
    std::map<ThreadId, std::unordered_map<Instance, Leap>> leaps;
  };

  std::shared_ptr<Registry> registry;
  std::vector<Step> steps;
  std::unordered_map<Moment, Reading, MomentHash> readings;
  bool buffers_loads = false;  // some step reads from a later one
  // The seq_cst fences in their order, where they synchronise. If there are steps and no order, replay looks for one.
  std::optional<std::vector<Moment>> fence_order;
  bool steps_first = false;  // accesses that are not steps wait until the steps are used up
  // By the moment of their instruction: the result of an Unknown or of a Shuffle without a source; 1 for a weak
  // compare-exchange that fails spuriously; for the first member of an Elect, the winner's position. Those that are
  // missing are 0, or an Unknown's `low`.
  std::unordered_map<Moment, uint64_t, MomentHash> unknowns;
  // Of objects with unknown contents; 0 where missing. Of one with a Pattern they are the bytes of ordinals, which
  // core/ir/ordinals.hpp completes.
  std::map<std::pair<ObjectId, int64_t>, uint8_t> contents;
  // Where threads reach a bound of the engine. Replay stops them there too: one that ran on could take a lock or a
  // ticket that the witness gives to another.
  std::unordered_map<ThreadId, Instance> bounds;
  std::vector<ThreadId> focus;  // their blocks run before the others, to keep the execution small
  uint64_t max_events = 8'000'000;
  std::optional<Excerpt> excerpt;
};

struct Replay {
  std::shared_ptr<const Execution> execution;
  // Of the checked kinds, the cause first: a race with a minimal prefix if there is any race. Just that one, unless
  // Options::all_findings asks for one of each key. None if an axiom is violated.
  std::vector<Finding> findings;
  std::optional<Axiom> violated;
  bool gave_up = false;  // its fences have too many orders to say that none has a finding
};

// The run ends at the first race unless all findings are wanted. Once the steps are used up, threads go on in an
// interleaving, and spinning threads that are not stuck try again; so a witness without steps is one concrete run.
// Under PTX's model the code must be that of `as_ptx`, and only the races of `focus` are sure to be found.
Replay replay(const Code& code, const Options& options, const Budget& budget, const Witness& witness);

}  // namespace gpubmc
