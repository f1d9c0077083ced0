// The operations of Code, and one table of their traits. Nothing else depends on the order of the enumeration, so a new
// operation needs a row here, a rule in code.cpp for the widths of its operands, and its meaning in each engine.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpubmc {

// Each comment lists the operands, then the results after the arrow.
// clang-format off
enum class Op : uint8_t {
  // Pure and total. Division by zero and over-long shifts are as in SMT-LIB.
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr,  // a b -> value, all of one width
  Eq, Ne, Ult, Ule, Slt, Sle,                                            // a b -> 1 bit
  ZExt, SExt, Trunc, Move,                                               // a -> value
  Select,    // condition a b -> value
  Popcount,  // a -> how many of its 32 or 64 bits are set, in that width
  Address,   // object offset -> address
  ObjectOf,  // address -> object
  OffsetOf,  // address -> offset
  Float,     // up to three -> value; see `floating`

  // What a thread knows of itself.
  Position,  // -> 32 bits; see `position` and `axis`
  Shared,    // -> object: this block's copy of Code::shared[`slot`]
  InBlock,   // object rank (32 bits) -> the same shared variable in that block of the cluster; else object 0
  RankOf,    // object -> 32 bits: 1 more than the rank of the block of this cluster whose shared memory it is; else 0
  Unknown,   // low span -> any of low, low + 1, ..., low + span, wrapping; named by `variable` if it is an input
  // low span keys... -> what an operation gives whose result no document fixes, such as a division by zero: `low` if
  // `span` is 0, else any value. `span` is 0 or all ones. Threads that pass the same keys get the same value.
  Unspecified,
  SetScope,  // sets the ambient scope to `access.scope`
  SetBlock,  // number (32 bits): moves a host thread to that block
  SetDevice, // number (32 bits): moves a host thread to that device

  // Memory. Values are 8, 16, 32 or 64 bits wide, little-endian; see `access`.
  Load,             // object offset -> value
  Store,            // object offset value
  Update,           // object offset operand -> old value; an atomic read-modify-write, see `update`
  CompareExchange,  // object offset expected desired -> old value, succeeded
  // object offset phase (32 bits) -> passed, the barrier is live (1 bit each). An atomic load of a split barrier; see
  // phases.hpp. If it does not pass it is relaxed, and synchronises with nothing.
  Test,
  Fence,            // see `access`: order, scope and spaces
  ProxyFence,       // between the generic and the async proxy, for `access.spaces`
  Allocate,         // size (64 bits) -> object; see `storage`, `zeroed`, `allocator`, `home` and `variable`
  Free,             // object offset; see `allocator`

  // Threads. A handle is 64 bits.
  Barrier,  // see Participants and Exchange; `access.spaces` says what it orders
  Call,     // callee's object, arguments... -> results...
  Spawn,    // function's object, arguments... -> handle; starts a host thread
  Launch,   // kernel's object, grid x y z, block x y z, shared bytes, device, whether it is cooperative, cluster
            // x y z, predecessor (32 bits each), arguments... -> handle
  Issue,    // function's object, arguments...; starts an agent of the kind `agent`. See agents.hpp
  Commit,   // closes a group of `queue`
  Await,    // pending groups (32 bits); waits for the agents of `queue` that `awaited` says
  Join,     // handle; waits until the thread, or every thread and agent of the grid, has exited
};
// clang-format on

inline constexpr size_t kLaunchOperands = 14;  // those before the kernel's arguments

enum class OpKind : uint8_t {
  // Pure: the result is a function of the operands.
  Arithmetic,  // two operands and a result, all of one width
  Comparison,
  Cast,
  OtherPure,
  // The others.
  Query,       // only yields a value, which is the same whenever the thread asks
  Local,       // changes nothing that another thread can see yet
  Access,      // reads or writes memory
  Invocation,  // runs a function, and passes it the operands that follow the steering ones
  Visible,     // any other that concerns further threads
};

// Whether executing it keeps the iteration of a loop from being idle; see Loop.
enum class Effect : uint8_t { Never, Sometimes, Always };

struct OpTraits {
  Op op{};
  std::string_view name;
  OpKind kind{};
  // How many leading operands say where it acts or with whom (an address, a callee, a launch's shape), as opposed to
  // the data that it passes on.
  uint8_t steering = 0;
  Effect effect = Effect::Never;
};

