// The differential fuzzer. Program number N is the same in every run, so `--seed N --count 1` repeats a failure.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <mutex>
#include <thread>

#include "core/ir/print.hpp"
#include "tests/fuzz/compare.hpp"
#include "tests/fuzz/ptx.hpp"
#include "tests/fuzz/regular.hpp"
#include "tests/fuzz/shrink.hpp"

namespace gpubmc::fuzz {
namespace {

constexpr uint64_t kScriptEvery = 4;  // of the seeds

struct Campaign {
  uint64_t seed = 1;
  uint64_t count = 1000;
  unsigned jobs = 1;
  unsigned max_failures = 1;
  bool prints = false;
  bool only_scripts = false;
  bool only_regular = false;
  bool only_ptx = false;
  Settings settings;

  std::atomic<uint64_t> begun = 0;
  std::atomic<unsigned> failures = 0;
  std::mutex mutex;
  Counts counts;
};

template <class Generated>
std::string report(const Generated& program, uint64_t seed, Mismatch mismatch, const Settings& settings) {
  const Generated small = mismatch.is_slow ? program : shrink(program, [&](const Generated& candidate) {
    Counts ignored;
    const std::optional<Mismatch> again = compare(candidate, seed, settings, ignored);
    if (!again || again->check != mismatch.check) return false;
    mismatch = *again;
    return true;
  });
  return fmt::format("FAILED seed {}: {}\n{}\n{}\n", seed, mismatch.check, mismatch.detail, print(small));
}

template <class Generated>
void check(const Generated& program, uint64_t seed, Campaign& campaign, Counts& counts) {
  if (const std::optional<Mismatch> mismatch = compare(program, seed, campaign.settings, counts)) {
    ++campaign.failures;
    fmt::print("{}", report(program, seed, *mismatch, campaign.settings));
    std::fflush(stdout);
  }
}

void check_regular(uint64_t seed, Campaign& campaign, Counts& counts) {
  const Regular program = generate_regular(seed);
  if (campaign.prints) fmt::print(stderr, "// seed {}\n{}\n", seed, to_text(program.code));
  if (const std::optional<Mismatch> mismatch = compare(program, seed, counts)) {
    ++campaign.failures;
    fmt::print("FAILED seed {}: {}\n{}\n", seed, mismatch->check, mismatch->detail);
    std::fflush(stdout);
  }
}

void work(Campaign& campaign) {
  Counts counts;
  while (campaign.failures < campaign.max_failures) {
    const uint64_t number = campaign.begun++;
    if (number >= campaign.count) break;
    const uint64_t seed = campaign.seed + number;
    ++counts["programs"];
    if (campaign.only_regular) {
      check_regular(seed, campaign, counts);
    } else if (campaign.only_ptx) {
      const PtxProgram program = generate_ptx(seed);
      if (campaign.prints) fmt::print(stderr, "// seed {}\n{}\n", seed, print(program));
      check(program, seed, campaign, counts);
    } else if (campaign.only_scripts || seed % kScriptEvery == 0) {
      const Script script = generate_script(seed);
      if (campaign.prints) fmt::print(stderr, "// seed {}\n{}\n{}\n", seed, print(script), to_text(lower(script).code));
      check(script, seed, campaign, counts);
    } else {
      const Program program = generate(seed);
      if (campaign.prints) fmt::print(stderr, "// seed {}\n{}\n", seed, print(program));
      check(program, seed, campaign, counts);
    }
  }
  const std::scoped_lock lock(campaign.mutex);
  for (const auto& [name, count] : counts) campaign.counts[name] += count;
}

int run(int argc, char** argv) {
  Campaign campaign;
  CLI::App app("Compares SMT, DPOR and brute force on generated programs, and shrinks those on which they differ.");
  app.option_defaults()->always_capture_default();
  app.add_option("--seed", campaign.seed, "The number of the first program");
  app.add_option("--count", campaign.count, "How many programs");
  app.add_option("-j,--jobs", campaign.jobs, "How many at a time")->check(CLI::Range(1, 1024));
  app.add_option("--max-failures", campaign.max_failures, "Stop after so many")->check(CLI::PositiveNumber);
  app.add_option("--source-every", campaign.settings.source_every, "Compile one in so many CUDA programs; 0 for none");
  app.add_option("--effort", campaign.settings.effort, "Graphs that brute force may try before DPOR stands in for it");
  app.add_flag("!--no-smt", campaign.settings.uses_smt, "Leave the SMT engine out");
  app.add_flag("--asynchronous", campaign.only_scripts, "Make every program asynchronous, not one in four");
  app.add_flag("--regular", campaign.only_regular, "Hold the summaries against SMT, on regular kernels");
  app.add_flag("--ptx", campaign.only_ptx, "Hold the engines under --model ptx against an enumeration of its axioms");
  app.add_flag("--print", campaign.prints, "Print each program before it runs");
  CLI11_PARSE(app, argc, argv);
  {
    std::vector<std::jthread> workers;
    workers.reserve(campaign.jobs);
    for (unsigned job = 0; job < campaign.jobs; ++job) workers.emplace_back([&] { work(campaign); });
  }
  for (const auto& [name, count] : campaign.counts) fmt::print("{:>9}  {}\n", count, name);
  fmt::print("{:>9}  failures\n", campaign.failures.load());
  return campaign.failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace gpubmc::fuzz

int main(int argc, char** argv) {
  try {
    return gpubmc::fuzz::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpubmc_fuzz: %s\n", error.what());
    return 2;
  }
}
