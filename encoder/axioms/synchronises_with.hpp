// sw = [⊒rel]; ([F]; po)?; rs; (rf ∩ incl); [R atomic]; (po; [F])?; [⊒acq], between inclusive endpoints.
//
// It is given as paths, not pairs, which keeps it as small as `rf`. A path runs from the releasing event through
// relays, one for each write of the release sequence and each read of such a write, to the acquiring event.
#pragma once

#include "encoder/axioms/communication.hpp"

namespace gpubmc::encoder {

struct Synchronisation {
  // The vertices are the program's nodes, then the relays.
  struct Step {
    Vertex from = 0;
    Vertex to = 0;
    Term guard;
    Spaces spaces = Spaces::All;
  };
  std::vector<Step> steps;
  uint32_t relays = 0;
};

Synchronisation synchronises_with(EncodingContext& encoding, Communication& communication);

}  // namespace gpubmc::encoder
