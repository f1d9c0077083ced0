// The table of docs/memory-model.md in which scoped RC11 and PTX's model differ, read from that page and run.
#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>
#include <regex>

#include "frontend/litmus/litmus.hpp"
#include "solver/solver.hpp"

namespace gpubmc::litmus {
namespace {

const std::filesystem::path kFolder = "tests/litmus/models";

// As the table has it: "allowed" or "forbidden", then ", race" if some execution has one.
std::string answer(const Test& test, Model model, solver::Engine engine) {
  const Budget budget(60, std::nullopt);
  Context context{{.model = model}, budget};
  const Outcomes outcomes = solver::outcomes(test.code, context, engine, test.observed());
  if (!outcomes.incomplete_reason.empty()) return outcomes.incomplete_reason;
  const bool races = outcomes.kinds.has(FindingKind::DataRace) || outcomes.kinds.has(FindingKind::ScopeRace);
  return std::string(result_of(test, outcomes).condition_holds ? "allowed" : "forbidden") + (races ? ", race" : "");
}

TEST_CASE("each row of the table of differences is what its litmus test gives") {
  const std::regex row(R"(\|.*\| \[`(\w+)`\]\(\.\./tests/litmus/models/\1\.litmus\) \| ([a-z, ]+) \| ([a-z, ]+) \|)");
  std::ifstream page("docs/memory-model.md");
  std::ptrdiff_t rows = 0;
  for (std::string line; std::getline(page, line);) {
    std::smatch cells;
    if (!std::regex_match(line, cells, row)) continue;
    ++rows;
    CAPTURE(line);
    const Test test = load(kFolder / (cells.str(1) + ".litmus"));
    CHECK(answer(test, Model::ScopedRc11, solver::Engine::Both) == cells.str(2));
    CHECK(answer(test, Model::Ptx, solver::Engine::Smt) == cells.str(3));
    CHECK(answer(test, Model::Ptx, solver::Engine::Both) == cells.str(3));
  }
  CHECK(rows == std::distance(std::filesystem::directory_iterator(kFolder), {}));
}

TEST_CASE("under PTX's model DPOR lists the states only where it sees them all") {
  const auto by_dpor = [](const std::string& name) {
    return answer(load(kFolder / (name + ".litmus")), Model::Ptx, solver::Engine::Dpor);
  };
  CHECK(by_dpor("fences_synchronise") == "forbidden");
  CHECK(by_dpor("acquire_pattern") == "forbidden");
  CHECK(by_dpor("dependent_stores") == "forbidden");
  CHECK_THAT(by_dpor("load_buffering"), Catch::Contains("load buffering"));
  CHECK_THAT(by_dpor("racing_reads"), Catch::Contains("race"));
}

TEST_CASE("a dependency that folds away still counts against thin air") {
  const Test test = parse(
      "PTX t\n{}\nP0@cta 0,gpu 0 | P1@cta 1,gpu 0;\nld.relaxed.gpu r0, x | ld.relaxed.gpu r0, y;\n"
      "xor r1, r0, r0 | st.relaxed.gpu x, r0;\nadd r1, r1, 1 |;\nst.relaxed.gpu y, r1 |;\nexists (P0:r0 == 1)",
      "t.litmus");
  CHECK(answer(test, Model::Ptx, solver::Engine::Smt) == "forbidden");
}

TEST_CASE("a barrier whose number is computed waits only for the threads that have the same") {
  const auto reads_old = [](const std::string& number) {
    const Test test = parse(
        "PTX t\n{}\nP0@cta 0,gpu 0 | P1@cta 0,gpu 0 | P2@cta 1,gpu 0;\n"
        "ld.relaxed.gpu r0, n | st.relaxed.gpu x, 1 | st.relaxed.gpu n, 1;\nbar.cta.sync 0, r0 | bar.cta.sync 0, 1 |;\n"
        "ld.relaxed.gpu r1, x | |;\nexists (P0:r1 == 0 /\\ P0:r0 == " +
            number + ")",
        "t.litmus");
    return answer(test, Model::ScopedRc11, solver::Engine::Both);
  };
  CHECK(reads_old("0") == "allowed");
  CHECK(reads_old("1") == "forbidden");
}

}  // namespace
}  // namespace gpubmc::litmus
