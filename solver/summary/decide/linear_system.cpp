#include "solver/summary/decide/linear_system.hpp"

#include <map>

namespace gpubmc::summary {
namespace {

constexpr unsigned kRounds = 8;

class Presolver {
 public:
  explicit Presolver(LinearSystem& system) : bounds_(system.bounds), rows_(system.rows) {}

  bool run() {
    for (unsigned round = 0; round < kRounds && std::exchange(has_changed_, false); ++round) {
      if (!std::ranges::all_of(rows_, [&](Row& row) { return normalise(row); }) || !pair_up()) return false;
      for (size_t at = 0; at < rows_.size(); ++at) {
        if (rows_[at].is_equation && !split(at)) return false;
        if (!propagate(rows_[at], 1) || (rows_[at].is_equation && !propagate(rows_[at], -1))) return false;
      }
      std::erase_if(rows_,
                    [&](const Row& row) { return row.is_equation ? reach(row) == Range{} : reach(row).low >= 0; });
    }
    return true;
  }

 private:
  Range reach(const Row& row) const {
    Range sum{row.constant, row.constant};
    for (const auto& [column, factor] : row.entries) sum = sum + bounds_[column] * factor;
    return sum;
  }

  // Leaves out the fixed columns, and makes the factors coprime.
  bool normalise(Row& row) {
    Int divisor = 0;
    std::erase_if(row.entries, [&](const Row::Entry& entry) {
      const Range& bound = bounds_[entry.column];
      if (bound.is_point()) row.constant = plus(row.constant, times(bound.low, entry.factor));
      if (!bound.is_point()) divisor = common_divisor(divisor, entry.factor);
      return bound.is_point();
    });
    if (divisor <= 1) return true;
    if (row.is_equation && row.constant % divisor != 0) return false;
    for (Row::Entry& entry : row.entries) entry.factor /= divisor;
    row.constant = floor_of(row.constant, divisor);
    return true;
  }

  // Keeps the tightest rows of each sum, as an equation if they meet.
  bool pair_up() {
    std::map<std::vector<Row::Entry>, Range> by_sum;
    for (Row& row : rows_) {
      const bool is_negated = !row.entries.empty() && row.entries[0].factor < 0;
      for (Row::Entry& entry : row.entries) entry.factor = is_negated ? -entry.factor : entry.factor;
      const Range free = reach({row.entries});
      Range& allowed = by_sum.try_emplace(std::move(row.entries), free).first->second;
      const Int limit = is_negated ? row.constant : -row.constant;
      if (row.is_equation || !is_negated) allowed.low = std::max(allowed.low, limit);
      if (row.is_equation || is_negated) allowed.high = std::min(allowed.high, limit);
      if (allowed.is_empty()) return false;
    }
    rows_.clear();
    for (const auto& [entries, allowed] : by_sum) {
      rows_.push_back({entries, -allowed.low, allowed.is_point()});
      if (allowed.is_point()) continue;
      Row& above = rows_.emplace_back(entries, allowed.high);
      for (Row::Entry& entry : above.entries) entry.factor = -entry.factor;
    }
    return true;
  }

  // If the large factors are multiples of g, and the rest of the sum can be only one multiple of g, then it is that.
  bool split(size_t at) {
    std::vector<Row::Entry> entries = rows_[at].entries;
    std::ranges::stable_sort(entries, {}, [](const Row::Entry& entry) { return magnitude(entry.factor); });
    std::vector<Int> divisors(entries.size() + 1);
    for (size_t from = entries.size(); from-- > 0;)
      divisors[from] = common_divisor(divisors[from + 1], entries[from].factor);
    const Int constant = rows_[at].constant;
    Range low_part{constant, constant};
    for (size_t count = 1; count < entries.size(); ++count) {
      low_part = low_part + bounds_[entries[count - 1].column] * entries[count - 1].factor;
      const Int divisor = divisors[count];
      const Range multiples{ceiling_of(low_part.low, divisor), floor_of(low_part.high, divisor)};
      if (multiples.is_empty()) return false;
      if (!multiples.is_point()) continue;
      const auto middle = entries.begin() + static_cast<ptrdiff_t>(count);
      std::sort(entries.begin(), middle);
      std::sort(middle, entries.end());
      rows_[at] = {{entries.begin(), middle}, constant - multiples.low * divisor, true};
      rows_.push_back({{middle, entries.end()}, multiples.low * divisor, true});
      has_changed_ = true;
      break;
    }
    return true;
  }

  bool propagate(const Row& row, Int sign) {
    const Int slack = (reach(row) * sign).high;
    if (slack < 0) return false;
    for (const auto& [column, factor] : row.entries) {
      Range& bound = bounds_[column];
      if (times(bound.high - bound.low, magnitude(factor)) <= slack) continue;
      const Int room = slack / magnitude(factor);
      bound = factor * sign > 0 ? Range{bound.high - room, bound.high} : Range{bound.low, bound.low + room};
      has_changed_ = true;
    }
    return true;
  }

  std::vector<Range>& bounds_;
  std::vector<Row>& rows_;
  bool has_changed_ = true;
};

}  // namespace

bool presolve(LinearSystem& system) { return Presolver(system).run(); }

}  // namespace gpubmc::summary
