// From a Script to Code.
#include <algorithm>
#include <set>

#include "tests/asynchronous_builder.hpp"
#include "tests/fuzz/script.hpp"

namespace gpubmc::fuzz {
namespace {

using Kind = Command::Kind;
using Region = Cell::Region;

constexpr unsigned kCellBytes = 4;
constexpr unsigned kBarrierBytes = 8;

class Lowering : test::AsynchronousBuilder {
 public:
  explicit Lowering(const Script& script) : script_(script) {
    code().warp_size = script.warp_size;
    code().is_strict = script.is_strict;
    std::vector<uint8_t> contents(size_t{kCellsInRegion} * kCellBytes);
    for (size_t cell = 0; cell < kCellsInRegion; ++cell) contents[cell * kCellBytes] = static_cast<uint8_t>(10 + cell);
    input_cells_ = global("input", contents.size(), contents);
    code().objects.back().storage = Storage::Constant;
    global_cells_ = global("cells", contents.size());
    digests_ = global("digests", uint64_t{kCellBytes} * script.thread_count());
    trigger_ = global("trigger", kBarrierBytes);
    cells_slot_ = shared_slot("tile", contents.size());
    barriers_slot_ = shared_slot("barriers", uint64_t{kCellsInRegion} * kBarrierBytes);
    builtins_slot_ = shared_slot("builtin barriers", uint64_t{kCellsInRegion + 1} * kBarrierBytes);
    code().shared.back().zeroed = true;
  }

  ScriptCode run(const std::vector<uint64_t>* forbidden) {
    const std::vector<Observed> observed = observed_cells();
    const Operand kernel =
        function("kernel", {32, 32}, [&](const Operands& given) { kernel_body(given[0], given[1]); });
    const Operand main = function("main", [&] {
      at_line(script_.commands.size() + 2);
      launches(kernel);
      if (forbidden == nullptr) return;
      Operand differs = i1(false);
      for (size_t at = 0; at < observed.size(); ++at) {
        const Operand value = load({Operand::of(observed[at].object), i64(observed[at].offset)}, 32);
        differs = compute(Op::Or, differs, compute(Op::Ne, value, i32((*forbidden)[at])));
      }
      assert_that(differs);
    });
    return {build(main), observed};
  }

 private:
  template <class Test>
  bool any(Test test) const {
    return std::ranges::any_of(script_.commands, test);
  }
  bool has(Kind kind) const {
    return any([&](const Command& command) { return command.kind == kind; });
  }
  bool loads(unsigned thread) const {
    return any([&](const Command& c) { return c.kind == Kind::Load && (c.threads >> thread & 1) != 0; });
  }
  void at_line(size_t line) { at(static_cast<uint32_t>(line)); }

  std::vector<Observed> observed_cells() const {
    std::vector<Observed> observed;
    const auto add = [&](Pointer array, unsigned at) {
      observed.push_back(
          {.object = make_id<ObjectId>(array.object.bits), .offset = int64_t{at} * kCellBytes, .size = kCellBytes});
    };
    for (unsigned thread = 0; thread < script_.thread_count(); ++thread) {
      if (loads(thread)) add(digests_, thread);
    }
    std::set<unsigned> written;
    for (const Command& c : script_.commands) {
      if (c.kind == Kind::BulkStore || c.kind == Kind::BulkReduce) written.insert(c.global.index % kCellsInRegion);
    }
    for (const unsigned cell : written) add(global_cells_, cell);
    return observed;
  }

  void launches(Operand kernel) {
    const Operand input = script_.has_input() ? unknown(i32(0), i32(1)) : i32(0);
    const Operand first = launch(kernel, script_.blocks, script_.threads, {input, i32(0)}, script_.blocks);
    if (script_.has_dependent_launch) {
      if (has(Kind::Trigger)) wait(trigger_, i32(0), Order::Relaxed, Scope::System, BarrierUse::BuiltinStep);
      const Operand one = i32(1);
      const Operand blocks = i32(script_.blocks);
      join(emit(Op::Launch,
                {kernel, blocks, one, one, i32(script_.threads), one, one, i32(0), i32(0), i32(0), blocks, one, one,
                 resize(first, 32), input, i32(script_.thread_count() / 2)},
                {64})
               .results[0]);
    }
    join(first);
  }

