#include "core/buffering/load_buffering.hpp"

#include <algorithm>

#include "core/buffering/needed_reads.hpp"
#include "core/buffering/stretches.hpp"
#include "core/support/relation.hpp"

namespace gpubmc {
namespace {

struct Class {
  std::vector<Point> accesses;
  std::set<Target> targets;
  bool is_barrier = false;  // any other atomic on the word of a split barrier is undefined
  bool is_blind = false;    // no value that matters depends on the order of its accesses
  bool may_acquire = false;

  bool is_one_location() const { return targets.size() == 1 && targets.begin()->is_one_location(); }
  bool is_shared() const { return std::ranges::all_of(targets, &Target::is_shared); }
};

struct Arc {
  size_t from = 0;
  size_t to = 0;
  const Instruction* read = nullptr;
  Stretch stretch;
};

bool commute(const Instruction& a, const Instruction& b) {
  const auto adds = [](Update update) { return update == Update::Add || update == Update::Sub; };
  constexpr std::array kIdempotentOrXor{Update::And,  Update::Or,   Update::Xor, Update::SMin,
                                        Update::SMax, Update::UMin, Update::UMax};
  return a.op == Op::Update && b.op == Op::Update && a.access_size() == b.access_size() &&
         ((adds(a.update) && adds(b.update)) ||
          (a.update == b.update && std::ranges::count(kIdempotentOrXor, a.update) != 0));
}

class Cycles {
 public:
  Cycles(const Code& code, Question question, const Budget& budget)
      : code_(code), targets_(code), stretches_(code, targets_) {
    form_classes();
    if (question == Question::Findings) mark_blind_classes(needed_.emplace(needed_reads(code, targets_)));
    for (size_t at = 0; at < classes_.size(); ++at) add_arcs(at, budget);
  }

  std::optional<std::string> find() const {
    Relation graph(classes_.size());
    for (const Arc& arc : arcs_) graph.add(arc.from, arc.to);
    std::vector<bool> is_done(classes_.size());
    for (size_t seed = 0; seed < classes_.size(); ++seed) {
      if (is_done[seed]) continue;
      const EventSet later = graph.closure(graph.only(make_id<EventId>(seed)));
      const EventSet earlier = graph.closure(graph.only(make_id<EventId>(seed)), Direction::Backward);
      const auto is_inside = [&](size_t at) { return later[at] && earlier[at]; };
      std::vector<Arc> inside;
      std::ranges::copy_if(arcs_, std::back_inserter(inside),
                           [&](const Arc& arc) { return is_inside(arc.from) && is_inside(arc.to); });
      for (const Arc& arc : inside) is_done[arc.from] = true;
      if (!is_harmless(inside)) return describe(inside);
    }
    return std::nullopt;
  }

 private:
  void form_classes() {
    std::map<std::pair<Target, bool>, std::vector<Point>> by_target;
    for (const Point point : stretches_.atomics()) {
      const Instruction& access = stretches_[point];
      by_target[{targets_.of(point.function, access), targets_.is_of_barrier(point.function, access)}].push_back(point);
    }
    for (const auto& [key, accesses] : by_target) {
      const Target& own = key.first;
      Class joined{accesses, {own}, key.second};
      std::erase_if(classes_, [&](const Class& other) {
        if (other.is_barrier != joined.is_barrier ||
            std::ranges::none_of(other.targets, [&](const Target& one) { return one.may_overlap(own); }))
          return false;
        joined.accesses.insert(joined.accesses.end(), other.accesses.begin(), other.accesses.end());
        joined.targets.insert(other.targets.begin(), other.targets.end());
        return true;
      });
      classes_.push_back(std::move(joined));
    }
    for (size_t at = 0; at < classes_.size(); ++at) {
      for (const Point point : classes_[at].accesses) class_of_[&stretches_[point]] = at;
    }
  }

