// That each reduction takes effect, and stands back where it must. That they keep verdicts is the fuzzer's business.
#include <catch2/catch.hpp>

#include "tests/encoder/programs.hpp"

namespace gpubmc::test {
namespace {

TEST_CASE("barriers alone leave the solver nothing") {
  Program p;
  const uint32_t tile = p.shared_slot("tile", 32);
  const Code code = p.kernel(4, 8, [&] {
    p.store(p.element(p.shared(tile), p.rank()), p.rank());
    p.block_barrier();
    const Operand mirrored = p.compute(Op::Sub, i32(7), p.rank());
    p.assert_that(p.compute(Op::Eq, p.load(p.element(p.shared(tile), mirrored), 32), mirrored));
  });
  const Run run = prove(code);
  CHECK(run.answer() == "verified");
  CHECK(run.stats.counts.at("reduced events") == 0);
  CHECK_FALSE(run.stats.counts.contains("solver calls"));
  const Run plain = prove(code, without(Reduction::Phases));
  CHECK(plain.answer() == "verified");
  CHECK(plain.stats.counts.at("reduced events") == 64);
}

TEST_CASE("atomics that nobody looks at are no events") {
  Program p;
  const Code code = p.kernel(4, 8, [&] { p.update(Update::Add, p.x, i32(1)); });
  CHECK(prove(code).stats.counts.at("reduced events") == 0);
  CHECK(prove(code, without(Reduction::Footprints)).stats.counts.at("reduced events") == 32);
}

TEST_CASE("neighbouring elements after an unknown start need no solver") {
  Program p;
  const Builder::Pointer array = p.unknown_global("array", std::nullopt);
  const Builder::Pointer start = p.unknown_global("start", 4);
  const Code code = p.kernel(1, 8, [&] {
    const Operand at = p.resize(p.compute(Op::Add, p.load(start, 32), p.rank()), 64, true);
    p.store(p.advance(array, p.compute(Op::Mul, at, i64(4))), i32(1));
  });
  CHECK(prove(code).answer() == "verified");
  CHECK_FALSE(prove(code).stats.counts.contains("solver calls"));
  CHECK(prove(code, without(Reduction::Affine)).stats.counts.contains("solver calls"));
}

TEST_CASE("rows of an unknown width are told apart just when the solver can") {
  std::set<std::string> answers;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    uint64_t turn = 0;
    const auto next = [&](uint64_t choices) { return mix(seed, ++turn) % choices; };
    Program p;
    const Builder::Pointer matrix = p.unknown_global("matrix", std::nullopt);
    const Operand kernel = p.function("kernel", {32}, [&](const Builder::Operands& width) {
      const Operand row = p.compute(Op::Add, p.position(Position::BlockIndex), i32(next(2)));
      const Operand column = p.compute(Op::Mul, p.rank(), i32(1 + next(2)));
      const Operand limit = p.compute(Op::Add, width[0], i32(next(3) / 2));
      p.if_then(p.compute(next(2) == 0 ? Op::Slt : Op::Ult, column, limit), [&] {
        const Operand at = p.compute(Op::Add, p.compute(Op::Mul, row, width[0]), column);
        const Operand offset = p.compute(Op::Mul, p.resize(at, 64, next(2) == 0), i64(4));
        p.store(p.advance(matrix, offset), next(4) == 0 ? i64(1) : i32(1));
      });
    });
    const Code code = p.build(p.function("main", [&] {
      const Operand low = i32(next(6) - 1);
      p.launch(kernel, 3, 3, {p.unknown(low, i32(1 + next(9)))});
    }));
    Options options = without(Reduction::Probe);
    const std::string answer = prove(code, options).answer();
    options.disable(Reduction::Affine);
    CAPTURE(seed);
    REQUIRE(answer == prove(code, options).answer());
    answers.insert(answer);
  }
  CHECK(answers == std::set<std::string>{"data-race", "verified"});
}

TEST_CASE("symmetry orders the threads round a lock") {
  const Code code = lock(3, 4, release);
  const encoder::Program program = unrolled(code);
  REQUIRE(program.derived.symmetry_orders.size() == 1);
  CHECK(program.derived.symmetry_orders[0].writes.size() == 12);
  CHECK(prove(code).answer() == "verified");
  CHECK(unrolled(code, without(Reduction::Symmetry)).derived.symmetry_orders.empty());
}

TEST_CASE("it does not order threads that differ") {
  const Options options = without(Reduction::Probe);
  SECTION("in a value") {
    // Only when thread 1 goes first does anybody find the lock at 2.
    const Code code =
        lock(1, 2, [](Program& p) { p.store(p.x, p.select(p.is(p.rank(), 1), i32(2), i32(0)), kRelease); });
    CHECK(unrolled(code).derived.symmetry_orders.empty());
    CHECK(prove(code, options).answer() == "hang");
  }
  SECTION("in whom their scopes include") {
    const Code code = lock(2, 2, release, Scope::Block);
    CHECK(unrolled(code).derived.symmetry_orders.size() == 2);
    CHECK(prove(code, options).result.verdict == Verdict::Violation);
  }
}

Code tickets(uint64_t step, uint64_t room, uint32_t block = 4) {
  Program p;
  const Builder::Pointer slots = p.global("slots", 4 * room);
  return p.kernel(2, block, [&] {
    const Operand ticket = p.resize(p.update(Update::Add, p.x, i32(step)), 64);
    p.store(p.advance(slots, p.compute(Op::Mul, ticket, i64(4))), i32(1));
  });
}

TEST_CASE("tickets are distinct and in range") {
  Options options = without(Reduction::Probe);
  options.disable(Reduction::Symmetry);
  const Run run = prove(tickets(1, 8), options);
  CHECK(run.answer() == "verified");
  CHECK_FALSE(run.stats.counts.contains("solver calls"));
  CHECK(prove(tickets(1, 7), options).answer() == "invalid-access");
  CHECK(unrolled(tickets(0, 8)).derived.counters.empty());
  CHECK(prove(tickets(0, 8), options).answer() == "data-race");
  // Eight steps of 2^30 come round.
  CHECK(unrolled(tickets(1U << 30, 8)).derived.counters.empty());
}

TEST_CASE("a join follows a lane that a warp's barrier excused") {
  Program p;
  const Builder::Pointer input = p.unknown_global("input", 4);
  const Operand kernel = p.function("kernel", [&] {
    const Operand ticket = p.update(Update::Add, p.x, i32(1));
    p.if_then(p.compute(Op::Eq, ticket, p.load(input, 32)), [&] { p.warp_barrier(i32(3)); });
  });
  const Code code = p.build(p.function("main", [&] {
    p.join(p.launch(kernel, 1, 2));
    p.assert_that(p.is(p.load(p.x, 32), 2));
  }));
  CHECK(prove(code, without(Reduction::Probe)).answer() == "verified");
}

TEST_CASE("a lane cannot read what is written only after its exit") {
  Program p;
  const Code code = p.kernel(1, 2, [&] {
    p.if_then(
        p.is(p.rank(), 0), [&] { p.if_then(p.is(p.load(p.x, 32, kRelaxed), 1), [&] { p.store(p.y, i32(1)); }); },
        [&] {
          p.warp_barrier(i32(3));
          p.store(p.y, i32(2));
          p.store(p.x, i32(1), kRelaxed);
        });
  });
  CHECK(prove(code, without(Reduction::Probe)).answer() == "verified");
}

TEST_CASE("an excused exit orders nothing, under sequential consistency either") {
  Program p;
  const Code code = p.kernel(1, 2, [&] {
    p.if_then(
        p.is(p.rank(), 0), [&] { p.store(p.x, i32(1), kRelaxed); },
        [&] {
          p.warp_barrier(i32(3));
          p.assert_that(p.is(p.load(p.x, 32, kRelaxed), 1));
        });
  });
  CHECK(prove(code, {.model = Model::Sc}).answer() == "assertion");
}

TEST_CASE("with every reduction off, none applies and the verdict is the same") {
  Options plain;
  plain.disabled.set();
  for (const Code& code :
       {lock(2, 2, release), lock(2, 2, release, Scope::Block), tickets(1, 4, 2), tickets(1, 3, 2)}) {
    const Run run = prove(code, plain);
    CHECK(run.result.verdict == prove(code).result.verdict);
    REQUIRE(run.stats.reductions.size() == kReductions.size());
    for (const auto& [name, did] : run.stats.reductions) {
      CAPTURE(name);
      CHECK(did.status() == "off");
      CHECK(did.effects.empty());
    }
  }
}

TEST_CASE("each reduction says that it applied, or why it declined") {
  const Run locked = prove(lock(3, 4, release));
  CHECK(locked.stats.reductions.at("symmetry").effects.at("interchangeable threads") == 12);
  for (const auto& [name, did] : locked.stats.reductions) {
    CAPTURE(name);
    CHECK((did.status() == "applied" || did.status() == "declined" || name == "protocols"));
  }
  const auto reason = [](const Code& code, const std::string& name) {
    const ReductionStats did = prove(code, without(Reduction::Probe)).stats.reductions.at(name);
    return did.status() == "declined" ? did.obstacles.at(0) : std::string(did.status());
  };
  CHECK_THAT(reason(tickets(1U << 30, 8), "counters"), Catch::Contains("can wrap"));
  const Code unlike =
      lock(1, 2, [](Program& p) { p.store(p.x, p.select(p.is(p.rank(), 1), i32(2), i32(0)), kRelease); });
  CHECK_THAT(reason(unlike, "symmetry"), Catch::Contains("differ in a value"));
}

TEST_CASE("a spent budget is inconclusive") {
  Budget budget;
  budget.cancel();
  Context context{{}, budget};
  CHECK(smt::check(lock(1, 2, release), context).verdict == Verdict::Inconclusive);
}

}  // namespace
}  // namespace gpubmc::test
