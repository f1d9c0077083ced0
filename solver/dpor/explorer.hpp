// Depth-first exploration of execution graphs, after TruSt. A read tries each write that it may see; a write tries each
// place in `co`, then each earlier read that it may revisit. No graph is reached twice, so none is remembered.
#pragma once

#include "solver/dpor/finding_checker.hpp"
#include "solver/dpor/revisits.hpp"

namespace gpubmc::dpor {

// How a sample, which is a single execution, makes its choices; see Sampler.
struct SampleStyle {
  // InTurn and Random change threads between atomic accesses; the others only when one must wait.
  enum class Schedule : uint8_t { Forward, Backward, InTurn, Random };
  Schedule schedule = Schedule::Forward;
  unsigned stale_percent = 0;  // of the loads, which take an older write than the last: at 100, the oldest
  // When an agent runs: as soon as it is issued, only when no thread can go on, or at any time.
  enum class Agents : uint8_t { AtOnce, LastInOrder, LastReversed, Random };
  Agents agents = Agents::AtOnce;
  uint64_t random = 0;

  uint32_t below(uint64_t count) { return static_cast<uint32_t>((random = mix(random, 0)) % count); }
};

class Explorer {
 public:
  // With a style it makes one execution only.
  Explorer(const Setup& setup, Findings& findings, std::optional<SampleStyle> style = std::nullopt)
      : graph_(setup), checker_(findings), style_(style) {}

  // Explores for about so many units of work, a unit being an event added. False when nothing is left.
  bool run(uint64_t work);
  // Hands about half of the open choices to a copy. None if there are too few.
  std::optional<Explorer> split();

  bool is_done() const { return checker_.is_done(); }
  uint64_t work() const { return work_; }
  uint64_t executions() const { return checker_.executions(); }
  // Whether this pass can no longer verify, so that its further work counts against Tuning::bug_search_work.
  bool cannot_verify();
  uint64_t events() const { return graph_.size(); }
  size_t bytes() const { return graph_.bytes() + choices_.size() * sizeof(Choice) + saved_.size() * sizeof(Move); }
  PassStats stats();

 private:
  // The options that remain at one point of the current graph's history.
  struct Choice {
    enum class Of : uint8_t {
      Source,     // for a read, from `move.source` back
      Placement,  // for a write, from after `move.source` back
      Option,     // of an unknown or an election, from `next` up to `count`
      Revisit,    // by a write, of the read `next` and those that `revisits` has yet to give
      Restore,    // no choice: puts back what a revisit removed, which is in saved_ from `next` on
    };
    Of of = Of::Source;
    bool is_safe = false;     // Source: see FindingChecker::is_safe
    bool is_forced = false;   // Source: of a revisited read, whose only source is the revisiting write
    bool has_reader = false;  // Placement: the write revisits `reader`
    bool is_begun = false;    // Revisit: `next` is set
    Index size = 0;           // of the graph
    uint32_t next = 0;
    uint32_t count = 0;
    Move move;
    Move reader;
    Revisits revisits;
  };

  // A thread that can move, and its next step, which is kNone if it is to depart from a barrier. False if no thread.
  struct ReadyThread {
    ThreadId thread = kNone<ThreadId>;
    StepId step = kNone<StepId>;

    explicit operator bool() const { return thread != kNone<ThreadId>; }
  };

  // These say whether the graph is now one to extend. If not, the next option of the newest choice is due.
  bool extend();
  bool perform(StepId id);
  bool read(Move move, bool is_forced);
  bool read_stale(Move move, bool is_safe);
  bool write(Move move);
  bool depart(Index arrival);
  bool end(Move move, Ending ending);
  bool choose(const Move& move, uint32_t count);
  bool take_option();
  bool take_source();
  bool take_placement();
  bool take_value();
  bool add_read(const Move& chosen, bool is_safe);

  void take_revisit();
  void restore();
  void place(const Move& write, const Move* reader);
  ReadyThread schedule();
  ReadyThread schedule_thread(ThreadId current);
  ReadyThread schedule_with_agents();
  ReadyThread ready_agent(SampleStyle::Agents timing);
  ReadyThread first_ready(uint32_t first);
  ReadyThread if_ready(ThreadId thread);
  bool is_atomic_access(const ReadyThread& ready) const;
  bool would_spin(const ReadyThread& ready);
  bool faults(const Step& access) const;
  bool is_forged(const Step& step, Index creation);
  bool only_waits(const Move& read) const;
  Move new_move(StepId step, Kind kind) { return {.stamp = ++stamp_, .step = step, .kind = kind}; }
  void trim_steps();

  Graph graph_;
  FindingChecker checker_;
  std::optional<SampleStyle> style_;
  std::vector<Choice> choices_;
  std::vector<Move> saved_;      // the events that revisits have removed, for Restore
  std::vector<Index> moved_to_;  // scratch of a revisit: the new index of each saved event
  uint64_t stamp_ = 0;
  uint64_t work_ = 0;
  bool is_extending_ = true;
};

}  // namespace gpubmc::dpor
