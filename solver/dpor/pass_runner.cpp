#include "solver/dpor/pass_runner.hpp"

#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <utility>

#include "solver/dpor/explorer.hpp"

namespace gpubmc::dpor {
namespace {

// A unit of work takes time linear in the graph at worst, so the budget is polled more often as that grows.
constexpr uint64_t kMostWorkPerPoll = 1024;
constexpr uint64_t kLeastWorkPerPoll = 16;
constexpr size_t kSmallGraphBytes = size_t{8} << 20;

class PassRunner {
 public:
  PassRunner(Setup setup, Findings& findings, PassStats& stats, Sampler* sampler)
      : budget_(setup.budget), setup_(std::move(setup)), findings_(findings), stats_(stats), sampler_(sampler) {
    setup_.budget = &budget_;
  }

  void run() {
    Explorer root(setup_, findings_);
    if (setup_.options.jobs <= 1) {
      explore(root, nullptr);
    } else {
      tbb::task_arena arena(std::min(static_cast<int>(setup_.options.jobs), tbb::info::default_concurrency()));
      tbb::task_group tasks;
      arena.execute([&] { tasks.run_and_wait([&] { explore(root, &tasks); }); });
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void explore(Explorer& explorer, tbb::task_group* tasks) {
    std::exception_ptr failure;
    bool stops = true;
    try {
      stops = !exhaust(explorer, tasks);
    } catch (...) {
      failure = std::current_exception();
    }
    --busy_;
    const std::scoped_lock lock(mutex_);
    stats_.add(explorer.stats());
    // Only the first task to stop keeps its exception: the later ones throw because it cancelled them.
    if (stops && !std::exchange(stopped_, true)) {
      failure_ = failure;
      budget_.cancel();
    }
  }

  // False if the whole pass should stop.
  bool exhaust(Explorer& explorer, tbb::task_group* tasks) {
    uint64_t split_at = 0;
    for (;;) {
      budget_.check();
      const size_t bytes = explorer.bytes();
      if (bytes > setup_.tuning.max_bytes) throw GraphTooLarge();
      const uint64_t work_per_split = bytes / setup_.tuning.bytes_per_work + 1;
      if (tasks != nullptr && busy_ < setup_.options.jobs && explorer.work() >= split_at + work_per_split) {
        split_at = explorer.work();
        split(explorer, *tasks);
      }
      const uint64_t slice = std::min(work_per_split, bytes > kSmallGraphBytes ? kLeastWorkPerPoll : kMostWorkPerPoll);
      const uint64_t executions = explorer.executions();
      if (!explorer.run(slice)) return !explorer.is_done();
      budget_.progress().executions += explorer.executions() - executions;
      if (sampler_ != nullptr && !sampler_->keep_up(slice, explorer.events(), budget_)) return false;
      work_ += slice;
      if (work_ > setup_.pass.max_work) return false;
      if (work_ > setup_.tuning.max_work) throw LimitReached("the program has too many executions");
      if (explorer.cannot_verify()) bug_search_work_ += slice;
      if (bug_search_work_ > setup_.tuning.bug_search_work) throw BugSearchEnded();
    }
  }

  void split(Explorer& explorer, tbb::task_group& tasks) {
    std::optional<Explorer> half = explorer.split();
    if (!half) return;
    ++busy_;
    tasks.run([this, &tasks, other = std::make_shared<Explorer>(std::move(*half))] { explore(*other, &tasks); });
  }

  Budget budget_;
  Setup setup_;
  Findings& findings_;
  PassStats& stats_;
  Sampler* sampler_;
  std::atomic<unsigned> busy_ = 1;
  std::atomic<uint64_t> work_ = 0;
  std::atomic<uint64_t> bug_search_work_ = 0;
  std::mutex mutex_;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void run_pass(Setup setup, Findings& findings, PassStats& stats, Sampler* sampler) {
  PassRunner(std::move(setup), findings, stats, sampler).run();
}

}  // namespace gpubmc::dpor
