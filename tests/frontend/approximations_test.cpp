// Floating point that a GPU computes otherwise is listed under the verdict, and only if the checked code has it.
#include "tests/frontend/loading.hpp"

namespace gpubmc::test {
namespace {

TEST_CASE_METHOD(Loading, "each approximation is listed by the kernel that has it") {
  add("k.cu", R"(
__global__ void exact(float* x) { x[0] = x[1] * x[2] / sqrtf(x[3]) + ldexpf(x[4], 3); }
__global__ void library(float* x) { x[0] = sinf(x[1]); }
__global__ void fast(float* x) { x[0] = __fdividef(x[1], x[2]); }
__global__ void fused(float* x) { x[0] -= x[1] * x[2]; }
__global__ void flushed(float* x) { atomicAdd(x, 1); }
__global__ void inspected(float* x) { x[0] = __float_as_int(x[1] / x[2]) < 0; }
)");
  const std::map<std::string, std::string> phrases{{"library", "last digits"},
                                                   {"fast", "fast and approximate"},
                                                   {"fused", "is fused"},
                                                   {"flushed", "subnormal"},
                                                   {"inspected", "NaN"}};
  request.kernel = GENERATE("exact", "library", "fast", "fused", "flushed", "inspected");
  const Code code = load();
  for (const auto& entry : phrases) {
    const auto has_phrase = [&](const std::string& line) { return line.find(entry.second) != std::string::npos; };
    CAPTURE(*request.kernel, entry.second);
    CHECK(std::ranges::any_of(code.assumptions, has_phrase) == (entry.first == *request.kernel));
  }
}

}  // namespace
}  // namespace gpubmc::test
