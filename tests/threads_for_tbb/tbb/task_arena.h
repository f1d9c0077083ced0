// See task_group.h.
#pragma once

namespace tbb {

struct task_arena {
  explicit task_arena(int /*threads*/) {}

  template <class Task>
  void execute(const Task& task) {
    task();
  }
};

}  // namespace tbb
