#include "solver/summary/prove/races.hpp"

#include <set>

#include "solver/summary/prove/ticket_order.hpp"

namespace gpubmc::summary {
namespace {

bool writes(const Access& access) { return !only_reads(access.instruction->op); }
unsigned size_of(const Access& access) { return access.instruction->access_size(); }
const AccessMode& mode_of(const Access& access) { return access.instruction->access; }

// Then the two have a common byte only if they have all.
bool are_aligned_alike(const Access& a, const Access& b) {
  return size_of(a) == size_of(b) && mode_of(a).alignment >= size_of(a) && mode_of(b).alignment >= size_of(b);
}

class Races {
 public:
  Races(const Code& code, const Context& context, Algebra& algebra, const Launch& launch, const Ask& ask)
      : context_(context),
        algebra_(algebra),
        launch_(launch),
        ask_(ask),
        in_thread_(algebra, launch, kCoordinates & ~kOfBlock & ~kOfThread, code.warp_size),
        in_block_(algebra, launch, kCoordinates & ~kOfBlock, code.warp_size),
        in_grid_(algebra, launch, kCoordinates, code.warp_size),
        tickets_(context.options, algebra, launch, in_block_) {}

  void run() {
    for (const auto& [object, sites] : distinct_accesses()) {
      for (size_t first = 0; first < sites.size(); ++first) {
        context_.budget.check();
        if (!writes(*sites[first].access)) continue;
        for (size_t second = 0; second < sites.size(); ++second) {
          if ((second >= first || !writes(*sites[second].access)) && sites[first].bytes.meets(sites[second].bytes))
            compare(sites[first], sites[second]);
        }
      }
    }
  }

 private:
  // Accesses of one segment lie in the same loops and between the same barriers, waits, releases and acquisitions, and
  // have one group.
  struct Placed {
    const Access* access = nullptr;
    uint32_t segment = 0;
    Range bytes;
  };

  // Shared memory comes first, since its questions are the easier.
  using ByObject = std::map<std::pair<bool, ObjectId>, std::vector<Placed>>;

  ByObject distinct_accesses() {
    std::set<ObjectId> written;
    for (const Access& access : launch_.accesses) {
      if (writes(access)) written.insert(access.object);
      if (access.relies_on_order) steering_.insert(access.object);
    }
    std::vector<uint32_t> barriers;
    for (const Barrier& barrier : launch_.barriers) {
      if (barrier.instruction->access.spaces != Spaces::None) barriers.push_back(barrier.position);
    }
    for (const Wait& wait : launch_.waits) barriers.push_back(wait.position);
    for (const Step* step : tickets_.synchronising_steps())
      barriers.insert(barriers.end(), {step->position - 1, step->position});
    std::ranges::sort(barriers);
    ByObject found;
    std::map<std::tuple<ptrdiff_t, uint32_t, std::optional<Form>>, uint32_t> segments;
    std::set<std::tuple<ObjectId, uint32_t, Condition, Form, unsigned, bool, bool, SiteId>> seen;
    for (const Access& access : launch_.accesses) {
      if (!written.contains(access.object)) continue;
      const std::tuple place(std::ranges::lower_bound(barriers, access.position) - barriers.begin(),
                             access.nest.empty() ? 0 : access.nest.back().loop, access.group);
      const uint32_t segment = segments.try_emplace(place, segments.size()).first->second;
      const AccessMode& mode = mode_of(access);
      const bool is_ordinary = !is_atomic(mode.order) && !access.value && launch_.waits.empty() && !access.group &&
                               !access.is_unordered && !has_non_coherent_;
      if (!is_ordinary ||
          seen.emplace(access.object, segment, access.guard, access.offset, size_of(access), writes(access),
                       access.by_any_lane, context_.options.all_findings ? access.instruction->site : SiteId{})
              .second)
        found[{access.space != Space::Shared, access.object}].push_back(
            {&access, segment, algebra_.range(access.offset, access.guard) + Range{0, size_of(access) - 1}});
    }
    return found;
  }

  const Conjunction& unordered(const Placed& first, const Placed& second, bool forwards) {
    static const Conjunction kNoOrder;
    if (first.access->is_unordered || second.access->is_unordered) return kNoOrder;
    const auto [known, is_new] = unordered_.try_emplace({first.segment, second.segment, first.access->space, forwards});
    if (is_new) known->second = in_block_.unordered(*first.access, *second.access, forwards);
    return known->second;
  }

  bool are_inclusive(const Access& a, const Access& b, Scope distance) const {
    const auto reaches = [&](const AccessMode& mode) {
      return is_atomic(mode.order) && context_.options.effective(mode.scope) >= distance;
    };
    return reaches(mode_of(a)) && reaches(mode_of(b)) && are_aligned_alike(a, b) && a.is_unordered == b.is_unordered;
  }

