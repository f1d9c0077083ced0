#include <catch2/catch.hpp>

#include "tests/dpor/programs.hpp"

namespace gpubmc::test {
namespace {

Code message_passing(AccessMode send, AccessMode receive) {
  Program p;
  return p.threads({[&] {
                      p.while_loop([&] { return p.is(p.load(p.y, 32, receive), 0); });
                      p.assert_that(p.is(p.load(p.x, 32), 1));
                    },
                    [&] {
                      p.store(p.x, i32(1));
                      p.store(p.y, i32(1), send);
                    }});
}

TEST_CASE("message passing needs release, acquire and inclusive scopes") {
  CHECK(explore(message_passing(kRelease, kAcquire)).answer() == "verified");
  CHECK(explore(message_passing(kRelaxed, kAcquire)).answer() == "data-race");
  CHECK(explore(message_passing({.order = Order::Release, .scope = Scope::Block}, kAcquire)).answer() == "scope-race");
  CHECK(explore(message_passing(kRelaxed, kAcquire), only(FindingKind::Assertion)).answer() == "assertion");
  CHECK(explore(message_passing(kRelaxed, kAcquire), {.all_findings = true}).answer() == "data-race assertion");
}

TEST_CASE("a wait races with a plain write that its last read would be ordered after") {
  Program p;
  const Code code = p.threads({[&] {
                                 p.store(p.y, i32(0));
                                 p.store(p.y, i32(1), kRelease);
                               },
                               [&] { p.while_loop([&] { return p.is(p.load(p.y, 32, kAcquire), 0); }); }});
  CHECK(explore(code).answer() == "data-race");
}

TEST_CASE("a barrier orders only the address spaces that it names") {
  const auto [spaces, answer] =
      GENERATE(table<Spaces, std::string>({{Spaces::Global, "verified"}, {Spaces::Shared, "data-race"}}));
  Program p;
  const Code code = p.kernel(1, 2, [&, spaces = spaces] {
    p.if_then(p.is(p.rank(), 1), [&] { p.store(p.x, i32(1)); });
    p.block_barrier(spaces);
    p.load(p.x, 32);
  });
  CHECK(explore(code).answer() == answer);
}

TEST_CASE("an early exit is a divergence unless it is allowed") {
  Program p;
  const Code code = p.kernel(1, 3, [&] { p.if_then(p.is_not(p.rank(), 2), [&] { p.block_barrier(); }); });
  CHECK(explore(code).answer() == "barrier-divergence");
  CHECK(explore(code, {.allow_early_exit = true}).answer() == "verified");
  const Run unchecked = explore(code, only(FindingKind::DataRace));
  CHECK(unchecked.answer() == "verified");
  REQUIRE(unchecked.result.notes.size() == 1);
  CHECK_THAT(unchecked.result.notes[0], Catch::Contains("barrier-divergence"));
}

TEST_CASE("a lock that is never released hangs") {
  Program p;
  const Code code =
      p.kernel(1, 3, [&] { p.while_loop([&] { return p.is(p.update(Update::Exchange, p.x, i32(1)), 1); }); });
  CHECK(explore(code).answer() == "hang");
}

TEST_CASE("an access out of bounds is found in the one execution that has it") {
  Program p;
  const Code code = p.threads(
      {[&] { p.store(p.element(p.y, p.load(p.x, 32, kRelaxed)), i32(1)); }, [&] { p.store(p.x, i32(2), kRelaxed); }});
  CHECK(explore(code).answer() == "invalid-access");
}

TEST_CASE("an access must happen before the one free of its object") {
  const auto program = [](bool joins, unsigned frees) {
    Program p;
    const Operand user = p.function("user", {kObjectWidth}, [&](auto& in) { p.store({in[0]}, i32(1)); });
    return p.build(p.function("main", [&] {
      const Builder::Pointer heap = p.allocate(i64(4), Storage::Heap);
      const Operand handle = p.spawn(user, {heap.object});
      if (joins) p.join(handle);
      for (unsigned count = 0; count < frees; ++count) p.free(heap);
    }));
  };
  CHECK(explore(program(true, 1)).answer() == "verified");
  CHECK(explore(program(false, 1)).answer() == "invalid-access");
  CHECK(explore(program(true, 2)).answer() == "invalid-access");
}

TEST_CASE("a race between sizes is found, but not followed") {
  Program p;
  const Code code = p.threads({[&] { p.store(p.x, i64(1), kRelaxed); }, [&] { p.load(p.x, 32, kRelaxed); }});
  CHECK(explore(code).answer() == "data-race");
  CHECK(explore(code, only(FindingKind::Assertion)).answer() == "inconclusive");
}

TEST_CASE("a weak compare-exchange may fail spuriously") {
  const bool weak = GENERATE(false, true);
  Program p;
  const Code code = p.kernel(1, 1, [&] {
    p.assert_that(p.compare_exchange(p.x, i32(0), i32(1), {.order = Order::Relaxed, .weak = weak}).succeeded);
  });
  CHECK(explore(code).answer() == (weak ? "assertion" : "verified"));
}

}  // namespace
}  // namespace gpubmc::test
