// Random parts of a program: its shape, then expressions, addresses and single statements that suit that shape.
#pragma once

#include <algorithm>
#include <tuple>

#include "tests/fuzz/program.hpp"

namespace gpubmc::fuzz {

using Kind = Statement::Kind;
using Base = Expression::Base;

inline Expression constant(unsigned value) { return {.plus = value}; }
inline Expression held_in(unsigned reg) { return {Base::Register, reg}; }
inline Condition is(unsigned reg, unsigned value) { return {held_in(reg), constant(value)}; }
inline Condition is_not(unsigned reg, unsigned value) { return {held_in(reg), constant(value), Test::Different}; }
inline Statement when(Condition condition, Statements body) {
  return {.kind = Kind::If, .condition = condition, .body = std::move(body)};
}
inline Statement as_thread(unsigned thread, Statements body) {
  return when({{Base::Self}, constant(thread)}, std::move(body));
}
inline void append(Statements& to, const Statements& more) { to.insert(to.end(), more.begin(), more.end()); }

inline constexpr unsigned kOperationCount = static_cast<unsigned>(Op::Sle) + 1;

class Parts {
 protected:
  explicit Parts(uint64_t seed) : state_(mix(seed, 0)) {}

  // Not <random>, whose distributions differ between libraries.
  unsigned below(unsigned count) { return static_cast<unsigned>((state_ = mix(state_, 1)) % count); }
  bool chance(unsigned percent) { return below(100) < percent; }
  bool slips() { return chance(slips_); }
  template <class T>
  T one_of(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }

  void shape() {
    Program& p = program_;
    p.on_device = chance(70);
    std::tie(p.blocks, p.threads) =
        one_of<std::pair<unsigned, unsigned>>({{1, 2}, {1, 2}, {2, 1}, {2, 1}, {1, 3}, {3, 1}, {2, 2}});
    if (p.on_device && p.thread_count() == 2 && chance(12)) p.launches = 2;
    p.launches_overlap = chance(40);
    if (chance(25)) p.warp_size = 2;
    if (!p.on_device && chance(25)) p.blocks_per_device = 1;
    p.model = one_of({Model::ScopedRc11, Model::ScopedRc11, Model::ScopedRc11, Model::Rc11, Model::Sc});
    p.allow_early_exit = chance(25);
    if (chance(15)) p.spacing = kWideSpacing;
    p.is_unbounded = chance(10);
    is_ambient_ = !p.on_device && chance(20);
    p.records = chance(75);
    slips_ = one_of({0, 0, 4, 12});
    masks_ = chance(15);
    wide_ = chance(12) ? 8 : 4;
    mostly_seq_cst_ = chance(25);
    if (p.on_device && p.blocks == 1 && p.launches == 1 && chance(25)) flags_ = Region::Shared;
    if (flags_ == Region::Flags && chance(8)) flags_ = one_of({Region::Data, Region::Heap});
    data_ = one_of({Region::Data, Region::Data, Region::Data, Region::Data, Region::Heap, Region::Shared});
    if (data_ == Region::Shared && !p.on_device) data_ = Region::Data;
  }

  Scope scope() {
    if (slips()) return one_of({Scope::Warp, Scope::Block, Scope::Block, Scope::Device});
    if (is_ambient_) return Scope::Ambient;
    if (program_.blocks_per_device == 1) return Scope::System;
    const bool one_block = program_.blocks * program_.launches == 1;
    return one_of({one_block ? Scope::Block : Scope::Device, Scope::Device, Scope::System});
  }
  Spaces spaces() { return masks_ ? one_of({Spaces::All, Spaces::Global, Spaces::Shared}) : Spaces::All; }
  AccessMode atomic(std::initializer_list<Order> orders) {
    return {.order = mostly_seq_cst_ && chance(75) ? Order::SeqCst : one_of(orders), .scope = scope()};
  }
  AccessMode reading() { return slips() ? AccessMode{} : atomic({Order::Relaxed, Order::Relaxed, Order::Acquire}); }
  AccessMode writing() { return slips() ? AccessMode{} : atomic({Order::Relaxed, Order::Relaxed, Order::Release}); }
  AccessMode updating() { return atomic({Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel}); }

