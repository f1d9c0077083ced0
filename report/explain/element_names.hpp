// Names bytes of a variable as the source would: `pairs[0].value`, `left[3][2]`.
#pragma once

#include <optional>

#include "core/ir/source.hpp"

namespace gpubmc::report {

struct Element {
  std::string path;             // what follows the variable's name
  TypeId type = kNone<TypeId>;  // set only if the bytes are exactly one value of it
  // Set if the bytes are not the whole of `path`: where they start in it.
  std::optional<int64_t> part;
};

// The innermost member that holds all the bytes. An outermost array is indexed even beyond its bounds.
Element element_at(const SourceMap& source, TypeId type, int64_t offset, uint64_t size);

}  // namespace gpubmc::report
