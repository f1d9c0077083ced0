#include "frontend/arguments.hpp"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

#include "core/execution/context.hpp"
#include "core/ir/arithmetic.hpp"
#include "core/support/spelling.hpp"

namespace gpubmc::frontend {
namespace {

constexpr uint64_t kMaxBufferBytes = uint64_t{1} << 38;
constexpr uint64_t kMaxListedBytes = uint64_t{1} << 16;

// What is wrong with a value; the caller adds the option.
struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void collect(const SourceMap& source, const Field& outer, std::vector<Field>& fields) {
  if (outer.type == kNone<TypeId>) return;
  const Type& type = source[outer.type];
  if (type.kind == Type::Kind::Array) {
    const uint64_t stride = source[type.element].size;
    for (uint64_t at = 0; at < type.size / stride; ++at) {
      collect(source, {outer.path + "[" + std::to_string(at) + "]", outer.offset + at * stride, type.element}, fields);
    }
  } else if (type.kind == Type::Kind::Struct) {
    for (const Type::Field& field : type.fields) {
      collect(source,
              {outer.path + (field.name.empty() ? "" : "." + field.name), outer.offset + field.offset, field.type},
              fields);
    }
  } else if (fields.empty() || fields.back().offset + source[fields.back().type].size <= outer.offset) {
    fields.push_back(outer);
  }
}

uint64_t parse_float(llvm::StringRef text, unsigned width) {
  llvm::APFloat value(width == 64   ? llvm::APFloat::IEEEdouble()
                      : width == 32 ? llvm::APFloat::IEEEsingle()
                                    : llvm::APFloat::IEEEhalf());
  const bool has_suffix = text.size() > 1 && text.back() == 'f' && !text.ends_with("inf");
  auto status = value.convertFromString(text.drop_back(has_suffix ? 1 : 0), llvm::APFloat::rmNearestTiesToEven);
  if (!status) {
    llvm::consumeError(status.takeError());
    throw BadValue("`" + text.str() + "` is not a number");
  }
  if ((*status & llvm::APFloat::opOverflow) != 0) throw BadValue(text.str() + " does not fit the type");
  return value.bitcastToAPInt().getZExtValue();
}

// A hexadecimal number may give the bits of a negative one.
uint64_t parse_integer(llvm::StringRef text, unsigned width, bool is_signed) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  llvm::StringRef digits = text;
  const bool is_negative = digits.consume_front("-");
  const bool is_hexadecimal = digits.consume_front_insensitive("0x");
  llvm::APInt magnitude;
  if (digits.getAsInteger(is_hexadecimal ? 16 : 10, magnitude))
    throw BadValue("`" + text.str() + "` is not an integer");
  const uint64_t highest = mask_of(is_signed ? width - 1 : width);
  const uint64_t lowest = is_signed ? highest + 1 : 0;
  if (magnitude.ugt(is_negative ? lowest : is_hexadecimal ? mask_of(width) : highest)) {
    throw BadValue(text.str() + " is outside the type's range, " + (is_signed ? "-" : "") + std::to_string(lowest) +
                   ".." + std::to_string(highest));
  }
  return (is_negative ? 0 - magnitude.getZExtValue() : magnitude.getZExtValue()) & mask_of(width);
}

uint64_t parse_number(llvm::StringRef text, const Type& type, unsigned width) {
  if (width > 64) throw BadValue("a value wider than 64 bits can only be `any`");
  if (type.kind == Type::Kind::Float) return parse_float(text.trim(), width);
  return parse_integer(text.trim(), width, type.kind == Type::Kind::Signed && width > 1);
}

bool is_ordered(const Range& range, const Type& type, unsigned width) {
  if (type.kind == Type::Kind::Float) {
    const FloatFormat format = width == 64   ? FloatFormat::Double
                               : width == 32 ? FloatFormat::Single
                                             : FloatFormat::Half;
    return to_double(range.low, format) <= to_double(range.high, format);
  }
  return evaluate(type.kind == Type::Kind::Signed && width > 1 ? Op::Sle : Op::Ule, 1, width, range.low, range.high) !=
         0;
}

Range parse_range(llvm::StringRef text, const Type& type, unsigned width) {
  if (text.contains(',') || text.contains(':') || text == "zeros") {
    throw BadValue("it is a scalar, which takes a number, LOW..HIGH or `any`");
  }
  const auto [low, high] = text.split("..");
  const Range range{parse_number(low, type, width), parse_number(text.contains("..") ? high : low, type, width)};
  if (text.contains("..") && !is_ordered(range, type, width)) throw BadValue("the range is empty");
  return range;
}

Buffer parse_list(llvm::StringRef text, const SourceMap& source, TypeId element) {
  if (source[element].size > kMaxListedBytes) throw BadValue("an element is too large to list; use zeros:N or any:N");
  const std::vector<Field> fields = fields_of(source, element);
  llvm::SmallVector<llvm::StringRef> numbers;
  text.split(numbers, ',');
  if (fields.empty() || numbers.size() % fields.size() != 0) {
    throw BadValue("each element takes " + std::to_string(fields.size()) + " numbers");
  }
  Buffer buffer{.count = numbers.size() / fields.size(), .is_unknown = false};
  buffer.contents.resize(*buffer.count * source[element].size);
  for (size_t at = 0; at < numbers.size(); ++at) {
    const Field& field = fields[at % fields.size()];
    const Type& type = source[field.type];
    const uint64_t bits = parse_number(numbers[at], type, type.size * 8);
    const uint64_t start = at / fields.size() * source[element].size + field.offset;
    for (uint64_t byte = 0; byte < type.size && start + byte < buffer.contents.size(); ++byte)
      buffer.contents[start + byte] = bits >> (8 * byte);
  }
  return buffer;
}

Buffer parse_buffer(llvm::StringRef text, const SourceMap& source, TypeId element) {
  const auto [form, length] = text.split(':');
  if (form != "any" && form != "zeros") {
    if (text.contains("..") || text.contains(':') || form.starts_with("zero")) {
      throw BadValue("it is a buffer, which takes a list of numbers, zeros:N, any:N, `zeros` or `any`");
    }
    return parse_list(text, source, element);
  }
  Buffer buffer{.is_unknown = form == "any"};
  if (!text.contains(':')) return buffer;
  uint64_t count = 0;
  if (length.getAsInteger(10, count)) throw BadValue("`" + length.str() + "` is not a number of elements");
  if (count > kMaxBufferBytes / source[element].size) throw BadValue("the buffer is too large; leave out the length");
  buffer.count = count;
  return buffer;
}

template <class Parse>
auto explained(const std::string& name, const std::string& value, Parse parse) {
  try {
    return parse();
  } catch (const BadValue& problem) {
    throw InputError("--arg " + name + "=" + value + ": " + problem.what());
  }
}

}  // namespace

