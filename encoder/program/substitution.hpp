// Rewrites terms with some variables replaced, simplifying as it goes.
#pragma once

#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

class Substitution {
 public:
  // All are replaced at once, and what is put in is not rewritten again.
  Substitution(Terms& terms, const std::vector<std::pair<Term, Term>>& replacements);

  Term operator()(Term term);
  void apply_to(Program& program);

 private:
  Term rebuild(Term term);

  Terms* terms_;
  TermId oldest_ = kNone<TermId>;  // older terms cannot contain any of the variables
  std::shared_ptr<std::unordered_map<TermId, Term>> results_ = std::make_shared<std::unordered_map<TermId, Term>>();
};

}  // namespace gpubmc::encoder
