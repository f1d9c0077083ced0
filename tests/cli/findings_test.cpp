// What a team does with findings: accept them, and see them in SARIF, in pictures and on a page.
#include <catch2/catch.hpp>

#include "tests/cli/invoke.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;
using nlohmann::json;

struct Findings {
  Folder folder;

  // `a` races on line 3, and `b` on line 4 if that has a statement.
  Outcome check(const std::string& above, const std::string& beside, const std::string& below,
                const Words& options = {}) const {
    const std::string source =
        "__global__ void k(int* a, int* b, int n) {\n" + above + "\n  *a = 1; " + beside + "\n" + below + "\n}\n";
    return invoke(Words{"check", folder.write("k.cu", source)} + options);
  }
};

const std::string kIgnore = "// gpubmc-ignore: data-race any winner will do";

TEST_CASE_METHOD(Findings, "a comment accepts a race, and the report counts it") {
  const Outcome beside = check("", kIgnore, "");
  CHECK(beside.status == 0);
  CHECK_THAT(beside.out, Contains("k.cu:3:6: suppressed: data race on `a[0]` [data-race]: any winner will do\n") &&
                             Contains("verified: no execution has a finding but those suppressed") &&
                             Contains("suppressed: 1\n"));
  CHECK(check(kIgnore, "", "").status == 0);
  CHECK(check("", "/* gpubmc-ignore: scope-race,data-race both */", "").status == 0);
  CHECK(check("", "", kIgnore).status == 1);
  CHECK(check("int x; " + kIgnore, "", "").status == 1);
  CHECK(check("", "const char* s = \"" + kIgnore + "\";", "").status == 1);
  CHECK(check("", "// gpubmc-ignore: scope-race another kind", "").status == 1);
  CHECK_THAT(check("", "// gpubmc-ignore: data-race", "").out, Contains("violation: ") && Contains("gives no reason"));
  CHECK_THAT(check("", "// gpubmc-ignore: datarace typo", "").out,
             Contains("k.cu:3: this gpubmc-ignore has no effect"));
  CHECK_THAT(check("// GPUBMC-IGNORE : data-race shouted", "", "").out,
             Contains("violation: ") && Contains("k.cu:2: this gpubmc-ignore has no effect: the comment must begin"));
  CHECK_THAT(check("", kIgnore, "#line 3\n*b = 1;").out, Contains("violation: ") && Contains("#line hides"));
}

TEST_CASE_METHOD(Findings, "a suppressed finding hides no other, and no bound") {
  const std::string engine = GENERATE("smt", "dpor", "auto");
  const json report = check("", kIgnore, "*b = 1;", {"--format", "json", "--engine", engine}).json();
  CHECK(report.at("reason") == folder.path() + "/k.cu:4: data race on `b[0]`");
  CHECK(report.at("findings").size() == 1);
  CHECK(report.at("suppressed").at(0).at("justification") == "any winner will do");
  CHECK_THAT(check("", kIgnore, "assert(*a != 1);  " + kIgnore, {"--engine", engine}).out, Contains("[assertion]"));
  CHECK(check("", kIgnore, "for (int i = 0; i < n; ++i) __syncthreads();", {"--unroll", "1", "--engine", engine})
            .status == 3);
}

TEST_CASE_METHOD(Findings, "a list of all findings says when it may lack some") {
  const auto all = [&](const std::string& rest, const Words& options) {
    return check("", "", rest, Words{"--all"} + options).out;
  };
  CHECK_THAT(all("*b = 1;", {}), !Contains("there may be more"));
  CHECK_THAT(all("if (__activemask() == 0x3c) *b = 1;", {"--block=8"}), Contains("there may be more findings"));
  CHECK_THAT(all("b[1] = 1;", {"--arg=b=0"}), Contains("there may be more in what that thread would do next"));
}

TEST_CASE_METHOD(Findings, "a file of rules accepts findings by kind and place") {
  const auto with = [&](const std::string& rules) {
    return check("", "", "*b = 1;", {"--suppressions", folder.write("rules", rules)});
  };
  CHECK(with("# known\r\n\r\ndata-race k.cu it's fine\r\n").status == 0);
  CHECK(with("data-race *.cu:3 one\ndata-race \"./k.cu:4\" other").status == 0);
  CHECK_THAT(with("data-race k.cu:3 one").out, Contains("k.cu:4:4: error: "));
  CHECK(with("data-race .cu part of a name\nhang k.cu another kind").status == 1);
  CHECK_THAT(with("\ndata-race k.cu").err, Contains("rules:2: ") && Contains("no reason"));
  CHECK_THAT(check("", "", "", {"--suppressions", "absent"}).err, Contains("cannot read the file absent"));
}

