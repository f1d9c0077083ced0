// Describes the kernels of the input files, for a user who is about to launch one.
#include "frontend/summaries.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>

#include "frontend/adapter.hpp"
#include "frontend/arguments.hpp"
#include "frontend/lower/debug_info.hpp"
#include "frontend/markers.hpp"
#include "frontend/modules.hpp"
#include "frontend/outline.hpp"

namespace gpubmc::frontend {
namespace {

namespace dwarf = llvm::dwarf;

std::string spell(const llvm::DIType* type) {
  if (type == nullptr) return "void";
  if (!type->getName().empty()) return type->getName().str();
  const auto* derived = llvm::dyn_cast<llvm::DIDerivedType>(type);
  if (derived == nullptr) return llvm::isa<llvm::DISubroutineType>(type) ? "function" : "unnamed";
  const std::string inner = spell(derived->getBaseType());
  const auto qualified = [&](const std::string& word) {
    return inner.ends_with('*') ? inner + " " + word : word + " " + inner;
  };
  switch (type->getTag()) {
    case dwarf::DW_TAG_pointer_type: return inner + "*";
    case dwarf::DW_TAG_reference_type: return inner + "&";
    case dwarf::DW_TAG_const_type: return qualified("const");
    case dwarf::DW_TAG_volatile_type: return qualified("volatile");
    case dwarf::DW_TAG_atomic_type: return qualified("_Atomic");
    default: return spell(derived->getBaseType());
  }
}

KernelSummary summarise(const Kernel& kernel) {
  SourceMap source;
  DebugInfo debug(source);
  const llvm::DISubprogram* function = kernel.function->getSubprogram();
  KernelSummary summary{.name = kernel.name};
  if (function != nullptr) {
    const Site& site = source[debug.site(function)];
    summary.file = site.file;
    summary.line = site.line;
  }
  const llvm::DITypeRefArray types = function != nullptr && function->getType() != nullptr
                                         ? function->getType()->getTypeArray()
                                         : llvm::DITypeRefArray();
  for (const Parameter& parameter : parameters_of(*kernel.function)) {
    KernelSummary::Parameter& described = summary.parameters.emplace_back();
    described.name = name_of(*parameter.argument);
    if (types.size() != kernel.function->arg_size() + 1) {
      llvm::raw_string_ostream(described.type) << *parameter.type;
      continue;
    }
    const llvm::DIType* type = types[parameter.argument->getArgNo() + 1];
    described.type = spell(type);
    if (!parameter.is_compound) continue;
    for (const Field& field : all_fields_of(source, debug.type(type)))
      described.fields.push_back(described.name + field.path);
    // A struct of PTX has no members, and its words are named by their offsets.
    if (!described.fields.empty() || !kernel.function->hasMetadata(kCompiledTag)) continue;
    for (const Leaf& leaf : parameter.leaves)
      described.fields.push_back(described.name + "+" + std::to_string(leaf.offset));
  }
  return summary;
}

// The name before the last pair of outermost parentheses.
std::string_view function_name(const std::vector<std::string_view>& tokens) {
  std::string_view name;
  int depth = 0;
  for (size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at] == "(" && depth++ == 0) name = tokens[at - 1];
    if (tokens[at] == ")") --depth;
  }
  return name;
}

}  // namespace

std::vector<KernelSummary> templates_in(const Unit& unit) {
  std::vector<KernelSummary> summaries;
  if (!unit.has_two_sides()) return summaries;
  const std::string_view text = unit.text;
  const Outline outline = outline_of(text);
  for (const Extent& declaration : outline.declarations) {
    const auto body =
        llvm::find_if(outline.bodies, [&](const Extent& inner) { return declaration.contains(inner.begin); });
    if (body == outline.bodies.end()) continue;
    const std::vector<std::string_view> head =
        tokens_of(text.substr(declaration.begin, body->begin - 1 - declaration.begin));
    if (head.size() < 3 || head[0] != "template" || head[2] == ">" || !llvm::is_contained(head, "__global__")) continue;
    const std::string_view name = function_name(head);
    if (name.empty()) continue;
    std::string written(head[0]);
    for (size_t at = 1; at < head.size(); ++at)
      written.append(head[at - 1].end() == head[at].begin() ? "" : " ").append(head[at]);
    const auto line = static_cast<uint32_t>(std::count(text.begin(), name.begin(), '\n') + 1);
    summaries.push_back(
        {.name = std::string(name), .file = unit.file, .line = line, .declaration = std::move(written)});
  }
  return summaries;
}

std::vector<KernelSummary> list_kernels(const Request& request, Context& context) {
  llvm::LLVMContext llvm_context;
  const Program program = read_program(request, Want::Kernels, context, llvm_context);
  std::vector<KernelSummary> summaries;
  for (const Kernel& kernel : kernels_of(*program.module)) summaries.push_back(summarise(kernel));
  for (const Unit& unit : program.units) llvm::append_range(summaries, templates_in(unit));
  if (summaries.empty() && !program.diagnostics.empty()) throw InputError(program.diagnostics);
  return summaries;
}

}  // namespace gpubmc::frontend
