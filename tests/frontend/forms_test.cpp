// What reaches Code from each form of input, beyond what a verdict shows.
#include "frontend/outline.hpp"
#include "frontend/process.hpp"
#include "tests/frontend/loading.hpp"

namespace gpubmc::test {
namespace {

using Words = std::vector<std::string>;

TEST_CASE_METHOD(Loading, "an access keeps its order, its scope and the user's line") {
  add("k.cu", "__device__ void bump(int *p) {\n  atomicAdd_block(p, 1);\n}\n__global__ void k(int *p) { bump(p); }");
  const Code code = load();
  const std::vector<Instruction> updates = instructions(code, Op::Update);
  REQUIRE(updates.size() == 1);
  CHECK(updates[0].access.order == Order::Relaxed);
  CHECK(updates[0].access.scope == Scope::Block);
  const Site& site = code.source[code.source.user_site(updates[0].site)];
  CHECK(std::tuple(site.file, site.line, site.column, site.function) == std::tuple(request.files[0], 2, 3, "bump"));
  CHECK(code.source[site.inlined_at].line == 4);
}

TEST_CASE_METHOD(Loading, "IR is its own source, as text and as bitcode") {
  add("k.ll", R"(target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %cell) {
  store atomic i32 1, ptr %cell syncscope("block") release, align 4
  ret void
})");
  const bool is_text = GENERATE(true, false);
  if (!is_text) {
    const std::string bitcode = folder + "/k.bc";
    REQUIRE(
        frontend::run_process(
            {"clang-19", "-target", "nvptx64-nvidia-cuda", "-c", "-emit-llvm", request.files[0], "-o", bitcode}, budget)
            .succeeded);
    request.files = {bitcode};
  }
  const Code code = load();
  const std::vector<Instruction> stores = instructions(code, Op::Store);
  REQUIRE(stores.size() == 1);
  CHECK(stores[0].access.order == Order::Release);
  CHECK(stores[0].access.scope == Scope::Block);
  CHECK(code.source.where(stores[0].site) == request.files[0] + (is_text ? ":3" : ":1"));
}

TEST_CASE_METHOD(Loading, "the runtime's work has the line of its call, and memory the name of its pointer") {
  add("k.cu", R"(struct Grid { int size; float *cells; };
__global__ void k() {}
int main() {
  Grid grid;
  cudaMalloc(&grid.cells, 8);
  cudaMemsetAsync(grid.cells, 0, 8);
  k<<<1, 1>>>();
})");
  const Code code = load();
  Words names;
  for (const Instruction& allocation : instructions(code, Op::Allocate)) {
    if (allocation.storage == Storage::Heap && allocation.variable != kNone<VariableId>)
      names.push_back(code.source[allocation.variable].name);
  }
  CHECK(names == Words{"grid.cells"});
  const std::vector<Instruction> launches = instructions(code, Op::Launch);
  REQUIRE_FALSE(launches.empty());
  for (const Instruction& launch : launches) CHECK(code.source.where(launch.site) == request.files[0] + ":7");
}

TEST_CASE_METHOD(Loading, "what is assumed of the host is listed only for a program that relies on it") {
  add("k.cu", R"(#include <stdlib.h>
int main() {
#ifdef USES
  int *cell, count;
  cudaMalloc(&cell, 4);
  cudaGetDeviceCount(&count);
  return getenv("A") ? 0 : rand();
#endif
}
void unused() {
#pragma omp parallel
  rand();
})");
  const bool uses = GENERATE(false, true);
  if (uses) request.defines.emplace_back("USES");
  const Code code = load();
  const auto lists = [&](const char* phrase) {
    return std::ranges::any_of(code.assumptions,
                               [&](const std::string& line) { return line.find(phrase) != std::string::npos; });
  };
  for (const char* phrase : {"lack of memory", "2 devices", "environment", "`rand`"}) CHECK(lists(phrase) == uses);
  CHECK(lists("OpenMP"));
}

TEST_CASE_METHOD(Loading, "kernels and templates are listed") {
  add("k.cu",
      "struct P { int rows; float *data; };\nstatic __global__ void plain(const float *in, P p) {}\n"
      "template <int N>\n__global__ void __launch_bounds__(N) tiled(int *out) {}");
  const std::vector<frontend::KernelSummary> kernels = frontend::list_kernels(request, context);
  REQUIRE(kernels.size() == 2);
  CHECK(std::tuple(kernels[0].name, kernels[0].line) == std::tuple("plain", 2));
  CHECK(kernels[0].parameters.at(0).type == "const float*");
  CHECK(kernels[0].parameters.at(1).fields == Words{"p.rows", "p.data"});
  CHECK(std::tuple(kernels[1].name, kernels[1].line) == std::tuple("tiled", 4));
  CHECK(kernels[1].declaration == "template <int N> __global__ void __launch_bounds__(N) tiled(int *out)");
}

TEST_CASE("an outline sees through comments, literals and directives") {
  const std::string text =
      "namespace n { // {\nstruct S { S() : a{1} { one; } int a; };\n#define OPEN { \\\n {\n"
      "auto f() -> char { R\"x(\")})x\"; '}'; 1'000; }\nint table[] = {1, 2}; }";
  const frontend::Outline outline = frontend::outline_of(text);
  Words bodies;
  for (const frontend::Extent& body : outline.bodies) bodies.push_back(text.substr(body.begin, body.end - body.begin));
  CHECK(bodies == Words{" one; ", " R\"x(\")})x\"; '}'; 1'000; "});
  REQUIRE(outline.declarations.size() == 3);
  CHECK(text.substr(outline.declarations[2].begin) == "int table[] = {1, 2}; }");
  CHECK(frontend::outline_of("void f() { {\n}").declarations.empty());
}

}  // namespace
}  // namespace gpubmc::test
