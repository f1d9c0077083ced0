#include "frontend/toolkit.hpp"

#include "tests/frontend/loading.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;

// A toolkit of a few lines, with CCCL in `cccl` under its include folder.
struct Installed : Loading {
  void install(const std::string& cccl = "cccl/") {
    write("cuda/include/cuda_runtime_api.h", "#define CUDART_VERSION  12060\n#error not to be included");
    write("cuda/include/channel_descriptor.h", "");
    write("cuda/include/cufft.h", "#include \"cuda_runtime_api.h\"\n#define CUFFT_VERSION 1");
    write("cuda/include/cusparse.h", "no_such_type x;");
    write_cccl("cuda/include/" + cccl);
    request.cuda_path = folder + "/cuda";
  }
  void write_cccl(const std::string& at) const {
    write(at + "cuda/std/type_traits", "#pragma once\nnamespace cuda { constexpr int real = 1; }");
    write(at + "cuda/std/__cccl/version.h", "#define CCCL_VERSION 2005001");
    write(at + "cuda/std/cstddef", "");
    write(at + "cuda/std/cstdint", "");
    write(at + "cuda/atomic", "#include <cuda/std/type_traits>\nnamespace cuda { struct rare; }");
    write(at + "cub/version.cuh", "#include <cuda/std/type_traits>\n__device__ void put(int* p) { *p = cuda::real; }");
  }
  Code load(const std::string& text) {
    add("k.cu", text);
    request.block = Dim3{};
    return Loading::load();
  }
  std::string assumptions(const std::string& text) {
    std::string all;
    for (const std::string& line : load(text).assumptions) all += line + "\n";
    return all;
  }
};

TEST_CASE_METHOD(Installed, "the real libraries are used in either layout, and shown at the user's call") {
  install(GENERATE("cccl/", ""));
  const Code code = load("#include <cub/version.cuh>\n\n__global__ void k(int* p) { put(p); }");
  CHECK_THAT(code.source.where(instructions(code, Op::Store).at(0).site), Contains("k.cu:3"));
  CHECK(std::ranges::any_of(code.assumptions, [](const std::string& line) {
    return line.starts_with("libcu++, CUB and Thrust are the real ones: CCCL 2.5.1");
  }));
}

TEST_CASE_METHOD(Installed, "the model of libcu++ stays while it suffices") {
  install();
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"cuda::atomic<int>* a;", "libcu++ is gpubmc's model"},
      {"#if 0\n#include <cub/version.cuh>\n#endif", "libcu++ is gpubmc's model"},
      {"int a = cuda::real;", "atomics and barriers are gpubmc's model"},
      {"cuda::rare* a;", "include/cccl\n"},
      {"#ifdef CCCL_VERSION\n#endif", "are the real ones"},
      {"#include <cufft.h>\n#if !CUFFT_VERSION\n#error\n#endif", "compiled as CUDA 12.6"},
      {"#include <cusparse.h>", "the toolkit's libraries are not used"},
  }));
  CHECK_THAT(assumptions("#include <cuda/atomic>\n" + text + "\n__global__ void k() {}"), Contains(expected));
}

TEST_CASE_METHOD(Installed, "a project's own CCCL is always used") {
  write_cccl("vendor/");
  request.include_paths = {folder + "/vendor"};
  CHECK_THAT(assumptions("#include <cuda/atomic>\n__global__ void k() {}"), Contains("2.5.1 in " + folder + "/vendor"));
}

TEST_CASE_METHOD(Installed, "a --cuda-path that is no toolkit") {
  add("k.cu", "__global__ void k() {}");
  request.cuda_path = folder;
  CHECK_THAT(refusal(), Contains("it has no bin/nvcc"));
  request.cuda_path = folder + "/absent";
  CHECK_THAT(refusal(), Contains("there is no such folder"));
}

}  // namespace
}  // namespace gpubmc::test
