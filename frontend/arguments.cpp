#include "frontend/arguments.hpp"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

#include "core/execution/context.hpp"
#include "core/ir/arithmetic.hpp"
#include "core/support/spelling.hpp"

namespace gpubmc::frontend {
namespace {

constexpr uint64_t kMaxListedBytes = uint64_t{1} << 16;

// What is wrong with a value; the caller adds the option.
struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void collect(const SourceMap& source, const Field& outer, std::vector<Field>& fields) {
  if (outer.type == kNone<TypeId>) return;
  const Type& type = source[outer.type];
  const auto descend = [&](const std::string& step, const Type::Field& inner) {
    const uint64_t offset = outer.offset + inner.offset;
    collect(source, {outer.path + step, offset, inner.type, 8 * offset + inner.first_bit, inner.bits}, fields);
  };
  if (type.kind == Type::Kind::Array) {
    const uint64_t stride = source[type.element].size;
    for (uint64_t at = 0; at < type.size / stride; ++at)
      descend("[" + std::to_string(at) + "]", {"", at * stride, type.element});
  } else if (type.kind == Type::Kind::Struct) {
    for (const Type::Field& field : type.fields) descend(field.name.empty() ? "" : "." + field.name, field);
  } else {
    fields.push_back(outer);
    if (outer.width == 0) fields.back().width = 8 * type.size;
  }
}

FloatFormat format_of(const Type& type, unsigned width) {
  if (width >= 32) return width == 64 ? FloatFormat::Double : FloatFormat::Single;
  return type.is_bfloat ? FloatFormat::BFloat : FloatFormat::Half;
}

uint64_t parse_float(llvm::StringRef text, FloatFormat format) {
  llvm::APFloat value(format == FloatFormat::Double   ? llvm::APFloat::IEEEdouble()
                      : format == FloatFormat::Single ? llvm::APFloat::IEEEsingle()
                      : format == FloatFormat::BFloat ? llvm::APFloat::BFloat()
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
  if (type.kind == Type::Kind::Float) return parse_float(text.trim(), format_of(type, width));
  return parse_integer(text.trim(), width, type.kind == Type::Kind::Signed && width > 1);
}

bool is_ordered(const Range& range, const Type& type, unsigned width) {
  if (type.kind == Type::Kind::Float) {
    const FloatFormat format = format_of(type, width);
    return to_double(range.low, format) <= to_double(range.high, format);
  }
  return evaluate(type.kind == Type::Kind::Signed && width > 1 ? Op::Sle : Op::Ule, 1, width, range.low, range.high) !=
         0;
}

Range parse_range(llvm::StringRef text, const Type& type, unsigned width) {
  if (text.contains(',') || text.contains(':') || text == "zeros" || text == "null" || text.starts_with("@")) {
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
    const uint64_t bits = parse_number(numbers[at], source[field.type], field.width);
    const uint64_t start = at / fields.size() * source[element].size * 8 + field.first_bit;
    for (uint64_t bit = 0; bit < field.width && (start + bit) / 8 < buffer.contents.size(); ++bit)
      buffer.contents[(start + bit) / 8] |= (bits >> bit & 1) << (start + bit) % 8;
  }
  return buffer;
}

// The one type of the numbers that fill an element, such as `int` for `int4`.
const Type& scalar_of(const SourceMap& source, TypeId element) {
  const std::vector<Field> fields =
      source[element].size <= kMaxListedBytes ? fields_of(source, element) : std::vector<Field>();
  const auto is_in_line = [&](const Field& field) {
    const Type& first = source[fields[0].type];
    const Type& own = source[field.type];
    return own.kind != Type::Kind::Pointer && own.kind == first.kind && own.is_bfloat == first.is_bfloat &&
           own.size == first.size && own.size <= 8 && llvm::isPowerOf2_64(own.size) && field.width == 8 * own.size &&
           field.first_bit % field.width == 0 && source[element].size % own.size == 0;
  };
  if (fields.empty() || !llvm::all_of(fields, is_in_line))
    throw BadValue("its elements are not numbers of one type; use any:N, zeros:N or a list");
  return source[fields[0].type];
}

Pattern parse_values(llvm::StringRef text, const Type& type) {
  const unsigned width = 8 * type.size;
  const Range range = parse_range(text, type, width);
  Pattern pattern{.size = static_cast<uint8_t>(type.size), .low = range.low};
  pattern.span = (range.high - range.low) & mask_of(width);
  if (type.kind != Type::Kind::Float) return pattern;
  // The bit patterns of floats rise with their magnitude, on each side of zero.
  const uint64_t sign = uint64_t{1} << (width - 1);
  const auto [least, most] = std::minmax(range.low, range.high);
  if ((least & sign) == (most & sign)) return {.size = pattern.size, .low = least, .span = most - least};
  return {.size = pattern.size, .span = least + 1 + (most - sign), .before_gap = least, .gap = sign - least - 1};
}

Pattern indices(Pattern::Kind kind, uint64_t count, const SourceMap& source, TypeId element) {
  const Type& type = scalar_of(source, element);
  if (type.kind == Type::Kind::Float || type.size != source[element].size)
    throw BadValue("its elements are not integers");
  const uint64_t highest = mask_of(8 * type.size - (type.kind == Type::Kind::Signed ? 1 : 0));
  if (count == 0) throw BadValue("it needs at least one element");
  if (count - 1 > highest)
    throw BadValue(std::to_string(count - 1) + " is above the largest value of an element, " + std::to_string(highest));
  return {.kind = kind, .size = static_cast<uint8_t>(type.size), .span = count - 1};
}

Buffer parse_buffer(llvm::StringRef text, const SourceMap& source, TypeId element) {
  const llvm::StringRef form = text.split(':').first.trim();
  const llvm::StringRef length = text.split(':').second.trim();
  const bool is_plain = form == "any" || form == "zeros";
  const bool has_indices = form == "distinct" || form == "iota";
  const bool is_word =
      !form.empty() && llvm::all_of(form, llvm::isAlpha) && !llvm::is_contained({"true", "false", "inf", "nan"}, form);
  if (!is_plain && !has_indices && !text.contains(':') && !text.contains("..") && !form.starts_with("zero"))
    return parse_list(text, source, element);
  if (!is_plain && !has_indices && (!text.contains(':') || is_word || form.contains(',') || form.starts_with("@"))) {
    throw BadValue(
        "it is a buffer, which takes a list of numbers, zeros:N, any:N, VALUE:N, LOW..HIGH:N, distinct:N, iota:N, "
        "`zeros`, "
        "`any`, `null` or @OTHER");
  }
  Buffer buffer{.is_unknown = form != "zeros"};
  if (text.contains(':') && length != "any") {
    uint64_t count = 0;
    if (length.getAsInteger(10, count)) throw BadValue("`" + length.str() + "` is not a number of elements");
    if (count > kMaxBufferBytes / source[element].size) throw BadValue("the buffer is too large; leave out the length");
    buffer.count = count;
  }
  if (has_indices) {
    if (!buffer.count) throw BadValue("it needs a number of elements, as in " + form.str() + ":64");
    buffer.pattern =
        indices(form == "iota" ? Pattern::Kind::Iota : Pattern::Kind::Distinct, *buffer.count, source, element);
  } else if (!is_plain) {
    buffer.pattern = parse_values(form, scalar_of(source, element));
  }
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

std::vector<Field> all_fields_of(const SourceMap& source, TypeId type) {
  std::vector<Field> fields;
  collect(source, {.type = type}, fields);
  return fields;
}

std::vector<Field> fields_of(const SourceMap& source, TypeId type) {
  std::vector<Field> fields;
  for (Field& field : all_fields_of(source, type)) {
    if (fields.empty() || fields.back().first_bit + fields.back().width <= field.first_bit)
      fields.push_back(std::move(field));
  }
  return fields;
}

std::vector<Field> pointers_of(const SourceMap& source, TypeId type) {
  const auto is_pointer = [&](const Field& field) { return source[field.type].kind == Type::Kind::Pointer; };
  const std::vector<Field> all = all_fields_of(source, type);
  std::vector<Field> pointers = fields_of(source, type);
  std::erase_if(pointers, [&](const Field& field) {
    return !is_pointer(field) || llvm::any_of(all, [&](const Field& other) {
      return other.overlaps(field.first_bit, field.width) && !is_pointer(other);
    });
  });
  return pointers;
}

std::vector<std::string> by_name(const std::vector<std::string>& options, const std::string& symbol,
                                 const std::vector<std::string>& names) {
  const auto named = [&](llvm::StringRef path) {
    llvm::StringRef rest = path.ltrim();
    rest.consume_front(symbol + "_param_");
    size_t position = 0;
    const bool is_position = !rest.consumeInteger(10, position) && position < names.size() &&
                             (rest.empty() || llvm::StringRef(".[+= ").contains(rest.front()));
    return is_position ? names[position] + rest.str() : path.str();
  };
  std::vector<std::string> renamed;
  for (const llvm::StringRef option : options) {
    const auto [head, other] = option.split('@');
    renamed.push_back(named(head) + (option.contains('@') ? "@" + named(other) : ""));
  }
  return renamed;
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

std::optional<Alias> Arguments::alias(const std::string& name) {
  mark_used(name);
  const std::string value = text(name).value_or("any");
  if (value == "null") return Alias{};
  llvm::StringRef target = value;
  if (!target.consume_front("@")) return std::nullopt;
  return explained(name, value, [&] {
    const auto [other, step] = target.rsplit('+');
    Alias alias{other.trim().str()};
    if (alias.other.empty()) throw BadValue("expected @OTHER or @OTHER+N, where OTHER is another pointer");
    if (target.contains('+') && step.trim().getAsInteger(10, alias.elements))
      throw BadValue("`" + step.str() + "` is not a number of elements");
    return alias;
  });
}

Buffer Arguments::buffer(const std::string& name, const SourceMap& source, TypeId element) {
  mark_used(name);
  const std::string value = text(name).value_or("any");
  return explained(name, value, [&] {
    const auto [whole, start] = llvm::StringRef(value).split('+');
    if (!(whole.starts_with("any:") || whole.starts_with("zeros:")) || whole.size() == value.size())
      return parse_buffer(value, source, element);
    Buffer buffer = parse_buffer(whole.str(), source, element);
    if (start.getAsInteger(10, buffer.start) || buffer.start > buffer.count.value_or(0))
      throw BadValue("`" + start.str() + "` is not the number of an element of that buffer");
    return buffer;
  });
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
