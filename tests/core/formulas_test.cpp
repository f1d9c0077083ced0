// The axioms work on sparse graphs, with short cuts. Here they are held, on random executions, against the model's
// formulas copied term for term onto Boolean matrices.
#include <bit>
#include <catch2/catch.hpp>
#include <random>

#include "tests/core/graph.hpp"

namespace gpubmc::test {
namespace {

constexpr size_t kMaxEvents = 16;

// A product is composition.
struct Matrix {
  std::array<uint32_t, kMaxEvents> rows{};

  bool at(size_t a, size_t b) const { return (rows[a] >> b & 1) != 0; }
  bool operator==(const Matrix&) const = default;
};

Matrix operator|(Matrix a, const Matrix& b) {
  for (size_t i = 0; i < kMaxEvents; ++i) a.rows[i] |= b.rows[i];
  return a;
}

Matrix operator&(Matrix a, const Matrix& b) {
  for (size_t i = 0; i < kMaxEvents; ++i) a.rows[i] &= b.rows[i];
  return a;
}

Matrix operator~(Matrix a) {
  for (uint32_t& row : a.rows) row = ~row;
  return a;
}

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product;
  for (size_t i = 0; i < kMaxEvents; ++i) {
    for (uint32_t row = a.rows[i]; row != 0; row &= row - 1) product.rows[i] |= b.rows[std::countr_zero(row)];
  }
  return product;
}

Matrix plus(const Matrix& a) {
  const Matrix longer = a | a * a;
  return longer == a ? a : plus(longer);
}

class Formulas {
 public:
  explicit Formulas(const Execution& execution) : e_(execution.events) {
    const auto id = [](size_t at) { return make_id<EventId>(at); };
    const Matrix same = where([](size_t a, size_t b) { return a == b; });
    const Matrix reads = only([](const Event& x) { return x.kind == EventKind::Read; });
    const Matrix writes = only([](const Event& x) { return x.kind == EventKind::Write; });
    const Matrix fences = only([](const Event& x) { return x.kind == EventKind::Fence; });
    const Matrix atomic = only([](const Event& x) { return is_atomic(x.order); });
    const Matrix rel = only([](const Event& x) { return releases(x.order) && x.kind != EventKind::Read; });
    const Matrix acq = only([](const Event& x) { return acquires(x.order) && x.kind != EventKind::Write; });
    const Matrix sc = only([](const Event& x) { return x.order == Order::SeqCst; });
    const Matrix po = where([&](size_t a, size_t b) { return a < b && e_[a].thread == e_[b].thread; });
    const Matrix loc = where([&](size_t a, size_t b) { return overlap(e_[a], e_[b]); });
    const Matrix incl = where([&](size_t a, size_t b) { return inclusive(e_[a], e_[b]); });
    const Matrix rmw = where([&](size_t a, size_t b) { return a + 1 == b && e_[b].is_update; });
    const Matrix rf = where([&](size_t a, size_t b) { return e_[b].sources[0] == id(a); }) * reads;
    const Matrix co =
        writes * (loc & where([&](size_t a, size_t b) { return execution.co_before(id(a), id(b)); })) * writes;
    const Matrix rb = reads *
                      (loc & where([&](size_t a, size_t b) { return execution.co_before(e_[a].sources[0], id(b)); })) *
                      writes;

    const Matrix eco = plus(rf | co | rb);
    const Matrix rs = writes * (same | (po & loc)) * writes * atomic * (same | plus((rf & incl) * rmw));
    const Matrix sw = rel * (same | fences * po) * rs * (rf & incl) * reads * atomic * (same | po * fences) * acq;
    hb = plus(po | (sw & incl));
    const Matrix scb = po | (po & ~loc) * hb * (po & ~loc) | (hb & loc) | co | rb;
    const Matrix fsc = fences & sc;
    const Matrix psc = (sc | fsc * hb) * scb * (sc | hb * fsc) | fsc * (hb | hb * eco * hb) * fsc;

    const auto irreflexive = [&](const Matrix& relation) { return (relation & same) == Matrix{}; };
    if (!irreflexive(plus(psc & incl))) verdict = "seq_cst";
    if (!irreflexive(hb * (same | eco))) verdict = "coherence";
    if ((rmw & rb * co) != Matrix{}) verdict = "atomicity";
  }

