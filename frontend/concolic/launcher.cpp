#include "frontend/concolic/launcher_state.hpp"
#include "frontend/concolic/probe.hpp"
#include "frontend/device_limits.hpp"
#include "frontend/lower/program.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend::concolic {
namespace {

constexpr uint32_t kMostLaunchesOfSite = 70;
constexpr uint64_t kMostBlocksAlongYOrZ = 65535;

// False if the launch breaks a limit whatever the inputs are.
bool meets_limits(const Launcher::State& state, const Launch& launch, Trace& trace) {
  Terms& terms = trace.terms;
  bool meets = true;
  uint64_t limit = 0;
  const auto require = [&](Scalar low, Scalar high, unsigned width) {
    const Scalar condition = terms.apply(Op::Ule, 1, width, low, high);
    const bool holds = condition.bits != 0;
    meets = meets && holds;
    if (!condition.is_symbolic()) return;
    trace.branches.push_back({condition.term, holds, mix(launch.id.site, ++limit), holds, !holds, holds, true});
    if (!holds) throw End(Trace::Ending::Failed);
  };
  Scalar threads{1};
  for (unsigned axis = 0; axis < 3; ++axis) {
    require({1}, launch.grid[axis], 32);
    require(launch.grid[axis], {axis == 0 ? uint64_t{INT32_MAX} : kMostBlocksAlongYOrZ}, 32);
    require({1}, launch.block[axis], 32);
    require(launch.block[axis], {axis == 2 ? state.device.block_depth : kMostBlockThreads}, 32);
    threads = terms.apply(Op::Mul, 32, 32, threads, launch.block[axis]);
  }
  const llvm::Function& kernel = *state.instances[launch.id.instance].kernel;
  require(threads, {std::min<uint64_t>(launch_bound_of(kernel).value_or(kMostBlockThreads), kMostBlockThreads)}, 32);
  if (launch.shared_bytes) require(*launch.shared_bytes, {state.device.opt_in_shared_bytes}, 64);
  return meets;
}

bool is_alike(const Launch& a, const Launch& b) {
  const auto same_size = [](const auto& x, const auto& y) {
    return std::ranges::equal(x, y, {}, &Scalar::bits, &Scalar::bits);
  };
  const auto same_argument = [](const Argument& x, const Argument& y) {
    if (x.kind == Argument::Kind::Pointer) return (x.value.bits == 0) == (y.value.bits == 0);
    return x.kind == Argument::Kind::Float || x.value.bits == y.value.bits;
  };
  return same_size(a.grid, b.grid) && same_size(a.block, b.block) &&
         std::ranges::equal(a.arguments, b.arguments, same_argument) && a.details() == b.details();
}

// Which of two like buffers a pointer has is no difference, so that a loop may swap them.
std::vector<uint64_t> all_but_scalars(Launch launch) {
  std::vector<uint64_t> parts{launch.id.instance, launch.id.site};
  for (Argument& argument : launch.arguments) {
    if (argument.kind != Argument::Kind::Pointer) argument.value = {};
    parts.push_back(argument.value.bits == 0 ? 0 : 1);
  }
  for (const auto& size : {launch.grid, launch.block})
    std::ranges::transform(size, std::back_inserter(parts), &Scalar::bits);
  std::ranges::copy(launch.details(), std::back_inserter(parts));
  return parts;
}

// The scalar arguments that rest on lost values. None if its sizes or its pointers do.
std::optional<std::set<std::string>> lost_scalars(const Launch& launch, const Terms& terms, const Inputs& inputs) {
  const auto is_lost = [&](Scalar value) { return rests_on_lost(value, terms, inputs); };
  if (llvm::any_of(launch.grid, is_lost) || llvm::any_of(launch.block, is_lost) ||
      is_lost(launch.shared_bytes.value_or(Scalar{})))
    return std::nullopt;
  std::set<std::string> names;
  for (const Argument& argument : launch.arguments) {
    if (!is_lost(argument.value)) continue;
    if (argument.kind == Argument::Kind::Pointer) return std::nullopt;
    names.insert(argument.name);
  }
  return names;
}

// With the cluster that the kernel itself demands.
void read_arguments(Launcher::State& state, Launch& launch, llvm::ArrayRef<uint64_t> addresses, Trace& trace,
                    Memory& memory) {
  Launcher::State::Instance& instance = state.instances[launch.id.instance];
  if (const std::optional<Dim3> size = cluster_demands_of(*instance.kernel).size) launch.cluster = size;
  launch.arguments = instance.signature().read(addresses, memory, trace.terms);
}

// Notes the launches that it stands for, beyond those of the trace.
void add_later(const Launch& launch, Trace& trace, const Inputs& inputs) {
  std::optional<std::set<std::string>> scalars = lost_scalars(launch, trace.terms, inputs);
  const auto is_repeated = [&](const Launch& earlier) {
    return earlier.id.instance == launch.id.instance && is_alike(earlier, launch);
  };
  if (scalars && scalars->empty() && std::ranges::any_of(trace.launches, is_repeated)) return;
  const auto like = std::ranges::find(trace.launches, all_but_scalars(launch), all_but_scalars);
  if (!scalars || like == trace.launches.end()) {
    trace.has_unknown_launches = true;
    return;
  }
  for (const auto [own, other] : llvm::zip(launch.arguments, like->arguments)) {
    if (own.kind != Argument::Kind::Pointer && own.value.bits != other.value.bits) scalars->insert(own.name);
  }
  trace.later_launches[like->id].merge(*scalars);
}

void launch_alone(Launcher::State& state, size_t number, const RunOptions& options, Trace& trace, Memory& memory) {
  Launcher::State::Instance& instance = state.instances[number];
  Launch launch{.id = {number}};
  launch.has_dynamic_shared =
      !instance.knows_shared_bytes && llvm::any_of(all_used_by({instance.kernel}), [](const llvm::GlobalValue* used) {
        return used->isDeclaration() && used->getAddressSpace() == kSharedAddressSpace;
      });
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto draw = [&](const std::string& name) {
      return memory.draw({name + "xyz"[axis], Input::Kind::Integer, 32, 1}, 0);
    };
    launch.grid[axis] = draw("gridDim.");
    launch.block[axis] = instance.required_block ? Scalar{instance.required_block->extent[axis]} : draw("blockDim.");
  }
  record_launch(state, std::move(launch), instance.signature().make_unknown(memory), options, trace, memory);
}

}  // namespace

