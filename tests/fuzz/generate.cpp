// Statements picked wholly at random nearly always race, and then say little about `verified`. So most programs start
// from an idiom that is correct, and a few slips and stray statements are mixed in.
#include <functional>
#include <utility>

#include "tests/fuzz/protocols.hpp"

namespace gpubmc::fuzz {
namespace {

class Generator : Protocols {
 public:
  explicit Generator(uint64_t seed) : Protocols(seed) {}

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
