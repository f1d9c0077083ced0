// What host code is told of the device, as in a program that runs from `main`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gpubmc::frontend::concolic {

struct DeviceFacts {
  uint32_t capability = 0;  // 80 for sm_80
  uint32_t warp_size = 0;
  uint32_t block_depth = 0;
  uint32_t shared_bytes = 0;
  uint32_t opt_in_shared_bytes = 0;

  static uint64_t size_of_properties();
  // Up to 8 bytes of a cudaDeviceProp.
  uint64_t property(uint64_t offset, unsigned size) const;
  std::optional<uint64_t> attribute(uint64_t number) const;
  // A project may keep these in a table that another file fills in. The kernel was compiled for one warp size and one
  // architecture, so a variable that is named as one of them starts from that value.
  std::optional<uint64_t> by_name(std::string_view variable) const;
};

}  // namespace gpubmc::frontend::concolic
