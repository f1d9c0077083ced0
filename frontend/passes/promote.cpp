// Scalar replacement of locals. LLVM's own speculates loads through selects and phis, which invents shared reads, and
// takes an uninitialised variable for whatever suits it. Here a local is cut wherever an access begins or ends, and
// each piece starts as an unknown.
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>

#include "frontend/markers.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

struct Access {
  Instruction* instruction = nullptr;
  uint64_t begin = 0;
  uint64_t end = 0;
};

struct Uses {
  std::vector<Access> accesses;
  std::vector<Instruction*> addresses;  // each after the one that it derives from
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

void split(AllocaInst& local, std::vector<AllocaInst*>& scalars) {
  const std::optional<TypeSize> size = local.getAllocationSize(local.getDataLayout());
  Uses uses;
  if (!local.isStaticAlloca() || !size || !collect(local, 0, *size, uses)) return;
  Pieces pieces = cut(uses.accesses);
  IRBuilder<> builder(&local);
  for (auto& [offset, piece] : pieces) {
    if (piece.type == nullptr) continue;
    piece.local = builder.CreateAlloca(piece.type);
    builder.CreateStore(call_marker(builder, Marker::Unknown, piece.type), piece.local);
    scalars.push_back(piece.local);
  }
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

}  // namespace gpubmc::frontend
