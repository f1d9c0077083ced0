#include "frontend/ptx_file/ptx_file.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "frontend/kernels.hpp"
#include "frontend/passes/shared_layout.hpp"
#include "frontend/ptx_file/body.hpp"
#include "frontend/ptx_file/locations.hpp"
#include "frontend/ptx_file/parameters.hpp"
#include "frontend/ptx_file/pointers.hpp"

namespace gpubmc::frontend {
namespace ptx_file {
using namespace llvm;
namespace {

using Space = Variable::Space;

constexpr unsigned kConstantSpace = 4;
constexpr size_t kLargestCaller = 200'000;  // in instructions

class Builder {
 public:
  Builder(const File& file, const File& described, const Budget& budget, Module& module)
      : file_(file),
        budget_(budget),
        module_(module),
        types_(module.getContext()),
        debug_(module),
        locations_(file, debug_),
        source_(source_types_of(described, debug_)) {
    surroundings_.names.file = file.name;
  }

  void build(const Request& request) {
    for (const Function& function : file_.functions) declare(function);
    for (const auto& [alias, target] : file_.aliases) symbols()[alias] = symbol(target, 1);
    declare_variables();
    const llvm::Function* wanted = wanted_kernel(request);
    std::vector<const Function*> translated;
    for (const Function& source : file_.functions) {
      llvm::Function& function = function_of(source);
      if (!source.is_defined || (source.is_kernel && wanted != nullptr && wanted != &function)) continue;
      budget_.check();
      function.front().eraseFromParent();
      translate_body(source, locations_.of_statements(source, *function.getSubprogram()), surroundings_, function);
      translated.push_back(&source);
    }
    for (const Function* source : translated) {
      flatten(function_of(*source));
      if (!source->is_kernel) continue;
      annotate(
          type_parameters(function_of(*source), *source, source_.parameters[source->name], request.arguments, debug_),
          *source);
    }
    debug_.finalize();
  }

 private:
  std::map<std::string, Value*>& symbols() { return surroundings_.names.symbols; }
  llvm::Function& function_of(const Function& source) { return *module_.getFunction(source.name); }

  Constant* symbol(const std::string& name, uint32_t line) {
    const auto found = symbols().find(name);
    if (found == symbols().end())
      throw InputError(file_.name + ":" + std::to_string(line) + ": `" + name + "` is not declared");
    return cast<Constant>(found->second);
  }

  static GlobalValue::LinkageTypes linkage(Linkage declared, bool is_defined) {
    if (!is_defined || declared == Linkage::Visible) return GlobalValue::ExternalLinkage;
    return declared == Linkage::Weak ? GlobalValue::WeakODRLinkage : GlobalValue::InternalLinkage;
  }

  // With a body that stands for the real one, so that a kernel can be chosen before any is translated.
  void declare(const Function& source) {
    LLVMContext& context = module_.getContext();
    auto* function = llvm::Function::Create(type_of(source, context), linkage(source.linkage, source.is_defined),
                                            source.name, module_);
    symbols()[source.name] = function;
    if (source.is_kernel) function->setCallingConv(CallingConv::PTX_Kernel);
    if (!source.is_defined) return;
    function->setSubprogram(locations_.subprogram(source));
    function->setMetadata(kCompiledTag, MDNode::get(context, {}));
    IRBuilder<>(BasicBlock::Create(context, "", function)).CreateUnreachable();
  }

  const llvm::Function* wanted_kernel(const Request& request) {
    if (!request.kernel || request.files.size() > 1) return nullptr;
    return choose_kernel(module_, request).function;
  }

  void declare_variables() {
    std::vector<std::pair<const Variable*, GlobalVariable*>> all;
    for (const Variable& variable : file_.variables) {
      all.emplace_back(&variable, declare(variable));
      symbols()[variable.name] = all.back().second;
    }
    for (const Function& function : file_.functions) {
      for (const Variable& variable : function.variables) {
        if (variable.space > Space::Shared) continue;
        all.emplace_back(&variable, surroundings_.statics[&variable] = declare(variable));
      }
    }
    for (const auto [variable, global] : all) {
      if (!global->isDeclaration() && variable->space != Space::Shared)
        global->setInitializer(contents(*variable, true));
    }
  }

