#include "frontend/markers.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>

namespace gpubmc::frontend {
namespace {

constexpr llvm::StringLiteral kPrefix = "__gpubmc_";

// In the order of Marker.
constexpr std::array kNames{"load",
                            "store",
                            "update",
                            "reduce",
                            "cas",
                            "fence",
                            "block_barrier",
                            "block_count",
                            "numbered_barrier",
                            "numbered_count",
                            "counted_barrier",
                            "counted_vote",
                            "warp_barrier",
                            "warp_ballot",
                            "warp_shuffle",
                            "warp_meet",
                            "warp_move",
                            "issue",
                            "commit",
                            "await",
                            "proxy_fence",
                            "set_barrier",
                            "phase_step",
                            "phase_test",
                            "in_block",
                            "rank_of",
                            "is_strict",
                            "warps_converge",
                            "variant",
                            "warp_width",
                            "excuses_exited",
                            "site",
                            "site_state",
                            "incomplete",
                            "shared_address",
                            "shared_pointer",
                            "qualified",
                            "address_of",
                            "placement",
                            "forget",
                            "fenced_spaces",
                            "wait_for_counters",
                            "position",
                            "unknown",
                            "unspecified",
                            "float",
                            "never",
                            "is_constant",
                            "set_scope",
                            "set_block",
                            "set_device",
                            "allocate",
                            "free",
                            "object_of",
                            "copy_here",
                            "spawn",
                            "launch",
                            "join",
                            "thread_record",
                            "exit",
                            "fail",
                            "cut",
                            "misuse",
                            "misuse_collective",
                            "undecided",
                            "assumes",
                            "unsupported"};
static_assert(kNames.size() == static_cast<size_t>(Marker::Unsupported) + 1);

bool is_removable(Marker marker) {
  if (marker == Marker::Qualified || marker == Marker::AddressOf || marker == Marker::Placement) return true;
  return marker == Marker::Position || marker == Marker::Unknown || marker == Marker::Float ||
         marker == Marker::ThreadRecord || marker == Marker::WarpWidth || marker == Marker::Unspecified ||
         marker == Marker::IsConstant || marker == Marker::WarpMove;
}

}  // namespace

llvm::Function* callee_of(const llvm::CallBase& call) {
  return llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

llvm::StringRef base_name(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  if (function.isIntrinsic()) return name;
  if (!name.consume_front("_Z")) return name.split('.').first;
  name.consume_front("L");
  size_t length = 0;
  return name.consumeInteger(10, length) ? function.getName() : name.take_front(length);
}

std::string readable_name(llvm::StringRef symbol) {
  if (!symbol.starts_with("llvm.") && !symbol.starts_with(".")) symbol = symbol.split('.').first;
  std::string text = symbol.str();
  llvm::ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(text.c_str())) return text;
  if (!demangler.isFunction()) return llvm::demangle(text);
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionName(nullptr, nullptr), std::free);
  return name.get();
}

std::optional<Marker> marker_of(const llvm::Function& function) {
  llvm::StringRef name = base_name(function);
  if (!function.isDeclaration() || !name.consume_front(kPrefix)) return std::nullopt;
  const auto* found = llvm::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Marker>(found - kNames.begin());
}

std::optional<Marker> marker_of(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? callee_of(*call) : nullptr;
  return callee != nullptr ? marker_of(*callee) : std::nullopt;
}

llvm::SmallVector<Selector, 4> selectors_of(Marker marker) {
  constexpr unsigned kOrders = __ATOMIC_SEQ_CST + 1;
  constexpr unsigned kSpaceSets = __GPUBMC_ALL_SPACES + 1;
  switch (marker) {
    case Marker::Load: return {{1, kOrders}, {2, __GPUBMC_SCOPES}};
    case Marker::Store: return {{2, kOrders}, {3, __GPUBMC_SCOPES}};
    case Marker::Update:
    case Marker::Reduce: return {{2, __GPUBMC_UPDATES}, {3, kOrders}, {4, __GPUBMC_SCOPES}};
    case Marker::CompareExchange: return {{3, 2}, {4, kOrders}, {5, kOrders}, {6, __GPUBMC_SCOPES}};
    case Marker::Fence: return {{0, kOrders}, {1, __GPUBMC_SCOPES}, {2, kSpaceSets}};
    case Marker::BlockBarrier: return {{0, kSpaceSets}};
    case Marker::BlockCount:
    case Marker::WarpBarrier: return {{1, kSpaceSets}};
    case Marker::WarpBallot: return {{3, __GPUBMC_MEETINGS}};
    case Marker::WarpShuffle: return {{4, __GPUBMC_MEETINGS}};
    case Marker::WarpMeet: return {{1, 2}};
    case Marker::Issue: return {{0, __GPUBMC_AGENTS}};
    case Marker::Commit: return {{0, __GPUBMC_QUEUES}};
    case Marker::Await: return {{0, __GPUBMC_QUEUES}, {1, __GPUBMC_AWAITED}};
    case Marker::ProxyFence: return {{0, kSpaceSets}};
    case Marker::SetBarrier: return {{2, 2}};
    case Marker::PhaseStep:
    case Marker::PhaseTest: return {{2, kOrders}, {3, __GPUBMC_SCOPES}, {4, 2}};
    case Marker::Position: return {{0, __GPUBMC_POSITIONS}, {1, 3}};
    case Marker::Allocate: return {{2, __GPUBMC_ALLOCATORS}, {3, __GPUBMC_HOMES}};
    case Marker::Free: return {{1, __GPUBMC_ALLOCATORS}};
    case Marker::SetScope: return {{0, __GPUBMC_SCOPES}};
    default: return {};
  }
}

bool is_aligned(const llvm::CallInst& call, bool lanes_run_together) {
  const std::optional<Marker> marker = marker_of(call);
  if (marker == Marker::BlockBarrier || marker == Marker::BlockCount) return true;
  if (marker == Marker::WarpMeet || marker == Marker::WarpMove) return true;
  if (marker == Marker::WarpBarrier) return lanes_run_together;
  if (marker != Marker::WarpBallot && marker != Marker::WarpShuffle) return false;
  const auto* meeting = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(call.arg_size() - 1));
  if (meeting == nullptr || meeting->equalsInt(__GPUBMC_AT_ONE_CALL)) return true;
  return lanes_run_together && meeting->equalsInt(__GPUBMC_AS_A_RULE);
}

llvm::CallInst* call_marker(llvm::IRBuilder<>& builder, Marker marker, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments) {
  // One variadic declaration serves for each type of result.
  std::string name = (kPrefix + kNames[static_cast<size_t>(marker)] + ".").str();
  llvm::raw_string_ostream(name) << *result;
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::FunctionCallee callee = module.getOrInsertFunction(name, llvm::FunctionType::get(result, /*isVarArg=*/true));
  if (is_removable(marker)) {
    auto* function = llvm::cast<llvm::Function>(callee.getCallee());
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
  }
  return builder.CreateCall(callee, arguments);
}

llvm::CallInst* call_marker(llvm::IRBuilder<>& builder, Marker marker, llvm::StringRef message) {
  return call_marker(builder, marker, builder.getVoidTy(), {builder.CreateGlobalString(message)});
}

}  // namespace gpubmc::frontend
