// Litmus tests from their text to their final states.
#include "frontend/litmus/litmus.hpp"

#include <catch2/catch.hpp>
#include <random>

#include "solver/solver.hpp"

namespace gpubmc::litmus {
namespace {

using Catch::Contains;
using States = std::set<std::vector<int64_t>>;

struct Explored : TestResult {
  std::string findings;
};

// With both engines, which must agree.
Explored explore(const std::string& text) {
  const Test test = parse(text, "t.litmus");
  const Budget budget(60, std::nullopt);
  Context context{{}, budget, {}};
  const Outcomes outcomes = solver::outcomes(test.code, context, solver::Engine::Both, test.observed());
  REQUIRE(outcomes.incomplete_reason.empty());
  Explored result{result_of(test, outcomes)};
  for (const FindingKind kind : kFindingKinds) {
    if (outcomes.kinds.has(kind)) result.findings += name(kind);
  }
  return result;
}

std::string refusal(const std::string& text) {
  try {
    parse(text, "t.litmus");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string one_thread(const std::string& body) {
  return "OPENCL t\n{ x = 5; int a[3] = {7, 8}; int* p = &x; 0:given = -3; }\nP0 (int* x, int* a, int** p) {\n" + body +
         "\n}\nlocations [0:r;]";
}

std::string one_column(const std::string& rows) {
  return "PTX t\n{ x = 5; P0:r9 = x; }\nP0@cta 0,gpu 0;\n" + rows + "\nlocations [P0:r0]";
}

// The reader's two loads can be (1, 0) unless the pair synchronises.
Explored c_message(const std::string& place, const std::string& send, const std::string& receive,
                   const std::string& space = "global", const std::string& tail = "") {
  const std::string parameters = "(" + space + " atomic_int* x, global atomic_int* f) {\n";
  return explore("OPENCL mp\n{}\nP0" + parameters + "atomic_store_explicit(x, 1, memory_order_relaxed, " +
                 "memory_scope_all_devices);\n" + send + "}\nP1" + place + parameters + receive +
                 "int d = atomic_load_explicit(x, memory_order_relaxed, memory_scope_all_devices); }\n" + tail +
                 "exists (1:r=1 /\\ 1:d=0)");
}

Explored ptx_message(const std::string& place, const std::string& rows) {
  return explore("PTX mp\n{}\nP0@cta 0,gpu 0 | P1@" + place + ";\nst.relaxed.sys x, 1 |;\n" + rows +
                 "\n| ld.relaxed.sys r1, x;\nexists (P1:r0 == 1 /\\ P1:r1 == 0)");
}

TEST_CASE("C statements and expressions mean what they do in C") {
  const auto [body, value] = GENERATE(table<std::string, int64_t>({
      {"int r = 2 + 3 * 4 - 10 / 3 % 2;", 13},
      {"int r = 1 << 4 >> 1 | 3 & 6 ^ 1;", 11},
      {"int r = (3 > 2) + 2 * (3 >= 4) + 4 * (-1 < 0) + 8 * (2 <= 2) + 16 * (1 != 1) + 32 * (1 == 1);", 45},
      {"int r = -given + ~0 + !5 + 0x10 + 010;", 26},
      {"int r = 1; 0 && (r = 2); 1 || (r = 3); 1 && (r += 10); 0 || (r *= 2);", 22},
      {"int r = *x > 4 ? a[1] : a[0];", 8},
      {"r = *(a + 1) + *(2 + a) + **p + (&a[2] - a);", 15},
      {"int *q = a, i = 0; q++; *q = 4; int r = i++; r += ++i + a[1];", 6},
      {"int r = 0; for (int i = 0; i < 9; ++i) { if (i == 2) continue; if (i == 5) break; r += i; }", 8},
      {"int r = 0; do r++; while (r < 0); while (r < 4) r *= 3;", 9},
      {"int r = 1; if (*x) return; r = 2;", 1},
      {"int r; if (0) r = 1; else if (0) r = 2; else r = 3; (* a comment *) /* and */ // another", 3},
      {"atomic_fetch_sub(x, 2); atomic_fetch_or(x, 8); atomic_fetch_and(x, 14); atomic_fetch_xor(x, 3);"
       "atomic_fetch_max(x, -1); atomic_fetch_min(x, 20); int r = atomic_exchange(x, 1) * 10 + atomic_load(x);",
       91},
      {"int e = 4; int r = atomic_compare_exchange_strong(x, &e, 6) + 10 * e;"
       "r += atomic_compare_exchange_strong(x, &e, 6) + 100 * *x;",
       651},
      {"atomic_compare_exchange_strong(x, a, 6); int r = *a;", 5},
      {"atomic_inc(x); atom_add(x, 2); atomic_cmpxchg(x, 8, 3); atomic_dec(x); int r = atomic_xchg(x, 0);", 2},
      {"atomic_flag_clear(x); int r = atomic_flag_test_and_set(x) + 2 * atomic_flag_test_and_set(x);", 2},
  }));
  CAPTURE(body);
  CHECK(explore(one_thread(body)).states == States{{value}});
}

TEST_CASE("a weak compare-exchange may fail, and assertions and bounds are checked") {
  CHECK(explore(one_thread("int e = 5; int r = atomic_compare_exchange_weak(x, &e, 6);")).states == States{{0}, {1}});
  CHECK(explore(one_thread("int r; assert(*x == 4);")).findings == "assertion");
  CHECK(explore(one_thread("int r = a[3];")).findings == "invalid-access");
  CHECK(explore(one_thread("int r; while (atomic_load(x)) {}")).findings == "hang");
}

TEST_CASE("PTX instructions") {
  const auto [rows, value] = GENERATE(table<std::string, int64_t>({
      {"ld r1, 3; mul r0, r1, 4; sub r0, r0, 2; div r0, r0, 2; add r0, r0, r1;", 8},
      {"mov.s32 %a, 9; st.global.cg.s32 [r9], %a; ld r0, x;", 9},
      {"atom.relaxed.gpu.cas r1, x, 5, 7; red.release.sys.sub x, 1; atom.exch.b32 r0, [x], 0; add r0, r0, r1;", 11},
      {"LC00:; add r0, r0, 1; blt r0, 3, LC00; bge r0, 3, LC01; ld r0, 0; LC01:;", 3},
      {"setp.gt.s32 p, 2, 1; @p mov r0, 4; @!p mov r0, 5; @p bra END; mov r0, 6; END:;", 4},
      {"ld.weak r1, x; beq r1, 5, LC01; LC00: add r0, r0, 10; LC01: add r0, r0, 1; ble r0, 20, LC00;", 23},
  }));
  CAPTURE(rows);
  CHECK(explore(one_column(rows)).states == States{{value}});
}

TEST_CASE("a PTX type says how its instruction reads its operands") {
  const auto [rows, value] = GENERATE(table<std::string, int64_t>({
      {"atom.min.u32 r1, x, -1; ld r0, x;", 5},
      {"atom.min.s32 r1, x, -1; ld r0, x;", -1},
      {"atom.min r1, x, -1; ld r0, x;", -1},
      {"red.max.u64 x, -1; ld r0, x;", -1},
      {"red.max.s64 x, -1; ld r0, x;", 5},
      {"setp.lt.u32 r0, -1, 1;", 0},
      {"setp.ge.u64 r0, -1, 1;", 1},
      {"setp.lt.s32 r0, 0xffffffff, 1;", 1},
      {"setp.lt r0, 0xffffffff, 1;", 0},
      {"add.u32 r1, 0xffffffff, 1; setp.eq.b32 r0, r1, 0;", 1},
      {"ld r0, 1; bgt.u32 -1, 0, END; ld r0, 2; END:;", 1},
      {"div.u32 r0, -2, 2;", 0x7fffffff},
      {"div.s32 r0, 0xfffffffe, 2;", -1},
      {"rem.u16 r0, -1, 10;", 5},
      {"rem r0, -1, 10;", -1},
      {"shr.u32 r0, -8, 1;", 0x7ffffffc},
      {"shr.b64 r0, -1, 63;", 1},
      {"shr.s32 r0, 0x80000000, 40;", -1},
      {"shr.u16 r0, 1, 0x10000;", 0},
      {"cvt.u64.u32 r0, -1;", 0xffffffff},
      {"cvt.s64.s16 r0, 0x8000;", -0x8000},
      {"cvt.u16.s32 r0, -1;", 0xffff},
      {"cvt.u32.u32 r0, -1;", 0xffffffff},
      {"sub.u32 r0, 0, 1;", -1},
  }));
  CAPTURE(rows);
  CHECK(explore(one_column(rows)).states == States{{value}});
}

TEST_CASE("orders, scopes and places decide what synchronises") {
  const std::string send = "atomic_store_explicit(f, 1, memory_order_release, memory_scope_work_group);";
  const std::string receive = "int r = atomic_load_explicit(f, memory_order_acquire);";
  CHECK_FALSE(c_message("@wg 0, dev 0", send, receive).condition_holds);
  CHECK(c_message("@wg 1, dev 0", send, receive).condition_holds);
  CHECK(c_message("@wg 1, dev 0", send, receive).findings == "scope-race");
  CHECK_FALSE(c_message("@wg 1, dev 0", "atomic_store(f, 1);", receive).condition_holds);
  CHECK(c_message("@wg 0, dev 1", "atomic_store(f, 1);", receive).condition_holds);
  CHECK(c_message("", "atomic_store_explicit(f, 1, memory_order_relaxed);", receive).condition_holds);
  CHECK(c_message("", send, receive, "global", "scopes: (device (wg P0) (wg P1))").condition_holds);
  CHECK_FALSE(c_message("", send, receive, "global", "scopeTree (device (work_group P0 P1))").condition_holds);

  const std::string fence =
      "atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_release, memory_scope_device);"
      "atomic_store_explicit(f, 1, memory_order_relaxed);";
  CHECK(c_message("", fence, receive).condition_holds);
  // The fence synchronises only through a flag that is local too.
  CHECK(c_message("", fence, receive, "local").condition_holds);
  CHECK_FALSE(c_message("", fence, receive, "local", "regions: f:local\n").condition_holds);
  CHECK_FALSE(c_message("", fence, receive, "", "regions: x:local, f:local\n").condition_holds);

  const std::string pair = "st.release.cta f, 1 | ld.acquire.gpu r0, f;";
  CHECK_FALSE(ptx_message("cta 0,gpu 0", pair).condition_holds);
  CHECK(ptx_message("cta 1,gpu 0", pair).condition_holds);
  const std::string fences = "membar.gl | ld.volatile r0, f; st.volatile f, 1 | fence.gpu;";
  CHECK_FALSE(ptx_message("cta 1,gpu 0", fences).condition_holds);
  CHECK(ptx_message("cta 0,gpu 1", fences).condition_holds);
  CHECK(ptx_message("cta 0,gpu 0", "st.weak f, 1 | ld.weak r0, f;").findings == "data-race");
}

TEST_CASE("barriers meet by their labels and numbers, within a group") {
  const std::string barrier = "B1: barrier(CLK_GLOBAL_MEM_FENCE);";
  CHECK(c_message("", barrier, "int r = 1;" + barrier).states == States{{1, 1}});
  CHECK(c_message("", barrier, "int r = 1;" + barrier, "local").condition_holds);
  CHECK(c_message("@wg 1, dev 0", barrier, "int r = 1;" + barrier).condition_holds);
  CHECK(c_message("", barrier, "int r; B2: barrier(CLK_GLOBAL_MEM_FENCE);").findings == "barrier-divergence");
  CHECK(c_message("", barrier, "int r;").findings == "barrier-divergence");

  const auto after = [](const std::string& rows) { return ptx_message("cta 0,gpu 0", "| ld r0, 1;" + rows).states; };
  CHECK(after("bar.cta.sync 1 | bar.cta.sync 1;") == States{{1, 1}});
  CHECK(after("bar.cta.sync 1, r5 | bar.cta.sync 1, 0;") == States{{1, 1}});
  CHECK(after("bar.cta.sync 1, 1 | bar.cta.sync 1, 2;") == States{{1, 0}, {1, 1}});
  CHECK(after("bar.cta.sync 1, 1, 3 | bar.cta.sync 1, 1, 3;").empty());
  CHECK(after("bar.cta.arrive 1 | bar.cta.sync 1;") == States{{1, 1}});
  CHECK(after("bar.cta.sync 1 | bar.cta.arrive 1;") == States{{1, 0}, {1, 1}});
}

constexpr const char* kStoreBuffering = R"(C sb
"A description { with a brace"
Cycle=Fre PodWR (* and a comment (* within *) one *)
{ [x] = 0; y = 0 }
P0 (atomic_int *x, atomic_int *y) {
  atomic_store_explicit(x, 1, memory_order_relaxed);
  int r = atomic_load_explicit(y, memory_order_relaxed);
}
P1 (atomic_int *x, atomic_int *y) {
  atomic_store_explicit(y, 2, memory_order_relaxed);
  int r = atomic_load_explicit(x, memory_order_relaxed);
}
)";

TEST_CASE("conditions") {
  const auto [question, holds] = GENERATE(table<std::string, bool>({
      {R"(exists (0:r=0 /\ 1:r=0))", true},
      {R"(~exists (0:r=0 /\ P1:r==0))", false},
      {R"(~exists (0:r=1 \/ [x]!=1))", true},
      {R"(forall (0:r=0 \/ 1:r=0))", false},
      {R"(forall 0:r=0 \/ 0:r=2 /\ y=2;)", true},
      {R"(forall (0:r > 0 => 0:r = [y]))", true},
      {R"(exists not (1:r <= 1 /\ 1:r >= 0) \/ ~true \/ x < 1)", false},
      {R"(filter (0:r = 7) exists (x = 1))", false},
      {"", true},
  }));
  CAPTURE(question);
  CHECK(explore(kStoreBuffering + question).condition_holds == holds);
}

TEST_CASE("the states are of what is listed or asked about, less what the filter drops") {
  const Explored all = explore(std::string(kStoreBuffering) + "locations [y; 1:r;] exists (x=1 /\\ 0:r=2)");
  CHECK(all.states == States{{0, 0, 1, 2}, {0, 1, 1, 2}, {2, 0, 1, 2}, {2, 1, 1, 2}});
  CHECK(all.columns[1].name == "1:r");
  CHECK(all.executions == 4);
  CHECK(all.positive == 2);
  CHECK(explore(std::string(kStoreBuffering) + "filter (1:r=0) exists (0:r=2)").states == States{{0}, {2}});
  CHECK(explore(std::string(kStoreBuffering) + "filter (1:r=0) exists (x=1)").executions == 2);
  CHECK(explore(std::string(kStoreBuffering) + "exists (x=1)").positive == 4);
  CHECK(explore("C t\n{ p = x; }\nP0 (int** p, int* y) { int* r = *p; *p = y; }\nforall (0:r=x /\\ p=y)").positive ==
        1);
  CHECK_THAT(parse(std::string(kStoreBuffering) + "exists (0:s=0)", "t").warnings.at(0), Contains("t:13: P0 has no"));
  CHECK_THAT(parse(std::string(kStoreBuffering) + "exists (z=0)", "t").warnings.at(0), Contains("location `z`"));
}

TEST_CASE("line ends and a byte-order mark change nothing") {
  const std::string line_end = GENERATE("\r\n", "\r");
  std::string text = "\xEF\xBB\xBF";
  for (const char c : std::string(kStoreBuffering)) text += c == '\n' ? "// caf\xE9" + line_end : std::string(1, c);
  CHECK(explore(text + "exists (0:r=0)").states == States{{0}, {2}});
  CHECK_THAT(refusal(text + "exists (2:r=0)"), Contains("t.litmus:13:9: the test has no thread `2`"));
}

TEST_CASE("what cannot be read is refused by name and line") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", ":1:1: a litmus test begins with its dialect"},
      {"AArch64 t\n{}", "not `AArch64`"},
      {std::string("\xFF\xFE"
                   "C\0",
                   4),
       "UTF-16"},
      {"C t\n(* open", ":2:1: this comment has no closing"},
      {"C t\n{}\nP0 () {", ":3:7: this `{` has no closing"},
      {"C t\n{}\nP0 () {}\nP0 () {}", ":4:1: there is already a thread `P0`"},
      {"C t\n{ 1:r = 0 }\nP0 () {}", ":2:3: the test has no thread `1`"},
      {"C t\n{ x = 99999999999999999999 }", "is not a 64-bit integer"},
      {"C t\n{ a[1] = {1, 2} }", "room for only 1"},
      {one_thread("int r = READ_ONCE(*x);"), ":4:9: `READ_ONCE` is not modelled"},
      {one_thread("*z = 1;"), ":4:2: `z` is neither a register nor a parameter of P0"},
      {one_thread("x = 1;"), "write through it"},
      {one_thread("int r = atomic_store(x, 1);"), "`atomic_store` has no value"},
      {one_thread("atomic_load_explicit(x, memory_order_weak);"), "not `memory_order_weak`"},
      {one_thread("break;"), "outside a loop"},
      {one_thread("int r = " + std::string(5000, '(')), "nested more than"},
      {one_thread(std::string(5000, '{') + std::string(5000, '}')), "nested more than"},
      {one_thread("") + "exists " + std::string(5000, '('), "nested more than"},
      {one_thread("") + "exists (a[3] = 0)", "at most 2"},
      {one_thread("") + "exists (x = 0) x", "expected the end of the test"},
      {"PTX t\n{\nx = 0;\ny @ texture aliases x;\n}", ":4:1: `y` is an alias through the `texture` proxy"},
      {one_column("fence.proxy.alias;"), ":4:1: `fence.proxy.alias` is a proxy fence"},
      {one_column("suld.weak r0, x;"), ":4:1: `suld.weak` uses the surface proxy"},
      {one_column("ld.acquire.cluster r0, x;"), "cluster scope"},
      {one_column("ld.acquire r0, x;"), "needs a scope"},
      {one_column("ld.mmio.relaxed.sys r0, x;"), "the qualifier `mmio`"},
      {one_column("ld.f32 r0, x;"), "the qualifier `f32`"},
      {one_column("atom.weak.add r0, x, 1;"), "`atom.weak.add` cannot be weak"},
      {one_column("red.cas x, 1;"), "needs one of PTX's atomic operations"},
      {one_column("goto LC00;"), "P0 has no label `LC00`"},
      {one_column("ld r0, 1 | ld r0, 2;"), "a cell for each of the 1 threads"},
  }));
  CHECK_THAT(refusal(text), Contains(message));
}

TEST_CASE("a damaged test is read or refused, and nothing else") {
  const std::string whole = GENERATE(
      std::string(kStoreBuffering) + "locations [x;] filter (x=1) exists (0:r=0)",
      one_thread(
          "for (int i = 0; i < 2; i++) { B: barrier(0); r = a[i] ? **p : atomic_compare_exchange_weak(x, &i, 1); }"),
      one_column("A: @!p bar.cta.arrive 1, r1; B: atom.cas r0, [r9], 0, 1; beq r0, 1, A; bar.sync 1; goto B;"));
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string text = whole;
    const size_t from = random() % text.size();
    const size_t at = random() % text.size();
    text.replace(at, random() % 6, whole.substr(from, random() % 6));
    CAPTURE(text);
    const std::string outcome = refusal(text);
    accepted += outcome == "accepted" ? 1 : 0;
    if (outcome != "accepted") REQUIRE(outcome.starts_with("t.litmus:"));
  }
  CHECK(accepted > 20);
}

}  // namespace
}  // namespace gpubmc::litmus
