// The state of one round of unrolling. Threads are specialised to their ids and stepped from barrier to barrier, a
// block at a time. A thread never waits for another's value here (a spin loop is a Stop), only at barriers and joins.
#pragma once

#include <deque>
#include <list>
#include <utility>

#include "core/execution/registry.hpp"
#include "encoder/unroll/memory.hpp"
#include "encoder/unroll/symbolic_state.hpp"

namespace gpubmc::encoder {

class Unroller {
 public:
  Unroller(const Code& code, const Options& options, const Budget& budget, Registry& registry, Lessons& lessons);

  std::optional<Program> run();

 private:
  using StrandPtr = std::unique_ptr<Strand>;
  // The node that a thread's next one follows: in the `hb` of each space, and in no-thin-air's relation. They differ
  // after a barrier that does not name every space.
  using Frontier = std::array<NodeId, 3>;

  struct Agent {
    AgentId id{};
    Grid grid;
    std::vector<Term> arguments;
    Term guard = kTrue;
    NodeId start{};
    std::vector<Time> known;
    uint64_t blocks_begun = 0;
    uint64_t blocks_finished = 0;
    // Of the finished threads, without repeats in a row.
    std::vector<Term> exits;
    std::vector<Frontier> ends;
  };
  struct ThreadBlock;
  struct Thread : Trail {
    ThreadBlock* home = nullptr;
    Viewpoint view;
    Frontier frontier{};
    std::vector<StrandPtr> parked;                // at barriers and joins
    std::array<Term, 2> touched{kFalse, kFalse};  // by space: it made an access since the block's phase began
    std::map<std::pair<Instance, uint32_t>, uint8_t> departures;  // from meetings that were not firm, by generation
    bool has_waited_in_vain = false;
    bool has_release_fence = false;
    std::vector<ObjectId> stack;
  };
  // A host thread is a block of its own.
  struct ThreadBlock {
    Agent* agent = nullptr;
    std::vector<Thread> threads;
    PhaseStart phase{};
    std::vector<PhaseStart> warp_phases;
    std::vector<ObjectId> shared;  // by slot; 0 until used
    std::list<ThreadBlock>::iterator position;
    bool is_touched = false;
  };
  struct Target {
    Term condition;
    Object* object = nullptr;
  };
  struct Outcome {
    Term old;
    Term succeeds = kTrue;
    Term written;
  };
  // Strands that wait for the same thing, and the threads that it takes.
  struct Meeting {
    std::vector<Thread*> participants;
    std::vector<std::vector<StrandPtr>> parties;  // one for each instance of a block's barrier; else one
    Participants kind = Participants::Block;
    uint64_t key = 0;
    bool is_retry = false;  // all its strands were left over from earlier meetings
    bool is_firm = false;   // no strand of the team is elsewhere, so whoever is left waiting now waits for ever
  };
  struct CountedBarrier {
    std::set<ThreadId> members;  // of its last instance
    AgentId witness{};           // one of them
    Time released = 0;           // 0 unless that instance is part of the static order
  };

  static Thread& thread_of(const Strand& strand) { return static_cast<Thread&>(strand.trail()); }

  // unroller.cpp: threads, nodes and simple instructions
  void add_agent(Agent agent);
  bool begin_block();
  void run_released();
  void finish_block(ThreadBlock& block);
  void run_strand(StrandPtr strand);
  bool perform(Strand& strand, const Instruction& instruction);
  bool pin(Strand& strand, size_t operands);
  bool pin_scope(Strand& strand);
  void refuse(Strand& strand, Term condition, std::string_view what);
  Term variable(const Strand& strand, unsigned width, uint64_t at_most = UINT64_MAX);
  void choose(Strand& strand, const Instruction& unknown);
  void call(Strand& strand, const Instruction& instruction);
  bool move_thread(Strand& strand, const Instruction& instruction);
  void start(Strand& strand, const Instruction& instruction);
  NodeId add_node(const Node& node);
  void link(const Frontier& from, NodeId to, Term guard = kTrue, Spaces spaces = Spaces::All);
  Node& append(Strand& strand, Node::Kind kind, Term guard);
  Scope scope_of(const Strand& strand) const;

  // unroller_memory.cpp
  void allocate(Strand& strand, const Instruction& instruction);
  void shared(Strand& strand, const Instruction& instruction);
  void note_escape(Term object);
  std::vector<Target> targets(Strand& strand, Term object);
  Term is_valid(const Strand& strand, const Object* object, Term offset, unsigned size);
  void access(Strand& strand, const Instruction& instruction);
  bool may_synchronise(const Instruction& access, Object& object);
  bool needs_old_value(const Instruction& access) const;
  Outcome touch(Strand& strand, const Target& target, Term offset, unsigned size, Term spurious);
  Outcome outcome(Strand& strand, Term old, Term spurious);
  Outcome touch_contended(Strand& strand, Object& object, const Extent& extent, Term guard, Term spurious);
  void check_footprint(Strand& strand, Object& object, const Extent& extent);
  BlindKey blind_key(const Strand& strand, const Extent& extent, bool synchronises);
  void mark_settled(Strand& strand, Term guard);
  void free(Strand& strand);

  // unroller_waiting.cpp: which barriers and joins can complete
  static uint64_t meeting_key(const Strand& strand);
  void park(StrandPtr strand);
  void give_up(Strand& strand, Term condition);
  static Term exits(const ThreadBlock& block);
  void learn_from(Thread& joiner, const Agent& child);
  bool meet_in_block(ThreadBlock& block, bool firm);
  bool meet_by_count(bool firm);
  bool admits(const std::vector<Thread*>& participants, uint64_t key);
  bool try_meeting(std::vector<Thread*> participants, const Strand& example, bool firm);
  bool try_joins(bool finished_only);
  bool join(StrandPtr& strand, bool finished_only);
  void give_up_waiting();

  // unroller_barriers.cpp: what completing one does
  void meet(Meeting meeting);
  std::vector<Term> arrivals(const Meeting& meeting, const std::vector<StrandPtr>& party);
  void link_firmly(const Meeting& meeting, Term complete, Spaces spaces);
  void link_conditionally(const Meeting& meeting, const std::vector<Term>& arrived, Term complete, Spaces spaces);
  void release(const Meeting& meeting, StrandPtr strand, Term complete, Term leaves, bool can_diverge);
  void advance_phase(const Meeting& meeting, Spaces spaces, bool is_static);
  void exchange(const std::vector<StrandPtr>& party);
  void elect(const std::vector<StrandPtr>& party);

  const Code& code_;
  const Options& options_;
  Registry& registry_;
  Lessons& lessons_;
  Program program_;
  Terms& terms_ = *program_.terms;
  Slice slice_;
  Bounds bounds_;
  Setting setting_;
  Memory memory_;
  Phases phases_;
  std::deque<Agent> agents_;
  std::map<ThreadId, Agent*> agent_at_;  // by handle
  size_t next_agent_ = 0;                // the first with blocks that have not begun
  std::list<ThreadBlock> blocks_;        // those under way
  std::deque<StrandPtr> runnable_;
  std::map<uint64_t, CountedBarrier> counted_;
  std::map<std::tuple<Place, Scope, uint8_t, int>, BlindKey> blind_keys_;
  bool is_abandoned_ = false;
  bool suspects_are_plain_ = false;
};

}  // namespace gpubmc::encoder
