#include "frontend/lower/program.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

#include "core/ir/arithmetic.hpp"
#include "core/ir/collective_spins.hpp"
#include "frontend/lower/approximations.hpp"
#include "frontend/lower/convergence.hpp"
#include "frontend/lower/function.hpp"
#include "frontend/lower/tidy.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
namespace {

bool is_gpu(const llvm::Triple& target) { return target.isNVPTX() || target.isSPIR() || target.isAMDGPU(); }

// Libraries' objects whose addresses are taken but which nothing that is modelled reads.
bool is_token(llvm::StringRef name) {
  return name == "__dso_handle" || name.starts_with("_ZTVN10__cxxabiv1") || name.starts_with("_ZTI");
}

// A function that calls an undefined one, so that a pointer to that does what a direct call does.
llvm::Function& wrap(llvm::Function& undefined) {
  auto* wrapper = llvm::Function::Create(undefined.getFunctionType(), llvm::Function::InternalLinkage, "gpubmc.wrapper",
                                         undefined.getParent());
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(undefined.getContext(), "", wrapper));
  const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(wrapper->args()));
  llvm::Value* result = builder.CreateCall(&undefined, arguments);
  builder.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
  return *wrapper;
}

void allow_equal_writes(Function& function) {
  for (CodeBlock& block : function.blocks) {
    for (Instruction& instruction : block.body)
      instruction.access.allows_equal =
          instruction.op == Op::Store && instruction.access.barrier_use == BarrierUse::None;
  }
}

}  // namespace

ProgramLowering::ProgramLowering(llvm::Module& module, const Request& request, const Budget& budget, bool has_host_side)
    : module(module),
      layout(module.getDataLayout()),
      request(request),
      is_harness(!is_gpu(llvm::Triple(module.getTargetTriple()))),
      is_opencl(llvm::Triple(module.getTargetTriple()).isSPIR()),
      has_host_side(has_host_side),
      budget_(budget),
      preparer_(budget, code.lanes_run_together) {
  if (is_harness) code.host_device = 0;
  code.is_strict = request.strict_async;
  // Answered now, so that the variants and assumptions of the other mode are folded away.
  for (llvm::Function& function : module) {
    const std::optional<Marker> marker = marker_of(function);
    if (marker != Marker::IsStrict && marker != Marker::WarpsConverge) continue;
    const bool answer = marker == Marker::IsStrict ? code.is_strict : request.warps != Warps::Independent;
    for (llvm::User* call : llvm::make_early_inc_range(function.users()))
      replace(*llvm::cast<llvm::Instruction>(call), llvm::ConstantInt::getBool(module.getContext(), answer));
  }
}

ObjectId ProgramLowering::add(StaticObject object) {
  code.objects.push_back(std::move(object));
  return make_id<ObjectId>(code.objects.size() - 1);
}

void ProgramLowering::assume(std::string line) {
  if (!llvm::is_contained(code.assumptions, line)) code.assumptions.push_back(std::move(line));
}

FunctionId ProgramLowering::add(Function function) {
  code.functions.push_back(std::move(function));
  return make_id<FunctionId>(code.functions.size() - 1);
}

ObjectId ProgramLowering::object_of(llvm::GlobalValue& global) {
  if (const auto known = objects_.find(&global); known != objects_.end()) return known->second;
  llvm::GlobalObject* target = global.getAliaseeObject();
  if (target != nullptr && target != &global) return object_of(*target);
  if (auto* function = llvm::dyn_cast<llvm::Function>(&global)) return objects_[function] = add_function(*function);
  if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global)) return add_variable(*variable);
  throw Unmodelled("the symbol `" + readable_name(global.getName()) + "`, which is resolved at run time");
}

ObjectId ProgramLowering::add_function(llvm::Function& function, SiteId site) {
  const FunctionId id = add(Function{});
  pending_.push_back({function.isDeclaration() ? &wrap(function) : &function, id, site});
  return add(StaticObject{.storage = Storage::Function, .size = 0, .function = id});
}

