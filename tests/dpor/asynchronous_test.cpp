#include <catch2/catch.hpp>

#include "tests/asynchronous_builder.hpp"
#include "tests/dpor/programs.hpp"

namespace gpubmc::test {
namespace {

struct Kernel : AsynchronousBuilder {
  explicit Kernel(bool is_strict = false, uint32_t warp_size = 32) {
    code().is_strict = is_strict;
    code().warp_size = warp_size;
  }

  Pointer in = global("in", 8, {7});
  Pointer out = global("out", 8);
  uint32_t tile_slot = shared_slot("tile", 8);
  uint32_t barrier_slot = shared_slot("barrier", 8);

  Pointer tile() { return shared(tile_slot); }
  Pointer barrier() { return shared(barrier_slot); }
  void in_thread(uint32_t rank, const Body& body) { if_then(is(position(Position::ThreadIndex), rank), body); }
  void set_up(uint64_t count) {
    in_thread(0, [&] { init(barrier(), count); });
    block_barrier();
  }
  void load_tile() {
    step(barrier(), 1 | phase_step::kBytes.holding(4));
    bulk_load(tile(), in, barrier());
  }

  Code launched(uint32_t threads, const Body& body, uint32_t blocks = 1) {
    const Operand kernel = function("kernel", body);
    return build(function("main", [&] {
      join(launch(kernel, blocks, threads, {}, blocks));
      load(out, 32);
    }));
  }
  Run run(uint32_t threads, const Body& body, uint32_t blocks = 1) { return explore(launched(threads, body, blocks)); }
};

TEST_CASE("a wait covers the committed groups but the last few") {
  const auto [pending, answer] = GENERATE(table<uint32_t, std::string>({{1, "verified"}, {2, "data-race"}}));
  Kernel k;
  CHECK(k.run(1, [&, pending = pending] {
           k.copy(AgentKind::Copy, k.tile(), k.in);
           k.commit(Queue::Copies);
           k.commit(Queue::Copies);
           k.await(Queue::Copies, pending);
           k.assert_that(k.is(k.load(k.tile(), 32), 7));
         }).answer() == answer);
}

TEST_CASE("the accesses of agents add no executions") {
  Kernel k;
  const Run run = k.run(2, [&] {
    k.in_thread(0, [&] { k.copy(AgentKind::Copy, k.tile(), k.in, 8); });
    k.await(Queue::Copies, 0, Awaited::Everything);
    k.block_barrier();
    k.assert_that(k.is(k.load(k.tile(), 32), 7));
  });
  CHECK(run.answer() == "verified");
  CHECK(run.executions() == 1);
}

TEST_CASE("a signal publishes what its agent wrote, and excuses only that") {
  const bool reads_other_word = GENERATE(false, true);
  Kernel k;
  const Run run = k.run(2, [&] {
    k.set_up(1);
    k.in_thread(0, [&] {
      k.store(k.tile(), i64(0));
      k.copy(AgentKind::Copy, k.tile(), k.in);
      k.arrive_after_copies(k.barrier(), false);
    });
    k.wait(k.barrier(), i32(0));
    k.assert_that(k.is(k.load(k.tile(), 32), 7));
    if (reads_other_word) k.load(k.advance(k.tile(), i32(4)), 32);
  });
  CHECK(run.answer() == (reads_other_word ? "data-race" : "verified"));
}

TEST_CASE("the async proxy needs a fence of the right space after a generic write") {
  const auto [spaces, answer] =
      GENERATE(table<Spaces, std::string>({{Spaces::Shared, "verified"}, {Spaces::Global, "data-race"}}));
  Kernel k;
  CHECK(k.run(1, [&, spaces = spaces] {
           k.store(k.tile(), i32(1));
           k.proxy_fence(spaces);
           k.copy(AgentKind::BulkStore, k.out, k.tile());
           k.await(Queue::Bulk, 0, Awaited::Everything);
         }).answer() == answer);
}

TEST_CASE("a wait for the reads of a copy frees its source alone") {
  const bool reads_destination = GENERATE(false, true);
  Kernel k;
  const Run run = k.run(1, [&] {
    k.copy(AgentKind::BulkStore, k.out, k.tile());
    k.commit(Queue::Bulk);
    k.await(Queue::Bulk, 0, Awaited::GroupReads);
    k.store(k.tile(), i32(1));
    if (reads_destination) k.load(k.out, 32);
  });
  CHECK(run.answer() == (reads_destination ? "data-race" : "verified"));
}

TEST_CASE("a sample's stale load of what an agent has reduced is still a race") {
  Kernel k;
  const Code code = k.launched(1, [&] {
    k.agent(AgentKind::BulkStore, {k.out}, [&](const auto& at) { k.update(Update::Add, at[0], i32(1)); });
    k.commit(Queue::Bulk);
    k.await(Queue::Bulk, 0, Awaited::GroupReads);
    k.load(k.out, 32);
  });
  CHECK(explore(code, {}, {.work_before_sampling = 0, .bytes_per_work = SIZE_MAX}).answer() == "data-race");
}

TEST_CASE("what the default concedes is listed, and is a finding under strict") {
  const auto reuse_tile = [](Kernel& k) {
    k.load(k.tile(), 32);
    k.load_tile();
    k.wait(k.barrier(), i32(0));
  };
  const auto reuse_barrier = [](Kernel& k) { k.init(k.barrier(), 1); };
  const auto arrive_twice = [](Kernel& k) {
    k.step(k.barrier(), 1);
    k.step(k.barrier(), 1);
  };
  const auto check = [](auto body, Concession concession, const std::string& under_strict) {
    for (const bool is_strict : {false, true}) {
      Kernel k(is_strict);
      const Run run = k.run(1, [&] {
        k.set_up(1);
        body(k);
      });
      CHECK(run.answer() == (is_strict ? under_strict : "verified"));
      CHECK(run.result.concessions.has(concession) == !is_strict);
    }
  };
  check(reuse_tile, Concession::WriteAfterUse, "data-race");
  check(reuse_barrier, Concession::BarrierReuse, "invalid-access");
  check(arrive_twice, Concession::UntestedPhase, "invalid-access");
}

TEST_CASE("a late waiter misses its phase") {
  Kernel k;
  CHECK(k.run(2, [&] {
           k.set_up(1);
           k.in_thread(0, [&] { k.repeat(i32(2), [&](Operand) { k.step(k.barrier(), 1); }); });
           k.in_thread(1, [&] { k.wait(k.barrier(), i32(0)); });
         }).answer() == "hang");
}

TEST_CASE("a block must outlast the async proxy's accesses to its memory") {
  Kernel k;
  CHECK(k.run(1, [&] {
           k.set_up(1);
           k.load_tile();
         }).answer() == "invalid-access");
}

TEST_CASE("another block's memory may be touched only while that block is known to run") {
  const auto [before, after, answer] = GENERATE(table<bool, bool, std::string>(
      {{true, true, "verified"}, {false, true, "invalid-access"}, {true, false, "invalid-access"}}));
  Kernel k;
  const Builder::Pointer word = k.global("cluster barrier", 8);
  const auto synchronise = [&] {
    const Operand phase =
        k.builtin_step(word, i64(1 | phase_step::kFreshCount.holding(2)), Order::Release, Scope::Cluster);
    k.wait(word, phase, Order::Acquire, Scope::Cluster, BarrierUse::BuiltinStep);
  };
  const auto body = [&, before = before, after = after] {
    if (before) synchronise();
    k.if_then(k.is(k.position(Position::BlockIndex), 0), [&] { k.store(k.in_block(k.tile(), i32(1)), i32(1)); });
    if (after) synchronise();
  };
  CHECK(k.run(1, body, 2).answer() == answer);
}

TEST_CASE("an access that any lane may make must be ordered for each") {
  const auto [before, after, answer] = GENERATE(table<bool, bool, std::string>(
      {{true, true, "verified"}, {false, true, "data-race"}, {true, false, "data-race"}}));
  Kernel k(false, 2);
  CHECK(k.run(2, [&, before = before, after = after] {
           k.in_thread(0, [&] { k.store(k.tile(), i32(1)); });
           if (before) k.warp_barrier(i32(3));
           k.matrix_access(k.tile(), i32(0), false);
           if (after) k.warp_barrier(i32(3));
           k.in_thread(0, [&] { k.store(k.tile(), i32(2)); });
         }).answer() == answer);
}

TEST_CASE("a wait for products needs all four warps") {
  const auto [warps, answer] = GENERATE(table<uint32_t, std::string>({{4, "verified"}, {3, "barrier-divergence"}}));
  Kernel k(false, 1);
  CHECK(k.run(4, [&, warps = warps] {
           k.if_then(k.compute(Op::Ult, k.position(Position::ThreadIndex), i32(warps)), [&] {
             k.product(k.tile());
             k.commit(Queue::Products);
             k.await(Queue::Products, 0);
           });
         }).answer() == answer);
}

// The search itself is lost among the orders of the additions.
TEST_CASE("samples run agents late") {
  Kernel k;
  const Code code = k.launched(12, [&] {
    k.set_up(1);
    k.in_thread(0, [&] {
      k.load_tile();
      k.if_then(k.is(k.test(k.barrier(), i32(0)), 0), [&] { k.assert_that(i1(false)); });
    });
    k.update(Update::Add, k.out, i32(1));
  });
  CHECK(explore(code, {}, {.max_work = 100'000}).answer() == "assertion");
}

}  // namespace
}  // namespace gpubmc::test
