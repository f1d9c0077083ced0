// The words of scoped RC11: orders, scopes, address spaces, and where a thread sits among the scopes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpubmc {

enum class Order : uint8_t { Plain, Relaxed, Acquire, Release, AcqRel, SeqCst };

constexpr bool is_atomic(Order order) { return order != Order::Plain; }
constexpr bool acquires(Order order) { return order == Order::Acquire || order >= Order::AcqRel; }
constexpr bool releases(Order order) { return order >= Order::Release; }

// The part of a memory order that a lone read, or a lone write, can have.
constexpr Order read_order(Order order) {
  if (order == Order::Release) return Order::Relaxed;
  return order == Order::AcqRel ? Order::Acquire : order;
}

constexpr Order write_order(Order order) {
  if (order == Order::Acquire) return Order::Relaxed;
  return order == Order::AcqRel ? Order::Release : order;
}

// Ambient occurs only in Code: it stands for the scope that the thread last set with Op::SetScope.
enum class Scope : uint8_t { Warp, Block, Cluster, Device, System, Ambient };

// Shared is a block's own memory, which OpenCL calls local. All other memory is Global.
// Each space has a happens-before of its own, made of
// the fences and barriers that name it.
enum class Space : uint8_t { Global, Shared };
inline constexpr std::array kSpaces{Space::Global, Space::Shared};

enum class Spaces : uint8_t { None = 0, Global = 1, Shared = 2, All = 3 };

constexpr bool names(Spaces spaces, Space space) {
  return (static_cast<unsigned>(spaces) >> static_cast<unsigned>(space) & 1) != 0;
}
constexpr Spaces operator&(Spaces a, Spaces b) {
  return static_cast<Spaces>(static_cast<unsigned>(a) & static_cast<unsigned>(b));
}
constexpr Spaces operator|(Spaces a, Spaces b) {
  return static_cast<Spaces>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

constexpr Spaces only(Space space) { return space == Space::Shared ? Spaces::Shared : Spaces::Global; }

// The spaces whose `hb` gains an `sw` edge that passes through a location in `through`, given those that both its ends
// name. Ends that do not name the location's own space do not synchronise through it at all.
constexpr Spaces synchronised(Spaces ends, Space through) { return names(ends, through) ? ends : Spaces::None; }

inline constexpr uint32_t kHostDevice = UINT32_MAX;

// In a grid, `block` and `warp` are the ids of their first threads. A host thread is a warp of its own.
struct Place {
  uint32_t device = 0;
  uint32_t block = 0;
  uint32_t warp = 0;
  uint32_t cluster = 0;  // its first thread too; 0 if the block is alone in it
  auto operator<=>(const Place&) const = default;
};

// The narrowest scope that holds both threads.
constexpr Scope distance(const Place& a, const Place& b) {
  if (a.device != b.device) return Scope::System;
  if (a.block != b.block) return a.cluster != 0 && a.cluster == b.cluster ? Scope::Cluster : Scope::Device;
  return a.warp == b.warp ? Scope::Warp : Scope::Block;
}

// Equal for two threads exactly if the scope of one holds the other.
constexpr Place unit_of(Scope scope, const Place& place) {
  if (scope == Scope::Cluster && place.cluster != 0) return {.device = place.device, .cluster = place.cluster};
  return {scope < Scope::System ? place.device : 0, scope < Scope::Device ? place.block : 0,
          scope < Scope::Block ? place.warp : 0};
}

// `incl`: the scope of each contains the thread of the other.
constexpr bool inclusive(Scope first, const Place& at_first, Scope second, const Place& at_second) {
  const Scope needed = distance(at_first, at_second);
  return first >= needed && second >= needed;
}

constexpr std::string_view name(Order order) {
  return std::array{"plain", "relaxed", "acquire", "release", "acq_rel", "seq_cst"}[static_cast<size_t>(order)];
}
constexpr std::string_view name(Scope scope) {
  return std::array{"warp", "block", "cluster", "device", "system", "ambient"}[static_cast<size_t>(scope)];
}

}  // namespace gpubmc
