// Values as functions of coordinates. A *form* is a constant plus a sum of multiples of *atoms*, over the integers. A
// *condition* is a decision diagram over inequalities of forms. All three are hash-consed, and simplify as they are
// built.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/ir/arithmetic.hpp"
#include "solver/summary/algebra/integers.hpp"

namespace gpubmc::summary {

enum class AtomId : uint32_t {};
enum class SumId : uint32_t {};

struct Form {
  Int constant = 0;
  SumId sum{};

  bool is_constant() const { return sum == SumId{}; }
  Form operator+(Int amount) const { return {plus(constant, amount), sum}; }
  Form operator-(Int amount) const { return *this + -amount; }
  auto operator<=>(const Form&) const = default;
  uint64_t hash() const {
    return mix(mix(static_cast<uint64_t>(constant), static_cast<uint64_t>(constant >> 64)), index(sum));
  }
};

struct Summand {
  AtomId atom{};
  Int factor = 0;
  bool operator==(const Summand&) const = default;
};

struct Condition {
  uint32_t bits = 0;  // twice its node, plus 1 if it is negated

  constexpr Condition operator!() const { return {bits ^ 1}; }
  constexpr bool is_constant() const { return bits < 2; }
  auto operator<=>(const Condition&) const = default;
};

inline constexpr Condition kAlways{0};
inline constexpr Condition kNever{1};

// What something depends on: a bit for each coordinate, and some flags.
using Marks = uint64_t;

inline constexpr unsigned kFirstBlockAxis = 3;  // the axes of the thread's index come before
inline constexpr unsigned kFirstCounter = 6;    // then one for each loop round the current point
inline constexpr unsigned kMaxCoordinates = 32;
inline constexpr Marks kOfThread = 0b111;
inline constexpr Marks kOfBlock = kOfThread << kFirstBlockAxis;
inline constexpr Marks kCoordinates = (Marks{1} << kMaxCoordinates) - 1;
inline constexpr Marks kTrial = Marks{1} << 32;        // the counter of a loop whose trip count is yet to be guessed
inline constexpr Marks kData = Marks{1} << 33;         // what was read from memory, or is not followed
inline constexpr Marks kApproximate = Marks{1} << 34;  // not every value of its atoms need be possible
inline constexpr Marks kSelects = Marks{1} << 35;

struct Atom {
  enum class Kind : uint8_t {
    // Leaves. Each is some function of its arguments, with values in `range`; equal names mean the same function.
    Coordinate,  // `name` is its bit in Marks, plus kMaxCoordinates in the second thread of a pair
    Input,
    Contents,  // of an object, by offset and epoch; a third argument is the size of one that is a permutation
    Handle,
    Opaque,
    // The others are determined by their arguments.
    Floor,    // of the first over the second, which is positive
    Modulo,   // what that leaves
    Product,  // of single atoms, in order
    Select,
    Operation,  // of Code, on unsigned values; `name` has the Op and the width
  };
  Kind kind = Kind::Opaque;
  uint64_t name = 0;
  std::vector<Form> arguments;
  Condition condition;  // of a Select
  Range range;
  Marks marks = 0;
  uint32_t depth = 0;

  bool is_leaf() const { return kind <= Kind::Opaque; }
  Op op() const { return static_cast<Op>(name >> 8); }
  unsigned width() const { return name & 0xff; }
};

class Algebra {
 public:
  // A node of a condition: `then` if the test is at least 0.
  struct Decision {
    Condition literal;
    Condition then;
    Condition otherwise;
  };

  Algebra();
  Algebra(const Algebra&) = delete;
  Algebra& operator=(const Algebra&) = delete;

  const Atom& operator[](AtomId id) const { return atoms_[index(id)]; }
  std::span<const Summand> summands(Form form) const { return sums_[index(form.sum)].summands; }
  // Null unless the form is one atom and no more.
  const Atom* as_atom(Form form) const;
  Marks marks(Form form) const { return sums_[index(form.sum)].marks; }
  Marks marks(Condition condition) const { return nodes_[condition.bits / 2].marks; }
  uint32_t depth(Form form) const { return sums_[index(form.sum)].depth; }

