// Where the variables of a program live. Each device has its own copy of a __device__ or __constant__ variable. What
// the host has under that name is a symbol: an address without memory, by which the runtime finds the copy.
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "frontend/host/sides.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/grants.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

constexpr unsigned kShared = 3;  // the address space
// What gpubmc/cuda.h makes of __managed__.
constexpr StringLiteral kManagedSection = "gpubmc.managed";

struct DeviceVariable {
  GlobalVariable* symbol = nullptr;  // null if the host does not name it
  // By device. A variable that both sides can use has one, which is its own symbol.
  std::vector<GlobalVariable*> copies;

  bool is_common() const { return symbol == copies.front(); }
};

bool is_ordinary(const GlobalVariable& variable) {
  return !variable.isDeclaration() && !variable.hasAppendingLinkage() && variable.getAddressSpace() != kShared &&
         !variable.getName().contains("__gpubmc_");
}

unsigned devices_in_use(const Module& host) {
  const llvm::Function* choose = host.getFunction("cudaSetDevice");
  if (choose == nullptr) return 1;
  // As many as the runtime lets the program choose.
  const uint64_t most =
      host.getFunction("cudaGetDeviceCount") != nullptr ? __GPUBMC_DEVICES_TOLD : __GPUBMC_MAX_DEVICES;
  uint64_t count = 1;
  for (const User* user : choose->users()) {
    const auto* call = dyn_cast<CallBase>(user);
    const bool is_call = call != nullptr && callee_of(*call) == choose && !call->arg_empty();
    const auto* device = is_call ? dyn_cast<ConstantInt>(call->getArgOperand(0)) : nullptr;
    count = std::max(count, device != nullptr ? device->getLimitedValue(most - 1) + 1 : most);
  }
  return count;
}

GlobalVariable* twin_of(GlobalVariable& variable, Constant* initialiser, unsigned address_space) {
  auto* twin = new GlobalVariable(*variable.getParent(), variable.getValueType(), false, GlobalValue::InternalLinkage,
                                  initialiser, variable.getName(), nullptr, GlobalValue::NotThreadLocal, address_space);
  twin->copyMetadata(&variable, 0);
  twin->setAlignment(variable.getAlign());
  return twin;
}

// The symbol takes over the name, and with it the host's references.
DeviceVariable separate(GlobalVariable& variable, bool is_named_by_host, unsigned devices) {
  DeviceVariable result{.copies = {&variable}};
  for (unsigned device = 1; device < devices; ++device)
    result.copies.push_back(twin_of(variable, variable.getInitializer(), variable.getAddressSpace()));
  if (is_named_by_host) {
    result.symbol = twin_of(variable, Constant::getNullValue(variable.getValueType()), 0);
    result.symbol->takeName(&variable);
    result.symbol->setLinkage(GlobalValue::ExternalLinkage);
    variable.setName(result.symbol->getName() + ".device");
    variable.setComdat(nullptr);
    variable.setLinkage(GlobalValue::InternalLinkage);
    set_home(*result.symbol, __GPUBMC_NOWHERE);
  }
  for (unsigned device = 0; device < devices; ++device) set_home(*result.copies[device], __GPUBMC_ON_DEVICE + device);
  return result;
}

Value* copy_on(IRBuilder<>& builder, const DeviceVariable& variable, Value* device) {
  Value* chosen = variable.copies.front();
  for (unsigned at = 1; at < variable.copies.size(); ++at)
    chosen = builder.CreateSelect(builder.CreateICmpEQ(device, builder.getInt32(at)), variable.copies[at], chosen);
  return chosen;
}

void use_own_copy(const DeviceVariable& variable) {
  GlobalVariable* first = variable.copies.front();
  convertUsersOfConstantsToInstructions({first});
  DenseMap<llvm::Function*, Value*> own;
  for (Use* use : SmallVector<Use*>(make_pointer_range(first->uses()))) {
    auto* user = dyn_cast<llvm::Instruction>(use->getUser());
    if (user == nullptr) continue;
    Value*& copy = own[user->getFunction()];
    if (copy == nullptr) {
      IRBuilder<> builder(&user->getFunction()->getEntryBlock().front());
      copy = copy_on(builder, variable, own_device(builder));
    }
    use->set(copy);
  }
}

