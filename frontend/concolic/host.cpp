// A run of host code: the runtime's functions, the allocators, and what stands for the functions that nothing defines.
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IntrinsicInst.h>

#include "frontend/concolic/launcher_state.hpp"
#include "frontend/concolic/machine.hpp"
#include "frontend/host/sides.hpp"
#include "frontend/lower/debug_info.hpp"
#include "frontend/markers.hpp"
#include "frontend/passes/support.hpp"

namespace gpubmc::frontend::concolic {
using namespace llvm;
namespace {

using Fill = Object::Fill;

constexpr uint64_t kMostSteps = 1'000'000;
// A loop that doubles a value ends within this many iterations.
constexpr uint32_t kUsualIterations = 66;
constexpr uint32_t kFillingIterations = 1030;
// A loop that launches gets so many, each time that it is entered. Any other gets one, which shows what it writes.
constexpr uint32_t kLeastIterations = 3;
constexpr uint32_t kMostForksOfSite = 40;
constexpr uint64_t kMostEntriesOfTable = 256;
constexpr uint64_t kPitchAlignment = 512;

// As in cudaLaunchConfig_t and cudaLaunchAttribute.
constexpr uint64_t kBlockAt = 12;
constexpr uint64_t kSharedBytesAt = 24;
constexpr uint64_t kAttributesAt = 40;
constexpr uint64_t kAttributeCountAt = 48;
constexpr uint64_t kAttributeSize = 72;
constexpr uint64_t kClusterAttribute = 4;

bool starts_with_any(StringRef name, std::initializer_list<const char*> starts) {
  return any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

// These report success as zero.
bool is_of_gpu_library(StringRef name) {
  return starts_with_any(name, {"cuda", "hip", "cublas", "cudnn", "curand", "cufft", "cusparse", "cusolver", "nccl",
                                "nvtx", "MPI_"}) ||
         (name.size() > 2 && name.starts_with("cu") && isUpper(name[2]));
}

// Of a function of such a library.
bool may_write_buffers(StringRef name) {
  return !starts_with_any(name, {"__", "cuda", "hip", "nvtx"}) || name.contains("Memcpy") || name.contains("Memset");
}

// Of any other function that nothing defines.
bool may_fill_arrays(const CallBase& call) {
  const llvm::Function* callee = callee_of(call);
  return callee == nullptr || !starts_with_any(callee->getName(), {"_ZNSt", "_ZNKSt", "_ZNSo", "_ZSt", "str", "ato",
                                                                   "memcmp", "fopen", "fwrite"});
}

class Host : public Machine {
 public:
  Host(Launcher::State& state, const RunOptions& options, Trace& trace, Memory& memory, bool runs_main)
      : Machine(*state.host, state.flow, trace.terms, memory, kMostSteps),
        state_(state),
        options_(options),
        trace_(trace),
        runs_main_(runs_main) {}

  void run(const llvm::Function& function) {
    for (const llvm::Function* constructor : functions_in(state_.host->getNamedGlobal("llvm.global_ctors"))) {
      try {
        if (!constructor->isDeclaration()) call(*constructor, {});
      } catch (const End&) {
        frames_.clear();
      }
    }
    trace_.branches.clear();
    SmallVector<Values> arguments;
    for (const llvm::Argument& parameter : function.args()) {
      Values& values = arguments.emplace_back(zeros(parameter.getType()));
      if (parameter.getType()->isPointerTy())
        values = {{memory_.allocate({.origin = &parameter, .fill = Fill::Given})}};
    }
    try {
      call(function, arguments);
    } catch (const End& end) {
      trace_.has_unknown_launches |=
          end.ending == Trace::Ending::Stopped && frame().at != nullptr && may_launch_from(nullptr);
      throw;
    }
  }

 private:
  // The first function's parameters are not stored in its variables, which become inputs of their own types.
  void store(Scalar address, llvm::Type* type, const Values& values, const llvm::Instruction& origin) override {
    note_index(address);
    fork_on_entry(address, layout_.getTypeStoreSize(type), /*is_read=*/false);
    const Value* stored = origin.getOperand(0);
    if (const auto* widened = dyn_cast<ZExtInst>(stored)) stored = widened->getOperand(0);
    const auto* parameter = dyn_cast<llvm::Argument>(stored);
    Object* object = memory_.object_at(address.bits);
    if (frames_.size() > 1 || parameter == nullptr || parameter->hasStructRetAttr() || object == nullptr ||
        variable_at(*parameter) != nullptr)
      return Machine::store(address, type, values, origin);
    object->fill = Fill::Given;
  }

  Values load(Scalar address, llvm::Type* type, uint64_t alignment) override {
    note_index(address);
    fork_on_entry(address, layout_.getTypeStoreSize(type), /*is_read=*/true);
    if (address.is_symbolic() && object_of(address.bits) == 0 && terms_.follows_inputs(address.term))
      throw End(Trace::Ending::Failed);
    note_use_in_later_iteration(address);
    return Machine::load(address, type, alignment);
  }

  // The run has followed one value of it, where the loop's later iterations may have others.
  void note_use_in_later_iteration(Scalar value) {
    trace_.has_unknown_launches |= is_trying() && rests_on_lost(value, terms_, state_.inputs);
  }

  void copy(Scalar to, Scalar from, Scalar size, const CallBase& origin) override {
    note_index(to);
    note_index(from);
    fork_on_entry(from, size.bits, /*is_read=*/true);
    fork_on_entry(to, size.bits, /*is_read=*/false);
    Machine::copy(to, from, size, origin);
  }

  void note_index(Scalar address) {
    if (address.is_symbolic() && options_.probed) trace_.indices.merge(terms_.inputs_of(address));
  }

  // To index a table with what rests on inputs is to choose among its entries, as a switch does. Entries that are
  // inputs themselves stand for each other, and a long array is data unless it is a variable that the user's code
  // reads.
  void fork_on_entry(Scalar address, uint64_t size, bool is_read) {
    const Object* table = address.is_symbolic() ? memory_.object_at(address.bits) : nullptr;
    if (table == nullptr || !table->size || size == 0) return;
    const bool is_long = *table->size / size > kMostEntriesOfTable;
    const bool is_data = is_long && (!is_read || !frame().flow->is_users || table->space == Object::Space::Buffer);
    if (is_data || (is_read && table->cells.empty()) || !may_launch_from(nullptr)) return;
    note_use_in_later_iteration(address);
    if (is_trying() || ++forks_[site()] > kMostForksOfSite) return;
    trace_.has_unknown_entries |= is_long;
    const auto offset = static_cast<uint64_t>(offset_of(address.bits));
    const auto compare = [&](uint64_t at) {
      const Scalar is_there = terms_.apply(Op::Eq, 1, 64, address, {address.bits - offset + at});
      trace_.branches.push_back(
          {.condition = is_there.term, .holds = at == offset, .site = site(at + 1), .is_entry = true});
    };
    for (uint64_t at = offset % size; at + size <= std::min(*table->size, kMostEntriesOfTable * size); at += size) {
      if (at != offset) compare(at);
    }
    compare(offset);
  }

  // Without `main`, other code may have set a variable that has no initialiser.
  Object object_for(const GlobalVariable& variable) override {
    const bool is_local = variable.getName().starts_with("_ZZ") || variable.getName().starts_with("_ZGV");
    const bool is_open = variable.isDeclaration() || (!runs_main_ && !variable.isConstant() && !is_local &&
                                                      variable.getInitializer()->isNullValue());
    Object object{
        .origin = &variable, .space = Object::Space::Global, .fill = is_open ? Fill::Given : Fill::Indeterminate};
    if (!variable.isDeclaration()) object.size = layout_.getTypeAllocSize(variable.getValueType());
    // A declaration has no debug info.
    if (const auto* record = dyn_cast<StructType>(variable.getValueType());
        is_open && record != nullptr && record->hasName() && record->getName() == "struct.cudaDeviceProp") {
      for (uint64_t at = 0; at < DeviceFacts::size_of_properties(); at += 4)
        object.cells.push_back({static_cast<int64_t>(at), 4, {state_.device.property(at, 4)}});
    }
    return object;
  }

  bool gives_up(const llvm::Loop& loop) override {
    const uint32_t most = options_.fills_arrays ? kFillingIterations : kUsualIterations;
    const uint32_t arrivals = frame().loops[&loop].first;
    const bool is_spent = !is_trying() && ++iterations_[name_of(loop)] > 4 * most;
    return arrivals > most || (is_spent && arrivals > (launches_in(loop) ? kLeastIterations : 1));
  }

  uint64_t name_of(const llvm::Loop& loop) { return mix(frame().context, reinterpret_cast<uintptr_t>(&loop)); }

  // A function that was given the kernel as a pointer does not name it.
  bool launches_in(const llvm::Loop& loop) {
    if (launched_at_ >= frame().loops[&loop].second) launching_loops_.insert(name_of(loop));
    return launching_loops_.contains(name_of(loop)) || flow_.launches_in(loop);
  }

  void on_unfinished(const llvm::Loop& loop, const BasicBlock& inside) override {
    if (options_.probed || trace_.has_unknown_launches || !launches_in(loop)) return;
    const auto kept = std::tuple(configurations_, escaped_);
    trace_.has_unknown_launches |= !try_any_iteration(loop, inside);
    std::tie(configurations_, escaped_) = kept;
  }

  bool callers_may_launch() const {
    return any_of(drop_end(frames_),
                  [](const Frame& caller) { return caller.flow->may_launch.contains(caller.at->getParent()); });
  }

  // A function that was given the kernel as a pointer does not name it.
  bool may_launch_from(const BasicBlock* block) {
    const Flow::OfFunction& flow = *frame().flow;
    if (block == nullptr) block = frame().at->getParent();
    if (flow.may_launch.contains(block)) return true;
    if (!flow.may_return.contains(block)) return false;
    if (flow.may_launch.empty()) return callers_may_launch();
    return any_of(drop_end(frames_), [](const Frame& caller) {
      const auto launches = [&](const BasicBlock* next) { return caller.flow->may_launch.contains(next); };
      return any_of(successors(caller.at->getParent()), launches);
    });
  }

  void on_fork(const Fork& fork) override {
    const bool other_fails = fork.other != nullptr && frame().flow->is_doomed(fork.other);
    const bool taken_fails = fork.taken != nullptr && frame().flow->is_doomed(fork.taken);
    if (fork.taken != nullptr && !other_fails) note_use_in_later_iteration(fork.condition);
    if (is_trying() || ++forks_[fork.site] > kMostForksOfSite) return;
    // A library's own cases, such as those of a short string, are of no interest.
    const bool matters = frame().flow->is_users || taken_fails;
    trace_.branches.push_back({fork.condition.term, fork.condition.bits != 0, fork.site, other_fails,
                               matters && may_launch_from(fork.other), may_launch_from(fork.taken)});
    trace_.branches.back().is_in_library = !matters;
  }

  std::array<Scalar, 3> dimensions(Scalar x_and_y, Scalar z) {
    return {terms_.extract(x_and_y, 0, 32), terms_.extract(x_and_y, 32, 32), z};
  }

  std::array<Scalar, 3> dimensions_at(uint64_t address) {
    return {memory_.read(address, 4), memory_.read(address + 4, 4), memory_.read(address + 8, 4)};
  }

  void locate(Launch& launch) {
    const auto is_launcher = [&](const Frame& caller) { return flow_.names_kernel(*caller.function); };
    const auto found = find_if(reverse(frames_), is_launcher);
    const Frame& launcher = found != frames_.rend() ? *found : frames_.front();
    launch.id.site = frame().context;
    launch.launcher = launcher.function->getName().str();
    launch.launcher_name = readable_name(launch.launcher);
    SourceMap source;
    launch.where = source.where(DebugInfo(source).site(launcher.at->getDebugLoc().get()));
    for (const llvm::Argument& parameter : launcher.function->args()) {
      const Values& given = launcher.slots[parameter.getArgNo()];
      if (parameter.getType()->isIntegerTy() && !given.empty() && &launcher != &frames_.front())
        launch.launcher_arguments[parameter.getName().str()] = given[0].bits;
    }
    if (launch.launcher_arguments.empty()) return;
    for (const llvm::Instruction& instruction : instructions(*launcher.function)) {
      const auto* variable = dyn_cast_or_null<GlobalVariable>(getLoadStorePointerOperand(&instruction));
      if (variable != nullptr && variable->getValueType()->isIntegerTy() && variable_at(*variable) != nullptr)
        launch.launcher_arguments[variable_at(*variable)->getName().str()] =
            Machine::load(value_of(variable)[0], variable->getValueType(), 1)[0].bits;
    }
  }

  // What a kernel writes is lost, but one that has no pointer to a buffer leaves it as it is.
  void launch(Scalar kernel, Launch launch, Scalar arguments) {
    const Object* target = memory_.object_at(kernel.bits);
    const auto* stub = target != nullptr ? dyn_cast_or_null<llvm::Function>(target->origin) : nullptr;
    if (stub == nullptr) return;
    const auto instance = find_if(state_.instances, [&](const auto& one) { return one.stub == stub; });
    const bool is_wanted = instance != state_.instances.end();
    SmallVector<uint64_t> addresses;
    for (size_t at = 0; at < (is_wanted ? instance->kernel->arg_size() : stub->arg_size()); ++at)
      addresses.push_back(memory_.read(arguments.bits + 8 * at, 8).bits);
    if (is_wanted) {
      launch.id.instance = instance - state_.instances.begin();
      locate(launch);
      launched_at_ = memory_.now();
      is_trying() ? record_later_launch(state_, std::move(launch), addresses, trace_, memory_)
                  : record_launch(state_, std::move(launch), addresses, options_, trace_, memory_);
    }
    for (const uint64_t address : addresses) {
      for (const uint64_t buffer : buffers_in(address)) lose_contents(buffer);
    }
    for (const uint64_t buffer : escaped_) memory_.forget(buffer, Fill::Lost);
  }

  // Those that the object has pointers to.
  SmallVector<uint64_t> buffers_in(uint64_t address) {
    SmallVector<uint64_t> buffers;
    const Object* holder = memory_.object_at(address);
    for (const Object::Cell& cell : holder != nullptr ? ArrayRef(holder->cells) : ArrayRef<Object::Cell>()) {
      const Object* buffer = memory_.object_at(cell.value.bits);
      if (buffer != nullptr && buffer->space == Object::Space::Buffer && buffer->size)
        buffers.push_back(cell.value.bits);
    }
    return buffers;
  }

  // The pointers that it holds are about to be lost from sight, so any later kernel may use them.
  void let_escape(uint64_t address) {
    for (const uint64_t buffer : buffers_in(address)) {
      if (escaped_.insert(buffer)) let_escape(buffer);
    }
  }

  void lose_contents(uint64_t address) {
    let_escape(address);
    memory_.forget(address, Fill::Lost);
  }

  // A function without a definition may fill an array of numbers that it is given.
  void lose_array_at(uint64_t address) {
    const Object* object = memory_.object_at(address);
    if (object == nullptr || !object->size || !buffers_in(address).empty()) return;
    const auto* local = dyn_cast_or_null<AllocaInst>(object->origin);
    const auto* variable = dyn_cast_or_null<GlobalVariable>(object->origin);
    const llvm::Type* type = local != nullptr                                 ? local->getAllocatedType()
                             : variable != nullptr && !variable->isConstant() ? variable->getValueType()
                                                                              : nullptr;
    if (object->space == Object::Space::Buffer || (type != nullptr && type->isArrayTy()))
      memory_.forget(address, Fill::Lost);
  }

  Launch configured_at(uint64_t address) {
    Launch launch{.grid = dimensions_at(address),
                  .block = dimensions_at(address + kBlockAt),
                  .shared_bytes = memory_.read(address + kSharedBytesAt, 8)};
    const uint64_t first = memory_.read(address + kAttributesAt, 8).bits;
    const uint64_t count = std::min<uint64_t>(memory_.read(address + kAttributeCountAt, 4).bits, 16);
    for (uint64_t at = first; at < first + count * kAttributeSize; at += kAttributeSize) {
      if (memory_.read(at, 4).bits != kClusterAttribute) continue;
      Dim3& cluster = launch.cluster.emplace();
      std::ranges::transform(dimensions_at(at + 8), cluster.extent.begin(), &Scalar::bits);
    }
    return launch;
  }

  Scalar allocate(uint64_t size, Fill fill = Fill::Lost) {
    const uint64_t scope = mix(frame().context, reinterpret_cast<uintptr_t>(frame().at));
    return {memory_.allocate({.space = Object::Space::Buffer, .fill = fill, .size = size, .scope = scope})};
  }

  void call_runtime(StringRef name, ArrayRef<Scalar> given) {
    const auto put = [&](size_t position, unsigned size, Scalar value) {
      memory_.write(given[position].bits, size, value);
    };
    if (name == "cudaLaunchKernel" || name == "cudaLaunchCooperativeKernel") {
      launch(
          given[0],
          {.grid = dimensions(given[1], given[2]), .block = dimensions(given[3], given[4]), .shared_bytes = given[6]},
          given[5]);
    } else if (name == "cudaLaunchKernelExC" || name == "__gpubmc_launch_with_attributes") {
      launch(given[1], configured_at(given[0].bits), given[2]);
    } else if (name == "__cudaPushCallConfiguration") {
      configurations_.emplace_back(given);
    } else if (name == "__cudaPopCallConfiguration" && !configurations_.empty()) {
      const SmallVector<Scalar> pushed = configurations_.pop_back_val();
      for (const size_t which : {0, 1}) {
        put(which, 8, pushed[2 * which]);
        memory_.write(given[which].bits + 8, 4, pushed[2 * which + 1]);
      }
      put(2, 8, pushed[4]);
      put(3, 8, {});
    } else if (name == "cudaMallocPitch") {
      const Scalar padded = terms_.apply(Op::Add, 64, 64, given[2], {kPitchAlignment - 1});
      const Scalar pitch = terms_.apply(Op::And, 64, 64, padded, {~(kPitchAlignment - 1)});
      put(0, 8, allocate(pitch.bits * given[3].bits));
      put(1, 8, pitch);
    } else if (is_contained({"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cudaMallocAsync", "cudaHostAlloc"},
                            name)) {
      note_use_in_later_iteration(given[1]);
      put(0, 8, allocate(given[1].bits));
    } else if (name == "cudaMemset" || name == "cudaMemsetAsync") {
      memory_.set(given[0].bits, given[1].bits, given[2].bits);
    } else if (name == "cudaMemcpy" || name == "cudaMemcpyAsync") {
      transfer(given[0].bits, given[1].bits, given[2].bits);
    } else if (name.contains("MemcpyToSymbol")) {
      let_escape(given[1].bits);
    } else if (may_write_buffers(name)) {
      for (const Scalar value : given) lose_array_at(value.bits);
    } else {
      call_query(name, given);
    }
  }

  void transfer(uint64_t to, uint64_t from, uint64_t size) {
    const Object* source = memory_.object_at(from);
    if (source != nullptr && source->fill == Fill::Zeros && source->cells.empty()) return memory_.set(to, 0, size);
    if (source != nullptr && source->cells.empty()) return memory_.forget(to, Fill::Lost);
    memory_.copy(to, from, size);
  }

  void call_query(StringRef name, ArrayRef<Scalar> given) {
    const auto answer = [&](uint64_t value) { memory_.write(given[0].bits, 4, {value}); };
    if (name == "cudaGetDeviceProperties") {
      for (uint64_t at = 0; at < DeviceFacts::size_of_properties(); at += 4)
        memory_.write(given[0].bits + at, 4, {state_.device.property(at, 4)});
    } else if (name == "cudaDeviceGetAttribute") {
      answer(state_.device.attribute(given[1].bits).value_or(1));
    } else if (name == "cudaGetDevice") {
      answer(0);
    } else if (name == "cudaGetDeviceCount" || name.starts_with("cudaOccupancyMaxActive")) {
      answer(1);
    } else if (name == "cudaHostGetDevicePointer") {
      memory_.write(given[0].bits, 8, given[1]);
    }
  }

  std::optional<Values> intercept(const CallBase& call, const llvm::Function& callee,
                                  ArrayRef<Values> arguments) override {
    if (!callee.isDeclaration() || callee.isIntrinsic()) return std::nullopt;
    constexpr size_t kMostUsed = 8;
    SmallVector<Scalar> given(std::max(kMostUsed, arguments.size()));
    for (auto [scalar, values] : zip(given, arguments)) scalar = values.empty() ? Scalar{} : values[0];
    const StringRef name = base_name(callee);
    if (marker_of(callee) == Marker::Unsupported) throw End(Trace::Ending::Stopped);
    if (name == "malloc" || starts_with_any(name, {"_Znwm", "_Znam"})) return Values{allocate(given[0].bits)};
    if (name == "aligned_alloc" || name == "memalign") return Values{allocate(given[1].bits)};
    if (name == "calloc") return Values{allocate(given[0].bits * given[1].bits, Fill::Zeros)};
    if (name == "__cxa_guard_acquire") return Values{{1}};
    if (name == "__cxa_guard_release") memory_.write(given[0].bits, 1, {1});
    if (name == "posix_memalign") memory_.write(given[0].bits, 8, allocate(given[2].bits));
    const bool is_runtime = starts_with_any(name, {"__cuda", "__gpubmc_launch"}) ||
                            (is_of_gpu_library(name) && call.getType()->isIntegerTy(32));
    if (is_runtime) call_runtime(name, given);
    const bool gives_zero = is_runtime || name.ends_with("printf") ||
                            starts_with_any(name, {"_Zdl", "_Zda", "__cxa_guard"}) ||
                            is_contained({"free", "getenv", "puts", "posix_memalign", "__cxa_atexit"}, name);
    return gives_zero ? std::optional(Values{}) : std::nullopt;
  }

  // Calls that are spelled alike give the same result.
  std::string spelling_of(const CallBase& call, ArrayRef<Values> arguments) {
    SmallVector<std::string> parts;
    for (unsigned at = call.hasStructRetAttr() ? 1 : 0; at < arguments.size(); ++at) {
      const Scalar value = arguments[at].empty() ? Scalar{} : arguments[at][0];
      if (call.getArgOperand(at)->getType()->isPointerTy()) {
        parts.push_back(memory_.name_at(value.bits));
      } else if (const InputId input = terms_.plain_input(value); input != kNone<InputId>) {
        parts.push_back(state_.inputs[input].name);
      } else {
        parts.push_back(value.is_symbolic() ? "..." : std::to_string(value.bits));
      }
    }
    constexpr size_t kLongest = 200;
    const llvm::Function* callee = callee_of(call);
    return (callee != nullptr ? readable_name(callee->getName()) : "call") + "(" +
           join(parts, ", ").substr(0, kLongest) + ")";
  }

  // It may write a scalar that it is given the address of, as scanf does.
  Values call_unknown(const CallBase& call, ArrayRef<Values> arguments) override {
    // An intrinsic that computes a number, and is not modelled, gives an input like any other function.
    if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
        intrinsic != nullptr && (!call.doesNotAccessMemory() || call.getType()->isPointerTy() ||
                                 is_contained({Intrinsic::is_constant, Intrinsic::objectsize, Intrinsic::eh_typeid_for},
                                              intrinsic->getIntrinsicID()) ||
                                 call.use_empty()))
      return {};
    const bool has_result = call.hasStructRetAttr() || !call.use_empty();
    const std::string name = has_result ? spelling_of(call, arguments) : "";
    const uint64_t scope = call.isIndirectCall() ? mix(frame().context, reinterpret_cast<uintptr_t>(&call)) : 0;
    for (const auto [position, values] : enumerate(arguments)) {
      Object* object =
          call.getArgOperand(position)->getType()->isPointerTy() ? memory_.object_at(values[0].bits) : nullptr;
      const bool is_result = position == 0 && call.hasStructRetAttr();
      if (object != nullptr && !is_result && may_fill_arrays(call)) lose_array_at(values[0].bits);
      if (object == nullptr || object->space != Object::Space::Private || !(is_result || object->size <= uint64_t{8}))
        continue;
      if (!is_result &&
          (!object->size || any_of(object->cells, [](const auto& cell) { return object_of(cell.value.bits) != 0; })))
        continue;
      memory_.forget(values[0].bits, Fill::Given);
      if (is_result) object->scope = hash_value(name);
    }
    Values result = zeros(call.getType());
    if (call.use_empty()) return result;
    const bool describes_machine = arguments.empty();
    for (auto [value, leaf] : zip(result, leaves_of(call.getType(), layout_))) {
      if (leaf.type->isPointerTy()) {
        value = memory_.draw_pointer({.name = name,
                                      .type = result_type(call),
                                      .is_pointee = true,
                                      .describes_machine = describes_machine,
                                      .scope = scope + leaf.offset},
                                     true);
      } else {
        value =
            memory_.draw({name, kind_of(leaf.type), width_of(leaf.type), 0, describes_machine}, scope + leaf.offset);
      }
    }
    return result;
  }

  // What the result points to. A declaration has debug info only where calls are described, else a variable may tell.
  static const DIType* result_type(const CallBase& call) {
    const llvm::Function* callee = callee_of(call);
    const DISubprogram* declared = callee != nullptr ? callee->getSubprogram() : nullptr;
    const DIType* type =
        declared != nullptr && declared->getType() != nullptr && declared->getType()->getTypeArray().size() > 0
            ? declared->getType()->getTypeArray()[0]
            : nullptr;
    for (const User* user : call.users()) {
      const DIVariable* variable = isa<StoreInst>(user) ? variable_at(*user->getOperand(1)) : nullptr;
      if (type == nullptr && variable != nullptr) type = variable->getType();
    }
    const std::optional<Member> pointer = member_at(type, 0);
    return pointer ? pointer->pointee : nullptr;
  }

  Launcher::State& state_;
  const RunOptions& options_;
  Trace& trace_;
  bool runs_main_;
  DenseMap<uint64_t, uint32_t> iterations_;
  DenseMap<uint64_t, uint32_t> forks_;
  SmallVector<SmallVector<Scalar>> configurations_;
  SetVector<uint64_t> escaped_;  // buffers whose addresses lie in the device's memory
  uint64_t launched_at_ = 0;     // when the kernel last was
  DenseSet<uint64_t> launching_loops_;
};

}  // namespace

void run_host(Launcher::State& state, const llvm::Function& function, const RunOptions& options, Trace& trace,
              Memory& memory) {
  Host host(state, options, trace, memory, function.getName() == "main");
  const auto count = make_scope_exit([&] { trace.steps += host.steps(); });
  host.run(function);
}

}  // namespace gpubmc::frontend::concolic
