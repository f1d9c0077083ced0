// Scalar replacement of locals. LLVM's own speculates loads through selects and phis, which invents shared reads, and
// takes an uninitialised variable for whatever suits it. Here a local is cut wherever an access begins or ends, and
// each piece starts as an unknown.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// In no object.
constexpr uint64_t kDanglingAddress = uint64_t{1} << 63;

struct Access {
  Instruction* instruction = nullptr;
  uint64_t begin = 0;
  uint64_t end = 0;
};

struct Uses {
  std::vector<Access> accesses;
  std::vector<Instruction*> declarations;  // the calls of Forget
  std::vector<Instruction*> addresses;     // each after the one that it derives from
};

// False if the address escapes, or an access might fault and so must stay one.
bool collect(Instruction& pointer, int64_t offset, uint64_t size, Uses& uses) {
  const DataLayout& layout = pointer.getDataLayout();
  uses.addresses.push_back(&pointer);
  for (const Use& use : pointer.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    if (auto* element = dyn_cast<GetElementPtrInst>(user)) {
      APInt step(layout.getIndexTypeSizeInBits(element->getType()), 0);
      if (!element->accumulateConstantOffset(layout, step) || !step.isSignedIntN(32)) return false;
      if (!collect(*user, offset + step.getSExtValue(), size, uses)) return false;
    } else if (isa<AddrSpaceCastInst, BitCastInst>(user)) {
      if (!collect(*user, offset, size, uses)) return false;
    } else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
      Type* type = getLoadStoreType(user);
      if (user->isAtomic() || offset < 0 || !(type->isIntOrPtrTy() || type->isFloatingPointTy())) return false;
      const auto begin = static_cast<uint64_t>(offset);
      const uint64_t end = begin + layout.getTypeStoreSize(type);
      if (end > size || !isAligned(getLoadStoreAlignment(user), begin)) return false;
      uses.accesses.push_back({user, begin, end});
    } else if (marker_of(*user) == Marker::Forget) {
      uses.declarations.push_back(user);
    } else {
      return false;
    }
  }
  return true;
}

struct Piece {
  uint64_t size = 0;
  Type* type = nullptr;
  AllocaInst* local = nullptr;
};
using Pieces = std::map<uint64_t, Piece>;  // by offset

auto pieces_in(Pieces& pieces, const Access& access) {
  return make_range(pieces.lower_bound(access.begin), pieces.lower_bound(access.end));
}

Pieces cut(const std::vector<Access>& accesses) {
  Pieces pieces;
  for (const Access& access : accesses) {
    pieces[access.begin];
    pieces[access.end];
  }
  for (const Access& access : accesses) {
    Type* type = getLoadStoreType(access.instruction);
    for (auto& [offset, piece] : pieces_in(pieces, access)) {
      piece.size = pieces.upper_bound(offset)->first - offset;
      if (piece.type == nullptr) piece.type = Type::getIntNTy(type->getContext(), piece.size * 8);
      if (piece.size == access.end - access.begin && !type->isIntegerTy() && !piece.type->isPointerTy())
        piece.type = type;
    }
  }
  return pieces;
}

void rewrite(const Access& access, Pieces& pieces) {
  IRBuilder<> builder(access.instruction);
  auto* store = dyn_cast<StoreInst>(access.instruction);
  Type* bits = builder.getIntNTy((access.end - access.begin) * 8);
  Value* loaded = nullptr;
  for (const auto& [offset, piece] : pieces_in(pieces, access)) {
    const uint64_t shift = (offset - access.begin) * 8;
    if (store != nullptr) {
      Value* part = store->getValueOperand();
      if (shift != 0) part = builder.CreateLShr(reinterpret(builder, part, bits), shift);
      builder.CreateStore(reinterpret(builder, part, piece.type), piece.local);
    } else if (Value* part = builder.CreateLoad(piece.type, piece.local); loaded == nullptr) {
      loaded = part;
    } else {
      loaded = builder.CreateOr(reinterpret(builder, loaded, bits),
                                builder.CreateShl(reinterpret(builder, part, bits), shift));
    }
  }
  replace(*access.instruction, loaded);
}