ObjectId ProgramLowering::copy_at(llvm::Function& function, SiteId site) {
  const auto [known, is_new] = copies_.try_emplace({&function, site});
  if (is_new) known->second = add_function(function, site);
  return known->second;
}

VariableId ProgramLowering::variable_of(const llvm::GlobalVariable& global) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*> records;
  global.getDebugInfo(records);
  if (!records.empty()) return debug.variable(*records.front()->getVariable());
  return debug.add(Variable{readable_name(global.getName()), debug.type(global.getValueType(), layout)});
}

std::string describe_unknown(const std::string& variable) {
  return "`" + variable + "` starts with any values (--unknown)";
}

ObjectId ProgramLowering::add_variable(llvm::GlobalVariable& global) {
  const std::string name = readable_name(global.getName());
  if (global.isThreadLocal()) throw Unmodelled("the thread-local variable `" + name + "`");
  if (global.getAddressSpace() == kSharedAddressSpace)
    throw Unmodelled("a static pointer to the shared `" + name + "`");
  if (global.isDeclaration()) {
    if (!is_token(global.getName())) throw Unmodelled("the undefined variable `" + name + "`");
    return objects_[&global] = add(StaticObject{.size = 8, .variable = variable_of(global)});
  }
  StaticObject object{.storage = global.isConstant() ? Storage::Constant : Storage::Global,
                      .size = layout.getTypeAllocSize(global.getValueType()),
                      .variable = variable_of(global)};
  const bool is_set_by_host = (!has_host_side || request.from) &&
                              global.getAddressSpace() == kCudaConstantAddressSpace && !global.isConstant() &&
                              global.getInitializer()->isNullValue() && !global.hasMetadata(kInitialisedTag);
  const bool is_named = !global.isConstant() && llvm::is_contained(request.unknown_variables, name);
  object.unknown_contents = is_set_by_host || is_named;
  if (is_named) assume(describe_unknown(name));
  if (const llvm::MDNode* home = global.getMetadata(kHomeTag))
    object.home = marked_home(llvm::mdconst::extract<llvm::ConstantInt>(home->getOperand(0))->getZExtValue());
  object.is_constant_memory = global.getAddressSpace() == kCudaConstantAddressSpace && !global.isConstant();
  if (is_set_by_host && !is_named)
    code.assumptions.push_back("`" + name + "`, a __constant__ that the host sets, holds any values");
  // The initialiser may point to the variable itself.
  const ObjectId id = objects_[&global] = add(std::move(object));
  if (is_named) return id;
  try {
    std::vector<uint8_t> bytes;
    write(*global.getInitializer(), 0, bytes);
    code.objects[index(id)].contents = std::move(bytes);
  } catch (const Unmodelled& problem) {
    // Other initialisers may already point here, so no later use can be refused in its stead.
    throw InputError(code.source.where(code.source[code.objects[index(id)].variable].site) + ": the initialiser of `" +
                     name + "` is not modelled: " + problem.what());
  }
  return id;
}

uint32_t ProgramLowering::slot_of(llvm::GlobalVariable& shared) {
  if (const auto known = slots_.find(&shared); known != slots_.end()) return known->second;
  if (shared.isDeclaration() && dynamic_slot_) return *dynamic_slot_;
  const auto slot = static_cast<uint32_t>(code.shared.size());
  SharedVariable variable{.variable = variable_of(shared), .zeroed = shared.getName().starts_with("__gpubmc_")};
  if (shared.isDeclaration()) {
    dynamic_slot_ = slot;
    variable.is_unbounded = request.any_shared_bytes;
    if (variable.is_unbounded)
      assume("dynamic shared memory has no known extent, so its bounds are not checked (--shared-bytes any)");
    else if (!has_host_side)
      code.assumptions.push_back("dynamic shared memory has " + std::to_string(request.shared_bytes) +
                                 " bytes (--shared-bytes)");
  } else {
    variable.size = layout.getTypeAllocSize(shared.getValueType());
  }
  code.shared.push_back(variable);
  return slots_[&shared] = slot;
}

