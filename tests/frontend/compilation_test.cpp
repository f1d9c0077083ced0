// The program that is compiled is the one that the user's compiler builds, and the report says which that is.
#include "frontend/units.hpp"
#include "tests/frontend/loading.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;
using Words = std::vector<std::string>;

class Compiling : public Loading {
 public:
  void build_with(const std::string& command) {
    request.compile_commands =
        write("db.json", R"([{"file": ")" + request.files.at(0) + R"(", "command": ")" + command + "\"}]");
  }
  frontend::Unit unit() { return frontend::units_of(request).at(0); }
  std::string assumptions() {
    std::string lines;
    for (const std::string& line : load().assumptions) lines += line + "\n";
    return lines;
  }
};

TEST_CASE_METHOD(Compiling, "nvcc's command line is understood") {
  add("src/k.cpp", "");
  write("includes.rsp", "-I\"with space\" -isystem=/system");
  write("more.rsp", "-rdc=true");
  build_with(
      "ccache /opt/cuda-12.8/bin/nvcc -forward-unknown-to-host-compiler -x cu -DA,B=2 -U C -optf includes.rsp,more.rsp "
      "--std c++14 -Xptxas -Dignored -Xcompiler=-fPIC,'-DHOST -Wall' -O3 -lineinfo -maxrregcount 64 -G "
      "--generate-code=arch=compute_90a,code=[compute_90a,sm_90a] -gencode arch=compute_90,code=sm_90 "
      "--default-stream per-thread -MD -MT k.o -MF k.d -c src/k.cpp -o k.o");
  request.defines = {"LAST"};
  const frontend::Unit read = unit();
  CHECK(read.flags == Words{"-DHOST", "-DA", "-DB=2", "-UC", "-I" + folder + "/with space", "-isystem/system",
                            "-D__CUDACC_RDC__", "-D__CUDACC_DEBUG__", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1",
                            "-DLAST"});
  CHECK(read.language == frontend::Language::Cuda);
  CHECK(read.standard == "c++14");
  CHECK(read.architecture->name() == "sm_90a");
  CHECK(read.command->cuda_version == 12080);
  CHECK(read.command->unknown_options.empty());
}

TEST_CASE_METHOD(Compiling, "each way to pass an option on is followed") {
  const auto [options, flags] = GENERATE(table<std::string, Words>({
      {"-Wp,-DA,-UB -DC", {"-DC", "-DA", "-UB"}},
      {"-Xpreprocessor -D -Xpreprocessor A", {"-DA"}},
      {"-Xclang -include-pch -Xclang a.h.pch -Xclang -include -Xclang a.h", {"-includea.h"}},
      {"-imacros a.h -includeb.h --include=c.h -idirafter /d",
       {"-imacrosa.h", "-includeb.h", "-includec.h", "-idirafter/d"}},
      {"-funsigned-char -fno-omit-frame-pointer -ffast-math", {"-funsigned-char", "-D__FAST_MATH__"}},
  }));
  add("k.cu", "");
  build_with("clang++ " + options);
  CHECK(unit().flags == flags);
  CHECK(unit().command->unknown_options.empty());
}

TEST_CASE_METHOD(Compiling, "a command decides the architecture") {
  const auto [command, name, lanes] = GENERATE(table<std::string, std::string, uint32_t>({
      {"nvcc -arch=compute_80 -code=sm_86", "sm_80", 32},
      {"nvcc -arch all-major", "sm_90", 32},
      {"nvcc -arch=all -DCUDART_VERSION=13000", "sm_121", 32},
      {"hipcc --offload-arch=gfx1100,gfx90a", "gfx1100", 32},
      {"hipcc --offload-arch=gfx1030 -mwavefrontsize64", "gfx1030", 64},
  }));
  add("k.cu", "");
  build_with(command);
  CHECK(unit().architecture->name() == name);
  CHECK(unit().warp_size == lanes);
}