  // Forms; see forms.cpp.
  Form of(AtomId atom, Int factor = 1) { return factor == 1 ? Form{0, alone_[index(atom)]} : sum_of({{atom, factor}}); }
  Form sum_of(std::vector<Summand> summands, Int constant = 0);
  Form leaf(Atom::Kind kind, uint64_t name, Range range, std::vector<Form> arguments = {}, Marks marks = 0);
  Form coordinate(unsigned bit, Range range, Marks marks = 0);
  Form add(Form a, Form b, Int factor_of_b = 1);
  Form subtract(Form a, Form b) { return add(a, b, -1); }
  Form scale(Form a, Int factor) { return add({}, a, factor); }
  Form multiply(Form a, Form b);
  // A divisor below 1 counts as 1.
  Form floor(Form a, Form divisor);
  Form modulo(Form a, Form divisor);
  Form select(Condition condition, Form then, Form otherwise);
  Form operation(Op op, unsigned width, Form a, Form b, Range range);
  // A simpler form with the same remainder by 2 to the `width`.
  Form reduce(Form form, unsigned width);
  // The same atom of other arguments.
  Form rebuild(const Atom& atom, std::vector<Form> arguments, Condition condition);
  // The form, less the selections that the guard decides.
  Form under(Condition guard, Form form);

  // Conditions; see conditions.cpp.
  Condition at_least_zero(Form form, Condition guard = kAlways);
  Condition at_most(Form a, Form b) { return at_least_zero(subtract(b, a)); }
  Condition less(Form a, Form b) { return !at_most(b, a); }
  Condition is_zero(Form form, Condition guard = kAlways);
  Condition equal(Form a, Form b) { return is_zero(subtract(a, b)); }
  Condition choose(Condition condition, Condition then, Condition otherwise);
  Condition both(Condition a, Condition b) { return choose(a, b, kNever); }
  Condition either(Condition a, Condition b) { return choose(a, kAlways, b); }
  // By Boolean structure alone.
  bool implies(Condition guard, Condition condition) { return both(guard, !condition) == kNever; }
  // A condition that is the same wherever `care` holds.
  Condition simplify(Condition condition, Condition care);
  Decision decision(Condition condition) const;
  // The form that is at least 0 just where the literal holds.
  Form form_of(Condition literal);
  // The literals that hold wherever the condition does, the newest first.
  const std::vector<Condition>& implied(Condition condition);
  std::vector<Condition> literals_in(Condition condition) const;

  // Ranges; see ranges.cpp.
  Range range(Form form) const { return sums_[index(form.sum)].range + Range{form.constant, form.constant}; }
  Range range(Form form, Condition guard);

 private:
  struct Sum {
    std::vector<Summand> summands;  // by atom
    Range range;
    Marks marks = 0;
    uint32_t depth = 0;
  };
  struct Node {
    uint32_t test = 0;  // in tests_; the nodes below have smaller ones
    Condition then;     // never negated
    Condition otherwise;
    Marks marks = 0;
  };
  using Triple = std::array<uint32_t, 3>;
  struct TripleHash {
    size_t operator()(const Triple& key) const { return mix(uint64_t{key[0]} << 32 | key[1], key[2]); }
  };
  struct Quotient {
    Form whole;
    Form rest;
  };

  Form intern(std::vector<Summand> summands, Int constant);
  Form make(Atom atom);
  Form product(AtomId a, AtomId b);
  Form at_least_one(Form form);
  Quotient divide(Form a, Int divisor);
  Int factor_that_splits(Form a, Int divisor, Quotient& parts);
  Condition node(uint32_t test, Condition then, Condition otherwise);
  uint32_t top(Condition condition) const { return nodes_[condition.bits / 2].test; }
  std::pair<Condition, Condition> cofactors(Condition condition, uint32_t test) const;
  Range narrowed(std::span<const Summand> parts, Condition guard, unsigned effort);
  Range narrowed(AtomId id, Condition guard);

  std::deque<Atom> atoms_;
  std::vector<SumId> alone_;  // by atom
  std::deque<Sum> sums_;
  std::unordered_multimap<uint64_t, AtomId> atom_table_;
  std::unordered_multimap<uint64_t, SumId> sum_table_;
  std::vector<std::pair<Form, Condition>> tests_;  // each with its literal
  std::map<Form, uint32_t> test_table_;
  std::vector<Node> nodes_;
  std::unordered_map<Triple, uint32_t, TripleHash> node_table_;
  std::unordered_map<Triple, Condition, TripleHash> choices_;
  std::unordered_map<Triple, Condition, TripleHash> simplified_;
  std::unordered_map<uint32_t, std::vector<Condition>> implied_;
  std::unordered_map<Triple, Range, TripleHash> ranges_;
};

}  // namespace gpubmc::summary
