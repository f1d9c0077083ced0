#include "solver/protocol/skeleton/bytes.hpp"

#include <algorithm>

namespace gpubmc::protocol {
namespace {

// Further accesses at unknown addresses count as all the bytes of their ranges.
constexpr size_t kMaxStrided = 64;

}  // namespace

encoder::ByteRange bytes_of(const encoder::Node& node) {
  return node.kind == encoder::Node::Kind::Free ? encoder::ByteRange::everything() : node.extent.range;
}

Bytes::Strided Bytes::strided(const encoder::Terms& terms, const encoder::Node& node) {
  const auto [first, last] = bytes_of(node);
  if (node.kind == encoder::Node::Kind::Free) return {first, last, 0, 0, 1};
  const encoder::Facts facts = terms.facts(node.extent.offset);
  return {first, last, facts.bits, facts.known, node.extent.size};
}

void Bytes::add(const encoder::Terms& terms, const encoder::Node& node) {
  if (node.extent.offset.is_constant() || moving_.size() == kMaxStrided) return fixed_.add(bytes_of(node));
  moving_.insert(strided(terms, node));
}

bool Bytes::meet(const encoder::Terms& terms, const encoder::Node& node) const {
  if (fixed_.meets(bytes_of(node))) return true;
  if (moving_.empty()) return false;
  const Strided own = strided(terms, node);
  return std::ranges::any_of(moving_, [&](const Strided& other) {
    const uint64_t mask = mask_of(std::min(own.known, other.known));
    return own.first <= other.last && other.first <= own.last &&
           (((other.bits - own.bits) & mask) < own.size || ((own.bits - other.bits) & mask) < other.size);
  });
}

}  // namespace gpubmc::protocol
