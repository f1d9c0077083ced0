// AMD's barriers only make threads meet. What one orders depends on the fences and waits round it, and so is known
// once all is inlined.
#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

constexpr unsigned kGlobalAccesses = __GPUBMC_GLOBAL_LOADS | __GPUBMC_GLOBAL_STORES;
constexpr unsigned kAllAccesses = __GPUBMC_SHARED_ACCESSES | kGlobalAccesses;
constexpr unsigned kSharedAddresses = 3;

// Zero unless it is a constant.
unsigned constant_at(const Instruction& call, unsigned position) {
  const auto* constant = dyn_cast<ConstantInt>(call.getOperand(position));
  return constant != nullptr ? constant->getZExtValue() : 0;
}

unsigned accesses_in(unsigned spaces) {
  return ((spaces & __GPUBMC_LOCAL_SPACE) != 0 ? __GPUBMC_SHARED_ACCESSES : 0) |
         ((spaces & __GPUBMC_GLOBAL_SPACE) != 0 ? kGlobalAccesses : 0);
}

// The spaces of a fence that has this half of an order, and a scope as wide as the barrier's.
unsigned spaces_of(const Instruction& fence, unsigned half, unsigned scope) {
  const unsigned order = constant_at(fence, 0);
  const unsigned own = constant_at(fence, 1);
  const bool is_wide = own != __GPUBMC_THREAD && (own != __GPUBMC_WARP || scope == __GPUBMC_WARP);
  return is_wide && (order == half || order >= __ATOMIC_ACQ_REL) ? constant_at(fence, 2) : 0;
}

// Those of the fences in `neighbours`, up to the first other effect.
template <class Range>
unsigned fenced_spaces(Range neighbours, unsigned half, unsigned scope) {
  unsigned spaces = 0;
  for (const Instruction& instruction : neighbours) {
    const std::optional<Marker> marker = marker_of(instruction);
    if (marker == Marker::Fence) spaces |= spaces_of(instruction, half, scope);
    if (marker != Marker::Fence && marker != Marker::WaitForCounters && instruction.mayHaveSideEffects()) break;
  }
  return spaces;
}

bool is_kernel(const Function& function) { return function.getName().contains(".adapter"); }

unsigned accesses_through(const Value* pointer, unsigned global_kinds) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  unsigned kinds = 0;
  for (const Value* object : objects) {
    const auto* argument = dyn_cast<Argument>(object);
    if (object->getType()->getPointerAddressSpace() == kSharedAddresses) {
      kinds |= __GPUBMC_SHARED_ACCESSES;
    } else if (isa<GlobalVariable>(object) || (argument != nullptr && is_kernel(*argument->getParent()))) {
      kinds |= global_kinds;
    } else if (!isa<AllocaInst>(object)) {
      kinds |= __GPUBMC_SHARED_ACCESSES | global_kinds;
    }
  }
  return kinds;
}

// The kinds of accesses that it may make.
unsigned accesses_of(const Instruction& instruction) {
  if (const Value* pointer = getLoadStorePointerOperand(&instruction))
    return accesses_through(pointer, isa<LoadInst>(instruction) ? __GPUBMC_GLOBAL_LOADS : __GPUBMC_GLOBAL_STORES);
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return accesses_through(instruction.getOperand(0), kGlobalAccesses);
  const std::optional<Marker> marker = marker_of(instruction);
  if (!marker) return isa<CallInst>(instruction) && instruction.mayReadOrWriteMemory() ? kAllAccesses : 0;
  if (marker == Marker::Load) return accesses_through(instruction.getOperand(0), __GPUBMC_GLOBAL_LOADS);
  if (marker == Marker::Store) return accesses_through(instruction.getOperand(0), __GPUBMC_GLOBAL_STORES);
  const bool updates = marker == Marker::Update || marker == Marker::Reduce || marker == Marker::CompareExchange;
  return updates ? accesses_through(instruction.getOperand(0), kGlobalAccesses) : 0;
}

