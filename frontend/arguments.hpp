// The language of --arg NAME=VALUE.
#pragma once

#include <map>
#include <set>

#include "core/ir/code.hpp"

namespace gpubmc::frontend {

inline constexpr uint64_t kMaxBufferBytes = uint64_t{1} << 38;

// A scalar inside a type.
struct Field {
  std::string path;  // from the outer type: ".rows", "[2].x", or empty
  uint64_t offset = 0;
  TypeId type{};
  uint64_t first_bit = 0;  // in the outer type
  unsigned width = 0;      // in bits

  bool overlaps(uint64_t bit, uint64_t bits) const { return first_bit < bit + bits && bit < first_bit + width; }
};
// In the order of their offsets. A union counts as its first member.
std::vector<Field> fields_of(const SourceMap& source, TypeId type);
// With every member of a union.
std::vector<Field> all_fields_of(const SourceMap& source, TypeId type);
// The pointers that share their bits with nothing but other pointers, one for each place.
std::vector<Field> pointers_of(const SourceMap& source, TypeId type);

// Inclusive, as bit patterns.
struct Range {
  uint64_t low = 0;
  uint64_t high = 0;
};

struct Buffer {
  std::optional<uint64_t> count;  // of elements
  uint64_t start = 0;             // the element that the pointer points to
  bool is_unknown = true;
  std::vector<uint8_t> contents;
  std::optional<Pattern> pattern;  // of one that is unknown
};

// A pointer that has no buffer of its own.
struct Alias {
  std::string other;      // the pointer into whose buffer it points; empty for null
  uint64_t elements = 0;  // of that one's type
};

// The options, with the name of each parameter that one gives by its position: as `2`, or as PTX's `SYMBOL_param_2`.
std::vector<std::string> by_name(const std::vector<std::string>& options, const std::string& symbol,
                                 const std::vector<std::string>& names);

// Everything here throws InputError, quoting the option.
class Arguments {
 public:
  explicit Arguments(const std::vector<std::string>& options);

  // None stands for any value. `width` is 1 for a bool.
  std::optional<Range> scalar(const std::string& name, const Type& type, unsigned width);
  // None if it has a buffer.
  std::optional<Alias> alias(const std::string& name);
  Buffer buffer(const std::string& name, const SourceMap& source, TypeId element);
  // The text after the equals sign, if the user gave one.
  std::optional<std::string> text(const std::string& name) const;
  void give(const std::string& name, const std::string& value) { values_.emplace(name, value); }
  // Every option must have been asked for. `known` is what to offer instead.
  void require_all_used(const std::string& kernel, const std::vector<std::string>& known) const;
  void mark_used(const std::string& name) { used_.insert(name); }

 private:
  std::map<std::string, std::string> values_;
  std::set<std::string> used_;
};

}  // namespace gpubmc::frontend
