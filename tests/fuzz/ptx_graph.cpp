#include "tests/fuzz/ptx_graph.hpp"

#include <algorithm>
#include <bit>

namespace gpubmc::fuzz {
namespace {

using enum PtxEvent::Kind;

class Matrix {
 public:
  explicit Matrix(size_t size) : size_(size) {}

  bool operator()(size_t a, size_t b) const { return (rows_[a] >> b & 1) != 0; }
  void add(size_t a, size_t b) { rows_[a] |= uint64_t{1} << b; }
  bool is_empty() const {
    return std::all_of(rows_.begin(), rows_.begin() + size_, [](uint64_t row) { return row == 0; });
  }
  bool is_irreflexive() const {
    return map([&](size_t a) { return rows_[a] & uint64_t{1} << a; }).is_empty();
  }
  bool is_acyclic() const { return closure().is_irreflexive(); }

  Matrix operator|(const Matrix& other) const {
    return map([&](size_t a) { return rows_[a] | other.rows_[a]; });
  }
  Matrix operator&(const Matrix& other) const {
    return map([&](size_t a) { return rows_[a] & other.rows_[a]; });
  }
  Matrix operator-(const Matrix& other) const {
    return map([&](size_t a) { return rows_[a] & ~other.rows_[a]; });
  }
  Matrix operator*(const Matrix& other) const {
    return map([&](size_t a) {
      uint64_t row = 0;
      for (uint64_t left = rows_[a]; left != 0; left &= left - 1) row |= other.rows_[std::countr_zero(left)];
      return row;
    });
  }
  Matrix optional() const {
    return map([&](size_t a) { return rows_[a] | uint64_t{1} << a; });
  }
  Matrix closure() const {
    Matrix closed = *this;
    for (size_t middle = 0; middle < size_; ++middle) {
      for (size_t a = 0; a < size_; ++a) closed.rows_[a] |= closed(a, middle) ? closed.rows_[middle] : 0;
    }
    return closed;
  }

 private:
  template <class Row>
  Matrix map(Row row) const {
    Matrix result(size_);
    for (size_t a = 0; a < size_; ++a) result.rows_[a] = row(a);
    return result;
  }

  size_t size_;
  std::array<uint64_t, 48> rows_{};
};

bool is_access(const PtxEvent& event) { return event.kind <= Write; }

class Graph {
 public:
  Graph(const std::vector<PtxEvent>& events, const std::optional<FinalState>& registers, PtxTruth& truth)
      : events_(events), registers_(registers), truth_(truth) {}

  // Every total order of the seq_cst fences, cut down to its morally strong pairs, is an `sc`.
  void run() {
    const Matrix released = events([](const PtxEvent& e) { return e.kind != Read && releases(e.order); });
    const Matrix acquired = events([](const PtxEvent& e) { return e.kind != Write && acquires(e.order); });
    const Matrix fences = events([](const PtxEvent& e) { return e.kind == Fence; });
    const Matrix release_pattern = released * ((po_ & loc_).optional() | fences * po_);
    const Matrix acquire_pattern = ((po_ & loc_).optional() | po_ * fences) * acquired;
    const Matrix fixed = po_ | (ms_ & (release_pattern * obs_ * acquire_pattern)) | barrier_;
    std::vector<size_t> order;
    for (size_t at = 0; at < events_.size(); ++at) {
      if (events_[at].kind == Fence && events_[at].order == Order::SeqCst) order.push_back(at);
    }
    do {
      Matrix sc(events_.size());
      for (size_t later = 0; later < order.size(); ++later) {
        for (size_t earlier = 0; earlier < later; ++earlier) sc.add(order[earlier], order[later]);
      }
      const Matrix base = (fixed | (sc & ms_)).closure();
      if (base.is_irreflexive()) judge(base | obs_ * base);
    } while (std::ranges::next_permutation(order).found);
  }

 private:
  using Last = std::set<std::optional<size_t>>;  // the writes that can be the last to a location

  template <class Holds>
  Matrix pairs(Holds holds) const {
    Matrix matrix(events_.size());
    for (size_t a = 0; a < events_.size(); ++a) {
      for (size_t b = 0; b < events_.size(); ++b) {
        if (holds(events_[a], events_[b])) matrix.add(a, b);
      }
    }
    return matrix;
  }
  template <class Holds>
  Matrix events(Holds holds) const {
    return pairs([&](const PtxEvent& a, const PtxEvent& b) { return &a == &b && holds(a); });
  }
  bool is_source(const PtxEvent& write, const PtxEvent& read) const {
    return read.source && &events_[*read.source] == &write;
  }

  void judge(const Matrix& cause) {
    if (!(rf_ * cause).is_irreflexive()) return;
    std::array<Last, kPtxLocations> last;
    for (unsigned location = 0; location < kPtxLocations; ++location) {
      std::vector<size_t> writes;
      for (size_t at = 0; at < events_.size(); ++at) {
        if (events_[at].kind == Write && events_[at].location == location) writes.push_back(at);
      }
      order_writes({location, writes, cause}, 0, 1, Matrix(events_.size()), last[location]);
      if (last[location].empty()) return;
    }
    note_races(cause);
    if (registers_) note_states(last, *registers_);
    if (!registers_ && is_stuck(last)) truth_.kinds.add(FindingKind::Hang);
  }