  GlobalVariable* declare(const Variable& variable) {
    const bool is_shared = variable.space == Space::Shared;
    const bool is_external = variable.linkage == Linkage::External;
    const bool is_dynamic = is_shared && (is_external || variable.size == 0);
    // Every such declaration names the same memory.
    if (is_dynamic && dynamic_ != nullptr) {
      dynamic_->setAlignment(std::max(*dynamic_->getAlign(), Align(variable.alignment)));
      return dynamic_;
    }
    Constant* initial = contents(variable, false);
    llvm::Type* type = initial->getType();
    if (is_shared) initial = UndefValue::get(type);
    if (is_dynamic || is_external) initial = nullptr;
    const bool is_literal = variable.name.starts_with("$str") && variable.has_initialiser;
    const unsigned space = variable.space == Space::Constant ? kConstantSpace : 0;
    auto* global =
        new GlobalVariable(module_, type, is_literal, linkage(variable.linkage, initial != nullptr), initial,
                           variable.name, nullptr, GlobalValue::NotThreadLocal, is_shared ? ptx::kSharedSpace : space);
    global->setAlignment(Align(variable.alignment));
    if (variable.has_initialiser) global->setMetadata(kInitialisedTag, MDNode::get(module_.getContext(), {}));
    if (is_dynamic) dynamic_ = global;
    describe(*global, variable);
    return global;
  }

  void describe(GlobalVariable& global, const Variable& variable) {
    SourceName source = source_.variables[variable.name];
    if (source.type == nullptr) {
      const std::string whole = readable_name(variable.name);
      source.name = whole.substr(whole.rfind(':') + 1);
      const uint64_t bits = uint64_t{variable.type.width} * variable.type.lanes;
      source.type = debug_.createBasicType("element", bits, dwarf::DW_ATE_unsigned);
      Metadata* range = debug_.getOrCreateSubrange(0, static_cast<int64_t>(8 * variable.size / bits));
      if (variable.is_array) source.type = debug_.createArrayType(0, 0, source.type, debug_.getOrCreateArray(range));
    }
    global.addDebugInfo(debug_.createGlobalVariableExpression(nullptr, source.name, "", locations_.own_file(),
                                                              variable.line, source.type, false));
  }

  // Without `resolves` only its type is right, since the addresses in it may be of variables that come later.
  Constant* contents(const Variable& variable, bool resolves) {
    SmallVector<Constant*> parts;
    uint64_t end = 0;
    const auto add_bytes = [&](uint64_t until) {
      if (until > end)
        parts.push_back(ConstantDataArray::get(module_.getContext(), ArrayRef(&variable.bytes[end], until - end)));
      end = std::max(end, until);
    };
    for (const auto& [offset, address] : variable.addresses) {
      if (offset < end || offset + sizeof(uint64_t) > variable.bytes.size()) {
        throw InputError(file_.name + ":" + std::to_string(variable.line) + ": an address in `" + variable.name +
                         "` lacks some of its bytes");
      }
      add_bytes(offset);
      Constant* start = resolves ? symbol(address.symbol, variable.line) : Constant::getNullValue(types_.getPtrTy());
      parts.push_back(
          cast<Constant>(byte_offset(types_, ConstantExpr::getPointerCast(start, types_.getPtrTy()), address.offset)));
      end += sizeof(uint64_t);
    }
    add_bytes(variable.bytes.size());
    if (parts.empty() || end < variable.size)
      parts.push_back(Constant::getNullValue(ArrayType::get(types_.getInt8Ty(), variable.size - end)));
    if (parts.size() == 1) return parts[0];
    // A text is only recognised in one array.
    if (variable.addresses.empty() && variable.size == end + 1)
      return ConstantDataArray::getString(module_.getContext(), toStringRef(variable.bytes));
    return ConstantStruct::getAnon(parts, /*Packed=*/true);
  }

