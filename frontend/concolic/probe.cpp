#include "frontend/concolic/probe.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include "frontend/lower/program.hpp"
#include "frontend/markers.hpp"

namespace gpubmc::frontend::concolic {
using namespace llvm;
namespace {

constexpr uint64_t kMostSteps = 400'000;
constexpr uint32_t kMostIterations = 2048;
constexpr size_t kKeptWrites = 16;
constexpr unsigned kThreadsFromMiddle = 10;
constexpr uint64_t kStepsOfLightThread = 20'000;
// With this many arrivals at its header, a loop has had three iterations: enough for two buffers that take turns.
constexpr uint32_t kTellingArrivals = 4;

using Index = std::array<uint64_t, 3>;

// What the threads of one probe share.
struct Shared {
  const Launch& launch;
  const DeviceFacts& device;
  Probe result;
  std::vector<uint8_t> roles;                                                 // by term
  std::map<const llvm::Value*, std::pair<uint64_t, uint64_t>> shared_arrays;  // the size, and the end of the accesses
};

class Thread : public Machine {
 public:
  Thread(const llvm::Function& kernel, Flow& flow, Terms& terms, Memory& memory, Shared& shared, Index thread,
         Index block)
      : Machine(*kernel.getParent(), flow, terms, memory, kMostSteps),
        kernel_(kernel),
        shared_(shared),
        result_(shared.result),
        thread_(thread),
        block_(block),
        window_(memory.allocate({.space = Object::Space::Shared, .fill = Object::Fill::Zeros})) {}

  void run(ArrayRef<uint64_t> addresses) {
    SmallVector<Values> arguments;
    for (const auto [parameter, address] : zip(kernel_.args(), addresses))
      arguments.push_back(parameter.hasByValAttr() ? Values{{address}}
                                                   : Machine::load({address}, parameter.getType(), 1));
    try {
      call(kernel_, arguments);
    } catch (const End& end) {
      if (end.ending == Trace::Ending::Failed) blame(last_decision_);
      result_.always_traps |= end.ending == Trace::Ending::Failed && !has_branched_ && !has_accessed_;
    }
    append_range(result_.writes, writes_);
    result_.steps = std::max(result_.steps, steps());
    result_.is_cut_short |= steps() > kMostSteps;
  }

  void count_coverage() {
    result_.coverage += reached_.size();
    for (const auto& [loop, arrivals] : longest_) {
      result_.coverage += arrivals;
      result_.repeated_loops += arrivals > 2 ? 1 : 0;
    }
    result_.reached.insert(reached_.begin(), reached_.end());
  }

 private:
  uint64_t name_of(const void* place) { return mix(frame().context, reinterpret_cast<uintptr_t>(place)); }

  void blame(Scalar value) {
    if (!result_.fault) result_.fault = terms_.inputs_of(value);
  }

  void mark(Scalar value, Role role) {
    shared_.roles.resize(terms_.size());
    for (SmallVector<TermId> open{value.term}; !open.empty();) {
      const TermId id = open.pop_back_val();
      if (id == kNone<TermId> || (shared_.roles[index(id)] & role) != 0) continue;
      shared_.roles[index(id)] |= role;
      const Term& term = terms_[id];
      if (term.kind == Term::Kind::Input) result_.roles[make_id<InputId>(term.detail)] |= role;
      result_.branches_on_atomic |= (role == kSteers || role == kIsTested) && atomic_results_.contains(index(id));
      append_range(open, term.operands);
    }
  }

  void on_block(const BasicBlock& block) override {
    if (!frame().flow->is_users) return;
    reached_.insert(name_of(&block));
    has_branched_ |= block.getTerminator()->getNumSuccessors() > 1;
    if (const llvm::Loop* loop = frame().flow->loops.getLoopFor(&block);
        loop != nullptr && loop->getHeader() == &block) {
      uint32_t& longest = longest_[name_of(loop)];
      longest = std::max(longest, std::min(frame().loops[loop].first, kTellingArrivals));
    }
  }

  void on_division(Scalar divisor) override {
    mark(divisor, kDivides);
    if (divisor.bits == 0 && terms_.follows_inputs(divisor.term)) blame(divisor);
  }

  bool tests_for_zero(const Term& test) const {
    if (test.kind != Term::Kind::Operation || (test.op != Op::Eq && test.op != Op::Ne)) return false;
    const Term& value = terms_[test.operands[0]];
    const Term& other = terms_[test.operands[1]];
    const bool is_whole =
        value.kind != Term::Kind::Operation || is_contained({Op::ZExt, Op::SExt, Op::UDiv, Op::SDiv}, value.op);
    return is_whole && other.kind == Term::Kind::Constant && other.bits == 0;
  }

