// IR that has no debug info is its own source: findings point at its lines.
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "frontend/modules.hpp"

namespace gpubmc::frontend {
namespace {

using Lines = llvm::SmallVector<llvm::StringRef, 0>;

llvm::StringMap<size_t> definitions_in(const Lines& lines) {
  llvm::StringMap<size_t> definitions;
  for (size_t line = 0; line < lines.size(); ++line) {
    if (!lines[line].ltrim().starts_with("define")) continue;
    definitions[lines[line].split('@').second.split('(').first.trim().trim('"')] = line;
  }
  return definitions;
}

bool holds(llvm::StringRef line, const llvm::Instruction& instruction) {
  line = line.split(';').first.trim();
  if (line.starts_with("%")) line = line.split('=').second.ltrim();
  for (const char* prefix : {"tail ", "musttail ", "notail "}) line.consume_front(prefix);
  return line.split(' ').first == instruction.getOpcodeName();
}

// The next line of the function, after `line`, that holds the instruction; `line` if there is none.
size_t find(const Lines& lines, size_t line, const llvm::Instruction& instruction) {
  for (size_t next = line + 1; next < lines.size() && !lines[next].ltrim().starts_with("}"); ++next) {
    if (holds(lines[next], instruction)) return next;
  }
  return line;
}

}  // namespace

void locate_in_text(llvm::Module& module, const std::string& file, llvm::StringRef text) {
  Lines lines;
  text.split(lines, '\n');
  const llvm::StringMap<size_t> definitions = definitions_in(lines);
  llvm::DIBuilder builder(module);
  llvm::DIFile* source = builder.createFile(file, ".");
  builder.createCompileUnit(llvm::dwarf::DW_LANG_C, source, "gpubmc", false, "", 0);
  llvm::DISubroutineType* type = builder.createSubroutineType(builder.getOrCreateTypeArray({}));
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    size_t line = definitions.lookup(function.getName());
    llvm::DISubprogram* scope = builder.createFunction(source, "", function.getName(), source, line + 1, type, line + 1,
                                                       llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
    function.setSubprogram(scope);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      line = find(lines, line, instruction);
      instruction.setDebugLoc(llvm::DILocation::get(module.getContext(), line + 1, 1, scope));
    }
  }
  builder.finalize();
}

}  // namespace gpubmc::frontend
