// Markers are undefined functions, named __gpubmc_NAME, that stand for what LLVM IR cannot say. The replacement headers
// and the runtime call them, the passes rewrite every language's builtins to them, and the lowering knows no others.
// A marker may be overloaded or a template: only its unqualified name counts.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

#include "frontend/headers/gpubmc/constants.h"

namespace gpubmc::frontend {

// Each comment lists the arguments, then the result after the arrow.
enum class Marker : uint8_t {
  Load,             // pointer order scope -> value
  Store,            // pointer value order scope
  Update,           // pointer operand update order scope -> old value
  Reduce,           // the same, but its read synchronises with nothing
  CompareExchange,  // pointer expected desired weak order failure-order scope -> {old value, succeeded}
  Fence,            // order scope spaces
  BlockBarrier,     // spaces
  BlockCount,       // predicate spaces -> how many threads of the block passed one that holds; a barrier
  NumberedBarrier,  // number: of the whole block, from any call
  NumberedCount,    // number predicate -> how many threads passed one that holds; the same
  CountedBarrier,   // pointer count -> whether this thread was elected
  CountedVote,      // pointer count predicate -> how many of those threads passed one that holds; a barrier
  WarpBarrier,      // mask spaces
  WarpBallot,       // mask predicate form meeting -> a bit for each lane that passed one that holds
  WarpShuffle,      // mask value lane form meeting -> that lane's value
  WarpMeet,         // form precedes-agent -> the lanes that have not exited. A warp at one instance; orders no memory
  WarpMove,         // value lane -> that lane's value, for a whole warp that has just met; dropped if unused
  Issue,            // agent function arguments...
  Commit,           // queue
  Await,            // queue awaited pending
  ProxyFence,       // spaces
  SetBarrier,       // pointer word is-inval: a plain store of a split barrier's word
  PhaseStep,        // pointer step order scope is-builtin -> the old word
  PhaseTest,        // pointer phase order scope is-builtin -> 32 bits: __GPUBMC_TEST_PASSED and __GPUBMC_TEST_LIVE
  InBlock,          // pointer rank -> the same place in that block of the cluster; its object is 0 if there is none
  RankOf,           // pointer -> 32 bits, as Op::RankOf
  IsStrict,         // -> whether --strict-async is given
  WarpsConverge,    // -> whether --warps says so
  Variant,          // count -> 8 bits: each value below that count is checked as a program of its own
  WarpWidth,        // -> 32 bits
  ExcusesExited,    // -> whether barriers complete without threads that have exited
  Site,             // -> 32 bits that no other call of this marker gives, once all is inlined
  SiteState,        // size -> pointer to zeroed shared memory that no other call gives
  Incomplete,       // threads reason: the model lacks executions of blocks that have more threads
  SharedAddress,    // pointer -> its address in PTX's shared space, in 64 bits
  SharedPointer,    // that address, and optionally what it is for -> pointer
  Qualified,        // pointer demands alignment -> the pointer; its accesses fault unless it meets those
  AddressOf,        // pointer -> 64 bits: a cast of the user's, until it is known what the bits are used for
  Placement,        // address -> how far its object may lie from where addresses put it; see lower/addresses.cpp
  Forget,           // local: its contents become indeterminate
  FencedSpaces,     // scope -> the spaces that fences and waits let the barrier order which takes this result
  WaitForCounters,  // kinds of accesses: AMD's s_waitcnt, which only FencedSpaces heeds
  Position,         // position axis -> 32 bits
  Unknown,          // optionally, whether it is indeterminate -> any value
  Unspecified,      // condition value keys... -> that value, or where the condition holds any that the keys decide
  Float,            // FloatOp Rounding operands... -> value, lane by lane
  Never,            // -> false, which no pass may know
  IsConstant,       // value -> whether it is a constant once all is inlined
  SetScope,         // scope
  SetBlock,         // number
  SetDevice,        // number
  Allocate,         // size zeroed allocator home -> pointer
  Free,             // pointer allocator
  ObjectOf,         // pointer -> the number of its object, in 32 bits
  CopyHere,         // function without debug info -> a copy of it that is all at the site of this call
  Spawn,            // function record arguments... -> handle
  Launch,           // kernel, the rest of Op::Launch's operands, arguments... -> handle
  Join,             // handle
  ThreadRecord,     // -> the `record` that this thread was spawned with; null in the first thread
  Exit,
  Fail,              // message, and optionally the text of the assertion
  Cut,               // an assumption failed
  Misuse,            // message: undefined use of the runtime or of an instruction
  MisuseCollective,  // message: the same of a barrier or collective
  Undecided,         // reason: there is no proof if this can be reached
  Assumes,           // text: a line for the report, if the checked code has this call
  Unsupported,       // message
};

// An argument that must be a constant below `values` by the time of the lowering.
struct Selector {
  unsigned argument = 0;
  unsigned values = 0;
};

// The function that is called directly, even with another type than its own; else null.
llvm::Function* callee_of(const llvm::CallBase& call);
// Without mangling, template arguments or a suffix after a dot. A name in a namespace stays mangled.
llvm::StringRef base_name(const llvm::Function& function);
// The demangled name without parameters, for messages.
std::string readable_name(llvm::StringRef symbol);

std::optional<Marker> marker_of(const llvm::Function& function);
std::optional<Marker> marker_of(const llvm::Instruction& instruction);
llvm::SmallVector<Selector, 4> selectors_of(Marker marker);

// Whether it is a barrier or collective whose members must be at one instance of it.
bool is_aligned(const llvm::CallInst& call, bool lanes_run_together);

llvm::CallInst* call_marker(llvm::IRBuilder<>& builder, Marker marker, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments = {});
// Calls a marker that takes only a text.
llvm::CallInst* call_marker(llvm::IRBuilder<>& builder, Marker marker, llvm::StringRef message);

// Metadata that the passes leave for the lowering. Every load is made volatile in LLVM's eyes, so that no utility
// drops it; the accesses that the user made volatile have kVolatileTag.
inline constexpr const char* kVolatileTag = "gpubmc.volatile";
// On an ordered comparison of pointers that the user wrote.
inline constexpr const char* kOrderTag = "gpubmc.order";
// On an alloca, its DIVariable; on a call that allocates, that of the pointer it is assigned to.
inline constexpr const char* kVariableTag = "gpubmc.variable";
// On a global variable of a program with two sides, the number of its home.
inline constexpr const char* kHomeTag = "gpubmc.home";
// On a __constant__ variable whose zeros come from an initialiser.
inline constexpr const char* kInitialisedTag = "gpubmc.initialised";
// On the function that the threads of a launch begin with.
inline constexpr const char* kAdapterTag = "gpubmc.adapter";
// On a function that a compiler has optimised, so that the order of its blocks says nothing of its source.
inline constexpr const char* kCompiledTag = "gpubmc.compiled";
// On the module, if some thread's identity or result is asked for. Every function then passes the record along.
inline constexpr const char* kThreadRecordsTag = "gpubmc.thread_records";

}  // namespace gpubmc::frontend
