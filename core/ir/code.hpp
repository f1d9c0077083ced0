// Code: the one form that every input is lowered to and every engine reads. A function is a graph of basic blocks
// over registers of 1 to 64 bits. Registers may be assigned many times and start at 0. A pointer is two values, an
// object (32 bits) and a signed offset (64 bits), and becomes one 64-bit address only in memory or as an integer.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/ir/agents.hpp"
#include "core/ir/floating.hpp"
#include "core/ir/operations.hpp"
#include "core/ir/orders_and_scopes.hpp"
#include "core/ir/pattern.hpp"
#include "core/ir/phases.hpp"
#include "core/ir/source.hpp"
#include "core/support/ids.hpp"

namespace gpubmc {

inline constexpr unsigned kObjectWidth = 32;
inline constexpr size_t kMaxCallDepth = 2000;  // a thread whose calls nest deeper has reached a bound

struct Operand {
  uint64_t bits = 0;  // the constant, zero-extended, or the register's index
  uint8_t width = 0;
  bool is_register = false;

  static constexpr Operand constant(uint64_t value, unsigned width) {
    return {width >= 64 ? value : value & ((uint64_t{1} << width) - 1), static_cast<uint8_t>(width), false};
  }
  static constexpr Operand of(Reg reg, unsigned width) { return {index(reg), static_cast<uint8_t>(width), true}; }
  static constexpr Operand of(ObjectId object) { return constant(index(object), kObjectWidth); }
  constexpr Reg reg() const { return make_id<Reg>(bits); }
  bool operator==(const Operand&) const = default;
};

// clang-format off
enum class Update : uint8_t {
  Exchange, Add, Sub, And, Or, Xor, Nand, SMin, SMax, UMin, UMax,
  Inc, Dec,  // CUDA's wrapping atomicInc and atomicDec
  Float,     // `floating` applied to the old value and the operand
  Phase,     // a step of a split barrier; see phases.hpp
};
// clang-format on

// GridNumber differs between any two launches, and means nothing more. Cooperative is 1 or 0. Predecessor is the
// handle of what a dependent launch may overlap, or 0.
enum class Position : uint8_t {
  ThreadIndex,
  BlockIndex,
  BlockSize,
  GridSize,
  GridNumber,
  Device,
  Cooperative,
  ClusterSize,
  Predecessor
};

// Who takes part in a barrier. A Barrier has five operands: three that name it (64 bits each, 0 where unused), then the
// `value` that it offers and a `lane`, for the exchange. Threads meet only under one name, and at an aligned barrier
// only at one instance. A `form` is any number that tells barriers apart, such as the mode of a shuffle.
enum class Participants : uint8_t {
  Block,    // 0 form: the whole block
  Warp,     // mask form: those lanes of the warp
  Counted,  // object offset count: any `count` threads that name this address. It is never aligned
};

// What a barrier hands to its members, as its result.
enum class Exchange : uint8_t {
  None,
  Count,    // how many members passed a `value` other than 0
  Ballot,   // a bit for each lane that did
  Shuffle,  // the `value` of the member in `lane`; unknown when there is none
  Elect,    // 1 bit, set in one unspecified member
};

enum class Storage : uint8_t { Global, Constant, Function, Shared, Stack, Heap };

constexpr Space space_of(Storage storage) { return storage == Storage::Shared ? Space::Shared : Space::Global; }

// Which threads can reach an object at all.
struct Home {
  enum class Kind : uint8_t {
    Anywhere,  // pinned and managed memory, and all of a program that has one side
    Host,
    Device,
    Nowhere,  // the host's symbol for a variable of the devices
    Caller,   // only in an Allocate: wherever its thread runs
  };
  Kind kind = Kind::Anywhere;
  uint8_t device = 0;
};

// Memory on the heap must be freed by the family of functions that allocated it. Runtime is CUDA's.
enum class Allocator : uint8_t { Malloc, New, NewArray, Runtime };

// PTX's state spaces, as a set. They decide only which instructions may touch an object.
enum class StateSpaces : uint8_t {
  Global = 1,
  Shared = 2,
  GlobalOrShared = 3,
  Local = 4,
  Constant = 8,
  GlobalOrConstant = 9,
  All = 15
};

constexpr bool overlap(StateSpaces a, StateSpaces b) {
  return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0;
}

struct AccessMode {
  Order order = Order::Plain;
  Order failure_order = Order::Relaxed;  // of a compare-exchange
  Scope scope = Scope::System;
  Spaces spaces = Spaces::All;   // of a fence or barrier
  uint16_t alignment = 1;        // a power of two that the offset must be a multiple of
  bool weak = false;             // a compare-exchange that may fail spuriously
  bool is_volatile = false;      // only for the wording of a report
  bool is_reduction = false;     // PTX `red`: its read synchronises with nothing
  bool is_non_coherent = false;  // PTX `ld.global.nc`: it must happen before its own launch's writes to the location
  bool stays_in_space = false;   // an OpenCL atomic below seq_cst, which synchronises only its location's space
  bool is_unrestricted = false;  // by a copy engine, or by a kernel that was granted access: any Home will do
  bool needs_own_block = false;  // shared memory of another block is a fault, even within the cluster
  // Of a warp's agent: any lane may make it, so it must be ordered for each. Two such of one warp never race.
  bool by_any_lane = false;
  bool allows_equal = false;  // of a thread's Store: it has no race with another such of the same extent and value
  BarrierUse barrier_use = BarrierUse::None;
  StateSpaces state_spaces = StateSpaces::All;  // on a device, an object in any other is a fault

