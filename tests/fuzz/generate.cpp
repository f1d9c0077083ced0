// Statements picked wholly at random nearly always race, and then say little about `verified`. So most programs start
// from an idiom that is correct, and a few slips and stray statements are mixed in.
#include <functional>
#include <utility>

#include "tests/fuzz/parts.hpp"

namespace gpubmc::fuzz {
namespace {

class Generator : Parts {
 public:
  explicit Generator(uint64_t seed) : Parts(seed) {}

  Program program() {
    shape();
    const unsigned style = below(100);
    if (style < 7) {
      cycle();
    } else if (style < 14) {
      doorway();
    } else if (style < 21) {
      litmus();
    } else if (style < 25) {
      counting_lock();
    } else if (style < 29) {
      message_passing();
    } else if (style < 39) {
      lock();
    } else if (style < 50) {
      counters();
    } else if (style < 55) {
      retry();
    } else if (style < 61) {
      identical_threads();
    } else if (style < 76 && program_.on_device) {
      blocks_in_turn();
    } else if (style < 81) {
      phases();
    } else if (style < 85) {
      publication();
    } else if (style < 89) {
      arithmetic();
    } else if (style < 93) {
      packed_ticket_lock();
    } else {
      slips_ = 25;
      for (unsigned count = 2 + below(3); count > 0; --count) program_.body.push_back(anything(2));
    }
    if (chance(15)) insert_somewhere(program_.body, anything(1));
    if (chance(25)) host_statements();
    for (unsigned count = is_ambient_ ? 1 + below(2) : 0; count > 0; --count) {
      const Statement set{.kind = Kind::SetScope, .mode = {.scope = one_of({Scope::Block, Scope::Device})}};
      insert_somewhere(program_.body, chance(40) ? when(condition(), {set}) : set);
    }
    if (uses(program_, Region::Shared) && chance(90)) {
      const Statement clear = store({Region::Shared, held_in(0)}, constant(0));
      Statements clears(kCells, clear);
      for (unsigned cell = 0; cell < kCells; ++cell) clears[cell].address = {Region::Shared, constant(cell), 0, wide_};
      program_.body.insert(program_.body.begin(), {when({{Base::Rank}}, clears), {.kind = Kind::Barrier}});
    }
    const auto updates_data = [](const Statement& s) {
      return (s.kind == Kind::Update || s.kind == Kind::CompareExchange) && s.address.region == Region::Data;
    };
    program_.has_input = chance(wants_input_ ? 90 : 15) && !program_.is_unbounded && uses(program_, Region::Data) &&
                         !any_statement(program_, updates_data);
    return program_;
  }

 private:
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

  // The shapes that the axioms are about: threads in a ring, each sharing a location with the next. A thread with a
  // single write shares it with both neighbours.
  void cycle() {
    if (program_.thread_count() == 2 && program_.launches == 1 && chance(60)) {
      ++(program_.blocks > 1 ? program_.blocks : program_.threads);
    }
    const unsigned count = program_.thread_count();
    const unsigned fences = one_of({0, 0, 50, 100});
    mostly_seq_cst_ = fences < 100 && chance(70);
    unsigned cell = 0;
    bool must_write = chance(50);
    const bool first_writes = must_write;
    for (unsigned thread = 0; thread < count; ++thread) {
      const bool is_last = thread + 1 == count;
      // Where one thread reads what the one before wrote, release and acquire may do in place of seq_cst.
      const auto access = [&](unsigned reg, bool writes) {
        const Address address{flags_, constant(cell)};
        Statement made = writes ? store(address, constant(thread + 1), writing()) : load(reg, address, reading());
        if (mostly_seq_cst_ && chance(20)) made.mode = {writes ? Order::Release : Order::Acquire, {}, scope()};
        return chance(6) ? update(reg, address) : made;
      };
      const bool is_single = count > 2 && !is_last && chance(20);
      Statements body{access(0, is_single || must_write || chance(25))};
      const bool writes = is_single || (is_last && !first_writes) || chance(50);
      if (!is_single) {
        if (chance(fences)) body.push_back(fence({Order::SeqCst, Order::SeqCst, Order::SeqCst, Order::AcqRel}));
        cell = is_last ? 0 : cell + (chance(90) ? 1 : 0);
        body.push_back(access(1, writes));
      }
      must_write = !writes;
      program_.body.push_back(as_thread(thread, body));
    }
  }

