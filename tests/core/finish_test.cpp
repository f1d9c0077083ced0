// finish(): validation, the order of blocks, and what it learns about loops.
#include <catch2/catch.hpp>

#include "tests/core/program.hpp"

namespace gpubmc::test {
namespace {

struct Shape : Program {
  Pointer flag = global("flag", 4);

  const Code& of(const Body& body) { return built = build(function("main", body)); }
};

TEST_CASE_METHOD(Shape, "malformed code is refused") {
  Body body;
  SECTION("operands of two widths") {
    body = [&] { compute(Op::Add, i32(1), i64(1)); };
  }
  SECTION("an access of 24 bits") {
    body = [&] { load(flag, 24); };
  }
  SECTION("a register that does not exist") {
    body = [&] { store(flag, Operand::of(Reg{99}, 32)); };
  }
  SECTION("a wide condition") {
    body = [&] { if_then(i32(1), nullptr); };
  }
  SECTION("an edge to nowhere") {
    body = [&] { jump(CodeBlockId{99}); };
  }
  SECTION("a loop with two entries") {
    body = [&] {
      const CodeBlockId one = new_block();
      const CodeBlockId two = new_block();
      branch(is_lane(0), one, two);
      continue_in(one);
      jump(two);
      continue_in(two);
      jump(one);
    };
  }
  CHECK_THROWS_AS(of(body), std::logic_error);
}

TEST_CASE_METHOD(Shape, "unreachable blocks are dropped") {
  const Code& code = of([&] {
    return_values();
    store(flag, i32(1));
  });
  CHECK(code.functions[0].blocks.size() == 1);
  CHECK(code.instruction_count == 0);
}

TEST_CASE_METHOD(Shape, "edges go forward, or to the header of a loop round them") {
  of([&] { repeat(i32(2), [&](Operand) { if_then(is_lane(0), [&] { wait_for(flag, Order::Relaxed); }); }); });
  if (GENERATE(false, true)) finish(built);
  REQUIRE(built.loops.size() == 2);
  const std::vector<CodeBlock>& blocks = built.functions[0].blocks;
  for (size_t at = 0; at < blocks.size(); ++at) {
    for (const Edge& edge : blocks[at].end.edges) {
      if (index(edge.target) > at) continue;
      const Loop& loop = built[blocks[index(edge.target)].loop];
      CHECK(loop.header == edge.target);
      CHECK(loop.contains(make_id<CodeBlockId>(at)));
    }
  }
  const Loop& inner = built.loops[built.loops[0].parent == kNone<LoopId> ? 1 : 0];
  REQUIRE(inner.parent != kNone<LoopId>);
  CHECK(built[inner.parent].contains(inner.header));
  CHECK(inner.state.empty());
  CHECK(built[inner.parent].state.size() == 1);
}

TEST_CASE_METHOD(Shape, "a loop can idle unless every iteration changes something") {
  const auto poll = [&] { return compute(Op::Eq, load(flag, 32), i32(0)); };
  SECTION("polling") {
    CHECK(of([&] { while_loop(poll); }).loops[0].can_idle);
  }
  SECTION("counting") {
    CHECK_FALSE(of([&] { repeat(i32(9), [](Operand) {}); }).loops[0].can_idle);
  }
  SECTION("storing") {
    CHECK_FALSE(of([&] { while_loop(poll, [&] { store(flag, i32(0)); }); }).loops[0].can_idle);
  }
  SECTION("meeting") {
    CHECK_FALSE(of([&] { while_loop(poll, [&] { block_barrier(); }); }).loops[0].can_idle);
  }
}

TEST_CASE_METHOD(Shape, "a loop needs two idle iterations when one reads what the last does not") {
  const bool peeks = GENERATE(false, true);
  const Pointer other = global("other", 4);
  of([&] {
    while_loop([&] { return compute(Op::Eq, load(flag, 32), i32(0)); },
               [&] {
                 if (peeks) load(other, 32);
               });
  });
  CHECK(built.loops[0].needs_two_idle_iterations == peeks);
}

}  // namespace
}  // namespace gpubmc::test
