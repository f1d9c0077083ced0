#include "frontend/modules.hpp"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

#include "frontend/embedded.hpp"

namespace gpubmc::frontend {
namespace {

using ModulePointer = std::unique_ptr<llvm::Module>;

// Without a handler, LLVM prints an error and exits.
struct Diagnostics : llvm::DiagnosticHandler {
  std::string errors;

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (info.getSeverity() != llvm::DS_Error) return true;
    llvm::raw_string_ostream stream(errors);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    info.print(printer);
    return true;
  }
};

std::string read_file(const std::string& file) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(file, error);
  if (error) throw InputError("cannot read " + file + ": " + error.message());
  if (!is_regular_file(status)) throw InputError("cannot read " + file + ": it is not a regular file");
  auto buffer = llvm::MemoryBuffer::getFile(file);
  if (!buffer) throw InputError("cannot read " + file + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

ModulePointer parse_bitcode(const std::string& file, llvm::StringRef bytes, llvm::LLVMContext& context) {
  auto module = llvm::parseBitcodeFile({bytes, file}, context);
  if (!module) throw InputError(file + " is not bitcode that LLVM 19 reads: " + toString(module.takeError()));
  return std::move(*module);
}

ModulePointer parse_assembly(const std::string& file, llvm::StringRef text, llvm::LLVMContext& context) {
  text.consume_front("\xEF\xBB\xBF");
  auto module = std::make_unique<llvm::Module>(file, context);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, file), {});
  llvm::SMDiagnostic problem;
  // Upgrading debug info would abort on a malformed module, which the caller reports.
  if (llvm::LLParser(text, sources, problem, module.get(), nullptr, context).Run(/*UpgradeDebugInfo=*/false)) {
    std::string message;
    llvm::raw_string_ostream stream(message);
    problem.print(nullptr, stream, /*ShowColors=*/false);
    throw InputError(llvm::StringRef(message).rtrim().str());
  }
  return module;
}

void validate(llvm::Module& module, const std::string& file) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  bool broken_debug_info = false;
  if (llvm::verifyModule(module, &stream, &broken_debug_info)) {
    throw InputError(file + " is not valid LLVM IR: " + llvm::StringRef(problems).rtrim().str());
  }
  if (broken_debug_info) llvm::StripDebugInfo(module);
}

ModulePointer read_module(const std::string& file, Clang& clang, llvm::LLVMContext& context) {
  const std::string contents = read_file(file);
  const Language language = language_of(file);
  ModulePointer module;
  if (language == Language::Assembly || language == Language::Bitcode) {
    const bool is_text = language == Language::Assembly;
    module = is_text ? parse_assembly(file, contents, context) : parse_bitcode(file, contents, context);
    validate(*module, file);
    if (module->debug_compile_units().empty()) locate_in_text(*module, file, is_text ? contents : llvm::StringRef());
  } else {
    module = parse_bitcode(file, clang.compile(file), context);
  }
  const llvm::DataLayout& layout = module->getDataLayout();
  if (layout.isBigEndian() || layout.getPointerSizeInBits() != 64) {
    throw InputError(file + " is for " + module->getTargetTriple() +
                     "; only 64-bit little-endian targets are modelled");
  }
  module->setIsNewDbgInfoFormat(true);
  return module;
}

void link(llvm::Module& program, ModulePointer part, unsigned flags) {
  auto diagnostics = std::make_unique<Diagnostics>();
  const std::string& errors = diagnostics->errors;
  program.getContext().setDiagnosticHandler(std::move(diagnostics));
  const std::string name = part->getModuleIdentifier();
  if (llvm::Linker::linkModules(program, std::move(part), flags))
    throw InputError("cannot link " + name + ": " + errors);
}

void link_runtime(llvm::Module& program) {
  ModulePointer runtime =
      cantFail(llvm::getLazyBitcodeModule({runtime_bitcode(), "the runtime"}, program.getContext()));
  runtime->setTargetTriple(program.getTargetTriple());
  runtime->setDataLayout(program.getDataLayout());
  cantFail(runtime->materializeMetadata());
  if (llvm::NamedMDNode* flags = runtime->getModuleFlagsMetadata()) runtime->eraseNamedMetadata(flags);
  link(program, std::move(runtime), llvm::Linker::LinkOnlyNeeded);
}

}  // namespace

ModulePointer read_program(const Request& request, Clang& clang, llvm::LLVMContext& context) {
  if (request.files.empty()) throw InputError("no input file");
  context.setDiagnosticHandler(std::make_unique<Diagnostics>());
  ModulePointer program = read_module(request.files.front(), clang, context);
  for (const std::string& file : llvm::drop_begin(request.files)) {
    ModulePointer part = read_module(file, clang, context);
    if (llvm::Triple(part->getTargetTriple()).getArch() != llvm::Triple(program->getTargetTriple()).getArch()) {
      throw InputError("cannot link " + file + " with " + request.files.front() + ": their languages differ");
    }
    link(*program, std::move(part), llvm::Linker::None);
  }
  link_runtime(*program);
  return program;
}

std::optional<std::string> file_with_host_main(const Request& request, Clang& clang, llvm::LLVMContext& context) {
  for (const std::string& file : request.files) {
    if (language_of(file) != Language::Cuda) continue;
    // The second compilation is spared when neither the file nor a header of the user's can define it.
    const std::string text = read_file(file);
    if (text.find("main") == std::string::npos && text.find("include \"") == std::string::npos) continue;
    const ModulePointer host = parse_bitcode(file, clang.compile(file, Side::Host), context);
    const llvm::Function* main = host->getFunction("main");
    if (main != nullptr && !main->isDeclaration()) return file;
  }
  return std::nullopt;
}

}  // namespace gpubmc::frontend
