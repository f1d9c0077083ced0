// Concolic values: each has its concrete bits, and a term that says how they follow from the inputs of a run.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/ir/arithmetic.hpp"

namespace gpubmc::frontend::concolic {

enum class InputId : uint32_t {};
enum class TermId : uint32_t {};

// Something that a run reads and nothing in it has written: a parameter, what that points to, or the result of a
// function that the file does not define.
struct Input {
  enum class Kind : uint8_t {
    Integer,
    Choice,    // a bool or an enumeration
    IsNull,    // of a pointer
    Contents,  // all elements of a buffer that a kernel reads
    Float,
  };
  std::string name;  // as the source would spell it
  Kind kind = Kind::Integer;
  unsigned width = 0;
  uint64_t usual = 0;
  bool describes_machine = false;  // no caller chooses it
  bool is_lost = false;            // the program computes it, in a loop that the run has cut short
  bool is_fact = false;            // its usual value is the one that the kernel was compiled for
};

// Inputs that are left out have their usual values.
using Assignment = std::map<InputId, uint64_t>;

// Gives an input the same id in every run.
class Inputs {
 public:
  // `scope` tells apart inputs of one name.
  InputId intern(Input input, uint64_t scope);
  const Input& operator[](InputId id) const { return inputs_[index(id)]; }
  uint64_t value(InputId id, const Assignment& assignment) const;

 private:
  std::vector<Input> inputs_;
  std::map<std::pair<std::string, uint64_t>, InputId> ids_;
};

struct Scalar {
  uint64_t bits = 0;
  TermId term = kNone<TermId>;  // none if it depends on no input

  bool is_symbolic() const { return term != kNone<TermId>; }
};

struct Term {
  enum class Kind : uint8_t {
    Constant,
    Input,
    Operation,
    Opaque,   // depends on its operands in a way that is not followed, such as through floating point
    Joined,   // the bits of the first operand, with those of the second above them
    Extract,  // `width` bits of the operand, from bit `detail`
  };
  Kind kind = Kind::Constant;
  Op op = Op::Move;
  uint8_t width = 0;
  uint32_t detail = 0;  // also the id of an input
  uint64_t bits = 0;    // in the run that made it
  std::array<TermId, 3> operands{kNone<TermId>, kNone<TermId>, kNone<TermId>};
};

// The terms of one run. Operands precede their users.
class Terms {
 public:
  const Term& operator[](TermId id) const { return terms_[index(id)]; }
  size_t size() const { return terms_.size(); }

  Scalar input(InputId id, unsigned width, uint64_t bits);
  // `from` is the width of the operands, less the condition of a Select.
  Scalar apply(Op op, unsigned width, unsigned from, Scalar a, Scalar b = {}, Scalar c = {});
  Scalar opaque(unsigned width, uint64_t bits, Scalar a, Scalar b = {});
  Scalar join(Scalar low, unsigned low_width, Scalar high, unsigned high_width);
  Scalar extract(Scalar whole, unsigned first_bit, unsigned width);

  // Not across an opaque term.
  bool follows_inputs(TermId id) const { return id != kNone<TermId> && follows_inputs_[index(id)]; }
  // The terms that `root` is made of, operands first.
  std::vector<TermId> cone(TermId root) const;
  std::set<InputId> inputs_of(Scalar value) const;
  // The input that the value is, but for changes of width.
  InputId plain_input(Scalar value) const;

 private:
  TermId term_of(Scalar value, unsigned width);
  Scalar add(const Term& term);

  std::vector<Term> terms_;
  std::vector<bool> follows_inputs_;
};

// The value of a term that is no input, given those of its operands.
uint64_t evaluate(const Terms& terms, const Term& term, const std::array<uint64_t, 3>& operands);

}  // namespace gpubmc::frontend::concolic