  void on_fork(const Fork& fork) override {
    mark(fork.condition, tests_for_zero(terms_[fork.condition.term]) ? kIsTested : kSteers);
    last_decision_ = fork.condition;
    if (fork.other == nullptr || !terms_.follows_inputs(fork.condition.term)) return;
    Branch branch{fork.condition.term, fork.condition.bits != 0, fork.site, frame().flow->is_doomed(fork.other)};
    const llvm::Loop* loop = frame().flow->loops.getLoopFor(frame().at->getParent());
    branch.leaves_loop = loop != nullptr && !loop->contains(fork.taken) && frame().loops[loop].first < kTellingArrivals;
    branch.is_first_test = branch.leaves_loop && frame().loops[loop].first == 1;
    branch.other_block = name_of(fork.other);
    if (frame().flow->is_users && forks_.insert(mix(fork.site, branch.holds)).second)
      result_.branches.push_back(branch);
  }

  // A loop that waits for memory to change would never end.
  bool gives_up(const llvm::Loop& loop) override {
    const Scalar condition = value_of(frame().at->getOperand(0))[0];
    const bool watches_memory = condition.is_symbolic() && !terms_.follows_inputs(condition.term);
    const uint32_t arrivals = frame().loops[&loop].first;
    result_.is_cut_short |= arrivals > kMostIterations;
    return arrivals > (watches_memory ? kTellingArrivals : kMostIterations);
  }

  Object object_for(const GlobalVariable& variable) override {
    Object object{.origin = &variable, .space = Object::Space::Global};
    if (!variable.isDeclaration()) object.size = layout_.getTypeAllocSize(variable.getValueType());
    if (variable.getAddressSpace() != kSharedAddressSpace) return object;
    object.space = Object::Space::Shared;
    object.fill = Object::Fill::Zeros;
    if (variable.isDeclaration() && shared_.launch.shared_bytes) object.size = shared_.launch.shared_bytes->bits;
    return object;
  }

  // Gives the object, unless it is the thread's own or a variable whose contents are followed.
  const Object* touch(Scalar address, uint64_t size, uint64_t alignment, bool writes) {
    const Object* object = memory_.object_at(address.bits);
    const auto offset = static_cast<uint64_t>(offset_of(address.bits));
    if (object == nullptr || offset % alignment != 0 ||
        (object->size && (offset > *object->size || size > *object->size - offset)))
      blame(address);
    if (object == nullptr) return nullptr;
    const bool is_buffer = object->space == Object::Space::Buffer || object->contents != kNone<InputId>;
    if (address.is_symbolic()) mark(address, !is_buffer ? kPlacesInner : writes ? kPlacesWrite : kPlacesRead);
    result_.has_fixed_arrays |= !is_buffer && offset != 0 && object->space == Object::Space::Shared;
    if (is_buffer && writes) {
      if (writes_.size() == 2 * kKeptWrites) writes_.erase(writes_.begin() + kKeptWrites);
      writes_.push_back(address.bits);
    } else if (is_buffer && offset < kFarOffset) {
      uint64_t& last = result_.last_reads[object_of(address.bits)];
      last = std::max(last, offset);
    }
    if (object->space == Object::Space::Shared && object->size) {
      auto& [whole, used] = shared_.shared_arrays[object->origin];
      whole = *object->size;
      used = std::max(used, offset + size);
    }
    if (!is_buffer && object->space != Object::Space::Shared) return nullptr;
    has_accessed_ = true;
    return object;
  }

  // Other threads write there, so only what the value depends on is known.
  Scalar contents_of(const Object& object, unsigned width) {
    if (object.space == Object::Space::Shared) return terms_.opaque(width, 0, passed_through_shared_);
    const InputId contents = object.contents;
    return contents == kNone<InputId> ? Scalar{} : terms_.opaque(width, 0, terms_.input(contents, 64, 0));
  }

  Values load(Scalar address, llvm::Type* type, uint64_t alignment) override {
    const Object* object = touch(address, layout_.getTypeStoreSize(type), alignment, false);
    if (object == nullptr) return Machine::load(address, type, alignment);
    if (type->isPointerTy())
      return {{memory_.allocate({.space = Object::Space::Buffer, .contents = object->contents})}};
    Values values = zeros(type);
    std::ranges::fill(values, contents_of(*object, width_of(type)));
    return values;
  }

  void store(Scalar address, llvm::Type* type, const Values& values, const llvm::Instruction& origin) override {
    const auto* plain = dyn_cast<StoreInst>(&origin);
    const Object* object =
        touch(address, layout_.getTypeStoreSize(type), plain != nullptr ? plain->getAlign().value() : 1, true);
    if (object == nullptr) return Machine::store(address, type, values, origin);
    const bool is_data = values[0].is_symbolic() && !terms_.follows_inputs(values[0].term);
    if (object->space == Object::Space::Shared && is_data && type->isIntegerTy()) passed_through_shared_ = values[0];
  }

