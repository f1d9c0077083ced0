// Part of the reduction `affine`: a matrix whose width is unknown. The offset `row * width + column` is a multiple of
// an unknown plus a constant. If each access's guard keeps it inside its row and nothing wraps, two of them overlap
// just when they would at any one width.
#pragma once

#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

struct RowPlace {
  Term unknown;
  int64_t position = 0;  // the offset in a matrix of very long rows
};

// For the accesses that have one.
std::unordered_map<NodeId, RowPlace> places_in_rows(const Program& program);

}  // namespace gpubmc::encoder
