#include "frontend/host/sides.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "frontend/kernels.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/grants.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend {
namespace {

void publish(llvm::GlobalObject& object, size_t file) {
  if (object.hasLocalLinkage()) object.setName(object.getName() + ".file" + std::to_string(file));
  if (!object.isDeclaration() && object.isDiscardableIfUnused()) object.setLinkage(llvm::GlobalValue::WeakODRLinkage);
}

void make_declaration(llvm::GlobalVariable& shadow, const llvm::GlobalObject& real) {
  shadow.setInitializer(nullptr);
  shadow.setLinkage(llvm::GlobalValue::ExternalLinkage);
  shadow.setComdat(nullptr);
  shadow.setName(real.getName());
}

void make_private(llvm::GlobalObject& object) {
  object.setComdat(nullptr);
  object.setLinkage(llvm::GlobalValue::InternalLinkage);
}

// The mangling has an L before a static name.
bool is_named_as_private(llvm::StringRef name) {
  if (name.contains("_GLOBAL__N_")) return true;
  if (!name.consume_front("_Z")) return false;
  if (name.consume_front("N")) {
    for (size_t length = 0; !name.consumeInteger(10, length);) name = name.substr(length);
  }
  return name.starts_with("L");
}

// The host's functions and variables that have a twin on the device, each with the twin's name.
std::vector<std::pair<llvm::GlobalObject*, llvm::StringRef>> registered_in(llvm::Module& host) {
  std::vector<std::pair<llvm::GlobalObject*, llvm::StringRef>> found;
  llvm::Function* registration = host.getFunction("__cuda_register_globals");
  if (registration == nullptr) return found;
  for (const llvm::CallInst* call : instructions_of<llvm::CallInst>(*registration)) {
    llvm::StringRef name;
    if (call->arg_size() < 3 || !llvm::getConstantStringInfo(call->getArgOperand(2), name)) continue;
    if (auto* own = llvm::dyn_cast<llvm::GlobalObject>(call->getArgOperand(1))) found.emplace_back(own, name);
  }
  return found;
}

void tag_stub(llvm::GlobalObject& stub, llvm::StringRef kernel) {
  stub.setMetadata(kKernelTag, llvm::MDNode::get(stub.getContext(), llvm::MDString::get(stub.getContext(), kernel)));
}

void empty_registration(llvm::Module& host) {
  for (const char* name : {"__cuda_module_ctor", "__cuda_register_globals"}) {
    llvm::Function* function = host.getFunction(name);
    if (function == nullptr) continue;
    function->dropAllReferences();
    llvm::IRBuilder<>(llvm::BasicBlock::Create(host.getContext(), "", function)).CreateRetVoid();
  }
}

void require_device_callee(llvm::CallInst& call, llvm::ArrayRef<llvm::Function*> functions) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* is_foreign = builder.CreateIsNotNull(call.getCalledOperand());
  for (llvm::Function* function : functions)
    is_foreign = builder.CreateAnd(is_foreign, builder.CreateICmpNE(call.getCalledOperand(), function));
  emit_if(builder, is_foreign, [&] {
    call_marker(builder, Marker::Misuse, "a kernel calls through a pointer that is not to a function of the device");
  });
}

}  // namespace

void hide_private_names(llvm::ArrayRef<llvm::Module*> devices) {
  llvm::StringMap<unsigned> definitions;
  for (const llvm::Module* device : devices) {
    for (const llvm::GlobalObject& object : device->global_objects()) {
      if (object.hasExternalLinkage() && !object.isDeclaration()) ++definitions[object.getName()];
    }
  }
  for (llvm::Module* device : devices) {
    for (llvm::GlobalObject& object : device->global_objects()) {
      if (!object.isDeclaration() &&
          (definitions.lookup(object.getName()) > 1 || is_named_as_private(object.getName())))
        make_private(object);
    }
  }
}

void pair_sides(llvm::Module& host, llvm::Module& device, size_t file) {
  for (const auto& [own, name] : registered_in(host)) {
    auto* twin = llvm::dyn_cast_or_null<llvm::GlobalObject>(device.getNamedValue(name));
    if (twin == nullptr) continue;
    if (llvm::isa<llvm::Function>(own) && own->hasLocalLinkage()) make_private(*twin);
    publish(*twin, file);
    if (auto* shadow = llvm::dyn_cast<llvm::GlobalVariable>(own)) {
      make_declaration(*shadow, *twin);
    } else {
      tag_stub(*own, twin->getName());
    }
  }
  empty_registration(host);
}

void tag_stubs(llvm::Module& host) {
  for (const auto& [own, name] : registered_in(host)) {
    if (llvm::isa<llvm::Function>(own)) tag_stub(*own, name);
  }
  empty_registration(host);
}

void separate_names(llvm::Module& host, llvm::Module& device) {
  llvm::SmallPtrSet<const llvm::Function*, 8> kernels;
  for (const Kernel& kernel : kernels_of(device)) kernels.insert(kernel.function);
  for (llvm::GlobalObject& object : device.global_objects()) {
    if (object.hasAppendingLinkage()) continue;
    llvm::GlobalValue* namesake = host.getNamedValue(object.getName());
    auto* function = llvm::dyn_cast<llvm::Function>(&object);
    const bool host_defines = namesake != nullptr && !namesake->isDeclaration();
    if (object.isDeclaration()) {
      if (host_defines) object.setName(object.getName() + ".device");
    } else if (function != nullptr && kernels.contains(function)) {
      if (namesake != nullptr) namesake->setName(namesake->getName() + ".host");
    } else if (function != nullptr || host_defines) {
      make_private(object);
    }
  }
  for (llvm::GlobalAlias& alias : device.aliases()) alias.setLinkage(llvm::GlobalValue::InternalLinkage);
  for (llvm::GlobalObject& object : host.global_objects()) object.setComdat(nullptr);
}

void confine_kernels(const llvm::Module& host, llvm::Module& device) {
  std::vector<llvm::Function*> callable;
  for (llvm::Function& function : device) {
    if (function.hasAddressTaken(nullptr, false, true, /*IngoreLLVMUsed=*/true)) callable.push_back(&function);
  }
  for (llvm::Function& function : device) {
    if (function.isDeclaration()) continue;
    function.setMetadata(kDeviceCodeTag, llvm::MDNode::get(device.getContext(), {}));
    for (llvm::CallInst* call : instructions_of<llvm::CallInst>(function)) {
      if (call->isIndirectCall()) require_device_callee(*call, callable);
    }
  }
  if (host.getFunction("cudaHostRegister") != nullptr || host.getFunction("cudaDeviceEnablePeerAccess") != nullptr)
    expect_grants(device);
}

llvm::Function* begin_function(llvm::IRBuilder<>& builder, llvm::Module& module, llvm::Type* result,
                               llvm::ArrayRef<llvm::Type*> parameters, const llvm::Twine& name) {
  llvm::Function* function = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                                    llvm::Function::InternalLinkage, name, module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  return function;
}

void set_home(llvm::GlobalVariable& variable, unsigned home) {
  llvm::Constant* number = llvm::ConstantInt::get(llvm::Type::getInt32Ty(variable.getContext()), home);
  variable.setMetadata(kHomeTag, llvm::MDNode::get(variable.getContext(), llvm::ConstantAsMetadata::get(number)));
}

}  // namespace gpubmc::frontend
