// An option or a promise that a verdict rests on is listed under it, and only then.
#include "tests/frontend/loading.hpp"

namespace gpubmc::test {
namespace {

constexpr const char* kCopy = "__global__ void copy(int* QUALIFIER to, int* QUALIFIER from) { *to = *from; }\n";
constexpr const char* kPromise = "the promise of `__restrict__` is not checked";

auto mentions(const Code& code, const std::string& phrase) {
  return std::ranges::count_if(code.assumptions,
                               [&](const std::string& line) { return line.find(phrase) != std::string::npos; });
}

TEST_CASE_METHOD(Loading, "--volatile relaxed is listed if it is given") {
  add("k.cu", "__global__ void k(volatile int* flag) { *flag = 1; }");
  request.volatile_is_relaxed = GENERATE(false, true);
  CHECK(mentions(load(), "(--volatile relaxed)") == (request.volatile_is_relaxed ? 1 : 0));
}

TEST_CASE_METHOD(Loading, "the size of a warp is listed if it is given") {
  const bool is_cuda = GENERATE(false, true);
  add(is_cuda ? "k.cu" : "k.cl", is_cuda ? "__global__ void k() {}" : "kernel void k() {}");
  CHECK(mentions(load(), "--warp-size") == 0);
  request.warp_size = 16;
  const Code code = load();
  CHECK(mentions(code, "--warp-size") == 1);
  CHECK(mentions(code, "16 lanes") == 1);
}

TEST_CASE_METHOD(Loading, "the size of a wavefront is always listed, once") {
  add("k.hip", "#include <hip/hip_runtime.h>\n__global__ void k() {}");
  CHECK(mentions(load(), "64 lanes") == 1);
  request.warp_size = 32;
  const Code code = load();
  CHECK(mentions(code, "--warp-size") == 1);
  CHECK(mentions(code, "32 lanes") == 1);
}

TEST_CASE_METHOD(Loading, "__restrict__ is listed if an argument points into another") {
  const bool is_restricted = GENERATE(false, true);
  add("k.cu", kCopy);
  request.defines = {is_restricted ? "QUALIFIER=__restrict__" : "QUALIFIER="};
  CHECK(mentions(load(), kPromise) == 0);
  request.arguments = {"to=@from+1"};
  CHECK(mentions(load(), kPromise) == (is_restricted ? 1 : 0));
}

TEST_CASE_METHOD(Loading, "__restrict__ is listed if main chooses the arguments") {
  const bool is_restricted = GENERATE(false, true);
  add("k.cu", kCopy + std::string("int main() { int* p; cudaMalloc(&p, 8); copy<<<1, 1>>>(p, p + 1); }"));
  request.defines = {is_restricted ? "QUALIFIER=__restrict__" : "QUALIFIER="};
  CHECK(mentions(load(), kPromise) == (is_restricted ? 1 : 0));
  request.block = Dim3{};
  CHECK(mentions(load(), kPromise) == 0);
}

TEST_CASE_METHOD(Loading, "__restrict__ is listed for a function that the kernel calls") {
  add("k.cu", R"(__device__ void copy(int* __restrict__ to, int* __restrict__ from) { *to = *from; }
__global__ void calls(int* cells) { copy(cells, cells); }
__global__ void alone(int* cells) { *cells = 1; })");
  request.kernel = GENERATE("calls", "alone");
  CHECK(mentions(load(), kPromise) == (request.kernel == "calls" ? 1 : 0));
}

TEST_CASE_METHOD(Loading, "__restrict__ is not listed for a kernel that is not checked") {
  add("k.cu", kCopy + std::string("__global__ void plain(int* to, int* from) { *to = *from; }"));
  request.defines = {"QUALIFIER=__restrict__"};
  request.kernel = "plain";
  request.arguments = {"to=@from"};
  CHECK(mentions(load(), kPromise) == 0);
}

}  // namespace
}  // namespace gpubmc::test