std::vector<Field> fields_of(const SourceMap& source, TypeId type) {
  std::vector<Field> fields;
  collect(source, {.type = type}, fields);
  return fields;
}

Arguments::Arguments(const std::vector<std::string>& options) {
  for (const std::string& option : options) {
    const auto [name, value] = llvm::StringRef(option).split('=');
    if (name.trim().empty() || value.trim().empty()) throw InputError("--arg " + option + ": expected NAME=VALUE");
    if (!values_.emplace(name.trim(), value.trim()).second) throw InputError("--arg " + name.str() + " is given twice");
  }
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Range> Arguments::scalar(const std::string& name, const Type& type, unsigned width) {
  mark_used(name);
  const std::string value = text(name).value_or("any");
  if (value == "any") return std::nullopt;
  return explained(name, value, [&] { return parse_range(value, type, width); });
}

Buffer Arguments::buffer(const std::string& name, const SourceMap& source, TypeId element) {
  mark_used(name);
  const std::string value = text(name).value_or("any");
  return explained(name, value, [&] { return parse_buffer(value, source, element); });
}

void Arguments::require_all_used(const std::string& kernel, const std::vector<std::string>& known) const {
  for (const auto& [name, value] : values_) {
    if (used_.contains(name)) continue;
    throw InputError(llvm::join_items("", "--arg ", name, "=", value, ": `", kernel, "` has no argument `", name,
                                      "`; it has ", known.empty() ? "none" : llvm::join(known, ", "),
                                      did_you_mean(name, known)));
  }
}

}  // namespace gpubmc::frontend