  // Each thread raises its flag, fences, and goes in unless it sees another's. Only the order of the fences keeps two
  // from going in.
  void doorway() {
    const unsigned count = std::min(program_.thread_count(), 3U);
    const bool counts = chance(30);
    const bool enters_by_count = chance(85);
    for (unsigned thread = 0; thread < count; ++thread) {
      const AccessMode relaxed = atomic({Order::Relaxed});
      Statements body{store({flags_, constant(thread)}, constant(1), relaxed)};
      if (counts) body[0].kind = Kind::Update;
      if (!slips()) body.push_back(fence({Order::SeqCst}));
      Statements inside{store(datum(constant(0)), value())};
      if (enters_by_count) {
        inside.push_back({Kind::Update, 1, {flags_, constant(kCells - 1)}, constant(1), {}, relaxed});
        inside.push_back({.kind = Kind::Assert, .condition = is(1, 0)});
      }
      for (unsigned other = 0; other < count; ++other) {
        if (other != thread && !slips()) inside = {load(0, {flags_, constant(other)}, relaxed), when(is(0, 0), inside)};
      }
      append(body, inside);
      if (slips()) std::swap(body[0], body[1]);
      if (chance(25))
        append(body,
               synchronising(store({flags_, constant(thread)}, constant(chance(50) ? 0 : 2), relaxed), Order::Release));
      program_.body.push_back(as_thread(thread, body));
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

  // A pointer passes through memory.
  void publication() {
    data_ = Region::Heap;
    Statements writer{{.kind = Kind::Allocate}, store(datum(constant(0)), value())};
    append(writer, synchronising({.kind = Kind::Publish, .mode = {.scope = scope()}}, Order::Release));
    const Statement fetch{.kind = Kind::Fetch, .mode = {.scope = scope()}};
    Statements reader = synchronising(chance(30) ? spin(fetch, is(0, 0)) : fetch, Order::Acquire);
    Statements use{load(1, datum(constant(0)))};
    if (chance(30)) use.push_back({.kind = Kind::Free});
    append(reader, slips() ? use : Statements{when(is(0, 1), use)});
    const Condition writes{{Base::Self}, constant(below(2)), one_of({Test::Equal, Test::Different})};
    program_.body = {{.kind = Kind::If, .condition = writes, .body = writer, .otherwise = reader}};
  }

  // What the simplification of terms claims about values, in addresses, branches and results.
  void arithmetic() {
    Statements& body = program_.body;
    program_.records = true;
    Statements work{{.kind = Kind::Unknown, .value = constant(1 + below(3))}};
    if (chance(50)) work.push_back({.kind = Kind::Unknown, .reg = 1, .value = constant(1)});
    for (unsigned from = 0, count = 2 + below(4); count > 0; --count) {
      const unsigned reg = below(kRegisters);
      const Statement step = computation(reg, std::exchange(from, reg));
      work.push_back(chance(15) ? when(condition(), {step}) : step);
    }
    const Expression cell{Base::Register, work.back().reg, 0, chance(70) ? kCells : 0};
    work.push_back(store(datum(cell), value()));
    if (chance(50)) work.push_back(load(2, datum({Base::Register, below(kRegisters), 0, kCells})));
    body = {as_thread(0, work)};
    if (chance(50)) body.push_back(as_thread(1, {load(0, datum(constant(below(kCells))))}));
  }

  Statement own_input(unsigned reg) {
    wants_input_ = true;
    if (data_ == Region::Data) data_ = Region::Heap;
    return load(reg, {Region::Data, {Base::Self, 0, 0, slips() ? 1 : kCells}});
  }

  Statements critical_section(Expression cell = constant(0)) {
    const Address counter = datum(cell);
    Statements section{load(1, counter), store(counter, {Base::Register, 1, 1})};
    if (chance(20)) section[1] = when(condition(), {section[1]});
    if (chance(25)) section.push_back({.kind = Kind::Assert, .condition = is_not(1, 1 + below(4))});
    return section;
  }

  // The slips are a second release, a stray write to the lock, and a release of the wrong lock.
  void lock() {
    // One of two locks, by an input, an unknown or the thread's id.
    const bool is_chosen = chance(25);
    const Expression which =
        is_chosen ? Expression{one_of({Base::Register, Base::Register, Base::Self}), 2, 0, 2} : constant(0);
    const Address word{flags_, which};
    Statement attempt{.kind = Kind::CompareExchange, .address = word, .value = constant(1), .mode = {.scope = scope()}};
    attempt.flag = true;
    attempt.mode.weak = chance(20);
    if (chance(30)) attempt = {Kind::Update, 0, word, constant(1), {}, {.scope = scope()}, Update::Exchange};
    // The lock holds its owner, who checks that it still does.
    const bool is_owned = attempt.kind == Kind::CompareExchange && chance(30);
    const Expression owner{Base::Self, 0, 1, slips() ? 2U : 0U};
    if (is_owned) attempt.value = owner;
    Statement acquire = chance(75) ? spin(attempt, is_not(0, 0)) : attempt;
    Statements body = synchronising(acquire, Order::Acquire);
    if (acquire.kind == Kind::Spin && chance(20)) {
      body[0].body.insert(body[0].body.begin(), spin(load(0, word, atomic({Order::Relaxed})), is_not(0, 0)));
    }
    Statements section = critical_section(chance(85) ? which : constant(0));
    Statement release = store(slips() ? flag() : word, constant(0), {.scope = scope()});
    if (chance(30))
      std::tie(release.kind, release.reg, release.update) = std::tuple(Kind::Update, 1U, Update::Exchange);
    if (!slips()) append(section, synchronising(release, Order::Release));
    if (is_owned && release.kind == Kind::Update) {
      const Condition is_own{held_in(1), slips() ? constant(1) : owner};
      section.push_back({.kind = Kind::Assert, .condition = is_own});
    }
    body.push_back(when(is(0, 0), section));
    if (slips() || chance(6)) append(body, synchronising(release, Order::Release));
    if (program_.thread_count() == 2 && chance(40)) append(body, Statements(body));
    if (is_chosen && chance(50))
      body.insert(body.begin(), {.kind = Kind::Unknown, .reg = 2, .value = constant(1)});
    else if (is_chosen || chance(15))
      body.insert(body.begin(), own_input(2));
    if (flags_ != Region::Shared && chance(15))
      program_.before.push_back(store({flags_, constant(0)}, constant(slips())));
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
    if (slips() || chance(10)) add.value = {Base::Self, 0, one_of({0U, 1U, 1U, UINT32_MAX})};
    Statements& body = program_.body;
    const unsigned style = below(10);
    if (style < 3 || chance(15)) {
      ticket_lock(add, step);
    } else if (style < 7) {
      body = {store(datum({Base::Self}), constant(1))};
      append(body, synchronising(add, Order::Release));
      Statements reads{load(1, datum(chance(50) ? constant(below(count)) : Expression{Base::Self, 0, 1, count}))};
      style < 5 ? wait_for_all(add, step * count, reads) : act_if_last(step * (count - 1), reads);
      if (style < 5 && count < 4 && chance(50)) {
        append(body, synchronising(add, Order::Release));
        const Statements writes{store(datum({Base::Self}), constant(2))};
        chance(50) ? wait_for_all(add, 2 * step * count, writes) : act_if_last(step * (2 * count - 1), writes);
      }
    } else if (style == 7 && add.update == Update::Add && add.address.size == 4) {
      // With its reductions off, SMT takes minutes over four threads that draw more than twice each.
      const Condition is_work{held_in(0), constant(step * (1 + below(count < 4 ? 3 : 1))), Test::Less};
      body = {{.kind = Kind::Spin,
               .condition = is_work,
               .body = {add, when(is_work, {store(datum(held_in(0)), value())})}}};
    } else {
      body = {add, store(datum({Base::Register, 0, below(2), chance(50) ? kCells : 0}), value())};
    }
    if (chance(20)) body.push_back({.kind = Kind::Assert, .condition = is_not(0, step * below(count + 2))});
    if (count == 2 && chance(15)) body.insert(body.begin() + below(body.size() + 1), add);
    if (chance(8)) body.push_back(when(condition(), {store(add.address, constant(0), writing())}));
    if (chance(10)) body = {when(condition(), body)};
    if (flags_ != Region::Shared && chance(10)) program_.before.push_back(store(add.address, constant(step)));
  }

  // An update that is built from a compare-exchange, and what may rest on the value that it replaced.
  void retry() {
    const Address word{flags_, constant(0)};
    const Statement look = load(0, word, atomic({Order::Relaxed}));
    const Expression next{Base::Register, 0, 1, slips() ? 2U : 0U, one_of({1U, 1U, 1U, 2U})};
    const Statement swap{Kind::CompareExchange, 1, word, next, {{}, held_in(0)}, updating()};
    const Condition has_failed{held_in(0), held_in(1), Test::Different};
    Statements& body = program_.body;
    body = {{.kind = Kind::Spin, .condition = has_failed, .body = {look, swap}}};
    if (chance(60)) {
      // A failed try hands what it found to the next.
      const auto copy = [](unsigned to, unsigned from) {
        return Statement{.kind = Kind::Compute, .reg = to, .condition = {held_in(from)}};
      };
      const Condition goes_on{held_in(0), held_in(1), slips() ? Test::Less : Test::Different};
      body = {chance(70) ? look : copy(0, 1),
              copy(1, 0),
              {.kind = Kind::Spin, .condition = goes_on, .body = {copy(0, 1), swap}}};
    }
    if (slips()) body = {look, swap};
    if (chance(60)) body.push_back(store(datum({Base::Register, 0, 0, kCells}), value()));
    if (chance(30)) body.push_back({.kind = Kind::Assert, .condition = is_not(0, below(8))});
  }

  void ticket_lock(const Statement& take, unsigned step) {
    const Address serving{flags_, constant(1), 0, take.address.size};
    const Statement poll = load(1, serving, {.scope = scope()});
    Statement pass = store(serving, {Base::Register, 0, step}, {.scope = scope()});
    if (chance(40)) pass = {Kind::Update, 1, serving, constant(step), {}, pass.mode};
    program_.body = {take};
    // What the reduction of values rests on: each write is enabled by the one before.
    if (chance(35)) {
      const Expression turn{Base::Self, 0, slips() ? 1U : 0U, chance(15) ? program_.thread_count() - 1 : 0, step};
      program_.body = {{.kind = Kind::Compute, .value = constant(0), .condition = {turn}}};
    }
    const Condition is_early{held_in(1), held_in(0), slips() ? Test::Less : Test::Different};
    const bool waits = chance(80);
    append(program_.body, synchronising(waits ? spin(poll, is_early) : poll, Order::Acquire));
    if (!waits) program_.body.push_back(when(is_early, {{.kind = Kind::Exit}}));
    append(program_.body, critical_section());
    if (chance(15)) pass = {Kind::CompareExchange, 1, serving, {Base::Register, 0, step}, {{}, held_in(0)}, pass.mode};
    if (pass.kind == Kind::Store && chance(50)) {
      program_.body.push_back(load(1, serving, atomic({Order::Relaxed})));
      pass.value.reg = 1;
    }
    append(program_.body, synchronising(pass, Order::Release));
  }

  // Both counters are fields of one word. The narrow ones carry.
  void packed_ticket_lock() {
    const unsigned bits = one_of({1U, 2U, 3U, 12U, 16U, 16U, 24U});
    const bool serves_low = chance(60);
    const auto field = [&](unsigned reg, bool is_low) {
      const unsigned width = slips() ? bits + 1 : bits;
      return Statement{.kind = Kind::Compute,
                       .reg = reg,
                       .value = constant(is_low ? (1U << width) - 1 : width),
                       .condition = {held_in(reg)},
                       .op = is_low ? Op::And : Op::LShr};
    };
    Statement take{Kind::Update, 0, {flags_, constant(0)}, {}, {}, {.order = Order::Relaxed, .scope = scope()}};
    Statement pass = take;
    take.value = constant(serves_low ? 1U << bits : 1);
    pass.value = constant(serves_low ? 1 : 1U << bits);
    Statement poll = load(1, take.address, atomic({Order::Acquire}));
    if (slips()) poll.mode.order = Order::Relaxed;
    const Condition is_early{held_in(1), held_in(0), slips() ? Test::Less : Test::Different};
    program_.body = {
        take, field(0, !serves_low), {.kind = Kind::Spin, .condition = is_early, .body = {poll, field(1, serves_low)}}};
    append(program_.body, critical_section());
    pass.reg = 2;
    append(program_.body, synchronising(pass, Order::Release));
    const unsigned count = program_.thread_count();
    if (chance(15)) program_.body.push_back({.kind = Kind::Assert, .condition = is_not(2, count << bits | below(3))});
    if (chance(bits < 3 ? 60 : 10))
      append(program_.body, {poll, field(1, false), {.kind = Kind::Assert, .condition = is_not(1, count + 1)}});
  }

  // The lock is the lowest bit of a count. Some programs then look at more of the count, also by way of another word.
  void counting_lock() {
    const auto low_bits = [&](unsigned reg, unsigned mask) {
      return Statement{
          .kind = Kind::Compute, .reg = reg, .value = constant(mask), .condition = {held_in(reg)}, .op = Op::And};
    };
    const Statement take{Kind::Update, 0, {flags_, constant(0)}, constant(1), {}, atomic({Order::Acquire}), Update::Or};
    const Statement pass{Kind::Update, 2,
                         take.address, constant(slips() ? 2 : one_of({1U, 1U, 3U})),
                         {},           {.order = Order::Relaxed, .scope = scope()}};
    program_.body = {{.kind = Kind::Spin, .condition = is_not(0, 0), .body = {take, low_bits(0, slips() ? 3 : 1)}}};
    append(program_.body, critical_section());
    append(program_.body, synchronising(pass, Order::Release));
    if (chance(60)) return;
    const Address copy{flags_, constant(1)};
    if (chance(50)) append(program_.body, {store(copy, held_in(2), pass.mode), load(2, copy, pass.mode)});
    append(program_.body,
           {low_bits(2, one_of({1U, 3U, 7U})), {.kind = Kind::Assert, .condition = is_not(2, 2 + below(4))}});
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

  // Only the first thread of each block takes part in the protocol. It tells the others through barriers, and perhaps
  // through shared memory.
  void blocks_in_turn() {
    std::tie(program_.blocks, program_.threads) =
        one_of<std::pair<unsigned, unsigned>>({{2, 2}, {2, 2}, {2, 3}, {3, 2}});
    program_.launches = 1;
    program_.records = false;
    flags_ = Region::Flags;
    data_ = Region::Data;
    const auto first = [](Statements body) { return when({{Base::Rank}}, std::move(body)); };
    const auto meet = [&] { return slips() ? Statement{.kind = Kind::Compute} : Statement{.kind = Kind::Barrier}; };
    const Address word{flags_, constant(0)};
    const Address news{Region::Shared, constant(0)};
    const Statement add{Kind::Update, 0, word, constant(1), {}, {.scope = scope()}};
    const Expression rank{Base::Rank, 0, 0, slips() ? 1U : 0U};
    Statements& body = program_.body;
    if (chance(30)) {
      Statements arrives = synchronising(add, Order::Release);
      if (!slips()) arrives.push_back(fence({Order::Acquire, Order::SeqCst}));
      arrives.push_back(store(news, held_in(0)));
      Statements last{store(datum(rank), value())};
      if (chance(50)) append(last, {meet(), load(1, datum({Base::Rank, 0, 1, program_.threads}))});
      if (chance(30)) last.push_back(first({store(word, constant(0), writing())}));
      const Statement own =
          chance(50) ? load(1, datum(constant(0))) : as_thread(below(6), {store(datum(rank), value())});
      body = {own,    meet(),        first(arrives),
              meet(), load(0, news), when(is(0, program_.blocks - (slips() ? 2 : 1)), last)};
      return;
    }
    Statement attempt{.kind = Kind::CompareExchange, .address = word, .value = constant(1), .mode = {.scope = scope()}};
    attempt.flag = true;
    Statement release = store(word, constant(0), {.scope = scope()});
    // The whole block may spin, in which case it hears by a vote or through shared memory.
    const unsigned style = below(4);
    if (style == 0) {
      body = {first(synchronising(spin(attempt, is_not(0, 0)), Order::Acquire)), meet()};
    } else if (style == 1) {
      Statements tries = synchronising(attempt, Order::Acquire);
      tries.push_back(store(news, held_in(0)));
      body = {{.kind = Kind::Spin, .condition = is_not(0, 0), .body = {meet(), first(tries), meet(), load(0, news)}}};
    } else {
      Statements tries = synchronising(style == 2 ? attempt : load(0, word, {.scope = scope()}), Order::Acquire);
      if (style == 3) {
        tries.push_back({.kind = Kind::Compute, .value = {Base::Self}, .condition = {held_in(0)}, .op = Op::Sub});
        release.value = {Base::Self, 0, slips() ? 1 : program_.threads};
      }
      const Statement vote{.kind = Kind::Count, .reg = 1, .value = held_in(0), .flag = chance(30)};
      body = {{.kind = Kind::Spin, .condition = is_not(1, 0), .body = {first(tries), vote}}};
      if (vote.flag) body.push_back(meet());
    }
    // State that settles only after some iterations.
    if (style != 0 && chance(20)) {
      body[0].body.push_back({.kind = Kind::Compute, .reg = 2, .condition = {{Base::Register, 2, 1, 32, 2}}});
      body[0].body.push_back({.kind = Kind::Assert, .condition = is_not(2, chance(50) ? 31 : 30)});
    }
    body.push_back(store(datum(rank), value()));
    if (chance(40)) append(body, {meet(), load(1, datum({Base::Rank, 0, 1, program_.threads}))});
    append(body, {meet(), first(synchronising(release, Order::Release))});
  }

  // What the reduction of symmetry rests on, with an assertion that only some orders of the threads break.
  void identical_threads() {
    is_anonymous_ = chance(85);
    program_.records = chance(30);
    Statements& body = program_.body;
    body = {chance(70) ? update(0, flag()) : atomic_access(0)};
    if (chance(20)) body.insert(body.begin(), own_input(2));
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

  bool wants_input_ = false;
};

}  // namespace

Program generate(uint64_t seed) {
  Program program = Generator(seed).program();
  if (!program.on_device) return program;
  // Variants of the instructions come from a stream of their own.
  uint64_t random = mix(seed, 2);
  const uint64_t variant = (random = mix(random, 0)) % 12;
  program.flips_alignment = variant < 2;
  const std::function<void(Statements&)> vary = [&](Statements& statements) {
    for (Statement& s : statements) {
      const bool is_chosen = (random = mix(random, 0)) % 4 != 0;
      const bool is_atomic_access = s.kind <= Kind::CompareExchange && is_atomic(s.mode.order);
      s.mode.is_non_coherent = variant == 2 && is_chosen && s.kind == Kind::Load && !is_atomic(s.mode.order) &&
                               s.address.region != Region::Stack;
      s.mode.stays_in_space =
          (variant == 3 || variant == 4) && is_chosen && is_atomic_access && s.mode.order != Order::SeqCst;
      vary(s.body);
      vary(s.otherwise);
    }
  };
  vary(program.body);
  return program;
}

}  // namespace gpubmc::fuzz
