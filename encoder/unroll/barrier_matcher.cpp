// Which of the barriers and joins that strands wait at can complete.
#include <algorithm>

#include "core/model/barriers.hpp"
#include "encoder/unroll/thread_scheduler.hpp"

namespace gpubmc::encoder {
namespace {

bool waits_for(const Strand& strand, Participants participants) {
  return strand.current().op == Op::Barrier && strand.current().participants == participants;
}

uint64_t name_part(const Strand& strand, size_t at) { return strand.value(strand.current().operands[at]).addend; }

uint32_t times_passed(const Strand& strand, uint64_t key) {
  const auto found = strand.passed.find(key);
  return found == strand.passed.end() ? 0 : found->second;
}

}  // namespace

// Equal for the strands of a team that wait for the same thing, but for the instance of a block's barrier.
uint64_t Unroller::meeting_key(const Strand& strand) {
  const Instruction& barrier = strand.current();
  if (barrier.op != Op::Barrier) return UINT64_MAX;
  if (barrier.participants == Participants::Block) return 0;
  uint64_t key = barrier.participants == Participants::Warp ? 1 + static_cast<uint64_t>(barrier.exchange) : 0;
  for (size_t at = 0; at < 3; ++at) key = mix(key, name_part(strand, at));
  return key;
}

void Unroller::park(StrandPtr strand) {
  std::vector<StrandPtr>& parked = thread_of(*strand).parked;
  strand->has_been_tried = false;
  strand->last_offer = {};
  for (const StrandPtr& other : parked) {
    if (strand->current().op == Op::Barrier && other->instance() == strand->instance() &&
        other->place == strand->place && other->passed == strand->passed &&
        meeting_key(*other) == meeting_key(*strand)) {
      return other->merge(*strand);
    }
  }
  parked.push_back(std::move(strand));
}

// Where the condition holds, the strand's current path waits for ever.
void Unroller::give_up(Strand& strand, Term condition) {
  const Instruction& instruction = strand.current();
  const Instance instance = strand.instance();
  Stop* stop =
      strand.stop(condition, instruction.op == Op::Join ? Ending::Joining : Ending::AtBarrier, instruction.site);
  if (stop == nullptr) return;
  stop->participants = instruction.participants;
  stop->instance = instance;
  thread_of(strand).has_waited_in_vain = true;
}

void Unroller::give_up_waiting() {
  while (!blocks_.empty()) {
    for (Thread& thread : blocks_.front().threads) {
      for (const StrandPtr& strand : thread.parked) give_up(*strand, kTrue);
    }
    finish_block(blocks_.front());
  }
}

// A firm meeting takes all strands of its team. Any other takes those that have passed this barrier equally often,
// and only if one of them is new to it; that is what makes retrying end.
bool Unroller::try_meeting(std::vector<Thread*> participants, const Strand& example, bool firm) {
  const uint64_t key = meeting_key(example);
  const Participants kind = example.current().participants;
  const uint32_t generation = times_passed(example, key);
  const auto belongs = [&](const StrandPtr& strand) {
    return meeting_key(*strand) == key && (firm || times_passed(*strand, key) == generation);
  };
  for (const Thread* thread : participants) {
    if (firm ? !std::ranges::all_of(thread->parked, belongs)
             : std::ranges::none_of(thread->parked, belongs) &&
                   (thread->exited == kFalse || !excuses_exited(kind, options_))) {
      return false;
    }
  }
  if (kind == Participants::Counted && !admits(participants, key)) return true;
  Meeting meeting{std::move(participants), {}, kind, key, !firm, firm};
  for (Thread* thread : meeting.participants) {
    for (StrandPtr& strand : thread->parked) {
      if (!belongs(strand)) continue;
      auto party = std::ranges::find_if(meeting.parties, [&](const std::vector<StrandPtr>& others) {
        return kind != Participants::Block || others[0]->instance() == strand->instance();
      });
      if (party == meeting.parties.end()) party = meeting.parties.emplace(party);
      meeting.is_retry = meeting.is_retry && strand->has_been_tried;
      party->push_back(std::move(strand));
    }
    std::erase(thread->parked, nullptr);
  }
  meet(std::move(meeting));
  return true;
}

// Changes whenever a thread of the block exits on another path, which may excuse it from a barrier.
Term Unroller::exits(const ThreadBlock& block) {
  uint64_t hash = 0;
  for (const Thread& thread : block.threads) hash = mix(hash, TermHash()(thread.exited));
  return Term::constant(hash, 64);
}

bool Unroller::meet_in_block(ThreadBlock& block, bool firm) {
  bool block_was_tried = false;
  for (Thread& thread : block.threads) {
    for (const StrandPtr& strand : thread.parked) {
      const bool is_block = waits_for(*strand, Participants::Block);
      if (!is_block && !waits_for(*strand, Participants::Warp)) continue;
      if (firm ? is_block && std::exchange(block_was_tried, true)
               : strand->has_been_tried && strand->last_offer == exits(block))
        continue;
      std::vector<Thread*> participants;
      for (const ThreadId member : participants_of(block.agent->grid, thread.id, strand->current().participants,
                                                   name_part(*strand, 0), code_.warp_size)) {
        participants.push_back(&block.threads[index(member) - index(thread.block)]);
      }
      if (std::ranges::find(participants, &thread) != participants.end() &&
          try_meeting(std::move(participants), *strand, firm))
        return true;
    }
  }
  return false;
}

// Who meets whom would be a race between the contenders if there were more of them than the count.
bool Unroller::admits(const std::vector<Thread*>& participants, uint64_t key) {
  const CountedBarrier& last = counted_[key];
  const auto is_entitled = [&](const Thread* thread) {
    const std::vector<Time>& known = *thread->view.known;
    return last.members.empty() || last.members.contains(thread->id) ||
           (last.released != 0 && index(last.witness) < known.size() && known[index(last.witness)] > last.released);
  };
  const auto is_here = [&](const StrandPtr& strand) { return meeting_key(*strand) == key; };
  const uint64_t count = name_part(**std::ranges::find_if(participants[0]->parked, is_here), 2);
  if (participants.size() == count && std::ranges::all_of(participants, is_entitled)) return true;
  for (Thread* thread : participants) {
    for (StrandPtr& strand : thread->parked) {
      if (!is_here(strand)) continue;
      refuse(*strand, kTrue, "a barrier that more threads contend for than its count");
      runnable_.push_back(std::move(strand));
    }
    std::erase(thread->parked, nullptr);
  }
  return false;
}

bool Unroller::meet_by_count(bool firm) {
  std::map<uint64_t, std::vector<Thread*>> teams;
  std::vector<const Strand*> examples;
  for (ThreadBlock& block : blocks_) {
    for (Thread& thread : block.threads) {
      for (const StrandPtr& strand : thread.parked) {
        if (!waits_for(*strand, Participants::Counted)) continue;
        std::vector<Thread*>& participants = teams[meeting_key(*strand)];
        if (firm ? participants.empty() : !strand->has_been_tried) examples.push_back(strand.get());
        if (participants.empty() || participants.back() != &thread) participants.push_back(&thread);
      }
    }
  }
  return std::ranges::any_of(examples, [&](const Strand* example) {
    const std::vector<Thread*>& participants = teams[meeting_key(*example)];
    return participants.size() >= name_part(*example, 2) && try_meeting(participants, *example, firm);
  });
}

bool Unroller::try_joins(bool finished_only) {
  for (ThreadBlock& block : blocks_) {
    for (Thread& thread : block.threads) {
      for (StrandPtr& strand : thread.parked) {
        if (strand->current().op != Op::Join || !join(strand, finished_only)) continue;
        std::erase(thread.parked, nullptr);
        return true;
      }
    }
  }
  return false;
}

// With `finished_only` off, threads that have not finished are joined on those of their paths that have exited.
bool Unroller::join(StrandPtr& strand, bool finished_only) {
  Thread& thread = thread_of(*strand);
  const uint64_t handle = name_part(*strand, 0);
  const auto found = handle <= UINT32_MAX ? agent_at_.find(make_id<ThreadId>(handle)) : agent_at_.end();
  if (found == agent_at_.end()) {
    refuse(*strand, kTrue, "joining a thread that was not started");
    runnable_.push_back(std::move(strand));
    return true;
  }
  const Agent& child = *found->second;
  const bool is_finished = child.blocks_finished == child.grid.blocks.volume();
  if (!is_finished && finished_only) return false;
  program_.joins_can_cycle = program_.joins_can_cycle || !is_finished;
  if (!is_finished && !strand->is_whole()) {
    StrandPtr others = std::exchange(strand, strand->fork(kTrue));
    others->restrict(kFalse);
    runnable_.push_back(std::move(others));
    return true;
  }
  Term exited = kTrue;
  std::vector<Frontier> ends = child.ends;
  for (const Term exit : child.exits) exited = terms_.both(exited, exit);
  for (const ThreadBlock& block : blocks_) {
    for (size_t rank = 0; block.agent == &child && rank < block.threads.size(); ++rank) {
      exited = terms_.both(exited, block.threads[rank].exited);
      ends.push_back(block.threads[rank].frontier);
    }
  }
  const Term joins = terms_.both(strand->guard(), exited);
  if (!is_finished && (joins == kFalse || std::exchange(strand->last_offer, exited) == exited)) return false;

  const bool is_firm = is_finished && thread.strands == 1 && strand->is_whole();
  StrandPtr joiner = is_finished ? std::exchange(strand, nullptr) : strand->fork(exited);
  if (is_finished) {
    give_up(*joiner, !exited);
  } else {
    strand->restrict(!exited);
    // A path that is used up leaves by running.
    if (strand->guard() == kFalse) runnable_.push_back(std::move(strand));
  }
  if (joins != kFalse) {
    append(*joiner, Node::Kind::SyncPoint, joins);
    for (const Frontier& end : ends) link(end, thread.frontier[0], is_firm ? kTrue : joins);
    if (is_firm) learn_from(thread, child);
    joiner->note_effect(joins);
    joiner->advance();
  }
  runnable_.push_back(std::move(joiner));
  return true;
}

void Unroller::learn_from(Thread& joiner, const Agent& child) {
  Agent& agent = *joiner.home->agent;
  if (agent.grid.on_device || !options_.uses(Reduction::Phases)) return;
  agent.known.resize(agents_.size());
  for (size_t at = 0; at < child.known.size(); ++at) agent.known[at] = std::max(agent.known[at], child.known[at]);
  agent.known[index(child.id)] = UINT32_MAX;
}

}  // namespace gpubmc::encoder
