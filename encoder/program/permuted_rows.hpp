// Part of the reduction `affine`: offsets of the form `origin + stride * table[k] + column`, where the table is a
// permutation, k is a constant within it, the access ends within its row, and no product wraps. Two such accesses with
// one origin and stride overlap just if they would with the identity as the table.
#pragma once

#include "encoder/program/program.hpp"

namespace gpubmc::encoder {

struct PermutedPlace {
  ObjectId table{};
  int64_t stride = 0;
  int64_t origin = 0;
  int64_t position = 0;  // stride * k + column
};

std::unordered_map<NodeId, PermutedPlace> places_in_permuted_rows(const Program& program);

}  // namespace gpubmc::encoder