  // The spaces that an access to a location in `own` names, as a fence names its `spaces`.
  Spaces spaces_at(Space own) const { return stays_in_space ? only(own) : Spaces::All; }
};

struct Instruction {
  Op op = Op::Move;
  std::vector<Operand> operands;
  std::vector<Operand> results;  // registers; a Barrier without exchange has none
  SiteId site = kNone<SiteId>;
  AccessMode access;
  FloatOperation floating;
  Update update = Update::Exchange;
  Position position = Position::ThreadIndex;
  uint8_t axis = 0;
  Participants participants = Participants::Block;
  Exchange exchange = Exchange::None;
  bool is_aligned = false;      // see Participants
  bool precedes_agent = false;  // of a warp's barrier: its first lane issues an agent of the warp next
  bool only_exchanges = false;  // of a barrier whose members have just met: it adds nothing if its result is not used
  AgentKind agent = AgentKind::None;
  Queue queue = Queue::None;
  Awaited awaited = Awaited::Groups;
  bool is_wait = false;  // of a Test, set by finish(): if it fails, the thread does nothing but test again
  // Of an Unknown: an uninitialised value. It may be the same each time, so a spin loop cannot count on it to change.
  bool is_indeterminate = false;
  Storage storage = Storage::Stack;
  bool zeroed = false;
  Allocator allocator = Allocator::Malloc;
  Home home;
  uint32_t slot = 0;
  VariableId variable = kNone<VariableId>;
  InstructionId id{};  // set by finish()

  // The operands by their roles; see OpTraits::steering.
  std::span<const Operand> steering() const { return std::span(operands).first(traits(op).steering); }
  std::span<const Operand> arguments() const { return std::span(operands).subspan(traits(op).steering); }
  // Of an access or a Free.
  const Operand& object() const { return operands[0]; }
  const Operand& offset() const { return operands[1]; }
  // Of an access. `written` is what a Store or CompareExchange writes, and what an Update combines with the old value.
  unsigned access_size() const {
    return op == Op::Test ? sizeof(uint64_t) : (op == Op::Load ? results[0] : written()).width / 8;
  }
  const Operand& tested_phase() const { return operands[2]; }
  const Operand& expected() const { return operands[2]; }
  const Operand& written() const { return operands.back(); }
  // Of a Barrier; see Exchange.
  const Operand& offered() const { return operands[3]; }
  const Operand& lane() const { return operands[4]; }
};

// The moves of an edge happen together: all are read before any is written.
struct Edge {
  struct Move {
    Operand to;
    Operand from;
  };
  CodeBlockId target{};
  std::vector<Move> moves;
};

struct Terminator {
  enum class Kind : uint8_t {
    Jump,         // one edge
    Branch,       // operands: condition. Two edges, the first taken when it holds
    Return,       // operands: the results
    Exit,         // the thread ends normally
    Assertion,    // a failed assertion, a trap, an abort
    Assume,       // a failed assumption
    Unsupported,  // a construct that is not modelled: an error if it can be reached
    Misuse,       // undefined use of the runtime or of an instruction: an invalid access
    Mismatch,     // undefined use of a barrier or collective: a barrier divergence
    Undecided,    // what follows is not known: no proof if it can be reached
  };
  Kind kind = Kind::Return;
  std::vector<Operand> operands;
  std::vector<Edge> edges;
  SiteId site = kNone<SiteId>;
  std::string message;  // of Unsupported, the construct ("inline assembly"); of the others that stop, a sentence
};

// A basic block. Everywhere else a "block" is a block of threads.
struct CodeBlock {
  std::vector<Instruction> body;
  Terminator end;
  // Set by finish().
  LoopId loop = kNone<LoopId>;  // the innermost one
  std::vector<Reg> carried;     // the live registers whose values can depend on the path taken to this block

