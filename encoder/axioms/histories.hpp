// Reads the order of a location out of a model, and holds the model to the cubic clauses that the formula may lack.
#pragma once

#include "encoder/axioms/communication.hpp"

namespace gpubmc::encoder {

// Adds to the formula some of the clauses that the model breaks. The histories mean nothing if it added any.
std::vector<History> checked_histories(EncodingContext& encoding, Communication& communication,
                                       const Location& location, Valuation& model);

}  // namespace gpubmc::encoder
