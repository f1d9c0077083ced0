// PTX's special registers, which tell a thread where it is and what time it is. A clock, and the number of the
// multiprocessor, are unknown values: a program must be right whatever they hold.
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;
namespace {

Value* position(Instruction& instruction, unsigned which, unsigned axis) {
  return call_marker(instruction.builder, Marker::Position, instruction.builder.getInt32Ty(),
                     {instruction.number(which), instruction.number(axis)});
}

Value* cluster_axis(Instruction& instruction, StringRef name, unsigned axis) {
  IRBuilder<>& builder = instruction.builder;
  Value* size = position(instruction, __GPUBMC_CLUSTER_SIZE, axis);
  if (name == "cluster_nctaid") return size;
  if (name == "nclusterid") return builder.CreateUDiv(position(instruction, __GPUBMC_GRID_SIZE, axis), size);
  Value* block = position(instruction, __GPUBMC_BLOCK_INDEX, axis);
  if (name == "clusterid") return builder.CreateUDiv(block, size);
  return name == "cluster_ctaid" ? builder.CreateURem(block, size) : nullptr;
}

Value* cluster_register(Instruction& instruction, StringRef name) {
  IRBuilder<>& builder = instruction.builder;
  const auto [group, axis] = name.split('.');
  if (is_contained({"x", "y", "z"}, axis)) return cluster_axis(instruction, group, axis[0] - 'x');
  Value* rank = instruction.number(0);
  Value* blocks = instruction.number(1);
  for (unsigned at = 0; at < 3; ++at) {
    rank = builder.CreateAdd(rank, builder.CreateMul(cluster_axis(instruction, "cluster_ctaid", at), blocks));
    blocks = builder.CreateMul(blocks, cluster_axis(instruction, "cluster_nctaid", at));
  }
  if (name == "cluster_ctarank") return rank;
  if (name == "cluster_nctarank") return blocks;
  if (name != "is_explicit_cluster") return nullptr;
  call_marker(builder, Marker::Assumes, "a cluster of one block is taken not to have been asked for");
  return builder.CreateICmpNE(blocks, instruction.number(1));
}

// Half of the address of the zeroed memory with which a cooperative launch synchronises its grid.
Value* grid_workspace(Instruction& instruction, bool is_high) {
  constexpr const char* kName = "__gpubmc_grid_workspace";
  IRBuilder<>& builder = instruction.builder;
  if (!instruction.is_in_file()) return nullptr;  // a program may have several grids, or none that is cooperative
  Module& module = *builder.GetInsertBlock()->getModule();
  Constant* workspace = module.getOrInsertGlobal(kName, builder.getInt64Ty(), [&] {
    return new GlobalVariable(module, builder.getInt64Ty(), false, GlobalValue::WeakODRLinkage, builder.getInt64(0),
                              kName);
  });
  Value* address = builder.Insert(new PtrToIntInst(workspace, builder.getInt64Ty()));
  return builder.CreateTrunc(builder.CreateLShr(address, is_high ? 32 : 0), builder.getInt32Ty());
}

}  // namespace

Value* special_register(Instruction& instruction, StringRef name) {
  IRBuilder<>& builder = instruction.builder;
  Type* word = builder.getInt32Ty();
  if (name == "WARP_SZ") return call_marker(builder, Marker::WarpWidth, word);
  if (!name.consume_front("%")) return nullptr;
  constexpr std::array kPositions{"tid", "ctaid", "ntid", "nctaid"};
  const auto [group, axis] = name.split('.');
  if (const auto* found = find(kPositions, group); found != kPositions.end() && is_contained({"x", "y", "z"}, axis)) {
    return call_marker(builder, Marker::Position, word,
                       {instruction.number(found - kPositions.begin()), instruction.number(axis[0] - 'x')});
  }
  if (name.contains("cluster")) return cluster_register(instruction, name);
  if (name == "dynamic_smem_size") return instruction.call_runtime("dynamic_shared_bytes", word);
  if (name == "envreg1" || name == "envreg2") return grid_workspace(instruction, name == "envreg1");
  if (name == "laneid") return instruction.lane();
  if (name == "warpid") {
    call_marker(builder, Marker::Assumes, "%warpid is the warp's number in its block, which a GPU does not promise");
    return builder.CreateUDiv(instruction.call_runtime("rank_in_block", word),
                              call_marker(builder, Marker::WarpWidth, word));
  }
  if (name == "clock64" || name == "globaltimer") return call_marker(builder, Marker::Unknown, builder.getInt64Ty());
  if (is_contained({"clock", "clock_hi", "globaltimer_lo", "globaltimer_hi", "smid"}, name)) {
    return call_marker(builder, Marker::Unknown, word);
  }
  if (!name.consume_front("lanemask_")) return nullptr;
  Value* own = builder.CreateShl(builder.getInt32(1), instruction.lane());
  Value* below = builder.CreateSub(own, builder.getInt32(1));
  if (name == "eq") return own;
  if (name == "lt") return below;
  if (name == "ge") return builder.CreateNot(below);
  if (name == "le") return builder.CreateOr(below, own);
  return name == "gt" ? builder.CreateNot(builder.CreateOr(below, own)) : nullptr;
}

}  // namespace gpubmc::frontend::ptx
