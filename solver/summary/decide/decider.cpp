#include "solver/summary/decide/decider.hpp"

#include <bit>

#include "solver/summary/decide/bit_vectors.hpp"
#include "solver/summary/decide/relaxation.hpp"

namespace gpubmc::summary {
namespace {

constexpr int kFewCases = 24;
constexpr int kManyCases = 1500;
constexpr int kCostOfUnknown = 400;
constexpr unsigned kFewOperations = 6000;
constexpr unsigned kManyOperations = 60'000;
constexpr size_t kMaxProductSplits = 5;
constexpr size_t kMaxKnown = 100'000;

struct Case {
  Conjunction open;
  Condition decided = kAlways;  // literals, each of which is among the facts
  std::vector<Form> facts;      // each at least 0
  std::vector<Multiplier> multipliers;
  std::vector<Form> splits;  // the cofactors that have been compared with a value
  bool is_guess = false;     // it covers only some of its parent, in search of a point
};

class Search {
 public:
  Search(Algebra& algebra, Context& context, LinearSolver& linear, Decider::Effort effort)
      : algebra_(algebra),
        context_(context),
        linear_(linear),
        is_thorough_(effort == Decider::Effort::Full),
        cases_left_(is_thorough_ ? kManyCases : kFewCases) {}

  Decision run(const Conjunction& conditions) {
    const Answer answer = search({conditions});
    if (answer != Answer::Unknown || !is_thorough_) return {answer, std::move(found_)};
    return decide_as_bit_vectors(algebra_, context_, conditions);
  }

 private:
  Answer search(Case at) {
    if (!propagate(at)) return Answer::No;
    if (--cases_left_ < 0) return Answer::Unknown;
    context_.budget.check();
    const Relaxation relaxed = relax(algebra_, at.facts, at.multipliers);
    const Solution solution = linear_.solve(relaxed.system, is_thorough_ ? kManyOperations : kFewOperations);
    if (solution.answer == Answer::Unknown) cases_left_ -= kCostOfUnknown;
    if (solution.answer != Answer::Yes) return solution.answer;
    Point point(algebra_);
    for (size_t column = 0; column < relaxed.atoms.size(); ++column)
      point.assign(relaxed.atoms[column], solution.values[column]);

    for (const Condition condition : at.open) {
      if (point.holds(condition)) continue;
      const Condition literal = algebra_.decision(condition).literal;
      return any_of({with(at, literal), with(at, !literal)});
    }
    const auto first_wrong = [&](Atom::Kind kind) {
      return std::ranges::find_if(relaxed.atoms, [&](AtomId id) {
        return algebra_[id].kind == kind && point.computed(algebra_[id]) != point[id];
      });
    };
    if (const auto id = first_wrong(Atom::Kind::Select); id != relaxed.atoms.end()) return split_selection(at, *id);
    if (const auto id = first_wrong(Atom::Kind::Product); id != relaxed.atoms.end())
      return split_product(at, *id, relaxed, point);
    for (const Atom::Kind kind : {Atom::Kind::Operation, Atom::Kind::Floor, Atom::Kind::Modulo}) {
      if (first_wrong(kind) != relaxed.atoms.end()) return give_up();
    }
    if (const Condition lemma = broken_congruence(algebra_, point); lemma != kAlways)
      return search(with(std::move(at), lemma));
    found_ = std::move(point);
    return Answer::Yes;
  }

  // No other case is worth a look if the whole question goes to the bit-vector solver anyway.
  Answer give_up() {
    cases_left_ = 0;
    return Answer::Unknown;
  }

  // Moves the literals that the open conditions imply to the facts. False if they contradict each other.
  bool propagate(Case& at) {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (Condition& condition : at.open) {
        condition = algebra_.simplify(condition, at.decided);
        if (condition == kNever) return false;
        for (const Condition literal : algebra_.implied(condition)) {
          at.decided = algebra_.both(at.decided, literal);
          at.facts.push_back(algebra_.form_of(literal));
          has_changed = true;
        }
      }
      std::erase(at.open, kAlways);
    }
    return true;
  }

  static Case with(Case at, Condition condition) {
    at.open.push_back(condition);
    return at;
  }

  Case with_zero(Case at, Form form) {
    at.facts.insert(at.facts.end(), {form, algebra_.scale(form, -1)});
    return at;
  }

  Answer any_of(std::vector<Case> cases) {
    Answer answer = Answer::No;
    for (Case& next : cases) {
      const Answer own = search(std::move(next));
      if (own == Answer::Yes) return own;
      if (own == Answer::Unknown) answer = own;
    }
    return answer;
  }

