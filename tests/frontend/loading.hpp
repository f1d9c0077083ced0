// Loads files that a test writes, and looks into the result.
#pragma once

#include <algorithm>
#include <catch2/catch.hpp>

#include "frontend/frontend.hpp"
#include "tests/folder.hpp"

namespace gpubmc::test {

class Loading : public Folder {
 public:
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

  const std::string& folder = path();
  frontend::Request request{.cuda_path = "none"};
  Budget budget;
  Context context{{}, budget, {}};
};

inline std::vector<Instruction> instructions(const Code& code, Op op) {
  std::vector<Instruction> found;
  for (const Function& function : code.functions) {
    for (const CodeBlock& block : function.blocks) {
      std::ranges::copy_if(block.body, std::back_inserter(found), [&](const Instruction& one) { return one.op == op; });
    }
  }
  return found;
}

}  // namespace gpubmc::test
