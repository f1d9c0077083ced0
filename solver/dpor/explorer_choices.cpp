// The explorer backtracking: it cuts the graph to the newest Choice and takes its next option. A choice is popped as
// its last option is taken.
#include <algorithm>
#include <utility>

#include "core/ir/arithmetic.hpp"
#include "core/support/invariant.hpp"
#include "solver/dpor/consistency.hpp"
#include "solver/dpor/explorer.hpp"

namespace gpubmc::dpor {

bool Explorer::take_option() {
  graph_.cut(choices_.back().size);
  switch (choices_.back().of) {
    case Choice::Of::Source: return take_source();
    case Choice::Of::Placement: return take_placement();
    case Choice::Of::Option: return take_value();
    case Choice::Of::Revisit: take_revisit(); break;
    case Choice::Of::Restore: restore(); break;
  }
  return false;
}

bool Explorer::take_source() {
  Choice& choice = choices_.back();
  const Move move = choice.move;
  const bool is_safe = choice.is_safe;
  const Step& step = graph_.steps()[move.step];
  choice.move.deviates = false;
  if (step.may_fail_spuriously() && !move.deviates) {
    Move seen = move;
    graph_.read_value(step.location, seen);
    choice.move.deviates = seen.value == step.expected();
  }
  if (!choice.move.deviates) {
    if (choice.is_forced || graph_.has_observed(step.thread, move.source)) {
      choices_.pop_back();
    } else {
      choice.move.source = graph_[move.source].co_previous;
    }
  }
  return add_read(move, is_safe);
}

// Whether the read is the whole of an idle iteration of a spin loop. If it is also not maximal, its subtree is pruned.
// Such a read is never revisited or dropped, so its thread spins, without being stuck, in every execution below.
// Whatever the other threads do there, they also do in the executions in which it reads a later write.
bool Explorer::only_waits(const Move& read) const {
  const StepId next = graph_.steps().known_after(read.step, {read.value, read.is_guessed});
  if (next == kNone<StepId> || !graph_.setup().pass.prunes_waits) return false;
  return graph_.steps()[next].ending == Ending::Spinning && graph_.steps()[next].idle_accesses() == 1;
}

bool Explorer::add_read(const Move& chosen, bool is_safe) {
  Move move = chosen;
  const Step& step = graph_.steps()[move.step];
  const Op op = step.instruction->op;
  graph_.read_value(step.location, move);
  if (op == Op::Test) move.value = step.as_tested(move.value);
  move.is_update = op == Op::Update || (op == Op::CompareExchange && move.value == step.expected() && !move.deviates);
  const bool is_last = move.source == graph_.events().history(step.location).co_last;
  const bool is_final = !move.is_update && (!is_last || move.deviates);
  const auto prunes = [&] {
    if (!is_final || !only_waits(move)) return false;
    return checker_.stats().pruned = true;
  };
  if (is_safe && prunes()) return false;
  graph_.push(move);
  // An update is one step: it is checked when its write has found a place.
  if (move.is_update) return is_safe || checker_.other_extents(graph_);
  if (!is_last && !stays_consistent(graph_)) return false;
  if (!is_safe && !checker_.access(graph_)) return false;
  if (is_final) graph_.next_step(graph_[graph_.size() - 1].thread);
  return !prunes();
}

void Explorer::place(const Move& write, const Move* reader) {
  const LocationId location = graph_.steps()[write.step].location;
  Choice choice{.of = Choice::Of::Placement, .has_reader = reader != nullptr, .size = graph_.size(), .move = write};
  if (reader != nullptr) choice.reader = *reader;
  choice.move.source = write.is_update ? graph_[graph_.size() - 1].source : graph_.events().history(location).co_last;
  choices_.push_back(choice);
}

bool Explorer::take_placement() {
  Choice& choice = choices_.back();
  const Move write = choice.move;
  const bool has_reader = choice.has_reader;
  Move reader = choice.reader;
  const Step& step = graph_.steps()[write.step];
  const auto reader_saw = [&](Index other) {
    return has_reader && graph_.has_observed(graph_.steps()[reader.step].thread, other);
  };
  if (write.is_update || graph_.has_observed(step.thread, write.source) || reader_saw(write.source)) {
    choices_.pop_back();
  } else {
    choice.move.source = graph_[write.source].co_previous;
  }
  const Index after = graph_.events().co_after(step.location, write.source);
  if (after != kNoEvent && graph_[after].is_update) return false;
  for (Index later = after; write.is_update && has_reader && later != kNoEvent; later = graph_[later].co_next) {
    if (reader_saw(later)) return false;
  }
  graph_.push(write);
  if ((after != kNoEvent && !stays_consistent(graph_)) || !checker_.access(graph_)) return false;
  if (!has_reader) return true;
  reader.source = graph_.size() - 1;
  return read(reader, true);
}

bool Explorer::take_value() {
  Choice& choice = choices_.back();
  Move move = choice.move;
  const uint32_t option = choice.next++;
  const bool is_enumerated = choice.count > 1;
  if (choice.next == choice.count) choices_.pop_back();
  move.deviates = option > 0;
  if (move.kind == Kind::Depart) {
    move.source = option;
    move.value = option == 0 ? 1 : 0;
  } else {
    const Step& step = graph_.steps()[move.step];
    const uint64_t span = step.span();
    // Threads must agree on an unspecified result, so its guess does not depend on who asks.
    const Moment moment = step.instruction->op == Op::Unspecified ? Moment{} : step.moment();
    const uint64_t distance = is_enumerated ? option : guessed_distance(graph_.setup().pass.guess, moment, span);
    move.value = (step.low() + distance) & mask_of(step.instruction->results[0].width);
    move.is_guessed = step.is_guessed || (!is_enumerated && span > 0);
  }
  graph_.push(move);
  return true;
}

// Removes the read and all that the revisit drops, then offers the places of the write, after which the read is added
// again. A Restore choice undoes this when the subtree is done.
void Explorer::take_revisit() {
  Choice& choice = choices_.back();
  const Index read = std::exchange(choice.is_begun, true) ? choice.next : choice.revisits.next(graph_);
  choice.next = choice.revisits.next(graph_);
  const Move write = choice.move;
  const Revisits revisits = choice.revisits;
  if (choice.next == kNoEvent) choices_.pop_back();
  if (read == kNoEvent) return;
  ++checker_.stats().revisits;

  const auto begin = static_cast<uint32_t>(saved_.size());
  Index size = read;
  moved_to_.clear();
  for (Index at = read; at < graph_.size(); ++at) {
    saved_.push_back(graph_[at]);
    moved_to_.push_back(at == read || revisits.drops(graph_, read, at) ? kNoEvent : size++);
  }
  choices_.push_back({.of = Choice::Of::Restore, .size = read, .next = begin});
  graph_.cut(read);
  // What is kept of each coherence order is a prefix, so a kept write still has its predecessor.
  for (size_t at = 0; at < moved_to_.size(); ++at) {
    if (moved_to_[at] == kNoEvent) continue;
    Move move = saved_[begin + at];
    if (move.is_access() && move.source != kNoEvent && move.source >= read) {
      move.source = moved_to_[move.source - read];
      invariant(move.source != kNoEvent, "a revisit that keeps an access keeps its source");
    }
    graph_.push(move);
  }
  work_ += moved_to_.size();
  place(write, &saved_[begin]);
}

// Only the events that the next choice keeps are put back.
void Explorer::restore() {
  const uint32_t begin = choices_.back().next;
  choices_.pop_back();
  const Index needed = choices_.empty() ? 0 : choices_.back().size;
  for (uint32_t at = begin; graph_.size() < needed; ++at, ++work_) graph_.push(saved_[at]);
  saved_.resize(begin);
}

std::optional<Explorer> Explorer::split() {
  const auto is_open = [](const Choice& choice) { return choice.of != Choice::Of::Restore; };
  if (std::ranges::count_if(choices_, is_open) < (is_extending_ ? 1 : 2)) return std::nullopt;
  Explorer other = *this;
  other.checker_.stats() = {};
  other.work_ = 0;
  other.is_extending_ = false;
  other.choices_.clear();
  std::vector<Choice> own;
  // Old choices stand for large subtrees and new ones for small, so they are dealt out alternately.
  bool gives = true;
  for (const Choice& choice : choices_) {
    if (!is_open(choice) || gives) other.choices_.push_back(choice);
    if (!is_open(choice) || !gives) own.push_back(choice);
    if (is_open(choice)) gives = !gives;
  }
  choices_ = std::move(own);
  return other;
}

void Explorer::trim_steps() {
  std::vector<StepId> used;
  used.reserve(graph_.size() + saved_.size() + choices_.size());
  for (Index at = 0; at < graph_.size(); ++at) used.push_back(graph_[at].step);
  for (const Move& move : saved_) used.push_back(move.step);
  for (const Choice& choice : choices_) {
    if (choice.of != Choice::Of::Restore) used.push_back(choice.move.step);
  }
  graph_.steps().keep_only(used);
}

}  // namespace gpubmc::dpor
