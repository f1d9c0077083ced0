#include "frontend/inputs.hpp"

#include "core/ir/arithmetic.hpp"
#include "core/support/spelling.hpp"
#include "frontend/adapter.hpp"
#include "frontend/headers/gpubmc/image_layout.h"
#include "frontend/lower/function.hpp"

namespace gpubmc::frontend {
namespace {

// More than any device has, for local memory whose size the user leaves open.
constexpr uint64_t kAmpleLocalBytes = uint64_t{1} << 20;
constexpr uint64_t kMaxLinkedPointers = 4096;
constexpr uint64_t kMaxInspectedBytes = 4096;

std::string elements(uint64_t count) { return std::to_string(count) + (count == 1 ? " element" : " elements"); }

std::string describe(const Pattern& pattern, llvm::StringRef text) {
  const std::string last = std::to_string(pattern.span);
  if (pattern.kind == Pattern::Kind::Distinct) return "the values 0.." + last + " in any order";
  if (pattern.kind == Pattern::Kind::Iota) return "the values 0.." + last + " in rising order";
  return (pattern.span == 0 ? "copies of " : "any values in ") + text.split(':').first.trim().str();
}

std::vector<Field> pointers_in(const SourceMap& source, TypeId element) {
  if (source[element].size > kMaxInspectedBytes) return {};
  return pointers_of(source, element);
}

std::vector<std::string> parameter_names(const llvm::Function& kernel) {
  const auto names = llvm::map_range(kernel.args(), name_of);
  return {names.begin(), names.end()};
}

}  // namespace

Inputs::Inputs(ProgramLowering& program, Emitter& entry, const llvm::Function& kernel)
    : Inputs(program, entry, kernel.getName().str(), parameter_names(kernel)) {}

Inputs::Inputs(ProgramLowering& program, Emitter& entry, const std::string& symbol,
               const std::vector<std::string>& parameters)
    : program_(program),
      source_(program.code.source),
      emit_(entry),
      arguments_(by_name(program.request.arguments, symbol, parameters)) {}

void Inputs::assume(const std::string& name, const std::string& what) {
  program_.code.assumptions.push_back("`" + name + "` " + what);
}

void Inputs::distribute(const std::string& name, const std::vector<Input>& fields) {
  arguments_.mark_used(name);
  const std::string text = arguments_.text(name).value_or("any");
  if (text == "any") {
    const auto is_open = [&](const Input& field) { return !is_pointer(field) && !arguments_.text(field.name); };
    if (llvm::any_of(fields, is_open)) assume(name, "has any value in each field that is not listed");
    return;
  }
  llvm::SmallVector<llvm::StringRef> values;
  llvm::StringRef(text).split(values, ',');
  if (values.size() != fields.size()) {
    throw InputError("--arg " + name + "=" + text + ": it has " + std::to_string(fields.size()) +
                     " fields; give a value for each, or name one" +
                     (fields.empty() ? "" : ", as in " + fields.front().name));
  }
  for (const auto [field, value] : llvm::zip(fields, values)) arguments_.give(field.name, value.trim().str());
}

void Inputs::announce(const Input& input) {
  names_.push_back(input.name);
  if (is_pointer(input)) pointers_.try_emplace(input.name, Pointer{input.type});
}

bool Inputs::is_given(const Input& input) {
  arguments_.mark_used(input.name);
  const std::optional<std::string> text = arguments_.text(input.name);
  return text && (*text != "any" || is_pointer(input));
}

Parts Inputs::make(const Input& input) {
  if (!is_pointer(input)) return make_scalar(input);
  const Parts pointer = make_reference(input.name);
  return input.passed_as->isPointerTy() ? pointer : Parts{emit_.address(pointer)};
}

bool Inputs::is_pointer(const Input& input) const {
  return input.passed_as->isPointerTy() || program_.debug.is_image(input.type);
}

Parts Inputs::make_reference(const std::string& name) {
  const Parts pointer = make_pointer(name);
  return program_.debug.is_image(pointers_.at(name).type) && pointer[0].bits != 0 ? make_image(name, pointer) : pointer;
}

Parts Inputs::make_image(const std::string& name, const Parts& texels) {
  constexpr uint32_t kLargestSize = 1 << 16;
  const Operand image = Operand::of(program_.add(StaticObject{.size = sizeof(__gpubmc_image)}));
  const auto store = [&](size_t offset, Operand value) {
    emit_.emit(Op::Store, {image, Operand::constant(offset, 64), value});
  };
  llvm::Type* integer = llvm::Type::getInt32Ty(program_.module.getContext());
  unsigned bounded_axes = 0;
  for (const auto [axis, field] : llvm::enumerate(std::array{".width", ".height", ".depth"})) {
    const Input size{name + field, program_.debug.type(integer, program_.layout), integer, true};
    names_.push_back(size.name);
    const std::optional<Range> range = arguments_.scalar(size.name, source_[size.type], 32);
    if (range && (range->low == 0 || range->low > INT32_MAX || range->high > INT32_MAX))
      throw InputError("--arg " + size.name + "=" + *arguments_.text(size.name) + ": a size is at least 1");
    bounded_axes |= (range ? 1U : 0U) << axis;
    store(offsetof(__gpubmc_image, size) + axis * sizeof(int),
          range ? make_scalar(size)[0] : draw(size, Operand::constant(1, 32), kLargestSize - 1));
  }
  store(offsetof(__gpubmc_image, texels), emit_.address(texels));
  store(offsetof(__gpubmc_image, bounded_axes), Operand::constant(bounded_axes, 32));
  program_.assume(
      "coordinates are taken to lie inside a texture, surface or image, along each axis whose size is not given by "
      "--arg NAME.width, .height or .depth");
  program_.assume(program_.is_opencl ? "a texel of an image is four channels of 32 bits"
                                     : "a texel has the type that it is read as; a texture takes the nearest, clamps, "
                                       "and has coordinates that are not normalised");
  return {image, Operand::constant(0, 64)};
}

void Inputs::conclude() {
  for (; !links_.empty(); links_.pop_front()) {
    const auto [place, name] = links_.front();
    emit_.emit(Op::Store, {place[0], place[1], emit_.address(make_reference(name))});
  }
  if (buffers_ == 1) program_.assume("a pointer with a buffer is taken as non-null; --arg NAME=null says otherwise");
  if (buffers_ > 1) {
    program_.assume(
        "pointers with buffers are taken as non-null and distinct; --arg NAME=null and --arg NAME=@OTHER say "
        "otherwise");
  }
}

Parts Inputs::make_pointer(const std::string& name) {
  Pointer& pointer = pointers_.at(name);
  if (!pointer.value.empty()) return pointer.value;
  if (std::exchange(pointer.is_begun, true))
    throw InputError("--arg " + name + "=" + arguments_.text(name).value_or("") + ": it leads back to `" + name +
                     "`, so there is no buffer to point into");
  if (const std::optional<RuntimeHandle> handle = program_.debug.runtime_handle(pointer.type);
      handle && program_.has_host_side)
    return pointer.value = make_handle(name, *handle);
  const std::optional<Alias> alias = arguments_.alias(name);
  return pointer.value = alias ? make_alias(name, *alias) : make_buffer(name, pointer.type, pointer.is_nested);
}

// The runtime's state for a new event or library handle is all zeros.
Parts Inputs::make_handle(const std::string& name, RuntimeHandle handle) {
  arguments_.mark_used(name);
  const std::optional<std::string> text = arguments_.text(name);
  if (text && *text != "null")
    throw InputError("--arg " + name + "=" + *text +
                     ": it is a handle of the runtime, which can only be given as `null`");
  const bool is_stream = handle == RuntimeHandle::Stream;
  assume(name, is_stream ? "is the default stream" : text ? "is null" : "has just been created");
  const ObjectId object =
      is_stream || text ? ObjectId{} : program_.add(StaticObject{.variable = program_.debug.add(Variable{name})});
  return {Operand::of(object), Operand::constant(0, 64)};
}

Parts Inputs::make_alias(const std::string& name, const Alias& alias) {
  if (alias.other.empty()) {
    assume(name, "is null");
    return {Operand::of(ObjectId{}), Operand::constant(0, 64)};
  }
  const std::string option = "--arg " + name + "=" + *arguments_.text(name);
  // A field that is named by its offset looks like a step.
  if (const std::string field = alias.other + "+" + std::to_string(alias.elements);
      !pointers_.contains(alias.other) && pointers_.contains(field))
    return make_alias(name, {field});
  const auto other = pointers_.find(alias.other);
  if (other == pointers_.end()) {
    std::vector<std::string> known;
    llvm::append_range(known, llvm::make_first_range(pointers_));
    throw InputError(option + ": the kernel has no pointer `" + alias.other + "` to global memory" +
                     did_you_mean(alias.other, known));
  }
  const Parts target = make_pointer(alias.other);
  if (target[0].bits == 0) throw InputError(option + ": `" + alias.other + "` is null");
  const uint64_t size = source_[element_of(other->second.type)].size;
  if (alias.elements > kMaxBufferBytes / size) throw InputError(option + ": that is further than any buffer reaches");
  assume(name, "points to `" + alias.other + "[" + std::to_string(alias.elements) + "]`");
  return {target[0], emit_(Op::Add, target[1], alias.elements * size)};
}

Operand Inputs::draw(const Input& input, Operand low, uint64_t span) {
  Instruction& unknown = emit_.emit(Op::Unknown, {low, like(low, span)}, {low.width});
  unknown.variable = program_.debug.add(Variable{input.name, input.type, emit_.site});
  return unknown.results[0];
}

// The bit patterns of floats rise with their magnitude, on each side of zero.
Operand Inputs::draw_float(const Input& input, Range range, unsigned width) {
  const uint64_t sign = uint64_t{1} << (width - 1);
  if ((range.low & sign) == (range.high & sign)) {
    const auto [nearer, farther] = std::minmax(range.low, range.high);
    return draw(input, Operand::constant(nearer, width), farther - nearer);
  }
  const auto [positive, negative] = std::minmax(range.low, range.high);
  const Operand value = draw(input, Operand::constant(0, width), negative);
  emit_.assume(emit_(Op::Or, emit_(Op::Ule, value, positive), emit_.is_negative(value)));
  return value;
}

Parts Inputs::make_scalar(const Input& input) {
  const std::vector<unsigned> widths = widths_of(input.passed_as);
  if (widths.empty()) return {};
  const unsigned width = input.passed_as->getScalarSizeInBits();
  const Type type = source_[input.type];
  const std::optional<Range> range = arguments_.scalar(input.name, type, width);
  if (!range) {
    if (!input.is_field) assume(input.name, "has any value");
    Parts parts;
    for (const unsigned part : widths) parts.push_back(draw(input, Operand::constant(0, part), mask_of(part)));
    return parts;
  }
  const Operand low = Operand::constant(range->low, width);
  assume(input.name, (range->low == range->high ? "is " : "has any value in ") + *arguments_.text(input.name));
  if (range->low == range->high) return {low};
  return {type.kind == Type::Kind::Float ? draw_float(input, *range, width)
                                         : draw(input, low, range->high - range->low)};
}

// A byte, where the type is void or incomplete.
TypeId Inputs::element_of(TypeId pointer) {
  const TypeId array = program_.debug.array_of(source_[pointer].element);
  return source_[array].element;
}

Parts Inputs::make_buffer(const std::string& name, TypeId pointer, bool is_nested) {
  const TypeId element = element_of(pointer);
  Buffer buffer = arguments_.buffer(name, source_, element);
  StaticObject object{
      .unknown_contents = buffer.is_unknown, .contents = std::move(buffer.contents), .pattern = buffer.pattern};
  if (buffer.count) object.size = *buffer.count * source_[element].size;
  object.variable =
      program_.debug.add(Variable{name, program_.debug.array_of(element, object.size.value_or(0)), emit_.site});

  const uint64_t pointers = buffer.is_unknown ? pointers_in(source_, element).size() : 0;
  const bool links = pointers > 0 && !is_nested && buffer.count && *buffer.count <= kMaxLinkedPointers / pointers;
  std::string what = buffer.is_unknown ? "any values" : object.contents.empty() ? "zeros" : "the given values";
  if (buffer.pattern) what = describe(*buffer.pattern, *arguments_.text(name));
  what = buffer.count ? "a buffer of " + elements(*buffer.count) + " with " + what
                      : "a buffer of " + what + ", whose bounds are not checked";
  if (links) what += "; each pointer in it has a buffer of its own";
  if (pointers > 0 && !links) what += "; the pointers in it may point anywhere (any:N gives each a buffer)";
  if (buffer.start != 0) what = "element " + std::to_string(buffer.start) + " of " + what;
  if (!is_nested || arguments_.text(name)) assume(name, (buffer.start != 0 ? "points to " : "is ") + what);

  if (object.size.value_or(0) > kFarOffset)
    assume(name, "has more than 64 GiB, and a pointer that far into it is not exact once it is stored in memory");
  ++buffers_;

  const ObjectId id = program_.add(std::move(object));
  if (links) link_pointers(name, id, element, *buffer.count);
  return {Operand::of(id), Operand::constant(buffer.start * source_[element].size, 64)};
}

void Inputs::link_pointers(const std::string& name, ObjectId object, TypeId element, uint64_t count) {
  const std::vector<Field> pointers = pointers_in(source_, element);
  for (uint64_t at = 0; at < count; ++at) {
    for (const Field& field : pointers) {
      const std::string inner = name + "[" + std::to_string(at) + "]" + field.path;
      pointers_.try_emplace(inner, Pointer{field.type, true});
      const Operand offset = Operand::constant(at * source_[element].size + field.offset, 64);
      links_.emplace_back(Parts{Operand::of(object), offset}, inner);
    }
  }
}

std::optional<uint64_t> Inputs::local_size(const Input& input) {
  names_.push_back(input.name);
  if (arguments_.alias(input.name))
    throw InputError("--arg " + input.name + ": local memory is a buffer of its own; give its length as any:N");
  const TypeId element = element_of(input.type);
  const Buffer buffer = arguments_.buffer(input.name, source_, element);
  if (!buffer.contents.empty() || buffer.pattern || buffer.start != 0) {
    throw InputError("--arg " + input.name + ": local memory cannot be initialised; give its length as any:N");
  }
  if (!buffer.count && program_.request.any_shared_bytes) {
    assume(input.name, "is local memory with any contents, whose bounds are not checked (--shared-bytes any)");
    return std::nullopt;
  }
  const uint32_t shared_bytes = program_.request.shared_bytes;
  const uint64_t bytes = buffer.count        ? *buffer.count * source_[element].size
                         : shared_bytes != 0 ? shared_bytes
                                             : kAmpleLocalBytes;
  assume(input.name, "is " + std::to_string(bytes) + " bytes of local memory with any contents");
  return bytes;
}

}  // namespace gpubmc::frontend
