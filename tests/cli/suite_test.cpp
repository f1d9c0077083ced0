// `gpubmc suite` and `gpubmc compare`, which run the real program, or a script in its place, for each case.
#include <catch2/catch.hpp>

#include "cli/commands/expectations.hpp"
#include "tests/cli/invoke.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;
using Catch::EndsWith;
using nlohmann::json;

struct Cases {
  Folder folder;

  // Two threads race unless one block has one.
  std::string kernel(const std::string& name, const std::string& lines) const {
    return folder.write(name, lines + "\n__global__ void k(int* out) { *out = 1; }\n");
  }

  // With a shell script in place of the processes that the command starts.
  Outcome with_child(const std::string& script, const Words& arguments) const {
    const std::string program = folder.write("child", "#!/bin/sh\n" + script + "\n");
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
    return invoke(arguments, nullptr, program);
  }
};

std::string says(const std::string& fields) { return "echo '{" + fields + "}'"; }

TEST_CASE("the words of an expectation") {
  const auto parsed =
      cli::parse_expectation(R"(  //gpubmc: --kernel 'f<1, 2>' -DA="x \"y\"" a\ b '' => hang | error )");
  REQUIRE(parsed);
  CHECK(parsed->arguments == Words{"--kernel", "f<1, 2>", "-DA=x \"y\"", "a b", ""});
  CHECK(parsed->outcomes == Words{"hang", "error"});
  CHECK(cli::parse_expectation("// gpubmc-repair: => 2,atomic")->may_promote);
  CHECK(cli::parse_expectation("; gpubmc-repair: => none")->outcomes == Words{"unrepairable"});
  CHECK_FALSE(cli::parse_expectation("// gpubmc-ignore: data-race benign"));
  CHECK_FALSE(cli::parse_expectation("x = 1;  // see gpubmc: it says => so"));
}

TEST_CASE("the pins of an expectation") {
  const auto parse = [](const std::string& text) { return cli::parse_expectation("// gpubmc: " + text).value(); };
  const cli::Expectation both = parse(R"('-DA="=>"' => hang | error at 12, +3,-2,a b/at.h:7 "x | y => \"z\" at 3\\")");
  CHECK(both.arguments == Words{R"(-DA="=>")"});
  CHECK(both.outcomes == Words{"hang", "error"});
  CHECK(both.pins.lines == std::vector<cli::PinnedLine>{{"", 12}, {"", 3, true}, {"", -2, true}, {"a b/at.h", 7}});
  CHECK(both.pins.text == R"(x | y => "z" at 3\)");
  CHECK(parse(R"(=> error "x" at 4)").pins.lines == std::vector<cli::PinnedLine>{{"", 4}});

  // What comes before the last arrow is an argument, however much it looks like a pin.
  const cli::Expectation bare = parse(R"(-- => error at 3 "x" => error)");
  CHECK(bare.arguments == Words{"--", "=>", "error", "at", "3", "x"});
  CHECK(bare.pins.empty());

  for (const std::string line :
       {"", "0", "+0", "x", "1,", "1 2", "1|hang", "--1", ":3", "a.h:", "a.h:+3", "4294967296"}) {
    CHECK_THROWS_WITH(parse("=> hang at " + line), Contains("expected a line after `at`"));
  }
  for (const char* text : {R"(=> error "x)", R"(-DA="1" => error "x)", R"(=> error "x\")"}) {
    CHECK_THROWS_WITH(parse(text), Contains("is not closed"));
  }
  CHECK_THROWS_WITH(parse(R"(=> error "x" "y")"), Contains("only one quoted text"));
  CHECK_THROWS_WITH(parse(R"(=> error "")"), Contains("is empty"));
  CHECK_THROWS_WITH(parse(R"(=> "x")"), Contains("expected one of"));
  CHECK_THROWS_WITH(parse("=> verified at 3"), Contains("no line or reason"));
  CHECK_THROWS(cli::parse_expectation("// gpubmc-repair: => 1 at 3"));
}

// Runs each of `expected` as a case at the end of the source, and says which pass.
struct Pinned : Cases {
  std::vector<std::string> reasons;

