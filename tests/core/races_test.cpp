// Happens-before, seen through the races that it prevents.
#include <catch2/catch.hpp>

#include "tests/core/graph.hpp"

namespace gpubmc::test {
namespace {

using enum Order;

// `a` has written kX. Whether `b` may read it depends on what the test puts between.
struct Message : Graph {
  ThreadId a = thread(0);
  ThreadId b = thread(1);
  ThreadId near_a = thread(0);
  ThreadId near_b = thread(1);
  EventId sent = write(a, kX);

  bool arrives() { return race(sent, read(b, kX, sent)) == "none"; }
};

TEST_CASE("a conflict needs two threads, a common byte and a write") {
  Graph g;
  const ThreadId a = g.thread(0);
  const ThreadId b = g.thread(0);
  const EventId word = g.write(a, kX);
  CHECK(g.race(word, g.write(b, kX)) == "data-race");
  CHECK(g.race(word, g.write(a, kX)) == "none");
  CHECK(g.race(word, g.write(b, kY)) == "none");
  CHECK(g.race(g.read(a, kZ, kInitialValue), g.read(b, kZ, kInitialValue)) == "none");
  const EventId byte = g.write(b, kX);
  g[byte].size = 1;
  for (const int64_t offset : {-1, 0, 3, 4}) {
    g[byte].offset = offset;
    CHECK(g.race(word, byte) == (offset == 0 || offset == 3 ? "data-race" : "none"));
    CHECK(g.race(byte, word) == g.race(word, byte));
  }
}

TEST_CASE("atomics race with plain accesses, and with atomics of another extent") {
  Graph g;
  const EventId first = g.write(g.thread(0), kX, {SeqCst});
  CHECK(g.race(first, g.read(g.thread(0), kX, kInitialValue)) == "data-race");
  const EventId second = g.write(g.thread(0), kX, {Relaxed});
  CHECK(g.race(first, second) == "none");
  g[second].size = 2;
  CHECK(g.race(first, second) == "data-race");
}

TEST_CASE("atomics are inclusive when the scope of each holds the other's thread") {
  const auto [place, needed] = GENERATE(table<Place, Scope>(
      {{{0, 0, 0}, Scope::Warp}, {{0, 0, 1}, Scope::Block}, {{0, 1, 1}, Scope::Device}, {{1, 0, 0}, Scope::System}}));
  const Scope one = GENERATE(Scope::Warp, Scope::Block, Scope::Device, Scope::System);
  const Scope two = GENERATE(Scope::Warp, Scope::Block, Scope::Device, Scope::System);
  Graph g;
  const EventId first = g.write(g.thread(0, 0, 0), kX, {Relaxed, one});
  const EventId second = g.write(g.thread(place.block, place.device, place.warp), kX, {Relaxed, two});
  CHECK(g.race(first, second) == (std::min(one, two) >= needed ? "none" : "scope-race"));
}

TEST_CASE_METHOD(Message, "sw needs a release and an acquire") {
  const Order store = GENERATE(Relaxed, Release, SeqCst);
  const Order load = GENERATE(Relaxed, Acquire, SeqCst);
  read(b, kY, write(a, kY, {store}), {load});
  CHECK(arrives() == (store != Relaxed && load != Relaxed));
}

TEST_CASE_METHOD(Message, "sw needs the read to see the release") {
  write(a, kY, {Release});
  read(b, kY, kInitialValue, {Acquire});
  CHECK_FALSE(arrives());
}

TEST_CASE_METHOD(Message, "sw through fences needs the right kinds and wide enough scopes") {
  const Mode before{GENERATE(Acquire, Release), GENERATE(Scope::Block, Scope::Device)};
  const Mode after{GENERATE(Acquire, Release), GENERATE(Scope::Block, Scope::Device)};
  fence(a, before);
  read(b, kY, write(a, kY, {Relaxed}), {Relaxed});
  fence(b, after);
  CHECK(arrives() == (before.order == Release && after.order == Acquire && before.scope == Scope::Device &&
                      after.scope == Scope::Device));
}

TEST_CASE_METHOD(Message, "fences do not mend a flag that is plain or too narrow") {
  const Mode store = GENERATE(Mode{Plain}, Mode{Relaxed, Scope::Block}, Mode{Relaxed});
  const Mode load = GENERATE(Mode{Plain}, Mode{Relaxed, Scope::Block}, Mode{Relaxed});
  fence(a, {SeqCst});
  read(b, kY, write(a, kY, store), load);
  fence(b, {SeqCst});
  const auto is_sound = [](Mode mode) { return mode.order == Relaxed && mode.scope == Scope::System; };
  CHECK(arrives() == (is_sound(store) && is_sound(load)));
}

TEST_CASE_METHOD(Message, "a fence on the wrong side of the flag does nothing") {
  SECTION("release") {
    read(b, kY, write(a, kY, {Relaxed}), {Acquire});
    fence(a, {Release});
  }
  SECTION("acquire") {
    fence(b, {Acquire});
    read(b, kY, write(a, kY, {Release}), {Relaxed});
  }
  CHECK_FALSE(arrives());
}

TEST_CASE_METHOD(Message, "a release sequence goes on through the thread's later stores to the location") {
  const ObjectId later = GENERATE(kY, kZ);
  write(a, kY, {Release});
  read(b, later, write(a, later, {Relaxed}), {Acquire});
  CHECK(arrives() == (later == kY));
}

TEST_CASE_METHOD(Message, "a release sequence goes on through others' updates, but not their stores") {
  const bool updates = GENERATE(false, true);
  EventId last = write(a, kY, {Release});
  for (const ThreadId other : {near_a, near_b}) {
    last = updates ? update(other, kY, last, {Relaxed}) : write(other, kY, {Relaxed});
  }
  read(b, kY, last, {Acquire});
  CHECK(arrives() == updates);
}

TEST_CASE_METHOD(Message, "every step of a release sequence must be inclusive") {
  const Scope scope = GENERATE(Scope::Block, Scope::Device);
  const ThreadId relay = GENERATE(true, false) ? near_a : near_b;
  read(b, kY, update(relay, kY, write(a, kY, {Release}), {Relaxed, scope}), {Acquire});
  CHECK(arrives() == (scope == Scope::Device));
}

TEST_CASE_METHOD(Message, "the two ends of sw must be inclusive too") {
  const Scope scope = GENERATE(Scope::Block, Scope::Device);
  read(b, kY, update(near_a, kY, write(a, kY, {Release, scope}), {Relaxed}), {Acquire});
  CHECK(arrives() == (scope == Scope::Device));
}

TEST_CASE_METHOD(Message, "hb is transitive across scopes") {
  read(near_a, kY, write(a, kY, {Release, Scope::Block}), {Acquire, Scope::Block});
  read(b, kZ, write(near_a, kZ, {Release, Scope::Device}), {Acquire, Scope::Device});
  CHECK(arrives());
}

TEST_CASE_METHOD(Message, "the read of a reduction acquires nothing") {
  const bool is_reduction = GENERATE(false, true);
  const EventId added = update(b, kY, write(a, kY, {Release}), {Relaxed});
  (*this)[added].is_reduction = execution.events[index(added) - 1].is_reduction = is_reduction;
  fence(b, {Acquire});
  CHECK(arrives() == !is_reduction);
}

TEST_CASE_METHOD(Message, "a barrier orders its members only") {
  const bool member = GENERATE(false, true);
  barrier({member ? a : near_a, b});
  CHECK(arrives() == member);
}

TEST_CASE("barriers and fences order the spaces that they name") {
  const ObjectId data = GENERATE(kX, kTile);
  const Spaces spaces = GENERATE(Spaces::None, Spaces::Global, Spaces::Shared, Spaces::All);
  Graph g;
  const ThreadId a = g.thread(0);
  const ThreadId b = g.thread(0);
  const EventId sent = g.write(a, data);
  // The flag is global, and a fence that does not name its space cannot synchronise through it.
  bool synchronises = names(spaces, Space::Global);
  SECTION("barrier") {
    g.barrier({a, b}, spaces);
    synchronises = true;
  }
  SECTION("release fence") {
    g.fence(a, {Release}, spaces);
    g.read(b, kY, g.write(a, kY, {Relaxed}), {Relaxed});
    g.fence(b, {Acquire});
  }
  SECTION("acquire fence") {
    g.fence(a, {Release});
    g.read(b, kY, g.write(a, kY, {Relaxed}), {Relaxed});
    g.fence(b, {Acquire}, spaces);
  }
  const bool named = spaces == Spaces::All || spaces == (data == kX ? Spaces::Global : Spaces::Shared);
  CHECK(g.race(sent, g.read(b, data, sent)) == (named && synchronises ? "none" : "data-race"));
}

TEST_CASE_METHOD(Message, "a start and a join order one way") {
  SECTION("start") {
    spawn(a, b);
    CHECK(arrives());
    CHECK(race(write(a, kY), write(b, kY)) == "data-race");
  }
  SECTION("join") {
    join(b, a);
    CHECK(arrives());
  }
}

TEST_CASE_METHOD(Message, "an access must happen before the free of its object") {
  const bool ordered = GENERATE(false, true);
  const EventId other = write(a, kY);
  if (ordered) join(b, a);
  const EventId freed = free(b, kX);
  const EventId late = write(b, kX);
  const Axioms axioms(execution);
  CHECK(axioms.use_after_free(sent, freed) == !ordered);
  CHECK(axioms.use_after_free(late, freed));
  CHECK_FALSE(axioms.use_after_free(other, freed));
}

}  // namespace
}  // namespace gpubmc::test
