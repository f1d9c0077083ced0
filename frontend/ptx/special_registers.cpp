// PTX's special registers, which tell a thread where it is and what time it is. A clock, and the number of the
// multiprocessor, are unknown values: a program must be right whatever they hold.
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;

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