  struct History {
    unsigned location = 0;
    const std::vector<size_t>& writes;
    const Matrix& cause;
  };

  // Each pair of writes is ordered one way, the other, or not at all.
  void order_writes(const History& history, size_t first, size_t second, const Matrix& co, Last& last) const {
    const std::vector<size_t>& writes = history.writes;
    if (second >= writes.size()) {
      if (!is_coherent(history, co)) return;
      if (writes.empty()) last.emplace();
      for (const size_t write : writes) {
        if (std::ranges::none_of(writes, [&](size_t other) { return co(write, other); })) last.insert(write);
      }
      return;
    }
    const auto go_on = [&](const Matrix& more) {
      order_writes(history, (first + 1) % second, first + 1 == second ? second + 1 : second, more, last);
    };
    const size_t a = writes[first];
    const size_t b = writes[second];
    if (!ms_(a, b) && !history.cause(a, b) && !history.cause(b, a)) go_on(co);
    for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
      Matrix more = co;
      more.add(from, to);
      if (!history.cause(to, from)) go_on(more);
    }
  }

  bool is_coherent(const History& history, const Matrix& co) const {
    if (!(co * co - co).is_empty() ||
        std::ranges::any_of(history.writes, [&](size_t one) { return history.cause(one, one); }))
      return false;
    Matrix fr(events_.size());
    for (size_t read = 0; read < events_.size(); ++read) {
      const PtxEvent& event = events_[read];
      if (event.kind != Read || event.location != history.location) continue;
      for (const size_t write : history.writes) {
        if (!event.source || co(*event.source, write)) fr.add(read, write);
      }
    }
    return (fr * history.cause).is_irreflexive() && (((ms_ & fr) * (ms_ & co)) & rmw_).is_empty() &&
           ((ms_ & (rf_ | co | fr)) | (po_ & loc_)).is_acyclic();
  }

  void note_races(const Matrix& cause) {
    const Matrix ordered = rmw_.optional() * cause;
    for (size_t b = 0; b < events_.size(); ++b) {
      for (size_t a = 0; a < b; ++a) {
        if (!loc_(a, b) || ms_(a, b) || ordered(a, b) || ordered(b, a)) continue;
        if (events_[a].kind != Write && events_[b].kind != Write) continue;
        const bool are_strong = is_atomic(events_[a].order) && is_atomic(events_[b].order);
        truth_.kinds.add(are_strong ? FindingKind::ScopeRace : FindingKind::DataRace);
      }
    }
  }

  void note_states(const std::array<Last, kPtxLocations>& last, const FinalState& state, unsigned location = 0) {
    if (location == kPtxLocations) {
      truth_.states.insert(state);
      if (is_acyclic_) truth_.acyclic_states.insert(state);
      return;
    }
    for (const std::optional<size_t>& write : last[location]) {
      FinalState longer = state;
      longer.push_back(write ? events_[*write].value : 0);
      note_states(last, longer, location + 1);
    }
  }

  bool is_stuck(const std::array<Last, kPtxLocations>& last) const {
    return pairs([&](const PtxEvent& a, const PtxEvent& b) {
             return a.spins && b.spins && a.location == b.location &&
                    (a.source != b.source || !last[a.location].contains(a.source));
           })
        .is_empty();
  }

  const std::vector<PtxEvent>& events_;
  const std::optional<FinalState>& registers_;
  PtxTruth& truth_;
  const Matrix po_ = pairs([](const PtxEvent& a, const PtxEvent& b) { return a.thread == b.thread && &a < &b; });
  const Matrix loc_ = pairs(
      [](const PtxEvent& a, const PtxEvent& b) { return is_access(a) && is_access(b) && a.location == b.location; });
  const Matrix rf_ = pairs([&](const PtxEvent& a, const PtxEvent& b) { return is_source(a, b); });
  const Matrix rmw_ = pairs([](const PtxEvent& a, const PtxEvent& b) { return b.is_update && &a + 1 == &b; });
  const Matrix ms_ = pairs([](const PtxEvent& a, const PtxEvent& b) {
    const bool include = a.block == b.block || (a.scope >= Scope::Device && b.scope >= Scope::Device);
    return a.thread == b.thread || (is_atomic(a.order) && is_atomic(b.order) && include);
  });
  // Only strong accesses observe, and the read of a reduction only passes an observation on.
  const Matrix strong_ = events([](const PtxEvent& e) { return is_atomic(e.order); });
  const Matrix obs_ = (strong_ * (ms_ & rf_) * strong_) * (rmw_ * (ms_ & rf_) * strong_).closure().optional() *
                      events([](const PtxEvent& e) { return !e.is_reduction; });
  const Matrix barrier_ = pairs([](const PtxEvent& a, const PtxEvent& b) {
                            return a.kind == Barrier && b.kind == Barrier && a.block == b.block;
                          }) *
                          po_;
  const bool is_acyclic_ = (po_ | rf_ | barrier_).is_acyclic();
};

}  // namespace

void judge(const std::vector<PtxEvent>& events, const std::optional<FinalState>& registers, PtxTruth& truth) {
  Graph(events, registers, truth).run();
}

}  // namespace gpubmc::fuzz