  std::string results(std::string source, const std::string& arguments, const Words& expected) {
    const std::string start = "// gpubmc: " + arguments + " => ";
    for (const std::string& one : expected) source.append(start).append(one).append("\n");
    const json report = invoke({"suite", folder.write("\xe9 a b.cu", source), "--format=json", "-q"}).json();
    std::string passed;
    reasons.clear();
    for (const json& one : report.at("cases")) {
      passed += one.at("passed") == true ? '+' : '-';
      reasons.push_back(one.at("reason"));
    }
    return passed;
  }
};

TEST_CASE_METHOD(Pinned, "a finding is held to its pinned lines and text") {
  folder.write("header.cuh", "\n__device__ void put(int* p) { *p = 1; }\n");
  const std::string source = R"(#include "header.cuh"
__global__ void k(int* out) {
  if (threadIdx.x == 0) put(out);
  else *out = 2;
}
)";
  CHECK(results(source, "--block 2",
                {"data-race at -2", "hang|violation at 4,header.cuh:2 \"no barrier\"", "data-race \"race on\""}) ==
        "+++");
  CHECK(results(source, "--block 2",
                {"data-race at 4,3", "data-race at 4 \"fence\"", "data-race at 2", "data-race at der.cuh:2"}) ==
        "----");
  CHECK_THAT(reasons[0], Contains("a b.cu:3, got data-race at ") && Contains("header.cuh:2"));
  CHECK_THAT(reasons[1], Contains("with \"fence\", got ") && Contains("why: the threads are in one block"));
  CHECK(results(source, "--block 1", {"verified|data-race at 4"}) == "+");
}

TEST_CASE_METHOD(Pinned, "under --all one finding must meet all the pins") {
  const std::string source = "__global__ void k(int* a, int* b) {\n  *a = 1;\n  *b = 1;\n}\n";
  CHECK(results(source, "--block 2 --all",
                {"data-race at 2", "data-race at 3 \"`b\"", "data-race at 2,3", "data-race at 2 \"`b\""}) == "++--");
}

TEST_CASE_METHOD(Pinned, "an error is held to its pinned line and reason") {
  const std::string source = std::string(10, '\n') + "__global__ void k() { asm volatile(\"magic;\"); }\n";
  CHECK(results(source, "--block 1", {"error", "error at 11 \"magic\"", "error at 1", "error \"undeclared\""}) ==
        "++--");
  CHECK_THAT(reasons[3], Contains("expected error with \"undeclared\", got error: ") && Contains("magic"));
  CHECK(results("__global__ void k() { typo; }\n", "", {"error at 1 \"undeclared\"", "error \"magic\""}) == "+-");
}

TEST_CASE_METHOD(Cases, "a pinned line must be in the file") {
  const Outcome outcome = invoke({"suite", kernel("a.cu", "// gpubmc: => hang at -1\n// gpubmc: => hang at 40")});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err,
             Contains("a.cu:1: a malformed expectation: it pins line 0") &&
                 Contains("a.cu:2: a malformed expectation: it pins line 40, but the file has lines 1 to 3"));
}