  void copy(Scalar to, Scalar from, Scalar size, const CallBase& origin) override {
    const bool keeps = touch(to, size.bits, origin.getParamAlign(0).valueOrOne().value(), true) == nullptr;
    const Object* source = touch(from, size.bits, origin.getParamAlign(1).valueOrOne().value(), false);
    if (!keeps) return;
    if (source == nullptr) return Machine::copy(to, from, size, origin);
    const Scalar word = contents_of(*source, 64);
    for (uint64_t at = 0; at < std::min<uint64_t>(size.bits, 256); at += 8) {
      const unsigned bytes = std::min<uint64_t>(8, size.bits - at);
      memory_.write(to.bits + at, bytes, terms_.extract(word, 0, 8 * bytes));
    }
  }

  Scalar position(Position which, uint64_t axis) {
    if (axis > 2) return {which == Position::BlockSize || which == Position::GridSize ? 1U : 0U};
    // A library reads every axis, to number the threads in one row.
    const auto is_users = [](const Frame& caller) { return caller.flow->is_users; };
    const bool counts =
        axis == 0 || std::any_of(frames_.end() - std::min<ptrdiff_t>(std::ssize(frames_), 2), frames_.end(), is_users);
    switch (which) {
      case Position::ThreadIndex: result_.reads_thread_index[axis] |= counts; return {thread_[axis]};
      case Position::BlockIndex: result_.reads_block_index[axis] |= counts; return {block_[axis]};
      case Position::BlockSize: return shared_.launch.block[axis];
      case Position::GridSize: return shared_.launch.grid[axis];
      default: return {which == Position::ClusterSize || which == Position::Cooperative ? 1U : 0U};
    }
  }

  std::optional<Scalar> work_item(StringRef name, uint64_t axis) {
    const auto wide = [&](Position which) { return terms_.apply(Op::ZExt, 64, 32, position(which, axis)); };
    const auto times = [&](Position count) {
      return terms_.apply(Op::Mul, 64, 64, wide(count), wide(Position::BlockSize));
    };
    if (name == "local_id") return wide(Position::ThreadIndex);
    if (name == "group_id") return wide(Position::BlockIndex);
    if (name == "local_size") return wide(Position::BlockSize);
    if (name == "num_groups") return wide(Position::GridSize);
    if (name == "global_size") return times(Position::GridSize);
    if (name == "global_id")
      return terms_.apply(Op::Add, 64, 64, times(Position::BlockIndex), wide(Position::ThreadIndex));
    const uint64_t lanes = shared_.device.warp_size;
    if (name == "sub_group_size" || name == "max_sub_group_size") return Scalar{lanes};
    if (name == "sub_group_local_id") return Scalar{position(Position::ThreadIndex, 0).bits % lanes};
    if (name == "sub_group_id") return Scalar{position(Position::ThreadIndex, 0).bits / lanes};
    if (name == "num_sub_groups") return Scalar{(shared_.launch.block_threads() + lanes - 1) / lanes};
    return std::nullopt;
  }

  Values call_marker(Marker marker, const CallBase& call, ArrayRef<Values> arguments) {
    const auto argument = [&](size_t at) { return at < arguments.size() ? arguments[at][0] : Scalar{}; };
    llvm::Type* type = call.getType();
    const uint64_t ones = mask_of(width_of(type));
    switch (marker) {
      case Marker::Position: return {position(static_cast<Position>(argument(0).bits), argument(1).bits)};
      case Marker::WarpsConverge: result_.asks_for_active_lanes = true; return {};
      case Marker::WarpWidth: return {{shared_.device.warp_size}};
      case Marker::Load:
      case Marker::Update:
      case Marker::Reduce: {
        const Values old = type->isVoidTy() ? Values(1) : load(argument(0), type, 1);
        atomic_results_.insert(index(old[0].term));
        return old;
      }
      case Marker::Store: touch(argument(0), 1, 1, false); return {};
      case Marker::CompareExchange: touch(argument(0), 1, 1, false); return {argument(1), {1}};
      case Marker::Qualified:
      case Marker::AddressOf:
      case Marker::InBlock:
      case Marker::BlockCount:
      case Marker::WarpMove: return arguments[0];
      case Marker::WarpShuffle:
      case Marker::Unspecified: return arguments[1];
      case Marker::WarpBallot: return {terms_.opaque(width_of(type), argument(1).bits != 0 ? ones : 0, argument(1))};
      case Marker::WarpMeet:
      case Marker::PhaseTest: return {{ones}};
      case Marker::SharedAddress: return {terms_.apply(Op::And, 64, 64, argument(0), {UINT32_MAX})};
      case Marker::SharedPointer: return {terms_.opaque(64, window_ + (argument(0).bits & UINT32_MAX), argument(0))};
      case Marker::SiteState:
      case Marker::Allocate: return {{window_}};
      case Marker::Float: return {terms_.opaque(width_of(type), 0, argument(2), argument(3))};
      case Marker::Issue: {
        const auto* agent = dyn_cast<llvm::Function>(call.getArgOperand(1)->stripPointerCasts());
        return agent != nullptr && !agent->isDeclaration() ? Machine::call(*agent, arguments.drop_front(2)) : Values{};
      }
      case Marker::Fail: throw End(Trace::Ending::Failed);
      case Marker::Exit:
      case Marker::Cut:
      case Marker::Misuse:
      case Marker::MisuseCollective:
      case Marker::Unsupported: throw End(Trace::Ending::Returned);
      default: return {};
    }
  }

