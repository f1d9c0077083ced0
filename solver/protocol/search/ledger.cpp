#include "solver/protocol/search/ledger.hpp"

#include <algorithm>

#include "solver/protocol/search/fence_order.hpp"

namespace gpubmc::protocol {
namespace {

using enum Knowledge::Part;

constexpr std::array kLevels{Scope::Warp, Scope::Block, Scope::Cluster, Scope::Device, Scope::System};

}  // namespace

void Ledger::begin(const Step& step) {
  step_ = &step;
  current_ = {};
}

void Ledger::learn_from(StepId source) {
  const Knowledge* known = find(holders, {index(source)});
  for (size_t at = 0; known != nullptr && at < current_.parts.size(); ++at) current_.parts[at] |= known->parts[at];
}

// Who knows the accesses of all members in its local state knows its own.
TokenSet Ledger::imported(TokenSet tokens) const {
  if (tokens.empty()) return tokens;
  group_->own.for_each([&](Token own) {
    if (tokens.has(catalogue_->token_of(catalogue_->footprint_of(own), group_->local))) tokens.set(own);
  });
  return tokens;
}

// The accesses of a group are all known if each member passes on its own, or those of the others.
void Ledger::learn_from_all(const Group& other, StepId source) {
  const Knowledge* known = find(other.holders, {index(source)});
  for (size_t at = 0; known != nullptr && at < current_.parts.size(); ++at) {
    TokenSet tokens = known->parts[at];
    other.own.for_each([&](Token own) {
      const Token of_all = catalogue_->token_of(catalogue_->footprint_of(own), other.local);
      tokens.set(of_all, tokens.has(own) || (other.count > 1 && tokens.has(of_all)));
    });
    current_.parts[at] |= imported(tokens - other.own);
  }
}

void Ledger::settle() {
  if (!step_->is_parallel) current_[Known] |= std::exchange(current_[Own], {});
}

void Ledger::end(StepId id, const Local& local) {
  const auto is_needed = [&](const Step& step) {
    return step.is_awaited ||
           !std::ranges::all_of(step.followers, [&](StepId follower) { return local.has_passed(process()[follower]); });
  };
  for (const Wait& wait : step_->waits) {
    if (wait.of == kNone<ClassId> && !is_needed(process()[wait.source])) erase(holders, {index(wait.source)});
  }
  if (is_needed(*step_)) find_or_add(holders, {index(id)}) = std::move(current_);
  if (!step_->is_last_of_thread) return;
  std::erase_if(holders, [&](const auto& held) {
    return held.first.level != Holder::kOfStep && held.first.number == step_->thread;
  });
}

bool Ledger::has_made(FootprintId footprint) const {
  const Token own = catalogue_->tokens_of(footprint).own;
  return group_->own.has(own) || state_->happened.has(own) || std::ranges::find(accesses, footprint) != accesses.end();
}

bool Ledger::may_race(FootprintId earlier, const Conflict& conflict) const {
  const Catalogue::AccessTokens& tokens = catalogue_->tokens_of(earlier);
  const auto is_unordered = [&](Token token) { return conflict.is_after_free || !known().has(token); };
  if (catalogue_->footprints[earlier].of == group_->of) {
    if (conflict.within_process && is_unordered(tokens.own) && has_made(earlier)) return true;
  } else if (state_->happened.has(tokens.own) && is_unordered(tokens.own)) {
    return true;
  }
  return conflict.between_processes && std::ranges::any_of(tokens.by_local, [&](const auto& entry) {
           const auto [local, token] = entry;
           return state_->happened.has(token) && is_unordered(token) && (local != group_->local || group_->count > 1);
         });
}

void Ledger::access(FootprintId footprint) {
  accesses.push_back(footprint);
  for (const auto& [earlier, conflict] : catalogue_->footprints[footprint].conflicts) {
    if (may_race(earlier, conflict) && !catalogue_->races.tolerate(*step_, *catalogue_->footprints[earlier].step)) {
      throw Declined(catalogue_->where(*step_) + ": this access may be unordered with that at " +
                     catalogue_->where(*catalogue_->footprints[earlier].step));
    }
  }
  current_[step_->is_parallel ? Own : Known].set(catalogue_->tokens_of(footprint).own);
}

// Of two seq_cst fences, the one that happens before a write precedes the one that follows a read of it.
void Ledger::fence() {
  const Order order = step_->node->order();
  const bool synchronises = step_->role.orders_fences && model_->seq_cst_fences_synchronise;
  const bool orders_values = step_->role.orders_fences && orders_fences_;
  if (synchronises || orders_values) current_[Known] |= current_[Seen];
  for (const Scope level : kLevels) {
    const Knowledge* held = find(holders, fences_at(level));
    if (held != nullptr && acquires(order) && level <= step_->node->scope) current_[Known] |= (*held)[Seen];
  }
  if (synchronises) current_[Fenced] |= current_[Known] | current_[Own];
  if (orders_values) {
    current_[Known] = collect_at_fence(*state_, current_[Known]);
    current_[Fenced] |= catalogue_->overwritings_among(current_[Known]);
  }
  if (step_->is_parallel || step_->is_last_of_thread || !releases(order)) return;
  for (const Scope level : kLevels) {
    if (level <= step_->node->scope) find_or_add(holders, fences_at(level))[Known] = current_[Known];
  }
}

void Ledger::read(const Message& message, Order order) {
  current_[Known] |= imported(message.overwritten);
  if (!step_->role.can_order) return;
  current_[Known] |= imported(message.passes[Own]);
  if (step_->node->instruction->access.is_reduction) return;
  current_[Seen] |= imported(message.passes[Fenced]);
  if (acquires(order)) {
    current_[Known] |= imported(message.passes[Known]);
  } else if (step_->thread_has_fence) {
    find_or_add(holders, fences_at(step_->role.level))[Seen] |= imported(message.passes[Known]);
  }
}

Knowledge Ledger::publish(WordId word, const Message* source, std::optional<FootprintId> footprint) {
  Knowledge passes;
  if (!step_->role.is_strong) return passes;
  for (size_t at = 0; source != nullptr && at < passes.parts.size(); ++at)
    passes.parts[at] = imported(source->passes.parts[at]);
  if (!step_->role.can_order) return passes;
  const Holder sequence{step_->thread, 0, word};
  if (releases(step_->node->order())) {
    passes[Known] |= current_[Known];
    if (step_->is_continued) find_or_add(holders, sequence)[Known] = current_[Known];
  }
  if (const Knowledge* held = find(holders, sequence)) passes[Known] |= (*held)[Known];
  if (const Knowledge* held = find(holders, fences_at(step_->role.level))) passes[Known] |= (*held)[Known];
  passes[Fenced] |= current_[Fenced];
  if (footprint && model_->observed_writes_precede) passes[Own].set(catalogue_->tokens_of(*footprint).own);
  return passes;
}

bool Ledger::knows_no_more_than(const Ledger& other) const {
  const auto is_within = [](const Knowledge& less, const Knowledge& more) {
    return std::ranges::equal(less.parts, more.parts,
                              [](const TokenSet& a, const TokenSet& b) { return (a - b).empty(); });
  };
  return accesses == other.accesses && is_within(current_, other.current_) &&
         std::ranges::all_of(holders, [&](const auto& held) {
           const Knowledge* there = find(other.holders, held.first);
           return is_within(held.second, there != nullptr ? *there : Knowledge{});
         });
}

void Ledger::forget(Token token) {
  const auto clear = [&](TokenSet& set) { set.set(token, false); };
  for_each_set(holders, clear);
  for_each_set(current_, clear);
}

}  // namespace gpubmc::protocol
