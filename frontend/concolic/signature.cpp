#include "frontend/concolic/signature.hpp"

#include "frontend/adapter.hpp"
#include "frontend/arguments.hpp"
#include "frontend/lower/debug_info.hpp"
#include "frontend/lower/program.hpp"

namespace gpubmc::frontend::concolic {
namespace {

constexpr uint64_t kMostListedElements = 1024;

const llvm::DIType* source_type(const llvm::Argument& argument) {
  const llvm::DISubprogram* function = argument.getParent()->getSubprogram();
  if (function == nullptr || function->getType() == nullptr) return nullptr;
  const llvm::DITypeRefArray types = function->getType()->getTypeArray();
  return types.size() == argument.getParent()->arg_size() + 1 ? types[argument.getArgNo() + 1] : nullptr;
}

Argument describe(std::string name, const SourceMap& source, const Type& type) {
  Argument argument{.name = std::move(name), .width = static_cast<unsigned>(8 * type.size)};
  if (type.kind == Type::Kind::Unsigned) argument.kind = Argument::Kind::Unsigned;
  if (type.kind == Type::Kind::Float) argument.kind = Argument::Kind::Float;
  if (type.kind != Type::Kind::Pointer) return argument;
  argument.kind = Argument::Kind::Pointer;
  if (type.element == kNone<TypeId> || source[type.element].size == 0) return argument;
  const Type& element = source[type.element];
  argument.element_size = element.size;
  argument.has_floats = element.kind == Type::Kind::Float;
  argument.has_signed = element.kind == Type::Kind::Signed;
  argument.has_integers = element.kind == Type::Kind::Signed || element.kind == Type::Kind::Unsigned;
  return argument;
}

std::vector<uint64_t> known_elements(const Argument& argument, Memory& memory) {
  const uint64_t count = argument.allocated_bytes.value_or(0) / argument.element_size;
  if (!argument.has_integers || count > kMostListedElements || argument.element_size > 8) return {};
  if (memory.object_at(argument.value.bits)->cells.empty()) return {};
  std::vector<uint64_t> elements;
  for (uint64_t at = 0; at < count; ++at) {
    const Scalar element = memory.read(argument.value.bits + at * argument.element_size, argument.element_size);
    if (element.is_symbolic()) return {};
    elements.push_back(element.bits);
  }
  return elements;
}

void describe_buffer(Argument& argument, Memory& memory, Terms& terms) {
  if (memory.object_at(argument.value.bits) == nullptr) return;
  if (memory.object_at(argument.value.bits)->contents == kNone<InputId>) {
    const Scalar contents = memory.draw({argument.name, Input::Kind::Contents, 64}, 0);
    memory.object_at(argument.value.bits)->contents = terms.plain_input(contents);
  }
  const Object& object = *memory.object_at(argument.value.bits);
  argument.contents = object.contents;
  argument.is_zeroed = object.fill == Object::Fill::Zeros && object.cells.empty();
  if (offset_of(argument.value.bits) != 0) {
    argument.surrounding_bytes = object.size;
    return;
  }
  argument.allocated_bytes = object.size;
  argument.elements = known_elements(argument, memory);
}

}  // namespace

Signature::Signature(llvm::Function& kernel) : kernel_(&kernel) {
  SourceMap source;
  DebugInfo debug(source);
  for (const Parameter& parameter : parameters_of(kernel)) {
    TypeId type = debug.type(source_type(*parameter.argument));
    if (type == kNone<TypeId> && !parameter.is_compound) type = debug.type(parameter.type, kernel.getDataLayout());
    if (type == kNone<TypeId>) continue;
    for (const Field& field : fields_of(source, type)) {
      const Type& inner = source[field.type];
      if (debug.is_image(field.type) || inner.size > 8 || field.width != 8 * inner.size) continue;
      Argument argument = describe(name_of(*parameter.argument) + field.path, source, inner);
      const bool is_pointer = !parameter.is_compound && parameter.type->isPointerTy();
      if (is_pointer && argument.kind != Argument::Kind::Pointer) continue;
      argument.is_local = is_pointer && parameter.type->getPointerAddressSpace() == kSharedAddressSpace;
      places_.push_back({parameter.argument->getArgNo(), field.offset, std::move(argument)});
    }
  }
}

std::vector<Argument> Signature::read(llvm::ArrayRef<uint64_t> addresses, Memory& memory, Terms& terms) const {
  std::vector<Argument> arguments;
  for (const auto& [parameter, offset, described] : places_) {
    Argument& argument = arguments.emplace_back(described);
    const bool is_pointer = argument.kind == Argument::Kind::Pointer;
    const Input::Kind kind = argument.kind == Argument::Kind::Float ? Input::Kind::Float : Input::Kind::Integer;
    argument.value =
        memory.read(addresses[parameter] + offset, argument.width / 8, is_pointer ? Input::Kind::IsNull : kind);
    if (is_pointer) describe_buffer(argument, memory, terms);
  }
  return arguments;
}

std::vector<uint64_t> Signature::make_unknown(Memory& memory) const {
  std::vector<uint64_t> addresses;
  for (const llvm::Argument& argument : kernel_->args())
    addresses.push_back(
        memory.allocate({.name = name_of(argument), .type = source_type(argument), .fill = Object::Fill::Given}));
  return addresses;
}

}  // namespace gpubmc::frontend::concolic
