// Each way in which an input can be wrong gets a message that names the cause.
#include "tests/frontend/loading.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;
using Row = std::tuple<std::string, std::string, std::string>;

TEST_CASE_METHOD(Loading, "a file that cannot be used") {
  const auto [name, text, message] = GENERATE(
      Row{"k.txt", "", "unknown kind of input"},
      Row{"k.cu", "__global__ void k() {\n int x = ; }", "k.cu:2:10: error: expected expression"},
      Row{"k.cu", "__global__ void k() {\n absent(); }", "k.cu:2:2: error: use of undeclared identifier 'absent'"},
      Row{"k.cu", "#include \"own.h\"\n__global__ void k() {}", "'own.h' file not found"},
      Row{"k.cu", "__global__ void k() {}\nint main() { absent(); }", "pass --grid and --block"},
      Row{"k.cu", "__device__ void f() {}", "defines no kernel"},
      Row{"k.cu", "__global__ void a() {}\n__global__ void b() {}", "choose one with --kernel: `a`, `b`"},
      Row{"k.cl", "kernel void k() { absent(); }", "k.cl:1:19: error"},
      Row{"k.c", "int f(void) { return 0; }", "defines no `main`"},
      Row{"k.c", "int x; int main(void) { return __atomic_load_n(&x, __ATOMIC_RELEASE); }", "memory order"},
      Row{"k.ll", "define void @f() {\n  oops\n}", "k.ll:2:3: error"},
      Row{"k.ll", "define i32 @main() {\n %a = add i32 %a, 1\n ret i32 %a\n}", "is not valid LLVM IR"},
      Row{"k.ll", "target datalayout = \"e-p:32:32\"", "only 64-bit little-endian"},
      Row{"k.bc", "BC, or not", "is not bitcode"});
  add(name, text);
  CHECK_THAT(refusal(), Contains(message));
}

TEST_CASE_METHOD(Loading, "the first line of a failed compilation has its cause, and what would help") {
  const auto [text, cause, remedy] = GENERATE(
      Row{"#include <torch/all.h>\n#include <lib/own.h>", "k.cu:2: 'lib/own.h' file not found; add -I ",
          "/include, or"},
      Row{"#include \"absent.h\"", "k.cu:1: 'absent.h' file not found", "with -I"},
      Row{"#error choose a size", "k.cu:1: #error choose a size", "-D and --arch"},
      Row{"typedef int Tile[SIDE];\ntemplate <int> __global__ void k(Tile*) {}", "k.cu:1: use of undeclared",
          "-DSIDE=VALUE"},
      Row{"template <int N> __global__ void k() {\n static_assert(N > 1); }", "k.cu:2: static assertion failed", ""});
  write("include/lib/own.h", "");
  add("k.cu", text);
  request.kernel = "k<1>";
  request.block = Dim3{};
  const std::string message = refusal();
  CHECK_THAT(message.substr(0, message.find('\n')), Contains(cause) && Contains(remedy));
}

TEST_CASE_METHOD(Loading, "a file that cannot be read") {
  request.files = {folder + "/absent.cu"};
  CHECK_THAT(refusal(), Contains("absent.cu: No such file"));
  request.files = {folder};
  CHECK_THAT(refusal(), Contains("not a regular file"));
}

TEST_CASE_METHOD(Loading, "files that cannot be linked") {
  add("a.c", "int main(void) {}");
  SECTION("a name twice") {
    add("b.c", "int main(void) {}");
    CHECK_THAT(refusal(), Contains("cannot link") && Contains("main"));
  }
  SECTION("two languages") {
    add("b.cl", "kernel void k() {}");
    CHECK_THAT(refusal(), Contains("their languages differ"));
  }
}

TEST_CASE_METHOD(Loading, "files that disagree on the default stream") {
  add("a.cu", "int main() {}");
  add("b.cpp", "#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n#include <cuda_runtime.h>");
  CHECK_THAT(refusal(), Contains("different default streams"));
}

TEST_CASE_METHOD(Loading, "a bad --arg") {
  using Pair = std::pair<std::string, std::string>;
  const auto [argument, message] = GENERATE(
      Pair{"count", "expected NAME=VALUE"}, Pair{"cuont=1", "did you mean `count`"}, Pair{"count=x", "not an integer"},
      Pair{"count=256", "outside the type's range, 0..255"}, Pair{"count=3..2", "the range is empty"},
      Pair{"count=1,2", "it is a scalar"}, Pair{"cells=0..3", "it is a buffer"}, Pair{"cells=1e99", "does not fit"},
      Pair{"cells=any:x", "not a number of elements"}, Pair{"cells=any:999999999999", "too large"},
      Pair{"size=1", "it has 2 fields"});
  add("k.cu", "__global__ void k(unsigned char count, float *cells, int2 size) {}");
  request.arguments = {argument};
  CHECK_THAT(refusal(), Contains(message));
}

TEST_CASE_METHOD(Loading, "options that do not fit the program") {
  add("k.cu", "__global__ void scale() {}\nint main() { scale<<<1, 1>>>(); }");
  SECTION("a kernel without a launch") {
    request.kernel = "scale";
    CHECK_THAT(refusal(), Contains("add --grid or --block"));
  }
  SECTION("a misspelt kernel") {
    request.kernel = "scael";
    request.block = Dim3{};
    CHECK_THAT(refusal(), Contains("did you mean `scale`"));
  }
  SECTION("arguments without main") {
    request.block = Dim3{};
    request.program_arguments = {"1"};
    CHECK_THAT(refusal(), Contains("are for `main`"));
  }
  SECTION("no standard input") {
    request.standard_input = folder + "/absent.txt";
    CHECK_THAT(refusal(), Contains("cannot read") && Contains("absent.txt"));
  }
  SECTION("no such GPU") {
    request.architecture = "ampere";
    CHECK_THAT(refusal(), Contains("--arch ampere"));
  }
}

TEST_CASE_METHOD(Loading, "a compilation database that cannot be used") {
  const auto [text, message] = GENERATE(table<std::string, std::string>(
      {{"[", "is not JSON"},
       {"{}", "not a list of compile commands"},
       {R"([1, {"file": "other.cu"}])", "has no command for"},
       {R"([{"file": "k.cu", "command": "nvcc @absent.rsp"}])", "absent.rsp"},
       {R"([{"file": "k.cu", "command": "nvcc -Xcompiler -m32"}])", "only 64-bit targets"},
       {R"([{"file": "k.cu", "command": "nvcc @loop.rsp"}])", "too many files of options"}}));
  add("k.cu", "__global__ void k() {}");
  write("loop.rsp", "@loop.rsp");
  request.compile_commands = write("compile_commands.json", text);
  CHECK_THAT(refusal(), Contains(message));
}

TEST_CASE_METHOD(Loading, "a spent budget stops the compiler") {
  add("k.cu", "__global__ void k() {}");
  budget.cancel();
  CHECK_THROWS_AS(load(), LimitReached);
}

}  // namespace
}  // namespace gpubmc::test
