// The branches of a file's #if directives, and which builds compile them. gpubmc compiles a file once, but the patch
// is for the user's own compiler, which defines no __GPUBMC__ and also compiles the file for the host.
#pragma once

#include <set>

#include "repair/macros.hpp"

namespace gpubmc::repair {

struct Branch {
  size_t begin = 0;      // after the line of its directive
  size_t end = 0;        // of the next directive
  size_t group_end = 0;  // after the line of the #endif
  // The directives of its group, from the #if to its own.
  std::vector<const Directive*> tests;

  // Text that is inserted just before the next directive is inside too.
  bool contains(size_t offset) const { return begin <= offset && offset <= end; }
};

// An inner branch comes before the one round it.
std::vector<Branch> branches_of(const Text& text);

// Whether the host's compiler leaves it out, as under `#ifdef __CUDA_ARCH__`.
bool is_device_only(const Branch& branch);

// Whether one of these macros may decide if it is compiled.
bool depends_on(const Branch& branch, const std::set<std::string_view>& names, const Macros& macros);

}  // namespace gpubmc::repair
