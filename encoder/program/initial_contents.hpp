// What an object holds before anything is written.
#pragma once

#include "core/execution/thresholds.hpp"
#include "core/ir/pattern.hpp"
#include "encoder/program/extent.hpp"

namespace gpubmc::encoder {

struct InitialContents {
  ObjectId object{};
  bool unknown = false;
  std::span<const uint8_t> bytes;  // the rest are zero
  // Up to this many alternatives a read is spelt out at once, which keeps its range and its pointers in sight.
  uint32_t max_alternatives = Thresholds{}.alternatives_per_read;
  const Pattern* pattern = nullptr;

  Term read(Terms& terms, const Extent& extent) const;
};

}  // namespace gpubmc::encoder
