// The parts of the command line that are for whole programs.
#include <catch2/catch.hpp>

#include "tests/cli/invoke.hpp"

namespace gpubmc::test {
namespace {

constexpr const char* kProgram = R"(__global__ void set(int *cell, short2 by) {}
int main(int count, char **words) {
  if (count == 2 && words[1][1] == '-') set<<<1, 1>>>(nullptr, {});
})";

TEST_CASE("what follows -- is for main, and a run without a launch says so") {
  const Folder folder;
  const Words check{"check", folder.write("k.cu", kProgram), "--format", "json"};
  const nlohmann::json idle = invoke(check).json();
  CHECK(idle.at("verdict") == "verified");
  CHECK_THAT(idle.at("notes").dump(), Catch::Contains("without launching a kernel"));
  const nlohmann::json busy = invoke(check + Words{"--", "--all"}).json();
  CHECK(busy.at("verdict") == "verified");
  CHECK(busy.at("notes").empty());
}

TEST_CASE("a kernel is named if the program gives up when its launch fails") {
  const Folder folder;
  const std::string file = folder.write("k.cu", R"(__global__ void first() {}
__global__ void second() {}
int main() {
  first<<<1, 1>>>();
  second<<<1, THREADS>>>();
  return cudaGetLastError() != cudaSuccess;
})");
  const Words check{"check", file, "--format", "json"};
  CHECK_THAT(invoke(check + Words{"-DTHREADS=2048"}).json().at("notes").dump(),
             Catch::Contains("without launching `second`;"));
  CHECK(invoke(check + Words{"-DTHREADS=2"}).json().at("notes").empty());
}

TEST_CASE("kernels are listed as text and as JSON") {
  const Folder folder;
  const std::string file = folder.write("k.cu", kProgram);
  CHECK(invoke({"kernels", file}).out == file + ":1: set\n    int* cell\n    short2 by (by.x, by.y)\n");
  const Outcome outcome = invoke({"kernels", file, "--format", "json"});
  CHECK(outcome.status == 0);
  CHECK(outcome.json().at("kernels").at(0).at("parameters").at(1).at("fields") == Words{"by.x", "by.y"});
  CHECK(invoke({"kernels", folder.path() + "/absent.cu"}).status == 2);
}

}  // namespace
}  // namespace gpubmc::test
