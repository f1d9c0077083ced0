// A verdict is never more than was shown.
#include <catch2/catch.hpp>

#include "tests/dpor/programs.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;

TEST_CASE("a loop that waits on memory is bounded, and the bound deepens") {
  const auto program = [](uint64_t fails_at) {
    Program p;
    return p.kernel(1, 1, [&] {
      p.at(7);
      p.while_loop([&] { return p.is_not(p.update(Update::Add, p.x, i32(1)), 20); });
      p.assert_that(p.is_not(p.load(p.x, 32), fails_at));
    });
  };
  CHECK(explore(program(0)).answer() == "verified");
  CHECK(explore(program(21)).answer() == "assertion");
  const Run bounded = explore(program(21), {.unroll = 4});
  CHECK(bounded.answer() == "inconclusive");
  CHECK_THAT(bounded.result.reason, Contains("program:7") && Contains("--unroll"));
}

TEST_CASE("a counted loop is not bounded, however long") {
  Program p;
  const Code code = p.kernel(1, 1, [&] {
    p.repeat(i32(20'000), [&](Operand) { p.assert_that(p.is_not(p.update(Update::Add, p.x, i32(1)), 20'000)); });
  });
  CHECK(explore(code, {.unroll = 1}).answer() == "verified");
}

TEST_CASE("a thread that counts while it polls does not starve the one that it races with") {
  Program p;
  const Code code = p.threads({[&] {
                                 const Operand polls = p.variable(i32(0));
                                 p.while_loop([&] { return p.is(p.load(p.x, 32), 0); },
                                              [&] { p.assign(polls, p.compute(Op::Add, polls, i32(1))); });
                                 p.store(p.y, polls);
                               },
                               [&] { p.store(p.x, i32(1)); }});
  CHECK(explore(code).answer() == "data-race");
}

TEST_CASE("unknowns are guessed, and narrow ones enumerated") {
  const auto program = [](uint64_t span, std::optional<uint64_t> fails_at) {
    Program p;
    return p.kernel(1, 1, [&] {
      const Operand input = p.unknown(i32(0), i32(span));
      p.store(p.x, input);
      if (fails_at) p.assert_that(p.is_not(p.load(p.x, 32), *fails_at));
    });
  };
  CHECK(explore(program(UINT32_MAX, {})).answer() == "verified");
  CHECK(explore(program(UINT32_MAX, 1)).answer() == "assertion");
  CHECK(explore(program(UINT32_MAX, 123'456)).answer() == "inconclusive");
  CHECK(explore(program(40, 37)).answer() == "assertion");
  CHECK(explore(program(40, 41)).answer() == "verified");
}

TEST_CASE("an iteration that is idle only for the guessed value proves nothing") {
  Program p;
  const Code code = p.kernel(1, 1, [&] {
    const Operand input = p.unknown(i32(0), i32(UINT32_MAX));
    const Operand amount = p.resize(p.is(input, 123'456), 32);
    p.while_loop([&] { return p.is(p.update(Update::Add, p.x, amount), 0); });
    p.assert_that(i1(false));
  });
  CHECK(explore(code, only(FindingKind::Assertion)).answer() == "inconclusive");
}

TEST_CASE("any one member may win an election") {
  const auto program = [](bool last_must_lose) {
    Program p;
    return p.kernel(1, 3, [&] {
      p.if_then(p.exchange(Participants::Block, i64(0), Exchange::Elect, i32(0)), [&] {
        p.store(p.x, i32(1));
        if (last_must_lose) p.assert_that(p.is_not(p.rank(), 2));
      });
    });
  };
  const Run run = explore(program(false));
  CHECK(run.answer() == "verified");
  CHECK(run.executions() == 3);
  CHECK(explore(program(true)).answer() == "assertion");
}

TEST_CASE("a counted barrier with too many contenders is an error") {
  const auto program = [](uint32_t count) {
    Program p;
    p.at(3);
    return p.kernel(1, 4, [&] { p.repeat(i32(2), [&](Operand) { p.counted_barrier(p.x, i64(count)); }); });
  };
  CHECK(explore(program(4)).answer() == "verified");
  const Run run = explore(program(2));
  CHECK(run.answer() == "error");
  CHECK_THAT(run.result.reason, Contains("program:3"));
}

TEST_CASE("what is not modelled is an error if it is reached and no violation is") {
  const auto program = [](uint64_t reached_at, bool races) {
    Program p;
    p.at(9);
    return p.kernel(1, 2, [&] {
      if (races) p.store(p.x, i32(1));
      p.if_then(p.is(p.rank(), reached_at), [&] { p.stop(Terminator::Kind::Unsupported, "inline assembly"); });
    });
  };
  CHECK(explore(program(2, false)).answer() == "verified");
  CHECK(explore(program(0, false)).result.reason == "program:9: inline assembly is not supported");
  CHECK(explore(program(0, true)).answer() == "data-race");
}

TEST_CASE("some execution must survive the assumptions") {
  const auto program = [](uint64_t assumed) {
    Program p;
    return p.threads(
        {[&] { p.assume(p.is(p.load(p.x, 32, kRelaxed), assumed)); }, [&] { p.store(p.x, i32(1), kRelaxed); }});
  };
  CHECK(explore(program(1)).answer() == "verified");
  CHECK(explore(program(2)).answer() == "inconclusive");
}

TEST_CASE("a spent budget or share of memory ends the exploration") {
  Program p;
  const Code code = p.kernel(256, 256, [&] { p.update(Update::Add, p.x, i32(1)); });
  const Run large = explore(code, {}, {.max_bytes = 4 << 20});
  CHECK(large.answer() == "inconclusive");
  CHECK(large.stats.counts.contains(dpor::kOutOfMemory));

  const Budget budget(0.05, std::nullopt);
  Context context{{.jobs = 2}, budget};
  CHECK_THAT(dpor::check(code, context).reason, Contains("--timeout"));
}

TEST_CASE("shared memory is unknown unless it is declared zeroed") {
  for (const bool zeroed : {false, true}) {
    Program p;
    const uint32_t slot = p.shared_slot("tile", 4);
    p.code().shared[slot].zeroed = zeroed;
    const Code code = p.kernel(2, 1, [&] { p.assert_that(p.is(p.load(p.shared(slot), 32), 0)); });
    CHECK(explore(code).answer() == (zeroed ? "verified" : "assertion"));
  }
}

TEST_CASE("a search that cannot verify does not go through all executions of many threads") {
  const auto contended = [](const std::function<void(Program&)>& then) {
    Program p;
    return p.kernel(40, 1, [&] {
      p.update(Update::Add, p.x, i32(1));
      then(p);
    });
  };
  std::atomic<bool> has_ended = false;
  const dpor::Tuning tuning{.max_work = 50'000, .bug_search_work = 5000, .other_engine_has_ended = &has_ended};
  const Code refused = contended([](Program& p) { p.stop(Terminator::Kind::Unsupported, "magic"); });
  CHECK(explore(refused, {}, {.bug_search_work = 5000}).answer() == "error");
  const Code guessed = contended([](Program& p) { p.if_then(p.is(p.unknown(i32(0), i32(1000)), 77), [] {}); });
  CHECK_THAT(explore(guessed, {}, tuning).result.reason, Catch::Contains("too many executions"));
  has_ended = true;
  CHECK_THAT(explore(guessed, {}, tuning).result.reason, Catch::Contains("unknown value"));
  CHECK_THAT(explore(contended([](Program&) {}), {}, tuning).result.reason, Catch::Contains("too many executions"));
}

}  // namespace
}  // namespace gpubmc::test
