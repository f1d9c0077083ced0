#include "frontend/concolic/device_facts.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <cstring>
#include <string>

#include "frontend/headers/gpubmc/cuda_host_types.h"

namespace gpubmc::frontend::concolic {
namespace {

// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming,*-narrowing-conversions): the table of attributes has the names
cudaDeviceProp properties_of(const DeviceFacts& facts) {
  const uint32_t __gpubmc_capability = facts.capability;
  const uint32_t __gpubmc_warp_size = facts.warp_size;
  const uint32_t __gpubmc_block_depth = facts.block_depth;
  const uint32_t __gpubmc_shared_bytes = facts.shared_bytes;
  const uint32_t __gpubmc_opt_in_shared_bytes = facts.opt_in_shared_bytes;
  const bool __gpubmc_is_hip = false;
  const int device = 0;
  cudaDeviceProp properties{.totalGlobalMem = size_t{16} << 30};
#define SET_FIELD(name, number, field, value) properties.field = value;
  __GPUBMC_DEVICE_ATTRIBUTES(SET_FIELD)
  return properties;
}
// NOLINTEND(*-reserved-identifier,*-identifier-naming,*-narrowing-conversions)

}  // namespace

uint64_t DeviceFacts::size_of_properties() { return sizeof(cudaDeviceProp); }

uint64_t DeviceFacts::property(uint64_t offset, unsigned size) const {
  const cudaDeviceProp properties = properties_of(*this);
  uint64_t bits = 0;
  if (offset + size <= sizeof properties) std::memcpy(&bits, reinterpret_cast<const char*>(&properties) + offset, size);
  return bits;
}

std::optional<uint64_t> DeviceFacts::attribute(uint64_t number) const {
  const cudaDeviceProp properties = properties_of(*this);
#define GIVE_FIELD(name, wanted, field, value) \
  if (number == (wanted)) return properties.field;
  __GPUBMC_DEVICE_ATTRIBUTES(GIVE_FIELD)
  return std::nullopt;
}

std::optional<uint64_t> DeviceFacts::by_name(std::string_view variable) const {
  std::string name;
  for (const unsigned char c : variable.substr(variable.find_last_of(".>") + 1)) {
    if (c != '_') name += static_cast<char>(std::tolower(c));
  }
  if (name == "warpsize") return warp_size;
  if (name == "cc" || name == "cudaarch") return 10 * capability;
  return std::nullopt;
}

}  // namespace gpubmc::frontend::concolic
