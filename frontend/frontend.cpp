#include "frontend/frontend.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>

#include "frontend/clang.hpp"
#include "frontend/device_limits.hpp"
#include "frontend/entry.hpp"
#include "frontend/from.hpp"
#include "frontend/markers.hpp"
#include "frontend/modules.hpp"
#include "frontend/passes/passes.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/provenance.hpp"
#include "frontend/ptx_file/ptx_file.hpp"
#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
namespace {

constexpr size_t kListedOmissions = 3;

bool was_left_out(llvm::Function& function) {
  return llvm::any_of(instructions_of<llvm::CallInst>(function), [](const llvm::CallInst* call) {
    llvm::StringRef message;
    return marker_of(*call) == Marker::Unsupported && llvm::getConstantStringInfo(call->getArgOperand(0), message) &&
           message.starts_with(kUncompiledPrefix);
  });
}

const Unit& leading_unit(const Program& program) {
  const auto found = llvm::find_if(program.units, std::mem_fn(&Unit::has_two_sides));
  return found != program.units.end() ? *found : program.units.front();
}

// No `verified` may rest on other code than the user's compiler builds, and a finding in such code needs a warning.
void doubt_if_changed(const Program& program, const llvm::Function& entry, bool runs_main, Code& code) {
  const auto doubt = [&](const std::string& reason, const std::string& remedy) {
    code.assumptions.push_back("this may not be the program that your compiler builds: " + reason);
    if (code.incomplete_reason.empty()) code.incomplete_reason = reason + "; " + remedy;
  };
  for (const Unit& unit : program.units) {
    if (!unit.command || unit.command->unknown_options.empty()) continue;
    doubt("the command of " + unit.file + " has `" + llvm::join(unit.command->unknown_options, "`, `") +
              "`, which gpubmc does not understand and which may change the program",
          "take it out of the database, or give -D, -I and --arch in place of -p");
  }
  if (program.changes.empty()) return;
  const CheckedCode checked = checked_code(entry, runs_main);
  for (const Changes& changes : program.changes) {
    if (const std::optional<std::string> effect = changes.effect_on(checked))
      return doubt(*effect, "supply the header with -I, or keep that code out under `#ifndef __GPUBMC__`");
  }
}

void describe_compilation(const Program& program, std::vector<std::string>& lines) {
  const auto add = [&](const std::string& line) {
    if (!llvm::is_contained(lines, line)) lines.push_back(line);
  };
  for (const auto [unit, description] : llvm::zip(program.units, program.descriptions)) {
    if (description.empty()) continue;
    add(llvm::all_equal(program.descriptions) ? description : unit.file + " is " + description);
    if (!unit.command) continue;
    llvm::for_each(unit.command->assumptions, add);
    std::set<Architecture> others(unit.command->architectures.begin(), unit.command->architectures.end());
    others.erase(unit.architecture.value_or(Architecture{}));
    if (others.empty() || !unit.has_two_sides()) continue;
    add("the build's other architectures are not checked (--arch): " +
        llvm::join(llvm::map_range(others, std::mem_fn(&Architecture::name)), ", "));
  }
}

void describe_options(const Request& request, const Unit& unit, Code& code) {
  const std::string lanes = std::to_string(code.warp_size) + " lanes";
  if (unit.language == Language::Hip)
    code.assumptions.push_back("the code is HIP, with warps of " + lanes + " (--arch, --warp-size)");
  else if (request.warp_size)
    code.assumptions.push_back("a warp has " + lanes + " (--warp-size)");
  if (request.volatile_is_relaxed)
    code.assumptions.emplace_back("a volatile access is a relaxed atomic at system scope (--volatile relaxed)");
  if (request.allow_equal_writes)
    code.assumptions.emplace_back("two stores of one value to one place are no race (--allow-equal-writes)");
  if (request.warps == Warps::Converged) {
    code.assumptions.emplace_back(
        "the active lanes are all that reach the call, and the branches before it run in one fixed order (--warps "
        "converged)");
  } else if (request.warps == Warps::LockStep) {
    code.assumptions.emplace_back(
        "a warp makes each access before its next, and runs its branches in one fixed order (--warps lock-step)");
  }
  for (const std::string& name : request.opaque_functions) {
    if (!llvm::is_contained(code.assumptions, describe_opaque(name)))
      code.assumptions.push_back("--opaque " + name +
                                 " has no effect: the checked code calls no undefined function of that name");
  }
  for (const std::string& name : request.unknown_variables) {
    if (!llvm::is_contained(code.assumptions, describe_unknown(name)))
      code.assumptions.push_back("--unknown " + name +
                                 " has no effect: the checked code uses no variable of that name that can change");
  }
}

bool has_restrict(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  return source != nullptr && !is_library_file(source->getFilename()) &&
         llvm::any_of(function.args(), [](const llvm::Argument& argument) {
           return argument.hasNoAliasAttr() && !argument.hasStructRetAttr();
         });
}

// Without `main` or an argument that points into another, each pointer of a kernel has a buffer of its own. Those of
// any other function are its caller's choice.
std::vector<const llvm::Function*> may_break_restrict(const Program& program, const Request& request) {
  std::vector<const llvm::Function*> functions;
  for (const llvm::Function& function : *program.module) {
    if (has_restrict(function)) functions.push_back(&function);
  }
  const auto is_alias = [](llvm::StringRef argument) { return argument.contains("=@"); };
  if (program.has_host_side || llvm::any_of(request.arguments, is_alias)) return functions;
  for (const Kernel& kernel : kernels_of(*program.module)) std::erase(functions, kernel.function);
  return functions;
}

// Clang's messages, after a line on why the function was left out, if it was.
std::string diagnostics_about(const Program& program, std::string_view function) {
  const auto cause = program.causes.find(function);
  return (cause != program.causes.end() ? cause->second + "\n" : "") + program.diagnostics;
}

// As the causes have it: without namespaces, template arguments or parameters.
std::string bare_name(llvm::StringRef kernel) {
  kernel = kernel.take_until([](char c) { return c == '<' || c == '('; }).trim();
  return kernel.substr(kernel.rfind(':') + 1).str();
}

std::string explain_absence(const Program& program, const Request& request, const std::string& refusal) {
  const std::string name = request.kernel                        ? bare_name(*request.kernel)
                           : kernels_of(*program.module).empty() ? std::string(kAnyKernel)
                                                                 : "";
  for (const std::string& left_out : {name, std::string(kWantedKernel)}) {
    if (const auto cause = program.causes.find(left_out); cause != program.causes.end())
      return cause->second + "\nso " + refusal + "\n" + program.diagnostics;
  }
  return refusal + "\n" + program.diagnostics;
}

void require_one_default_stream(const Program& program) {
  for (const Unit& unit : program.units) {
    if (!unit.includes_runtime || unit.default_stream_per_thread == leading_unit(program).default_stream_per_thread)
      continue;
    throw InputError(unit.file + " and " + leading_unit(program).file +
                     " have different default streams, which is not supported; compile both with one --default-stream");
  }
}

// Before anything is compiled.
void check_from(const Request& request) {
  if (!request.from) return;
  if (request.kernel || request.grid || request.block || request.cluster)
    throw InputError(
        "--from runs a host function, which makes its own launches; leave out --kernel, --grid, --block and --cluster");
  if (!request.program_arguments.empty())
    throw InputError("the arguments after -- are for `main`; with --from, give the parameters with --arg");
  if (request.via_nvcc)
    throw InputError("--from runs host code, and --via nvcc checks only device code; leave out one");
}

FunctionId start_from(ProgramLowering& lowering, const Program& program) {
  const Request& request = lowering.request;
  if (!lowering.is_harness && !program.has_host_side)
    throw InputError(request.files.front() + " has no host code for --from; launch a kernel with --grid and --block");
  require_one_default_stream(program);
  Kernel function;
  try {
    function = choose_host_function(lowering.module, request);
  } catch (const InputError& error) {
    const auto cause = program.causes.find(bare_name(request.from.value_or("")));
    if (cause == program.causes.end()) throw;
    throw InputError(cause->second + "\nso " + error.what() + "\n" + program.diagnostics);
  }
  if (was_left_out(*function.function)) throw InputError(diagnostics_about(program, bare_name(function.name)));
  doubt_if_changed(program, *function.function, true, lowering.code);
  return run_from(lowering, function, leading_unit(program));
}

FunctionId start_main(ProgramLowering& lowering, const Program& program) {
  const Request& request = lowering.request;
  const std::string& file = request.files.front();
  if (request.cluster)
    throw InputError(file + " runs from its `main`, whose launches choose their clusters; --cluster goes with --grid");
  if (request.kernel || request.grid || request.block || !request.arguments.empty()) {
    throw InputError(
        file + (program.has_host_side
                    ? " runs from its `main`; add --grid or --block to launch a kernel with --kernel and --arg"
                    : " is host code, which runs from `main`; --kernel, --grid, --block and --arg are for kernels"));
  }
  if (!request.preconditions.empty()) {
    throw InputError(file + " runs from its `main`, which has no parameters for --assume; " +
                     (program.has_host_side ? "add --grid, --block or --from" : "add --from"));
  }
  require_one_default_stream(program);
  llvm::Function* main = lowering.module.getFunction("main");
  if (main == nullptr || main->isDeclaration()) throw InputError(file + " defines no `main`; add the file that does");
  if (was_left_out(*main))
    throw InputError(diagnostics_about(program, "main") +
                     "\npass --grid and --block to launch a kernel without `main`");
  doubt_if_changed(program, *main, true, lowering.code);
  return run_main(lowering, *main, leading_unit(program));
}

FunctionId start_kernel(ProgramLowering& lowering, const Program& program) {
  const Request& request = lowering.request;
  if (!request.program_arguments.empty() || request.standard_input) {
    throw InputError("--stdin and the arguments after -- are for `main`, but a kernel is launched directly");
  }
  Kernel kernel;
  try {
    kernel = choose_kernel(lowering.module, request);
  } catch (const InputError& error) {
    if (program.diagnostics.empty()) throw;
    throw InputError(explain_absence(program, request, error.what()));
  }
  if (was_left_out(*kernel.function)) throw InputError(diagnostics_about(program, bare_name(kernel.name)));
  doubt_if_changed(program, *kernel.function, false, lowering.code);
  return launch_kernel(lowering, kernel, leading_unit(program));
}

std::string describe_omissions(llvm::ArrayRef<std::string> omissions) {
  const size_t unlisted = omissions.size() - std::min(omissions.size(), kListedOmissions);
  return "left out, since it does not compile here, and an error if reached: " +
         llvm::join(omissions.drop_back(unlisted), ", ") +
         (unlisted > 0 ? " and " + std::to_string(unlisted) + " more" : "");
}

}  // namespace