  void kernel_body(Operand input, Operand first_thread) {
    input_ = input;
    rank_ = position(Position::ThreadIndex);
    const Operand block = position(Position::BlockIndex);
    next_block_ = compute(Op::URem, compute(Op::Add, block, i32(1)), i32(script_.blocks));
    thread_ = compute(Op::Add, compute(Op::Add, first_thread, rank_), compute(Op::Mul, block, i32(script_.threads)));
    for (Operand* state : {&digest_, &own_parity_, &turns_}) *state = variable(i32(0));
    for (Operand* state : {&has_passed_, &has_fenced_}) *state = variable(i1(false));
    for (size_t number = 0; number < script_.commands.size(); ++number) {
      at_line(number + 1);
      const Command& command = script_.commands[number];
      among(command.threads, [&] { conditionally(command); });
    }
    at_line(script_.commands.size() + 1);
    leave();
  }

  void among(unsigned threads, const Body& body) {
    const unsigned all = (1U << script_.thread_count()) - 1;
    if ((threads & all) == all) return body();
    if ((threads & all) != 0) if_then(resize(compute(Op::LShr, i32(threads), thread_), 1), body);
  }

  void conditionally(const Command& command) {
    const Body body = [&] { perform(command); };
    switch (command.condition) {
      case Command::Condition::Always: return body();
      case Command::Condition::Input: return if_then(is(input_, 1), body);
      case Command::Condition::NoInput: return if_then(is(input_, 0), body);
      case Command::Condition::Passed: return if_then(has_passed_, body);
      case Command::Condition::Failed: return if_then(is(has_passed_, 0), body);
    }
  }

  void leave() {
    unsigned loaders = 0;
    for (unsigned thread = 0; thread < script_.thread_count(); ++thread) loaders |= loads(thread) ? 1U << thread : 0;
    among(loaders, [&] { store(advance(digests_, compute(Op::Mul, thread_, i32(kCellBytes))), digest_); });
    if (!script_.leaves_cluster) return;
    static_assert(phase_step::kArrivedIn.from == phase_step::kIsLate.from + 1);
    const Operand late = compute(Op::Shl, resize(resize(turns_, 2), 64), i64(phase_step::kIsLate.from));
    builtin_step(cluster_barrier(), compute(Op::Or, late, i64(cluster_step(1) | phase_step::kDrops.holding(1))),
                 Order::Relaxed, Scope::Cluster);
  }

  // The input moves by two cells, so that it keeps a wide access apart from the same neighbours.
  Pointer element(Pointer array, const Cell& cell, unsigned bytes, bool is_wide = false) {
    Operand at = i32(cell.index);
    if (cell.adds_rank) at = compute(Op::Add, at, rank_);
    if (cell.adds_input) at = compute(Op::Add, at, compute(Op::Mul, input_, i32(2)));
    at = compute(Op::And, at, i32(kCellsInRegion - (is_wide ? 2 : 1)));
    return advance(cell.region == Region::Remote ? in_block(array, next_block_) : array,
                   compute(Op::Mul, at, i32(bytes)));
  }
  Pointer address_of(const Cell& cell, bool is_wide) {
    const Pointer array = cell.region == Region::Input    ? input_cells_
                          : cell.region == Region::Global ? global_cells_
                                                          : shared(cells_slot_);
    return element(array, cell, kCellBytes, is_wide);
  }
  Pointer barrier_of(const Command& command) { return element(shared(barriers_slot_), command.barrier, kBarrierBytes); }
  Pointer own_barrier(Command command) {
    command.barrier.region = Region::Shared;
    return barrier_of(command);
  }
  Pointer cluster_barrier() {
    return advance(in_block(shared(builtins_slot_), i32(0)), i32(uint64_t{kCellsInRegion} * kBarrierBytes));
  }
  uint64_t cluster_step(uint64_t arrivals) const {
    return arrivals | phase_step::kFreshCount.holding(uint64_t{script_.blocks} * script_.threads);
  }

