#include "frontend/host_parameters.hpp"

#include <llvm/BinaryFormat/Dwarf.h>

#include "frontend/adapter.hpp"
#include "frontend/arguments.hpp"
#include "frontend/host/sides.hpp"
#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
namespace {

namespace dwarf = llvm::dwarf;

constexpr uint64_t kMaxStructBytes = 1 << 16;
constexpr unsigned kAlignment = 256;

const llvm::DIType* without_aliases(const llvm::DIType* type) {
  while (type != nullptr && llvm::is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                                                dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type},
                                               type->getTag()))
    type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
  return type;
}

// What a reference or `this` refers to, if that is a struct.
const llvm::DIType* referred_struct(const llvm::DIType* declared) {
  const auto* type = llvm::dyn_cast_or_null<llvm::DIDerivedType>(without_aliases(declared));
  if (type == nullptr || (type->getTag() == dwarf::DW_TAG_pointer_type && !declared->isObjectPointer())) return nullptr;
  const auto* target = llvm::dyn_cast_or_null<llvm::DICompositeType>(without_aliases(type->getBaseType()));
  return target != nullptr && !target->isForwardDecl() && target->getTag() != dwarf::DW_TAG_enumeration_type &&
                 target->getSizeInBits() <= 8 * kMaxStructBytes
             ? target
             : nullptr;
}

// A class within the type whose pointers have relations that arbitrary values would break: one of a library, such as a
// std::vector, or one with virtual functions.
const llvm::DIType* class_with_invariant(ProgramLowering& program, const llvm::DIType* declared) {
  const auto* type = llvm::dyn_cast_or_null<llvm::DICompositeType>(without_aliases(declared));
  if (type == nullptr) return nullptr;
  if (type->getTag() == dwarf::DW_TAG_array_type) return class_with_invariant(program, type->getBaseType());
  const bool is_of_library =
      llvm::isa_and_nonnull<llvm::DINamespace>(type->getScope()) && is_library_file(type->getFilename());
  if (type->getVTableHolder() != nullptr ||
      (is_of_library && !pointers_of(program.code.source, program.debug.type(type)).empty()))
    return type;
  for (const llvm::DINode* node : type->getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node);
    if (member == nullptr || member->isStaticMember()) continue;
    if (const llvm::DIType* found = class_with_invariant(program, member->getBaseType())) return found;
  }
  return nullptr;
}

// Null unless it is a whole scalar.
llvm::Type* type_of(llvm::IRBuilder<>& builder, const Field& field, const Type& type) {
  if (field.first_bit % 8 != 0 || field.width != 8 * type.size || type.size > 8 || !llvm::isPowerOf2_64(type.size))
    return nullptr;
  if (type.kind == Type::Kind::Pointer) return builder.getPtrTy();
  if (type.kind != Type::Kind::Float) return builder.getIntNTy(field.width);
  if (type.size == 2) return type.is_bfloat ? builder.getBFloatTy() : builder.getHalfTy();
  return type.size == 4 ? builder.getFloatTy() : builder.getDoubleTy();
}

// One for each scalar, and one for each further byte that a bit-field or a member of a union has.
std::vector<Leaf> leaves_in(ProgramLowering& program, TypeId type) {
  const SourceMap& source = program.code.source;
  llvm::IRBuilder<> builder(program.module.getContext());
  std::map<uint64_t, llvm::Type*> by_byte;  // null inside a leaf
  for (const Field& field : fields_of(source, type)) {
    llvm::Type* scalar = type_of(builder, field, source[field.type]);
    for (uint64_t at = 0; scalar != nullptr && at < field.width / 8; ++at)
      by_byte[field.first_bit / 8 + at] = at == 0 ? scalar : nullptr;
  }
  for (const Field& field : all_fields_of(source, type)) {
    for (uint64_t at = field.first_bit / 8; 8 * at < field.first_bit + field.width; ++at)
      by_byte.try_emplace(at, builder.getInt8Ty());
  }
  std::vector<Leaf> leaves;
  for (const auto& [offset, scalar] : by_byte) {
    if (scalar != nullptr) leaves.push_back({scalar, offset});
  }
  return leaves;
}

// Clang calls the two halves of a struct NAME.coerce0 and NAME.coerce1.
std::vector<std::vector<llvm::Argument*>> grouped_arguments(llvm::Function& function) {
  std::vector<std::vector<llvm::Argument*>> groups;
  for (llvm::Argument& argument : function.args()) {
    if (argument.hasStructRetAttr()) continue;
    if (groups.empty() || groups.back().size() > 1 || !groups.back()[0]->getName().contains(".coerce0"))
      groups.emplace_back();
    groups.back().push_back(&argument);
  }
  return groups;
}

bool is_compound(const Type& type) { return type.kind == Type::Kind::Struct || type.kind == Type::Kind::Array; }

}  // namespace

