// The control flow of inline PTX: binds the operands of an `asm` to registers, lays its labels, guards and branches out
// as basic blocks, and hands every other instruction to the file of its family.
#include "frontend/ptx/ptx.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/TargetParser/Triple.h>

#include "frontend/ptx/cluster_exits.hpp"
#include "frontend/ptx/instruction.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

using ptx::Refusal;
using ptx::Statement;

class Assembly {
 public:
  Assembly(CallInst& call, AllocaInst*& carry) : call_(call), builder_(&call), carry_(carry) {}

  // `$n` is output n, and after the outputs the inputs. An input with a number is that output's first value.
  void translate(StringRef text, const InlineAsm::ConstraintInfoVector& constraints) {
    try {
      statements_ = ptx::parse(text);
      bind(constraints);
    } catch (const Refusal& refusal) {
      call_marker(builder_, Marker::Unsupported, refusal.what());
      return replace(call_, nullptr);
    }
    open_scope(0);
    for (size_t at = 0; at < statements_.size(); ++at) lay_out(at);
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

  // A branch may go forward, so the labels of a scope are known from its start.
  void open_scope(size_t first) {
    ptx::NameScope& scope = scopes_.emplace_back();
    int depth = 0;
    for (size_t at = first; at < statements_.size() && depth >= 0; ++at) {
      const Statement& statement = statements_[at];
      if (statement.kind == Statement::Kind::Open) ++depth;
      if (statement.kind == Statement::Kind::Close) --depth;
      if (statement.kind != Statement::Kind::Label || depth != 0 || scope.labels.contains(statement.spelling)) continue;
      scope.labels[statement.spelling] = BasicBlock::Create(call_.getContext(), "label", call_.getFunction());
    }
  }

  void lay_out(size_t at) {
    const Statement& statement = statements_[at];
    switch (statement.kind) {
      case Statement::Kind::Open: open_scope(at + 1); break;
      case Statement::Kind::Close: scopes_.pop_back(); break;
      case Statement::Kind::Label: place(statement.spelling); break;
      case Statement::Kind::Instruction: guarded(statement); break;
    }
  }

  // Returns the block that now ends where the builder was, with a jump to the rest.
  BasicBlock* split() {
    llvm::Instruction* next = &*builder_.GetInsertPoint();
    BasicBlock* before = next->getParent();
    before->splitBasicBlock(next);
    builder_.SetInsertPoint(next);
    return before;
  }

  void place(const std::string& name) {
    BasicBlock* label = scopes_.back().labels.at(name);
    if (!label->empty()) {
      call_marker(builder_, Marker::Unsupported, "inline assembly that defines the label `" + name + "` twice");
      return;
    }
    BasicBlock* before = split();
    label->moveAfter(before);
    BranchInst::Create(builder_.GetInsertBlock(), label)->setDebugLoc(call_.getDebugLoc());
    before->getTerminator()->setSuccessor(0, label);
  }

  void guarded(const Statement& statement) {
    ptx::Instruction instruction(statement, builder_, scopes_, carry_);
    refusing([&] {
      if (!statement.guard) return translate(instruction);
      emit_if(builder_, instruction.read(*statement.guard, builder_.getInt1Ty()),
              [&] { refusing([&] { translate(instruction); }); });
    });
  }

  // An instruction may be refused after part of it has been emitted. The Unsupported marker goes before that part,
  // which therefore never runs.
  void refusing(function_ref<void()> body) {
    BasicBlock* before = split();
    try {
      body();
    } catch (const Refusal& refusal) {
      IRBuilder<> builder(before->getTerminator());
      call_marker(builder, Marker::Unsupported, refusal.what());
    }
  }

  void translate(ptx::Instruction& instruction) {
    if (instruction.name == ".reg") {
      llvm::Type* type = instruction.take_type().type;
      instruction.require_count(1, SIZE_MAX);
      for (size_t at = 0; at < instruction.count(); ++at) {
        scopes_.back().registers[instruction[at].name] = ptx::new_register(builder_, type);
      }
    } else if (instruction.name == "bra") {
      instruction.take("uni");
      jump(instruction[0].name);
    } else if (instruction.name == "trap" || instruction.name == "brkpt") {
      call_marker(builder_, Marker::Fail, "a trap is reached");
    } else if (instruction.name == "exit") {
      call_marker(builder_, Marker::Exit, builder_.getVoidTy());
    } else if (translate_clusters(instruction) || translate_bulk_copies(instruction) ||
               translate_warpgroups(instruction) || translate_mbarriers(instruction) || translate_copies(instruction)) {
      // Before the families below, which have other instructions of the same names.
    } else if (instruction.name == "nanosleep") {
      instruction.take("u32");
    } else if (!is_contained({".pragma", "pmevent", "pause", "yield", "nop"}, instruction.name) &&
               !translate_memory(instruction) && !translate_collectives(instruction) && !translate_bits(instruction) &&
               !translate_matrices(instruction) && !translate_small_floats(instruction) &&
               !translate_arithmetic(instruction)) {
      instruction.refuse();
    }
    instruction.require_all_taken();
  }

  void jump(const std::string& label) {
    for (const ptx::NameScope& scope : reverse(scopes_)) {
      const auto found = scope.labels.find(label);
      if (found != scope.labels.end()) return split()->getTerminator()->setSuccessor(0, found->second);
    }
    throw Refusal("a branch to `" + label + "`, which is outside its inline assembly");
  }

  CallInst& call_;
  IRBuilder<> builder_;
  AllocaInst*& carry_;
  std::vector<Statement> statements_;
  std::vector<ptx::NameScope> scopes_;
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
