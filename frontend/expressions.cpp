#include "frontend/expressions.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/FileUtilities.h>

#include <fstream>

#include "frontend/find_clang.hpp"
#include "frontend/passes/numbers.hpp"
#include "frontend/process.hpp"

namespace gpubmc::frontend {
namespace {

constexpr size_t kMaxTextBytes = 1 << 16;

constexpr const char* kPrelude = R"(
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t, ptrdiff_t, intptr_t;
typedef unsigned char uint8_t, uchar; typedef unsigned short uint16_t, ushort; typedef unsigned uint32_t, uint;
typedef unsigned long uint64_t, size_t, uintptr_t, ulong;
#define NULL nullptr
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) < (b) ? (b) : (a))
struct buffer;
)";

// C++ or OpenCL C allows these as names.
constexpr std::array kKeywords{"restrict", "typeof",  "typeof_unqual", "constexpr",     "nullptr",
                               "alignas",  "alignof", "thread_local",  "static_assert", "NULL"};

bool is_identifier(llvm::StringRef name) {
  const auto is_allowed = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || !llvm::isASCII(c); };
  return !name.empty() && !llvm::isDigit(name[0]) && llvm::all_of(name, is_allowed) &&
         !llvm::is_contained(kKeywords, name);
}

// Empty if C has no such type.
std::string spell_scalar(const Type& type) {
  if (type.kind == Type::Kind::Pointer) return "struct buffer*";
  if (type.size > 8 || !llvm::isPowerOf2_64(type.size)) return {};
  const unsigned rank = llvm::Log2_64(type.size);
  if (type.kind == Type::Kind::Float)
    return std::array{"", type.is_bfloat ? "__bf16" : "_Float16", "float", "double"}[rank];
  return std::string(type.kind == Type::Kind::Signed ? "signed " : "unsigned ") +
         std::array{"char", "short", "int", "long"}[rank];
}

// Declares a variable, and lists the scalars that fill it. A union becomes a struct, with a value for each member.
class Declarer {
 public:
  explicit Declarer(const SourceMap& source) : source_(source) {}

  // Empty if it has nothing that C can name.
  std::string declare(const Field& field, const std::string& declarator) {
    if (field.type == kNone<TypeId>) return {};
    const Type& type = source_[field.type];
    if (type.kind == Type::Kind::Array) return declare_array(field, declarator);
    if (type.kind == Type::Kind::Struct) {
      std::set<std::string> taken;
      const std::string members = declare_members(field, taken);
      return members.empty() ? "" : "struct {" + members + "} const " + declarator;
    }
    const std::string spelt = spell_scalar(type);
    if (spelt.empty()) return {};
    scalars.push_back(field);
    if (field.width == 0) scalars.back().width = 8 * type.size;
    return spelt + " const " + declarator + (field.width != 0 ? " : " + std::to_string(field.width) : "");
  }

  std::vector<Field> scalars;

 private:
  static Field inner(const Field& outer, const std::string& step, const Type::Field& member) {
    const uint64_t offset = outer.offset + member.offset;
    return {outer.path + step, offset, member.type, 8 * offset + member.first_bit, member.bits};
  }

  std::string declare_array(const Field& array, const std::string& declarator) {
    const Type& type = source_[array.type];
    const uint64_t stride = source_[type.element].size;
    const uint64_t count = type.size / stride;
    std::string declaration;
    for (uint64_t at = 0; at < count; ++at) {
      declaration = declare(inner(array, "[" + std::to_string(at) + "]", {"", at * stride, type.element}),
                            declarator + "[" + std::to_string(count) + "]");
    }
    return declaration;
  }

  // A member hides those of a base class that have its name.
  std::string declare_members(const Field& record, std::set<std::string>& taken) {
    std::string members;
    for (const Type::Field& member : source_[record.type].fields) {
      if (!is_identifier(member.name) || !taken.insert(member.name).second) continue;
      const std::string declaration = declare(inner(record, "." + member.name, member), member.name);
      if (!declaration.empty()) members += declaration + "; ";
    }
    for (const Type::Field& member : source_[record.type].fields) {
      if (member.name.empty() && source_[member.type].kind == Type::Kind::Struct)
        members += declare_members(inner(record, "", member), taken);
    }
    return members;
  }

