#include "frontend/compiled_file.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>

#include <filesystem>

#include "frontend/clang.hpp"
#include "frontend/concolic/launcher_state.hpp"
#include "frontend/device_limits.hpp"
#include "frontend/fingerprint.hpp"
#include "frontend/host/sides.hpp"
#include "frontend/lower/debug_info.hpp"
#include "frontend/markers.hpp"
#include "frontend/modules.hpp"
#include "frontend/outline.hpp"
#include "frontend/passes/support.hpp"
#include "frontend/predefined.hpp"
#include "frontend/ptx_file/ptx_file.hpp"
#include "frontend/salvage.hpp"
#include "frontend/summaries.hpp"
#include "frontend/variable_writers.hpp"

namespace gpubmc::frontend {
namespace {

// With it, the stand-in for PyTorch also declares tensors.
constexpr const char* kTorchHostMacro = "__GPUBMC_TORCH_HOST";
constexpr std::string_view kDefaultInstance = "__gpubmc_default_instance_";

bool has_only_defaults(const std::string& declaration) {
  int depth = 0;
  bool has_default = false;
  for (const std::string_view token : tokens_of(declaration)) {
    depth += static_cast<int>(token == "<" || token == "(") - static_cast<int>(token == ">" || token == ")");
    if (depth == 0 && token == ">") return has_default;
    if (depth == 1 && token == "," && !std::exchange(has_default, false)) return false;
    has_default |= depth == 1 && token == "=";
  }
  return false;
}

// A declaration for each template that needs no arguments, so that one which nothing launches has an instance too.
std::string default_instances(const Unit& unit) {
  std::string text;
  for (const KernelSummary& pattern : templates_in(unit)) {
    if (has_only_defaults(*pattern.declaration))
      text += "\n\n__attribute__((weak)) __device__ auto " + std::string(kDefaultInstance) +
              std::to_string(pattern.line) + " = &" + pattern.name + "<>;\n";
  }
  return text;
}

Program read_both_sides(const Request& request, Context& context, llvm::LLVMContext& llvm_context) {
  Request extended = request;
  extended.defines.emplace_back(kTorchHostMacro);
  const Unit unit = units_of(request).front();
  if (const std::string instances = default_instances(unit); !instances.empty()) {
    Request instantiating = extended;
    instantiating.texts[std::filesystem::canonical(unit.file)] =
        unit.text + "\n\n#ifdef __CUDA_ARCH__" + instances + "#endif\n";
    try {
      Program program = read_program(instantiating, Want::Launches, context, llvm_context);
      if (llvm::none_of(llvm::make_first_range(program.causes),
                        [](llvm::StringRef name) { return name.starts_with(kDefaultInstance); }))
        return program;
    } catch (const InputError&) {  // NOLINT(*-empty-catch): the defaults may be meant for no instance
    }
  }
  try {
    return read_program(extended, Want::Launches, context, llvm_context);
  } catch (const InputError& error) {
    // Without tensors the host's code is left out, with whatever is wrong in it.
    const llvm::StringRef message = error.what();
    if (!message.contains("torch") && !message.contains("ATen/") && !message.contains("c10/")) throw;
  }
  return read_program(request, Want::Launches, context, llvm_context);
}

std::string without_arguments(llvm::StringRef name) {
  return name.take_until([](char c) { return c == '<' || c == '('; }).str();
}

bool stores_to_memory(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      return store != nullptr && !llvm::isa<llvm::AllocaInst>(store->getPointerOperand()->stripPointerCasts());
    });
  });
}

