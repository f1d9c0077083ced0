#include "frontend/fingerprint.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

#include "frontend/cache/trace.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
using namespace llvm;
namespace {

void describe_types(const Module& module, raw_ostream& out, std::set<std::string>& files) {
  for (const StructType* record : module.getIdentifiedStructTypes()) out << *record << '\n';
  DebugInfoFinder finder;
  for (const llvm::Function& function : module) {
    DISubprogram* source = function.getSubprogram();
    if (source == nullptr || is_library_file(source->getFilename())) continue;
    finder.processSubprogram(source);
    files.insert(source->getFilename().str());
  }
  std::set<std::string> types;
  for (const DIType* type : finder.types()) {
    const auto* derived = dyn_cast<DIDerivedType>(type);
    const DIType* base = derived != nullptr ? derived->getBaseType() : nullptr;
    types.insert((type->getName() + " " + Twine(type->getSizeInBits()) + " " + Twine(type->getOffsetInBits()) + " " +
                  (base != nullptr ? base->getName() : ""))
                     .str());
  }
  out << join(types, "\n");
}

// Metadata that is about the code's meaning is a tree of strings and constants.
void describe(const Metadata* node, raw_ostream& out, unsigned depth = 3) {
  if (const auto* text = dyn_cast_or_null<MDString>(node)) out << text->getString();
  if (const auto* value = dyn_cast_or_null<ConstantAsMetadata>(node)) value->getValue()->printAsOperand(out, false);
  if (const auto* tuple = dyn_cast_or_null<MDTuple>(node); tuple != nullptr && depth > 0) {
    for (const Metadata* operand : tuple->operands()) describe(operand, out, depth - 1);
  }
  out << ',';
}

void describe_attachments(const auto& owner, raw_ostream& out) {
  SmallVector<std::pair<unsigned, MDNode*>> attached;
  owner.getAllMetadata(attached);
  for (const auto& [kind, node] : attached) describe(node, out << kind);
}

void describe(const DILocation* place, raw_ostream& out) {
  for (; place != nullptr; place = place->getInlinedAt())
    out << place->getFilename() << ':' << place->getLine() << ':' << place->getColumn();
}

// The numbers of metadata and of groups of attributes depend on the rest of the module.
std::string without_numbers(StringRef text) {
  std::string kept;
  bool is_quoted = false;
  while (!text.empty()) {
    kept += text.front();
    is_quoted ^= text.front() == '"';
    const bool is_number = !is_quoted && (text.front() == '!' || text.front() == '#');
    text = is_number ? text.drop_front().drop_while(isDigit) : text.drop_front();
  }
  return kept;
}

void describe(const GlobalValue& global, ModuleSlotTracker& slots, raw_ostream& out) {
  std::string text;
  raw_string_ostream printed(text);
  static_cast<const Value&>(global).print(printed, slots);
  out << without_numbers(text);
  if (const auto* object = dyn_cast<GlobalObject>(&global)) describe_attachments(*object, out);
  const auto* function = dyn_cast<llvm::Function>(&global);
  if (function == nullptr) return;
  out << function->getAttributes().getAsString(AttributeList::FunctionIndex);
  if (const DISubprogram* source = function->getSubprogram()) out << source->getLine();
  for (const llvm::Instruction& instruction : instructions(*function)) {
    describe(instruction.getDebugLoc().get(), out);
    describe_attachments(instruction, out);
    if (const auto* call = dyn_cast<CallBase>(&instruction))
      out << call->getAttributes().getAsString(AttributeList::FunctionIndex);
    for (const DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      const DIType* type = record.getVariable()->getType();
      for (; isa_and_nonnull<DIDerivedType>(type); type = cast<DIDerivedType>(type)->getBaseType()) out << '*';
      out << record.getVariable()->getName() << (type != nullptr ? type->getName() : "");
    }
  }
}

void describe_annotations(const GlobalValue& kernel, raw_ostream& out) {
  const NamedMDNode* annotations = kernel.getParent()->getNamedMetadata("nvvm.annotations");
  if (annotations == nullptr) return;
  for (const MDNode* annotation : annotations->operands()) {
    if (mdconst::dyn_extract_or_null<GlobalValue>(annotation->getOperand(0)) == &kernel) describe(annotation, out);
  }
}

}  // namespace

std::string fingerprint_of_surroundings(const Program& program) {
  std::string text;
  raw_string_ostream out(text);
  std::set<std::string> files;
  describe_types(*program.module, out, files);
  if (program.launchers != nullptr) describe_types(*program.launchers, out, files);
  for (const std::vector<std::string>* lines : {&program.omissions, &program.libraries, &program.descriptions})
    out << join(*lines, "\n") << '\0';
  out << program.host_failure << program.diagnostics;
  for (const Changes& changes : program.changes) out << changes.original.text() << changes.compiled.text();
  const auto read = [](const std::string& file) {
    const auto buffer = MemoryBuffer::getFile(file);
    return buffer ? (*buffer)->getBuffer().str() : "";
  };
  for (const Unit& unit : program.units) {
    if (unit.command) out << join(unit.command->unknown_options, " ") << join(unit.command->assumptions, " ");
    if (unit.language == Language::Ptx)
      out << unit.text << read(std::filesystem::path(unit.file).replace_extension(".json"));
  }
  for (const std::string& file : files) {
    const std::string source = read(file);
    size_t number = 0;
    for (const StringRef line : llvm::split(source, '\n')) {
      if (++number, line.contains("gpubmc")) out << file << number << line;
    }
  }
  return hash_of({text});
}

std::string fingerprint_of(ArrayRef<const GlobalValue*> roots, const std::string& surroundings) {
  std::string text = surroundings;
  raw_string_ostream out(text);
  std::map<const Module*, ModuleSlotTracker> slots;
  for (const GlobalValue* root : roots) describe_annotations(*root, out);
  std::vector<const GlobalValue*> all(roots.begin(), roots.end());
  for (const GlobalValue* root : roots) {
    if (const GlobalValue* constructors = root->getParent()->getNamedGlobal("llvm.global_ctors"))
      all.push_back(constructors);
  }
  for (const GlobalValue* used : all_used_by(all))
    describe(*used, slots.try_emplace(used->getParent(), used->getParent(), false).first->second, out);
  return hash_of({text});
}

}  // namespace gpubmc::frontend
