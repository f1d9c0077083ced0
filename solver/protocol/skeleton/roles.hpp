// What each node of a Program is to a protocol. A *word* is a location whose values steer a thread or synchronise.
// All other memory is *data*, of which only races matter.
#pragma once

#include <stdexcept>

#include "core/execution/options.hpp"
#include "solver/protocol/skeleton/bytes.hpp"

namespace gpubmc::protocol {

// There is no proof by this method. It says nothing about the program.
struct Declined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Role : uint8_t { None, Data, Word, Fence, Stop };

struct NodeRole {
  Role role = Role::None;
  // An atomic access whose scope holds all threads that access its location atomically. Any other counts as plain.
  bool is_strong = false;
  Scope level = Scope::Warp;        // the narrowest scope that holds those threads
  bool can_race = false;            // some other access may conflict with it
  bool can_order = false;           // it names every space in which the program has accesses
  bool orders_fences = false;       // a seq_cst fence whose scope holds all other such
  uint64_t field = UINT64_MAX;      // the bits of its word that it reads and writes; see fields.hpp
  uint64_t kept_bits = UINT64_MAX;  // of what it writes; see there too
  const encoder::Stop* stop = nullptr;
};

struct Roles {
  Roles(const encoder::Program& program, const Options& options);

  const NodeRole& operator[](encoder::NodeId id) const { return of_nodes[index(id)]; }
  bool orders(const encoder::Link& link) const { return (link.spaces & spaces) == spaces; }

  std::vector<NodeRole> of_nodes;
  Spaces spaces = Spaces::None;  // of all accesses
};

}  // namespace gpubmc::protocol
