// Each way in which an entry of the compile cache could go stale.
#include <unistd.h>

#include <thread>

#include "frontend/find_clang.hpp"
#include "tests/frontend/loading.hpp"

using namespace gpubmc;
namespace fs = std::filesystem;

namespace {

class Cached : public test::Loading {
 public:
  Cached() {
    set("GPUBMC_CACHE_DIR", *this / "cache");
    set("GPUBMC_NO_CACHE", "");
    set("GPUBMC_CACHE_MB", "");
    request.include_paths = {*this / "first", *this / "second"};
    write("second/value.h", "#define VALUE 11\n");
  }
  Cached(const Cached&) = delete;
  Cached& operator=(const Cached&) = delete;
  ~Cached() {
    for (const auto& [name, value] : saved_) value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  void set(const std::string& name, const std::string& value) {
    const char* old = std::getenv(name.c_str());
    saved_.try_emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    setenv(name.c_str(), value.c_str(), 1);
  }

  void begin_with(const std::string& head) {
    request.files = {write("source/main.c", head + "\nint x;\nint main() { x = VALUE; }\n")};
  }

  // What the program stores, and whether clang ran for it.
  std::string outcome() {
    context.stats = {};
    const std::vector<Instruction> stores = test::instructions(load(), Op::Store);
    const bool is_hit =
        context.stats.counts["compile cache hits"] > 0 && context.stats.counts["compile cache misses"] == 0;
    return std::to_string(stores.at(0).operands.back().bits) + (is_hit ? " hit" : " miss");
  }

  void prime(const std::string& head = "#include \"value.h\"") {
    begin_with(head);
    REQUIRE(outcome() == "11 miss");
    REQUIRE(outcome() == "11 hit");
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> all;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(*this / "cache")) {
      if (entry.is_regular_file()) all.push_back(entry);
    }
    return all;
  }

 private:
  std::map<std::string, std::optional<std::string>> saved_;
};

}  // namespace

TEST_CASE_METHOD(Cached, "the cache goes by a header's contents, and not by its size or time") {
  prime();
  const fs::file_time_type time = fs::last_write_time(*this / "second/value.h");
  fs::last_write_time(write("second/value.h", "#define VALUE 12\n"), time);
  CHECK(outcome() == "12 miss");
  write("second/value.h", "#define VALUE 12\n");
  CHECK(outcome() == "12 hit");
  fs::remove(*this / "second/value.h");
  CHECK_THAT(refusal(), Catch::Contains("value.h"));
  write("second/value.h", "#define VALUE 13\n");
  CHECK(outcome() == "13 miss");
}

TEST_CASE_METHOD(Cached, "what the headers show to be needed costs no run of clang") {
  write("second/inner.h", GENERATE("#include <vector>\n#define BEFORE __dp4a(1, 2, 3);",
                                   "#  define BEFORE #pragma unroll\n#include \"../source/outer.h\"",
                                   "#if 0\n#include \"wide.h\"\n#endif\n#define BEFORE"));
  write("second/wide.h", std::string(2, '\0'));
  write("source/outer.h", "#pragma once\n#include <inner.h>\n");
  add("source/k.cu",
      "#include \"outer.h\"\n__global__ void k(int* p) { BEFORE for (int i = 0; i < 2; ++i) p[i] = 0; }");
  request.block = Dim3{};
  load();
  CHECK(context.stats.counts["compile cache misses"] == 1);
}

TEST_CASE_METHOD(Cached, "what libstdc++'s own headers test is no reason to compile again") {
  add("source/k.cu", "#include <cassert>\n__global__ void k(int* p) { assert(p != nullptr); }");
  request.block = Dim3{};
  load();
  CHECK(context.stats.counts["compile cache misses"] == 1);
}

TEST_CASE_METHOD(Cached, "the cache notices a header that shadows another, and no other new file") {
  prime();
  write("source/other.h", "");
  CHECK(outcome() == "11 hit");
  fs::create_directory(*this / "first");
  CHECK(outcome() == "11 miss");
  write("first/value.h", "#define VALUE 12\n");
  CHECK(outcome() == "12 miss");
  write("source/value.h", "#define VALUE 13\n");
  CHECK(outcome() == "13 miss");
}

TEST_CASE_METHOD(Cached, "the cache notices what __has_include asked for, under a computed name") {
  prime("#define TEXT(x) #x\n#if __has_include(TEXT(../deep/er.h))\n#define VALUE 12\n#else\n#define VALUE 11\n#endif");
  write("deep/er.h", "");
  CHECK(outcome() == "12 miss");
  fs::remove(*this / "deep/er.h");
  CHECK(outcome() == "11 miss");
}

TEST_CASE_METHOD(Cached, "the cache notices an embedded file, and two names that become one file") {
  write("source/byte", "\5");
  write("source/a.h", "#pragma once\n+ 3\n");
  write("source/b.h", "#pragma once\n+ 3\n");
  prime("enum { VALUE =\n#embed \"byte\"\n#include \"a.h\"\n#include \"b.h\"\n};");
  write("source/byte", "\6");
  CHECK(outcome() == "12 miss");
  fs::remove(*this / "source/b.h");
  fs::create_symlink("a.h", *this / "source/b.h");
  CHECK(outcome() == "9 miss");
}

