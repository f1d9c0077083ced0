// PTX's `sc`: an acyclic order that relates every two inclusive seq_cst fences, and is part of `sw`.
#pragma once

#include "encoder/axioms/encoding_context.hpp"

namespace gpubmc::encoder {

// Its steps. Only the order between threads is a choice.
std::vector<Link> fence_order(EncodingContext& encoding);

inline bool is_seq_cst_fence(const Node& node) {
  return node.kind == Node::Kind::Fence && node.order() == Order::SeqCst;
}

}  // namespace gpubmc::encoder