  std::optional<Values> intercept(const CallBase& call, const llvm::Function& callee,
                                  ArrayRef<Values> arguments) override {
    StringRef name = base_name(callee);
    if (name.ends_with("printf")) return Values{};
    if (!callee.isDeclaration()) return std::nullopt;
    if (const std::optional<Marker> marker = marker_of(callee)) return call_marker(*marker, call, arguments);
    if (!name.consume_front("get_")) return std::nullopt;
    const std::optional<Scalar> answer = work_item(name, arguments.empty() ? 0 : arguments[0][0].bits);
    return answer ? std::optional(Values{terms_.extract(*answer, 0, width_of(call.getType()))}) : std::nullopt;
  }

  Values call_unknown(const CallBase& call, ArrayRef<Values> arguments) override {
    const llvm::Function* callee = callee_of(call);
    const bool writes = callee != nullptr && base_name(*callee).starts_with("vstore");
    Scalar cause;
    for (const auto [operand, values] : zip(call.args(), arguments)) {
      const Object* object = operand->getType()->isPointerTy() ? memory_.object_at(values[0].bits) : nullptr;
      if (object != nullptr) object = touch(values[0], 0, 1, writes);
      if (!values.empty())
        cause = terms_.opaque(64, 0, cause, object != nullptr ? contents_of(*object, 64) : values[0]);
    }
    Values result = zeros(call.getType());
    std::ranges::fill(result, terms_.opaque(width_of(call.getType()), 0, cause));
    return result;
  }

  const llvm::Function& kernel_;
  Shared& shared_;
  Probe& result_;
  Index thread_;
  Index block_;
  uint64_t window_;  // stands for all shared memory that PTX addresses by number
  DenseSet<uint64_t> reached_;
  DenseSet<uint64_t> forks_;
  DenseSet<uint64_t> atomic_results_;  // terms
  DenseMap<uint64_t, uint32_t> longest_;
  SmallVector<uint64_t> writes_;
  Scalar last_decision_;
  Scalar passed_through_shared_;
  bool has_accessed_ = false;
  bool has_branched_ = false;
};

Index one_of(const std::array<Scalar, 3>& size, uint64_t seed) {
  return {mix(seed, 0) % size[0].bits, mix(seed, 1) % size[1].bits, mix(seed, 2) % size[2].bits};
}

Index last_of(const std::array<Scalar, 3>& size) { return {size[0].bits - 1, size[1].bits - 1, size[2].bits - 1}; }

}  // namespace

Probe probe(const llvm::Function& kernel, const Launch& launch, ArrayRef<uint64_t> addresses, Flow& flow, Trace& trace,
            Memory& memory, const DeviceFacts& device, bool is_wide) {
  Shared shared{launch, device};
  const Index last_block = last_of(launch.grid);
  const auto run = [&](Index thread, Index block, bool counts) {
    if (shared.result.steps > (counts ? kMostSteps : kStepsOfLightThread)) return;
    Thread running(kernel, flow, trace.terms, memory, shared, thread, block);
    running.run(addresses);
    if (counts) running.count_coverage();
    trace.steps += running.steps();
  };
  run({}, {}, true);
  run(last_of(launch.block), last_block, true);
  run({}, last_block, true);
  for (uint64_t number = 0; is_wide && number < kThreadsFromMiddle; ++number)
    run(number % 4 == 0 ? Index{} : one_of(launch.block, 2 * number), one_of(launch.grid, 2 * number + 1), false);
  for (const auto& [size, used] : make_second_range(shared.shared_arrays))
    shared.result.unused_shared_bytes += size - std::min(size, used);
  return std::move(shared.result);
}

}  // namespace gpubmc::frontend::concolic
