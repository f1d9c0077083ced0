// OpenCL's images. Clang gives them and their samplers opaque types, which become a pointer and a number. Their
// builtins become calls of runtime/images.h.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>

#include "frontend/passes/builtins.hpp"
#include "frontend/passes/passes.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

Type* plain_type(Type* type) {
  if (auto* function = dyn_cast<FunctionType>(type))
    return FunctionType::get(plain_type(function->getReturnType()), map_to_vector(function->params(), plain_type),
                             function->isVarArg());
  const StringRef name = type->isTargetExtTy() ? type->getTargetExtName() : "";
  if (name == "spirv.Image") return PointerType::getUnqual(type->getContext());
  return name == "spirv.Sampler" ? Type::getInt64Ty(type->getContext()) : type;
}

// Says whether the module had such types.
bool use_plain_types(Module& module) {
  const auto changes = [](Function& one) { return plain_type(one.getFunctionType()) != one.getFunctionType(); };
  if (none_of(module, changes)) return false;
  for (Function& old : make_early_inc_range(module)) {
    for (Instruction& instruction : instructions(old)) {
      instruction.mutateType(plain_type(instruction.getType()));
      if (auto* local = dyn_cast<AllocaInst>(&instruction))
        local->setAllocatedType(plain_type(local->getAllocatedType()));
      if (auto* call = dyn_cast<CallBase>(&instruction))
        call->mutateFunctionType(cast<FunctionType>(plain_type(call->getFunctionType())));
    }
    if (!changes(old)) continue;
    Function* plain = Function::Create(cast<FunctionType>(plain_type(old.getFunctionType())), old.getLinkage());
    module.getFunctionList().insert(old.getIterator(), plain);
    plain->setIsNewDbgInfoFormat(old.IsNewDbgInfoFormat);
    plain->takeName(&old);
    plain->copyAttributesFrom(&old);
    plain->copyMetadata(&old, 0);
    plain->splice(plain->begin(), &old);
    for (auto [from, to] : zip(old.args(), plain->args())) {
      to.takeName(&from);
      from.mutateType(to.getType());
      from.replaceAllUsesWith(&to);
    }
    old.replaceAllUsesWith(plain);
    old.eraseFromParent();
  }
  return true;
}

class ImageCall {
 public:
  // `kind` is what follows "ocl_image" in the mangled name, as in "2d_array_ro".
  ImageCall(Builtin& builtin, StringRef kind)
      : builtin_(builtin), builder_(builtin.builder), axes_(kind.front() - '0') {
    kind = kind.drop_front(2);
    is_array_ = kind.consume_front("_array");
    kind.consume_front("_buffer");
    is_read_write_ = kind.starts_with("_rw");
    is_modelled_ = is_read_write_ || kind.starts_with("_ro") || kind.starts_with("_wo");
  }

  bool reads_what_may_be_written() const { return is_read_write_ && builtin_.name.starts_with("read_image"); }

  Expansion expand() {
    const StringRef name = builtin_.name;
    if (!is_modelled_) return std::nullopt;
    if (name.starts_with("read_image")) return read();
    if (name.starts_with("write_image") && builtin_.count() == 3) return write();
    if (name == "get_image_dim") {
      Value* sizes = Constant::getNullValue(builtin_.type());
      for (unsigned axis = 0; axis < axes_; ++axis) sizes = builder_.CreateInsertElement(sizes, size(axis), axis);
      return sizes;
    }
    const int axis = StringSwitch<int>(name)
                         .Case("get_image_width", 0)
                         .Case("get_image_height", 1)
                         .Cases("get_image_depth", "get_image_array_size", 2)
                         .Default(-1);
    return axis >= 0 ? Expansion(size(axis)) : std::nullopt;
  }

 private:
  Type* lanes_of(Type* lane) const { return FixedVectorType::get(lane, 4); }

