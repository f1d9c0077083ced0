// Verified kernels are weakened at random and repaired. Exhaustive search over the same edits, which knows nothing of
// counterexamples or MaxSAT, must find no cheaper repair. Then what the patches in cases/ cannot show: files on disk.
#include <sys/resource.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <random>

#include "cli/commands/patch_files.hpp"
#include "repair/collector.hpp"
#include "tests/folder.hpp"

namespace gpubmc::repair {
namespace {

namespace fs = std::filesystem;

using test::Folder;

struct Kernel {
  std::string_view name;
  uint32_t blocks;
  uint32_t threads;
  std::string_view text;  // with @verified~weaker@ wherever it can be weakened
};

constexpr std::array kKernels{
    Kernel{"lock.cu", 2, 1, R"(
__device__ int held, sum;
__global__ void add() {
  while (atomicCAS@~_block@(&held, 0, 1)) {}
  @__threadfence();~@
  ++sum;
  __threadfence@~_block@();
  atomicExch@~_block@(&held, 0);
}
)"},
    Kernel{"last.cu", 2, 2, R"(
__device__ int parts[4], done, sum;
__global__ void gather() {
  parts[2 * blockIdx.x + threadIdx.x] = 1;
  @__syncthreads();~@
  if (threadIdx.x == 0) {
    @__threadfence();~@
    if (atomicAdd@~_block@(&done, 1) == 1) {
      __threadfence@~_block@();
      sum = parts[1] + parts[3];
    }
  }
}
)"},
    Kernel{"relay.cl", 3, 1, R"(
global atomic_int flags[2];
global int baton;
kernel void relay() {
  size_t me = get_global_id(0);
  if (me > 0)
    while (!atomic_load_explicit(&flags[me - 1], memory_order_@acquire~relaxed@, memory_scope_@device~work_group@)) {}
  ++baton;
  if (me < 2) atomic_store_explicit(&flags[me], 1, memory_order_@release~relaxed@, memory_scope_@device~work_group@);
}
)"},
    Kernel{"dekker.cl", 2, 1, R"(
global atomic_int wants[2];
global int inside;
kernel void enter() {
  size_t me = get_global_id(0);
  atomic_store_explicit(&wants[me], 1, memory_order_@seq_cst~release@, memory_scope_@device~work_group@);
  if (!atomic_load_explicit(&wants[1 - me], memory_order_@seq_cst~relaxed@, memory_scope_device)) ++inside;
}
)"},
    Kernel{"scan.cl", 1, 4, R"(
global int out[4];
kernel void scan() {
  local int cells[4];
  size_t me = get_local_id(0);
  cells[me] = 1;
  for (int step = 1; step < 4; step *= 2) {
    @barrier(CLK_LOCAL_MEM_FENCE);~@
    int left = me >= step ? cells[me - step] : 0;
    barrier(CLK_@LOCAL~GLOBAL@_MEM_FENCE);
    if (me >= step) {
      cells[me] += left;
      @~barrier(CLK_LOCAL_MEM_FENCE);@
    }
  }
  out[me] = cells[me];
}
)"},
};

// Bit k of `weakenings` takes the weaker text at the k-th place.
std::string weakened(std::string_view text, unsigned weakenings) {
  std::string result;
  for (size_t open = 0; (open = text.find('@')) != kNowhere; weakenings >>= 1) {
    const size_t middle = text.find('~', open);
    const size_t close = text.find('@', middle);
    result.append(text.substr(0, open));
    result.append(weakenings & 1 ? text.substr(middle + 1, close - middle - 1)
                                 : text.substr(open + 1, middle - open - 1));
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

Task task_for(const Kernel& kernel, const std::string& file, Goal goal) {
  return {.goal = goal,
          .request = {.files = {file}, .grid = Dim3{{kernel.blocks, 1, 1}}, .block = Dim3{{kernel.threads, 1, 1}}},
          .engine = solver::Engine::Dpor};
}

using Cost = std::pair<size_t, unsigned>;  // edits, then weight

class Exhaustive {
 public:
  Exhaustive(const Task& task, const Code& code, Context& context)
      : context_(context),
        sources_(task.request, code),
        candidates_(collect_edit_sites(task, sources_, code, context, notes_)) {}

  // How many assignments that cost at most `limit` verify, by their cost.
  std::map<Cost, size_t> repairs(Cost limit) {
    Assignment assignment = candidates_.unchanged();
    extend(assignment, 0, {}, limit);
    return found_;
  }

  // Whether any one edit site can take a weaker setting.
  bool can_weaken() {
    for (size_t edit_site = 0; edit_site < candidates_.edit_sites.size(); ++edit_site) {
      Assignment assignment = candidates_.unchanged();
      for (assignment[edit_site] = 0; assignment[edit_site] < candidates_.edit_sites[edit_site].current;
           ++assignment[edit_site]) {
        if (verifies(assignment)) return true;
      }
    }
    return false;
  }

 private:
  bool verifies(const Assignment& assignment) {
    return solver::check(candidates_.code_under(assignment), context_, solver::Engine::Dpor).verdict ==
           Verdict::Verified;
  }

  void extend(Assignment& assignment, size_t first, Cost cost, Cost limit) {
    if (verifies(assignment)) ++found_[cost];
    for (size_t at = first; at < assignment.size(); ++at) {
      const EditSite& edit_site = candidates_.edit_sites[at];
      for (assignment[at] = 0; assignment[at] < edit_site.settings.size(); ++assignment[at]) {
        const Cost more{cost.first + edit_site.origins.size(), cost.second + edit_site.settings[assignment[at]].weight};
        if (assignment[at] != edit_site.current && more <= limit) extend(assignment, at + 1, more, limit);
      }
      assignment[at] = edit_site.current;
    }
  }

  Context& context_;
  std::vector<std::string> notes_;
  Sources sources_;
  Candidates candidates_;
  std::map<Cost, size_t> found_;
};

TEST_CASE("a weakened kernel gets the repair that exhaustive search finds cheapest") {
  constexpr size_t kLargestExhaustive = 2;
  const Folder folder;
  const Budget budget;
  std::mt19937 random(5);
  for (const Kernel& kernel : kKernels) {
    const auto places = static_cast<unsigned>(std::ranges::count(kernel.text, '~'));
    for (const int count : {1, 2, 2, 3}) {
      unsigned weakenings = 0;
      while (std::popcount(weakenings) < count) weakenings |= 1U << random() % places;
      const std::string text = weakened(kernel.text, weakenings);
      INFO(text);
      Task task = task_for(kernel, folder.write(std::string(kernel.name), text), Goal::Repair);
      task.excluded.set(static_cast<size_t>(EditKind::Atomic));
      Context context{{}, budget, {}};
      const Outcome outcome = run(task, context);
      INFO(outcome.reason);
      REQUIRE(outcome.status == Status::Repaired);
      CHECK(outcome.optimal);
      const Patch& patch = outcome.patches.at(0);
      INFO(patch.diff);
      CHECK(patch.edits.size() <= static_cast<size_t>(count));
      for (const Edit& edit : patch.edits) CHECK(edit.reason.starts_with("without it there is "));
      if (patch.edits.size() > kLargestExhaustive) continue;
      const Cost cost{patch.edits.size(), patch.weight};
      const std::map<Cost, size_t> repairs = Exhaustive(task, outcome.code, context).repairs(cost);
      REQUIRE(repairs.size() == 1);
      CHECK(repairs.begin()->first == cost);
    }
  }
}

TEST_CASE("a relaxed kernel can be weakened no further") {
  const Folder folder;
  const Budget budget;
  size_t relaxed = 0;
  for (const Kernel& kernel : kKernels) {
    // In one block, the device's scope is more than they need.
    Task task = task_for(kernel, folder.write(std::string(kernel.name), weakened(kernel.text, 0)), Goal::Relax);
    if (kernel.threads == 1) std::swap(task.request.grid, task.request.block);
    Context context{{}, budget, {}};
    const Outcome outcome = run(task, context);
    INFO(kernel.name << ": " << outcome.reason);
    CHECK(outcome.optimal);
    CHECK(Exhaustive(task, outcome.code, context).can_weaken() == (outcome.status == Status::Relaxed));
    if (outcome.status != Status::Relaxed) continue;
    ++relaxed;
    folder.write(std::string(kernel.name), outcome.patches.at(0).files.at(0).patched);
    CHECK_FALSE(Exhaustive(task, frontend::load(task.request, context), context).can_weaken());
  }
  CHECK(relaxed >= 2);
}

TEST_CASE("a diff marks a last line without an end, and quotes an odd name") {
  const Text text("a\nb");
  const std::vector<TextEdit> edits{{0, 2, 3, 0, "c"}};
  CHECK(unified_diff("x\"\n.cu", text, edits) ==
        "--- \"a/x\\\"\\012.cu\"\n+++ \"b/x\\\"\\012.cu\"\n@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n"
        "+c\n\\ No newline at end of file\n");
}

TEST_CASE("patching in place keeps every original, the mode and a link") {
  const Folder folder;
  const std::string file = folder.write("k.cu", "first");
  fs::permissions(file, fs::perms::owner_all);
  fs::create_symlink(file, folder / "link.cu");
  cli::write_in_place({{file, "first", "second"}});
  cli::write_output({{file, "second", "third"}}, folder / "link.cu");
  CHECK(folder.read("k.cu") == "third");
  CHECK(folder.read("k.cu.orig") == "first");
  CHECK(folder.read("k.cu.orig.1") == "second");
  CHECK(fs::status(file).permissions() == fs::perms::owner_all);
  cli::write_in_place({{folder / "link.cu", "third", "fourth"}});
  CHECK(fs::is_symlink(folder / "link.cu"));
  CHECK(folder.read("k.cu") == "fourth");

  CHECK_THROWS_WITH(cli::write_in_place({{file, "stale", "lost"}}), Catch::Contains("has changed since it was read"));
  CHECK(folder.read("k.cu") == "fourth");
}

TEST_CASE("a disk that fills up leaves the source whole, and no part of a file") {
  const Folder folder;
  const std::string file = folder.write("k.cu", "short");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{8, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  std::string error;
  setrlimit(RLIMIT_FSIZE, &tight);
  try {
    cli::write_in_place({{file, "short", "longer than the room"}});
  } catch (const InputError& full) {
    error = full.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK_THAT(error, Catch::Contains("cannot write") && Catch::Contains("k.cu"));
  CHECK(folder.read("k.cu") == "short");
  CHECK_FALSE(fs::exists(file + ".part"));
}

TEST_CASE("--output takes several files only as a folder") {
  const Folder folder;
  const std::vector<PatchedFile> files{{"a.cu", "", "one"}, {"lib/b.cuh", "", "two"}};
  CHECK_THROWS_WITH(cli::write_output(files, folder / "out.cu"), Catch::Contains("give --output a folder"));
  CHECK_THROWS_WITH(cli::write_output({files[0]}, folder / "no/out.cu"), Catch::Contains("No such file"));
  cli::write_output(files, folder / "");
  CHECK(folder.read("a.cu") == "one");
  CHECK(folder.read("b.cuh") == "two");
}

}  // namespace
}  // namespace gpubmc::repair