  Base identity(Base base) const { return is_anonymous_ ? Base::Register : base; }
  Expression value() {
    if (chance(65)) return constant(1 + below(2));
    return {one_of({Base::Register, Base::Register, identity(Base::Self)}), below(kRegisters), below(2)};
  }
  Condition condition() {
    const Test test = one_of({Test::Equal, Test::Equal, Test::Different, Test::Different, Test::Less, Test::NotLess});
    if (chance(25)) return {{identity(one_of({Base::Self, Base::Rank}))}, constant(below(2)), test};
    return {held_in(below(kRegisters)), chance(90) ? constant(below(3)) : value(), test};
  }
  Address flag() {
    Address address{flags_, constant(below(2))};
    if (chance(12)) address.cell = {one_of({Base::Register, identity(Base::Self)}), below(2), below(2), 2};
    if (wide_ == 8 && slips()) resize(address);
    return address;
  }
  Address datum(Expression cell) {
    Address address{data_, cell};
    address.wanders = data_ != Region::Data && chance(5);
    if (wide_ == 8) resize(address);
    return address;
  }
  void resize(Address& address) {
    address.size = one_of({1U, 2U, 4U, 4U, 8U});
    address.byte = address.size * below(std::min(2U, kCellBytes / address.size));
  }

  static Statement load(unsigned reg, Address from, AccessMode mode = {}) {
    return {.kind = Kind::Load, .reg = reg, .address = from, .mode = mode};
  }
  static Statement store(Address to, Expression value, AccessMode mode = {}) {
    return {.kind = Kind::Store, .address = to, .value = value, .mode = mode};
  }
  Statement fence(std::initializer_list<Order> orders) {
    Statement statement{.kind = Kind::Fence, .mode = atomic(orders)};
    if (chance(15)) statement.mode.scope = Scope::Block;
    statement.mode.spaces = spaces();
    return statement;
  }
  Statement update(unsigned reg, Address at) {
    Statement statement{
        chance(35) ? Kind::CompareExchange : Kind::Update, reg, at, value(), {{}, constant(below(2))}, updating()};
    statement.update = one_of({Update::Add, Update::Add, Update::Add, Update::Exchange, Update::Exchange, Update::Or,
                               Update::UMax, Update::And, Update::Xor, Update::Sub});
    statement.mode.failure_order = one_of({Order::Relaxed, Order::Relaxed, Order::Acquire, Order::SeqCst});
    statement.mode.weak = statement.kind == Kind::CompareExchange && chance(20);
    statement.mode.is_reduction = statement.kind == Kind::Update && chance(4);
    return statement;
  }
  Statement atomic_access(unsigned reg) {
    const unsigned kind = below(10);
    if (kind < 4) return {.kind = Kind::Load, .reg = reg, .address = flag(), .mode = reading()};
    if (kind < 8) return {.kind = Kind::Store, .address = flag(), .value = value(), .mode = writing()};
    return update(reg, flag());
  }
  Statement barrier() {
    Statement statement{.kind = Kind::Barrier, .reg = 2, .value = value(), .mode = {.spaces = spaces()}};
    statement.flag = program_.blocks > 1 && chance(program_.on_device ? 25 : 50);
    if (!program_.on_device || chance(75)) return statement;
    statement.flag = chance(50);
    statement.kind = one_of({Kind::WarpBarrier, Kind::WarpBarrier, Kind::Count, Kind::Shuffle});
    if (statement.kind == Kind::WarpBarrier) statement.value = constant(slips() ? 1 + below(6) : UINT32_MAX);
    statement.condition.right = {one_of({Base::Zero, Base::Rank}), 0, below(2), 2};
    return statement;
  }
  Statement spin(Statement poll, Condition goes_on) {
    Statement loop{.kind = Kind::Spin, .condition = goes_on, .body = {poll}};
    if (chance(10)) loop.body.push_back(fence({Order::Acquire, Order::SeqCst}));
    if (chance(10)) {
      const Statement other{.kind = Kind::Load, .reg = 2, .address = flag(), .mode = reading()};
      const Statement perhaps = chance(50) ? other : when(loop.condition, {other});
      loop.body.push_back(perhaps);
      if (chance(30)) loop.body.push_back(when(is_not(other.reg, 0), {{.kind = Kind::Break}}));
    }
    return loop;
  }

