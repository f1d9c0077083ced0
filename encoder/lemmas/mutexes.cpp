#include "encoder/lemmas/mutexes.hpp"

#include <algorithm>

#include "encoder/axioms/sw_endpoints.hpp"

namespace gpubmc::encoder {
namespace {

constexpr size_t kMaxWrites = 1024;

struct Release {
  NodeId write{};
  NodeId head{};
};

struct Take {
  NodeId update{};
  Term succeeds;
  End tail;
  std::vector<size_t> releases;  // the later ones of its thread and cohort
};

struct Mutex {
  std::vector<Take> takes;
  std::vector<Release> releases;
  Spaces spaces = Spaces::All;  // that it keeps in order
};

class Finder {
 public:
  Finder(const Program& program, const Cohorts& cohorts, Communication& communication, StaticOrder& order,
         Formula& formula)
      : program_(program),
        terms_(*program.terms),
        cohorts_(cohorts),
        communication_(communication),
        order_(order),
        formula_(formula),
        ends_(program, communication) {}

  std::optional<Mutex> recognise(const Location& location) {
    const std::vector<NodeId> writes = writes_after_setup(location);
    if (writes.size() < 2 || !std::ranges::all_of(writes, [&](NodeId write) { return is_like(write, writes.back()); }))
      return std::nullopt;
    const Term free = program_[writes.back()].stored;
    if (!free.is_constant()) return std::nullopt;
    Mutex mutex;
    Sections sections;
    std::vector<Term> misuses;
    for (const NodeId write : writes) {
      formula_.budget().check();
      auto& own = sections[{program_[write].thread, cohorts_.of(write)}];
      const bool fits =
          program_[write].stored == free ? add_release(mutex, own, write, misuses) : add_take(mutex, own, write, free);
      if (!fits) return std::nullopt;
    }
    if (mutex.takes.size() < 2 || is_taken_in_turn(mutex) || !are_inclusive(mutex)) return std::nullopt;
    return formula_.refutes(formula_.any_of(misuses)) ? std::optional(std::move(mutex)) : std::nullopt;
  }

  void hand_over(const Mutex& mutex, Synchronisation& synchronisation) {
    formula_.count("mutexes");
    for (const Take& next : mutex.takes) {
      formula_.budget().check();
      const auto relay = static_cast<Vertex>(program_.nodes.size() + synchronisation.relays++);
      synchronisation.steps.push_back({relay, index(next.tail.node), next.tail.guard, mutex.spaces});
      std::vector<Term> passes(mutex.releases.size());
      const auto passes_from = [&](size_t number) {
        if (passes[number].exists()) return passes[number];
        const Release& release = mutex.releases[number];
        passes[number] = formula_.fresh();
        formula_.add({!passes[number], program_[release.write].writes});
        formula_.add({!passes[number], communication_.before(release.write, next.update)});
        synchronisation.steps.push_back({index(release.head), relay, passes[number]});
        return passes[number];
      };
      for (const Take& earlier : mutex.takes) {
        const Term same = communication_.same_extent(earlier.update, next.update);
        if (same == kFalse || program_[earlier.update].thread == program_[next.update].thread) continue;
        const Term is_first = communication_.before(earlier.update, next.update);
        if (is_first == kFalse) continue;
        std::vector<Term> clause{!earlier.succeeds, !next.succeeds, !same, !is_first};
        for (const size_t release : earlier.releases) clause.push_back(passes_from(release));
        formula_.add(clause);
      }
    }
  }

 private:
  // The takes of one thread through one address, each with the condition that it has not been released.
  using Held = std::vector<std::pair<size_t, Term>>;
  using Sections = std::map<std::pair<ThreadId, CohortId>, Held>;

  std::vector<NodeId> writes_after_setup(const Location& location) {
    std::vector<NodeId> writes;
    std::vector<NodeId> updates;
    for (const NodeId access : location.accesses) {
      if (program_[access].may_supply()) writes.push_back(access);
      if (program_[access].may_supply() && program_[access].reads()) updates.push_back(access);
    }
    if (updates.size() > kMaxWrites) return {};
    std::erase_if(writes, [&](NodeId write) {
      return std::ranges::all_of(updates,
                                 [&](NodeId update) { return order_.before(write, update, program_[write].space); });
    });
    return writes;
  }

  // Two such writes overlap only if they have the same address.
  bool is_like(NodeId write, NodeId other) const {
    const Node& node = program_[write];
    return node.is_atomic() && node.stored.exists() && node.extent.size == program_[other].extent.size &&
           node.extent.alignment == node.extent.size;
  }

  bool add_take(Mutex& mutex, Held& held, NodeId update, Term free) {
    const Node& node = program_[update];
    if (!node.loaded.exists() || terms_.equal(node.stored, free) != kFalse) return false;
    const std::vector<End> tails = ends_.tails(update);
    if (tails.empty()) return false;
    const Term succeeds = terms_.both(node.writes, terms_.equal(node.loaded, free));
    held.emplace_back(mutex.takes.size(), succeeds);
    mutex.takes.push_back({update, succeeds, tails[0]});
    mutex.spaces = mutex.spaces & ends_.spaces(tails[0].node);
    return true;
  }

  bool add_release(Mutex& mutex, Held& held, NodeId write, std::vector<Term>& misuses) {
    const std::vector<End> heads = ends_.heads(write);
    if (heads.empty() || held.empty()) return false;
    const Term is_made = program_[write].writes;
    Term is_entitled = kFalse;
    for (auto& [number, is_held] : held) {
      Take& take = mutex.takes[number];
      take.releases.push_back(mutex.releases.size());
      if (take.tail.node <= heads[0].node)
        is_entitled = terms_.either(is_entitled, terms_.both(is_held, take.tail.guard));
      is_held = terms_.both(is_held, !is_made);
    }
    misuses.insert(misuses.end(), {terms_.both(is_made, !is_entitled), terms_.both(is_made, !heads[0].guard)});
    mutex.releases.push_back({write, heads[0].node});
    mutex.spaces = mutex.spaces & ends_.spaces(heads[0].node);
    return true;
  }

  // Then symmetry has left one order only.
  bool is_taken_in_turn(const Mutex& mutex) const {
    return std::ranges::any_of(program_.turns, [&](const Turns& turns) {
      return turns.stages.empty() && std::ranges::is_permutation(turns.writes, mutex.releases, {}, {}, &Release::write);
    });
  }

  bool are_inclusive(const Mutex& mutex) const {
    Scope spread = Scope::Warp;
    Scope narrowest = Scope::System;
    const auto include = [&](NodeId event) {
      spread = std::max(spread, distance(program_[event].place, program_[mutex.takes[0].update].place));
      narrowest = std::min(narrowest, program_[event].scope);
    };
    for (const Take& take : mutex.takes) std::ranges::for_each(std::array{take.update, take.tail.node}, include);
    for (const Release& release : mutex.releases)
      std::ranges::for_each(std::array{release.write, release.head}, include);
    return narrowest >= spread;
  }

  const Program& program_;
  Terms& terms_;
  const Cohorts& cohorts_;
  Communication& communication_;
  StaticOrder& order_;
  Formula& formula_;
  Ends ends_;
};

}  // namespace

void hand_over_mutexes(const Program& program, const Cohorts& cohorts, Communication& communication, StaticOrder& order,
                       Formula& formula, Synchronisation& synchronisation) {
  Finder finder(program, cohorts, communication, order, formula);
  for (const Location& location : communication.locations()) {
    if (const std::optional<Mutex> mutex = finder.recognise(location)) finder.hand_over(*mutex, synchronisation);
  }
}

}  // namespace gpubmc::encoder
