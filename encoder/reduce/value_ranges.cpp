#include "encoder/reduce/value_ranges.hpp"

#include <algorithm>

#include "encoder/program/substitution.hpp"
#include "encoder/reduce/forced_coherence.hpp"

namespace gpubmc::encoder {
namespace {

class RangeAnalysis {
 public:
  RangeAnalysis(Program& program, StaticOrder& order, Context& context)
      : program_(program), terms_(*program.terms), order_(order), context_(context) {}

  void adopt(ValueSequence sequence) {
    for (size_t at = 0; at < sequence.order.writes.size(); ++at) {
      Node& write = program_.nodes[index(sequence.order.writes[at])];
      write.stored = sequence.values[at + 1];
      // A compare-exchange that fails can read anything.
      if (write.writes == write.guard && terms_.is_variable(write.loaded))
        replacements.emplace(write.loaded, sequence.values[at]);
    }
    for (const NodeId write : sequence.order.never_made) program_.nodes[index(write)].stored = sequence.values[0];
    context_.applied(Reduction::Values, "locations with a forced coherence order");
    program_.derived.forced_coherence.push_back(std::move(sequence.order));
  }

  void narrow(const AddressClass& address_class) {
    uint64_t most = largest(program_.initial.at(address_class.object).read(terms_, address_class.extent));
    // An addition reads the write before it in `co`, so no value has more than one share of each.
    uint64_t growth = 0;
    std::vector<NodeId> additions;
    std::vector<NodeId> others;
    for (const NodeId access : address_class.accesses) {
      const Node& node = program_[access];
      if (!node.may_supply()) continue;
      const bool adds = node.instruction->op == Op::Update && node.instruction->update == Update::Add &&
                        terms_.is_variable(node.loaded) && !node.stored.is_constant();
      (adds ? additions : others).push_back(access);
      if (!adds) {
        most = std::max(most, largest(node.stored));
      } else if (const Term amount =
                     Substitution(terms_, {{node.loaded, Term::constant(0, node.loaded.width)}})(node.stored);
                 __builtin_add_overflow(growth, largest(amount), &growth)) {
        return decline_wrapping(access);
      }
    }
    if (__builtin_add_overflow(most, growth, &most) || most > mask_of(8 * address_class.extent.size))
      return decline_wrapping(additions[0]);
    const auto comes_first = [&](NodeId other) {
      return std::ranges::all_of(
          additions, [&](NodeId addition) { return order_.before(other, addition, program_[other].space); });
    };
    if (additions.size() > 1 && std::ranges::all_of(others, comes_first)) {
      context_.applied(Reduction::Values, "locations that only grow");
      program_.derived.monotone_updates.push_back(std::move(additions));
    }
    const size_t replaced = replacements.size();
    for (const NodeId access : address_class.accesses) {
      const Term loaded = program_[access].loaded;
      if (terms_.is_variable(loaded) && most < largest(loaded) && !replacements.contains(loaded))
        replacements.emplace(loaded, terms_.variable(loaded.width, most));
    }
    context_.applied(Reduction::Values, "reads narrowed", replacements.size() - replaced);
    if (most == mask_of(8 * address_class.extent.size))
      context_.declined(Reduction::Values,
                        program_.where(address_class.accesses[0]) + ": no bound is known on what this location holds");
  }

  std::map<Term, Term> replacements;

 private:
  void decline_wrapping(NodeId addition) {
    context_.declined(Reduction::Values, program_.where(addition) + ": the additions to this location can wrap");
  }

  uint64_t largest(Term value) const {
    const Facts facts = terms_.facts(value);
    return facts.low >= 0 ? static_cast<uint64_t>(facts.high) : mask_of(value.width);
  }

  Program& program_;
  Terms& terms_;
  StaticOrder& order_;
  Context& context_;
};

}  // namespace

void narrow_values(Program& program, Context& context) {
  const auto is_open = [&](const Node& node) { return node.observed && program.terms->is_variable(node.loaded); };
  if (std::ranges::none_of(program.nodes, is_open)) return;
  const AddressClasses classes(program, context.options);
  StaticOrder order(program, context.options);
  RangeAnalysis analysis(program, order, context);
  for (AddressClassId id = 0; id < classes.size(); ++id) {
    const AddressClass& address_class = classes[id];
    const auto is_dropped = [&](NodeId access) {
      return program[access].may_write() && !program[access].stored.exists();
    };
    if (std::ranges::none_of(address_class.accesses, [&](NodeId access) { return is_open(program[access]); }) ||
        std::ranges::any_of(address_class.accesses, is_dropped)) {
      continue;
    }
    if (!address_class.extent.offset.is_constant() || classes.neighbours(id).size() != 1) {
      context.declined(Reduction::Values, program.where(address_class.accesses[0]) +
                                              ": this address is not constant, or another may overlap it");
      continue;
    }
    context.budget.check();
    if (std::optional<ValueSequence> sequence = follow_writes(program, address_class, order, context))
      analysis.adopt(std::move(*sequence));
    analysis.narrow(address_class);
  }
  const std::map<Term, Term>& found = analysis.replacements;
  if (!found.empty()) Substitution(*program.terms, {found.begin(), found.end()}).apply_to(program);
}

}  // namespace gpubmc::encoder
