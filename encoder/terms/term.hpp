// Bit-vector terms. They are hash-consed, fold as they are built, and carry a range and known low bits, so that most
// questions about an unrolled kernel are answered before there is a solver to ask.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/ir/arithmetic.hpp"

namespace gpubmc::encoder {

enum class TermId : uint32_t {};

// A node plus a constant, wrapping. Constants have no node and so never enter the table; `base + 1` costs none either;
// and at width 1, where terms are the Booleans, adding 1 is negation. Width 0 is no term at all.
struct Term {
  uint64_t addend = 0;
  TermId node{};
  uint8_t width = 0;

  static constexpr Term constant(uint64_t value, unsigned width) {
    return {value & mask_of(width), TermId{}, static_cast<uint8_t>(width)};
  }
  constexpr bool exists() const { return width != 0; }
  constexpr bool is_constant() const { return node == TermId{}; }
  constexpr Term plus(uint64_t amount) const { return {(addend + amount) & mask_of(width), node, width}; }
  constexpr Term base() const { return {0, node, width}; }
  constexpr Term operator!() const { return plus(1); }
  auto operator<=>(const Term&) const = default;
};

inline constexpr Term kTrue = Term::constant(1, 1);
inline constexpr Term kFalse = Term::constant(0, 1);

constexpr Term truth(bool value) { return value ? kTrue : kFalse; }

struct TermHash {
  size_t operator()(const Term& term) const { return mix(term.addend, uint64_t{index(term.node)} << 8 | term.width); }
};

// What every value of a term satisfies: read as signed it lies in [low, high], and its last `known` bits are `bits`.
struct Facts {
  int64_t low = 0;
  int64_t high = 0;
  uint64_t bits = 0;
  uint8_t known = 0;

  static Facts any(unsigned width) {
    return {to_signed(uint64_t{1} << (width - 1), width), static_cast<int64_t>(mask_of(width) >> 1)};
  }
  unsigned trailing_zeros() const;
};

struct TermNode {
  enum class Kind : uint8_t {
    Operation,  // `op` of the arguments. Float is uninterpreted, and `payload` says which
    Variable,   // at most its one argument, a constant
    Extract,    // from bit `payload` up
    Concat,     // high part, low part
    // What object `payload` held at the offset given by the first argument, before anything was written. If it has a
    // Pattern, this is the ordinal of one element, the second argument is its largest, and the third says if it is
    // distinct.
    Initial,
    Deferred,  // equal to a term that is built only if a solver needs it
  };
  Kind kind = Kind::Operation;
  Op op = Op::Move;
  uint8_t width = 0;
  uint32_t payload = 0;
  std::array<Term, 3> arguments{};
  Facts facts;

  bool is(Op wanted) const { return kind == Kind::Operation && op == wanted; }
  FloatOperation floating() const;
  bool reads_pattern() const { return kind == Kind::Initial && arguments[1].exists(); }
  bool reads_permutation() const { return kind == Kind::Initial && arguments[2] == kTrue; }
  // Of the permutation that it reads.
  uint64_t last_offset() const { return arguments[1].addend * (width / 8); }
};

class Terms {
 public:
  Terms();
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;

  const TermNode& operator[](Term term) const { return nodes_[index(term.node)]; }
  size_t size() const { return nodes_.size(); }
  bool is_variable(Term term) const {
    return !term.is_constant() && term.addend == 0 && (*this)[term].kind == TermNode::Kind::Variable;
  }
  Facts facts(Term term) const;
  // Of the values that it has when the guard holds.
  Facts facts(Term term, Term guard) const;

  Term variable(unsigned width, uint64_t at_most = UINT64_MAX);
  // One variable for each width and list of keys.
  Term unspecified(unsigned width, std::vector<Term> keys);
  Term initial(ObjectId object, Term offset, unsigned width);
  // The offset must be a multiple of the element's size, whether or not the read is made.
  Term ordinal(ObjectId object, Term offset, Term largest, bool is_distinct);
  bool has_permutation() const { return has_permutation_; }
  Term deferred(unsigned width, std::function<Term()> build);
  Term definition(Term deferred);

  // Any pure operation but Float; `width` is the result's.
  Term apply(Op op, unsigned width, Term a, Term b = {}, Term c = {});
  Term apply(Op op, Term a, Term b) { return apply(op, result_width(op, a.width), a, b); }
  Term floating(FloatOperation operation, unsigned width, std::span<const Term> operands);
  Term updated(const Instruction& update, Term old, Term operand);
  Term passes(const Instruction& test, Term word, Term phase);
  Term select(Term condition, Term then, Term otherwise);
  Term equal(Term a, Term b);
  Term extract(Term term, unsigned from, unsigned width);
  Term concat(Term high, Term low);
  Term resize(Term term, unsigned width) { return apply(width < term.width ? Op::Trunc : Op::ZExt, width, term); }

  // A guard is a chain of conjunctions, so what a path has already decided can be looked up in it.
  Term both(Term guard, Term condition);
  Term either(Term a, Term b);
  // Incomplete: false means that it is not plain to see.
  bool implies(Term guard, Term condition) const;
  // The term, less the selections that the guard decides.
  Term under(Term guard, Term term) const;
  // The few constants that a term selects among, each with its condition; empty if it is anything else.
  std::vector<std::pair<Term, uint64_t>> cases(Term term);

 private:
  struct Slot {
    TermId node{};
    uint32_t hash = 0;
  };

  Slot& slot_for(const TermNode& node, uint32_t hash);
  void grow_table();
  const TermNode* match(Term term, Op op) const;
  Term make(TermNode node);
  Term make(Op op, unsigned width, Term a, Term b = {}, Term c = {});
  Facts infer(const TermNode& node) const;
  Facts narrowed(Term term, std::span<const Term> comparisons, unsigned depth) const;
  Term add(Term a, Term b);
  Term multiply(Term a, Term b);
  Term divide(Op op, Term a, Term b);
  Term bitwise(Op op, Term a, Term b);
  Term shift(Op op, Term a, Term b);
  Term less(Op op, Term a, Term b);
  Term extend(Op op, Term a, unsigned width);
  Term count_ones(Term bits);
  Term stepped(Term word, Term step);
  Term split_address(Op op, Term address);
  std::optional<Term> distribute(Term choice, const std::function<Term(Term)>& map);
  Term compare_floats(FloatOperation operation, Term a, Term b);
  bool collect_cases(Term term, Term condition, int& budget, std::vector<std::pair<Term, uint64_t>>& found);

  std::deque<TermNode> nodes_;
  std::vector<Slot> table_;  // open addressing: with a node for each entry, the table took a third of all unrolling
  std::deque<std::pair<std::function<Term()>, Term>> deferred_;
  std::map<std::pair<unsigned, std::vector<Term>>, Term> unspecified_;
  std::unordered_map<Term, Term, TermHash> split_;  // the halves of choices between addresses
  bool has_permutation_ = false;
};

}  // namespace gpubmc::encoder
