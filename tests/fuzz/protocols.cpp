#include "tests/fuzz/protocols.hpp"

#include <utility>

namespace gpubmc::fuzz {

// The access itself synchronises, or is relaxed beside a fence.
Statements Protocols::synchronising(Statement access, Order order) {
  Statement& inner = access.kind == Kind::Spin ? access.body[0] : access;
  const bool by_fence = chance(40);
  inner.mode.order = by_fence || slips() ? Order::Relaxed : atomic({order}).order;
  if (!by_fence) return {access};
  const Statement beside = fence({order, order, Order::AcqRel, Order::SeqCst});
  return order == Order::Release ? Statements{beside, access} : Statements{access, beside};
}

Statement Protocols::own_input(unsigned reg) {
  wants_input_ = true;
  if (data_ == Region::Data) data_ = Region::Heap;
  return load(reg, {Region::Data, {Base::Self, 0, 0, slips() ? 1 : kCells}});
}

Statements Protocols::critical_section(Expression cell) {
  const Address counter = datum(cell);
  Statements section{load(1, counter), store(counter, {Base::Register, 1, 1})};
  if (chance(20)) section[1] = when(condition(), {section[1]});
  if (chance(25)) section.push_back({.kind = Kind::Assert, .condition = is_not(1, 1 + below(4))});
  return section;
}

// The slips are a second release, a stray write to the lock, and a release of the wrong lock.
void Protocols::lock() {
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
  if (chance(30)) std::tie(release.kind, release.reg, release.update) = std::tuple(Kind::Update, 1U, Update::Exchange);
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
  program_.body =
      program_.thread_count() > 3 ? Statements{when({{Base::Self}, constant(below(4)), Test::Different}, body)} : body;
}

// What reductions of counters rest on: every write adds the same. The slips are a second kind of write, a counter
// that wraps or does not start at 0, and a thread that takes no part.
void Protocols::counters() {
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
    body = {
        {.kind = Kind::Spin, .condition = is_work, .body = {add, when(is_work, {store(datum(held_in(0)), value())})}}};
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
void Protocols::retry() {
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

void Protocols::ticket_lock(const Statement& take, unsigned step) {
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
void Protocols::packed_ticket_lock() {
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
void Protocols::counting_lock() {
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

void Protocols::wait_for_all(const Statement& add, unsigned total, const Statements& then) {
  const Expression goal = constant(slips() ? total - 1 : total);
  const Statement poll = load(1, add.address, {.scope = scope()});
  append(program_.body,
         synchronising(spin(poll, {held_in(1), goal, one_of({Test::Less, Test::Different})}), Order::Acquire));
  append(program_.body, then);
}

void Protocols::act_if_last(unsigned ticket, Statements then) {
  if (!slips()) then.insert(then.begin(), fence({Order::Acquire, Order::SeqCst}));
  program_.body.push_back(when(is(0, slips() ? ticket - 1 : ticket), then));
}

// Only the first thread of each block takes part in the protocol. It tells the others through barriers, and perhaps
// through shared memory.
void Protocols::blocks_in_turn() {
  std::tie(program_.blocks, program_.threads) = one_of<std::pair<unsigned, unsigned>>({{2, 2}, {2, 2}, {2, 3}, {3, 2}});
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
    const Statement own = chance(50) ? load(1, datum(constant(0))) : as_thread(below(6), {store(datum(rank), value())});
    body = {own, meet(), first(arrives), meet(), load(0, news), when(is(0, program_.blocks - (slips() ? 2 : 1)), last)};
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

}  // namespace gpubmc::fuzz
