// The portfolio, with engines that do as they are told.
#include "solver/portfolio.hpp"

#include <catch2/catch.hpp>
#include <thread>

#include "solver/dpor/dpor.hpp"

namespace gpubmc::solver {
namespace {

// With no verdict, it runs until it is cancelled.
auto engine(const std::string& name, std::optional<Verdict> verdict) {
  return [=](Context& context, bool = false) {
    context.stats.counts[name] = context.options.jobs;
    while (!verdict && !context.budget.spent()) std::this_thread::yield();
    Evidence evidence{.meets_assumptions = true};
    if (verdict == Verdict::Violation) evidence.findings.emplace_back();
    if (verdict == Verdict::Error) evidence.error = name + "'s reason";
    if (!verdict || verdict == Verdict::Inconclusive) evidence.gap = name + "'s reason";
    return verdict_from(evidence, {}, name);
  };
}

struct Fixture {
  Budget budget;
  Context context{{.jobs = 4}, budget};

  Result run(Engine how, std::optional<Verdict> smt, std::optional<Verdict> dpor) {
    return run_portfolio(context, how, engine("smt", smt), engine("dpor", dpor));
  }
};

TEST_CASE_METHOD(Fixture, "the first conclusive answer cancels the other engine") {
  CHECK(run(Engine::Auto, Verdict::Verified, {}).engine == "smt");
  CHECK(run(Engine::Auto, {}, Verdict::Violation).engine == "dpor");
  CHECK(context.stats.counts == std::map<std::string, uint64_t>{{"smt", 4}, {"dpor", 1}});
  CHECK_FALSE(budget.spent());
}

TEST_CASE_METHOD(Fixture, "an engine without a verdict waits for the other") {
  CHECK(run(Engine::Auto, Verdict::Error, Verdict::Violation).verdict == Verdict::Violation);
  CHECK(run(Engine::Auto, Verdict::Verified, Verdict::Inconclusive).verdict == Verdict::Verified);
  CHECK(run(Engine::Auto, Verdict::Inconclusive, Verdict::Error).reason == "dpor's reason");
  CHECK(run(Engine::Auto, Verdict::Inconclusive, Verdict::Inconclusive).reason == "smt's reason");
}

TEST_CASE_METHOD(Fixture, "both engines must agree") {
  CHECK(run(Engine::Both, Verdict::Verified, Verdict::Verified).engine == "both");
  CHECK_THROWS_AS(run(Engine::Both, Verdict::Verified, Verdict::Violation), Disagreement);
  const Result alone = run(Engine::Both, Verdict::Verified, Verdict::Inconclusive);
  CHECK(alone.engine == "smt");
  REQUIRE(alone.notes.size() == 1);
  CHECK_THAT(alone.notes[0], Catch::Contains("dpor's reason"));
}

TEST_CASE_METHOD(Fixture, "a fault in one engine cancels the other and is passed on") {
  const auto faulty = [](Context&, bool = false) -> Result { throw std::logic_error("a fault"); };
  CHECK_THROWS_WITH(run_portfolio(context, Engine::Auto, faulty, engine("dpor", {})), "a fault");
  CHECK_THROWS_WITH(run_portfolio(context, Engine::Both, engine("smt", {}), faulty), "a fault");
}

TEST_CASE_METHOD(Fixture, "DPOR that ran out of its share of memory has another try, alone, if SMT has no verdict") {
  const auto needs_room = [](Context& own, bool is_alone) {
    if (!is_alone) own.stats.counts[dpor::kOutOfMemory] = 1;
    return engine("dpor", is_alone ? Verdict::Verified : Verdict::Inconclusive)(own);
  };
  CHECK(run_portfolio(context, Engine::Auto, engine("smt", Verdict::Violation), needs_room).engine == "smt");
  CHECK(run_portfolio(context, Engine::Auto, engine("smt", Verdict::Inconclusive), needs_room).verdict ==
        Verdict::Verified);
  CHECK(context.stats.counts["dpor"] == 4);
}

}  // namespace
}  // namespace gpubmc::solver
