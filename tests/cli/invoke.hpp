// Runs the program in the test's own process, on files that the test writes.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/cli.hpp"

namespace gpubmc::test {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  // Throws unless the output is exactly one JSON value.
  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

inline Outcome invoke(const Words& arguments, const Budget* interrupt = nullptr,
                      const std::string& program = GPUBMC_PROGRAM) {
  std::ostringstream out;
  std::ostringstream err;
  const cli::ExitStatus status =
      cli::run(arguments, {.out = out, .err = err, .interrupt = interrupt, .program = program});
  return {static_cast<int>(status), out.str(), err.str()};
}

inline Words operator+(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

class Folder {
 public:
  Folder() : path_(std::filesystem::temp_directory_path() / "gpubmc-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

  std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(path_ + "/" + name) << text;
    return path_ + "/" + name;
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path_ + "/" + name).rdbuf();
    return text.str();
  }

 private:
  std::string path_;
};

}  // namespace gpubmc::test
