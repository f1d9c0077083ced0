#include "solver/summary/decide/relaxation.hpp"

#include <set>

namespace gpubmc::summary {
namespace {

class Relaxer {
 public:
  explicit Relaxer(Algebra& algebra) : algebra_(algebra) {}

  Relaxation run(std::span<const Form> facts, std::span<const Multiplier> multipliers) {
    for (const Form fact : facts) state(fact);
    // Stating a definition adds columns.
    for (size_t column = 0; column < result_.atoms.size();) define(result_.atoms[column++]);
    for (const Multiplier& multiplier : multipliers) multiply_by(multiplier);
    return std::move(result_);
  }

 private:
  uint32_t column_of(AtomId atom) {
    const auto [entry, is_new] = columns_.try_emplace(atom, result_.atoms.size());
    if (is_new) {
      result_.atoms.push_back(atom);
      result_.system.bounds.push_back(algebra_[atom].range);
    }
    return entry->second;
  }

  void add_row(Form form) {
    Row row{.constant = form.constant};
    for (const auto& [atom, factor] : algebra_.summands(form)) row.entries.push_back({column_of(atom), factor});
    std::ranges::sort(row.entries);
    result_.system.rows.push_back(std::move(row));
  }

  void state(Form fact) {
    result_.facts.push_back(fact);
    add_row(fact);
  }

  void define(AtomId id) {
    const Atom& atom = algebra_[id];
    const Form self = algebra_.of(id);
    if (atom.kind == Atom::Kind::Product) {
      for (const Form factor : atom.arguments) column_of(algebra_.summands(factor)[0].atom);
    } else if (atom.kind == Atom::Kind::Floor || atom.kind == Atom::Kind::Modulo) {
      const Form divisor = atom.arguments[1];
      const Form rest =
          algebra_.subtract(atom.arguments[0], algebra_.multiply(divisor, algebra_.floor(atom.arguments[0], divisor)));
      state(atom.kind == Atom::Kind::Floor ? rest : algebra_.subtract(rest, self));
      if (atom.kind == Atom::Kind::Modulo) state(algebra_.subtract(self, rest));
      state(algebra_.subtract(divisor - 1, atom.kind == Atom::Kind::Floor ? rest : self));
    } else if (atom.kind == Atom::Kind::Operation && (atom.op() == Op::And || atom.op() == Op::Xor)) {
      // These hold only of operands that are not negative, which they need be only where the result is used.
      const Form a = atom.arguments[0];
      const Form b = atom.arguments[1];
      if (algebra_.range(a).low < 0 || algebra_.range(b).low < 0) return;
      if (atom.op() == Op::Xor) return state(algebra_.subtract(algebra_.add(a, b), self));
      state(algebra_.subtract(a, self));
      state(algebra_.subtract(b, self));
    }
  }

  void multiply_by(const Multiplier& by) {
    std::set<AtomId> partners;
    for (const AtomId id : result_.atoms) {
      if (const std::optional<Form> rest = cofactor(algebra_, algebra_[id], by.atom))
        partners.insert(algebra_.summands(*rest)[0].atom);
    }
    std::vector<Form> facts;
    for (const AtomId partner : partners) {
      facts.push_back(algebra_.of(partner) - algebra_[partner].range.low);
      facts.push_back(algebra_.of(partner, -1) + algebra_[partner].range.high);
    }
    // One atom that is no partner makes one new product, which the next fact may bound.
    for (const Form fact : result_.facts) {
      const auto parts = algebra_.summands(fact);
      const auto known =
          std::ranges::count_if(parts, [&](const Summand& part) { return partners.contains(part.atom); });
      if (known > 0 && known + 1 >= std::ssize(parts)) facts.push_back(fact);
    }
    const Int largest = power_of_two(100) / std::max<Int>(algebra_.range(by.atom).magnitude(), 1);
    for (const Form fact : facts) {
      if (algebra_.range(fact).magnitude() > largest) continue;
      add_row(algebra_.multiply(fact, by.atom - by.range.low));
      add_row(algebra_.multiply(fact, algebra_.scale(by.atom, -1) + by.range.high));
    }
  }

  Algebra& algebra_;
  Relaxation result_;
  std::unordered_map<AtomId, uint32_t> columns_;
};

}  // namespace

std::optional<Form> cofactor(Algebra& algebra, const Atom& product, Form factor) {
  if (product.kind != Atom::Kind::Product) return std::nullopt;
  Form rest{1};
  bool is_found = false;
  for (const Form next : product.arguments) {
    if (next != factor || std::exchange(is_found, true)) rest = algebra.multiply(rest, next);
  }
  return is_found ? std::optional(rest) : std::nullopt;
}

Relaxation relax(Algebra& algebra, std::span<const Form> facts, std::span<const Multiplier> multipliers) {
  return Relaxer(algebra).run(facts, multipliers);
}

}  // namespace gpubmc::summary