  const SourceMap& source_;
};

// The text reaches clang only as the body of a macro. That is expanded once between braces and once between
// parentheses, so a text that closes a bracket which it did not open, or has a comma outside any, cannot compile.
struct Draft {
  std::string text;
  std::string name;  // of the function
  std::string definition;
  std::vector<std::pair<size_t, Field>> parameters;

  std::string macro() const { return name + "_text"; }
};

Draft draft_of(const std::string& text, size_t number, const std::vector<Variable>& variables,
               const SourceMap& source) {
  Draft draft{text, "__gpubmc_condition_" + std::to_string(number)};
  std::vector<std::string> parameters;
  std::string body;
  std::set<std::string> taken;
  for (const auto [at, variable] : llvm::enumerate(variables)) {
    // A struct may have thousands of scalars, so one that the text cannot be naming is left out.
    if (!is_identifier(variable.name) || !taken.insert(variable.name).second ||
        text.find(variable.name) == std::string::npos)
      continue;
    Declarer declarer(source);
    const std::string declaration = declarer.declare({.type = variable.type}, variable.name);
    if (declaration.empty()) continue;
    body += "  " + declaration + " = {";
    for (const Field& scalar : declarer.scalars) {
      const std::string value = "__gpubmc_" + std::to_string(parameters.size());
      parameters.push_back(spell_scalar(source[scalar.type]) + " " + value);
      body += (scalar.path.empty() ? "" : scalar.path + " = ") + value + ", ";
      draft.parameters.emplace_back(at, scalar);
    }
    body += "};\n";
  }
  draft.definition = llvm::join_items("", "bool ", draft.name, "(", llvm::join(parameters, ", "), ") {\n", body,
                                      "  bool __gpubmc_holds = (", draft.macro(), ");\n  (void)sizeof((bool){",
                                      draft.macro(), "});\n  return __gpubmc_holds;\n}\n");
  return draft;
}

