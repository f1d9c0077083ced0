// Starting, ending and joining threads, and barriers. A barrier completes as a side effect of its last arrival, so the
// order of arrivals is never a choice.
#include <algorithm>
#include <bit>

#include "core/model/barriers.hpp"
#include "solver/dpor/graph.hpp"

namespace gpubmc::dpor {

void Graph::set_awake(ThreadId thread, bool awake) {
  uint64_t& word = awake_[index(thread) / 64];
  const uint64_t bit = uint64_t{1} << index(thread) % 64;
  word = awake ? word | bit : word & ~bit;
}

ThreadId Graph::next_awake(uint32_t thread) const {
  uint64_t mask = UINT64_MAX << thread % 64;
  for (size_t word = thread / 64; word < awake_.size(); ++word, mask = UINT64_MAX) {
    if ((awake_[word] & mask) != 0) return make_id<ThreadId>(64 * word + std::countr_zero(awake_[word] & mask));
  }
  return kNone<ThreadId>;
}

ThreadId Graph::last_awake() const {
  for (size_t word = awake_.size(); word-- > 0;) {
    if (awake_[word] != 0) return make_id<ThreadId>(64 * word + std::bit_width(awake_[word]) - 1);
  }
  return ThreadId{};
}

void Graph::start(StepId step, Index spawn) {
  Started started{steps_.grid(step), spawn, step};
  started.size = static_cast<uint32_t>(started.grid.size());
  if (spawn != kNoEvent) {
    started.past = nodes_[spawn].past;
    gather(started.past, {&spawn, 1}, Spaces::All);
  }
  const uint32_t first = index(started.grid.first);
  threads_.resize(std::max<size_t>(threads_.size(), first + started.size));
  awake_.resize(threads_.size() / 64 + 1);
  for (uint32_t thread = first; thread < first + started.size; ++thread) {
    threads_[thread].started = static_cast<uint32_t>(started_.size());
    set_awake(make_id<ThreadId>(thread), true);
  }
  running_ += started.size;
  started_.push_back(started);
}

void Graph::unstart() {
  const Started& started = started_.back();
  for (uint32_t rank = 0; rank < started.size; ++rank) {
    const uint32_t thread = index(started.grid.first) + rank;
    threads_[thread].started = kNoEvent;
    set_awake(make_id<ThreadId>(thread), false);
  }
  running_ -= started.size;
  started_.pop_back();
}

const Started* Graph::started_by(uint64_t handle) const {
  if (handle >= threads_.size() || threads_[handle].started == kNoEvent) return nullptr;
  const Started& started = started_[threads_[handle].started];
  return index(started.grid.first) == handle ? &started : nullptr;
}

void Graph::join(Node& node) {
  const Started& joined = *started_by(steps_[node.step].operands[0]);
  scratch_.clear();
  for (uint32_t rank = 0; rank < joined.size; ++rank)
    scratch_.push_back(threads_[index(joined.grid.first) + rank].last);
  gather(node.past, scratch_, Spaces::All);
}

bool Graph::is_waiting(ThreadId thread) const {
  const Index last = last_of(thread);
  return last != kNoEvent && nodes_[last].kind == Kind::Arrive && nodes_[last].meeting == kNoEvent;
}

void Graph::finish(Index at) {
  const ThreadId thread = nodes_[at].thread;
  set_awake(thread, false);
  if (nodes_[at].ending != Ending::Exited) return;
  --running_;
  Started& started = started_[threads_[index(thread)].started];
  ++started.exited;
  if (started.size == 1) return;
  Thread& block = block_of(thread);
  ++block.exited;
  // Its mates may have been waiting for it alone.
  for (const Participants participants : {Participants::Block, Participants::Warp}) {
    if (block.waiting[static_cast<size_t>(participants)] == 0 || !excuses_exited(participants, setup_->options))
      continue;
    if (participants == Participants::Block && block.waiting[0] + block.exited < started.grid.threads.volume())
      continue;
    for (const ThreadId mate :
         participants_of(started.grid, thread, participants, UINT64_MAX, setup_->code.warp_size)) {
      if (!is_waiting(mate) || step_of(last_of(mate)).instruction->participants != participants) continue;
      try_release(last_of(mate));
      if (participants == Participants::Block) break;
    }
  }
}

void Graph::unfinish(const Node& node) {
  set_awake(node.thread, true);
  if (node.ending != Ending::Exited) return;
  dissolve_meetings(size() - 1);
  ++running_;
  Started& started = started_[threads_[index(node.thread)].started];
  --started.exited;
  if (started.size > 1) --block_of(node.thread).exited;
}

void Graph::arrive(Index at) {
  const ThreadId thread = nodes_[at].thread;
  const Arrival arrival = step_of(at).arrival();
  set_awake(thread, false);
  if (arrival.participants == Participants::Counted) {
    std::vector<Index>& all = counted_[arrival.name];
    all.push_back(at);
    const uint64_t count = arrival.name[2];
    if (count == 0 || all.size() % count != 0) return;
    const auto begin = static_cast<uint32_t>(arrivals_.size());
    arrivals_.insert(arrivals_.end(), all.end() - static_cast<ptrdiff_t>(count), all.end());
    std::ranges::sort(std::span(arrivals_).subspan(begin), {}, [&](Index member) { return nodes_[member].thread; });
    return release(begin, {});
  }
  Thread& block = block_of(thread);
  const uint32_t waiting = ++block.waiting[static_cast<size_t>(arrival.participants)];
  if (arrival.participants == Participants::Warp || waiting + block.exited == started_of(thread).grid.threads.volume())
    try_release(at);
}

void Graph::unarrive(const Node& node) {
  dissolve_meetings(size() - 1);
  set_awake(node.thread, true);
  const Arrival arrival = steps_[node.step].arrival();
  if (arrival.participants == Participants::Counted) {
    counted_[arrival.name].pop_back();
  } else {
    --block_of(node.thread).waiting[static_cast<size_t>(arrival.participants)];
  }
}

void Graph::try_release(Index arrival) {
  const ThreadId thread = nodes_[arrival].thread;
  const Arrival own = step_of(arrival).arrival();
  const auto participants =
      participants_of(started_of(thread).grid, thread, own.participants, own.name[0], setup_->code.warp_size);
  if (!std::ranges::binary_search(participants, thread)) return;
  const auto is_excused = [&](ThreadId member) {
    const Index last = last_of(member);
    return last != kNoEvent && nodes_[last].ending == Ending::Exited &&
           excuses_exited(own.participants, setup_->options);
  };
  const auto is_ready = [&](ThreadId member) {
    return is_waiting(member) ? same_barrier(step_of(last_of(member)).arrival(), own) : is_excused(member);
  };
  if (!std::all_of(participants.rbegin(), participants.rend(), is_ready)) return;
  const auto begin = static_cast<uint32_t>(arrivals_.size());
  scratch_.clear();
  for (const ThreadId member : participants) (is_excused(member) ? scratch_ : arrivals_).push_back(last_of(member));
  block_of(thread).waiting[static_cast<size_t>(own.participants)] -= arrivals_.size() - begin;
  release(begin, scratch_);
}

void Graph::release(uint32_t begin, std::span<const Index> excused) {
  Meeting meeting{size() - 1, begin, static_cast<uint32_t>(arrivals_.size()) - begin};
  for (const Index at : arrivals(meeting)) {
    const Step& step = step_of(at);
    nodes_[at].meeting = static_cast<uint32_t>(meetings_.size());
    set_awake(step.thread, true);
    meeting.spaces = meeting.spaces & step.instruction->access.spaces;
    meeting.any_guessed = meeting.any_guessed || step.is_guessed;
    if (step.arrival().value == 0) continue;
    ++meeting.count;
    meeting.ballot |= uint64_t{1} << (index(step.thread) - step.place.warp) % 64;
  }
  gather(meeting.past, arrivals(meeting), meeting.spaces);
  if (!excused.empty()) gather(meeting.past, excused, Spaces::None);
  meetings_.push_back(meeting);
}

void Graph::dissolve_meetings(Index closer) {
  for (; !meetings_.empty() && meetings_.back().closer == closer; meetings_.pop_back()) {
    const std::span<const Index> members = arrivals(meetings_.back());
    for (const Index at : members) {
      nodes_[at].meeting = kNoEvent;
      set_awake(nodes_[at].thread, false);
    }
    const Step& first = step_of(members[0]);
    if (first.instruction->participants != Participants::Counted) {
      block_of(first.thread).waiting[static_cast<size_t>(first.instruction->participants)] += members.size();
    }
    arrivals_.resize(meetings_.back().begin);
  }
}

void Graph::depart(Node& node, Index at) {
  node.meeting = nodes_[node.po].meeting;
  Meeting& meeting = meetings_[node.meeting];
  node.past.causal = meeting.past.causal;
  for (unsigned space = 0; space < space_count(); ++space) {
    if (names(meeting.spaces, kSpaces[space])) node.past.hb[space] = meeting.past.hb[space];
  }
  // The first to leave draws the winner for all, so the others depend on it.
  if (node.source != kNoEvent) meeting.election = at;
  if (meeting.election != kNoEvent && meeting.election != at) gather(node.past, {&meeting.election, 1}, Spaces::None);
}

bool Graph::contends() const {
  const Node& arrival = nodes_.back();
  const std::array<uint64_t, 3> name = steps_[arrival.step].arrival().name;
  const std::vector<Index>& all = counted_.at(name);
  if (name[2] == 0 || all.size() <= name[2]) return false;
  const std::span<const Index> members = arrivals(meetings_[nodes_[all[all.size() - 1 - name[2]]].meeting]);
  const auto thread_of = [&](Index member) { return nodes_[member].thread; };
  const auto has_left = [&](Index member) {
    return clocks_.at(arrival.past.hb[0], thread_of(member)) > nodes_[member].serial;
  };
  return !std::ranges::binary_search(members, arrival.thread, {}, thread_of) && std::ranges::none_of(members, has_left);
}

}  // namespace gpubmc::dpor