TEST_CASE_METHOD(Findings, "SARIF has both sites and the path to them") {
  const Outcome outcome = invoke({"check", "examples/mailbox.cu", "--grid", "2", "--format", "sarif"});
  CHECK(outcome.status == 1);
  const json result = outcome.json().at("runs").at(0).at("results").at(0);
  const auto line = [](const json& place) { return place.at("physicalLocation").at("region").at("startLine"); };
  CHECK(result.at("ruleId") == "data-race");
  CHECK(line(result.at("locations").at(0)) == 15);
  CHECK(line(result.at("relatedLocations").at(0)) == 32);
  CHECK(line(result.at("relatedLocations").at(1)) == 19);
  CHECK(result.at("codeFlows").at(0).at("threadFlows").size() == 2);

  const std::string file = folder.write("é #1.cu", "__global__ void k(int* a) { /*éé*/ *a = 1; }  " + kIgnore);
  const json accepted = invoke({"check", file, "--format=sarif"}).json().at("runs").at(0).at("results").at(0);
  const json& place = accepted.at("locations").at(0).at("physicalLocation");
  CHECK(place.at("artifactLocation").at("uri") == "file://" + folder.path() + "/%C3%A9%20%231.cu");
  CHECK(place.at("region").at("startColumn") == 39);
  CHECK(accepted.at("suppressions").at(0).at("kind") == "inSource");
}

TEST_CASE("SARIF without a verdict is no clean bill") {
  const json run = invoke(Words{"check", "examples/mailbox.cu", "--format=sarif"} +
                          GENERATE(Words{"--timeout=1e-9"}, Words{"--oops"}))
                       .json()
                       .at("runs")
                       .at(0);
  CHECK(run.at("invocations").at(0).at("executionSuccessful") == false);
  CHECK(run.at("invocations").at(0).at("toolExecutionNotifications").size() == 1);
  CHECK_FALSE(run.contains("results"));
}

TEST_CASE_METHOD(Findings, "SARIF has an empty list of results only after a proof") {
  const auto run = [&](const std::string& body) {
    const std::string file = folder.write("k.cu", "__global__ void k(int n) { " + body + " }");
    return invoke({"check", file, "--unroll=1", "--format=sarif"}).json().at("runs").at(0);
  };
  CHECK(run("").at("results") == json::array());
  CHECK(run("for (int i = 0; i < n; ++i) __syncthreads();").at("results").at(0).at("kind") == "open");
  CHECK_FALSE(run("asm volatile(\"no.such.thing;\");").contains("results"));
}

TEST_CASE_METHOD(Findings, "a picture has the threads by block, and the edges between them") {
  const Words draw{"--graph", folder.path() + "/g.dot"};
  CHECK(invoke(Words{"check", "examples/mailbox.cu", "--grid", "2"} + draw).status == 1);
  CHECK_THAT(folder.read("g.dot"), Contains("label=\"block 1\"") && Contains("mailbox.cu:19: __threadfence_block();") &&
                                       Contains("e2 -> e3 [label=\"reads from\"") &&
                                       Contains("e0 -> e5 [label=\"race\"") && !Contains("synchronises"));
  const std::string relayed = R"(C t
    {}
    P0 (int* x, int* f) { *x = 1; atomic_store(f, 1); }
    P1 (int* f, int* g) { if (atomic_load(f)) atomic_store_explicit(g, 1, memory_order_relaxed); }
    P2 (int* x, int* g) { if (atomic_load(g)) *x = 2; })";
  invoke(Words{"check", folder.write("t.litmus", relayed)} + draw);
  CHECK_THAT(folder.read("g.dot"),
             Contains("e1 -> e2 [label=\"synchronises\"") && Contains("e3 -> e4 [label=\"reads from\""));
  invoke(Words{"check", "examples/mailbox.cu", "-DFIXED"} + draw);
  CHECK_THAT(folder.read("g.dot"), Contains("verified: no finding to draw"));
}

