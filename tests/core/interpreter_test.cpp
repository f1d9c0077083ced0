// One thread on the interpreter, with the test in the role of memory.
#include "core/interpreter/interpreter.hpp"

#include <catch2/catch.hpp>
#include <set>

#include "tests/core/program.hpp"

namespace gpubmc::test {
namespace {

struct Stepper : Program {
  Pointer cell = global("cell", 4);
  int64_t fuel = 100'000;

  Interpreter start(const Body& body, Grid grid = {}, uint32_t thread = 0) {
    built = build(function("main", body));
    grid.function = built.entry;
    return {built, grid, ThreadId{thread}, {}};
  }

  // The values that the thread stores, to its end.
  std::vector<uint64_t> stores(Interpreter thread) {
    std::vector<uint64_t> values;
    for (; thread.run(fuel).kind == Action::Kind::Instruction; thread.resume())
      values.push_back(thread.operand(2).bits);
    return values;
  }
};

TEST_CASE_METHOD(Stepper, "a thread knows its place in three dimensions") {
  const Grid grid{.first = ThreadId{1}, .on_device = true, .blocks = {{2, 3, 1}}, .threads = {{4, 2, 2}}};
  const auto report = [&] {
    for (const Position which : {Position::ThreadIndex, Position::BlockIndex}) {
      for (unsigned axis = 0; axis < 3; ++axis) store(cell, position(which, axis));
    }
  };
  CHECK(stores(start(report, grid, 1 + 5 * 16 + 11)) == std::vector<uint64_t>{3, 0, 1, 1, 2, 0});
}

TEST_CASE_METHOD(Stepper, "calls have registers of their own, and return values") {
  const Operand twice =
      function("twice", {32}, [&](const Operands& in) { return_values({compute(Op::Add, in[0], in[0])}); });
  const auto body = [&] {
    const Operand kept = variable(i32(5));
    store(cell, call(twice, call(twice, {kept}, {32}), {32})[0]);
    store(cell, kept);
  };
  CHECK(stores(start(body)) == std::vector<uint64_t>{20, 5});
}

TEST_CASE_METHOD(Stepper, "the moves of an edge happen together") {
  const auto body = [&] {
    const Operand a = variable(i32(1));
    const Operand b = variable(i32(2));
    const CodeBlockId next = new_block();
    jump(next);
    code().functions[0].blocks[0].end.edges[0].moves = {{a, b}, {b, a}};
    continue_in(next);
    store(cell, a);
    store(cell, b);
  };
  CHECK(stores(start(body)) == std::vector<uint64_t>{2, 1});
}

TEST_CASE_METHOD(Stepper, "every iteration and call gives an instruction a new instance") {
  const Operand helper = function("helper", [&] { store(cell, i32(0)); });
  Interpreter thread = start([&] {
    repeat(i32(3), [&](Operand) { repeat(i32(2), [&](Operand) { call(helper); }); });
    call(helper);
  });
  std::set<Instance> instances;
  for (Action action; (action = thread.run(fuel)).kind == Action::Kind::Instruction; thread.resume()) {
    instances.insert(action.instance);
  }
  CHECK(instances.size() == 7);
}

TEST_CASE_METHOD(Stepper, "an update idles only when it writes what it read") {
  Interpreter thread =
      start([&] { while_loop([&] { return compute(Op::Ne, update(Update::Exchange, cell, i32(1)), i32(0)); }); });
  thread.run(fuel);
  const uint64_t old = GENERATE(0, 1, 2);
  thread.resume({old});
  const std::array expected{Action::Kind::Stop, Action::Kind::Idle, Action::Kind::Instruction};
  CHECK(thread.run(fuel).kind == expected[old]);
}

TEST_CASE_METHOD(Stepper, "a spurious failure idles by chance") {
  Interpreter thread = start([&] {
    while_loop([&] {
      return compute(Op::Eq, compare_exchange(cell, i32(0), i32(1), {.order = Order::Relaxed, .weak = true}).succeeded,
                     i1(false));
    });
  });
  const uint64_t old = GENERATE(0, 1);
  thread.run(fuel);
  thread.resume({old}, false);
  const Action idle = thread.run(fuel);
  REQUIRE(idle.kind == Action::Kind::Idle);
  CHECK(idle.idle_accesses == 1);
  CHECK(idle.idle_by_chance == (old == 0));
}

TEST_CASE_METHOD(Stepper, "a guess counts once it decides a branch or an address") {
  const int use = GENERATE(0, 1, 2);
  Interpreter thread = start([&] {
    const Operand derived = compute(Op::Add, load(cell, 32), i32(1));
    if (use == 1) if_then(compute(Op::Eq, derived, i32(3)), nullptr);
    store(use == 2 ? advance(cell, derived) : cell, derived);
  });
  thread.run(fuel);
  thread.resume({7, true});
  thread.run(fuel);
  CHECK(thread.operand(2).guessed);
  CHECK(thread.first_guess().has_value() == (use != 0));
}

TEST_CASE_METHOD(Stepper, "a copy is a snapshot, and running out of fuel loses nothing") {
  Interpreter thread = start([&] { repeat(i32(3), [&](Operand i) { store(cell, i); }); });
  int64_t little = 2;
  CHECK(thread.run(little).kind == Action::Kind::OutOfFuel);
  CHECK(stores(thread) == std::vector<uint64_t>{0, 1, 2});
  CHECK(stores(thread) == std::vector<uint64_t>{0, 1, 2});
}

TEST_CASE_METHOD(Stepper, "endless recursion stops the thread") {
  const Operand recurse = function("recurse", {kObjectWidth}, [&](const Operands& self) { call(self[0], self); });
  CHECK(start([&] { call(recurse, {recurse}); }).run(fuel).kind == Action::Kind::Bound);
}

}  // namespace
}  // namespace gpubmc::test
