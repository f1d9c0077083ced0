// What becomes of a model on its way through replay.
#include <z3.h>
#include <catch2/catch.hpp>
#include <sstream>

#include "encoder/queries/final_states.hpp"
#include "solver/smt/queries.hpp"
#include "tests/encoder/programs.hpp"

namespace gpubmc::test {
namespace {

Options plain() {
  Options options;
  options.disabled.set();
  return options;
}

TEST_CASE("a witness that breaks an axiom of its formula is an internal error") {
  Program p;
  const Code code = p.threads({[&] {
                                 p.store(p.y, i32(1), kRelaxed);
                                 p.store(p.x, i32(1), kRelease);
                               },
                               [&] {
                                 p.if_then(p.is(p.load(p.x, 32, kAcquire), 1),
                                           [&] { p.assert_that(p.is(p.load(p.y, 32, kRelaxed), 1)); });
                               }});
  const Budget unlimited;
  Context context{plain(), unlimited};
  const auto registry = std::make_shared<Registry>(code);
  encoder::Refinements refinements;
  std::optional<encoder::Program> program;
  while (!program) program = encoder::unroll(code, context, *registry, refinements);
  const auto can_fail = [&] {
    smt::Queries queries(code, *program, context, registry);
    return queries.witness(goals_of(queries.relations(), FindingKind::Assertion)).has_value();
  };
  CHECK_FALSE(can_fail());
  // A mistake that loses the `sw` edge, as a wrong encoding might.
  for (encoder::Node& node : program->nodes) node.scope = Scope::Warp;
  CHECK_THROWS_WITH(can_fail(), Catch::Contains("breaks the axiom coherence"));
  CHECK_FALSE(context.stats.counts.contains("excluded candidates"));
}

// The two bytes are written in program order. The wide read relates them in `eco`, so it cannot see only the second.
TEST_CASE("coherence holds across an access that spans two others") {
  const auto sees_only = [](uint64_t value, const Options& options) {
    Program p;
    const Code code = p.threads({[&] {
                                   p.store(p.x, Operand::constant(1, 8), kRelaxed);
                                   p.store(p.advance(p.x, i64(1)), Operand::constant(1, 8), kRelaxed);
                                 },
                                 [&] { p.assert_that(p.is_not(p.load(p.x, 16, kRelaxed), value)); }});
    const Run run = prove(code, options);
    CHECK_FALSE(run.stats.counts.contains("excluded candidates"));
    return run.answer();
  };
  for (Options options : {Options{}, plain()}) {
    options.kinds = only(FindingKind::Assertion).kinds;
    CHECK(sees_only(0x0001, options) == "assertion");
    CHECK(sees_only(0x0100, options) == "verified");
  }
}

// If it ran on, the first thread would draw tickets for ever and the others would not get those of the model.
TEST_CASE("replay stops a thread where the model has it reach its bound") {
  Program p;
  const Builder::Pointer input = p.unknown_global("input", 4);
  const Code code =
      p.threads({[&] {
                   const Operand limit = p.load(input, 32);
                   p.assume(p.compute(Op::Ult, i32(1000), limit));
                   p.while_loop([&] { return p.compute(Op::Ult, p.update(Update::Add, p.x, i32(1)), limit); });
                 },
                 [&] { p.assert_that(p.is_not(p.load(p.x, 32, kRelaxed), 2)); }});
  Options options = without(Reduction::Probe);
  options.unroll = 3;
  const Run run = prove(code, options);
  REQUIRE(run.answer() == "assertion");
  const Execution& execution = *run.result.findings[0].execution;
  CHECK(execution.threads.at(ThreadId{1}).ending == Ending::Bound);
  CHECK(std::ranges::count_if(execution.events, &Event::is_update) <= *options.unroll + 1);
}

TEST_CASE("Z3 gives the dumped script the answers that it records") {
  std::ostringstream script;
  Options options = plain();
  options.smt_dump = &script;
  REQUIRE(prove(lock(1, 3, release), options).answer() == "verified");
  REQUIRE(prove(lock(2, 1, release, Scope::Block), options).result.verdict == Verdict::Violation);
  std::string recorded;
  std::istringstream lines(script.str());
  for (std::string line; std::getline(lines, line);) {
    if (line == "; sat" || line == "; unsat") recorded += line.substr(2) + "\n";
  }
  REQUIRE_THAT(recorded, Catch::Contains("\nsat\n") && Catch::Contains("unsat\n"));
  Z3_config config = Z3_mk_config();
  Z3_context z3 = Z3_mk_context(config);
  CHECK(Z3_eval_smtlib2_string(z3, script.str().c_str()) == recorded);
  Z3_del_context(z3);
  Z3_del_config(config);
}

// Spends the budget as soon as anything is written.
class Canceller : public std::streambuf {
 public:
  explicit Canceller(Budget& budget) : budget_(budget) {}

 protected:
  int overflow(int character) override {
    budget_.cancel();
    return character;
  }

 private:
  Budget& budget_;
};

TEST_CASE("a limit that is reached after unrolling leaves the statistics of the reductions before it") {
  Budget budget;
  Canceller canceller(budget);
  std::ostream dump(&canceller);
  Context context{without(Reduction::Probe), budget};
  context.options.program_dump = &dump;
  REQUIRE(smt::check(lock(1, 3, release), context).verdict == Verdict::Inconclusive);
  CHECK(context.stats.reductions.at("counters").status() == "declined");
  CHECK(context.stats.reductions.at("affine").status() == "not reached");
}

}  // namespace
}  // namespace gpubmc::test