TEST_CASE_METHOD(Findings, "a picture of 65,536 threads has only the two that race, and their barriers") {
  const std::string before = "__syncthreads(); __syncthreads(); if (blockIdx.x == 3 && threadIdx.x % 200 == 7)";
  CHECK(check(before, "", "", {"--grid=256", "--block=256", "--graph", folder / "g.dot"}).status == 1);
  CHECK_THAT(folder.read("g.dot"), Contains("label=\"block 3\"") && Contains("t0 [label=\"thread 7\"") &&
                                       Contains("t1 [label=\"thread 207\"") && !Contains("t2 [") &&
                                       Contains("same barrier") && !Contains("synchronises"));
}

TEST_CASE_METHOD(Findings, "an asynchronous operation has a column, its edges and its fields") {
  const Words check{"check", "tests/kernels/async/explained_copies.cu", "--arch=sm_80", "--block=2", "-DSLIP=1"};
  const auto finding = invoke(check + Words{"--format=json", "--graph", folder / "g.dot"}).json().at("findings").at(0);
  CHECK_THAT(folder.read("g.dot"), Contains("label=\"copy of thread ") && Contains("label=\"issues\"") &&
                                       Contains("label=\"still in flight\""));
  CHECK_THAT(finding.at("sites").dump(), Contains(R"("kind":"copy")") && Contains(R"("iteration":1)"));
  CHECK_THAT(finding.at("edges").dump(), Contains(R"("kind":"issues")"));
}

TEST_CASE("barriers are shown decoded, and the frontend's own state is not shown") {
  const Words check{"check",        "tests/kernels/async/explained_signals.cu",
                    "--arch=sm_90", "--kernel=numbered",
                    "--block=64",   "--format=json"};
  CHECK_THAT(invoke(check + Words{GENERATE("-DSLIP=0", "-DSLIP=1")}).json().at("findings").dump(),
             Contains(R"("name":"barrier 3")") && Contains(R"("expected":2)") && !Contains("__gpubmc") &&
                 !Contains("runtime"));
}

TEST_CASE("a proof lists what the default concedes to it, or --strict-async") {
  CHECK_THAT(
      invoke({"check", "tests/kernels/async/explained_phases.cu", "--arch=sm_90", "--block=2"}).out,
      Contains("conceded, unless --strict-async is given: a write by the async proxy") && Contains("scheduled fairly"));
  CHECK_THAT(
      invoke({"check", "tests/kernels/async/explained_stores.cu", "--arch=sm_90", "--block=2", "--strict-async"}).out,
      Contains("  --strict-async: ") && !Contains("conceded"));
}

TEST_CASE_METHOD(Findings, "source text stays text in pictures and pages") {
  const std::string text = R"(// </script><b a="\n">&amp;)";
  check("", text, "", {"--graph", folder.path() + "/g.dot", "--html", folder.path() + "/r.html"});
  CHECK_THAT(folder.read("g.dot"), Contains(R"(</script><b a=\"\\n\">&amp;amp;)"));
  CHECK_THAT(folder.read("r.html"),
             Contains("&lt;/script&gt;&lt;b a=&quot;\\n&quot;&gt;&amp;amp;") && !Contains("<b a"));
  CHECK_THAT(check("", "", "", {"--html", folder.path() + "/k.cu"}).err, Contains("ends in .html"));
  CHECK_THAT(check("", "", "", {"--graph", folder.path() + "/absent/g.svg"}).err, Contains("no such folder"));
}

TEST_CASE("a finding shows its inputs, also when the first guess at them was enough") {
  const Words check{"check", "examples/buckets.cu", "--block=2", "--arg=table=zeros:64", "--engine"};
  CHECK_THAT(invoke(check + Words{GENERATE("smt", "dpor")}).out, Contains("  keys[0] = ") && Contains("  keys[1] = "));
}

TEST_CASE_METHOD(Findings, "an assertion that no interleaving fails names the stale read") {
  const auto causes = [&](const std::string& check) {
    const std::string file = folder.write("t.litmus", R"(C t
      {}
      P0 (int* x, int* f) { atomic_store(x, 7); atomic_store_explicit(f, 1, memory_order_relaxed); }
      P1 (int* x, int* f) { if (atomic_load(f)) assert(atomic_load_explicit(x, memory_order_relaxed))" +
                                                          check + "); }");
    return invoke({"check", file, "--format", "json"}).json().at("findings").at(0).at("why").dump();
  };
  CHECK_THAT(causes("== 7"), Contains("this load of `x` still sees 0 after P0 of group 0 has written 7"));
  CHECK(causes("== 0") == "[]");
}

}  // namespace
}  // namespace gpubmc::test
