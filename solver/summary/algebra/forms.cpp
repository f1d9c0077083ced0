// The normal form of sums, products, quotients and selections.
#include "solver/summary/algebra/algebra.hpp"

namespace gpubmc::summary {
namespace {

using Kind = Atom::Kind;

// The one in [-2^(width-1), 2^(width-1)).
Int least_residue(Int value, unsigned width) { return to_signed(static_cast<uint64_t>(value), width); }

}  // namespace

Algebra::Algebra() : sums_(1), tests_(1), nodes_(1) {}

const Atom* Algebra::as_atom(Form form) const {
  const std::span<const Summand> parts = summands(form);
  return form.constant == 0 && parts.size() == 1 && parts[0].factor == 1 ? &(*this)[parts[0].atom] : nullptr;
}

// The summands are in order, and none is 0.
Form Algebra::intern(std::vector<Summand> summands, Int constant) {
  if (summands.empty()) return {constant};
  uint64_t hash = 0;
  for (const auto& [atom, factor] : summands) hash = mix(hash + static_cast<uint64_t>(factor), index(atom));
  for (auto [at, end] = sum_table_.equal_range(hash); at != end; ++at) {
    if (sums_[index(at->second)].summands == summands) return {constant, at->second};
  }
  Sum sum{std::move(summands)};
  for (const auto& [id, factor] : sum.summands) {
    const Atom& atom = (*this)[id];
    sum.range = sum.range + atom.range * factor;
    sum.marks |= atom.marks;
    sum.depth = std::max(sum.depth, atom.depth);
  }
  const auto id = make_id<SumId>(sums_.size());
  sums_.push_back(std::move(sum));
  sum_table_.emplace(hash, id);
  return {constant, id};
}

Form Algebra::sum_of(std::vector<Summand> summands, Int constant) {
  std::ranges::sort(summands, {}, &Summand::atom);
  size_t kept = 0;
  for (const Summand& next : summands) {
    if (kept > 0 && summands[kept - 1].atom == next.atom) {
      summands[kept - 1].factor = plus(summands[kept - 1].factor, next.factor);
    } else {
      summands[kept++] = next;
    }
  }
  summands.resize(kept);
  std::erase_if(summands, [](const Summand& summand) { return summand.factor == 0; });
  return intern(std::move(summands), constant);
}

Form Algebra::make(Atom atom) {
  if (atom.range.is_point()) return {atom.range.low};
  uint64_t hash = mix(atom.name, uint64_t{atom.condition.bits} << 8 | static_cast<uint64_t>(atom.kind));
  hash = mix(hash, static_cast<uint64_t>(atom.range.high));
  atom.marks |= marks(atom.condition);
  atom.depth = 0;
  for (const Form argument : atom.arguments) {
    hash = mix(hash, argument.hash());
    atom.marks |= marks(argument);
    atom.depth = std::max(atom.depth, depth(argument) + 1);
  }
  for (auto [at, end] = atom_table_.equal_range(hash); at != end; ++at) {
    const Atom& known = (*this)[at->second];
    if (known.kind == atom.kind && known.name == atom.name && known.arguments == atom.arguments &&
        known.condition == atom.condition && known.range == atom.range && known.marks == atom.marks)
      return of(at->second);
  }
  const auto id = make_id<AtomId>(atoms_.size());
  atoms_.push_back(std::move(atom));
  atom_table_.emplace(hash, id);
  alone_.push_back(intern({{id, 1}}, 0).sum);
  return of(id);
}

Form Algebra::leaf(Kind kind, uint64_t name, Range range, std::vector<Form> arguments, Marks marks) {
  return make({.kind = kind, .name = name, .arguments = std::move(arguments), .range = range, .marks = marks});
}

Form Algebra::coordinate(unsigned bit, Range range, Marks marks) {
  return leaf(Kind::Coordinate, bit, range, {}, marks | Marks{1} << bit % kMaxCoordinates);
}

Form Algebra::add(Form a, Form b, Int factor_of_b) {
  const Int constant = plus(a.constant, times(b.constant, factor_of_b));
  if (b.is_constant() || factor_of_b == 0) return {constant, a.sum};
  if (a.is_constant() && factor_of_b == 1) return {constant, b.sum};
  std::vector<Summand> all;
  all.reserve(summands(a).size() + summands(b).size());
  all.assign(summands(a).begin(), summands(a).end());
  for (const auto& [atom, factor] : summands(b)) all.push_back({atom, times(factor, factor_of_b)});
  return sum_of(std::move(all), constant);
}

Form Algebra::product(AtomId a, AtomId b) {
  Atom atom{.kind = Kind::Product, .range = {1, 1}};
  for (const AtomId id : {a, b}) {
    const Atom& factor = (*this)[id];
    if (factor.kind != Kind::Product) atom.arguments.push_back(of(id));
    if (factor.kind == Kind::Product)
      atom.arguments.insert(atom.arguments.end(), factor.arguments.begin(), factor.arguments.end());
  }
  std::ranges::sort(atom.arguments);
  for (const Form factor : atom.arguments) atom.range = atom.range * range(factor);
  return make(std::move(atom));
}

Form Algebra::multiply(Form a, Form b) {
  if (a.is_constant()) return scale(b, a.constant);
  Form result = scale(a, b.constant);
  result = add(result, {0, b.sum}, a.constant);
  for (const Summand& left : summands(a)) {
    for (const Summand& right : summands(b))
      result = add(result, product(left.atom, right.atom), times(left.factor, right.factor));
  }
  return result;
}

// a = divisor * whole + rest. If the rest can stay within [0, divisor), it does.
Algebra::Quotient Algebra::divide(Form a, Int divisor) {
  std::vector<Summand> whole;
  std::vector<Summand> rest;
  for (const auto& [atom, factor] : summands(a))
    factor % divisor == 0 ? whole.push_back({atom, factor / divisor}) : rest.push_back({atom, factor});
  const Form left = intern(std::move(rest), a.constant);
  const Range reach = range(left);
  const Int first = floor_of(reach.low, divisor);
  const Int carried = first == floor_of(reach.high, divisor) ? first : floor_of(a.constant, divisor);
  return {intern(std::move(whole), carried), left - times(carried, divisor)};
}

// The largest factor of the divisor, above 1, that leaves of `a` a rest below itself; else 1.
Int Algebra::factor_that_splits(Form a, Int divisor, Quotient& parts) {
  std::vector<Summand> by_size(summands(a).begin(), summands(a).end());
  std::ranges::sort(by_size, std::greater(), [](const Summand& summand) { return magnitude(summand.factor); });
  Int factor = divisor;
  for (const Summand& summand : by_size) {
    const Int next = common_divisor(factor, summand.factor);
    if (next == 1) break;
    if (std::exchange(factor, next) == next) continue;
    parts = divide(a, factor);
    if (Range{0, factor - 1}.contains(range(parts.rest))) return factor;
  }
  return 1;
}

Form Algebra::at_least_one(Form form) {
  const Range reach = range(form);
  if (reach.low >= 1 || reach.high <= 1) return reach.low >= 1 ? form : Form{1};
  return make({.kind = Kind::Select,
               .arguments = {form, {1}},
               .condition = at_least_zero(form - 1),
               .range = {1, reach.high},
               .marks = kSelects});
}

Form Algebra::floor(Form a, Form divisor) {
  divisor = at_least_one(divisor);
  if (!divisor.is_constant()) {
    const Range top = range(a);
    const Range bottom = range(divisor);
    const Range reach{std::min(floor_of(top.low, bottom.low), floor_of(top.low, bottom.high)),
                      std::max(floor_of(top.high, bottom.low), floor_of(top.high, bottom.high))};
    return make({.kind = Kind::Floor, .arguments = {a, divisor}, .range = reach});
  }
  const Int by = divisor.constant;
  if (a.is_constant()) return {floor_of(a.constant, by)};
  const auto [whole, rest] = divide(a, by);
  const Range reach{floor_of(range(rest).low, by), floor_of(range(rest).high, by)};
  if (reach.is_point()) return whole + reach.low;
  Quotient parts;
  if (const Int factor = factor_that_splits(rest, by, parts); factor != 1)
    return add(whole, floor(parts.whole, {by / factor}));
  if (const Atom* inner = as_atom(rest);
      inner != nullptr && inner->kind == Kind::Floor && inner->arguments[1].is_constant())
    return add(whole, floor(inner->arguments[0], {times(by, inner->arguments[1].constant)}));
  return add(whole, make({.kind = Kind::Floor, .arguments = {rest, divisor}, .range = reach}));
}

Form Algebra::modulo(Form a, Form divisor) {
  divisor = at_least_one(divisor);
  if (!divisor.is_constant()) {
    const Range top = range(a);
    if (top.low >= 0 && top.high < range(divisor).low) return a;
    const Int most = range(divisor).high - 1;
    return make({.kind = Kind::Modulo,
                 .arguments = {a, divisor},
                 .range = {0, top.low >= 0 ? std::min(most, top.high) : most}});
  }
  const Int by = divisor.constant;
  if (a.is_constant()) return {summary::modulo(a.constant, by)};
  const Form rest = divide(a, by).rest;
  if (Range{0, by - 1}.contains(range(rest))) return rest;
  for (const auto& [id, factor] : summands(rest)) {
    const Atom& inner = (*this)[id];
    if (inner.kind == Kind::Modulo && inner.arguments[1].is_constant() &&
        times(factor, inner.arguments[1].constant) % by == 0)
      return modulo(add(subtract(rest, of(id, factor)), inner.arguments[0], factor), divisor);
  }
  Quotient parts;
  if (const Int factor = factor_that_splits(rest, by, parts); factor != 1)
    return add(parts.rest, modulo(parts.whole, {by / factor}), factor);
  return make({.kind = Kind::Modulo, .arguments = {rest, divisor}, .range = {0, by - 1}});
}

Form Algebra::select(Condition condition, Form then, Form otherwise) {
  if (condition.is_constant()) return condition == kAlways ? then : otherwise;
  if (condition.bits % 2 != 0) return select(!condition, otherwise, then);
  then = under(condition, then);
  otherwise = under(!condition, otherwise);
  if (then == otherwise) return then;
  // What both sides have stays outside, and so does a factor that divides the rest: it shows an alignment.
  std::vector<Summand> shared;
  for (const Summand& summand : summands(then)) {
    if (std::ranges::find(summands(otherwise), summand) != summands(otherwise).end()) shared.push_back(summand);
  }
  const Form outside = intern(std::move(shared), 0);
  std::vector sides{subtract(then, outside), subtract(otherwise, outside)};
  Int factor = 0;
  for (const Form side : sides) {
    factor = common_divisor(factor, side.constant);
    for (const Summand& summand : summands(side)) factor = common_divisor(factor, summand.factor);
  }
  for (Form& side : sides) side = factor == 1 ? side : divide(side, factor).whole;
  const Range reach = range(sides[0], condition).hull(range(sides[1], !condition));
  return add(outside,
             make({.kind = Kind::Select,
                   .arguments = std::move(sides),
                   .condition = condition,
                   .range = reach,
                   .marks = kSelects}),
             factor);
}

Form Algebra::operation(Op op, unsigned width, Form a, Form b, Range range) {
  if (a.is_constant() && b.is_constant()) {
    return {evaluate(op, width, width, static_cast<uint64_t>(a.constant) & mask_of(width),
                     static_cast<uint64_t>(b.constant) & mask_of(width))};
  }
  return make(
      {.kind = Kind::Operation, .name = static_cast<uint64_t>(op) << 8 | width, .arguments = {a, b}, .range = range});
}

Form Algebra::reduce(Form form, unsigned width) {
  if (form.is_constant()) return {least_residue(form.constant, width)};
  bool is_reduced = true;
  for (const auto& [id, factor] : summands(form)) {
    is_reduced = is_reduced && least_residue(factor, width) == factor;
    const Atom& atom = (*this)[id];
    if (atom.kind != Kind::Modulo || summands(form).size() == 1 || !atom.arguments[1].is_constant()) continue;
    // A quotient and its remainder make up their dividend.
    const Form remainder =
        add(atom.arguments[0], floor(atom.arguments[0], atom.arguments[1]), -atom.arguments[1].constant);
    const auto is_quotient = [&, factor = factor](const Summand& part) {
      return (*this)[part.atom].kind == Kind::Floor && std::ranges::any_of(summands(form), [&](const Summand& other) {
               return other.atom == part.atom && least_residue(other.factor + times(factor, part.factor), width) == 0;
             });
    };
    if (std::ranges::any_of(summands(remainder), is_quotient))
      return reduce(add(subtract(form, of(id, factor)), remainder, factor), width);
  }
  if (is_reduced) return {least_residue(form.constant, width), form.sum};
  std::vector<Summand> reduced(summands(form).begin(), summands(form).end());
  for (Summand& summand : reduced) summand.factor = least_residue(summand.factor, width);
  return sum_of(std::move(reduced), least_residue(form.constant, width));
}

Form Algebra::rebuild(const Atom& atom, std::vector<Form> arguments, Condition condition) {
  if (atom.kind == Kind::Floor) return floor(arguments[0], arguments[1]);
  if (atom.kind == Kind::Modulo) return modulo(arguments[0], arguments[1]);
  if (atom.kind == Kind::Select) return select(condition, arguments[0], arguments[1]);
  if (atom.kind == Kind::Operation) return operation(atom.op(), atom.width(), arguments[0], arguments[1], atom.range);
  if (atom.is_leaf())
    return leaf(atom.kind, atom.name, atom.range, std::move(arguments), atom.marks & (kData | kApproximate));
  Form result{1};
  for (const Form factor : arguments) result = multiply(result, factor);
  return result;
}

Form Algebra::under(Condition guard, Form form) {
  if (guard.is_constant() || (marks(form) & kSelects) == 0) return form;
  for (const auto& [id, factor] : summands(form)) {
    const Atom& atom = (*this)[id];
    if (atom.kind != Kind::Select) continue;
    const bool holds = implies(guard, atom.condition);
    if (holds || implies(guard, !atom.condition))
      return under(guard, add(subtract(form, of(id, factor)), atom.arguments[holds ? 0 : 1], factor));
  }
  return form;
}

}  // namespace gpubmc::summary
