// Barriers and spin loops: when they let threads go on, and what it amounts to when they do not.
#include "core/model/final_states.hpp"

#include <catch2/catch.hpp>

#include "tests/core/graph.hpp"
#include "tests/core/program.hpp"

namespace gpubmc::test {
namespace {

struct Waiting : Program {
  Pointer flag = global("flag", 4);
  Body barrier = [&] { block_barrier(); };
};

TEST_CASE_METHOD(Waiting, "a barrier diverges when a block-mate has exited, unless that is allowed") {
  CHECK(run_kernel(1, 2, [&] { if_then(is_lane(0), barrier); }) == "barrier-divergence");
  CHECK(result.findings[0].threads == std::vector{ThreadId{1}, ThreadId{2}});
  options.allow_early_exit = true;
  CHECK(run() == "none");
  CHECK(state(1).ending == Ending::Exited);
}

TEST_CASE_METHOD(Waiting, "a barrier orders nothing that an exited thread did") {
  options.allow_early_exit = true;
  const auto read = [&] {
    block_barrier();
    load(flag, 32);
  };
  CHECK(run_kernel(1, 2, [&] { if_then(is_lane(0), [&] { store(flag, i32(1)); }, read); }) == "data-race");
}

TEST_CASE_METHOD(Waiting, "a block's barrier is matched by site, call and iteration") {
  options.allow_early_exit = GENERATE(false, true);
  const Body helper = [&, callee = function("helper", barrier)] { call(callee); };
  Body body;
  SECTION("site") {
    body = [&] { if_then(is_lane(0), barrier, barrier); };
  }
  SECTION("call") {
    body = [&] { if_then(is_lane(0), helper, helper); };
  }
  SECTION("iteration") {
    body = [&] { repeat(i32(2), [&](Operand i) { if_then(compute(Op::Eq, i, lane()), barrier); }); };
  }
  CHECK(run_kernel(1, 2, body) == "barrier-divergence");
}

TEST_CASE_METHOD(Waiting, "blocks need not agree on their barriers") {
  CHECK(run_kernel(2, 2, [&] { if_then(compute(Op::Eq, position(Position::BlockIndex), i32(1)), barrier); }) == "none");
}

TEST_CASE_METHOD(Waiting, "a warp's barrier is matched by mask, not by site") {
  const uint32_t other = GENERATE(0b011, 0b111);
  CHECK(run_kernel(1, 3, [&] {
          if_then(is_lane(2), [&] { return_values(); });
          if_then(is_lane(0), [&] { warp_barrier(i32(0b011)); }, [&] { warp_barrier(i32(other)); });
        }) == (other == 0b011 ? "none" : "barrier-divergence"));
}

TEST_CASE_METHOD(Waiting, "a warp's barrier excuses lanes that have exited or do not exist") {
  CHECK(run_kernel(1, 2, [&] { if_then(is_lane(0), [&] { warp_barrier(i32(0xffffffff)); }); }) == "none");
  CHECK(state(1).ending == Ending::Exited);
}

TEST_CASE_METHOD(Waiting, "a counted barrier needs its count") {
  const uint32_t count = GENERATE(2, 3);
  CHECK(run_kernel(2, 1, [&] { counted_barrier(flag, i32(count)); }) == (count == 2 ? "none" : "barrier-divergence"));
}

TEST_CASE_METHOD(Waiting, "barriers hand out counts, ballots, neighbours' values and one winner") {
  CHECK(run_kernel(1, 4, [&] {
          const Operand odd = compute(Op::And, lane(), i32(1));
          assert_equal(exchange(Participants::Block, i32(0), Exchange::Count, odd), i32(2));
          assert_equal(exchange(Participants::Warp, i32(15), Exchange::Ballot, odd), i32(0b1010));
          const Operand neighbour = compute(Op::Xor, lane(), i32(1));
          assert_equal(exchange(Participants::Warp, i32(15), Exchange::Shuffle, lane(), neighbour), neighbour);
          const Operand won = resize(exchange(Participants::Block, i32(0), Exchange::Elect, i32(0)), 32);
          assert_equal(exchange(Participants::Block, i32(0), Exchange::Count, won), i32(1));
        }) == "none");
  CHECK(state(4).ending == Ending::Exited);
}

TEST_CASE_METHOD(Waiting, "waiting for a thread that was stopped is neither divergence nor hang") {
  const auto reason = GENERATE(Terminator::Kind::Assume, Terminator::Kind::Assertion);
  const Body spin = [&] { wait_for(flag, Order::Relaxed); };
  const Body& wait = GENERATE(true, false) ? barrier : spin;
  options.all_findings = true;
  CHECK(run_kernel(1, 2, [&] { if_then(is_lane(0), wait, [&] { stop(reason); }); }) ==
        (reason == Terminator::Kind::Assume ? "none" : "assertion"));
}

TEST_CASE_METHOD(Waiting, "a spin loop hangs only if nobody ends it") {
  const uint32_t value = GENERATE(0, 1);
  CHECK(run_kernel(1, 2, [&] {
          if_then(
              is_lane(0), [&] { wait_for(flag, Order::Relaxed); }, [&] { store(flag, i32(value), {Order::Relaxed}); });
        }) == (value == 0 ? "hang" : "none"));
}

TEST_CASE_METHOD(Waiting, "threads that rewrite a held lock hang") {
  CHECK(run_kernel(1, 3, [&] {
          while_loop([&] { return compute(Op::Ne, update(Update::Exchange, flag, i32(1)), i32(0)); });
        }) == "hang");
}

TEST_CASE_METHOD(Waiting, "block-mates at a barrier are part of a hang, not a divergence") {
  options.all_findings = true;
  CHECK(run_kernel(1, 2, [&] {
          if_then(is_lane(1), [&] { wait_for(flag, Order::Relaxed); });
          block_barrier();
        }) == "hang");
  CHECK(result.findings[0].threads[0] == ThreadId{2});
}

TEST_CASE("a spinning thread is stuck only on the last write, and not by chance") {
  Graph g;
  const ThreadId writer = g.thread(0);
  const ThreadId spinner = g.thread(1);
  const EventId last = g.write(writer, kX, {Order::Relaxed});
  const bool stale = GENERATE(false, true);
  ThreadState& state = g.execution.threads[spinner];
  state.ending = Ending::Spinning;
  state.idle_by_chance = GENERATE(false, true);
  state.idle_events = {g.read(spinner, kX, stale ? kInitialValue : last, {Order::Relaxed})};
  CHECK(is_stuck(g.execution, spinner) == (!stale && !state.idle_by_chance));

  g.execution.threads[writer].ending = Ending::Exited;
  const bool hangs = !final_state_findings(Code{}, Options{}, g.execution).empty();
  CHECK(hangs == (!stale && !state.idle_by_chance));
}

}  // namespace
}  // namespace gpubmc::test
