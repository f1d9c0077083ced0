// What debug info says of the bytes that a run reads before it has written them.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include <optional>

#include "frontend/concolic/terms.hpp"

namespace gpubmc::frontend::concolic {

// The scalar that holds some byte of a variable.
struct Member {
  std::string path;  // ".rows", "[2].x", or empty
  int64_t offset = 0;
  unsigned size = 0;
  Input::Kind kind = Input::Kind::Integer;  // IsNull for a pointer
  const llvm::DIType* pointee = nullptr;
  bool is_reference = false;
  std::optional<uint64_t> offset_in_device_properties;
};

// Without typedefs and qualifiers.
const llvm::DIType* bare(const llvm::DIType* type);
// The type counts as an array of itself, where the offset lies outside it. None in padding or an incomplete type.
std::optional<Member> member_at(const llvm::DIType* type, int64_t offset);
// Of the variable that this alloca, argument or global holds.
const llvm::DIVariable* variable_at(const llvm::Value& address);

}  // namespace gpubmc::frontend::concolic