// A bare `error` would pass on a typo in the test's own source.
TEST_CASE("the project's own cases say why they expect no verdict") {
  size_t count = 0;
  for (const cli::Expectation& one : cli::find_expectations({"tests/kernels", "examples", "benchmarks"})) {
    if (!one.accepts("error") && !one.accepts("inconclusive")) continue;
    INFO(one.name());
    CHECK_FALSE(one.pins.text.empty());
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE_METHOD(Cases, "a suite counts what passes and explains what fails") {
  kernel("a.cu", "// gpubmc: --block 1 => verified\r\n// gpubmc: --block 2 => hang|data-race");
  const std::string odd =
      kernel("b <&\"\xe9>.CU", "\xEF\xBB\xBF// gpubmc: --block 2 => verified\n// gpubmc: --blok 2 => error");
  folder.write("notes.txt", "// gpubmc: not a source file\n");
  const Outcome outcome = invoke({"suite", folder.path(), odd, "--junit", folder.path() + "/out.xml", "-j2"});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, Contains(".CU:1: --block 2 => verified\n  expected verified, got data-race: ") &&
                              Contains("has no option '--blok'") && EndsWith("\n2 passed, 2 failed\n"));
  CHECK_THAT(outcome.err, Contains("[4/4] "));
  CHECK_THAT(folder.read("out.xml"),
             Contains(R"(tests="4" failures="2")") && Contains("b &lt;&amp;&quot;&lt;E9&gt;&gt;.CU"));

  const Outcome filtered = invoke({"suite", folder.path(), "--filter", "a.cu*hang", "--format", "json", "-q"});
  CHECK(filtered.status == 0);
  CHECK(filtered.err.empty());
  CHECK(filtered.json().at("passed") == 1);
  CHECK(filtered.json().at("cases").at(0).at("got") == "data-race");
}

TEST_CASE_METHOD(Cases, "a case has the suite's options, then its own, and finds headers beside its file") {
  std::filesystem::create_directory(folder.path() + "/include");
  folder.write("include/size.h", "static_assert(SIZE == 3);\n");
  kernel("a.cu", "// gpubmc: --block 1 -I include --timeout 100 => verified\n#include <size.h>");
  CHECK(invoke({"suite", folder.path(), "-DSIZE=3", "--timeout", "1e-9"}).out == "1 passed, 0 failed\n");
}

TEST_CASE_METHOD(Cases, "shards split the cases, and lose none") {
  for (const char* name : {"c.cu", "a.cu", "b.cu"}) kernel(name, "// gpubmc: => hang\n// gpubmc-repair: => 1");
  const auto listed = [&](const std::string& shard) {
    const json report = invoke({"suite", folder.path(), "--list", "--format=json", "--shard", shard}).json();
    std::string names;
    for (const json& one : report.at("cases"))
      names += one.at("name").get<std::string>().substr(folder.path().size(), 7);
    return names;
  };
  CHECK(listed("1/4") == "/a.cu:1/c.cu:1");
  CHECK(listed("2/4") == "/a.cu:2/c.cu:2");
  CHECK(listed("3/4") == "/b.cu:1");
  CHECK(listed("4/4") == "/b.cu:2");
  CHECK(invoke({"suite", folder.path(), "--shard", "7/7"}).out == "0 passed, 0 failed\n");
  CHECK(invoke({"suite", folder.path(), "--shard", "5/4"}).status == 2);
}

TEST_CASE_METHOD(Cases, "a malformed expectation, or none, is an error") {
  const auto error = [&](const Words& arguments) {
    const Outcome outcome = invoke(Words{"suite"} + arguments);
    return outcome.status == 2 ? outcome.err : "no error";
  };
  CHECK_THAT(error({folder.path()}), Contains("there is no line"));
  CHECK_THAT(error({folder.path() + "/absent"}), Contains("cannot read"));
  CHECK_THAT(error({kernel("a.cu", "// gpubmc: => hang"), "--filter", "other"}), Contains("matches no case"));
  CHECK_THAT(error({kernel("a.cu", "\xFF\xFE/")}), Contains("UTF-16"));
  kernel("a.cu", "// gpubmc: verified\n// gpubmc: => verifed\n// gpubmc: ' => hang\n// gpubmc-repair: => 1,fence");
  CHECK_THAT(error({folder.path()}), Contains("a.cu:1: ") && Contains("did you mean `verified`") &&
                                         Contains("a.cu:3: ") && Contains("a.cu:4: "));
}

TEST_CASE_METHOD(Cases, "a crash or a time-out is a failed case, whatever was expected") {
  const Words suite{"suite", kernel("a.cu", "// gpubmc: => inconclusive|error")};
  CHECK_THAT(invoke(suite + Words{"--timeout", "1e-9"}).out,
             Contains("time limit") && EndsWith("0 passed, 1 failed\n"));
  CHECK_THAT(with_child("kill -KILL $$", suite).out, Contains("signal 9") && EndsWith("1 failed\n"));
  CHECK_THAT(with_child(says(R"("verdict": "error", "reason": "ours")") + "; exit 4", suite).out, Contains("  ours\n"));
  CHECK_THAT(with_child("sleep 600", suite + Words{"--timeout", "0.01"}).out, Contains("was killed"));
}

TEST_CASE_METHOD(Cases, "a repair is held to its number and kinds of edits") {
  kernel("a.cu", "// gpubmc-repair: => 1,atomic\n// gpubmc-repair: => 2\n// gpubmc-repair: => 2,atomic");
  const std::string answer = says(R"("verdict": "repaired", "edits": [{"kind": "fence"}, {"kind": "atomic"}])");
  CHECK_THAT(with_child("test $1 = repair && " + answer, {"suite", folder.path()}).out,
             Contains("at most 1 edits, got 2") && Contains("plain access atomic") && EndsWith("1 passed, 2 failed\n"));
}

TEST_CASE_METHOD(Cases, "compare runs each strategy on each file") {
  const std::string racy = kernel("racy.cu", "");
  const Outcome outcome =
      invoke({"compare", racy, "examples/message_passing.litmus", "--model", "rc11", "--format", "json"});
  CHECK(outcome.status == 0);
  const json report = outcome.json();
  std::string cells;
  for (const json& cell : report.at("results")) {
    cells += cell.at("strategy").get<std::string>() + ":" + cell.at("verdict").get<std::string>() + " ";
    CHECK(cell.at("stats").at("counts").at("peak megabytes") > 0);
  }
  CHECK(cells ==
        "smt-eager:violation smt-lazy:violation dpor:violation summary:violation "
        "smt-eager:verified smt-lazy:verified dpor:verified summary:inconclusive ");
  CHECK(invoke({"compare", racy, "--timeout", "1e-9"}).status == 3);
  CHECK(invoke({"compare", racy, "--kernel", "absent"}).status == 2);
  CHECK_THAT(invoke({"compare", racy, "--no-reduce=slise"}).err, Contains("did you mean `slice`"));
}

TEST_CASE_METHOD(Cases, "compare marks a disagreement, and keeps its table through a crash") {
  const std::string script = R"(case "$*" in
    *eager*) kill -SEGV $$ ;;
    *no-reduce=slice*) echo '{"verdict": "violation", "findings": [{"kind": "hang"}]}' ;;
    *) echo '{"verdict": "verified", "stats": {"counts": {"rounds": 7}, "seconds": {"solve": 0.5}}}' ;;
  esac)";
  const Outcome crash = with_child(script, {"compare", "a.cu"});
  CHECK(crash.status == 4);
  CHECK_THAT(crash.out, Contains("  verdict           crashed  verified  verified  verified\n") &&
                            Contains("  rounds                  -         7         7         7\n") &&
                            Contains("smt-eager: the process died of signal 11") && !Contains("DISAGREEMENT"));
  const Words split{"compare", "=a,\"b\".cu", "--strategy", "dpor", "--no-reduce=slice"};
  CHECK(with_child(script, split).status == 4);
  CHECK_THAT(with_child(script, split).out, Contains("DISAGREEMENT"));
  CHECK_THAT(with_child(script, split + Words{"--format", "csv"}).out,
             Catch::StartsWith("file,strategy,verdict,finding,seconds,seconds: solve,rounds,disagreement,reason\n") &&
                 Contains("\n\"'=a,\"\"b\"\".cu\",dpor no-reduce=slice,violation,hang,") && EndsWith(",,,yes,\n"));
}

TEST_CASE_METHOD(Pinned, "a line that only resembles an expectation is an error") {
  const auto list = [&](const std::string& line) {
    return invoke({"suite", "--list", kernel("a.cu", "// gpubmc: => data-race\n" + line)});
  };
  for (const char* line :
       {"// GPUBMC: => verified", "// gpubmc : => verified", "/// gpubmc: => verified", "/* gpubmc: => verified */",
        "/*\n * gpubmc-repair: --block 2\n => 1 */", "// gpubmc_repair: => 1", "// gpubcm: => verified",
        "// gpubmc --block 2 => verified", "int x;  // gpubmc: => verified"}) {
    INFO(line);
    CHECK_THAT(list(line).err, Contains("must be a line of its own"));
  }
  for (const char* line : {"auto text = \"// gpubmc: => verified\";", "// gpubmc-ignore: hang a => b",
                           "// gpubmc shows that a => b", "// GPUBMC: a checker"}) {
    INFO(line);
    CHECK(list(line).status == 0);
  }
}

}  // namespace
}  // namespace gpubmc::test
