#include "frontend/from.hpp"

#include <llvm/ADT/StringExtras.h>

#include "core/support/spelling.hpp"
#include "frontend/clang.hpp"
#include "frontend/compound_inputs.hpp"
#include "frontend/host/sides.hpp"
#include "frontend/host_parameters.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/grants.hpp"
#include "frontend/preconditions.hpp"
#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
namespace {

constexpr size_t kMostListed = 12;

bool is_host_function(const llvm::Function& function) {
  return !function.isDeclaration() && !function.hasMetadata(kDeviceCodeTag) && !function.hasMetadata(kKernelTag) &&
         !function.getName().contains("__device_stub__");
}

std::vector<Kernel> host_functions(llvm::Module& module) {
  std::vector<Kernel> functions;
  for (llvm::Function& function : module) {
    const llvm::DISubprogram* source = function.getSubprogram();
    const bool is_users = source != nullptr && !source->isArtificial() && !is_library_file(source->getFilename());
    if (is_users && is_host_function(function)) functions.push_back({&function, readable_name(function.getName())});
  }
  return functions;
}

}  // namespace

std::vector<Kernel> host_functions_named(llvm::Module& module, const std::string& name) {
  if (llvm::GlobalVariable* wanted = module.getNamedGlobal(kWantedKernel);
      wanted != nullptr && wanted->hasInitializer()) {
    auto* function = llvm::dyn_cast<llvm::Function>(wanted->getInitializer());
    if (function != nullptr && is_host_function(*function)) return {{function, readable_name(function->getName())}};
  }
  return best_fits(host_functions(module), name);
}

Kernel choose_host_function(llvm::Module& module, const Request& request) {
  const std::string name = request.from.value_or("");
  const std::string option = "--from " + name;

  const std::vector<Kernel> matches = host_functions_named(module, name);
  if (matches.size() == 1) return matches.front();
  std::vector<std::string> names;
  names.reserve(matches.size());
  for (const Kernel& match : matches) names.push_back(signature(*match.function));
  if (!names.empty()) throw InputError(option + " fits several functions: `" + llvm::join(names, "`, `") + "`");
  if (!best_fits(kernels_of(module), name).empty())
    throw InputError(option + " names a kernel; launch it with --kernel, --grid and --block");
  for (const Kernel& function : host_functions(module)) names.push_back(function.name);
  const std::string guess = did_you_mean(name, names);
  const size_t unlisted = names.size() - std::min(names.size(), kMostListed);
  names.resize(names.size() - unlisted);
  throw InputError(option + ": " + request.files.front() + " defines no such host function" +
                   (names.empty() ? "" : "; it has `" + llvm::join(names, "`, `") + "`") +
                   (unlisted > 0 ? " and " + std::to_string(unlisted) + " more" : "") +
                   (guess.empty() ? "; name a template with its arguments" : guess));
}

FunctionId call_with_inputs(ProgramLowering& program, const Kernel& function, llvm::Function& before,
                            llvm::Function& after) {
  Emitter emit;
  emit.function.name = "call of " + function.name;
  emit.site = program.debug.site(function.function->getSubprogram());
  const auto call = [&](llvm::Function& callee, Parts operands) {
    operands.insert(operands.begin(), Operand::of(program.object_of(callee)));
    emit.emit(Op::Call, std::move(operands));
  };
  call(before, {});

  const std::vector<HostParameter> parameters = host_parameters(program, function);
  const auto names = llvm::map_range(parameters, std::mem_fn(&HostParameter::name));
  Inputs inputs(program, emit, function.function->getName().str(), {names.begin(), names.end()});
  std::vector<std::function<Parts()>> makers;
  for (const HostParameter& parameter : parameters) {
    if (parameter.is_compound) {
      CompoundInput compound(program, inputs, {.leaves = parameter.leaves}, {parameter.name, parameter.type});
      makers.emplace_back([&emit, compound]() mutable { return compound.make(emit); });
    } else {
      const Input whole{parameter.name, parameter.type, parameter.leaves[0].type};
      inputs.announce(whole);
      makers.emplace_back([&inputs, whole] { return inputs.make(whole); });
    }
  }
  Parts values;
  std::vector<Subject> subjects;
  for (const auto [parameter, make] : llvm::zip(parameters, makers)) {
    const Parts own = make();
    llvm::append_range(values, own);
    subjects.push_back(subject_of(parameter.name, parameter.type, parameter.leaves, own));
  }
  inputs.conclude();
  inputs.require_all_used(function.name);
  subjects.push_back(warp_size_subject(program));
  assume_preconditions(program, emit, subjects);

  call(adapt_host_function(function, parameters), std::move(values));
  call(after, {});
  emit.end(Terminator::Kind::Return);
  return program.add(std::move(emit.function));
}

}  // namespace gpubmc::frontend
