// Binds the operands of an `asm`, or of an intrinsic that is one instruction, to registers for the translator.
#include "frontend/ptx/ptx.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/TargetParser/Triple.h>

#include "frontend/ptx/cluster_exits.hpp"
#include "frontend/ptx/translator.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

using ptx::Refusal;

class Assembly : ptx::Translator {
 public:
  Assembly(CallInst& call, AllocaInst*& carry) : Translator(call, carry), call_(call) {}

  // `$n` is output n, and after the outputs the inputs. An input with a number is that output's first value.
  void translate(StringRef text, const InlineAsm::ConstraintInfoVector& constraints) {
    std::vector<ptx::Statement> statements;
    try {
      statements = ptx::parse(text);
      bind(constraints);
    } catch (const Refusal& refusal) {
      call_marker(builder_, Marker::Unsupported, refusal.what());
      return replace(call_, nullptr);
    }
    lay_out(statements);
    Value* result = call_.getType()->isVoidTy() ? nullptr : PoisonValue::get(call_.getType());
    for (const auto [position, output] : enumerate(outputs_)) {
      Value* value = builder_.CreateLoad(output->getAllocatedType(), output);
      result = call_.getType()->isStructTy() ? builder_.CreateInsertValue(result, value, position) : value;
    }
    replace(call_, result);
  }

 private:
  void bind(const InlineAsm::ConstraintInfoVector& constraints) {
    ptx::NameScope& operands = scopes_.emplace_back();
    unsigned next_input = 0;
    for (const auto [position, constraint] : enumerate(constraints)) {
      if (constraint.Type == InlineAsm::isClobber) continue;
      if (constraint.isIndirect) throw Refusal("inline assembly with an operand in memory");
      AllocaInst*& local = operands.registers["$" + std::to_string(position)];
      if (constraint.Type == InlineAsm::isOutput) {
        llvm::Type* type = call_.getType();
        local = ptx::new_register(builder_, type->isStructTy() ? type->getStructElementType(position) : type);
        outputs_.push_back(local);
        continue;
      }
      Value* input = call_.getArgOperand(next_input++);
      unsigned tied = 0;
      const bool is_tied = !constraint.Codes.empty() && !StringRef(constraint.Codes[0]).getAsInteger(10, tied);
      // An immediate is written into the text, with its sign.
      if (is_contained(constraint.Codes, "n") && input->getType()->isIntegerTy() && !input->getType()->isIntegerTy(1)) {
        input = builder_.CreateSExtOrTrunc(input, builder_.getInt64Ty());
      }
      local = is_tied ? outputs_.at(tied) : ptx::new_register(builder_, input->getType());
      builder_.CreateStore(reinterpret(builder_, input, local->getAllocatedType()), local);
    }
  }

  CallInst& call_;
  std::vector<AllocaInst*> outputs_;
};

std::string text_of_mbarrier(StringRef name) {
  const std::string type = name.consume_back(".shared") ? ".shared.b64 " : ".b64 ";
  if (name == "init") return "mbarrier.init" + type + "[$0], $1";
  if (name == "inval") return "mbarrier.inval" + type + "[$0]";
  if (name == "test.wait") return "mbarrier.test_wait" + type + "$0, [$1], $2";
  if (name == "pending.count") return "mbarrier.pending_count.b64 $0, $1";
  if (!name.consume_front("arrive")) return {};
  const std::string arrival = name.consume_front(".drop") ? "mbarrier.arrive_drop" : "mbarrier.arrive";
  return arrival + name.str() + type + (name.empty() ? "$0, [$1]" : "$0, [$1], $2");
}

std::string text_of_copy(StringRef name) {
  if (name == "commit.group") return "cp.async.commit_group";
  if (name == "wait.group") return "cp.async.wait_group $0";
  if (name == "wait.all") return "cp.async.wait_all";
  if (name.starts_with("mbarrier.")) return "cp.async." + name.str() + ".b64 [$0]";
  const char* bytes_read = name.consume_back(".s") ? ", $2" : "";
  const auto [qualifiers, size] = name.rsplit('.');
  return "cp.async." + qualifiers.str() + " [$0], [$1], " + size.str() + bytes_read;
}

// The PTX of an intrinsic that IR from another compiler, or a builtin of clang's, may hold. Empty for the others.
std::string text_of_intrinsic(StringRef name) {
  if (!name.consume_front("llvm.nvvm.")) return {};
  if (name == "bar.warp.sync") return "bar.warp.sync $0";
  if (name == "bar.sync" || name == "barrier.n") return "bar.sync $0";
  if (name == "barrier.sync") return "barrier.sync $0";
  if (name == "barrier" || name == "barrier.sync.cnt") return "barrier.sync $0, $1";
  if (name == "exit" || name.starts_with("barrier.cluster.")) return name.str();
  if (name.consume_front("mbarrier.")) return text_of_mbarrier(name);
  if (!name.contains("bulk") && name.consume_front("cp.async.")) return text_of_copy(name);
  if (name == "activemask") return "activemask.b32 $0";
  if (name.consume_front("read.ptx.sreg.")) {
    if (name.consume_front("lanemask.")) return "mov.u32 $0, %lanemask_" + name.str();
    if (name == "warpsize") return "mov.u32 $0, WARP_SZ";
    return (name == "clock64" || name == "globaltimer" ? "mov.u64 $0, %" : "mov.u32 $0, %") + name.str();
  }
  if (name.starts_with("shfl.sync.") && name.ends_with("32")) {
    return name.drop_back(3).str() + "b32 $0, $2, $3, $4, $1";
  }
  if (name.starts_with("vote.") && name.ends_with(".sync")) {
    return name.str() + (name.contains("ballot") ? ".b32" : ".pred") + " $0, $2, $1";
  }
  if (name.consume_front("match.any.sync.i")) return "match.any.sync.b" + name.str() + " $0, $2, $1";
  if (name.consume_front("redux.sync.")) {
    const char* type = name.consume_front("u") ? ".u32" : ".s32";
    return "redux.sync." + name.str() + type + " $0, $1, $2";
  }
  return {};
}

InlineAsm::ConstraintInfoVector constraints_of_intrinsic(const CallInst& call) {
  InlineAsm::ConstraintInfoVector constraints(call.arg_size());
  if (!call.getType()->isVoidTy()) constraints.emplace(constraints.begin())->Type = InlineAsm::isOutput;
  return constraints;
}

}  // namespace

void expand_ptx(Module& module) {
  if (!Triple(module.getTargetTriple()).isNVPTX()) return;
  for (llvm::Function& function : module) {
    AllocaInst* carry = nullptr;
    for (CallInst* call : instructions_of<CallInst>(function)) {
      if (const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand())) {
        // Text that is empty only constrains the compiler, whatever its operands.
        if (StringRef(assembly->getAsmString()).trim().empty() && call->getType()->isVoidTy()) continue;
        Assembly(*call, carry).translate(assembly->getAsmString(), assembly->ParseConstraints());
      } else if (const llvm::Function* callee = call->getCalledFunction(); callee != nullptr && callee->isIntrinsic()) {
        const std::string text = text_of_intrinsic(callee->getName());
        if (!text.empty()) Assembly(*call, carry).translate(text, constraints_of_intrinsic(*call));
      }
    }
  }
  leave_cluster_at_exits(module);
}

}  // namespace gpubmc::frontend
