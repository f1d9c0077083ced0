#include "cli/process/progress.hpp"

#include <catch2/catch.hpp>
#include <sstream>

namespace gpubmc::cli {

using Catch::Contains;

TEST_CASE("a short check draws no progress") {
  const Progress progress;
  std::ostringstream terminal;
  ProgressLine line(progress, terminal);
  line.update(0.9);
  line.erase();
  CHECK(terminal.str().empty());
}

TEST_CASE("progress names the phase, the bound and the executions, and estimates from its pace") {
  const Budget whole;
  const Budget part(&whole);
  Progress& progress = part.progress();
  std::ostringstream terminal;
  ProgressLine line(whole.progress(), terminal);
  const auto drawn_at = [&](double seconds) {
    terminal.str("");
    line.update(seconds);
    return terminal.str();
  };
  CHECK_THAT(drawn_at(1), Contains("1 s: compiling"));
  CHECK(drawn_at(1.1).empty());

  progress.begin(Progress::Phase::Solving, 100);
  progress.bound = 6;
  progress.executions = 720;
  CHECK_THAT(drawn_at(2), Contains("2 s: solving 0 of 100 questions, bound 6, 720 executions"));
  progress.done = 25;
  CHECK_THAT(drawn_at(4), Contains("25 of 100 questions (about 6 s more)"));

  progress.begin(Progress::Phase::Unrolling, 8);
  progress.done = 2;
  CHECK_THAT(drawn_at(5), Contains("unrolling 2 of 8 blocks, bound"));

  terminal.str("");
  line.erase();
  CHECK(terminal.str() == "\r\x1b[K");
}

}  // namespace gpubmc::cli
