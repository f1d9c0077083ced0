// That the elements of a `distinct` buffer differ. A solver is told so only of the pairs of reads that matter: all
// pairs would be quadratic, and finding a permutation that meets them all is a pigeonhole problem.
#pragma once

#include "encoder/terms/valuation.hpp"

namespace gpubmc::encoder {

// The reads of permutations that these terms rest on.
std::vector<Term> permutation_reads(Terms& terms, std::span<const Term> roots);
// Holds of any two reads of one permutation. It says nothing of a read outside the buffer, which is never made.
Term are_apart(Terms& terms, Term read, Term other);

struct Clashes {
  // Reads of two elements that a model gives one value.
  std::vector<std::pair<Term, Term>> pairs;
  // Every read has its value in the model, but for the second of each pair, which has one that is free.
  Term repair = kTrue;
};

// Of those `reads` that are of a permutation. The earlier ones keep their values.
Clashes clashes_in(Terms& terms, std::span<const Term> reads, Valuation& model);

}  // namespace gpubmc::encoder
