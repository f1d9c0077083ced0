// --opaque: an undefined function that returns any value and touches no memory.
#include <llvm/IR/Module.h>

#include "frontend/passes/builtins.hpp"
#include "frontend/passes/passes.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

// On such a function, its name as the user gave it and a value of the type that it returns in memory, if any.
constexpr const char* kOpaqueTag = "gpubmc.opaque";

// With or without its namespaces and its template arguments, or as its symbol.
bool is_named(const Function& function, StringRef name) {
  const std::string full = readable_name(function.getName());
  const auto fits = [&](StringRef spelling) { return spelling == name || spelling.ends_with(("::" + name).str()); };
  return function.getName() == name || fits(full) || fits(StringRef(full).split('<').first);
}

Value* any_value(IRBuilder<>& builder, Type* type) {
  if (!type->isAggregateType()) return call_marker(builder, Marker::Unknown, type);
  Value* whole = Constant::getNullValue(type);
  const uint64_t count = type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
  for (unsigned at = 0; at < count; ++at)
    whole = builder.CreateInsertValue(whole, any_value(builder, ExtractValueInst::getIndexedType(type, at)), at);
  return whole;
}

}  // namespace

std::string describe_opaque(StringRef name) {
  return "`" + name.str() + "` returns any value and touches no memory (--opaque)";
}

void mark_opaque(Module& module, StringRef name) {
  for (Function& function : module) {
    if (!function.isDeclaration() || function.isIntrinsic() || !is_named(function, name)) continue;
    SmallVector<Metadata*> tag{MDString::get(module.getContext(), name)};
    if (Type* result = function.getParamStructRetType(0))
      tag.push_back(ConstantAsMetadata::get(PoisonValue::get(result)));
    function.setMetadata(kOpaqueTag, MDNode::get(module.getContext(), tag));
  }
}

Expansion expand_opaque(Builtin& builtin) {
  const MDNode* tag = callee_of(builtin.call)->getMetadata(kOpaqueTag);
  if (tag == nullptr) return std::nullopt;
  IRBuilder<>& builder = builtin.builder;
  call_marker(builder, Marker::Assumes, describe_opaque(cast<MDString>(tag->getOperand(0))->getString()));
  if (tag->getNumOperands() > 1) {
    Type* result = mdconst::extract<Constant>(tag->getOperand(1))->getType();
    for (const Leaf& leaf : leaves_of(result, builtin.call.getDataLayout()))
      store_to(builder, any_value(builder, leaf.type), byte_offset(builder, builtin[0], leaf.offset), Align(1));
  }
  return builtin.type()->isVoidTy() ? nullptr : any_value(builder, builtin.type());
}

}  // namespace gpubmc::frontend
