#include "encoder/formula/permutations.hpp"

#include <map>

namespace gpubmc::encoder {
namespace {

Term is_inside(Terms& terms, Term read) {
  const TermNode& node = terms[read];
  return terms.apply(Op::Ule, node.arguments[0], Term::constant(node.last_offset(), 64));
}

}  // namespace

std::vector<Term> permutation_reads(Terms& terms, std::span<const Term> roots) {
  std::vector<Term> reads;
  std::unordered_set<TermId> seen;
  for (const Term root : roots) {
    bottom_up(
        terms, root, [&](Term part) { return seen.contains(part.node); },
        [&](Term part) {
          seen.insert(part.node);
          if (terms[part].reads_permutation()) reads.push_back(part);
        });
  }
  return reads;
}

Term are_apart(Terms& terms, Term read, Term other) {
  const Term are_two = terms.both(terms.both(is_inside(terms, read), is_inside(terms, other)),
                                  !terms.equal(terms[read].arguments[0], terms[other].arguments[0]));
  return !terms.both(are_two, terms.equal(read, other));
}

Clashes clashes_in(Terms& terms, std::span<const Term> reads, Valuation& model) {
  using Key = std::pair<uint32_t, uint64_t>;  // an object, and a value or an offset
  const auto offset_of = [&](Term read) { return model[terms[read].arguments[0]]; };
  Clashes clashes;
  std::map<Key, Term> holders;
  std::vector<Term> kept;
  std::unordered_set<TermId> seen;
  for (const Term read : reads) {
    const TermNode& node = terms[read];
    if (!node.reads_permutation() || offset_of(read) > node.last_offset() || !seen.insert(read.node).second) continue;
    const Term holder = holders.try_emplace({node.payload, model[read]}, read).first->second;
    offset_of(holder) == offset_of(read) ? kept.push_back(read) : void(clashes.pairs.emplace_back(holder, read));
  }
  if (clashes.pairs.empty()) return clashes;
  const auto pin = [&](Term read, uint64_t value) {
    clashes.repair = terms.both(clashes.repair, terms.equal(read, Term::constant(value, read.width)));
  };
  for (const Term read : kept) pin(read, model[read]);
  std::map<Key, uint64_t> moved;
  std::map<uint32_t, uint64_t> next_free;
  for (const auto& [holder, read] : clashes.pairs) {
    const uint32_t object = terms[read].payload;
    uint64_t& next = next_free[object];
    while (holders.contains({object, next})) ++next;
    const auto [entry, is_new] = moved.try_emplace({object, offset_of(read)}, next);
    if (is_new) ++next;
    pin(read, entry->second);
  }
  return clashes;
}

}  // namespace gpubmc::encoder
