// The ways to look inside a check: --dump, and the reductions in --stats.
#include <catch2/catch.hpp>

#include "tests/cli/invoke.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;

Outcome check(const Words& options) {
  return invoke(Words{"check", "examples/mailbox.cu", "--grid", "2", "--block", "1"} + options);
}

TEST_CASE("a dump precedes the report, and leaves the verdict as it is") {
  const auto [stage, part] =
      GENERATE(std::pair("code", "fence seq_cst block"), std::pair("program", "thread 2 spins if t"),
               std::pair("smt", "; looking for: data-race\n(check-sat-assuming"));
  const Outcome racy = check({"--dump", stage});
  CHECK(racy.status == 1);
  CHECK(racy.out.find(part) < racy.out.find("error: data race"));
  CHECK_THAT(racy.out, Contains("violation: 1 finding"));
  CHECK(check({"--dump", stage, "-DFIXED"}).status == 0);

  const Outcome json = check({"--dump", stage, "--format", "json"});
  CHECK(json.json().at("verdict") == "violation");
  CHECK_THAT(json.err, Contains(part));
}

TEST_CASE("the script of --dump smt ends before the report") {
  CHECK_THAT(check({"--dump", "smt", "-DFIXED"}).out, Contains("\n(exit)\nverified"));
}

TEST_CASE("a dump that cannot be made is refused") {
  const Outcome unknown = check({"--dump", "progam"});
  CHECK(unknown.status == 2);
  CHECK_THAT(unknown.err, Contains("code, program, smt"));
  const Outcome explored = check({"--dump", "smt", "--engine", "dpor"});
  CHECK(explored.status == 2);
  CHECK_THAT(explored.err, Contains("--engine dpor"));
  CHECK(check({"--dump", "code", "--engine", "dpor"}).status == 1);
}

TEST_CASE("the statistics say what each reduction did") {
  const Words options{"-DFIXED", "--engine", "smt", "--no-reduce=affine,protocols"};
  CHECK_THAT(check(options + Words{"--stats"}).out, Contains("values       applied: reads narrowed: 1") &&
                                                        Contains("affine       off") &&
                                                        Contains("symmetry     declined: no two threads"));
  const nlohmann::json reductions = check(options + Words{"--format", "json"}).json().at("stats").at("reductions");
  CHECK(reductions.at("values").at("applied").at("reads narrowed") == 1);
  CHECK(reductions.at("symmetry").at("status") == "declined");
  CHECK(reductions.at("affine").at("status") == "off");
}

}  // namespace
}  // namespace gpubmc::test