  void perform(const Command& command) {
    if (command.kind <= Kind::Exit) return ordinary(command);
    if (command.kind <= Kind::MatrixStore) return with_agents(command);
    if (command.kind <= Kind::WaitForOwn) return with_mbarrier(command);
    with_builtin(command);
  }

  void ordinary(const Command& c) {
    const unsigned width = c.is_wide ? 64 : 32;
    const auto cell = [&] { return address_of(c.cell, c.is_wide); };
    const Order atomic = std::max(c.order, Order::Relaxed);
    const auto mode = [&](Order order) { return AccessMode{.order = order, .scope = c.scope}; };
    switch (c.kind) {
      case Kind::Load: {
        Operand value = load(cell(), width, mode(read_order(c.order)));
        if (c.is_wide) value = resize(compute(Op::Add, value, compute(Op::LShr, value, i64(27))), 32);
        return assign(digest_, compute(Op::Xor, compute(Op::Shl, digest_, i32(5)), value));
      }
      case Kind::Store: return store(cell(), Operand::constant(c.number, width), mode(write_order(c.order)));
      case Kind::Add: return void(update(Update::Add, cell(), Operand::constant(1, width), mode(atomic)));
      case Kind::Spin: {
        const Pointer flag = cell();
        return while_loop([&] { return is(is(load(flag, width, mode(read_order(atomic))), c.number), 0); });
      }
      case Kind::Fence: return fence(std::max(c.order, Order::Acquire), c.scope);
      case Kind::ProxyFence: return proxy_fence(c.spaces);
      case Kind::BlockBarrier: return block_barrier();
      case Kind::WarpBarrier: return warp_barrier(i32((1U << script_.warp_size) - 1));
      default: leave(); return stop(Terminator::Kind::Exit);
    }
  }

  void with_agents(const Command& c) {
    const unsigned bytes = c.is_wide ? 2 * kCellBytes : kCellBytes;
    const auto cell = [&] { return address_of(c.cell, c.is_wide); };
    const auto in = [&](Cell cell, Region region) {
      cell.region = region;
      return address_of(cell, c.is_wide);
    };
    switch (c.kind) {
      case Kind::Copy: return copy(AgentKind::Copy, in(c.cell, Region::Shared), address_of(c.global, c.is_wide), bytes);
      case Kind::BulkLoad:
        return bulk_load(in(c.cell, c.barrier.region), address_of(c.global, c.is_wide), barrier_of(c), bytes);
      case Kind::BulkStore:
        return copy(AgentKind::BulkStore, in(c.global, Region::Global), in(c.cell, Region::Shared), bytes);
      case Kind::BulkReduce:
        return agent(AgentKind::BulkStore, {in(c.global, Region::Global), in(c.cell, Region::Shared)},
                     [&](const auto& at) {
                       update(Update::Add, at[0], load(at[1], 8 * bytes),
                              {.order = Order::Relaxed, .scope = Scope::Device, .is_reduction = true});
                     });
      case Kind::Commit:
      case Kind::Await:
        if (c.queue == Queue::Products) meet();
        return c.kind == Kind::Commit ? commit(c.queue) : await(c.queue, c.number, c.awaited);
      case Kind::Product: return product(in(c.cell, Region::Shared), bytes);
      default: return matrix_access(cell(), Operand::constant(c.number, 8 * bytes), c.kind == Kind::MatrixStore);
    }
  }

