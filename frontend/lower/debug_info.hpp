// Fills the SourceMap from LLVM's debug info, with just what Code refers to.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "core/ir/source.hpp"

namespace gpubmc::frontend {

enum class RuntimeHandle : uint8_t { Stream, Other };

class DebugInfo {
 public:
  explicit DebugInfo(SourceMap& source) : source_(source) {}

  // Each gives kNone for null.
  SiteId site(const llvm::DILocation* location);
  SiteId site(const llvm::DISubprogram* function);
  TypeId type(const llvm::DIType* type);

  // What a type looks like without debug info: integers count as signed, and fields are numbered.
  TypeId type(llvm::Type* type, const llvm::DataLayout& layout);
  TypeId array_of(TypeId element, uint64_t bytes = 0);

  VariableId variable(const llvm::DIVariable& variable);
  // The memory that a pointer variable is set to.
  VariableId pointee(const llvm::DIVariable& pointer);
  VariableId add(Variable variable);
  // Whether it is the handle of a texture, a surface or an image. Its type is that of a pointer to the texels.
  bool is_image(TypeId type) const { return llvm::is_contained(images_, type); }
  bool is_bool(TypeId type) const { return llvm::is_contained(bools_, type); }
  // If it is the type of a stream, an event or a handle of cuBLAS.
  std::optional<RuntimeHandle> runtime_handle(TypeId type) const;

 private:
  std::optional<TypeId> handle_type(const llvm::DIType& type);
  SiteId add_site(const llvm::DIFile* file, Site site);
  TypeId add(Type type);
  TypeId array(const llvm::DICompositeType& array);
  TypeId record(const llvm::DICompositeType& record);

  SourceMap& source_;
  std::vector<TypeId> images_;
  std::vector<TypeId> bools_;
  std::vector<std::pair<TypeId, RuntimeHandle>> runtime_types_;  // what the handles point to
  llvm::DenseMap<const llvm::MDNode*, SiteId> sites_;
  llvm::DenseMap<const llvm::DIFile*, std::pair<std::string, bool>> paths_;  // and whether it is the user's
  llvm::DenseMap<const llvm::DIType*, TypeId> types_;
  llvm::DenseMap<const llvm::DIVariable*, VariableId> variables_;
};

// As written in the source, with template arguments but without namespaces.
std::string source_name(const llvm::DISubprogram& function);

}  // namespace gpubmc::frontend
