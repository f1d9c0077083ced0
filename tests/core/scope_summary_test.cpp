// The summary against the definition.
#include <catch2/catch.hpp>
#include <random>

#include "core/ir/scope_summary.hpp"

namespace gpubmc::test {
namespace {

TEST_CASE("a summary says that all are inclusive exactly when every pair is") {
  std::mt19937 random(1);
  const auto below = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
  int inclusive_sets = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<std::pair<Scope, Place>> events(1 + below(4));
    ScopeSummary summary;
    for (auto& [scope, place] : events) {
      scope = static_cast<Scope>(below(4));
      place = {below(6) / 5, below(3) / 2, below(2)};
      summary.add(scope, place);
    }
    bool pairwise = true;
    for (const auto& a : events) {
      for (const auto& b : events) pairwise = pairwise && inclusive(a.first, a.second, b.first, b.second);
    }
    REQUIRE(summary.all_inclusive() == pairwise);
    inclusive_sets += pairwise ? 1 : 0;
  }
  CHECK(inclusive_sets > 500);
  CHECK(inclusive_sets < 1500);
}

}  // namespace
}  // namespace gpubmc::test
