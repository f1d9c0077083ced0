#include "frontend/kernels.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "core/support/spelling.hpp"
#include "frontend/clang.hpp"
#include "frontend/lower/debug_info.hpp"
#include "frontend/markers.hpp"

namespace gpubmc::frontend {
namespace {

llvm::SmallPtrSet<const llvm::Function*, 8> annotated_kernels(const llvm::Module& module) {
  llvm::SmallPtrSet<const llvm::Function*, 8> kernels;
  const llvm::NamedMDNode* annotations = module.getNamedMetadata("nvvm.annotations");
  if (annotations == nullptr) return kernels;
  for (const llvm::MDNode* annotation : annotations->operands()) {
    for (unsigned at = 1; at < annotation->getNumOperands(); at += 2) {
      if (!annotation->getOperand(at).equalsStr("kernel")) continue;
      kernels.insert(llvm::mdconst::dyn_extract_or_null<llvm::Function>(annotation->getOperand(0)));
    }
  }
  return kernels;
}

std::string without(std::string text, std::string_view part) {
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos;) text.erase(at, part.size());
  return text;
}

std::string qualified_name(const llvm::Function& function) {
  return without(readable_name(function.getName()), "(anonymous namespace)::");
}

// Without spaces and the suffixes of integer literals, in which people and compilers differ.
std::string canonical(llvm::StringRef name) {
  std::string result;
  while (!name.empty()) {
    llvm::StringRef word = name.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    if (word.empty()) word = name.take_front();
    name = name.drop_front(word.size());
    result += llvm::isDigit(word[0]) ? word.rtrim("uUlL") : word.trim();
  }
  return result;
}

// From the most specific.
std::array<std::vector<std::string>, 3> spellings(const llvm::Function& function) {
  const std::string qualified = qualified_name(function);
  const llvm::StringRef plain = llvm::StringRef(qualified).split('<').first;
  const size_t start = plain.contains("::") ? plain.rfind("::") + 2 : 0;
  std::vector<std::string> unqualified{qualified.substr(start)};
  if (function.getSubprogram() != nullptr) unqualified.push_back(source_name(*function.getSubprogram()));
  return {{{function.getName().str(), signature(function), qualified},
           unqualified,
           {plain.str(), plain.substr(start).str()}}};
}

std::string list(const std::vector<Kernel>& kernels) {
  std::string text;
  for (const Kernel& kernel : kernels) text += (text.empty() ? "`" : ", `") + kernel.name + "`";
  return text;
}

}  // namespace

std::string signature(const llvm::Function& function) {
  std::string text = without(llvm::demangle(function.getName().split('.').first), "(anonymous namespace)::");
  return text.starts_with("void ") ? text.substr(5) : text;
}

std::vector<Kernel> best_fits(const std::vector<Kernel>& functions, const std::string& name) {
  const std::string wanted = canonical(name);
  std::vector<Kernel> matches;
  for (size_t level = 0; level < 3 && matches.empty(); ++level) {
    llvm::copy_if(functions, std::back_inserter(matches), [&](const Kernel& one) {
      return llvm::any_of(spellings(*one.function)[level],
                          [&](const std::string& spelling) { return canonical(spelling) == wanted; });
    });
  }
  return matches;
}

std::vector<Kernel> kernels_of(llvm::Module& module) {
  const auto annotated = annotated_kernels(module);
  std::vector<Kernel> kernels;
  llvm::StringMap<unsigned> overloads;
  for (llvm::Function& function : module) {
    const llvm::CallingConv::ID convention = function.getCallingConv();
    const bool is_kernel = annotated.contains(&function) || convention == llvm::CallingConv::SPIR_KERNEL ||
                           convention == llvm::CallingConv::PTX_Kernel ||
                           convention == llvm::CallingConv::AMDGPU_KERNEL;
    if (!is_kernel || function.isDeclaration()) continue;
    kernels.push_back({&function, qualified_name(function)});
    ++overloads[kernels.back().name];
  }
  for (Kernel& kernel : kernels) {
    if (overloads[kernel.name] > 1) kernel.name = signature(*kernel.function);
  }
  return kernels;
}

void keep_kernels(llvm::Module& module) {
  llvm::SmallVector<llvm::GlobalValue*> functions;
  for (const Kernel& kernel : kernels_of(module)) functions.push_back(kernel.function);
  llvm::appendToCompilerUsed(module, functions);
}

std::string describe_unchecked(llvm::Module& module, llvm::function_ref<bool(const llvm::Function&)> is_checked) {
  constexpr size_t kMostListed = 12;
  std::vector<Kernel> kernels = kernels_of(module);
  std::erase_if(kernels, [&](const Kernel& kernel) { return is_checked(*kernel.function); });
  if (kernels.empty()) return {};
  const size_t unlisted = kernels.size() - std::min(kernels.size(), kMostListed);
  kernels.resize(kernels.size() - unlisted);
  return "kernels that were not checked: " + list(kernels) +
         (unlisted > 0 ? " and " + std::to_string(unlisted) + " more, which `gpubmc kernels` lists" : "");
}

Kernel choose_kernel(llvm::Module& module, const Request& request) {
  const std::vector<Kernel> kernels = kernels_of(module);
  if (const llvm::GlobalVariable* wanted = module.getNamedGlobal(kWantedKernel)) {
    const auto found =
        llvm::find_if(kernels, [&](const Kernel& kernel) { return kernel.function == wanted->getInitializer(); });
    if (found != kernels.end()) return *found;
  }
  const std::string& file = request.files.front();
  if (kernels.empty())
    throw InputError(file + " defines no kernel; name a template with its arguments, as in --kernel 'name<float>'");
  if (!request.kernel) {
    if (kernels.size() == 1) return kernels.front();
    throw InputError(file + " has several kernels; choose one with --kernel: " + list(kernels));
  }
  const std::vector<Kernel> matches = best_fits(kernels, *request.kernel);
  if (matches.size() == 1) return matches.front();
  if (!matches.empty())
    throw InputError("--kernel " + *request.kernel + " fits several kernels of " + file + ": " + list(matches));
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const Kernel& kernel : kernels) names.push_back(kernel.name);
  throw InputError(file + " has no kernel `" + *request.kernel + "`; it has " + list(kernels) +
                   did_you_mean(*request.kernel, names));
}

}  // namespace gpubmc::frontend