  Value* call(StringRef name, Type* result, ArrayRef<Value*> arguments) {
    const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
    return builder_.CreateCall(
        builtin_.call.getModule()->getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
  }

  Value* size(unsigned axis) {
    return call("__gpubmc_image_size", builder_.getInt32Ty(), {builtin_[0], builtin_.number(axis)});
  }

  // The layer of an array comes third.
  std::array<Value*, 3> coordinates(Value* given) {
    std::array<Value*, 3> all{};
    all.fill(Constant::getNullValue(given->getType()->getScalarType()));
    for (unsigned at = 0; at < axes_ + (is_array_ ? 1 : 0); ++at)
      all[at < axes_ ? at : 2] = given->getType()->isVectorTy() ? builder_.CreateExtractElement(given, at) : given;
    return all;
  }

  Expansion read() {
    const bool has_sampler = builtin_.count() > 2;
    if (builtin_.count() > 3) return std::nullopt;
    if (is_read_write_) {
      call_marker(
          builder_, Marker::Assumes,
          "a read_write image is global memory, which a fence for either orders; a work-item sees its own writes");
    }
    Value* sampler = has_sampler ? builder_.CreateTrunc(builtin_[1], builder_.getInt32Ty()) : builtin_.number(0);
    const auto [x, y, z] = coordinates(builtin_[has_sampler ? 2 : 1]);
    Type* bits = lanes_of(builder_.getInt32Ty());
    Value* texel =
        x->getType()->isFloatTy()
            ? call("__gpubmc_sample_image", bits, {builtin_[0], sampler, builtin_.number(axes_), x, y, z})
            : call("__gpubmc_read_image", bits,
                   {builtin_[0], sampler, builtin_.number(axes_), x, y, z, builtin_.number(is_read_write_ ? 1 : 0)});
    if (builtin_.type() == bits) return texel;
    return builder_.CreateFPCast(builder_.CreateBitCast(texel, lanes_of(builder_.getFloatTy())), builtin_.type());
  }

  Value* write() {
    const auto [x, y, z] = coordinates(builtin_[1]);
    Value* texel = builtin_[2];
    if (texel->getType()->isFPOrFPVectorTy()) texel = builder_.CreateFPCast(texel, lanes_of(builder_.getFloatTy()));
    texel = builder_.CreateBitCast(texel, lanes_of(builder_.getInt32Ty()));
    call("__gpubmc_write_image", builder_.getVoidTy(), {builtin_[0], x, y, z, texel});
    return nullptr;
  }

  Builtin& builtin_;
  IRBuilder<>& builder_;
  unsigned axes_;
  bool is_array_ = false;
  bool is_read_write_ = false;
  bool is_modelled_ = false;  // unlike depth and multisample images
};

void let_image_fences_order_global_memory(ArrayRef<CallInst*> calls) {
  constexpr unsigned kImageFence = 4;
  static_assert(kImageFence >> 1 == __GPUBMC_GLOBAL_SPACE);
  for (CallInst* call : calls) {
    const StringRef name = base_name(*callee_of(*call));
    if (call->arg_empty() || !(name.ends_with("barrier") || name.ends_with("_fence"))) continue;
    IRBuilder<> builder(call);
    Value* flags = call->getArgOperand(0);
    call->setArgOperand(0, builder.CreateOr(flags, builder.CreateLShr(builder.CreateAnd(flags, kImageFence), 1)));
  }
}

}  // namespace

void expand_opencl_images(Module& module) {
  if (!use_plain_types(module)) return;
  std::vector<CallInst*> others;
  bool needs_fences = false;
  for (Function& function : module) {
    for (CallInst* call : instructions_of<CallInst>(function)) {
      const Function* callee = callee_of(*call);
      if (callee == nullptr || !callee->isDeclaration()) continue;
      Builtin builtin(*call, base_name(*callee));
      if (builtin.name == "__translate_sampler_initializer") {
        replace(*call, builtin[0]);
      } else if (const StringRef kind = callee->getName().split("ocl_image").second; !kind.empty()) {
        ImageCall image(builtin, kind);
        needs_fences |= image.reads_what_may_be_written();
        if (const Expansion expansion = image.expand()) replace(*call, *expansion);
      } else if (callee->getName().starts_with("_Z")) {
        others.push_back(call);
      }
    }
  }
  if (needs_fences) let_image_fences_order_global_memory(others);
}

}  // namespace gpubmc::frontend