std::vector<HostParameter> host_parameters(ProgramLowering& program, const Kernel& function) {
  const SourceMap& source = program.code.source;
  const auto refusal = [&](const std::string& why) {
    return InputError("--from " + function.name + ": " + why + "; write a function that calls it, and name that");
  };
  const auto groups = grouped_arguments(*function.function);
  const llvm::DISubroutineType* signature = function.function->getSubprogram()->getType();
  const llvm::DITypeRefArray types = signature != nullptr ? signature->getTypeArray() : llvm::DITypeRefArray();
  if (function.function->isVarArg()) throw refusal("it takes any number of arguments");
  std::vector<HostParameter> parameters;
  for (unsigned at = 1; at < types.size(); ++at) {
    const llvm::DIType* referred = referred_struct(types[at]);
    const llvm::DIType* declared = referred != nullptr ? referred : types[at];
    const TypeId type = program.debug.type(declared);
    if (type == kNone<TypeId>) throw refusal("the type of its parameter " + std::to_string(at - 1) + " is not known");
    const bool has_next = parameters.size() < groups.size();
    const bool is_empty =
        is_compound(source[type]) && source[type].size <= kMaxStructBytes && all_fields_of(source, type).empty();
    const auto* record = llvm::dyn_cast_or_null<llvm::DICompositeType>(without_aliases(declared));
    if (is_empty && referred == nullptr && (record == nullptr || !record->isTypePassByReference())) continue;
    if (!has_next) throw refusal("its parameters are passed in a way that is not modelled");
    const std::vector<llvm::Argument*>& arguments = groups[parameters.size()];
    HostParameter parameter{name_of(*arguments[0]), type, is_compound(source[type]), referred != nullptr, {}, arguments,
                            source[type].size};
    if (source[type].size > (parameter.is_compound ? kMaxStructBytes : 8) && !arguments[0]->getType()->isDoubleTy())
      throw refusal("its parameter `" + parameter.name + "` is too large");
    if (const llvm::DIType* inner = class_with_invariant(program, declared))
      throw refusal("no value can be made of `" + inner->getName().str() + "`, for its parameter `" + parameter.name +
                    "`");
    parameter.leaves = parameter.is_compound ? leaves_in(program, type) : std::vector<Leaf>{{arguments[0]->getType()}};
    parameters.push_back(std::move(parameter));
  }
  if (parameters.size() != groups.size()) throw refusal("its parameters are passed in a way that is not modelled");
  return parameters;
}

llvm::Function& adapt_host_function(const Kernel& function, const std::vector<HostParameter>& parameters) {
  llvm::Function& callee = *function.function;
  llvm::Module& module = *callee.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  std::vector<llvm::Type*> passed;
  for (const HostParameter& parameter : parameters) {
    for (const Leaf& leaf : parameter.leaves) passed.push_back(leaf.type);
  }
  llvm::Function* adapter = begin_function(builder, module, builder.getVoidTy(), passed, function.name + ".adapter");
  std::vector<llvm::Value*> arguments(callee.arg_size());
  for (llvm::Argument& argument : callee.args()) {
    if (argument.hasStructRetAttr())
      arguments[argument.getArgNo()] = builder.CreateAlloca(argument.getParamStructRetType());
  }
  llvm::Argument* next = adapter->arg_begin();
  for (const HostParameter& parameter : parameters) {
    if (!parameter.is_compound) {
      arguments[parameter.arguments[0]->getArgNo()] = next++;
      continue;
    }
    llvm::Type* room = llvm::ArrayType::get(builder.getInt8Ty(), llvm::alignTo(parameter.size, 16));
    // The caller may have had it anywhere, so a kernel can be given the address of what a reference refers to.
    llvm::Value* place = nullptr;
    if (parameter.is_reference) {
      auto* variable = new llvm::GlobalVariable(module, room, false, llvm::GlobalValue::InternalLinkage,
                                                llvm::Constant::getNullValue(room), parameter.name);
      variable->setAlignment(llvm::Align(kAlignment));
      place = variable;
    } else {
      llvm::AllocaInst* local = builder.CreateAlloca(room, nullptr, parameter.name);
      local->setAlignment(llvm::Align(kAlignment));
      place = local;
    }
    for (const Leaf& leaf : parameter.leaves)
      store_to(builder, next++, byte_offset(builder, place, leaf.offset), llvm::Align(1));
    for (const auto [half, argument] : llvm::enumerate(parameter.arguments)) {
      const bool is_address = argument->getType()->isPointerTy() && !argument->getName().contains(".coerce");
      arguments[argument->getArgNo()] =
          is_address ? place
                     : load_from(builder, argument->getType(), byte_offset(builder, place, 8 * half), llvm::Align(1));
    }
  }
  builder.CreateCall(&callee, arguments)->setAttributes(callee.getAttributes().removeFnAttributes(module.getContext()));
  builder.CreateRetVoid();
  return *adapter;
}

}  // namespace gpubmc::frontend
