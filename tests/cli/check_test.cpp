// `gpubmc check` from its arguments to its report and status.
#include <catch2/catch.hpp>

#include "core/execution/options.hpp"
#include "tests/cli/invoke.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;
using nlohmann::json;

struct Check {
  Folder folder;
  std::string clean = folder.write("clean.cu", "__global__ void fill(int* out) { out[threadIdx.x] = 1; }\n");
  Words as_json{"--format", "json"};

  Outcome of(const std::string& source, const Words& arguments) const {
    return invoke(Words{"check", folder.write("k.cu", source)} + arguments);
  }
};

constexpr const char* kPairs = R"(struct Pair { int key; float value; };
__device__ void put(Pair* pair, float value) { pair->value = value; }
__global__ void kernel(Pair* pairs, int n) {
  if (threadIdx.y == 1 && n == -77) put(&pairs[2], 1.5f);
}
)";

TEST_CASE_METHOD(Check, "a race is told in the terms of the source") {
  const Outcome outcome = of(kPairs, {"--block", "2,2", "--engine", "smt"});
  CHECK(outcome.status == 1);
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, Contains("k.cu:2:60: error: data race on `pairs[2].value` [data-race]") &&
                              Contains("thread (1,1) of block 0 writes 1.5 to `pairs[2].value` (not atomic)") &&
                              Contains("    2 | __device__ void put(") && Contains("in `put`, called from ") &&
                              Contains("k.cu:4:37\n") && Contains("  n = -77\n"));
}

TEST_CASE_METHOD(Check, "the JSON report holds the same explanation") {
  const json report = of(kPairs, Words{"--block", "2,2", "--engine", "smt"} + as_json).json();
  CHECK(report.at("schema") == 1);
  CHECK(report.at("verdict") == "violation");
  CHECK(report.at("reason") == folder.path() + "/k.cu:2: data race on `pairs[2].value`");
  CHECK(report.at("engine") == "smt");
  CHECK(report.at("stats").at("seconds").contains("total"));
  const json& finding = report.at("findings").at(0);
  CHECK(finding.at("kind") == "data-race");
  CHECK(finding.at("why").at(0).at("code") == "no-barrier");
  CHECK(finding.at("inputs") == json::parse(R"([{"name": "n", "value": "-77"}])"));
  REQUIRE(finding.at("sites").size() == 2);
  const json& site = finding.at("sites").at(1);
  CHECK(site.at("file") == folder.path() + "/k.cu");
  CHECK(site.at("line") == 2);
  CHECK(site.at("column") == 60);
  CHECK(site.at("thread").at("thread").at(1) == 1);
  CHECK(site.at("access").at("element") == "pairs[2].value");
  CHECK(site.at("stack").at(1).at("line") == 4);
}