  // True of the failing side of an assertion or assumption. An edge to such a block does not count as a loop's exit.
  bool only_stops() const { return body.empty() && end.kind >= Terminator::Kind::Assertion; }
};

// The blocks from `header` up to but excluding `end`. An iteration is *idle* when it leaves `state` as it was and
// writes nothing but values that its own read-modify-writes just read; repeating it shows nothing new.
struct Loop {
  CodeBlockId header{};
  CodeBlockId end{};
  LoopId parent = kNone<LoopId>;
  SiteId site = kNone<SiteId>;
  std::vector<Reg> state;  // live at the header and assigned inside
  bool can_idle = false;
  // A thread normally stops as Spinning at its first idle iteration, since the execution without that iteration has the
  // same findings. That fails if an idle iteration makes an access that the leaving one does not: the access can race
  // with what the thread enables later. Such a loop goes on after one idle iteration, and spins at the second in a row.
  bool needs_two_idle_iterations = false;
  bool has_exit = false;

  bool contains(CodeBlockId block) const { return header <= block && block < end; }
};

struct Function {
  std::string name;
  std::vector<Operand> parameters;  // registers
  uint32_t register_count = 0;
  // The entry is first. finish() orders the rest so that every edge goes forward or to the header of a loop round it.
  std::vector<CodeBlock> blocks;

  Operand new_register(unsigned width) { return Operand::of(make_id<Reg>(register_count++), width); }
  const CodeBlock& operator[](CodeBlockId id) const { return blocks[index(id)]; }
};

// An object that exists from the start: a variable, a kernel argument's buffer, or a function.
struct StaticObject {
  Storage storage = Storage::Global;
  std::optional<uint64_t> size;  // none: no known extent in either direction, so no bounds check
  bool unknown_contents = false;
  std::vector<uint8_t> contents;  // the first bytes; the rest are zero
  VariableId variable = kNone<VariableId>;
  FunctionId function = kNone<FunctionId>;
  bool is_constant_memory = false;  // CUDA's __constant__, which only the host can write
  Home home;
  std::optional<Pattern> pattern;  // narrows unknown contents
};

struct SharedVariable {
  std::optional<uint64_t> size;  // none: the launch's dynamic shared memory
  VariableId variable = kNone<VariableId>;
  bool zeroed = false;        // state of the frontend's own; a program's variables start with unknown contents
  bool is_unbounded = false;  // it has no known extent, whatever its size, and so no bounds check
};

struct Dim3 {
  std::array<uint32_t, 3> extent{1, 1, 1};
  uint64_t volume() const { return uint64_t{extent[0]} * extent[1] * extent[2]; }
  uint32_t coordinate(uint64_t linear, unsigned axis) const {
    for (unsigned before = 0; before < axis; ++before) linear /= extent[before];
    return static_cast<uint32_t>(linear % extent[axis]);
  }
  bool operator==(const Dim3&) const = default;
};

struct Code {
  std::vector<Function> functions;
  FunctionId entry{};  // run by thread 0, without arguments. A launch from the command line is a generated entry
  bool is_direct_launch = false;                               // the entry is such a one
  std::vector<StaticObject> objects{StaticObject{.size = 0}};  // by ObjectId; the first is the null pointer's
  std::vector<SharedVariable> shared;
  uint32_t host_device = kHostDevice;  // 0 in a pthread harness, whose threads play the GPU's
  uint32_t warp_size = 32;
  // The lanes of a warp have no independent progress, as on AMD's GPUs and before sm_70; see core/ir/polling.hpp.
  bool lanes_run_together = false;
  bool is_strict = false;  // --strict-async: none of the concessions of core/model/proxies.hpp is made
  // If not 0, a constant object of one byte. Each value below `variants` is checked in it, as a program of its own.
  ObjectId variant{};
  uint8_t variants = 1;
  SourceMap source;
  bool names_threads_by_function = false;  // as a litmus test does: P0, P1 and so on
  std::vector<std::string> assumptions;    // what the frontend was told or chose, a line each, for the report
  std::string incomplete_reason;           // if not empty, why the code lacks some executions of its source

  // Set by finish().
  std::vector<Loop> loops;
  uint32_t instruction_count = 0;
  bool is_asynchronous = false;  // it has agents, split barriers, other blocks' shared memory or dependent launches

  const Function& operator[](FunctionId id) const { return functions[index(id)]; }
  const Loop& operator[](LoopId id) const { return loops[index(id)]; }
  bool has_non_coherent_load() const;
  // The function that a pointer to `object` calls, or kNone.
  FunctionId function_at(uint64_t object) const {
    return object < objects.size() ? objects[object].function : kNone<FunctionId>;
  }
};

// Validates the code, drops unreachable blocks, orders the rest and fills in what is marked as set here. Call it again
// after any edit. Malformed code, an irreducible loop included, throws std::logic_error.
void finish(Code& code);

}  // namespace gpubmc
