#include "encoder/lemmas/mutexes.hpp"

#include <algorithm>

#include "core/ir/scope_summary.hpp"
#include "encoder/axioms/sw_endpoints.hpp"

namespace gpubmc::encoder {
namespace {

struct Release {
  NodeId write{};
  NodeId head{};
};

struct Take {
  NodeId update{};
  Term succeeds;
  Endpoint tail;
  std::vector<size_t> releases;  // the later ones of its thread, through the same address
};

struct Mutex {
  std::vector<Take> takes;
  std::vector<Release> releases;
  Spaces spaces = Spaces::All;  // that it keeps in order
};

class MutexRecogniser {
 public:
  explicit MutexRecogniser(Relations& relations) : relations_(relations) {}

  std::optional<Mutex> recognise(const Location& location) {
    const std::vector<NodeId> writes = writes_after_setup(location);
    if (writes.size() < 2) return std::nullopt;
    const auto decline = [&](NodeId write, const std::string& why) {
      relations_.context.declined(Reduction::Locks, program_.where(write) + ": " + why);
      return std::nullopt;
    };
    const Term free = program_[writes.back()].stored;
    if (!free.is_constant() ||
        !std::ranges::all_of(writes, [&](NodeId write) { return is_like(write, writes.back()); }))
      return decline(writes.back(), "no mutex: its writes are not all atomic and of one size, ending with a constant");
    Mutex mutex;
    Sections sections;
    std::vector<Term> misuses;
    for (const NodeId write : writes) {
      formula_.budget().check();
      auto& own = sections[{program_[write].thread, classes_.of(write)}];
      const bool fits =
          program_[write].stored == free ? add_release(mutex, own, write, misuses) : add_take(mutex, own, write, free);
      if (!fits)
        return decline(write, "no mutex: this write is neither an acquiring update nor a release that follows one");
    }
    if (mutex.takes.size() < 2) return std::nullopt;
    if (is_ordered_by_symmetry(mutex)) return decline(writes[0], "symmetry has ordered this mutex already");
    if (!are_inclusive(mutex)) return decline(writes[0], "the scopes of this mutex do not include all its threads");
    if (!formula_.refutes(formula_.any_of(misuses)))
      return decline(writes[0], "it was not proved that only the holder of this mutex releases it");
    return mutex;
  }

  void order_sections(const Mutex& mutex, Synchronisation& synchronisation) {
    ++relations_.context.stats.counts["mutexes"];
    relations_.context.applied(Reduction::Locks, "mutexes");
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
        formula_.add({!passes[number], relations_.order().before(release.write, next.update)});
        synchronisation.steps.push_back({index(release.head), relay, passes[number]});
        return passes[number];
      };
      for (const Take& earlier : mutex.takes) {
        const Term same = relations_.locations().same_extent(earlier.update, next.update);
        if (same == kFalse || program_[earlier.update].thread == program_[next.update].thread) continue;
        const Term is_first = relations_.order().before(earlier.update, next.update);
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
  using Sections = std::map<std::pair<ThreadId, AddressClassId>, Held>;

  std::vector<NodeId> writes_after_setup(const Location& location) {
    std::vector<NodeId> writes;
    std::vector<NodeId> updates;
    for (const NodeId access : location.accesses) {
      if (program_[access].may_supply()) writes.push_back(access);
      if (program_[access].may_supply() && program_[access].reads()) updates.push_back(access);
    }
    if (updates.size() > relations_.options.thresholds.mutex_updates) return {};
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
    const std::vector<Endpoint> tails = endpoints_.tails(update);
    if (tails.empty()) return false;
    const Term succeeds = terms_.both(node.writes, terms_.equal(node.loaded, free));
    held.emplace_back(mutex.takes.size(), succeeds);
    mutex.takes.push_back({update, succeeds, tails[0]});
    mutex.spaces = mutex.spaces & tails[0].spaces;
    return true;
  }

  bool add_release(Mutex& mutex, Held& held, NodeId write, std::vector<Term>& misuses) {
    const std::vector<Endpoint> heads = endpoints_.heads(write);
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
    mutex.spaces = mutex.spaces & heads[0].spaces;
    return true;
  }

  // If so, only one order of the sections is left, and the solver needs no help.
  bool is_ordered_by_symmetry(const Mutex& mutex) const {
    return std::ranges::any_of(program_.derived.symmetry_orders, [&](const SymmetryOrder& order) {
      return order.stages.empty() && std::ranges::is_permutation(order.writes, mutex.releases, {}, {}, &Release::write);
    });
  }

  bool are_inclusive(const Mutex& mutex) const {
    ScopeSummary scopes;
    const auto include = [&](NodeId event) { scopes.add(program_[event].scope, program_[event].place); };
    for (const Take& take : mutex.takes) std::ranges::for_each(std::array{take.update, take.tail.node}, include);
    for (const Release& release : mutex.releases)
      std::ranges::for_each(std::array{release.write, release.head}, include);
    return scopes.all_inclusive();
  }

  Relations& relations_;
  const Program& program_ = relations_.program;
  Terms& terms_ = relations_.terms;
  const AddressClasses& classes_ = relations_.classes;
  StaticOrder& order_ = relations_.static_order;
  Formula& formula_ = relations_.formula;
  SwEndpoints endpoints_{relations_, relations_.locations()};
};

}  // namespace

void order_critical_sections(Relations& relations, Synchronisation& synchronisation) {
  MutexRecogniser recogniser(relations);
  for (const Location& location : relations.locations().all()) {
    if (const std::optional<Mutex> mutex = recogniser.recognise(location))
      recogniser.order_sections(*mutex, synchronisation);
  }
}

}  // namespace gpubmc::encoder