TEST_CASE_METHOD(Compiling, "an option that is not understood rules out a proof") {
  add("k.cu", "__global__ void k() {}");
  build_with("nvcc -arch=native -Xcompiler -fpack-struct");
  CHECK_THAT(load().incomplete_reason, Contains("`-fpack-struct`, `-arch=native`"));
  request.architecture = "sm_80";
  CHECK(unit().command->unknown_options == Words{"-fpack-struct"});
}

TEST_CASE_METHOD(Compiling, "a database's options reach the compiler") {
  add("k.cu", R"(#include <width.h>
#if defined(__clang__) && defined(__CUDA__) && defined(CUDA_VERSION) && !defined(__NVCC__) && __cplusplus == 201103L
__global__ void k(int *p) { p[0] = WIDTH * PAIR(2, 3) * (char(-1) > 0); }
#endif)");
  write("include/width.h", "#include <cuda/atomic>\n#define WIDTH 7");
  build_with("clang++ -Iinclude -std=c++11 -DPAIR(a,b)=a*b -funsigned-char");
  CHECK(instructions(load(), Op::Store).at(0).operands[2].bits == 42);
}

TEST_CASE_METHOD(Compiling, "the report says what was left of a command") {
  add("k.cu", "#undef NDEBUG\n__global__ void k() {}");
  build_with(
      "nvcc -DNDEBUG --use_fast_math -gencode arch=compute_75,code=sm_75 -gencode arch=compute_100f,code=sm_100");
  CHECK_THAT(assumptions(), Contains("compiled as CUDA 12.9 for sm_100f (nvcc, gnu++17), with NDEBUG until") &&
                                Contains("k.cu:1 undefines it") && Contains("not checked (--arch): sm_75\n") &&
                                Contains("in spite of --use_fast_math"));
}

TEST_CASE_METHOD(Compiling, "the preprocessor decides the language") {
  const auto [name, text, description] = GENERATE(table<std::string, std::string, std::string>({
      {"k.cpp", "#if 0\n#include <cuda.h>\n__global__\n#endif\nint main() {}", "C++ (clang, gnu++20), without NDEBUG"},
      {"k.cpp", "#define KERNEL __global__\nKERNEL void k() {}", "CUDA 12.0 for sm_70"},
      {"k.cpp", "#ifdef __CUDACC__\n__global__ void k() {}\n#endif", "CUDA 12.0 for sm_70"},
      {"k.cpp", "#include \"amd.h\"\n__global__ void k() {}", "HIP 6.2 for gfx90a"},
      {"k.cu", "#include \"amd.h\"\n__global__ void k() {}", "HIP 6.2 for gfx90a"},
      {"k.cu", "#ifdef AMD\n#include \"amd.h\"\n#endif\n__global__ void k() {}", "CUDA 12.0 for sm_70"},
      {"k.cl", "#define NDEBUG\nkernel void k() {}", "OpenCL C 3.0 for no particular device, without NDEBUG until"},
  }));
  write("amd.h", "#include <hip/hip_runtime.h>");
  add(name, text);
  CHECK_THAT(assumptions(), Contains("compiled as " + description));
}

TEST_CASE_METHOD(Compiling, "a C++ file beside CUDA is not told that it is CUDA") {
  add("k.cu", "__global__ void k() {}");
  add("main.cpp",
      "#include <cuda_runtime.h>\n#if defined(CUDART_VERSION) && !defined(__CUDACC__)\nint main() {}\n#endif");
  CHECK_THAT(assumptions(), Contains("runs from `main`") && Contains("main.cpp is compiled as C++ (gcc"));
}

TEST_CASE_METHOD(Compiling, "`main` is found wherever the compiler finds it") {
  write("include/entry.h", "int main() {}");
  SECTION("in a header") {
    add("k.cu", "#include <entry.h>\n__global__ void k() {}");
    request.include_paths = {folder + "/include"};
  }
  SECTION("by a macro") {
    add("k.cu", "__global__ void k() {}\nint ENTRY() {}");
    request.defines = {"ENTRY=main"};
  }
  CHECK_THAT(assumptions(), Contains("runs from `main`"));
}

}  // namespace
}  // namespace gpubmc::test
