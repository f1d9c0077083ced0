// Chooses the inputs that the host code leaves open, so that a small launch shows all that the kernel does: two blocks
// along each axis, two warps, three iterations of each loop, and rows that lie apart.
#pragma once

#include "frontend/compiled_file.hpp"
#include "scan/samples.hpp"

namespace gpubmc::scan {

// The integers that a caller chooses, by what they do in a launch.
struct Roles {
  std::vector<InputId> sizes;  // bound loops, guard accesses, or size the launch
  std::vector<InputId> block_sizes;
  std::vector<InputId> written_strides;  // only place accesses, of which one is a write
  std::vector<InputId> read_strides;
  std::vector<InputId> units;  // the host divides strides by them
  bool rests_on_lost_values = false;
};

Roles roles_in(const Sample& sample, const Inputs& inputs);

struct Sized {
  Sample sample;
  std::vector<Sample> variants;  // each reaches other code of the kernel
};

// `keeps_sizes` is for a start whose usual values are those of a real call: they only shrink.
Sized choose_sizes(Sampler& sampler, Sample sample, bool keeps_sizes = false);
inline constexpr uint64_t kLargestStride = uint64_t{1} << 30;
// The strides are made large enough for the sizes that the sample has, times `margin`.
Sample separate_rows(Sampler& sampler, Sample sample, uint64_t margin = 1);
// As small as it can be and still reach the same code.
Sample least_sizes(Sampler& sampler, Sample sample);
// For a kernel that nothing launches: the blocks that it may be meant for, the likeliest first.
std::vector<Sample> launches_implied(Sampler& sampler, size_t number, const frontend::SourceKernel::Instance& instance);

}  // namespace gpubmc::scan