  Expression number() {
    if (chance(50)) return {Base::Register, below(kRegisters), one_of({0U, 0U, 1U, UINT32_MAX, 127U})};
    return constant(one_of({0U, 1U, 2U, 3U, 4U, 7U, 31U, 32U, 128U, 255U, 1U << 31, UINT32_MAX - 1, UINT32_MAX}));
  }
  Statement computation(unsigned reg, unsigned from) {
    Statement statement{Kind::Compute, reg, {.size = one_of({1U, 2U, 4U, 4U, 8U})}, number(), {held_in(from)}};
    if (chance(25)) std::swap(statement.value, statement.condition.left);
    statement.op = static_cast<Op>(below(kOperationCount));
    return statement;
  }

  Statement anything(unsigned depth) {
    const unsigned kind = below(depth > 0 ? 100 : 76);
    const unsigned reg = below(2);
    if (kind < 30) return atomic_access(reg);
    if (kind < 46) {
      Address address =
          datum({one_of({Base::Zero, Base::Register, identity(Base::Self)}), reg, below(2), slips() ? 0 : kCells});
      if (chance(25)) address.region = Region::Stack;
      return chance(50) ? load(reg, address) : store(address, value());
    }
    if (kind < 52) return fence({Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst});
    if (kind < 60) return barrier();
    if (kind < 65) return {.kind = Kind::Assert, .condition = is_not(reg, 1 + below(3))};
    if (kind < 68) return {.kind = Kind::Assume, .condition = condition()};
    if (kind < 71) return when(condition(), {{.kind = one_of({Kind::Exit, Kind::Exit, Kind::Break})}});
    if (kind < 74) return {.kind = Kind::Unknown, .reg = reg, .value = constant(1 + below(2))};
    if (kind < 76) return as_thread(0, {{.kind = Kind::Free}});
    if (kind < 83) {
      const Statement poll{.kind = Kind::Load, .reg = reg, .address = {flags_, constant(below(2))}, .mode = reading()};
      return spin(poll, is(reg, below(2)));
    }
    Statement outer{.kind = Kind::If, .condition = condition(), .body = {anything(depth - 1)}};
    if (chance(30)) outer.body.push_back(anything(depth - 1));
    if (kind < 88) {
      outer.kind = Kind::Repeat;
      outer.value = chance(50) ? constant(2) : Expression{Base::Register, reg, below(2), 3};
      if (chance(25)) outer.body.push_back(when(condition(), {{.kind = Kind::Break}}));
    } else if (kind < 90) {
      outer.kind = Kind::Call;
    } else if (chance(40)) {
      outer.otherwise = {anything(depth - 1)};
    }
    if (kind >= 90 && !program_.on_device && program_.thread_count() == 2 && chance(50)) {
      const auto meets = [](const Statement& statement) { return statement.kind == Kind::Barrier; };
      outer.flag = chance(70);
      if (!any_statement(outer.body, meets)) outer.kind = Kind::Spawn;
    }
    return outer;
  }

  void insert_somewhere(Statements& statements, const Statement& statement) {
    const unsigned at = below(statements.size() + 1);
    if (at < statements.size() && statements[at].kind == Kind::If && chance(70)) {
      return insert_somewhere(statements[at].body, statement);
    }
    statements.insert(statements.begin() + at, statement);
  }

  uint64_t state_;
  Program program_;
  unsigned slips_ = 0;  // in percent
  unsigned wide_ = 4;   // 8: accesses of all sizes
  bool masks_ = false;
  bool is_ambient_ = false;
  bool is_anonymous_ = false;  // threads do not ask who they are
  bool mostly_seq_cst_ = false;
  Region flags_ = Region::Flags;
  Region data_ = Region::Data;
};

}  // namespace gpubmc::fuzz
