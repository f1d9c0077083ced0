// Statements picked wholly at random nearly always race, and then say little about `verified`. So most programs start
// from an idiom that is correct, and a few slips and stray statements are mixed in.
#include <algorithm>
#include <tuple>

#include "tests/fuzz/program.hpp"

namespace gpubmc::fuzz {
namespace {

using Kind = Statement::Kind;
using Base = Expression::Base;

Expression constant(unsigned value) { return {.plus = value}; }
Expression held_in(unsigned reg) { return {Base::Register, reg}; }
Condition is(unsigned reg, unsigned value) { return {held_in(reg), constant(value)}; }
Condition is_not(unsigned reg, unsigned value) { return {held_in(reg), constant(value), Test::Different}; }
Statement when(Condition condition, Statements body) {
  return {.kind = Kind::If, .condition = condition, .body = std::move(body)};
}
Statement as_thread(unsigned thread, Statements body) {
  return when({{Base::Self}, constant(thread)}, std::move(body));
}
void append(Statements& to, const Statements& more) { to.insert(to.end(), more.begin(), more.end()); }

class Generator {
 public:
  explicit Generator(uint64_t seed) : state_(mix(seed, 0)) {}

  Program program() {
    shape();
    const unsigned style = below(100);
    if (style < 22) {
      litmus();
    } else if (style < 36) {
      message_passing();
    } else if (style < 44) {
      lock();
    } else if (style < 58) {
      counters();
    } else if (style < 66) {
      identical_threads();
    } else if (style < 86) {
      phases();
    } else {
      slips_ = 25;
      for (unsigned count = 2 + below(3); count > 0; --count) program_.body.push_back(anything(2));
    }
    if (chance(15)) insert_somewhere(program_.body, anything(1));
    if (chance(25)) host_statements();
    if (uses(program_, Region::Shared) && chance(90)) {
      const Statement clear = store({Region::Shared, held_in(0)}, constant(0));
      Statements clears(kCells, clear);
      for (unsigned cell = 0; cell < kCells; ++cell) clears[cell].address = {Region::Shared, constant(cell), 0, wide_};
      program_.body.insert(program_.body.begin(), {when({{Base::Rank}}, clears), {.kind = Kind::Barrier}});
    }
    const auto updates_data = [](const Statement& s) {
      return (s.kind == Kind::Update || s.kind == Kind::CompareExchange) && s.address.region == Region::Data;
    };
    program_.has_input = chance(15) && uses(program_, Region::Data) && !any_statement(program_, updates_data);
    return program_;
  }

 private:
  // Not <random>: its distributions differ between libraries, and a seed must mean one program everywhere. Calls are
  // kept in separate statements or braced lists, whose order is defined.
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
    if (program_.blocks_per_device == 1) return Scope::System;
    const bool one_block = program_.blocks * program_.launches == 1;
    return one_of({one_block ? Scope::Block : Scope::Device, Scope::Device, Scope::System});
  }
  Spaces spaces() { return masks_ ? one_of({Spaces::All, Spaces::Global, Spaces::Local}) : Spaces::All; }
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
    statement.update = one_of({Update::Add, Update::Add, Update::Exchange, Update::Or, Update::UMax});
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
    if (!program_.on_device || chance(75)) return statement;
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

  void litmus() {
    const unsigned roles = chance(15) ? 1 : program_.thread_count();
    const bool fences = chance(40);
    for (unsigned thread = 0; thread < roles; ++thread) {
      Statements body;
      const unsigned count = program_.thread_count() == 2 ? 2 + below(2) : 1 + below(2);
      for (unsigned at = 0; at < count; ++at) {
        if (at > 0 && fences && chance(75)) body.push_back(fence({Order::SeqCst, Order::SeqCst, Order::AcqRel}));
        Statement access = atomic_access(at);
        // The shapes that tell memory models apart go round the locations.
        if (chance(70)) access.address.cell = constant((thread + at) % 2);
        body.push_back(at > 0 && chance(12) ? when(is(at - 1, below(2)), {access}) : access);
      }
      append(program_.body, roles == 1 ? body : Statements{as_thread(thread, body)});
    }
  }

  // The access itself synchronises, or is relaxed beside a fence.
  Statements synchronising(Statement access, Order order) {
    Statement& inner = access.kind == Kind::Spin ? access.body[0] : access;
    const bool by_fence = chance(40);
    inner.mode.order = by_fence || slips() ? Order::Relaxed : atomic({order}).order;
    if (!by_fence) return {access};
    const Statement beside = fence({order, order, Order::AcqRel, Order::SeqCst});
    return order == Order::Release ? Statements{beside, access} : Statements{access, beside};
  }

  Statements signal(unsigned cell) {
    Statement set = store({flags_, constant(cell)}, constant(1), {.scope = scope()});
    if (chance(30)) set.kind = Kind::Update;
    Statements statements = synchronising(set, Order::Release);
    if (chance(15)) statements.push_back(store(set.address, constant(2), atomic({Order::Relaxed})));
    return statements;
  }

