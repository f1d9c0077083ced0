// Each axiom, with an execution that it forbids and the near miss that it allows.
#include <catch2/catch.hpp>

#include "tests/core/graph.hpp"

namespace gpubmc::test {
namespace {

using enum Order;

struct Threads : Graph {
  ThreadId a = thread(0);
  ThreadId b = thread(1);
  ThreadId c = thread(2);
  ThreadId d = thread(3);
};

Graph store_buffering(Mode access, std::optional<Mode> fence = {}) {
  Threads g;
  for (const auto& [thread, mine, theirs] : {std::tuple(g.a, kX, kY), std::tuple(g.b, kY, kX)}) {
    g.write(thread, mine, access);
    if (fence) g.fence(thread, *fence);
    g.read(thread, theirs, kInitialValue, access);
  }
  return g;
}

Graph independent_reads(Mode write, Mode read, std::optional<Mode> fence = {}) {
  Threads g;
  const EventId x = g.write(g.a, kX, write);
  const EventId y = g.write(g.b, kY, write);
  for (const auto& [thread, seen, source, missed] : {std::tuple(g.c, kX, x, kY), std::tuple(g.d, kY, y, kX)}) {
    g.read(thread, seen, source, read);
    if (fence) g.fence(thread, *fence);
    g.read(thread, missed, kInitialValue, read);
  }
  return g;
}

TEST_CASE_METHOD(Threads, "coherence: two reads of a thread do not go back in co") {
  const EventId first = write(a, kX, {Relaxed});
  const EventId second = write(a, kX, {Relaxed});
  const bool backwards = GENERATE(false, true);
  read(b, kX, backwards ? second : first, {Relaxed});
  read(b, kX, backwards ? first : second, {Relaxed});
  CHECK(judge() == (backwards ? "coherence" : "consistent"));
}

TEST_CASE_METHOD(Threads, "coherence: co follows program order, and is free between threads") {
  const bool same_thread = GENERATE(false, true);
  (*this)[write(a, kX, {Relaxed})].rank = 1;
  write(same_thread ? a : b, kX, {Relaxed});
  CHECK(judge() == (same_thread ? "coherence" : "consistent"));
}

TEST_CASE_METHOD(Threads, "coherence: a read does not miss its own thread's write") {
  const bool same_thread = GENERATE(false, true);
  write(a, kX);
  read(same_thread ? a : b, kX, kInitialValue);
  CHECK(judge() == (same_thread ? "coherence" : "consistent"));
}

TEST_CASE_METHOD(Threads, "coherence: a write comes after what its thread has read") {
  const EventId seen = write(a, kX, {Relaxed});
  read(b, kX, seen, {Relaxed});
  write(b, kX, {Relaxed});
  CHECK(judge() == "consistent");
  (*this)[seen].rank = 1;
  CHECK(judge() == "coherence");
}

TEST_CASE_METHOD(Threads, "coherence: a message is not stale once its flag synchronises") {
  const Order load = GENERATE(Relaxed, Acquire);
  write(a, kX, {Relaxed});
  read(b, kY, write(a, kY, {Release}), {load});
  read(b, kX, kInitialValue, {Relaxed});
  CHECK(judge() == (load == Acquire ? "coherence" : "consistent"));
}

TEST_CASE_METHOD(Threads, "coherence is judged byte by byte") {
  const EventId byte = write(a, kX);
  (*this)[byte].size = 1;
  (*this)[byte].offset = 2;
  const EventId word = read(a, kX, kInitialValue);
  CHECK(judge() == "coherence");
  (*this)[word].sources[2] = byte;
  CHECK(judge() == "consistent");
}

TEST_CASE_METHOD(Threads, "coherence uses the happens-before of the location's own space") {
  const Spaces spaces = GENERATE(Spaces::Global, Spaces::Shared);
  write(a, kTile);
  barrier({a, b}, spaces);
  read(b, kTile, kInitialValue);
  CHECK(judge() == (spaces == Spaces::Shared ? "coherence" : "consistent"));
}

TEST_CASE_METHOD(Threads, "atomicity: two updates do not read the same write, whatever their scopes") {
  const Mode mode{Relaxed, GENERATE(Scope::Block, Scope::System)};
  const bool lost = GENERATE(false, true);
  const EventId first = update(a, kX, kInitialValue, mode);
  update(b, kX, lost ? kInitialValue : first, mode);
  CHECK(judge() == (lost ? "atomicity" : "consistent"));
}

TEST_CASE_METHOD(Threads, "atomicity: no store falls inside an update") {
  const EventId store = write(a, kX, {Relaxed});
  update(b, kX, kInitialValue, {Relaxed});
  CHECK(judge() == "atomicity");
  (*this)[store].rank = 1;
  CHECK(judge() == "consistent");
}

TEST_CASE_METHOD(Threads, "no thin air: load buffering is forbidden") {
  const EventId early = read(a, kX, kInitialValue, {Relaxed});
  read(b, kY, write(a, kY, {Relaxed}), {Relaxed});
  const EventId late = write(b, kX, {Relaxed});
  CHECK(judge() == "consistent");
  (*this)[early].sources.fill(late);
  CHECK(judge() == "no-thin-air");
}

TEST_CASE_METHOD(Threads, "no thin air counts a barrier that orders no memory") {
  const bool meet = GENERATE(false, true);
  const EventId early = read(a, kX, kInitialValue, {Relaxed});
  if (meet) barrier({a, b}, Spaces::None);
  const EventId late = write(b, kX, {Relaxed});
  (*this)[early].sources.fill(late);
  CHECK(judge() == (meet ? "no-thin-air" : "consistent"));
}

TEST_CASE("seq_cst: store buffering") {
  CHECK(store_buffering({SeqCst}).judge() == "seq_cst");
  CHECK(store_buffering({SeqCst, Scope::Device}).judge() == "seq_cst");
  CHECK(store_buffering({SeqCst, Scope::Block}).judge() == "consistent");
  CHECK(store_buffering({AcqRel}).judge() == "consistent");
}

TEST_CASE("seq_cst: store buffering with fences") {
  CHECK(store_buffering({Relaxed}, Mode{SeqCst, Scope::Device}).judge() == "seq_cst");
  CHECK(store_buffering({Relaxed}, Mode{SeqCst, Scope::Block}).judge() == "consistent");
  CHECK(store_buffering({Relaxed}, Mode{AcqRel}).judge() == "consistent");
}

TEST_CASE_METHOD(Threads, "seq_cst: a fence on one side pairs with accesses on the other") {
  const Order store = GENERATE(Release, SeqCst);
  write(a, kX, {Relaxed});
  fence(a, {SeqCst});
  read(a, kY, kInitialValue, {Relaxed});
  write(b, kY, {store});
  read(b, kX, kInitialValue, {SeqCst});
  CHECK(judge() == (store == SeqCst ? "seq_cst" : "consistent"));
}

TEST_CASE("seq_cst: independent reads of independent writes") {
  CHECK(independent_reads({SeqCst}, {SeqCst}).judge() == "seq_cst");
  CHECK(independent_reads({Release}, {Acquire}).judge() == "consistent");
  CHECK(independent_reads({Relaxed}, {Relaxed}, Mode{SeqCst}).judge() == "seq_cst");
  CHECK(independent_reads({Relaxed}, {Relaxed}, Mode{AcqRel}).judge() == "consistent");
}

TEST_CASE_METHOD(Threads, "seq_cst: two threads do not each overwrite the other's last store") {
  const Order order = GENERATE(Release, SeqCst);
  (*this)[write(a, kX, {order})].rank = 1;
  write(a, kY, {order});
  (*this)[write(b, kY, {order})].rank = 1;
  write(b, kX, {order});
  CHECK(judge() == (order == SeqCst ? "seq_cst" : "consistent"));
}

TEST_CASE_METHOD(Threads, "seq_cst: hb between locations counts only with a step to another location at each end") {
  const bool own_flag = GENERATE(false, true);
  const ObjectId flag = own_flag ? kZ : kX;
  write(a, kX, {SeqCst});
  read(b, flag, write(a, flag, {Release}), {Acquire});
  read(b, kY, kInitialValue, {SeqCst});
  write(c, kY, {SeqCst});
  read(c, kX, kInitialValue, {SeqCst});
  CHECK(judge() == (own_flag ? "seq_cst" : "consistent"));
}

TEST_CASE_METHOD(Threads, "seq_cst: a last step within one location does not count either") {
  write(a, kX, {SeqCst});
  const EventId flag = write(a, kY, {Release});
  read(b, kY, flag, {Acquire});
  read(b, kY, flag, {SeqCst});
  write(c, kY, {SeqCst});
  read(c, kX, kInitialValue, {SeqCst});
  CHECK(judge() == "consistent");
}

TEST_CASE("seq_cst: a fence orders only the spaces that it names") {
  Graph g = store_buffering({Relaxed}, Mode{SeqCst});
  Event& fence = g[EventId{1}];
  fence.spaces = Spaces::Global;
  CHECK(g.judge() == "seq_cst");
  fence.spaces = Spaces::Shared;
  CHECK(g.judge() == "consistent");
}

TEST_CASE("the sc model allows only interleavings") {
  CHECK(store_buffering({Relaxed}).judge(Model::Sc) == "interleaving");
  CHECK(independent_reads({Relaxed}, {Relaxed}).judge(Model::Sc) == "interleaving");
  Threads g;
  g.write(g.a, kX, {Relaxed});
  g.read(g.a, kY, kInitialValue, {Relaxed});
  g.write(g.b, kY, {Relaxed});
  g.read(g.b, kX, EventId{0}, {Relaxed});
  CHECK(g.judge(Model::Sc) == "consistent");
}

}  // namespace
}  // namespace gpubmc::test