  void with_mbarrier(const Command& c) {
    const Order arrives = c.order == Order::Relaxed ? c.order : Order::Release;
    const Order tests = c.order == Order::Relaxed ? c.order : Order::Acquire;
    const Operand parity = i32(c.number % 2);
    switch (c.kind) {
      case Kind::Init:
        if (has(Kind::InitFence)) return init_by_agent(own_barrier(c), std::max(c.number, 1U));
        return init(own_barrier(c), std::max(c.number, 1U));
      case Kind::Inval: return inval(own_barrier(c));
      case Kind::Overwrite: return store(own_barrier(c), Operand::constant(0, c.is_wide ? 64 : 32));
      case Kind::InitFence: commit(Queue::Inits); return assign(has_fenced_, i1(true));
      case Kind::Arrive:
      case Kind::Drop: {
        const uint64_t operand =
            c.number | phase_step::kBytes.holding(c.bytes) | phase_step::kDrops.holding(c.kind == Kind::Drop ? 1 : 0);
        return assign(own_parity_, step(barrier_of(c), operand, c.number == 0 ? Order::Relaxed : arrives, c.scope));
      }
      case Kind::ArriveEarly:
        return assign(own_parity_, step(own_barrier(c), 1 | phase_step::kMustNotComplete.holding(1)));
      case Kind::CopyArrive: return arrive_after_copies(own_barrier(c), c.number != 0);
      case Kind::Wait: return wait(own_barrier(c), parity, tests, c.scope);
      case Kind::Peek: return assign(has_passed_, test(own_barrier(c), parity, tests, c.scope));
      case Kind::PeekAndWait:
        return if_then(is(test(own_barrier(c), parity, tests, c.scope), 0),
                       [&] { wait(own_barrier(c), parity, tests, c.scope); });
      default: return wait(own_barrier(c), own_parity_, tests, c.scope);
    }
  }

  Operand take_turn(bool waits) {
    require(is(resize(turns_, 1), waits ? 1 : 0), Terminator::Kind::Mismatch);
    const Operand phase = compute(Op::LShr, turns_, i32(1));
    assign(turns_, compute(Op::Add, turns_, i32(1)));
    return phase;
  }

  void arrive_in_cluster(Order order) {
    take_turn(false);
    const auto arrive = [&](uint64_t count) {
      builtin_step(cluster_barrier(), i64(cluster_step(count)), order, Scope::Cluster);
    };
    const Body by_agent = [&] {
      arrive(0);
      agent(AgentKind::InitSignal, {cluster_barrier()},
            [&](const auto& at) { builtin_step(at[0], i64(1), Order::Release, Scope::Cluster); });
    };
    order == Order::Relaxed&& has(Kind::InitFence) ? if_then(has_fenced_, by_agent, [&] { arrive(1); }) : arrive(1);
    assign(has_fenced_, i1(false));
  }

  void with_builtin(const Command& c) {
    switch (c.kind) {
      case Kind::ClusterArrive: return arrive_in_cluster(c.order == Order::Relaxed ? c.order : Order::Release);
      case Kind::ClusterWait:
        return wait(cluster_barrier(), take_turn(true), Order::Acquire, Scope::Cluster, BarrierUse::BuiltinStep);
      case Kind::Trigger: return void(builtin_step(trigger_, i64(cluster_step(1)), Order::Relaxed, Scope::System));
      case Kind::JoinPredecessor: {
        const Operand handle = resize(position(Position::Predecessor), 64);
        return if_then(is(is(handle, 0), 0), [&] { join(handle); });
      }
      default: {
        // As in the runtime, each count has a word of its own.
        const unsigned count = std::clamp(c.number, 1U, kCellsInRegion / 2);
        const Pointer word = element(shared(builtins_slot_), {.index = 2 * count + c.barrier.index % 2}, kBarrierBytes);
        const Operand step = i64(1 | phase_step::kFreshCount.holding(count));
        const Operand phase = builtin_step(word, step, Order::Release, Scope::Block);
        if (c.kind == Kind::NumberedSync) wait(word, phase, Order::Acquire, Scope::Block, BarrierUse::BuiltinStep);
      }
    }
  }

  const Script& script_;
  Pointer input_cells_, global_cells_, digests_, trigger_;
  uint32_t cells_slot_ = 0, barriers_slot_ = 0, builtins_slot_ = 0;
  // Of a thread.
  Operand input_, rank_, next_block_, thread_;
  Operand digest_, own_parity_, turns_, has_passed_, has_fenced_;
};

}  // namespace

ScriptCode lower(const Script& script, const std::vector<uint64_t>* forbidden) {
  return Lowering(script).run(forbidden);
}

}  // namespace gpubmc::fuzz
