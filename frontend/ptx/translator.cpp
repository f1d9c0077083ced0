#include "frontend/ptx/translator.hpp"

#include "frontend/ptx/ptx.hpp"

namespace gpubmc::frontend::ptx {
using namespace llvm;

void Translator::lay_out(ArrayRef<Statement> statements) {
  open_scope(statements);
  for (const auto [at, statement] : enumerate(statements)) {
    enter(at);
    switch (statement.kind) {
      case Statement::Kind::Open: open_scope(statements.drop_front(at + 1)); break;
      case Statement::Kind::Close: scopes_.pop_back(); break;
      case Statement::Kind::Label: place(statement.spelling); break;
      case Statement::Kind::Instruction: guarded(statement); break;
    }
  }
}

// A branch may go forward, so the labels of a scope are known from its start.
void Translator::open_scope(ArrayRef<Statement> rest) {
  NameScope& scope = scopes_.emplace_back();
  int depth = 0;
  for (const Statement& statement : rest) {
    if (statement.kind == Statement::Kind::Open) ++depth;
    if (statement.kind == Statement::Kind::Close && --depth < 0) return;
    if (statement.kind != Statement::Kind::Label || depth != 0 || scope.labels.contains(statement.spelling)) continue;
    scope.labels[statement.spelling] =
        BasicBlock::Create(builder_.getContext(), "label", builder_.GetInsertBlock()->getParent());
  }
}

// Returns the block that now ends where the builder was, with a jump to the rest.
BasicBlock* Translator::split() {
  llvm::Instruction* next = &*builder_.GetInsertPoint();
  BasicBlock* before = next->getParent();
  before->splitBasicBlock(next);
  builder_.SetInsertPoint(next);
  return before;
}

void Translator::place(const std::string& name) {
  BasicBlock* label = scopes_.back().labels.at(name);
  if (!label->empty()) {
    call_marker(builder_, Marker::Unsupported, "assembly that defines the label `" + name + "` twice");
    return;
  }
  BasicBlock* before = split();
  label->moveAfter(before);
  BranchInst::Create(builder_.GetInsertBlock(), label)->setDebugLoc(builder_.getCurrentDebugLocation());
  before->getTerminator()->setSuccessor(0, label);
}

// ptxas refuses these for an older GPU.
void Translator::require_async_proxy(const Instruction& instruction, StringRef spelling) const {
  constexpr unsigned kHopper = 90;
  const auto begins = [&](StringRef family) { return spelling.starts_with(family); };
  if (none_of(std::array{"fence.proxy.async", "cp.async.bulk", "cp.reduce.async.bulk", "wgmma."}, begins)) return;
  const uint64_t capability =
      builder_.GetInsertBlock()->getParent()->getFnAttributeAsParsedInteger(kCapabilityAttribute, kHopper);
  if (capability < kHopper) instruction.refuse("without --arch sm_90 or later, `" + spelling.str() + "`");
}

void Translator::guarded(const Statement& statement) {
  Instruction instruction(statement, builder_, scopes_, carry_);
  const auto translate = [&] {
    require_async_proxy(instruction, statement.spelling);
    translate_instruction(instruction);
    instruction.require_all_taken();
  };
  refusing([&] {
    if (!statement.guard) return translate();
    emit_if(builder_, instruction.read(*statement.guard, builder_.getInt1Ty()), [&] { refusing(translate); });
  });
}

// An instruction may be refused after part of it has been emitted. The Unsupported marker goes before that part,
// which therefore never runs.
void Translator::refusing(function_ref<void()> body) {
  BasicBlock* before = split();
  try {
    body();
  } catch (const Refusal& refusal) {
    IRBuilder<> builder(before->getTerminator());
    call_marker(builder, Marker::Unsupported, refusal.what());
  }
}

void Translator::declare_registers(Instruction& declaration) {
  Type* type = declaration.take_type().type;
  declaration.require_count(1, SIZE_MAX);
  for (size_t at = 0; at < declaration.count(); ++at) {
    const Term& term = declaration[at];
    if (term.kind == Term::Kind::Family) {
      scopes_.back().families[term.name] = {type, term.bits};
    } else {
      scopes_.back().registers[term.name] = new_register(builder_, type);
    }
  }
}

void Translator::translate_instruction(Instruction& instruction) {
  if (instruction.name == ".reg") {
    declare_registers(instruction);
  } else if (instruction.name == "bra") {
    instruction.take("uni");
    jump(label(instruction, instruction[0].name));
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
}

BasicBlock* Translator::label(const Instruction& branch, const std::string& name) const {
  for (const NameScope& scope : reverse(scopes_)) {
    if (const auto found = scope.labels.find(name); found != scope.labels.end()) return found->second;
  }
  if (branch.is_in_file()) branch.refuse("a branch to the undefined label `" + name + "`");
  throw Refusal("a branch to `" + name + "`, which is outside its inline assembly");
}

void Translator::jump(BasicBlock* target) { split()->getTerminator()->setSuccessor(0, target); }

}  // namespace gpubmc::frontend::ptx