  void message_passing() {
    const unsigned count = std::min(program_.thread_count(), 3U);
    const unsigned first = below(program_.thread_count());
    const bool relays = count == 3 && chance(35);
    for (unsigned stage = 0; stage < count; ++stage) {
      Statements work;
      if (stage > 0) work.push_back(load(1, datum(constant(0))));
      if (stage > 0 && chance(30)) work.push_back({.kind = Kind::Assert, .condition = is_not(1, 0)});
      if (stage + 1 < count) {
        const Address target = datum(constant(0));
        work.push_back(store(target, constant(stage + 1)));
        append(work, signal(stage));
      } else if (data_ == Region::Heap && chance(40)) {
        work.push_back({.kind = Kind::Free});
      }
      if (relays && stage == 1) {
        work = {update(0, {flags_, constant(0)})};
        work[0].kind = Kind::Update;
        work[0].mode.weak = false;
        work[0].update = Update::Add;
        work[0].value = held_in(2);
      } else if (stage > 0) {
        const Statement poll = load(0, {flags_, constant(relays ? 0 : stage - 1)}, {.scope = scope()});
        Statements waits = synchronising(chance(50) ? spin(poll, is(0, 0)) : poll, Order::Acquire);
        waits.push_back(when(is_not(0, 0), work));
        work = waits;
      }
      program_.body.push_back(as_thread((first + stage) % program_.thread_count(), work));
    }
  }

  Statements critical_section() {
    const Address counter = datum(constant(0));
    Statements section{load(1, counter), store(counter, {Base::Register, 1, 1})};
    if (chance(25)) section.push_back({.kind = Kind::Assert, .condition = is_not(1, 1 + below(4))});
    return section;
  }

  void lock() {
    const Address word{flags_, constant(0)};
    Statement attempt{.kind = Kind::CompareExchange, .address = word, .value = constant(1), .mode = {.scope = scope()}};
    attempt.flag = true;
    attempt.mode.weak = chance(20);
    if (chance(30)) attempt = {Kind::Update, 0, word, constant(1), {}, {.scope = scope()}, Update::Exchange};
    Statement acquire = chance(75) ? spin(attempt, is_not(0, 0)) : attempt;
    Statements body = synchronising(acquire, Order::Acquire);
    if (acquire.kind == Kind::Spin && chance(20)) {
      body[0].body.insert(body[0].body.begin(), spin(load(0, word, atomic({Order::Relaxed})), is_not(0, 0)));
    }
    Statements section = critical_section();
    if (!slips()) append(section, synchronising(store(word, constant(0), {.scope = scope()}), Order::Release));
    body.push_back(when(is(0, 0), section));
    program_.body = program_.thread_count() > 3
                        ? Statements{when({{Base::Self}, constant(below(4)), Test::Different}, body)}
                        : body;
  }

  // What reductions of counters rest on: every write adds the same. The slips are a second kind of write, a counter
  // that wraps or does not start at 0, and a thread that takes no part.
  void counters() {
    const unsigned count = program_.thread_count();
    Statement add{Kind::Update, 0, {flags_, constant(0)}, constant(one_of({1U, 1U, 1U, 2U})), {}, {Order::Relaxed}};
    add.mode.scope = scope();
    if (chance(8)) std::tie(add.address.size, add.value) = std::pair(1U, constant(128));
    const unsigned step = add.value.plus;
    if (step == 1 && chance(15)) std::tie(add.update, add.value) = std::pair(Update::Inc, constant(count - below(2)));
    if (slips()) add.update = Update::Sub;
    if (slips()) add.value = {Base::Self, 0, 1};
    Statements& body = program_.body;
    const unsigned style = below(10);
    if (style < 3) {
      ticket_lock(add, step);
    } else if (style < 7) {
      body = {store(datum({Base::Self}), constant(1))};
      append(body, synchronising(add, Order::Release));
      Statements reads{load(1, datum(chance(50) ? constant(below(count)) : Expression{Base::Self, 0, 1, count}))};
      style < 5 ? wait_for_all(add, step * count, reads) : act_if_last(step * (count - 1), reads);
    } else if (style < 9) {
      body = {add, store(datum({Base::Register, 0, below(2), chance(50) ? kCells : 0}), value())};
    } else {
      const Statement swap{Kind::CompareExchange, 1, add.address, {Base::Register, 0, 1}, {{}, held_in(0)}, updating()};
      body = {{.kind = Kind::Spin,
               .condition = {held_in(0), held_in(1), Test::Different},
               .body = {load(0, add.address, atomic({Order::Relaxed})), swap}}};
    }
    if (chance(20)) body.push_back({.kind = Kind::Assert, .condition = is_not(0, step * below(count + 2))});
    if (count == 2 && chance(15)) body.insert(body.begin() + below(body.size() + 1), add);
    if (chance(8)) body.push_back(when(condition(), {store(add.address, constant(0), writing())}));
    if (chance(10)) body = {when(condition(), body)};
    if (flags_ != Region::Shared && chance(10)) program_.before.push_back(store(add.address, constant(step)));
  }