TEST_CASE_METHOD(Cached, "the cache heeds options, the environment and texts in place of files") {
  prime("#if defined(EXTRA) || __has_include(<extra.h>)\n#define VALUE 12\n#else\n#include <value.h>\n#endif");
  request.texts[fs::canonical(*this / "second/value.h")] = "#define VALUE 13\n";
  CHECK(outcome() == "13 miss");
  CHECK(outcome() == "13 hit");
  request.texts.begin()->second = "#define VALUE 14\n";
  CHECK(outcome() == "14 miss");
  request.texts.clear();
  request.defines = {"EXTRA"};
  CHECK(outcome() == "12 miss");
  request.defines.clear();
  write("third/extra.h", "");
  CHECK(outcome() == "11 hit");
  set("CPATH", *this / "third");
  CHECK(outcome() == "12 miss");
}

TEST_CASE_METHOD(Cached, "what reads the clock is not cached") {
  begin_with("#define VALUE sizeof " + GENERATE(as<std::string>(), "__DATE__", "__TIME__", "__TIMESTAMP__"));
  outcome();
  CHECK_THAT(outcome(), Catch::EndsWith("miss"));
}

TEST_CASE_METHOD(Cached, "the cache tells one clang from another, and does not trust a wrapper") {
  prime();
  const fs::path clang = fs::canonical(frontend::find_clang(budget));
  set("GPUBMC_CLANG", write("wrapper", "#!/bin/sh\nexec '" + clang.string() + "' \"$@\"\n"));
  fs::permissions(*this / "wrapper", fs::perms::owner_all);
  CHECK(outcome() == "11 miss");
  CHECK(outcome() == "11 miss");
  fs::copy_file(clang, *this / "clang");
  set("GPUBMC_CLANG", *this / "clang");
  fs::last_write_time(*this / "clang", fs::last_write_time(clang));
  CHECK(outcome() == "11 miss");
  CHECK(outcome() == "11 hit");
  std::ofstream(*this / "clang", std::ios::app) << "an upgrade";
  CHECK(outcome() == "11 miss");
}

TEST_CASE_METHOD(Cached, "a damaged entry is a miss, and is replaced") {
  prime();
  const fs::path entry = entries().at(0);
  const auto size = static_cast<std::streamoff>(fs::file_size(entry));
  for (const std::streamoff kept : {std::streamoff{0}, size / 2}) {
    fs::resize_file(entry, kept);
    CHECK(outcome() == "11 miss");
  }
  std::fstream(entry, std::ios::in | std::ios::out).seekp(size / 2) << "damage";
  CHECK(outcome() == "11 miss");
  CHECK(outcome() == "11 hit");
}

TEST_CASE_METHOD(Cached, "the cache can be switched off, and needs no folder that it can write") {
  prime();
  request.skips_cache = true;
  CHECK(outcome() == "11 miss");
  request.skips_cache = false;
  set("GPUBMC_NO_CACHE", "1");
  CHECK(outcome() == "11 miss");
  set("GPUBMC_NO_CACHE", "0");
  set("GPUBMC_CACHE_DIR", write("file", "") + "/cache");
  CHECK(outcome() == "11 miss");
  set("GPUBMC_CACHE_MB", "lots");
  CHECK_THAT(refusal(), Catch::StartsWith("GPUBMC_CACHE_MB: expected a whole number"));
}

TEST_CASE_METHOD(Cached, "the cache keeps to its size, and removes only its own files") {
  set("GPUBMC_CACHE_MB", "1");
  for (const char digit : std::string("0123456789abcdef")) {
    write(std::string("cache/") + digit + "/" + std::string(40, digit) + ".killed", std::string(64 << 10, ' '));
    write(std::string("cache/") + digit + "/notes", std::string(64 << 10, ' '));
  }
  prime();
  const std::vector<fs::path> left = entries();
  CHECK(std::ranges::count(left, ".killed", &fs::path::extension) == 15);
  CHECK(std::ranges::count(left, "notes", &fs::path::filename) == 16);
}

TEST_CASE_METHOD(Cached, "checks that run at once share the cache") {
  begin_with("#include \"value.h\"");
  {
    std::vector<std::jthread> checks;
    while (checks.size() < 4) {
      checks.emplace_back([&] {
        Context own{{}, budget, {}};
        frontend::load(request, own);
      });
    }
  }
  CHECK(outcome() == "11 hit");
  CHECK(entries().size() == 1);
}

TEST_CASE_METHOD(Cached, "failed runs and their recovery are cached, until the missing header appears") {
  add("kernel.cu", "#include <nccl.h>\n__global__ void k(int* p) { *p = 1; }\nvoid run(ncclComm_t) {}\n");
  const std::vector<std::string> assumptions = load().assumptions;
  context.stats = {};
  CHECK(load().assumptions == assumptions);
  CHECK(context.stats.counts["compile cache hits"] > 2);
  CHECK(context.stats.counts["compile cache misses"] == 0);
  write("first/nccl.h", "#error found\n");
  CHECK_THAT(refusal(), Catch::Contains("found"));
}
