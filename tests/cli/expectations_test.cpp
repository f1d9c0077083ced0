// Finds every `// gpubmc: ARGUMENTS => EXPECTED` line under examples/ and tests/kernels/, and holds the program to it.
#include <catch2/catch.hpp>
#include <map>
#include <set>

#include "tests/cli/invoke.hpp"

namespace gpubmc::test {
namespace {

constexpr std::string_view kMarker = "// gpubmc:";

struct Expectation {
  std::string file;
  std::string line;
};

// Words end at spaces, except inside single or double quotes.
Words split_words(const std::string& text) {
  Words words;
  char quote = 0;
  bool in_word = false;
  for (const char c : text) {
    const bool separates = c == ' ' && quote == 0;
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (in_word) {
      words.back() += c;
    }
  }
  return words;
}

std::vector<Expectation> find_expectations() {
  std::set<std::string> files;
  for (const char* folder : {"examples", "tests/kernels"}) {
    if (!std::filesystem::exists(folder)) continue;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) files.insert(entry.path());
    }
  }
  std::vector<Expectation> found;
  for (const std::string& file : files) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
      if (line.starts_with(kMarker)) found.push_back({file, line.substr(kMarker.size())});
    }
  }
  if (found.empty()) throw std::runtime_error("no expectations: run the tests from the project's root");
  return found;
}

void check_sites(const nlohmann::json& finding, const std::string& file) {
  CHECK(finding.at("sites").size() >= (finding.at("kind").get<std::string>().ends_with("race") ? 2 : 1));
  for (const nlohmann::json& site : finding.at("sites")) {
    CHECK(std::filesystem::path(site.at("file").get<std::string>()).parent_path() ==
          std::filesystem::path(file).parent_path());
    CHECK(site.at("line") > 0);
  }
  if (finding.at("kind") != "assertion") CHECK_FALSE(finding.at("why").empty());
}

void check_run(const std::string& file, const Words& arguments, const std::string& acceptable) {
  const Outcome outcome = invoke(Words{"check", file, "--format", "json", "--timeout", "120"} + arguments);
  const nlohmann::json report = outcome.json();
  const std::string verdict = report.at("verdict");
  const std::string reason = report.at("reason");
  const std::string got = verdict == "violation" ? report.at("findings").at(0).at("kind").get<std::string>() : verdict;
  CAPTURE(arguments, reason);
  CHECK_THAT("|" + acceptable + "|", Catch::Contains("|" + got + "|"));
  CHECK_THAT(reason, !Catch::Contains("time limit"));
  const std::map<std::string, int> statuses{{"verified", 0}, {"violation", 1}, {"error", 2}, {"inconclusive", 3}};
  CHECK(outcome.status == statuses.at(verdict));
  for (const nlohmann::json& finding : report.at("findings")) check_sites(finding, file);
}

TEST_CASE("kernels get the verdicts that they name", "[kernels]") {
  const Expectation expectation = GENERATE(from_range(find_expectations()));
  INFO(expectation.file << ":" << expectation.line);
  const size_t arrow = expectation.line.rfind("=>");
  REQUIRE(arrow != std::string::npos);
  const Words arguments = split_words(expectation.line.substr(0, arrow));
  const std::string acceptable = split_words(expectation.line.substr(arrow + 2)).at(0);
  check_run(expectation.file, arguments, acceptable);
  if (std::ranges::none_of(arguments, [](const std::string& word) { return word.starts_with("--engine"); })) {
    check_run(expectation.file, arguments + Words{"--engine", "smt"}, acceptable);
  }
}

}  // namespace
}  // namespace gpubmc::test