// Whether the instruction's value decides if a loop goes on that stores nothing, in its function or in each caller.
bool is_waited_on(const llvm::Instruction& read, concolic::Flow& flow, unsigned depth = 3) {
  const llvm::Loop* loop = flow.of(*read.getFunction()).loops.getLoopFor(read.getParent());
  llvm::SetVector<const llvm::Value*> reached;
  reached.insert(&read);
  bool is_returned = false;
  for (size_t at = 0; at < reached.size(); ++at) {
    for (const llvm::User* user : reached[at]->users()) {
      const auto* use = llvm::dyn_cast<llvm::Instruction>(user);
      if (use == nullptr) continue;
      is_returned |= llvm::isa<llvm::ReturnInst>(use);
      if (loop != nullptr && use->isTerminator() && loop->contains(use) && loop->isLoopExiting(use->getParent()))
        return !stores_to_memory(*loop);
      reached.insert(llvm::isa<llvm::StoreInst>(use) ? use->getOperand(1) : use);
    }
  }
  const std::vector<const llvm::Instruction*> calls = concolic::references_to(*read.getFunction());
  return is_returned && depth > 0 &&
         llvm::all_of(calls, [&](const llvm::Instruction* call) { return is_waited_on(*call, flow, depth - 1); });
}

}  // namespace

struct CompiledFile::State {
  Request request;
  llvm::LLVMContext llvm_context;
  Program program;
  std::string surroundings;  // a hash
  std::vector<SourceKernel> kernels;
  std::vector<std::vector<concolic::Launcher::State::Instance>> instances;  // of each of those

  // With what the kernel's file says of its launch.
  Request completed_for(const Kernel& kernel) const {
    Request completed = request;
    completed.block = required_block(*kernel.function);
    if (program.units[0].language != Language::Ptx) return completed;
    completed.kernel = kernel.name;
    try {
      complete_launch(program.units[0], *program.module, completed);
    } catch (const InputError&) {  // NOLINT(*-empty-catch): the check of that kernel says it
    }
    return completed;
  }

  void list_kernels() {
    llvm::StringMap<const llvm::Function*> stubs;
    for (const llvm::Function& stub : (program.launchers != nullptr ? *program.launchers : *program.module)) {
      if (const llvm::MDNode* tag = stub.getMetadata(kKernelTag))
        stubs[llvm::cast<llvm::MDString>(tag->getOperand(0))->getString()] = &stub;
    }
    using Key = std::tuple<std::string, uint32_t, std::string>;
    std::map<Key, std::vector<Kernel>> written;
    SourceMap source;
    DebugInfo debug(source);
    for (const Kernel& kernel : kernels_of(*program.module)) {
      const SiteId place = debug.site(kernel.function->getSubprogram());
      const Site site = place != kNone<SiteId> ? source[place] : Site{request.files[0]};
      if (site.is_user || !program.units[0].has_two_sides())
        written[{site.file, site.line, without_arguments(kernel.name)}].push_back(kernel);
    }
    for (const KernelSummary& pattern : templates_in(program.units[0])) {
      const auto is_instantiated = [&](const Key& key) {
        return llvm::StringRef("::" + std::get<2>(key)).ends_with("::" + pattern.name);
      };
      if (llvm::none_of(llvm::make_first_range(written), is_instantiated))
        written[{pattern.file, pattern.line, pattern.name}];
    }
    for (const auto& [key, found] : written) {
      const auto& [file, line, name] = key;
      SourceKernel& listed = kernels.emplace_back(SourceKernel{found.size() == 1 ? found[0].name : name, file, line});
      instances.emplace_back();
      for (const Kernel& kernel : found) {
        const llvm::Function* stub = stubs.lookup(kernel.function->getName());
        const Request completed = completed_for(kernel);
        const auto is_elsewhere = [&](const llvm::Instruction* use) { return use->getFunction() != stub; };
        const bool is_named = stub != nullptr && llvm::any_of(concolic::references_to(*stub), is_elsewhere);
        listed.instances.push_back({kernel.name, completed.block, launch_bound_of(*kernel.function), is_named});
        instances.back().push_back({kernel.function, stub, completed.block, completed.shared_bytes != 0});
      }
    }
  }

  std::vector<const llvm::Function*> stubs_of(size_t kernel) const {
    std::vector<const llvm::Function*> stubs;
    for (const auto& instance : instances[kernel]) {
      if (instance.stub != nullptr) stubs.push_back(instance.stub);
    }
    return stubs;
  }
};

