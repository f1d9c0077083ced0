// PTX files: their faults, the files beside them, and the compiler that makes them.
#include <random>

#include "tests/frontend/loading.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;

constexpr const char* kHeader = ".version 8.0\n.target sm_80\n.address_size 64\n";

std::string with_header(const std::string& text) { return kHeader + text; }

bool assumes(const Code& code, const std::string& text) {
  return std::ranges::any_of(code.assumptions, [&](const std::string& line) { return Contains(text).match(line); });
}

}  // namespace

TEST_CASE_METHOD(Loading, "a malformed PTX file gets its line and cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", "k.ptx:1: the file ends where `.version`"},
      {".version 8.0\n.target sm_80\n.address_size 32", "k.ptx:3: only 64-bit"},
      {with_header(".entry k() {\nret;\n"), "k.ptx:5: the file ends inside `k`"},
      {with_header(".entry k() {\nmov.u32 %r1,"), "k.ptx:5: the file ends inside this statement"},
      {with_header(".entry k() {\nret\n}"), "k.ptx:5: this statement lacks its `;`"},
      {with_header(".entry k() {\n.loc 1 2 3\nret; }"), "k.ptx:5: no `.file` has the number 1"},
      {with_header(".entry k() {}\n.entry k() {}"), "k.ptx:5: `k` is defined twice"},
      {with_header("/* open\n"), "k.ptx:4: a comment is not closed"},
      {with_header(".global .u8 a[1] = {1, 2};"), "k.ptx:4: `a` has too many initial values"},
      {with_header(".global .u64 a = b;"), "k.ptx:4: `b` is not declared"},
      {with_header("#include <x>"), "k.ptx:4: expected a function"},
  }));
  add("k.ptx", text);
  CHECK_THAT(refusal(), Contains(message));
}

TEST_CASE_METHOD(Loading, "a mutated PTX file is loaded or refused") {
  const std::string name = GENERATE("calls", "parameters", "shared");
  std::filesystem::copy("tests/kernels/ptx/" + name + ".ptx", *this / "k.ptx");
  const std::string whole = read("k.ptx");
  request.files = {*this / "k.ptx"};
  request.kernel = name == "calls" ? "values" : name == "shared" ? "neighbours" : "shift";
  std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp): the same mutants each time
  for (int round = 0; round < 100; ++round) {
    std::string text = whole;
    const size_t at = random() % text.size();
    const size_t removed = round % 10 == 0 ? text.size() : random() % 8;
    const size_t from = random() % whole.size();
    text.replace(at, removed, whole.substr(from, random() % 12));
    write("k.ptx", text);
    INFO(text);
    try {
      load();
    } catch (const InputError& error) {
      CHECK_THAT(error.what(), Contains("k.ptx"));
    }
  }
}

TEST_CASE_METHOD(Loading, "Triton's files give the launch and the lines") {
  add("k.ptx",
      "\xEF\xBB\xBF" + with_header(".extern .shared .b8 s[];\r\n.entry k() {\r\n"
                                   ".loc 2 9 1 // standard.py:9:1 @[ mine.py:3:4 ]\r\nst.shared.u8 [s], 0; }\r\n"
                                   ".file 1 \"/gone/mine.py\"\r\n.file 2 \"/gone/standard.py\"\r\n"));
  const std::string source = write("mine.py", "\n\nstore()\n");
  SECTION("of this kernel") {
    write("k.json", R"({"name": "k", "shared": 48, "num_warps": 2})");
    const Code code = load();
    CHECK(assumes(code, "2 blocks of 64 threads"));
    CHECK(assumes(code, "has 48 bytes"));
    CHECK(code.source.where(instructions(code, Op::Store).at(0).site) == source + ":3");
    request.shared_bytes = 16;
    CHECK(assumes(load(), "has 16 bytes"));
  }
  SECTION("of another") {
    write("k.json", R"({"name": "other", "shared": 48})");
    CHECK(assumes(load(), "has 0 bytes"));
  }
  SECTION("broken") {
    write("k.json", GENERATE(R"({"name": "k", "shared": -1})", R"({"name": )"));
    CHECK_THAT(refusal(), Contains("k.json"));
  }
}

TEST_CASE_METHOD(Loading, "--via nvcc says what it lacks") {
  request.via_nvcc = true;
  request.cuda_path = "none";
  const auto [file, message] =
      GENERATE(table<std::string, std::string>({{"k.cu", "--cuda-path"}, {"k.cl", "is not CUDA"}}));
  add(file, "");
  CHECK_THAT(refusal(), Contains(message));
}

}  // namespace gpubmc::test
