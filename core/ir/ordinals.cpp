#include "core/ir/ordinals.hpp"

namespace gpubmc {

Ordinals::Ordinals(const Pattern& pattern, ObjectId object,
                   const std::map<std::pair<ObjectId, int64_t>, uint8_t>& chosen)
    : pattern_(pattern) {
  std::map<uint64_t, uint64_t> named;
  for (auto byte = chosen.lower_bound({object, INT64_MIN}); byte != chosen.end() && byte->first.first == object;
       ++byte) {
    const int64_t offset = byte->first.second;
    named[index_in(pattern, offset)] |= uint64_t{byte->second} << 8 * (offset - pattern.start_of(offset));
  }
  for (const auto& [element, ordinal] : named) {
    if (ordinal > pattern.span) continue;
    if (pattern.kind == Pattern::Kind::Distinct &&
        (element > pattern.span || !by_ordinal_.emplace(ordinal, element).second))
      continue;
    by_index_.emplace(element, ordinal);
  }
}

uint64_t Ordinals::at(int64_t offset) const {
  uint64_t element = index_in(pattern_, offset);
  if (pattern_.kind == Pattern::Kind::Iota) return element;
  if (const auto known = by_index_.find(element); known != by_index_.end()) return known->second;
  if (pattern_.kind == Pattern::Kind::Range || element > pattern_.span) return 0;
  // The chosen ordinals form cycles and chains. A chain ends at this element, which closes it by taking its start.
  for (auto taken = by_ordinal_.find(element); taken != by_ordinal_.end(); taken = by_ordinal_.find(element))
    element = taken->second;
  return element;
}

}  // namespace gpubmc
