#include "encoder/unroll/exchange.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

uint32_t lane_of(const SymbolicState& state) { return index(state.thread_data().id) - state.place.warp; }

Term offer_of(const SymbolicState& state) { return state.value(state.current().offered()); }

class ValueExchange {
 public:
  ValueExchange(Terms& terms, ProgramBuilder& builder, const BarrierInstance& instance)
      : terms_(terms),
        builder_(builder),
        instance_(instance),
        is_uniform_(std::ranges::all_of(
            instance, [&](const StatePtr& state) { return state->guard() == instance[0]->guard(); })) {}

  // Each gives one result for each state.
  std::vector<Term> vote(Exchange kind) {
    Term total = Term::constant(0, 64);
    for (const StatePtr& state : instance_) {
      const Term offer = offer_of(*state);
      const Term votes = terms_.both(is_there(*state), !terms_.equal(offer, Term::constant(0, offer.width)));
      const uint64_t weight = kind == Exchange::Count ? 1 : uint64_t{1} << lane_of(*state) % 64;
      total = terms_.apply(Op::Add, total, terms_.select(votes, Term::constant(weight, 64), Term::constant(0, 64)));
    }
    std::vector<Term> results(instance_.size(), total);
    return results;
  }

  // The value from a lane that does not take part is unknown.
  std::vector<Term> shuffle() {
    std::vector<Term> results;
    for (const StatePtr& state : instance_) {
      const unsigned width = state->current().results[0].width;
      const Term lane = terms_.resize(state->value(state->current().lane()), 64);
      const Term unknown = builder_.variable(*state, width);
      Term value = unknown;
      for (const StatePtr& source : instance_) {
        const Term is_source = terms_.both(terms_.equal(lane, Term::constant(lane_of(*source), 64)), is_there(*source));
        if (is_source != kFalse) value = terms_.select(is_source, terms_.resize(offer_of(*source), width), value);
      }
      if (!value.is_constant()) builder_.add_choice(*state, unknown);
      results.push_back(value);
    }
    return results;
  }

  // A witness names the winner by its position, at the first member.
  std::vector<Term> elect() {
    std::vector<ThreadId> members;
    for (const StatePtr& state : instance_) {
      if (members.empty() || members.back() != state->thread_data().id) members.push_back(state->thread_data().id);
    }
    std::ranges::sort(members);
    const Term winner = terms_.variable(32, members.size() - 1);
    std::vector<Term> results;
    for (const StatePtr& state : instance_) {
      const auto position =
          static_cast<uint64_t>(std::ranges::lower_bound(members, state->thread_data().id) - members.begin());
      if (position == 0) builder_.add_choice(*state, winner);
      results.push_back(terms_.equal(winner, Term::constant(position, 32)));
    }
    return results;
  }

 private:
  // A result is used only under its state's guard. If all have the same guard, the others are then there too.
  Term is_there(const SymbolicState& state) const { return is_uniform_ ? kTrue : state.guard(); }

  Terms& terms_;
  ProgramBuilder& builder_;
  const BarrierInstance& instance_;
  bool is_uniform_;
};

}  // namespace

void exchange_values(UnrollContext& unrolling, ProgramBuilder& builder, const BarrierInstance& instance) {
  const auto asker = std::ranges::find_if(instance, [&](const StatePtr& state) {
    return state->current().exchange != Exchange::None && unrolling.slice.needs_result(state->current());
  });
  if (asker == instance.end()) return;
  const Exchange kind = (*asker)->current().exchange;
  for (const StatePtr& state : instance) {
    if (kind == Exchange::Elect || unrolling.slice.keeps_value(state->current())) continue;
    unrolling.refinements.needed_values.insert(state->current().id);
    unrolling.is_abandoned = true;
  }
  if (unrolling.is_abandoned) return;

  ValueExchange exchange(unrolling.terms, builder, instance);
  const std::vector<Term> results = kind == Exchange::Elect     ? exchange.elect()
                                    : kind == Exchange::Shuffle ? exchange.shuffle()
                                                                : exchange.vote(kind);
  for (size_t at = 0; at < instance.size(); ++at) {
    const std::vector<Operand>& registers = instance[at]->current().results;
    if (!registers.empty()) instance[at]->set(registers[0], unrolling.terms.resize(results[at], registers[0].width));
  }
}

}  // namespace gpubmc::encoder