  void ticket_lock(const Statement& take, unsigned step) {
    const Address serving{flags_, constant(1), 0, take.address.size};
    const Statement poll = load(1, serving, {.scope = scope()});
    Statement pass = store(serving, {Base::Register, 0, step}, {.scope = scope()});
    if (chance(40)) pass = {Kind::Update, 1, serving, constant(step), {}, pass.mode};
    program_.body = {take};
    append(program_.body, synchronising(spin(poll, {held_in(1), held_in(0), Test::Different}), Order::Acquire));
    append(program_.body, critical_section());
    append(program_.body, synchronising(pass, Order::Release));
  }

  void wait_for_all(const Statement& add, unsigned total, const Statements& then) {
    const Expression goal = constant(slips() ? total - 1 : total);
    const Statement poll = load(1, add.address, {.scope = scope()});
    append(program_.body,
           synchronising(spin(poll, {held_in(1), goal, one_of({Test::Less, Test::Different})}), Order::Acquire));
    append(program_.body, then);
  }

  void act_if_last(unsigned ticket, Statements then) {
    if (!slips()) then.insert(then.begin(), fence({Order::Acquire, Order::SeqCst}));
    program_.body.push_back(when(is(0, slips() ? ticket - 1 : ticket), then));
  }

  // What the reduction of symmetry rests on, with an assertion that only some orders of the threads break.
  void identical_threads() {
    is_anonymous_ = chance(85);
    program_.records = chance(30);
    Statements& body = program_.body;
    body = {chance(70) ? update(0, flag()) : atomic_access(0)};
    if (chance(40)) body.push_back(chance(50) ? barrier() : fence({Order::AcqRel, Order::SeqCst}));
    const Statement second = chance(60) ? atomic_access(1) : anything(1);
    body.push_back(chance(40) ? when(condition(), {second}) : second);
    if (chance(25)) body.push_back(when(is(0, below(3)), {owned_access(0, chance(70))}));
    if (chance(60)) body.push_back(when(is(0, below(3)), {{.kind = Kind::Assert, .condition = is_not(1, below(4))}}));
  }

  // Each thread owns a cell in each phase: its own, or that of a neighbour in its block.
  Statement owned_access(unsigned shift, bool writes) {
    const bool by_rank = data_ == Region::Shared || program_.blocks * program_.launches == 1;
    Expression cell{by_rank ? Base::Rank : Base::Self, 0, shift, by_rank ? program_.threads : kCells};
    if (!by_rank && program_.on_device && !slips()) cell.plus = 0;
    if (slips()) cell = {one_of({Base::Zero, Base::Register, Base::Rank}), 0, below(2), chance(80) ? kCells : 0};
    if (slips()) cell.times = one_of({2U, 3U, UINT32_MAX});
    const Address address = datum(cell);
    return writes ? store(address, value()) : load(below(2), address);
  }

  void phases() {
    Statements& body = program_.body;
    if (program_.blocks * program_.launches == 1 && chance(25)) program_.threads = kCells;
    for (unsigned phase = 0, count = 2 + below(2); phase < count; ++phase) {
      if (phase > 0 && !slips()) body.push_back(slips() ? when(condition(), {barrier()}) : barrier());
      const unsigned shift = below(2);
      if (phase > 0) body.push_back(owned_access(shift, false));
      if (phase == 0 || chance(60)) body.push_back(owned_access(shift, true));
      if (chance(20)) body.back() = when(condition(), {body.back()});
      if (chance(20)) body.push_back(atomic_access(0));
      if (chance(program_.allow_early_exit ? 25 : 4)) body.push_back(when(condition(), {{.kind = Kind::Exit}}));
    }
    if (chance(20)) {
      body.push_back(barrier());
      const Expression count = slips() ? Expression{one_of({Base::Rank, Base::Register}), 0, 1, 3} : constant(2);
      body = {{.kind = Kind::Repeat, .value = count, .body = body}};
    }
  }

  void host_statements() {
    if (flags_ == Region::Shared) flags_ = Region::Flags;
    if (data_ == Region::Shared) data_ = Region::Data;
    const Address first = datum(constant(below(2)));
    if (chance(60)) program_.before.push_back(store(chance(70) ? first : flag(), constant(below(3))));
    if (chance(20)) program_.before.push_back({.kind = Kind::Unknown, .reg = 2, .value = constant(1)});
    if (chance(25)) program_.during.push_back(atomic_access(0));
    if (chance(50)) program_.after.push_back(load(0, first));
    if (data_ == Region::Heap) (slips() ? program_.during : program_.after).push_back({.kind = Kind::Free});
  }

  uint64_t state_;
  Program program_;
  unsigned slips_ = 0;  // in percent
  unsigned wide_ = 4;   // 8: accesses of all sizes
  bool masks_ = false;
  bool is_anonymous_ = false;  // threads do not ask who they are
  bool mostly_seq_cst_ = false;
  Region flags_ = Region::Flags;
  Region data_ = Region::Data;
};

}  // namespace

Program generate(uint64_t seed) { return Generator(seed).program(); }

}  // namespace gpubmc::fuzz
