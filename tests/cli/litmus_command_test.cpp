// `gpubmc litmus`, and `check` on a litmus test.
#include <catch2/catch.hpp>

#include "tests/cli/invoke.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;

const std::string kExample = "examples/message_passing.litmus";

TEST_CASE("litmus prints herd7's layout") {
  const Outcome outcome = invoke({"litmus", kExample});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, Catch::StartsWith(R"(Test message-passing Allowed
States 4
1:got=0; 1:seen=0;
1:got=0; 1:seen=1;
1:got=42; 1:seen=0;
1:got=42; 1:seen=1;
Ok
Witnesses
Positive: 1 Negative: 3
Flag scope-race
Condition exists (1:seen = 1 /\ 1:got = 0)
Observation message-passing Sometimes 1 3
Time message-passing )"));
  CHECK_THAT(invoke({"litmus", kExample, "--model", "rc11"}).out, Contains("No\n") && Contains(" Never 0 3\n"));
}

TEST_CASE("litmus as JSON") {
  const nlohmann::json report = invoke({"litmus", kExample, "--format", "json", "--engine", "dpor"}).json();
  CHECK(report.at("observed") == Words{"1:got", "1:seen"});
  CHECK(report.at("states").dump() == "[[0,0],[0,1],[42,0],[42,1]]");
  CHECK(report.at("condition_holds") == true);
  CHECK(report.at("executions") == 4);
  CHECK(report.at("findings").dump() == R"([{"kind":"scope-race"}])");
}

TEST_CASE("a litmus test whose states are not all known has no answer") {
  const Folder folder;
  const std::string file = folder.write("t.litmus",
                                        "C t\n{}\nP0 (int* x) { int r; while (!atomic_load(x)) r++; }\n"
                                        "P1 (int* x) { atomic_store(x, 1); }\nexists (0:r=9)");
  const Outcome outcome = invoke({"litmus", file, "--unroll", "2", "--format", "json"});
  CHECK(outcome.status == 3);
  CHECK(outcome.json().at("condition_holds").is_null());
  CHECK_THAT(outcome.json().at("reason"), Contains("t.litmus:3"));
}

TEST_CASE("check takes a litmus test") {
  CHECK_THAT(invoke({"check", kExample}).out,
             Contains("litmus:11:3: note: P0 of group 0 writes 1 to `flag` (release, block scope)"));
  CHECK_THAT(invoke({"check", kExample, "--grid", "2"}).err, Contains("names its own threads"));
  CHECK_THAT(invoke({"litmus", "examples"}).err, Contains("cannot read examples"));
}

}  // namespace
}  // namespace gpubmc::test