Code load(const Request& given, Context& context) {
  check_from(given);
  llvm::LLVMContext llvm_context;
  Program program;
  {
    const PhaseTimer timer(context.stats, "compile");
    program = read_program(given, given.grid || given.block ? Want::Kernels : Want::Program, context, llvm_context);
  }
  return lower_program(program, given, context);
}

Code lower_program(Program& program, const Request& given, Context& context) {
  Request request = given;
  const PhaseTimer timer(context.stats, "lower");
  const bool is_ptx = leading_unit(program).language == Language::Ptx;
  const std::string launch_source = is_ptx ? complete_launch(leading_unit(program), *program.module, request) : "";
  expand_variadics(*program.module);
  for (const std::string& name : request.opaque_functions) mark_opaque(*program.module, name);
  ProgramLowering lowering(*program.module, request, context.budget, program.has_host_side);
  lowering.code.warp_size = leading_unit(program).warp_size;
  lowering.code.lanes_run_together = lanes_run_together(leading_unit(program));
  lowering.excuses_exited = context.options.allow_early_exit;
  // Asked first, since the lowering strips the attribute.
  const std::vector<const llvm::Function*> restricted = may_break_restrict(program, request);
  const FunctionId entry = request.from                                   ? start_from(lowering, program)
                           : lowering.is_harness || program.has_host_side ? start_main(lowering, program)
                                                                          : start_kernel(lowering, program);
  Code code = lowering.finish(entry);
  if (llvm::any_of(restricted, [&](const llvm::Function* function) { return lowering.has_reached(*function); }))
    code.assumptions.emplace_back("the promise of `__restrict__` is not checked");
  const std::string unchecked =
      describe_unchecked(*program.module, [&](const llvm::Function& kernel) { return lowering.has_reached(kernel); });
  if (!unchecked.empty()) code.assumptions.push_back(unchecked);
  if (!launch_source.empty()) code.assumptions.push_back(launch_source);
  describe_compilation(program, code.assumptions);
  llvm::append_range(code.assumptions, program.libraries);
  if (is_ptx)
    code.assumptions.emplace_back(
        "the PTX is checked, in which a compiler may have removed or merged accesses that race");
  describe_options(request, leading_unit(program), code);
  if (!program.omissions.empty()) code.assumptions.push_back(describe_omissions(program.omissions));
  if (llvm::any_of(program.omissions, [](const std::string& omission) { return omission.starts_with('<'); }))
    code.assumptions.emplace_back("a missing header is taken to define only names that begin as its library's do");
  context.stats.counts["instructions"] = code.instruction_count;
  return code;
}

}  // namespace gpubmc::frontend