uint32_t ProgramLowering::hidden_slot(uint64_t size) {
  code.shared.push_back({.size = size, .variable = debug.add(Variable{"the warp's own state"}), .zeroed = true});
  return static_cast<uint32_t>(code.shared.size() - 1);
}

llvm::APInt ProgramLowering::bits_of(llvm::Constant& scalar) {
  const unsigned width = layout.getTypeSizeInBits(scalar.getType());
  if (scalar.isNullValue()) return {width, 0};
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&scalar)) return integer->getValue();
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&scalar)) return real->getValue().bitcastToAPInt();
  if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(&scalar))
    return {width, address_of(index(object_of(*global)), 0)};
  if (llvm::isa<llvm::BlockAddress>(scalar)) return {width, 0};  // the jump to it is refused
  auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&scalar);
  if (expression == nullptr) throw Unmodelled("a constant of this kind");
  llvm::APInt value = bits_of(*expression->getOperand(0)).zextOrTrunc(width);
  if (expression->isCast()) return value;
  if (expression->getOpcode() == llvm::Instruction::Add) return value + bits_of(*expression->getOperand(1));
  if (expression->getOpcode() == llvm::Instruction::Sub) return value - bits_of(*expression->getOperand(1));
  const auto* element = llvm::dyn_cast<llvm::GEPOperator>(expression);
  llvm::APInt offset(layout.getIndexTypeSizeInBits(scalar.getType()), 0);
  if (element == nullptr || !element->accumulateConstantOffset(layout, offset))
    throw Unmodelled("a constant of this kind");
  return value + offset.sextOrTrunc(width);
}

void ProgramLowering::write(llvm::Constant& value, uint64_t offset, std::vector<uint8_t>& bytes) {
  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return;
  llvm::Type* type = value.getType();
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&value)) {
    bytes.resize(offset);
    llvm::append_range(bytes, data->getRawDataValues());
  } else if (llvm::isa<llvm::ConstantAggregate>(value)) {
    auto* record = llvm::dyn_cast<llvm::StructType>(type);
    for (unsigned at = 0; at < value.getNumOperands(); ++at) {
      llvm::Constant& element = *value.getAggregateElement(at);
      const uint64_t inner = record != nullptr ? layout.getStructLayout(record)->getElementOffset(at)
                                               : at * layout.getTypeAllocSize(element.getType());
      write(element, offset + inner, bytes);
    }
  } else {
    const unsigned size = layout.getTypeStoreSize(type);
    const llvm::APInt bits = bits_of(value).zext(size * 8);
    bytes.resize(offset);
    for (unsigned at = 0; at < size; ++at) bytes.push_back(bits.extractBitsAsZExtValue(8, at * 8));
  }
}

Code ProgramLowering::finish(FunctionId entry) {
  code.entry = entry;
  std::vector<FunctionId> kernels;
  for (; !pending_.empty(); pending_.pop_front()) {
    budget_.check();
    const auto [function, id, site] = pending_.front();
    preparer_.prepare(*function);
    Function lowered = FunctionLowering(*this, *function, site).lower();
    tidy(lowered);
    if (request.allow_equal_writes) allow_equal_writes(lowered);
    if (function->hasMetadata(kAdapterTag)) kernels.push_back(id);
    code.functions[index(id)] = std::move(lowered);
  }
  fill_alignments();
  gpubmc::finish(code);
  bound_collective_spins(code);
  if (request.warps != Warps::Independent) converge_warps(code, kernels, request.warps == Warps::LockStep);
  const Platform gpu = llvm::Triple(module.getTargetTriple()).isSPIR() ? Platform::OpenCl : Platform::Gpu;
  list_approximations(code, is_harness ? Platform::Host : gpu);
  return std::move(code);
}

}  // namespace gpubmc::frontend
