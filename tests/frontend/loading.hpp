// Loads files that a test writes, and looks into the result.
#pragma once

#include <algorithm>
#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

#include "frontend/frontend.hpp"

namespace gpubmc::test {

class Loading {
 public:
  Loading() : folder(std::filesystem::temp_directory_path() / "gpubmc-test-XXXXXX") {
    REQUIRE(mkdtemp(folder.data()) != nullptr);
  }
  Loading(const Loading&) = delete;
  Loading& operator=(const Loading&) = delete;
  ~Loading() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  std::string write(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
    return path;
  }
  void add(const std::string& name, const std::string& text) { request.files.push_back(write(name, text)); }

  Code load() { return frontend::load(request, context); }

  // The message of the InputError that loading must throw.
  std::string refusal() {
    try {
      load();
    } catch (const InputError& error) {
      return error.what();
    }
    FAIL("the input was accepted");
    return {};
  }

  std::string folder;
  frontend::Request request;
  Budget budget;
  Context context{{}, budget, {}};
};

inline std::vector<Instruction> instructions(const Code& code, Op op) {
  std::vector<Instruction> found;
  for (const Function& function : code.functions) {
    for (const Block& block : function.blocks) {
      std::ranges::copy_if(block.body, std::back_inserter(found), [&](const Instruction& one) { return one.op == op; });
    }
  }
  return found;
}

}  // namespace gpubmc::test
