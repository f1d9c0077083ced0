#include "encoder/terms/valuation.hpp"

namespace gpubmc::encoder {

void Valuation::assign(Term leaf, uint64_t value) {
  if (index(leaf.node) >= values_.size()) values_.resize(terms_->size());
  values_[index(leaf.node)] = value;
}

uint64_t Valuation::operator[](Term term) {
  const auto is_done = [&](Term part) { return index(part.node) < values_.size() && values_[index(part.node)]; };
  bottom_up(*terms_, term, is_done, [&](Term part) { assign(part, compute(part)); });
  return known(term);
}

uint64_t Valuation::exact(const TermNode& operation) {
  std::vector<uint64_t> operands;
  for (const Term argument : operation.arguments) {
    if (argument.exists()) operands.push_back((*this)[argument]);
  }
  return evaluate(operation.floating(), operation.width, operands);
}

uint64_t Valuation::compute(Term term) {
  const TermNode& node = (*terms_)[term];
  const auto [a, b, c] = node.arguments;
  switch (node.kind) {
    case TermNode::Kind::Variable: return 0;
    case TermNode::Kind::Extract: return known(a) >> node.payload;
    case TermNode::Kind::Concat: return known(a) << b.width | known(b);
    case TermNode::Kind::Deferred: return known(terms_->definition(term));
    case TermNode::Kind::Initial: {
      if (node.reads_permutation() && known(a) <= node.last_offset()) {
        const auto object = make_id<ObjectId>(node.payload);
        const Pattern pattern{Pattern::Kind::Distinct, static_cast<uint8_t>(node.width / 8), 0, b.addend};
        return permutations_.try_emplace(object, pattern, object, contents)
            .first->second.at(static_cast<int64_t>(known(a)));
      }
      uint64_t value = 0;
      for (unsigned at = 0; at < node.width / 8U; ++at) {
        const auto byte = contents.find({make_id<ObjectId>(node.payload), static_cast<int64_t>(known(a) + at)});
        if (byte != contents.end()) value |= uint64_t{byte->second} << 8 * at;
      }
      return value;
    }
    case TermNode::Kind::Operation: break;
  }
  return node.op == Op::Float ? exact(node) : evaluate(node.op, node.width, a.width, known(a), known(b), known(c));
}

}  // namespace gpubmc::encoder
