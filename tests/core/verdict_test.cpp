// Which evidence amounts to which verdict, and that nothing else can say `verified`.
#include <catch2/catch.hpp>

#include "core/execution/verdict.hpp"

namespace gpubmc::test {
namespace {

template <Verdict verdict>
concept CanBeSet = requires { typename std::bool_constant<Conclusion(verdict) == verdict>; };

static_assert(CanBeSet<Verdict::Violation> && CanBeSet<Verdict::Inconclusive> && CanBeSet<Verdict::Error>);
static_assert(!CanBeSet<Verdict::Verified>);

TEST_CASE("only a whole search of a program that can run is a proof") {
  const auto verdict = [](Evidence evidence) -> Verdict {
    return verdict_from(std::move(evidence), {}, "test").verdict;
  };
  CHECK(verdict({.meets_assumptions = true}) == Verdict::Verified);
  CHECK(verdict({}) == Verdict::Inconclusive);
  CHECK(verdict({.gap = "a bound", .meets_assumptions = true}) == Verdict::Inconclusive);
  CHECK(verdict({.error = "a construct", .gap = "a bound", .meets_assumptions = true}) == Verdict::Error);
  CHECK(verdict({.findings = {Finding{}}, .error = "a construct", .meets_assumptions = true}) == Verdict::Violation);
}

}  // namespace
}  // namespace gpubmc::test
