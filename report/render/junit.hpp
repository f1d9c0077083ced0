// JUnit XML, which CI servers show as a list of tests.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpubmc::report {

struct TestCase {
  enum class Status : uint8_t { Passed, Failed, Error, Skipped };

  std::string name;
  std::string file;
  size_t line = 0;
  double seconds = 0;
  Status status = Status::Passed;
  std::string text;  // its first line is the message
};

std::string render_junit(const std::vector<TestCase>& cases);

}  // namespace gpubmc::report