ProcessResult run_clang(llvm::ArrayRef<Draft> drafts, const Budget& budget) {
  llvm::SmallString<128> file;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("gpubmc", "c", file))
    throw InputError("cannot write a temporary file: " + error.message() + "; set TMPDIR to another folder");
  const llvm::FileRemover remover(file);
  std::vector<std::string> flags{find_clang(budget)};
  llvm::append_range(flags, std::array{"-target", "x86_64-linux-gnu", "-std=c23", "-ffreestanding", "-nostdinc"});
  llvm::append_range(flags,
                     std::array{"-O1", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers"});
  llvm::append_range(flags, std::array{"-fwrapv", "-fno-strict-aliasing", "-fno-strict-float-cast-overflow",
                                       "-ffp-contract=off", "-fno-math-errno", "-fno-crash-diagnostics"});
  llvm::append_range(flags, std::array{"-fno-color-diagnostics", "-fno-caret-diagnostics", "-Wno-everything"});
  llvm::append_range(
      flags, std::array{"-Werror=excess-initializers", "-Werror=gnu-statement-expression",
                        "-Werror=implicit-function-declaration", "-Werror=array-bounds", "-Werror=division-by-zero",
                        "-Werror=shift-count-overflow", "-Werror=shift-count-negative"});
  std::ofstream stream(file.c_str());
  stream << kPrelude;
  for (const Draft& draft : drafts) {
    stream << draft.definition;
    flags.push_back("-D" + draft.macro() + "=" + draft.text);
  }
  if (!stream.flush()) throw InputError("cannot write " + file.str().str() + "; set TMPDIR to another folder");
  llvm::append_range(flags, std::array<const char*, 5>{"-emit-llvm", "-c", "-o", "-", file.c_str()});
  return run_process(std::move(flags), budget);
}

[[noreturn]] void refuse(const std::string& text, const std::string& why) {
  throw InputError("--assume '" + text + "': " + why);
}

[[noreturn]] void explain_failure(const std::vector<Draft>& drafts, const std::vector<Variable>& variables,
                                  const Budget& budget) {
  for (const Draft& draft : drafts) {
    const ProcessResult alone = run_clang(draft, budget);
    if (alone.succeeded) continue;
    const llvm::StringRef cause =
        llvm::StringRef(alone.errors).split("error: ").second.split('\n').first.split(" [-W").first;
    if (cause.starts_with("excess elements"))
      refuse(draft.text, "it is a list; join conditions with &&, or repeat --assume");
    if (cause.contains("const-qualified")) refuse(draft.text, "it must not assign to a variable; == compares");
    if (cause.contains("'struct buffer'"))
      refuse(draft.text, "a pointer can only be compared or cast; --arg says what its buffer holds");
    std::vector<std::string> names;
    for (const Variable& variable : variables) {
      if (is_identifier(variable.name) && !llvm::is_contained(names, variable.name)) names.push_back(variable.name);
    }
    const bool lacks_name = cause.contains("undeclared") && !names.empty();
    refuse(draft.text, "it does not compile as one expression of C: " +
                           (cause.empty() ? "clang failed without a message" : cause.str()) +
                           (lacks_name ? "; it may name " + llvm::join(names, ", ") : ""));
  }
  throw InputError("the expressions of --assume compile one by one, but not together");
}

bool uses_memory(const llvm::Function& function) {
  const auto is_foreign = [](const llvm::Value* operand) {
    return operand->getType()->isPointerTy() &&
           !llvm::isa<llvm::AllocaInst, llvm::GlobalValue>(llvm::getUnderlyingObject(operand, 0));
  };
  return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
    if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) return is_foreign(pointer);
    return instruction.mayReadOrWriteMemory() && llvm::any_of(instruction.operand_values(), is_foreign);
  });
}

}  // namespace

std::vector<Expression> compile_expressions(const std::vector<std::string>& texts,
                                            const std::vector<Variable>& variables, const SourceMap& source,
                                            llvm::Module& module, const Budget& budget) {
  std::vector<Draft> drafts;
  for (const std::string& text : texts) {
    if (llvm::StringRef(text).trim().empty()) refuse(text, "expected an expression, such as 'n % 32 == 0'");
    // Clang would drop the rest of a macro's body.
    if (text.find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos) refuse(text, "it must be on one line");
    if (text.size() > kMaxTextBytes) refuse(text.substr(0, 40) + "...", "it is too long; repeat --assume");
    drafts.push_back(draft_of(text, drafts.size(), variables, source));
  }
  const ProcessResult result = run_clang(drafts, budget);
  if (!result.succeeded) explain_failure(drafts, variables, budget);
  std::unique_ptr<llvm::Module> own =
      cantFail(llvm::parseBitcodeFile({result.output, "--assume"}, module.getContext()));
  for (const Draft& draft : drafts) {
    if (uses_memory(*own->getFunction(draft.name)))
      refuse(draft.text, "it must not use memory; --arg says what a buffer holds");
  }
  own->setIsNewDbgInfoFormat(true);
  define_arithmetic(*own, Processor::Other, /*is_from_source=*/true);
  own->setTargetTriple(module.getTargetTriple());
  own->setDataLayout(module.getDataLayout());
  if (llvm::NamedMDNode* flags = own->getModuleFlagsMetadata()) own->eraseNamedMetadata(flags);
  if (llvm::Linker::linkModules(module, std::move(own))) throw InputError("cannot link the expressions of --assume");
  std::vector<Expression> expressions;
  expressions.reserve(drafts.size());
  for (Draft& draft : drafts) expressions.push_back({module.getFunction(draft.name), std::move(draft.parameters)});
  return expressions;
}

}  // namespace gpubmc::frontend
