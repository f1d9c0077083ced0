#include "solver/protocol/search/persistent_set.hpp"

#include <algorithm>

namespace gpubmc::protocol {
namespace {

// Tarjan's search for strongly connected components, which ends at the first that has a move. Those that it completed
// before have none, so with them it is closed. Words and footprints are vertices too, between a runner that uses them
// and the runners that may yet do so.
class Chooser {
 public:
  Chooser(Catalogue& catalogue, Mover& mover, Futures& futures, const State& state)
      : catalogue_(catalogue), mover_(mover), futures_(futures), state_(state) {}

  Choice run() {
    for (uint32_t group = 0; group < state_.groups.size(); ++group) {
      const Local& local = catalogue_[state_.groups[group]->local];
      const ProcessClass& process = catalogue_.skeleton[local.of];
      for (uint32_t chain = 0; chain < process.chains.size(); ++chain) {
        if (local.positions[chain] < process.chains[chain].size()) search_from({Kind::Runner, group, chain});
        if (!choice_.moves.empty()) return std::move(choice_);
      }
    }
    choice_.has_ended = vertices_.empty();
    if (!choice_.has_ended && !choice_.is_cut) throw Declined("threads may wait for each other for ever");
    return std::move(choice_);
  }

 private:
  enum class Kind : uint8_t { Runner, Word, Footprint };
  using Name = std::tuple<Kind, uint32_t, uint32_t>;

  struct Vertex {
    std::optional<Expansion> expansion;  // of a runner
    std::vector<Name> edges;             // yet to be followed
    size_t lowest = 0;
    bool is_done = false;
    bool reaches_cut = false;  // it depends on a completed runner, and such a one neither moves nor hangs
  };

  size_t add(const Name& name) {
    const auto [kind, first, second] = name;
    Vertex vertex{.lowest = vertices_.size()};
    const auto depend_on = [&](const auto& runners) {
      for (const Runner& runner : runners) vertex.edges.emplace_back(Kind::Runner, runner.group, runner.chain);
    };
    if (kind == Kind::Word) depend_on(futures_.writers(state_, WordId{first}));
    if (kind == Kind::Footprint) depend_on(futures_.rivals(state_, FootprintId{first}));
    if (kind == Kind::Runner) {
      const Expansion& expansion = vertex.expansion.emplace(mover_.expand(state_, {first, second}));
      choice_.is_cut |= expansion.is_cut;
      depend_on(expansion.awaited);
      for (const WordId word : expansion.words) vertex.edges.emplace_back(Kind::Word, index(word), 0);
      // A run that stops leaves no trace in the state, so it has to stay possible until its rivals have been.
      std::set<FootprintId> untraced;
      for (const std::vector<FootprintId>& accesses : expansion.stopped) {
        untraced.insert(accesses.begin(), accesses.end());
        check_against_stopped({first, second}, accesses);
      }
      for (const FootprintId footprint : untraced) vertex.edges.emplace_back(Kind::Footprint, index(footprint), 0);
    }
    std::ranges::reverse(vertex.edges);
    mover_.work += 1 + vertex.edges.size();
    numbers_[name] = vertices_.size();
    open_.push_back(vertices_.size());
    vertices_.push_back(std::move(vertex));
    return open_.back();
  }

  // Two runs of one process may share accesses, and each has been held against those.
  void check_against_stopped(Runner runner, const std::vector<FootprintId>& accesses) {
    const auto has = [](const std::vector<FootprintId>& all, FootprintId one) {
      return std::ranges::count(all, one) != 0;
    };
    for (const FootprintId own : accesses) stopped_[own].emplace_back(runner, accesses);
    const bool is_alone = state_.groups[runner.group]->count == 1;
    for (const FootprintId own : accesses) {
      for (const auto& [rival, conflict] : catalogue_.footprints[own].conflicts) {
        const auto found = stopped_.find(rival);
        if (found == stopped_.end()) continue;
        for (const auto& [other, others] : found->second) {
          const bool is_one_group = other.group == runner.group;
          const bool may_race = (conflict.between_processes && !(is_one_group && is_alone)) ||
                                (conflict.within_process && is_one_group && other != runner && !has(others, own) &&
                                 !has(accesses, rival));
          const Step& step = *catalogue_.footprints[own].step;
          if (may_race && !catalogue_.races.tolerate(step, *catalogue_.footprints[rival].step))
            throw Declined(catalogue_.where(step) + ": threads that stop may race here");
        }
      }
    }
  }

  void search_from(const Name& root) {
    if (numbers_.contains(root)) return;
    for (std::vector<size_t> path{add(root)}; !path.empty() && choice_.moves.empty();) {
      const size_t at = path.back();
      if (vertices_[at].edges.empty()) {
        if (vertices_[at].lowest == at) complete(at);
        path.pop_back();
        continue;
      }
      const auto found = numbers_.find(vertices_[at].edges.back());
      if (found == numbers_.end()) {
        path.push_back(add(Name(vertices_[at].edges.back())));
        continue;
      }
      Vertex& vertex = vertices_[at];
      const Vertex& next = vertices_[found->second];
      vertex.edges.pop_back();
      if (next.is_done) {
        vertex.reaches_cut |= next.reaches_cut;
      } else {
        vertex.lowest = std::min(vertex.lowest, next.lowest);
      }
    }
  }

  void complete(size_t root) {
    const std::span<const size_t> members(std::ranges::lower_bound(open_, root), open_.end());
    const Step* spins_at = nullptr;
    bool all_can_wait = true;
    bool reaches_cut = false;
    for (const size_t at : members) {
      reaches_cut |= vertices_[at].reaches_cut;
      std::optional<Expansion>& expansion = vertices_[at].expansion;
      if (!expansion) continue;
      if (expansion->spins_at != nullptr) spins_at = expansion->spins_at;
      all_can_wait &= expansion->spins_at != nullptr || expansion->can_wait;
      std::ranges::move(expansion->moves, std::back_inserter(choice_.moves));
    }
    if (spins_at != nullptr && all_can_wait && !reaches_cut)
      throw Declined(catalogue_.where(*spins_at) + ": this loop may spin for ever");
    for (const size_t at : members) {
      vertices_[at].is_done = true;
      vertices_[at].reaches_cut = reaches_cut || !all_can_wait;
    }
    open_.resize(open_.size() - members.size());
  }

  Catalogue& catalogue_;
  Mover& mover_;
  Futures& futures_;
  const State& state_;
  Choice choice_;
  std::map<Name, size_t> numbers_;
  std::deque<Vertex> vertices_;
  std::vector<size_t> open_;
  std::map<FootprintId, std::vector<std::pair<Runner, std::vector<FootprintId>>>> stopped_;
};

}  // namespace

Choice choose_moves(Catalogue& catalogue, Mover& mover, Futures& futures, const State& state) {
  return Chooser(catalogue, mover, futures, state).run();
}

}  // namespace gpubmc::protocol
