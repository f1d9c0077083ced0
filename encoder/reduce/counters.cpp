#include "encoder/reduce/counters.hpp"

#include <algorithm>
#include <bit>

#include "encoder/program/address_classes.hpp"
#include "encoder/program/segments.hpp"
#include "encoder/program/substitution.hpp"
#include "encoder/reduce/counter_phases.hpp"

namespace gpubmc::encoder {
namespace {

class Finder {
 public:
  Finder(Program& program, const Budget& budget, Counters wanted)
      : program_(program), terms_(*program.terms), budget_(budget), wanted_(wanted), order_(program) {}

  // Stores must be ordered with all updates. They split those into groups, each of which may be a counter.
  void examine(const Cohort& cohort) {
    std::vector<NodeId> resets;
    std::vector<NodeId> updates;
    for (const NodeId access : cohort.accesses) {
      const Node& node = program_[access];
      if (!node.may_supply()) continue;
      const bool counts = node.instruction->op == Op::Update && terms_.is_variable(node.loaded) && node.stored.exists();
      (counts ? updates : resets).push_back(access);
    }
    const Space space = program_[cohort.accesses[0]].space;
    std::map<NodeId, std::vector<NodeId>> after_reset;
    for (const NodeId update : updates) {
      budget_.check();
      NodeId last = kNone<NodeId>;
      for (const NodeId reset : resets) {
        if (!order_.either_way(reset, update, space)) return;
        if (reset < update) last = reset;
      }
      after_reset[last].push_back(update);
    }
    for (auto& [reset, group] : after_reset) {
      const Term first = first_value(cohort, resets, reset, group);
      if (first.exists() && group.size() > 1) add(cohort, first, reset, group);
    }
  }

  std::vector<std::pair<Term, Term>> replacements;

 private:
  Term first_value(const Cohort& cohort, const std::vector<NodeId>& resets, NodeId reset,
                   const std::vector<NodeId>& group) {
    if (reset == kNone<NodeId>) return program_.initial.at(cohort.object).read(terms_, cohort.extent);
    const Node& write = program_[reset];
    const auto is_earlier = [&](NodeId other) { return other >= reset || order_.before(other, reset, write.space); };
    const auto follows = [&](NodeId update) { return terms_.implies(program_[update].guard, write.writes); };
    const bool is_sure = std::ranges::all_of(resets, is_earlier) && std::ranges::all_of(group, follows);
    return is_sure && write.stored.is_constant() ? write.stored : Term{};
  }

  Term written_over(NodeId update, Term old) {
    return Substitution(terms_, {{program_[update].loaded, old}})(program_[update].stored);
  }

  // What the last one writes does not matter, which lets CUDA's wrapping atomicInc count.
  void add(const Cohort& cohort, Term first, NodeId reset, const std::vector<NodeId>& updates) {
    const unsigned width = first.width;
    const Term step = terms_.apply(Op::Sub, written_over(updates[0], first), first);
    if (!step.is_constant() || step.addend == 0) return;
    // No two positions give one value.
    if (updates.size() - 1 > mask_of(width) >> std::countr_zero(step.addend)) return;
    const auto value_at = [&](Term position) {
      return terms_.apply(Op::Add, first, terms_.apply(Op::Mul, position, step));
    };
    const Term any = value_at(terms_.variable(width, updates.size() - 2));
    const auto adds_step = [&](NodeId update) { return written_over(update, any) == any.plus(step.addend); };
    if (!std::ranges::all_of(updates, adds_step)) return;
    const auto waves = waves_of(program_, updates, polls(cohort, reset), first, step.addend, budget_);
    const auto take_turns = [&](const std::vector<NodeId>& wave) {
      return std::ranges::any_of(program_.turns,
                                 [&](const Turns& turns) { return turns.absent_go_last && turns.writes == wave; });
    };
    if (std::ranges::any_of(waves, take_turns) != (wanted_ == Counters::InTurn)) return;
    size_t start = 0;
    for (size_t at = 0; at < waves.size(); start += waves[at++].size()) {
      Counter& counter = program_.counters.emplace_back(Counter{waves[at]});
      if (at == 0) counter.reset = reset;
      if (at > 0) counter.wave_before = waves[at - 1];
      const bool is_in_turn = take_turns(counter.updates);
      for (const NodeId update : counter.updates) {
        counter.positions.push_back(is_in_turn ? Term::constant(counter.positions.size(), width)
                                               : terms_.variable(width, counter.updates.size() - 1));
        replacements.emplace_back(program_[update].loaded, value_at(counter.positions.back().plus(start)));
      }
    }
  }

  std::vector<NodeId> polls(const Cohort& cohort, NodeId reset) {
    std::vector<NodeId> found;
    std::ranges::copy_if(cohort.accesses, std::back_inserter(found), [&](NodeId access) {
      const Node& node = program_[access];
      return terms_.is_variable(node.loaded) && !node.may_supply() &&
             (reset == kNone<NodeId> || order_.before(reset, access, node.space));
    });
    return found;
  }

  Program& program_;
  Terms& terms_;
  const Budget& budget_;
  Counters wanted_;
  StaticOrder order_;
};

}  // namespace

void find_counters(Program& program, const Options& options, const Budget& budget, Counters wanted) {
  if (wanted == Counters::InTurn && program.turns.empty()) return;
  const auto adds = [](const Node& node) { return node.loaded.exists() && node.instruction->op == Op::Update; };
  if (std::ranges::none_of(program.nodes, adds)) return;
  const Cohorts cohorts(program, options);
  Finder finder(program, budget, wanted);
  for (CohortId id = 0; id < cohorts.size(); ++id) {
    const Cohort& cohort = cohorts[id];
    if (cohort.extent.offset.is_constant() &&
        std::ranges::any_of(cohort.accesses, [&](NodeId access) { return program[access].observed; }) &&
        cohorts.neighbours(id).size() == 1) {
      finder.examine(cohort);
    }
  }
  if (!finder.replacements.empty()) Substitution(*program.terms, finder.replacements).apply_to(program);
}

}  // namespace gpubmc::encoder