// Goes back from a barrier along every path, as far as some kind of access would still be in flight at the barrier.
class BackwardSearch {
 public:
  // A release fence counts for `acquired`, the spaces of the acquire fences just after the barrier.
  explicit BackwardSearch(unsigned acquired) : acquired_(acquired) {}

  unsigned accesses_in_flight(const Instruction& barrier) {
    scan(*barrier.getParent(), std::next(barrier.getReverseIterator()), kAllAccesses, kAllAccesses);
    while (!work_.empty()) {
      const auto [block, unawaited, open] = work_.pop_back_val();
      scan(*block, block->rbegin(), unawaited, open);
    }
    return in_flight_;
  }

 private:
  using Visit = std::tuple<const BasicBlock*, unsigned, unsigned>;

  // A kind stays `open` behind its wait until something keeps the compiler from moving accesses past that wait.
  void scan(const BasicBlock& block, BasicBlock::const_reverse_iterator from, unsigned unawaited, unsigned open) {
    for (const Instruction& instruction : make_range(from, block.rend())) {
      if (open == 0) return;
      const std::optional<Marker> marker = marker_of(instruction);
      unsigned awaited = 0;
      if (marker == Marker::WaitForCounters) awaited = constant_at(instruction, 0);
      if (marker == Marker::BlockBarrier) awaited = accesses_in(constant_at(instruction, 0)) | __GPUBMC_IN_PLACE;
      if (marker == Marker::Fence)
        awaited = accesses_in(spaces_of(instruction, __ATOMIC_RELEASE, __GPUBMC_BLOCK) & acquired_) | __GPUBMC_IN_PLACE;
      // The compiler does not hold accesses back for a bare barrier.
      if (marker == Marker::BlockBarrier && !isa<Constant>(instruction.getOperand(0))) awaited = 0;
      unawaited &= ~awaited;
      if ((awaited & __GPUBMC_IN_PLACE) != 0) open = unawaited;
      in_flight_ |= accesses_of(instruction) & open;
    }
    if (block.isEntryBlock() && !is_kernel(*block.getParent())) in_flight_ |= open;
    for (const BasicBlock* before : predecessors(&block)) {
      if (seen_.insert({before, unawaited, open}).second) work_.emplace_back(before, unawaited, open);
    }
  }

  unsigned acquired_;
  unsigned in_flight_ = 0;
  SmallVector<Visit> work_;
  DenseSet<Visit> seen_;
};

unsigned spaces_ordered(const CallInst& query) {
  const unsigned scope = constant_at(query, 0);
  const BasicBlock& block = *query.getParent();
  const auto before = make_range(std::next(query.getReverseIterator()), block.rend());
  const auto after = make_range(std::next(query.user_back()->getIterator()), block.end());
  const unsigned acquired = fenced_spaces(after, __ATOMIC_ACQUIRE, scope);
  unsigned spaces = fenced_spaces(before, __ATOMIC_RELEASE, scope) & acquired;
  if (scope == __GPUBMC_WARP) return spaces;
  const unsigned in_flight = BackwardSearch(acquired).accesses_in_flight(query);
  if ((in_flight & __GPUBMC_SHARED_ACCESSES) == 0) spaces |= __GPUBMC_LOCAL_SPACE;
  if ((in_flight & kGlobalAccesses) == 0) spaces |= __GPUBMC_GLOBAL_SPACE;
  return spaces;
}

}  // namespace

void settle_bare_barriers(Function& function) {
  std::vector<std::pair<CallInst*, Value*>> answers;
  for (CallInst* call : instructions_of<CallInst>(function)) {
    const std::optional<Marker> marker = marker_of(*call);
    if (marker == Marker::WaitForCounters) answers.emplace_back(call, nullptr);
    if (marker == Marker::FencedSpaces)
      answers.emplace_back(call, ConstantInt::get(call->getType(), spaces_ordered(*call)));
  }
  for (const auto& [call, answer] : answers) replace(*call, answer);
}

}  // namespace gpubmc::frontend
