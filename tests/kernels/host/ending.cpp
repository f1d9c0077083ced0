// Exit handlers and destructors run last to first, and the library's own synchronisation holds.
// gpubmc: -DDO= => assertion "`order != 123`"
// gpubmc: -DDO=exit(0) => assertion "`order != 123`"
// gpubmc: -DDO=share();_Exit(0) => verified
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