  Answer split_selection(const Case& at, AtomId id) {
    const Atom& atom = algebra_[id];
    const auto side = [&](Condition condition, Form value) {
      return with_zero(with(at, condition), algebra_.subtract(algebra_.of(id), value));
    };
    return any_of({side(atom.condition, atom.arguments[0]), side(!atom.condition, atom.arguments[1])});
  }

  // A size or a pitch, rather than an index: the factor that depends on the fewest coordinates.
  Form parameter_of(const Atom& product) {
    return *std::ranges::min_element(product.arguments, {}, [&](Form factor) {
      return std::pair(std::popcount(algebra_.marks(factor) & kCoordinates), algebra_.range(factor).magnitude());
    });
  }

  // A fact is pitch * rows + columns >= 0. Once the rows are compared with a number, multiplying that by the pitch
  // makes the fact linear, or refutes it.
  Answer split_product(const Case& at, AtomId id, const Relaxation& relaxed, Point& point) {
    const Form pitch = parameter_of(algebra_[id]);
    const Range reach = algebra_.range(pitch, at.decided);
    if (at.is_guess || reach.is_point()) {
      Case next = fixed(at, pitch, point[pitch], relaxed);
      next.is_guess = at.is_guess;
      return search(std::move(next));
    }
    if (std::ranges::find(at.multipliers, pitch, &Multiplier::atom) == at.multipliers.end()) {
      // Rows overlap first at the least pitch, and an index wraps first at the largest.
      if (is_thorough_ && at.multipliers.empty() &&
          any_of({fixed(at, pitch, reach.low, relaxed), fixed(at, pitch, reach.high, relaxed)}) == Answer::Yes)
        return Answer::Yes;
      Case next = at;
      next.multipliers.push_back({pitch, reach});
      return search(std::move(next));
    }
    // The widest is the one of an equation between two addresses.
    Form rows;
    for (const Form fact : relaxed.facts) {
      const Form own = cofactors_in(fact, pitch);
      if (algebra_.summands(own).size() > algebra_.summands(rows).size() && std::ranges::count(at.splits, own) < 2 &&
          point[algebra_.multiply(own, pitch)] != times(point[own], point[pitch]))
        rows = own;
    }
    if (!rows.is_constant() && at.splits.size() < kMaxProductSplits) {
      Case next = at;
      next.splits.push_back(rows);
      const Form excess = rows - (std::ranges::count(at.splits, rows) == 0 ? 0 : point[rows]);
      const Answer answer =
          any_of({with(next, algebra_.is_zero(excess)), with(next, algebra_.at_least_zero(excess - 1)),
                  with(next, !algebra_.at_least_zero(excess))});
      if (answer != Answer::Unknown || !at.splits.empty()) return answer;
    }
    return search(fixed(at, pitch, point[pitch], relaxed)) == Answer::Yes ? Answer::Yes : Answer::Unknown;
  }

  // With coprime factors, of which the first is positive.
  Form cofactors_in(Form fact, Form pitch) {
    Form sum;
    for (const auto& [id, factor] : algebra_.summands(fact)) {
      if (const std::optional<Form> rest = cofactor(algebra_, algebra_[id], pitch))
        sum = algebra_.add(sum, *rest, factor);
    }
    Int divisor = 0;
    for (const Summand& part : algebra_.summands(sum)) divisor = common_divisor(divisor, part.factor);
    if (divisor == 0) return sum;
    return algebra_.scale(algebra_.floor(sum, {divisor}), algebra_.summands(sum)[0].factor < 0 ? -1 : 1);
  }

  Case fixed(Case at, Form factor, Int value, const Relaxation& relaxed) {
    at.is_guess = true;
    std::erase_if(at.multipliers, [&](const Multiplier& own) { return own.atom == factor; });
    for (const AtomId id : relaxed.atoms) {
      if (const std::optional<Form> rest = cofactor(algebra_, algebra_[id], factor))
        at = with_zero(std::move(at), algebra_.add(algebra_.of(id), *rest, -value));
    }
    return with_zero(std::move(at), factor - value);
  }

  Algebra& algebra_;
  Context& context_;
  LinearSolver& linear_;
  bool is_thorough_;
  int cases_left_;
  std::optional<Point> found_;
};

}  // namespace

Decision Decider::decide(Conjunction conditions, Effort effort) {
  if (std::ranges::find(conditions, kNever) != conditions.end()) return {Answer::No};
  std::erase(conditions, kAlways);
  if (known_.size() > kMaxKnown) known_.clear();
  std::pair key(std::move(conditions), effort);
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  ++context_.stats.counts["summary queries"];
  Decision decision = Search(algebra_, context_, linear_, effort).run(key.first);
  return known_[std::move(key)] = std::move(decision);
}

}  // namespace gpubmc::summary