inline constexpr std::array kOpTraits{
    OpTraits{Op::Add, "add", OpKind::Arithmetic},
    OpTraits{Op::Sub, "sub", OpKind::Arithmetic},
    OpTraits{Op::Mul, "mul", OpKind::Arithmetic},
    OpTraits{Op::UDiv, "udiv", OpKind::Arithmetic},
    OpTraits{Op::SDiv, "sdiv", OpKind::Arithmetic},
    OpTraits{Op::URem, "urem", OpKind::Arithmetic},
    OpTraits{Op::SRem, "srem", OpKind::Arithmetic},
    OpTraits{Op::And, "and", OpKind::Arithmetic},
    OpTraits{Op::Or, "or", OpKind::Arithmetic},
    OpTraits{Op::Xor, "xor", OpKind::Arithmetic},
    OpTraits{Op::Shl, "shl", OpKind::Arithmetic},
    OpTraits{Op::LShr, "lshr", OpKind::Arithmetic},
    OpTraits{Op::AShr, "ashr", OpKind::Arithmetic},
    OpTraits{Op::Eq, "eq", OpKind::Comparison},
    OpTraits{Op::Ne, "ne", OpKind::Comparison},
    OpTraits{Op::Ult, "ult", OpKind::Comparison},
    OpTraits{Op::Ule, "ule", OpKind::Comparison},
    OpTraits{Op::Slt, "slt", OpKind::Comparison},
    OpTraits{Op::Sle, "sle", OpKind::Comparison},
    OpTraits{Op::ZExt, "zext", OpKind::Cast},
    OpTraits{Op::SExt, "sext", OpKind::Cast},
    OpTraits{Op::Trunc, "trunc", OpKind::Cast},
    OpTraits{Op::Move, "move", OpKind::Cast},
    OpTraits{Op::Select, "select", OpKind::OtherPure},
    OpTraits{Op::Popcount, "popcount", OpKind::OtherPure},
    OpTraits{Op::Address, "address", OpKind::OtherPure},
    OpTraits{Op::ObjectOf, "object_of", OpKind::OtherPure},
    OpTraits{Op::OffsetOf, "offset_of", OpKind::OtherPure},
    OpTraits{Op::Float, "float", OpKind::OtherPure},
    OpTraits{Op::Position, "position", OpKind::Query},
    OpTraits{Op::Shared, "shared", OpKind::Query},
    OpTraits{Op::InBlock, "in_block", OpKind::Query, 2},
    OpTraits{Op::RankOf, "rank_of", OpKind::Query, 1},
    OpTraits{Op::Unknown, "unknown", OpKind::Local},
    OpTraits{Op::Unspecified, "unspecified", OpKind::Query},
    OpTraits{Op::SetScope, "set_scope", OpKind::Local},
    OpTraits{Op::SetBlock, "set_block", OpKind::Local, 1},
    OpTraits{Op::SetDevice, "set_device", OpKind::Local, 1},
    OpTraits{Op::Load, "load", OpKind::Access, 2},
    OpTraits{Op::Store, "store", OpKind::Access, 2, Effect::Always},
    OpTraits{Op::Update, "update", OpKind::Access, 2, Effect::Sometimes},
    OpTraits{Op::CompareExchange, "compare_exchange", OpKind::Access, 2, Effect::Sometimes},
    OpTraits{Op::Test, "test", OpKind::Access, 2},
    OpTraits{Op::Fence, "fence", OpKind::Visible},
    OpTraits{Op::ProxyFence, "proxy_fence", OpKind::Visible},
    OpTraits{Op::Allocate, "allocate", OpKind::Local, 1},
    OpTraits{Op::Free, "free", OpKind::Visible, 2, Effect::Always},
    OpTraits{Op::Barrier, "barrier", OpKind::Visible, 3, Effect::Always},
    OpTraits{Op::Call, "call", OpKind::Invocation, 1, Effect::Sometimes},
    OpTraits{Op::Spawn, "spawn", OpKind::Invocation, 1, Effect::Always},
    OpTraits{Op::Launch, "launch", OpKind::Invocation, kLaunchOperands, Effect::Always},
    OpTraits{Op::Issue, "issue", OpKind::Invocation, 1, Effect::Always},
    OpTraits{Op::Commit, "commit", OpKind::Local, 0, Effect::Always},
    OpTraits{Op::Await, "await", OpKind::Visible, 1, Effect::Always},
    OpTraits{Op::Join, "join", OpKind::Visible, 1, Effect::Always},
};

static_assert(
    [] {
      for (size_t at = 0; at < kOpTraits.size(); ++at) {
        if (kOpTraits[at].op != static_cast<Op>(at)) return false;
      }
      return kOpTraits.back().op == Op::Join;
    }(),
    "each operation has its row, in order");

constexpr const OpTraits& traits(Op op) { return kOpTraits[static_cast<size_t>(op)]; }
constexpr std::string_view name(Op op) { return traits(op).name; }

constexpr bool is_arithmetic(Op op) { return traits(op).kind == OpKind::Arithmetic; }
constexpr bool is_comparison(Op op) { return traits(op).kind == OpKind::Comparison; }
constexpr bool is_cast(Op op) { return traits(op).kind == OpKind::Cast; }
constexpr bool is_pure(Op op) { return traits(op).kind <= OpKind::OtherPure; }
// Leaving it out changes nothing if its result is not used.
constexpr bool only_yields_value(Op op) { return is_pure(op) || traits(op).kind == OpKind::Query; }
constexpr bool is_access(Op op) { return traits(op).kind == OpKind::Access; }
constexpr bool only_reads(Op op) { return op == Op::Load || op == Op::Test; }
constexpr bool is_invocation(Op op) { return traits(op).kind == OpKind::Invocation; }
constexpr bool may_concern_other_threads(Op op) {
  return is_access(op) || is_invocation(op) || traits(op).kind == OpKind::Visible;
}

// Of arithmetic or a comparison on operands of this width.
constexpr unsigned result_width(Op op, unsigned operand_width) { return is_comparison(op) ? 1 : operand_width; }

}  // namespace gpubmc
