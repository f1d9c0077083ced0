// Names of elements, excerpts, and the formats, on reports made by hand.
#include "report/render/render.hpp"

#include <catch2/catch.hpp>

#include "cli/commands/commands.hpp"
#include "report/explain/build.hpp"
#include "report/explain/element_names.hpp"
#include "report/render/excerpt.hpp"
#include "tests/cli/invoke.hpp"
#include "tests/core/program.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;
using namespace cli;
using namespace report;

Outcome delivered(const Report& report, Format format) {
  std::ostringstream out;
  std::ostringstream err;
  const ExitStatus status = deliver(report, {.format = format}, {out, err});
  return {static_cast<int>(status), out.str(), err.str()};
}

TEST_CASE("bytes are named by the innermost member that holds them") {
  using enum Type::Kind;
  SourceMap source;
  const auto add = [&](const Type& type) {
    source.types.push_back(type);
    return make_id<TypeId>(source.types.size() - 1);
  };
  const TypeId word = add({Signed, 4});
  const TypeId bytes = add({Array, 4, add({Unsigned, 1})});
  const TypeId pairs = add({Array, 0, add({Struct, 8, kNone<TypeId>, {{"key", 0, word}, {"value", 4, word}}})});
  const TypeId matrix = add({Array, 48, add({Array, 12, word})});
  const TypeId either = add({Struct, 4, kNone<TypeId>, {{"word", 0, word}, {"bytes", 0, bytes}}});
  const TypeId derived = add({Struct, 8, kNone<TypeId>, {{"", 0, either}}});
  const auto named = [&](TypeId type, int64_t offset, unsigned size) {
    const Element element = element_at(source, type, offset, size);
    return element.path + (element.part ? "+" + std::to_string(*element.part) : "");
  };
  CHECK(named(pairs, 4, 4) == "[0].value");
  CHECK(named(pairs, 8, 8) == "[1]");
  CHECK(named(pairs, 7, 1) == "[0].value+3");
  CHECK(named(pairs, -4, 4) == "[-1].value");
  CHECK(named(pairs, 2, 4) == "[0]+2");
  CHECK(named(matrix, 44, 4) == "[3][2]");
  CHECK(named(matrix, 48, 4) == "[4][0]");
  CHECK(named(bytes, 2, 2) == "[2..3]");
  CHECK(named(either, 0, 4) == ".word");
  CHECK(named(derived, 1, 1) == ".bytes[1]");
  CHECK(named(derived, 4, 4) == "+4");
  CHECK(named(kNone<TypeId>, 4, 4) == "+4");
}

TEST_CASE("text cannot drive the terminal") {
  CHECK(printable("a\x1b[2Jb\r") == "a<U+001B>[2Jb<U+000D>");
  CHECK(printable(std::string("a\0b", 3)) == "a<U+0000>b");
  CHECK(printable("\xc2\x9b \xe2\x80\xae") == "<U+009B> <U+202E>");  // NOLINT(misc-misleading-bidirectional)
  CHECK(printable("caf\xe9 \xe2\x82") == "caf<E9> <E2><82>");
  CHECK(printable("größe") == "größe");
}

TEST_CASE("the caret is under its character") {
  CHECK(excerpt("a = b;", 5).caret == 4);
  CHECK(excerpt("\ta\tb", 4).text == "        a       b");
  CHECK(excerpt("\ta\tb", 4).caret == 16);
  CHECK(excerpt("é = b;", 6).caret == 4);
  CHECK(excerpt("数 = b;", 7).caret == 5);
  CHECK(excerpt("\x01x", 2).caret == 8);
  CHECK_FALSE(excerpt("a", 0).caret);
  CHECK_FALSE(excerpt("a", 9).caret);
  const Excerpt clipped = excerpt(std::string(5000, 'a') + "X" + std::string(5000, 'b'), 5001);
  CHECK(clipped.text.size() < 200);
  CHECK(clipped.text.at(*clipped.caret) == 'X');
}

TEST_CASE("a finding quotes its line if it can, and has colour only on request") {
  const Folder folder;
  const std::string file = folder.write("k.cu", "first\r\n  x = 1;\r\n");
  const auto text = [](const Location& at, bool colour) {
    const Explanation finding{.message = "m\x1b", .sites = {{{"t"}, "acts", {at}}}};
    return render_text({.verdict = Verdict::Violation, .findings = {finding}}, {colour});
  };
  CHECK_THAT(text({file, 2, 5}, false),
             Contains(file + ":2:5: note: t acts\n    2 |   x = 1;\n      |     ^\n") && !Contains("\x1b"));
  CHECK_THAT(text({file, 2, 5}, true), Contains("\x1b[1;31merror: \x1b[0m") && Contains("m<U+001B>"));
  CHECK_THAT(text({file, 3, 1}, false), !Contains("|"));
  CHECK_THAT(text({folder.path(), 1, 1}, false), !Contains("|"));
}

TEST_CASE("each failure has its verdict and status") {
  const auto [failure, verdict, status] = GENERATE(table<std::exception_ptr, std::string, int>({
      {std::make_exception_ptr(InputError("bad \xff name")), "error", 2},
      {std::make_exception_ptr(LimitReached("limit")), "inconclusive", 3},
      {std::make_exception_ptr(std::bad_alloc()), "inconclusive", 3},
      {std::make_exception_ptr(std::logic_error("broken")), "error", 4},
      {std::make_exception_ptr(7), "error", 4},
  }));
  const Outcome outcome = delivered(from_failure(failure), Format::Json);
  const nlohmann::json report = outcome.json();
  CHECK(outcome.status == status);
  CHECK(report.at("schema") == 1);
  CHECK(report.at("verdict") == verdict);
  CHECK_FALSE(report.at("reason").get<std::string>().empty());
  CHECK(report.at("findings") == nlohmann::json::array());
  CHECK(report.at("stats").is_object());
  CHECK(delivered(from_failure(failure), Format::Text).status == status);
}

TEST_CASE_METHOD(Program, "engines that disagree are an internal error, shown with both answers") {
  const Pointer x = global("x", 4);
  run_kernel(1, 2, [&] { store(x, lane()); });
  const Report report = from_disagreement(
      built, options,
      {verdict_from({.meets_assumptions = true}, {}, "smt"), {Verdict::Violation, "", result.findings, {}, "dpor"}});
  const Outcome text = delivered(report, Format::Text);
  CHECK(text.status == 4);
  CHECK_THAT(text.err, Contains("the engines disagree") && Contains("verified: ") && Contains("data race on `x`"));
  CHECK(delivered(report, Format::Json).json().at("answers").at(1).at("engine") == "dpor");
}

}  // namespace
}  // namespace gpubmc::test
