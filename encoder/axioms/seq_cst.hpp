// The seq_cst axiom: psc ∩ incl is acyclic, where
//
//   scb = po ∪ (po∖loc); hb; (po∖loc) ∪ (hb ∩ loc) ∪ co ∪ rb
//   psc = ([sc] ∪ [F sc]; hb?); scb; ([sc] ∪ hb?; [F sc])  ∪  [F sc]; (hb ∪ hb; eco; hb); [F sc]
#pragma once

#include "encoder/axioms/relations.hpp"

namespace gpubmc::encoder {

void require_seq_cst(Relations& relations);

}  // namespace gpubmc::encoder
