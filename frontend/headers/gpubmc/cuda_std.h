// What cuda::std does not declare itself is looked up in std.
#pragma once

namespace cuda {
namespace std {
using namespace ::std;
}
}  // namespace cuda
