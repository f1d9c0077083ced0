#include "cli/process/wire.hpp"

#include <mutex>
#include <set>

namespace gpubmc::cli::wire {

std::string_view take(std::string_view& bytes, size_t count) {
  if (count > bytes.size()) throw Damaged();
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

size_t take_size(std::string_view& bytes) {
  size_t size = 0;
  read(bytes, size);
  return size;
}

std::string_view lasting(std::string_view text) {
  static std::mutex mutex;
  static std::set<std::string> texts;
  const std::lock_guard lock(mutex);
  return *texts.emplace(text).first;
}

}  // namespace gpubmc::cli::wire