// What follows from inputs is left out, since the scan chooses those.
std::vector<uint64_t> Launch::details() const {
  const auto fixed = [](Scalar value) { return value.is_symbolic() ? UINT64_MAX : value.bits; };
  const bool has_open_size =
      std::ranges::any_of(grid, &Scalar::is_symbolic) || std::ranges::any_of(arguments, [](const Argument& argument) {
        return argument.kind < Argument::Kind::Float && argument.value.is_symbolic();
      });
  std::vector<uint64_t> details{fixed(shared_bytes.value_or(Scalar{})), cluster ? cluster->volume() : 0};
  for (const Argument& argument : arguments) {
    if (argument.kind == Argument::Kind::Float) details.push_back(fixed(argument.value));
    if (argument.kind != Argument::Kind::Pointer) continue;
    const auto first = std::ranges::find_if(arguments, [&](const Argument& other) {
      return other.kind == Argument::Kind::Pointer && object_of(other.value.bits) == object_of(argument.value.bits);
    });
    details.insert(details.end(), {static_cast<uint64_t>(first - arguments.begin()), argument.is_zeroed ? 1U : 0U});
    if (has_open_size) continue;
    if (argument.surrounding_bytes)
      details.insert(details.end(),
                     {*argument.surrounding_bytes, static_cast<uint64_t>(offset_of(argument.value.bits))});
    details.insert(details.end(), {argument.value.bits - first->value.bits, argument.allocated_bytes.value_or(0),
                                   argument.elements.size()});
    details.insert(details.end(), argument.elements.begin(), argument.elements.end());
  }
  return details;
}

bool rests_on_lost(Scalar value, const Terms& terms, const Inputs& inputs) {
  return value.is_symbolic() &&
         std::ranges::any_of(terms.inputs_of(value), [&](InputId input) { return inputs[input].is_lost; });
}