CompiledFile::CompiledFile(const Request& request, Context& context) : state_(std::make_unique<State>()) {
  const PhaseTimer timer(context.stats, "compile");
  state_->request = request;
  state_->program = read_both_sides(request, context, state_->llvm_context);
  state_->list_kernels();
  const Program& program = state_->program;
  state_->surroundings = fingerprint_of_surroundings(program);
  // A kernel that was left out whole would have no row.
  if (const auto lost = program.causes.find(kAnyKernel); lost != program.causes.end() && state_->kernels.empty())
    throw InputError(lost->second + "\n" + program.diagnostics);
}

CompiledFile::~CompiledFile() = default;

const std::vector<SourceKernel>& CompiledFile::kernels() const { return state_->kernels; }
const std::string& CompiledFile::host_failure() const { return state_->program.host_failure; }
bool CompiledFile::has_lock_step() const { return lanes_run_together(state_->program.units[0]); }

// For each volatile load, whether a loop waits on it.
std::vector<bool> CompiledFile::volatile_loads(size_t kernel, size_t instance) const {
  concolic::Flow flow({});
  std::vector<bool> waits;
  for (const llvm::GlobalValue* used : all_used_by({state_->instances[kernel][instance].kernel})) {
    const auto* function = llvm::dyn_cast<llvm::Function>(used);
    if (function == nullptr || !concolic::is_users(*function)) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (llvm::isa<llvm::LoadInst>(instruction) && instruction.isVolatile())
        waits.push_back(is_waited_on(instruction, flow));
    }
  }
  return waits;
}

bool CompiledFile::reads_volatile_data(size_t kernel, size_t instance) const {
  return llvm::is_contained(volatile_loads(kernel, instance), false);
}

bool CompiledFile::only_waits_on_volatile(size_t kernel, size_t instance) const {
  const std::vector<bool> waits = volatile_loads(kernel, instance);
  return !waits.empty() && !llvm::is_contained(waits, false);
}

std::vector<std::string> CompiledFile::variables_set_elsewhere(size_t kernel) const {
  std::vector<const llvm::GlobalValue*> own;
  std::vector<const llvm::GlobalValue*> others;
  for (size_t at = 0; at < state_->instances.size(); ++at) {
    for (const auto& instance : state_->instances[at]) (at == kernel ? own : others).push_back(instance.kernel);
  }
  return frontend::variables_set_elsewhere(own, others, state_->program.launchers.get());
}

std::set<std::string> CompiledFile::launch_sites(size_t kernel) const {
  std::set<std::string> sites;
  SourceMap source;
  DebugInfo debug(source);
  for (const llvm::Function* stub : state_->stubs_of(kernel)) {
    for (const llvm::User* user : stub->users()) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call != nullptr && call->getCalledOperand() == stub && call->getDebugLoc())
        sites.insert(source.where(debug.site(call->getDebugLoc().get())));
    }
  }
  return sites;
}

std::string CompiledFile::fingerprint(size_t kernel) const {
  std::vector<const llvm::GlobalValue*> roots;
  for (const auto& instance : state_->instances[kernel]) roots.push_back(instance.kernel);
  llvm::append_range(roots, concolic::Flow(state_->stubs_of(kernel)).callers());
  return fingerprint_of(roots, state_->surroundings + llvm::join(variables_set_elsewhere(kernel), " "));
}

concolic::Launcher CompiledFile::launcher(size_t kernel) const {
  const Unit& unit = state_->program.units[0];
  const DeviceLimits limits = limits_of(unit);
  const concolic::DeviceFacts device{architecture_of(unit).capability, unit.warp_size, limits.block_depth,
                                     limits.shared_bytes, limits.opt_in_shared_bytes};
  return concolic::Launcher(std::make_unique<concolic::Launcher::State>(concolic::Launcher::State{
      state_->program.launchers.get(), state_->instances[kernel], device, concolic::Flow(state_->stubs_of(kernel))}));
}

Code CompiledFile::load(const Request& request, Context& context) {
  // As the compiler would have marked an instance that the request names.
  llvm::Module& module = *state_->program.module;
  if (request.kernel && request.kernel->ends_with('>')) {
    llvm::Function* kernel = choose_kernel(module, request).function;
    llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(kWantedKernel, kernel->getType()))
        ->setInitializer(kernel);
  }
  return lower_program(state_->program, request, context);
}

}  // namespace gpubmc::frontend