  void mark_blind_classes(const NeededReads& needed) {
    for (Class& own : classes_) {
      const bool is_seen = std::ranges::any_of(own.targets, [&](const Target& one) { return needed.may_see(one); });
      own.is_blind = !is_seen || std::ranges::all_of(own.accesses, [&](Point point) {
        return !needed.has(stretches_[point]) && commute(stretches_[point], stretches_[own.accesses[0]]);
      });
    }
  }

  // Reads that are blind and synchronise with nothing can be given sources that close no cycle: a load by itself, and
  // the updates of a class all together.
  void add_arcs(size_t from, const Budget& budget) {
    Class& own = classes_[from];
    const size_t before = arcs_.size();
    for (const Point point : own.accesses) {
      if (stretches_[point].op == Op::Store) continue;
      budget.check();
      const Stretches::Found found = stretches_.from(point);
      own.may_acquire |= found.may_acquire;
      if (stretches_[point].op == Op::Load && !found.may_acquire && needed_ && !needed_->has(stretches_[point]))
        continue;
      for (const Stretch& stretch : found.stretches)
        arcs_.push_back({from, class_of_.at(stretch.write), &stretches_[point], stretch});
    }
    if (own.is_blind && !own.may_acquire) arcs_.resize(before);
  }

  // `relaxed` is the one class whose `rf` need not synchronise, if any.
  static bool all_synchronise(const std::vector<Arc>& arcs, size_t relaxed) {
    return std::ranges::all_of(arcs, [&](const Arc& arc) {
      const Stretch& stretch = arc.stretch;
      if (arc.from == relaxed) return stretch.is_ordered && (arc.to == relaxed || stretch.releases);
      return stretch.is_ordered && (arc.to == relaxed ? stretch.acquires : stretch.passes_on);
    });
  }

  // Of the arcs within one strongly connected set of classes.
  bool is_harmless(const std::vector<Arc>& arcs) const {
    const auto all = [&](auto holds) { return std::ranges::all_of(arcs, holds); };
    if (all([](const Arc& arc) { return arc.stretch.is_dependent; })) return true;
    if (all([&](const Arc& arc) { return classes_[arc.from].is_blind && arc.stretch.is_ordered; })) return true;
    if (all_synchronise(arcs, classes_.size())) return true;
    // By way of global memory a cycle can come to a shared variable in two blocks.
    const bool stays_in_block = all([&](const Arc& arc) { return classes_[arc.from].is_shared(); });
    std::set<size_t> tried;
    return std::ranges::any_of(arcs, [&](const Arc& arc) {
      const Class& own = classes_[arc.from];
      return own.is_one_location() && (stays_in_block || !own.is_shared()) && tried.insert(arc.from).second &&
             all_synchronise(arcs, arc.from);
    });
  }

  std::string describe(const std::vector<Arc>& arcs) const {
    const Arc& weakest = *std::ranges::min_element(arcs, {}, [](const Arc& arc) {
      return std::tuple(arc.stretch.is_dependent, arc.stretch.passes_on, arc.from == arc.to);
    });
    return code_.source.where(weakest.read->site) + ": load buffering may let the write at " +
           code_.source.where(weakest.stretch.write->site) + " overtake this read";
  }

  const Code& code_;
  const Targets targets_;
  const Stretches stretches_;
  std::optional<NeededReads> needed_;  // none: all are
  std::vector<Class> classes_;
  std::map<const Instruction*, size_t> class_of_;
  std::vector<Arc> arcs_;
};

}  // namespace

bool has_atomic_read(const Code& code) {
  const auto reads = [](const Instruction& one) {
    return is_access(one.op) && one.op != Op::Store && is_atomic(one.access.order) && !is_step(one.access.barrier_use);
  };
  return std::ranges::any_of(code.functions, [&](const Function& function) {
    return std::ranges::any_of(function.blocks,
                               [&](const CodeBlock& block) { return std::ranges::any_of(block.body, reads); });
  });
}

std::optional<std::string> possible_load_buffering(const Code& code, Question question, const Budget& budget) {
  return has_atomic_read(code) ? Cycles(code, question, budget).find() : std::nullopt;
}

}  // namespace gpubmc
