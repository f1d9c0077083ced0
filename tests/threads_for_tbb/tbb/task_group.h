// The thread sanitizer cannot see how the installed oneTBB, which is not instrumented, hands tasks over. Suppressing
// its false reports would hide every race inside a task, so that build runs each task on a plain thread instead.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

namespace tbb {

class task_group {
 public:
  template <class Task>
  void run(Task task) {
    const std::scoped_lock lock(mutex_);
    ++running_;
    std::thread([this, own = std::make_unique<Task>(std::move(task))]() mutable {
      (*own)();
      own.reset();
      const std::scoped_lock ending(mutex_);
      --running_;
      changed_.notify_all();
    }).detach();
  }

  template <class Task>
  void run_and_wait(const Task& task) {
    task();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return running_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t running_ = 0;
};

}  // namespace tbb
