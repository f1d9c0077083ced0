// What the host's way to a launch demands of the sizes that a range leaves open.
//
// An input that the launch does not show, such as the shape of a second tensor, can follow those sizes; at its sample's
// value it would hold them to theirs. So its tests are left out, which only adds launches. They stay if it also chooses
// among launches or indexes the host's memory, or if it is tied to an input that is shown and not open.
#pragma once

#include "scan/samples.hpp"

namespace gpubmc::scan {

struct HostPath {
  std::vector<Constraint> kept;
  std::vector<Constraint> left_out;
};

HostPath host_path(const Sample& sample, const Inputs& inputs, const Freedom& is_open);

}  // namespace gpubmc::scan