  Matrix hb;
  std::string verdict = "consistent";

 private:
  template <class Test>
  Matrix where(Test test) const {
    Matrix matrix;
    for (size_t a = 0; a < e_.size(); ++a) {
      for (size_t b = 0; b < e_.size(); ++b) matrix.rows[a] |= test(a, b) ? 1U << b : 0;
    }
    return matrix;
  }

  template <class Test>
  Matrix only(Test test) const {
    return where([&](size_t a, size_t b) { return a == b && test(e_[a]); });
  }

  const std::vector<Event>& e_;
};

void add_random_event(Graph& g, std::mt19937& random) {
  using enum Order;
  const auto pick = [&](const auto& items) { return items[random() % items.size()]; };
  const auto thread = make_id<ThreadId>(random() % g.execution.threads.size());
  const ObjectId object = pick(std::array{kX, kY, kZ});
  const Mode mode{pick(std::array{Relaxed, Relaxed, Acquire, Release, AcqRel, SeqCst, SeqCst, SeqCst, SeqCst, SeqCst}),
                  pick(std::array{Scope::Block, Scope::Device, Scope::Device, Scope::Device, Scope::System})};
  std::vector<EventId> sources{kInitialValue};
  for (size_t at = 0; at < g.execution.events.size(); ++at) {
    const Event& event = g.execution.events[at];
    if (event.kind == EventKind::Write && event.object == object) sources.push_back(make_id<EventId>(at));
  }
  const EventId source = pick(sources);
  const Mode access = random() % 10 == 0 ? Mode{} : mode;
  switch (pick(std::array{'r', 'r', 'r', 'w', 'w', 'w', 'r', 'w', 'u', 'f', 'f'})) {
    case 'r': g.read(thread, object, source, access); break;
    case 'w': g[g.write(thread, object, access)].rank = random() % 100; break;
    case 'f': g.fence(thread, mode); break;
    default: {
      const uint32_t rank = source == kInitialValue ? 0 : g[source].rank;
      g[g.update(thread, object, source, mode)].rank = rank;
    }
  }
}

TEST_CASE("the axioms agree with their formulas on random executions") {
  std::mt19937 random(2019);
  std::map<std::string, unsigned> verdicts;
  for (int round = 0; round < 400; ++round) {
    Graph g;
    for (int thread = 0; thread < 2 + round % 3; ++thread) g.thread(thread % 2);
    // An event that makes the execution inconsistent is taken back, so that long executions are reached.
    for (int step = 0; step < 50; ++step) {
      Graph longer = g;
      add_random_event(longer, random);
      const std::string expected = Formulas(longer.execution).verdict;
      CAPTURE(round, longer.execution.events.size());
      REQUIRE(longer.judge() == expected);
      ++verdicts[expected];
      if (expected == "consistent" && longer.execution.events.size() + 2 <= kMaxEvents) g = longer;
    }
    const Axioms axioms(g.execution);
    Matrix hb;
    for (size_t a = 0; a < g.execution.events.size(); ++a) {
      for (size_t b = 0; b < g.execution.events.size(); ++b) {
        hb.rows[a] |= axioms.happens_before(make_id<EventId>(a), make_id<EventId>(b), Space::Global) ? 1U << b : 0;
      }
    }
    CAPTURE(round);
    REQUIRE(hb.rows == Formulas(g.execution).hb.rows);
  }
  for (const char* verdict : {"consistent", "atomicity", "coherence", "seq_cst"}) CHECK(verdicts[verdict] > 50);
}

}  // namespace
}  // namespace gpubmc::test
