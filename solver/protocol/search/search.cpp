#include "solver/protocol/search/search.hpp"

#include "solver/protocol/search/persistent_set.hpp"
#include "solver/protocol/search/transitions.hpp"

namespace gpubmc::protocol {
namespace {

// Beyond so many groups and words in the states that wait, the protocol is no counter system.
constexpr size_t kMaxWaitingParts = size_t{1} << 22;

}  // namespace

Proof search(const encoder::Program& program, const Skeleton& skeleton, Context& context, Detail detail,
             SitePairs* races, const std::function<void(uint64_t)>& spend) {
  Catalogue catalogue(program, skeleton, races);
  Mover mover(catalogue, context, detail);
  Futures futures(catalogue);
  std::map<Key, State> waiting;  // the one that has passed fewest steps first
  Proof proof;
  bool is_cut = false;
  bool meets_assumptions = false;
  for (State state = initial_state(catalogue);;) {
    context.budget.check();
    Choice choice = choose_moves(catalogue, mover, futures, state);
    ++proof.states;
    proof.branchings += choice.moves.size() > 1 ? 1 : 0;
    is_cut |= choice.is_cut;
    meets_assumptions |= choice.has_ended && state.is_real;
    spend(std::exchange(mover.work, 0) + choice.moves.size());
    if (choice.moves.size() == 1 && waiting.empty()) {
      make_move(catalogue, state, std::move(choice.moves[0]));
      continue;
    }
    for (Move& move : choice.moves) {
      State next = state;
      make_move(catalogue, next, std::move(move));
      const Key control = control_of(catalogue, next);
      if (const auto found = waiting.find(control); found != waiting.end()) {
        merge(catalogue, found->second, next);
      } else {
        waiting.emplace(control, std::move(next));
      }
    }
    if (waiting.empty()) break;
    if (waiting.size() * (state.groups.size() + state.words.size()) > kMaxWaitingParts)
      throw Declined("the protocol has too many states");
    state = std::move(waiting.extract(waiting.begin()).mapped());
  }
  if (is_cut && !meets_assumptions) throw Declined("no execution was shown to meet all assumptions");
  return proof;
}

}  // namespace gpubmc::protocol
