// What is left out, or decided without its header, rules out a proof exactly where the checked code may depend on it.
#include "frontend/changes.hpp"

#include <regex>

#include "tests/frontend/loading.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;
using Row = std::pair<std::string, std::string>;

// The text is preprocessed already, and what stands between two $ is left out. The entry is `k` or `main`.
std::string effect(const std::string& text, bool runs_main) {
  const std::string prelude =
      "# 1 \"/usr/include/library.h\"\nnamespace std { template <class T> void swap(T&, T&); }\n# 1 \"k.cu\"\n";
  const auto read = [&](const std::string& source) {
    return frontend::Preprocessed(prelude + std::regex_replace(source, std::regex("DEV"), "__attribute__((device))"));
  };
  const std::regex left_out(R"(\$([^$]*)\$)");
  const frontend::Changes changes{read(std::regex_replace(text, left_out, "$1")),
                                  read(std::regex_replace(text, left_out, ""))};
  return changes.effect_on({{runs_main ? "main" : "k"}, runs_main}).value_or("");
}

TEST_CASE("a kernel may depend on a declaration that was left out") {
  const auto [text, reason] = GENERATE(
      Row{"DEV void f(long);\n$DEV void f(int, lib_t* = 0) {}$ DEV void k() { f(1); }",
          "k.cu:2: this declaration does not compile here and was left out, but what `f` means"},
      Row{"DEV void f(long); $LIB_DEVICE void f(int) {}$ DEV void k() { f(1); }", "`f`"},
      Row{"DEV void f(long); $LIB_DEFINE(f, int) {}$ DEV void k() { f(1); }", "`f`"},
      Row{"DEV void f(long); $using lib::f;$ DEV void k() { f(1); }", "`f`"},
      Row{"template <class> struct S {}; $template <> struct S<int> : lib_t {};$ const int n = sizeof(S<int>);"
          "DEV void k() { n; }",
          "`S`"},
      Row{"template <class> struct S { DEV void f(); }; $template <> DEV void S<lib_t>::f() {}$ DEV void k(S<int>) {}",
          "`S`"},
      Row{"int n; namespace a { $enum { m, n = LIB_N };$ DEV void k() { n; } }", "`n`"},
      Row{"int (*f)(); namespace a { $lib_t x = 1, (*f)();$ } DEV void k() { using namespace a; f(); }", "`f`"},
      Row{"struct S; $struct S { lib_t x; };$ DEV void k(S*) {}", "`S`"},
      Row{"struct S {}; $DEV int operator+(S, lib_t) {}$ DEV void k(S s) { s + 1; }", "an operator"},
      Row{"struct S {}; $DEV S* begin(S, lib_t = 0);$ DEV void k(S s) { for (int x : s); }", "`begin`"},
      Row{"struct S {}; $DEV void swap(S&, S&, lib_t = 0) {}$ DEV void k(S* s) { sort(s); }", "`swap`"},
      Row{"$void g(lib_t);$ template <class T> DEV auto k(T x) -> decltype(g(x)) {}", "`g`"},
      Row{"typedef struct __attribute__((aligned(8))) { int a[S<int>::n]; } T; template <class> struct S;"
          "$template <> struct S<int> { lib_t n; };$ DEV void k(T) {}",
          "`S`"});
  CHECK_THAT(effect(text, false), Contains(reason));
}

TEST_CASE("a kernel is independent of other declarations that were left out") {
  const std::string text =
      GENERATE("$lib_t handle = make(); void run(lib_t) {}$ DEV void k(int handle) { int run; }",
               "$void k(lib_t) {}$ DEV void k(int*) {}", "DEV void f(long); $DEV void f(lib_t);$ DEV void k() {}",
               "namespace a { $DEV void f(lib_t);$ } DEV void f(int); DEV void k() { f(1); }",
               "$using namespace lib; namespace l = lib;$ DEV void k() {}",
               "template <class T> DEV void k(T) {} $template void k<lib_t>(lib_t); static_assert(k<lib_t>);$",
               "$DEV lib_t operator+(lib_t, lib_t) {}$ DEV void k(int x) { x + 1; }");
  CHECK(effect(text, false).empty());
}

TEST_CASE("what was left out may run before `main`") {
  const auto [text, may_run] = GENERATE(table<std::string, bool>({
      {"$int unused = lib_setup();$", true},
      {"$struct Guard { lib_t x; Guard() {} }; static Guard guard;$", true},
      {"$struct Guard { lib_t x; Guard() {} } guard;$", true},
      {"int n; $lib_guard guard(n);$", true},
      {"$struct S { static inline int n = lib_setup(); };$", true},
      {"$__attribute__((constructor)) void start(lib_t = 0) {}$", true},
      {"$LIB_REGISTER(name) {}$", true},
      {"$static lib_t handles[2], mode = LIB_MODE; extern lib_t other; void check(lib_t status);$", false},
      {"$struct S { static inline lib_t get() {} }; typedef lib_t (*F)(S);$", false},
  }));
  CAPTURE(text);
  CHECK(effect(text + " int main() {}", true).ends_with("it may run code before `main`") == may_run);
}

TEST_CASE_METHOD(Loading, "a condition that a missing header may decide") {
  const std::string kernel = "\n__global__ void k(int* p) { p[threadIdx.x * STRIDE] = 1; }";
  const auto [text, reason] = GENERATE(
      Row{"#include <cudnn.h>\n#ifndef CUDNN_DIM_MAX\n#define CUDNN_DIM_MAX 1\n#endif\n#define STRIDE CUDNN_DIM_MAX",
          "k.cu:2: this condition tests `CUDNN_DIM_MAX`, which the real <cudnn.h> may define"},
      Row{"#include <mpi.h>\n#define V MPI_VERSION\n#if V < 3\n#include \"old.h\"\n#endif\n"
          "#ifdef OLD\nconst int STRIDE = 1;\n#else\nconst int STRIDE = 0;\n#endif",
          "tests `OLD`, which is in doubt"},
      Row{"#if __has_include(<nccl.h>)\n#define STRIDE 0\n#else\n#define STRIDE 1\n#endif", "asks for <nccl.h>"},
      Row{"#include <cuda/atomic>\n#define STRIDE 1\n#if CCCL_VERSION\n#undef STRIDE\n#define STRIDE 0\n#endif",
          "the real <cuda/atomic> may define"});
  write("old.h", "#define OLD");
  add("k.cu", text + kernel);
  request.block = Dim3{};
  CHECK_THAT(load().incomplete_reason, Contains(reason));
}

TEST_CASE_METHOD(Loading, "conditions that decide only other code") {
  add("k.cu", R"(#ifndef CUBLAS_HELPERS_H
#define CUBLAS_HELPERS_H
#include <cuda.h>
#include <cublas_v2.h>
#ifndef CUBLAS_CHECK
#define CUBLAS_CHECK(call) check(call)
#endif
cublasHandle_t handle;
__device__ cuComplex operator+(cuComplex a, cuComplex) { return a; }
void run() {
#if CUBLAS_VER_MAJOR > 11
  CUBLAS_CHECK(cublasCreate(&handle));
#endif
}
__global__ void k(int* p) {
#if CUDA_VERSION >= 11000 && !defined(BUG)
  p[threadIdx.x + 1] = min(1, 2);
#endif
}
#endif)");
  request.block = Dim3{};
  CHECK(load().incomplete_reason.empty());
}

}  // namespace
}  // namespace gpubmc::test
