// Each consistent execution once: the counts here follow from combinatorics or from the literature.
#include <catch2/catch.hpp>

#include "tests/dpor/programs.hpp"

namespace gpubmc::test {
namespace {

Code lock(uint32_t threads, bool weak = false) {
  Program p;
  return p.kernel(threads, 1, [&] {
    const AccessMode mode{.order = Order::Acquire, .weak = weak};
    p.while_loop([&] { return p.is(p.compare_exchange(p.x, i32(0), i32(1), mode).succeeded, 0); });
    p.store(p.y, p.compute(Op::Add, p.load(p.y, 32), i32(1)));
    p.store(p.x, i32(0), kRelease);
  });
}

Code store_buffering(AccessMode mode, std::optional<Scope> fence) {
  Program p;
  const auto side = [&](Builder::Pointer own, Builder::Pointer other) -> Builder::Body {
    return [&, own, other] {
      p.store(own, i32(1), mode);
      if (fence) p.fence(Order::SeqCst, *fence);
      p.load(other, 32, mode);
    };
  };
  return p.threads({side(p.x, p.y), side(p.y, p.x)});
}

TEST_CASE("updates and locks among n threads have n! executions") {
  Program p;
  CHECK(explore(p.kernel(2, 3, [&] { p.update(Update::Add, p.x, i32(1)); })).executions() == 720);
  const Run run = explore(lock(5));
  CHECK(run.answer() == "verified");
  CHECK(run.executions() == 120);
  CHECK(explore(lock(4, true)).executions() == 24);
}

TEST_CASE("n writers and a reader have n! (n + 1) executions") {
  Program p;
  const Code code = p.kernel(1, 5, [&] {
    p.if_then(p.is(p.rank(), 2), [&] { p.load(p.x, 32, kRelaxed); }, [&] { p.store(p.x, i32(1), kRelaxed); });
  });
  CHECK(explore(code).executions() == 120);
}

TEST_CASE("a ring of load buffering has all executions but the one out of thin air") {
  Program p;
  const Builder::Pointer ring = p.global("ring", 40);
  const Code code = p.kernel(1, 10, [&] {
    p.load(p.element(ring, p.rank()), 32, kRelaxed);
    p.store(p.element(ring, p.compute(Op::URem, p.compute(Op::Add, p.rank(), i32(1)), i32(10))), i32(1), kRelaxed);
  });
  CHECK(explore(code).executions() == 1023);
}

TEST_CASE("store buffering is forbidden by seq_cst where the scopes are inclusive, and by the model sc") {
  CHECK(explore(store_buffering(kRelaxed, {})).executions() == 4);
  CHECK(explore(store_buffering(kSeqCst, {})).executions() == 3);
  CHECK(explore(store_buffering(kRelaxed, Scope::Device)).executions() == 3);
  CHECK(explore(store_buffering(kRelaxed, Scope::Block)).executions() == 4);
  CHECK(explore(store_buffering(kRelaxed, Scope::Block), {.model = Model::Rc11}).executions() == 3);
  CHECK(explore(store_buffering(kRelaxed, {}), {.model = Model::Sc}).executions() == 3);
}

TEST_CASE("the count does not depend on the jobs or on the cache") {
  const Code code = lock(6);
  for (const unsigned jobs : {1U, 2U, 8U}) {
    CHECK(explore(code, {.jobs = jobs}, {.bytes_per_work = 512}).executions() == 720);
    CHECK(explore(code, {.jobs = jobs}, {.cached_steps = 0}).executions() == 720);
  }
}

TEST_CASE("arrivals at a barrier are not permuted, in a grid of thousands") {
  Program p;
  const uint32_t slot = p.shared_slot("tile", 1024);
  const Run run = explore(p.kernel(32, 256, [&] {
    p.store(p.element(p.shared(slot), p.rank()), p.rank());
    p.block_barrier();
    const Operand mirror = p.compute(Op::Sub, i32(255), p.rank());
    p.assert_that(p.compute(Op::Eq, p.load(p.element(p.shared(slot), mirror), 32), mirror));
  }));
  CHECK(run.answer() == "verified");
  CHECK(run.executions() == 1);
}

TEST_CASE("final states include those of racy executions, and compose bytes") {
  Program p;
  const std::vector<Observed> observed{{make_id<ObjectId>(p.x.object.bits), 0, 4}};
  const Code code = p.build(p.function("main", [&] {
    p.join(p.launch(p.function("kernel", [&] { p.store(p.x, p.compute(Op::Add, p.rank(), i32(1))); }), 1, 2));
    p.store(p.advance(p.x, i32(1)), Operand::constant(7, 8));
  }));
  const Budget unlimited;
  Context context{{}, unlimited};
  const Outcomes outcomes = dpor::outcomes(code, context, observed);
  CHECK(outcomes.states == std::set<std::vector<uint64_t>>{{0x701}, {0x702}});
  CHECK(outcomes.kinds == only(FindingKind::DataRace).kinds);
  CHECK(outcomes.executions == 2);
  CHECK(outcomes.incomplete_reason.empty());
}

}  // namespace
}  // namespace gpubmc::test
