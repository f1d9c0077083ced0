// Replay: memory, faults, the witness's say, and the choice among findings.
#include <catch2/catch.hpp>

#include "tests/core/program.hpp"

namespace gpubmc::test {
namespace {

using enum Order;

struct Run : Program {
  Pointer x = global("x", 4);
  Pointer y = global("y", 4);
};

TEST_CASE_METHOD(Run, "memory is little-endian bytes, initialised and then zero") {
  const Pointer table = global("table", 16, {1, 2});
  CHECK(run_main([&] {
          store(advance(table, i32(3)), Operand::constant(0xaa, 8));
          assert_equal(load(table, 64), i64(0xaa000201));
          store(advance(table, i32(6)), i32(0x11223344));
          assert_equal(load(advance(table, i32(8)), 32), i32(0x1122));
        }) == "none");
}

TEST_CASE_METHOD(Run, "each fault stops its thread") {
  Fault expected{};
  Body body;
  const auto given = [&](Fault fault, const Body& code) { std::tie(expected, body) = std::pair(fault, code); };
  SECTION("null") {
    given(Fault::Null, [&] { load(pointer(i64(8)), 32); });
  }
  SECTION("wild") {
    given(Fault::Wild, [&] { load({i32(999)}, 32); });
  }
  SECTION("past the end") {
    given(Fault::OutOfBounds, [&] { load(advance(x, i32(1)), 32); });
  }
  SECTION("before the start") {
    given(Fault::OutOfBounds, [&] { load(advance(x, i32(-1)), 8); });
  }
  SECTION("misaligned") {
    given(Fault::Misaligned, [&] { load(advance(x, i32(1)), 16, {.alignment = 2}); });
  }
  SECTION("constant") {
    code().objects[x.object.bits].storage = Storage::Constant;
    given(Fault::ReadOnly, [&] { store(x, load(x, 32)); });
  }
  SECTION("free of a variable") {
    given(Fault::BadFree, [&] { free(x); });
  }
  SECTION("free inside") {
    given(Fault::BadFree, [&] { free(advance(allocate(i32(8), Storage::Heap), i32(4))); });
  }
  SECTION("call of data") {
    given(Fault::BadCall, [&] { call(x.object); });
  }
  CHECK(run_main(body) == "invalid-access");
  CHECK(state(0).fault == expected);
}

TEST_CASE_METHOD(Run, "the last byte, a buffer of unknown extent and free(null) are no faults") {
  const Pointer endless = unknown_global("endless", std::nullopt);
  CHECK(run_main([&] {
          load(advance(x, i32(3)), 8);
          store(advance(endless, i32(-400)), i32(1));
          free(pointer(i64(0)));
        }) == "none");
}

TEST_CASE_METHOD(Run, "shared memory is a block's own") {
  const uint32_t tile = shared_slot("tile", 4);
  SECTION("each has a copy") {
    CHECK(run_kernel(2, 1, [&] { store(shared(tile), i32(1)); }) == "none");
  }
  SECTION("and may not touch another's") {
    const Pointer leak = global("leak", 8);
    CHECK(run_kernel(2, 1, [&] {
            const Operand other = update(Update::Exchange, leak, address(shared(tile)));
            if_then(compute(Op::Ne, other, i64(0)), [&] { load(pointer(other), 32); });
          }) == "invalid-access");
    CHECK(state(2).fault == Fault::Foreign);
  }
}

TEST_CASE_METHOD(Run, "freed memory may be neither used nor freed") {
  const int misuse = GENERATE(0, 1, 2);
  CHECK(run_main([&] {
          const Pointer block = allocate(i32(4), Storage::Heap);
          store(block, i32(1));
          free(block);
          if (misuse == 1) load(block, 32);
          if (misuse == 2) free(block);
        }) == (misuse == 0 ? "none" : "invalid-access"));
}

TEST_CASE_METHOD(Run, "the witness gives unknowns their values, within their ranges") {
  built = build(function("main", [&] { assert_that(compute(Op::Ult, unknown(i32(10), i32(5)), i32(15))); }));
  CHECK(run() == "none");
  witness.unknowns[moment(0, Op::Unknown)] = 15;
  CHECK(run() == "assertion");
  CHECK(result.execution->inputs.at(0).value == 15);
  witness.unknowns[moment(0, Op::Unknown)] = 16;
  CHECK(run() == "none");
}

TEST_CASE_METHOD(Run, "the witness fills unknown memory, and no other") {
  const bool is_unknown = GENERATE(false, true);
  const Pointer in = is_unknown ? unknown_global("in", 4) : x;
  witness.contents[{make_id<ObjectId>(in.object.bits), 1}] = 1;
  CHECK(run_main([&] { assert_equal(load(in, 32), i32(is_unknown ? 256 : 0)); }) == "none");
}

TEST_CASE_METHOD(Run, "the witness may ask for a stale read, and the axioms have the last word") {
  const Order order = GENERATE(Relaxed, SeqCst);
  build_kernel(1, 2, [&] {
    const auto publish = [&] {
      store(x, i32(1), {Relaxed});
      store(y, i32(1), {order});
    };
    if_then(is_lane(0), publish, [&] {
      const Operand flag = load(y, 32, {order});
      assert_that(compute(Op::Ule, flag, load(x, 32, {Relaxed})));
    });
  });
  CHECK(run() == "none");
  witness.steps = {{moment(1, Op::Store, 0), 2},
                   {moment(1, Op::Store, 1), 2},
                   {moment(2, Op::Load, 0), 3},
                   {moment(2, Op::Load, 1), 1}};
  CHECK(run() == (order == Relaxed ? "assertion" : "coherence"));
}

TEST_CASE_METHOD(Run, "the cause comes first, and the rest only on request") {
  build_kernel(1, 3, [&] {
    store(x, lane());
    store(y, lane(), {.order = Relaxed, .scope = Scope::Block});
    assert_that(is_lane(1));
  });
  CHECK(run() == "data-race");
  CHECK((*result.execution)[result.findings[0].events[1]].thread == ThreadId{2});
  options.all_findings = true;
  CHECK(run() == "data-race assertion");
  options.kinds = {};
  options.kinds.add(FindingKind::Assertion);
  CHECK(run() == "assertion");
}

TEST_CASE_METHOD(Run, "the rc11 model widens every scope") {
  build_kernel(2, 1, [&] { update(Update::Add, x, i32(1), {.order = Relaxed, .scope = Scope::Block}); });
  CHECK(run() == "scope-race");
  options.model = Model::Rc11;
  CHECK(run() == "none");
}

TEST_CASE_METHOD(Run, "a host thread's atomics take the scope and the block that it last set") {
  const uint32_t groups = GENERATE(1, 2);
  const Operand worker = function("worker", {32}, [&](const Operands& group) {
    set_block(group[0]);
    set_scope(Scope::Block);
    store(x, i32(1), {.order = Relaxed, .scope = Scope::Ambient});
  });
  CHECK(run_main([&] {
          spawn(worker, {i32(0)});
          spawn(worker, {i32(groups - 1)});
        }) == (groups == 1 ? "none" : "scope-race"));
}

TEST_CASE_METHOD(Run, "the host may read a kernel's results only after a join") {
  const bool joins = GENERATE(false, true);
  const Operand kernel = function("kernel", [&] { store(x, load(y, 32)); });
  CHECK(run_main([&] {
          store(y, i32(1));
          const Operand handle = launch(kernel, 1, 1);
          if (joins) join(handle);
          load(x, 32);
        }) == (joins ? "none" : "data-race"));
}

TEST_CASE_METHOD(Run, "a spent budget ends a replay") {
  build_kernel(1, 1, [] {});
  Budget interrupt;
  const Budget budget(100, std::nullopt, &interrupt);
  CHECK_NOTHROW(replay(built, options, budget, witness));
  interrupt.cancel();
  CHECK_THROWS_AS(replay(built, options, budget, witness), LimitReached);
}

}  // namespace
}  // namespace gpubmc::test