// An initialiser that points to a variable points to the copy on its own device.
void point_within_devices(const std::vector<DeviceVariable>& variables, unsigned devices) {
  for (unsigned device = 1; device < devices; ++device) {
    ValueToValueMapTy copies;
    for (const DeviceVariable& variable : variables) {
      if (!variable.is_common()) copies[variable.copies.front()] = variable.copies[device];
    }
    for (const DeviceVariable& variable : variables) {
      if (!variable.is_common())
        variable.copies[device]->setInitializer(MapValue(variable.copies.front()->getInitializer(), copies));
    }
  }
}

// What runtime/cuda_memory.h declares.
void tell_runtime(Module& module, const std::vector<DeviceVariable>& variables, unsigned devices) {
  IRBuilder<> builder(module.getContext());
  PointerType* pointer = builder.getPtrTy();
  const auto define = [&](const char* name, Constant* value) {
    auto* constant = cast<GlobalVariable>(module.getOrInsertGlobal(name, value->getType()));
    constant->setInitializer(value);
    constant->setConstant(true);
  };
  define("__gpubmc_devices_in_use", builder.getInt32(devices));
  const auto changes = [](const DeviceVariable& variable) { return !variable.copies.front()->isConstant(); };
  define("__gpubmc_has_variables", builder.getInt8(any_of(variables, changes) ? 1 : 0));

  const auto define_lookup = [&](const char* name, llvm::Type* result, ArrayRef<llvm::Type*> parameters, auto answer) {
    llvm::Function* lookup = begin_function(builder, module, result, parameters, name);
    lookup->setLinkage(GlobalValue::ExternalLinkage);
    Value* chosen = Constant::getNullValue(result);
    for (const DeviceVariable& variable : variables) {
      if (variable.symbol == nullptr) continue;
      Value* matches = builder.CreateICmpEQ(lookup->getArg(0), reinterpret(builder, variable.symbol, pointer));
      chosen = builder.CreateSelect(matches, answer(variable, *lookup), chosen);
    }
    builder.CreateRet(chosen);
  };
  define_lookup("__gpubmc_variable_at", pointer, {pointer, builder.getInt32Ty()},
                [&](const DeviceVariable& variable, llvm::Function& lookup) {
                  return reinterpret(builder, copy_on(builder, variable, lookup.getArg(1)), pointer);
                });
  define_lookup("__gpubmc_size_of_variable", builder.getInt64Ty(), {pointer},
                [&](const DeviceVariable& variable, llvm::Function& /*lookup*/) {
                  return builder.getInt64(module.getDataLayout().getTypeAllocSize(variable.symbol->getValueType()));
                });

  if (variables.empty()) return;
  const FunctionCallee declare =
      module.getOrInsertFunction("__gpubmc_declare_variable", builder.getVoidTy(), pointer, builder.getInt32Ty());
  appendToGlobalCtors(module, begin_function(builder, module, builder.getVoidTy(), {}, "declare_variables"), 0);
  for (const DeviceVariable& variable : variables) {
    for (const auto& [device, copy] : enumerate(variable.copies)) {
      builder.CreateCall(declare,
                         {reinterpret(builder, copy, pointer), builder.getInt32(variable.is_common() ? -1 : device)});
    }
  }
  builder.CreateRetVoid();
}

}  // namespace

void place_variables(Module& host, Module& device) {
  for (GlobalVariable& variable : host.globals()) {
    if (is_ordinary(variable)) set_home(variable, __GPUBMC_ON_HOST);
  }
  const unsigned devices = devices_in_use(host);
  std::vector<DeviceVariable> variables;
  for (GlobalVariable* variable : SmallVector<GlobalVariable*>(make_pointer_range(device.globals()))) {
    if (!is_ordinary(*variable)) continue;
    const GlobalVariable* namesake = variable->hasLocalLinkage() ? nullptr : host.getNamedGlobal(variable->getName());
    const bool is_named_by_host = namesake != nullptr && namesake->isDeclaration();
    if (variable->getSection() == kManagedSection || (variable->isConstant() && is_named_by_host)) {
      variables.push_back({variable, {variable}});
    } else if (!variable->isConstant()) {
      variables.push_back(separate(*variable, is_named_by_host, devices));
    }
  }
  point_within_devices(variables, devices);
  for (const DeviceVariable& variable : variables) {
    if (variable.copies.size() > 1) use_own_copy(variable);
  }
  tell_runtime(device, variables, devices);
}

}  // namespace gpubmc::frontend