void record_later_launch(Launcher::State& state, Launch launch, llvm::ArrayRef<uint64_t> addresses, Trace& trace,
                         Memory& memory) {
  read_arguments(state, launch, addresses, trace, memory);
  add_later(launch, trace, state.inputs);
}

void record_launch(Launcher::State& state, Launch launch, llvm::ArrayRef<uint64_t> addresses, const RunOptions& options,
                   Trace& trace, Memory& memory) {
  Launcher::State::Instance& instance = state.instances[launch.id.instance];
  if (!meets_limits(state, launch, trace)) return;
  read_arguments(state, launch, addresses, trace, memory);
  launch.branches = trace.branches.size();
  for (const Launch& earlier : trace.launches) {
    if (earlier.id.instance != launch.id.instance || earlier.id.site != launch.id.site) continue;
    if (is_alike(earlier, launch)) return add_later(launch, trace, state.inputs);
    ++launch.id.ordinal;
  }
  if (launch.id.ordinal == kMostLaunchesOfSite) return add_later(launch, trace, state.inputs);
  if (launch.id == options.probed)
    launch.probe =
        probe(*instance.kernel, launch, addresses, state.flow, trace, memory, state.device, options.probes_widely);
  if (trace.launches.emplace_back(std::move(launch)).probe) throw End(Trace::Ending::Returned);
  add_later(trace.launches.back(), trace, state.inputs);
}

Launcher::Launcher(std::unique_ptr<State> state) : state_(std::move(state)) {}
Launcher::Launcher(Launcher&& other) noexcept = default;
Launcher& Launcher::operator=(Launcher&& other) noexcept = default;
Launcher::~Launcher() = default;

const Inputs& Launcher::inputs() const { return state_->inputs; }
uint64_t Launcher::steps() const { return state_->steps; }

std::vector<std::vector<Start>> Launcher::starts() const {
  const llvm::ArrayRef<const llvm::Function*> callers = state_->flow.callers();
  // Unlike that of the users of a function, the module's order is the source's.
  std::vector<const llvm::Function*> open;
  if (state_->host != nullptr) {
    const llvm::DenseSet<const llvm::Function*> known(callers.begin(), callers.end());
    llvm::copy_if(llvm::make_pointer_range(*state_->host), std::back_inserter(open),
                  [&](const llvm::Function* function) { return known.contains(function); });
  }
  const auto is_main = [](const llvm::Function* function) { return function->getName() == "main"; };
  const bool has_main = llvm::any_of(open, is_main);
  std::vector<std::vector<Start>> levels;
  llvm::DenseSet<const llvm::Function*> placed;
  while (!open.empty()) {
    const auto is_next = [&](const llvm::Function* function) {
      if (levels.empty() && has_main) return is_main(function);
      if (levels.empty() && function->hasExternalLinkage()) return true;
      const std::vector<const llvm::Instruction*> uses = references_to(*function);
      return llvm::all_of(uses, [&](const llvm::Instruction* use) {
        return use->getFunction() == function || placed.contains(use->getFunction());
      });
    };
    auto rest = std::stable_partition(open.begin(), open.end(), is_next);
    if (rest == open.begin()) rest = open.end();
    std::vector<Start>& level = levels.emplace_back();
    for (const llvm::Function* function : llvm::make_range(open.begin(), rest)) {
      placed.insert(function);
      if (!is_users(*function)) continue;
      level.push_back({function->getName().str(), readable_name(function->getName())});
      level.back().has_callers = levels.size() > 1;
    }
    open.erase(open.begin(), rest);
  }
  return levels;
}

Trace Launcher::run(const Start& start, const Assignment& assignment, const RunOptions& options) {
  Trace trace;
  Memory memory(trace.terms, state_->inputs, assignment, start, state_->device);
  try {
    if (start.symbol.empty()) {
      launch_alone(*state_, start.instance, options, trace, memory);
    } else {
      run_host(*state_, *state_->host->getFunction(start.symbol), options, trace, memory);
    }
  } catch (const End& end) {
    trace.ending = end.ending;
  }
  state_->steps += trace.steps;
  return trace;
}

}  // namespace gpubmc::frontend::concolic