TEST_CASE_METHOD(Check, "verified says what was assumed") {
  const Outcome outcome = invoke({"check", clean, "--block", "37", "--model", "sc", "--allow-early-exit", "--check",
                                  "hang", "--check=data-race,assertion", "--engine", "smt", "--stats"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, Catch::StartsWith("verified: ") && Contains("37 threads") &&
                              Contains("sequential consistency") && Contains("without threads that have exited") &&
                              Contains("engine: smt") && Contains("checked only for: data-race, assertion, hang\n") &&
                              Contains("stats:\n"));
}

TEST_CASE_METHOD(Check, "--all goes on after the first finding") {
  const std::string source = "__global__ void k(int* a, int* b) {\n  *a = 1;\n  *b = 1;\n}\n";
  CHECK(of(source, as_json).json().at("findings").size() == 1);
  CHECK(of(source, as_json + Words{"--all"}).json().at("findings").size() == 2);
}

TEST_CASE_METHOD(Check, "no option swallows the file after it") {
  const Words option = GENERATE(Words{"--no-reduce"}, Words{"--no-reduce=slice,phases"}, Words{"--all"}, Words{"-DA=1"},
                                Words{"-D", "A"}, Words{"-I", "examples"}, Words{"--arg", "out=0,0"}, Words{"-j1"},
                                Words{"--check", "hang"}, Words{"--encoding", "eager"}, Words{"--"});
  const Outcome outcome = invoke(Words{"check", "--block", "2"} + option + Words{clean});
  CAPTURE(option, outcome.err);
  CHECK(outcome.status == 0);
}

TEST_CASE_METHOD(Check, "a bad option is named, in the format that was asked for") {
  const Words option = GENERATE(
      Words{"--grid", "0"}, Words{"--grid", "-1"}, Words{"--grid", "1,"}, Words{"--block", "1,1,1,1"},
      Words{"--block", "2x"}, Words{"--grid", "9..2"}, Words{"--unroll", "99999999999"}, Words{"--timeout", "0"},
      Words{"--timeout", "nan"}, Words{"--memory-limit", "1.5"}, Words{"-j", "0"}, Words{"--warp-size", "48"},
      Words{"--model", "tso"}, Words{"--engine", "\xff"}, Words{"--check", "hang,"}, Words{"--no-reduce=nothing"},
      Words{"--all=no"}, Words{"--volatile", "yes"}, Words{"--frobnicate"});
  const std::string name = option[0].substr(0, option[0].find('='));
  const Outcome text = invoke(Words{"check", clean} + option);
  CHECK(text.status == 2);
  CHECK(text.out.empty());
  CHECK_THAT(text.err, Catch::StartsWith("error: ") && Contains(name));
  const Outcome machine =
      invoke(Words{"check", clean} + option + GENERATE(Words{"--format=json"}, Words{"--format", "json"}));
  CHECK(machine.status == 2);
  CHECK(machine.json().at("verdict") == "error");
  CHECK_THAT(machine.json().at("reason").get<std::string>(), Contains(name));
}

TEST_CASE_METHOD(Check, "bad input is an error that names its cause") {
  const auto error = [](const Outcome& outcome) { return outcome.status == 2 ? outcome.err : "no error"; };
  CHECK_THAT(error(invoke({})), Contains("no command"));
  CHECK_THAT(error(invoke({"chek", clean})), Contains("chek"));
  CHECK_THAT(error(invoke({"check"})), Contains("FILE"));
  CHECK_THAT(error(invoke({"check", clean, "--grid"})), Contains("--grid"));
  CHECK_THAT(error(invoke({"check", folder.path() + "/absent.cu"})), Contains("absent.cu"));
  CHECK_THAT(error(invoke({"check", clean, "--kernel", "other"})), Contains("other"));
  CHECK_THAT(error(invoke({"check", clean, "--arg", "size=1"})), Contains("size"));
  CHECK_THAT(error(of("__global__ void k() {\n  oops = 1;\n}\n", {})), Contains("k.cu:2:3") && Contains("undeclared"));
  CHECK_THAT(error(of("__device__ void f();\n__global__ void k() { f(); }\n", {})),
             Contains("k.cu:2") && Contains("#ifdef __GPUBMC__"));
}

TEST_CASE_METHOD(Check, "a misspelt word gets the nearest ones") {
  CHECK_THAT(invoke({"chek", clean}).err, Contains("did you mean `check`?"));
  CHECK_THAT(invoke({"check", clean, "--gird=2"}).err, Contains("no option '--gird'; did you mean `--grid`?"));
  CHECK_THAT(invoke({"check", clean, "--mem", "2"}).err, Contains("did you mean `--memory-limit`?"));
  CHECK_THAT(invoke({"check", clean, "--check", "DATA_RACE"}).err, Contains("did you mean `data-race`?"));
  CHECK_THAT(invoke({"check", clean, "--model", "rc12"}).err, Contains("did you mean `rc11`?"));
  CHECK_THAT(invoke({"check", clean, "--frobnicate"}).err, Contains("--help") && !Contains("did you mean"));
}

TEST_CASE_METHOD(Check, "a file's name is only text") {
  const std::string file = folder.write("[a b,\"$x\"\xe9\x1b].cu", "__global__ void k(int* out) { *out = 1; }\n");
  const Outcome text = invoke({"check", file});
  CHECK(text.status == 1);
  CHECK_THAT(text.out, Contains("[a b,\"$x\"<E9><U+001B>].cu:1:") && Contains("    1 | __global__"));
  CHECK(invoke(Words{"check", file} + as_json).json().at("verdict") == "violation");
}

TEST_CASE_METHOD(Check, "a limit is inconclusive, and names the flag that would help") {
  const auto reason = [](const Outcome& outcome) { return outcome.status == 3 ? outcome.out : "conclusive"; };
  const std::string loop = "__global__ void k(int* out, int n) {\n  for (int i = 0; i < n; ++i) out[i] = i;\n}\n";
  CHECK_THAT(reason(of(loop, {"--block", "1", "--unroll", "2", "--engine", "smt"})),
             Contains("--unroll") && Contains("k.cu:2"));
  CHECK_THAT(reason(of(loop, {"--block", "1", "--timeout", "1e-9"})), Contains("--timeout"));
  CHECK_THAT(reason(of(loop, {"--block", "1", "--memory-limit", "1"})), Contains("--memory-limit"));
}

TEST_CASE_METHOD(Check, "an interrupted check still gives a whole report") {
  Budget interrupt;
  interrupt.cancel();
  const Outcome outcome = invoke(Words{"check", clean, "--block", "2"} + as_json, &interrupt);
  CHECK(outcome.status == 3);
  CHECK(outcome.json().at("reason") == "the check was interrupted");
}

TEST_CASE("help and version") {
  CHECK_THAT(invoke({"--version"}).out, Catch::Matches(R"(gpubmc \d+\.\d+\.\d+\nLLVM 19\.\d+\.\d+\n(Z3 .*\d.*\n)?)"));
  const Outcome help = invoke({"check", "--help"});
  CHECK(help.status == 0);
  for (const ReductionInfo& reduction : kReductions) CHECK_THAT(help.out, Contains(std::string(reduction.name) + ": "));
}

}  // namespace
}  // namespace gpubmc::test
