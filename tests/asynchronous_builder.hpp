// Asynchronous operations as the frontend's runtime lowers them, for programs that are written with Builder.
#pragma once

#include "core/ir/builder.hpp"

namespace gpubmc::test {

class AsynchronousBuilder : public Builder {
 public:
  using AgentBody = std::function<void(const std::vector<Pointer>&)>;

  Operand is(Operand value, uint64_t constant) {
    return compute(Op::Eq, value, Operand::constant(constant, value.width));
  }
  void require(Operand condition, Terminator::Kind otherwise = Terminator::Kind::Misuse) {
    if_then(is(condition, 0), [&] { stop(otherwise, "a rule of use is broken"); });
  }
  Pointer in_block(Pointer variable, Operand rank) {
    return {emit(Op::InBlock, {variable.object, rank}, {kObjectWidth}).results[0], variable.offset};
  }
  void proxy_fence(Spaces spaces = Spaces::All) { emit(Op::ProxyFence, {}).access.spaces = spaces; }

  // Agents.
  void agent(AgentKind kind, const std::vector<Pointer>& pointers, const AgentBody& body) {
    Operands arguments;
    std::vector<unsigned> widths;
    for (const Pointer& pointer : pointers) {
      arguments.insert(arguments.end(), {pointer.object, pointer.offset});
      widths.insert(widths.end(), {kObjectWidth, 64});
    }
    const Operand run = function("agent", widths, [&](const Operands& parts) {
      std::vector<Pointer> received;
      for (size_t at = 0; at < parts.size(); at += 2) received.push_back({parts[at], parts[at + 1]});
      body(received);
    });
    issue(kind, run, arguments);
  }
  void copy(AgentKind kind, Pointer to, Pointer from, unsigned bytes = 4) {
    agent(kind, {to, from}, [&](const auto& at) { store(at[0], load(at[1], 8 * bytes)); });
  }
  void bulk_load(Pointer to, Pointer from, Pointer barrier, unsigned bytes = 4) {
    agent(AgentKind::BulkLoad, {to, from, barrier}, [&](const auto& at) {
      store(at[0], load(at[1], 8 * bytes));
      step(at[2], phase_step::kBytes.holding(uint64_t{0} - bytes), Order::Release, Scope::Cluster);
    });
  }
  void arrive_after_copies(Pointer barrier, bool increments) {
    if (increments) step(barrier, phase_step::kIncrements.holding(1), Order::Relaxed);
    agent(AgentKind::CopySignal, {barrier}, [&](const auto& at) { step(at[0], 1); });
  }

  // Operations of a whole warp.
  void meet(bool precedes_agent = false) {
    const uint64_t lanes = (uint64_t{1} << code().warp_size) - 1;
    Instruction& barrier = emit(Op::Barrier, {i64(lanes), i64(1), i64(0), i32(1), i32(0)}, {32});
    barrier.participants = Participants::Warp;
    barrier.exchange = Exchange::Ballot;
    barrier.access.spaces = Spaces::None;
    barrier.is_aligned = true;
    barrier.precedes_agent = precedes_agent;
    require(is(barrier.results[0], lanes), Terminator::Kind::Mismatch);
  }
  void warp_agent(AgentKind kind, Pointer pointer, const std::function<void(Pointer)>& body) {
    meet(true);
    const Operand lane = compute(Op::URem, position(Position::ThreadIndex), i32(code().warp_size));
    if_then(is(lane, 0), [&] { agent(kind, {pointer}, [&](const auto& at) { body(at[0]); }); });
  }
  void product(Pointer from, unsigned bytes = 4) {
    warp_agent(AgentKind::Product, from, [&](Pointer at) { load(at, 8 * bytes); });
  }
  // Stores the value, or loads as much.
  void matrix_access(Pointer matrix, Operand value, bool stores) {
    const AccessMode mode{.by_any_lane = true};
    warp_agent(AgentKind::Matrix, matrix,
               [&](Pointer at) { stores ? store(at, value, mode) : void(load(at, value.width, mode)); });
    meet();
    await(Queue::Matrices, 0, Awaited::Everything);
  }

  // Split barriers.
  void init(Pointer barrier, uint64_t count) {
    store(barrier, i64(new_barrier(count)), {.alignment = 8, .barrier_use = BarrierUse::Init});
  }
  void init_by_agent(Pointer barrier, uint64_t count) {
    agent(AgentKind::Init, {barrier}, [&](const auto& at) { init(at[0], count); });
    await(Queue::Inits, 0, Awaited::Everything);
  }
  void inval(Pointer barrier) { store(barrier, i64(0), {.alignment = 8, .barrier_use = BarrierUse::Inval}); }
  // Gives the phase that the step fell in.
  Operand builtin_step(Pointer barrier, Operand operand, Order order, Scope scope) {
    return field(update(Update::Phase, barrier, operand, step_mode(BarrierUse::BuiltinStep, order, scope)),
                 phase_word::kPhase);
  }
  // Gives the parity of that phase.
  Operand step(Pointer barrier, uint64_t operand, Order order = Order::Release, Scope scope = Scope::Block) {
    const Operand old = update(Update::Phase, barrier, i64(operand), step_mode(BarrierUse::Step, order, scope));
    require(is(field(old, phase_word::kTag), 1));
    require(compute(Op::Ule, i32(phase_step::kArrivals.of(operand)), field(old, phase_word::kPending)));
    if (phase_step::kMustNotComplete.of(operand) != 0) {
      const Operand is_last = is(field(old, phase_word::kPending), phase_step::kArrivals.of(operand));
      require(is(compute(Op::And, is_last, is(field(old, phase_word::kBytes), 0)), 0));
    }
    return compute(Op::And, field(old, phase_word::kPhase), i32(1));
  }
  Operand test(Pointer barrier, Operand phase, Order order = Order::Acquire, Scope scope = Scope::Block,
               BarrierUse use = BarrierUse::Step) {
    Instruction& look = emit(Op::Test, {barrier.object, barrier.offset, phase}, {1, 1});
    look.access = {.order = order, .scope = scope, .alignment = 8, .barrier_use = use};
    const Operands results = look.results;
    if (use == BarrierUse::Step) require(results[1]);
    return results[0];
  }
  void wait(Pointer barrier, Operand phase, Order order = Order::Acquire, Scope scope = Scope::Block,
            BarrierUse use = BarrierUse::Step) {
    while_loop([&] { return is(test(barrier, phase, order, scope, use), 0); });
  }

 private:
  static AccessMode step_mode(BarrierUse use, Order order, Scope scope) {
    return {.order = order, .scope = scope, .alignment = 8, .is_reduction = !acquires(order), .barrier_use = use};
  }
  Operand field(Operand word, BitField bits) {
    return resize(compute(Op::And, compute(Op::LShr, word, i64(bits.from)), i64(bits.mask())), 32);
  }
};

}  // namespace gpubmc::test
