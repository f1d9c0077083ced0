// Tiny kernels, on which the engines under PTX's model are held against an enumeration of its axioms. The enumeration
// works on this form of the program, and shares no code with the product.
#pragma once

#include "tests/fuzz/checks.hpp"

namespace gpubmc::fuzz {

inline constexpr unsigned kPtxLocations = 3;

// A command that reads has a register, named by the command's position in its thread. It is 0 if it is skipped.
struct PtxCommand {
  enum class Kind : uint8_t { Nothing, Load, Spin, Store, Add, Reduce, Exchange, CompareExchange, Fence, Barrier };
  Kind kind = Kind::Nothing;
  unsigned location = 0;
  Order order = Order::Plain;
  Scope scope = Scope::Device;
  uint32_t value = 1;               // what it writes or adds; a Spin waits for at least this
  uint32_t expected = 0;            // of a CompareExchange
  std::optional<size_t> addend;     // a register that is added to `value`
  std::optional<size_t> index;      // a register whose lowest bit is added to `location`, cyclically
  std::optional<size_t> condition;  // it runs only if this register holds `wanted`
  uint32_t wanted = 0;

  bool is_access() const { return kind >= Kind::Load && kind <= Kind::CompareExchange; }
  bool reads() const { return is_access() && kind != Kind::Store; }
  bool may_write() const { return is_access() && kind >= Kind::Store; }
  bool has_register() const { return reads() && kind != Kind::Reduce; }
};

struct PtxProgram {
  unsigned block_size = 1;
  // Either each has one Barrier, without a condition, or none has.
  std::vector<std::vector<PtxCommand>> threads;
};

// The registers of each thread in turn, then the locations.
struct PtxTruth {
  std::set<FinalState> states;
  std::set<FinalState> acyclic_states;  // of the executions that buffer no load
  FindingKinds kinds;
};

// The host asserts that not all these columns of the final state have these values, if there are any.
using PtxProbe = std::map<size_t, uint64_t>;

struct LoweredPtx {
  Code code;
  std::vector<Observed> observed;
};

PtxProgram generate_ptx(uint64_t seed);
PtxTruth enumerate(const PtxProgram& program);
LoweredPtx lower(const PtxProgram& program, const PtxProbe& probe);
std::string print(const PtxProgram& program);
std::optional<Mismatch> compare(const PtxProgram& program, uint64_t seed, const Settings& settings, Counts& counts);
PtxProgram shrink(PtxProgram program, const std::function<bool(const PtxProgram&)>& still_fails);

}  // namespace gpubmc::fuzz