  // Inlines the callees, so that a pointer can be followed from a kernel's parameter to its accesses.
  void flatten(llvm::Function& function) {
    if (!flattened_.try_emplace(&function, 0).second) return;
    budget_.check();
    size_t size = function.getInstructionCount();
    const std::vector<CallInst*> calls = instructions_of<CallInst>(function);
    for (CallInst* call : reverse(calls)) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee->isDeclaration()) continue;
      flatten(*callee);
      const size_t added = flattened_[callee];
      InlineFunctionInfo info;
      if (added == 0 || size + added > kLargestCaller ||
          !InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess())
        continue;
      size += added;
      for (const char* tag : {kClusterAddressesTag, kDescriptorsTag}) {
        if (MDNode* node = callee->getMetadata(tag)) function.setMetadata(tag, node);
      }
    }
    if (function.getCallingConv() == CallingConv::PTX_Kernel) return;
    infer_pointers(function, [](Value&) { return false; });
    flattened_[&function] = function.getInstructionCount();
  }

  // As clang states the same of CUDA and OpenCL; see device_limits.hpp.
  void annotate(llvm::Function& kernel, const Function& source) {
    LLVMContext& context = module_.getContext();
    const auto number = [&](uint64_t value) { return ConstantAsMetadata::get(types_.getInt32(value)); };
    const auto add = [&](const std::string& key, uint64_t value) {
      module_.getOrInsertNamedMetadata("nvvm.annotations")
          ->addOperand(
              MDNode::get(context, {ValueAsMetadata::get(&kernel), MDString::get(context, key), number(value)}));
    };
    for (const auto& [name, values] : source.directives) {
      if (name == ".reqntid")
        kernel.setMetadata("reqd_work_group_size",
                           MDNode::get(context, SmallVector<Metadata*>(map_range(values, number))));
      if (name == ".explicitcluster" && !source.directives.contains(".reqnctapercluster")) add("cluster_dim_x", 0);
      for (const auto [axis, value] : zip(StringRef("xyz"), values)) {
        if (name == ".maxntid") add(std::string("maxntid") + axis, value);
        if (name == ".reqnctapercluster") add(std::string("cluster_dim_") + axis, value);
        if (name == ".maxclusterrank") add("maxclusterrank", value);
      }
    }
  }

  const File& file_;
  const Budget& budget_;
  Module& module_;
  IRBuilder<> types_;
  DIBuilder debug_;
  Locations locations_;
  SourceTypes source_;
  Surroundings surroundings_;
  GlobalVariable* dynamic_ = nullptr;
  std::map<const llvm::Function*, size_t> flattened_;  // their sizes; 0 while one is being flattened
};

}  // namespace
}  // namespace ptx_file

std::unique_ptr<llvm::Module> translate_ptx_file(Unit& unit, const Request& request, const Budget& budget,
                                                 llvm::LLVMContext& context) {
  const std::string name = unit.debug_ptx ? "nvcc's PTX" : unit.file;
  const ptx_file::File file = ptx_file::parse(name, unit.text);
  const bool is_described = unit.debug_ptx && !unit.debug_ptx->empty();
  const ptx_file::File described = is_described ? ptx_file::parse(name, *unit.debug_ptx) : ptx_file::File{};
  if (!unit.architecture) unit.architecture = parse_architecture(file.target);
  auto module = std::make_unique<llvm::Module>(unit.file, context);
  module->setTargetTriple("nvptx64-nvidia-cuda");
  module->setDataLayout("e-i64:64-i128:128-v16:16-v32:32-n16:32:64");
  ptx_file::Builder(file, described, budget, *module).build(request);
  return module;
}

}  // namespace gpubmc::frontend
