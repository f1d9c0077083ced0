#include "encoder/program/substitution.hpp"

#include <algorithm>

#include "core/support/invariant.hpp"
#include "encoder/terms/valuation.hpp"

namespace gpubmc::encoder {

Substitution::Substitution(Terms& terms, const std::vector<std::pair<Term, Term>>& replacements) : terms_(&terms) {
  for (const auto& [variable, replacement] : replacements) {
    results_->emplace(variable.node, replacement);
    oldest_ = std::min(oldest_, variable.node);
    invariant(terms.is_variable(variable) && variable.width == replacement.width,
              "a variable is replaced by a term of its width");
  }
}

Term Substitution::operator()(Term term) {
  if (term.is_constant() || term.node < oldest_) return term;
  // What is deferred stays so.
  const auto is_done = [&](Term part) {
    if (part.node < oldest_ || results_->contains(part.node)) return true;
    if ((*terms_)[part].kind != TermNode::Kind::Deferred) return false;
    const auto build = [self = *this, part]() mutable { return self(self.terms_->definition(part)); };
    results_->emplace(part.node, terms_->deferred(part.width, build));
    return true;
  };
  bottom_up(*terms_, term, is_done, [&](Term part) { results_->emplace(part.node, rebuild(part)); });
  return results_->at(term.node).plus(term.addend);
}

Term Substitution::rebuild(Term term) {
  const TermNode& node = (*terms_)[term];
  std::array<Term, 3> in{};
  std::ranges::transform(node.arguments, in.begin(), std::ref(*this));
  if (in == node.arguments) return term;
  if (node.kind == TermNode::Kind::Extract) return terms_->extract(in[0], node.payload, node.width);
  if (node.kind == TermNode::Kind::Concat) return terms_->concat(in[0], in[1]);
  if (node.reads_pattern())
    return terms_->ordinal(make_id<ObjectId>(node.payload), in[0], in[1], node.reads_permutation());
  if (node.kind == TermNode::Kind::Initial) return terms_->initial(make_id<ObjectId>(node.payload), in[0], node.width);
  if (node.op != Op::Float) return terms_->apply(node.op, node.width, in[0], in[1], in[2]);
  return terms_->floating(node.floating(), node.width, std::span(in).first(std::ranges::count_if(in, &Term::exists)));
}

void Substitution::apply_to(Program& program) {
  const auto rewrite = [&](auto&... terms) { ((terms = (*this)(terms)), ...); };
  for (Node& node : program.nodes) {
    const Term offset = node.extent.offset;
    rewrite(node.guard, node.writes, node.loaded, node.stored, node.extent.offset);
    if (node.extent.offset == offset) continue;
    // An offset that has left the range is one at which the access is not made.
    const Facts offsets = terms_->facts(node.extent.offset);
    ByteRange& range = node.extent.range;
    const int64_t last_offset = range.last - (node.extent.size - 1);
    const int64_t alignment = node.extent.alignment;
    const int64_t first = (std::clamp(offsets.low, range.first, last_offset) + (alignment - 1)) & -alignment;
    const int64_t last = std::clamp(offsets.high, range.first, last_offset) & -alignment;
    if (offsets.high < range.first || offsets.low > last_offset || first > last) {
      node.guard = node.writes = kFalse;
    } else {
      range = {first, last + (node.extent.size - 1)};
    }
  }
  rewrite(program.gets_through);
  for (Link& link : program.links) rewrite(link.guard);
  for (Choice& choice : program.choices) rewrite(choice.guard, choice.value);
  for (Stop& stop : program.stops) rewrite(stop.guard, stop.by_chance);
  std::erase_if(program.stops, [](const Stop& stop) { return stop.guard == kFalse; });
}

}  // namespace gpubmc::encoder