Value* indeterminate(IRBuilder<>& builder, Type* type) {
  return call_marker(builder, Marker::Unknown, type, {builder.getTrue()});
}

void split(AllocaInst& local, std::vector<AllocaInst*>& scalars) {
  const std::optional<TypeSize> size = local.getAllocationSize(local.getDataLayout());
  Uses uses;
  if (!local.isStaticAlloca() || !size || !collect(local, 0, *size, uses)) return;
  Pieces pieces = cut(uses.accesses);
  IRBuilder<> builder(&local);
  for (auto& [offset, piece] : pieces) {
    if (piece.type == nullptr) continue;
    piece.local = builder.CreateAlloca(piece.type);
    builder.CreateStore(indeterminate(builder, piece.type), piece.local);
    for (Instruction* declaration : uses.declarations) {
      IRBuilder<> there(declaration);
      there.CreateStore(indeterminate(there, piece.type), piece.local);
    }
    scalars.push_back(piece.local);
  }
  for (Instruction* declaration : uses.declarations) declaration->eraseFromParent();
  for (const Access& access : uses.accesses) rewrite(access, pieces);
  for (Instruction* address : reverse(uses.addresses)) address->eraseFromParent();
}

}  // namespace

bool promote_locals(Function& function) {
  std::vector<AllocaInst*> scalars;
  for (AllocaInst* local : instructions_of<AllocaInst>(function)) split(*local, scalars);
  if (scalars.empty()) return false;
  DominatorTree dominators(function);
  PromoteMemToReg(scalars, dominators);
  return true;
}

// Inlining moves the allocas to the caller's entry, where one serves for every call.
void end_lifetimes(Function& function) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (AllocaInst* local : instructions_of<AllocaInst>(function)) {
    if (!local->isStaticAlloca() ||
        any_of(local->users(), [](const User* user) { return marker_of(*cast<Instruction>(user)) == Marker::Forget; }))
      continue;
    builder.SetInsertPoint(local->getNextNode());
    call_marker(builder, Marker::Forget, builder.getVoidTy(), {local});
  }
  for (ReturnInst* exit : instructions_of<ReturnInst>(function)) {
    Value* result = exit->getReturnValue();
    if (result == nullptr || !result->getType()->isPointerTy() || !isa<AllocaInst>(getUnderlyingObject(result, 0)))
      continue;
    exit->setOperand(0, ConstantExpr::getIntToPtr(builder.getInt64(kDanglingAddress), result->getType()));
  }
}

// A small local is overwritten. A large one is made anew, which costs an object but nothing for each byte.
void forget_locals(Function& function) {
  constexpr uint64_t kMostOverwrittenBytes = 256;
  std::vector<CallInst*> declarations = instructions_of<CallInst>(function);
  erase_if(declarations, [](const CallInst* call) { return marker_of(*call) != Marker::Forget; });
  if (declarations.empty()) return;
  SmallPtrSet<const BasicBlock*, 16> repeated;
  for (auto component = scc_begin(&function); !component.isAtEnd(); ++component) {
    if (component.hasCycle()) repeated.insert(component->begin(), component->end());
  }
  const DominatorTree dominators(function);
  for (CallInst* declaration : declarations) {
    auto* local = cast<AllocaInst>(declaration->getArgOperand(0));
    Type* type = local->getAllocatedType();
    const DataLayout& layout = function.getDataLayout();
    const auto follows = [&](const Use& use) {
      return use.getUser() == declaration || dominators.dominates(declaration, use);
    };
    if (!repeated.contains(declaration->getParent())) {
      // It is reached at most once.
    } else if ((local->isArrayAllocation() || layout.getTypeAllocSize(type) > kMostOverwrittenBytes) &&
               all_of(local->uses(), follows)) {
      local->moveBefore(declaration);
    } else {
      IRBuilder<> builder(declaration);
      for (const Leaf& leaf : leaves_of(type, layout))
        store_to(builder, indeterminate(builder, leaf.type), byte_offset(builder, local, leaf.offset), Align(1));
    }
    declaration->eraseFromParent();
  }
}

}  // namespace gpubmc::frontend
