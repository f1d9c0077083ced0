#include "encoder/reduce/counters.hpp"

#include <algorithm>
#include <bit>

#include "encoder/program/address_classes.hpp"
#include "encoder/program/static_order.hpp"
#include "encoder/program/substitution.hpp"
#include "encoder/reduce/counter_phases.hpp"

namespace gpubmc::encoder {
namespace {

class CounterRecogniser {
 public:
  CounterRecogniser(Program& program, Context& context, bool wants_ordered)
      : program_(program),
        terms_(*program.terms),
        context_(context),
        wants_ordered_(wants_ordered),
        order_(program, context.options) {}

  // Stores must be ordered with all updates. They split those into groups, each of which may be a counter.
  void examine(const AddressClass& address_class) {
    std::vector<NodeId> resets;
    std::vector<NodeId> updates;
    for (const NodeId access : address_class.accesses) {
      const Node& node = program_[access];
      if (!node.may_supply()) continue;
      const bool counts = node.instruction->op == Op::Update && terms_.is_variable(node.loaded) && node.stored.exists();
      (counts ? updates : resets).push_back(access);
    }
    const Space space = program_[address_class.accesses[0]].space;
    std::map<NodeId, std::vector<NodeId>> after_reset;
    for (const NodeId update : updates) {
      context_.budget.check();
      NodeId last = kNone<NodeId>;
      for (const NodeId reset : resets) {
        if (!order_.either_way(reset, update, space))
          return decline(reset, "this write is not statically ordered with the updates of its location");
        if (reset < update) last = reset;
      }
      after_reset[last].push_back(update);
    }
    for (auto& [reset, group] : after_reset) {
      const Term first = first_value(address_class, resets, reset, group);
      if (group.size() < 2) continue;
      first.exists() ? add(address_class, first, reset, group)
                     : decline(reset, "the updates after this write do not surely start from a constant");
    }
  }

  std::vector<std::pair<Term, Term>> replacements;

 private:
  void decline(NodeId write, const std::string& why) {
    context_.declined(Reduction::Counters, program_.where(write) + ": " + why);
  }

  Term first_value(const AddressClass& address_class, const std::vector<NodeId>& resets, NodeId reset,
                   const std::vector<NodeId>& group) {
    if (reset == kNone<NodeId>) return program_.initial.at(address_class.object).read(terms_, address_class.extent);
    const Node& write = program_[reset];
    const auto is_earlier = [&](NodeId other) { return other >= reset || order_.before(other, reset, write.space); };
    const auto follows = [&](NodeId update) { return terms_.implies(program_[update].guard, write.writes); };
    const bool is_sure = std::ranges::all_of(resets, is_earlier) && std::ranges::all_of(group, follows);
    return is_sure && write.stored.is_constant() ? write.stored : Term{};
  }

  Term written_over(NodeId update, Term old) {
    return Substitution(terms_, {{program_[update].loaded, old}})(program_[update].stored);
  }

  // Only the first n-1 positions must add the step, since no update reads what the last one writes. That lets CUDA's
  // atomicInc count, which wraps to 0 at the last.
  void add(const AddressClass& address_class, Term first, NodeId reset, const std::vector<NodeId>& updates) {
    const unsigned width = first.width;
    const Term step = terms_.apply(Op::Sub, written_over(updates[0], first), first);
    if (!step.is_constant() || step.addend == 0)
      return decline(updates[0], "this update does not add a constant other than 0");
    if (updates.size() - 1 > mask_of(width) >> std::countr_zero(step.addend))
      return decline(updates[0], "this counter can wrap, so two updates may read one value");
    const auto value_at = [&](Term position) {
      return terms_.apply(Op::Add, first, terms_.apply(Op::Mul, position, step));
    };
    const Term any = value_at(terms_.variable(width, updates.size() - 2));
    const auto adds_step = [&](NodeId update) { return written_over(update, any) == any.plus(step.addend); };
    if (const auto odd = std::ranges::find_if_not(updates, adds_step); odd != updates.end())
      return decline(*odd, "the updates of this location do not all add the same constant");
    const auto phases = counter_phases(program_, updates, polls(address_class, reset), first, step.addend, context_);
    const auto is_ordered_by_symmetry = [&](const std::vector<NodeId>& phase) {
      return std::ranges::any_of(program_.derived.symmetry_orders, [&](const SymmetryOrder& order) {
        return order.unmade_go_last && order.writes == phase;
      });
    };
    if (std::ranges::any_of(phases, is_ordered_by_symmetry) != wants_ordered_) return;
    context_.applied(Reduction::Counters, wants_ordered_ ? "counters with constant tickets" : "counters");
    if (phases.size() > 1) context_.applied(Reduction::Counters, "phases of reused counters", phases.size());
    size_t start = 0;
    for (size_t at = 0; at < phases.size(); start += phases[at++].size()) {
      Counter& counter = program_.derived.counters.emplace_back(Counter{phases[at]});
      if (at == 0) counter.reset = reset;
      if (at > 0) counter.previous_phase = phases[at - 1];
      const bool is_ordered = is_ordered_by_symmetry(counter.updates);
      for (const NodeId update : counter.updates) {
        counter.positions.push_back(is_ordered ? Term::constant(counter.positions.size(), width)
                                               : terms_.variable(width, counter.updates.size() - 1));
        replacements.emplace_back(program_[update].loaded, value_at(counter.positions.back().plus(start)));
      }
    }
  }

  std::vector<NodeId> polls(const AddressClass& address_class, NodeId reset) {
    std::vector<NodeId> found;
    std::ranges::copy_if(address_class.accesses, std::back_inserter(found), [&](NodeId access) {
      const Node& node = program_[access];
      return terms_.is_variable(node.loaded) && !node.may_supply() &&
             (reset == kNone<NodeId> || order_.before(reset, access, node.space));
    });
    return found;
  }

  Program& program_;
  Terms& terms_;
  Context& context_;
  bool wants_ordered_;
  StaticOrder order_;
};

void find_counters(Program& program, Context& context, bool wants_ordered) {
  const auto adds = [](const Node& node) { return node.loaded.exists() && node.instruction->op == Op::Update; };
  if (std::ranges::none_of(program.nodes, adds)) return;
  const AddressClasses classes(program, context.options);
  CounterRecogniser recogniser(program, context, wants_ordered);
  for (AddressClassId id = 0; id < classes.size(); ++id) {
    const AddressClass& address_class = classes[id];
    const auto is_observed = [&](NodeId access) { return program[access].observed; };
    if (std::ranges::none_of(address_class.accesses, is_observed)) continue;
    if (address_class.extent.offset.is_constant() && classes.neighbours(id).size() == 1) {
      recogniser.examine(address_class);
    } else if (const Node& first = program[address_class.accesses[0]]; adds(first)) {
      context.declined(Reduction::Counters, program.where(address_class.accesses[0]) +
                                                ": this address is not constant, or another may overlap it");
    }
  }
  if (!recogniser.replacements.empty()) Substitution(*program.terms, recogniser.replacements).apply_to(program);
}

}  // namespace

void find_counters_ordered_by_symmetry(Program& program, Context& context) {
  if (!program.derived.symmetry_orders.empty()) find_counters(program, context, true);
}

void find_other_counters(Program& program, Context& context) { find_counters(program, context, false); }

}  // namespace gpubmc::encoder