  // The first writes. A load that is not coherent must come before it, whichever threads make them.
  void compare(const Placed& first, const Placed& second) {
    const Access& a = *first.access;
    const Access& b = *second.access;
    const bool must_follow = mode_of(b).is_non_coherent;
    const auto differ = [&](Form own, Form other) {
      return &a == &b ? algebra_.less(own, other) : !algebra_.equal(own, other);
    };
    const auto rule_out_tickets = [&](ThreadPair& pair, Conjunction& conditions) {
      for (const bool forwards : {false, true}) {
        const Condition is_ordered = forwards && must_follow ? kNever : tickets_.orders(pair, a, b, forwards);
        if (is_ordered != kNever) conditions.push_back(!is_ordered);
      }
    };
    if (!are_inclusive(a, b, Scope::Block)) {
      Conjunction apart = unordered(first, second, false);
      if (!must_follow) std::ranges::copy(unordered(first, second, true), std::back_inserter(apart));
      apart.push_back(differ(rank_, in_block_.second(rank_)));
      if (a.by_any_lane && b.by_any_lane) apart.push_back(!in_block_.in_one_warp());
      // Only barriers keep a block's threads from reading different values at one instance of a load.
      if (!steering_.contains(a.object)) rule_out_tickets(in_block_, apart);
      ask(a, b, in_block_, std::move(apart));
    }
    if (a.is_unordered || b.is_unordered) {
      if (!are_inclusive(a, b, Scope::Block)) ask(a, b, in_thread_, {&a == &b ? in_thread_.precedes(a, b) : kAlways});
    } else if (a.group || b.group) {
      Conjunction apart = in_thread_.unordered(a, b, true);
      std::ranges::copy(in_thread_.unordered(a, b, false), std::back_inserter(apart));
      if (&a == &b) apart.push_back(in_thread_.precedes(a, b));
      ask(a, b, in_thread_, std::move(apart));
    }
    if (must_follow) ask(a, b, in_thread_, {in_thread_.precedes(a, b)});
    if (a.space == Space::Shared || are_inclusive(a, b, Scope::Device)) return;
    Conjunction agree;
    rule_out_tickets(in_grid_, agree);
    // By the last axis in which the blocks differ.
    for (unsigned axis = 3; axis-- > 0;) {
      const Form own = launch_.block_index[axis];
      agree.push_back(differ(own, in_grid_.second(own)));
      ask(a, b, in_grid_, agree);
      agree.back() = algebra_.equal(own, in_grid_.second(own));
    }
  }

  void ask(const Access& a, const Access& b, ThreadPair& pair, Conjunction conditions) {
    if (std::ranges::find(conditions, kNever) != conditions.end()) return;
    const Form ahead = algebra_.subtract(pair.second(b.offset), a.offset);
    const Condition is_same = algebra_.is_zero(ahead);
    conditions.push_back(are_aligned_alike(a, b) ? is_same
                                                 : algebra_.both(algebra_.less(ahead, {size_of(a)}),
                                                                 algebra_.less({-Int{size_of(b)}}, ahead)));
    if (conditions.back() == kNever) return;
    if (a.value && b.value && size_of(a) == size_of(b)) {
      const Form change = algebra_.subtract(pair.second(*b.value), *a.value);
      conditions.push_back(
          !algebra_.both(is_same, algebra_.is_zero(algebra_.modulo(change, {power_of_two(8 * size_of(a))}))));
    }
    conditions.insert(conditions.end(), {a.guard, pair.second(b.guard)});
    const bool are_atomic = is_atomic(mode_of(a).order) && is_atomic(mode_of(b).order) && size_of(a) == size_of(b);
    Suspect other{launch_.block_index, pair.second(rank_), b.nest, b.position};
    for (Level& level : other.nest) level.counter = pair.second(level.counter);
    for (Form& axis : other.block) axis = pair.second(axis);
    Conjunction facts;
    for (const Condition fact : launch_.draws.empty() ? Conjunction() : launch_.facts)
      facts.insert(facts.end(), {fact, pair.second(fact)});
    ask_({.conditions = std::move(conditions),
          .kind = are_atomic ? FindingKind::ScopeRace : FindingKind::DataRace,
          .sites = {a.instruction->site, b.instruction->site},
          .what = "this write may race",
          .launch = &launch_,
          .threads = {{launch_.block_index, rank_, a.nest, a.position}, other},
          .host_loops = launch_.host_loops,
          .work_before = launch_.work_before,
          .facts = std::move(facts),
          .is_harmless = !steering_.contains(a.object)});
  }

  const Context& context_;
  Algebra& algebra_;
  const Launch& launch_;
  const Ask& ask_;
  ThreadPair in_thread_;
  ThreadPair in_block_;
  ThreadPair in_grid_;
  TicketOrder tickets_;
  std::set<ObjectId> steering_;
  Form rank_ = launch_.rank(algebra_);
  bool has_non_coherent_ =
      std::ranges::any_of(launch_.accesses, [](const Access& access) { return mode_of(access).is_non_coherent; });
  std::map<std::tuple<uint32_t, uint32_t, Space, bool>, Conjunction> unordered_;
};

}  // namespace

void ask_about_races(const Code& code, const Context& context, Algebra& algebra, const Launch& launch, const Ask& ask) {
  Races(code, context, algebra, launch, ask).run();
}

}  // namespace gpubmc::summary
