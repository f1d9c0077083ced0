// Exit handlers and destructors run last to first, and the library's own synchronisation holds.
// gpubmc: -DDO= => assertion "`order != 123`"
// gpubmc: -DDO=exit(0) => assertion "`order != 123`"
// gpubmc: -DDO=lock_twice();_Exit(0) => verified
// gpubmc: -DDO=share();_Exit(0) --engine dpor => verified
// gpubmc: -DDO=print_freed() => invalid-access "after it is freed"
#include <cassert>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <mutex>
#include <thread>

int order;

struct Global {
  ~Global() { order = order * 10 + 2; }
} global;

__attribute__((destructor)) void last() {
  order = order * 10 + 3;
  assert(order != 123);
}

void lock_twice() {
  std::recursive_mutex mutex;
  int count = 0;
  const auto add = [&] {
    const std::lock_guard outer(mutex);
    mutex.lock();
    mutex.unlock();
    ++count;
  };
  std::thread other(add);
  add();
  other.join();
}

// Either thread may destroy the object, by a virtual call that the SMT engine tries on every function.
void share() {
  std::recursive_mutex mutex;
  auto count = std::make_shared<int>(0);
  const auto add = [&mutex](std::shared_ptr<int> own) {
    const std::lock_guard outer(mutex);
    mutex.lock();
    mutex.unlock();
    ++*own;
  };
  std::thread other(add, count);
  add(std::move(count));
  other.join();
}

void print_freed() {
  const char* text = std::make_unique<char>().get();
  std::cout << 1 << text << std::endl;
}

int main() {
  std::atexit([] { order = 1; });
  DO;
}
