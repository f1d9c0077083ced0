// What Code remembers of the user's source, so that findings can be told in its terms.
#pragma once

#include <string>
#include <vector>

#include "core/support/ids.hpp"

namespace gpubmc {

struct Site {
  std::string file;  // as the user named it, so that it opens from the working directory
  uint32_t line = 0;
  uint32_t column = 0;
  std::string function;
  SiteId inlined_at = kNone<SiteId>;
  bool is_user = true;  // false in system and replacement headers and in generated code
};

struct Type {
  enum class Kind : uint8_t { Signed, Unsigned, Float, Pointer, Array, Struct };
  struct Field {
    std::string name;  // empty for a base class, an anonymous member or the inside of a library's atomic
    uint64_t offset = 0;
    TypeId type{};
    uint8_t first_bit = 0;  // of a bit-field, in the byte at `offset`
    uint8_t bits = 0;       // of a bit-field; else 0
  };
  Kind kind = Kind::Unsigned;
  uint64_t size = 0;  // in bytes; 0 for an array of unknown length
  TypeId element = kNone<TypeId>;
  std::vector<Field> fields;  // those of a union overlap
  bool is_bfloat = false;     // the Float of two bytes that is not IEEE's half
};

// A variable, a kernel argument or an allocation. The buffer behind a pointer argument has an array type.
struct Variable {
  std::string name;
  TypeId type = kNone<TypeId>;
  SiteId site = kNone<SiteId>;
};

struct SourceMap {
  std::vector<Site> sites;
  std::vector<Type> types;
  std::vector<Variable> variables;

  const Site& operator[](SiteId id) const { return sites[index(id)]; }
  const Type& operator[](TypeId id) const { return types[index(id)]; }
  const Variable& operator[](VariableId id) const { return variables[index(id)]; }

  // The innermost frame of `site` that is in the user's files, or kNone.
  SiteId user_site(SiteId site) const;
  // "FILE:LINE" of the user's site, or of `site` itself when it has none.
  std::string where(SiteId site) const;
};

}  // namespace gpubmc
