// Bugs that a depth-first search would not reach in any reasonable time, because a crowd of updates comes after the
// choice that matters.
#include <catch2/catch.hpp>

#include "tests/dpor/programs.hpp"

namespace gpubmc::test {
namespace {

struct Crowd : Program {
  Pointer counter = global("counter", 4);

  void check(const Body& first, const Body& second) {
    const Code code = kernel(40, 1, [&] {
      if_then(is(position(Position::BlockIndex), 0), first);
      if_then(is(position(Position::BlockIndex), 1), second);
      update(Update::Add, counter, i32(1));
    });
    CHECK(explore(code, {}, {.max_work = 200'000}).answer() == "assertion");
    CHECK(explore(code, {}, {.max_work = 200'000, .work_before_sampling = 1'000'000}).answer() == "inconclusive");
  }
};

TEST_CASE_METHOD(Crowd, "a sample takes a stale value") {
  const auto publish = [&] {
    store(x, i32(1), kRelaxed);
    store(y, i32(1), kRelaxed);
  };
  check(publish, [&] {
    while_loop([&] { return is(load(y, 32, kRelaxed), 0); });
    assert_that(is(load(x, 32, kRelaxed), 1));
  });
}

TEST_CASE_METHOD(Crowd, "a sample runs a later thread first") {
  check([&] { assert_that(is(load(x, 32, kRelaxed), 0)); }, [&] { store(x, i32(1), kRelaxed); });
}

TEST_CASE_METHOD(Crowd, "a sample interleaves two threads") {
  const auto enter_and_leave = [&] {
    assert_that(is(update(Update::Add, x, i32(1)), 0));
    update(Update::Sub, x, i32(1));
  };
  check(enter_and_leave, enter_and_leave);
}

TEST_CASE_METHOD(Crowd, "a sample tries other values for unknowns") {
  check([&] { assert_that(is(unknown(i32(0), i32(1000)), 0)); }, [] {});
}

TEST_CASE_METHOD(Crowd, "a sample goes beyond the search's bound") {
  const auto count_up = [&] { while_loop([&] { return is_not(update(Update::Add, x, i32(1)), 20); }); };
  const auto then_fail = [&] {
    count_up();
    stop(Terminator::Kind::Assertion);
  };
  check(then_fail, [] {});
}

}  // namespace
}  // namespace gpubmc::test
