#include "core/interpreter/promises.hpp"

namespace gpubmc {

// None if the write does not cover that byte of the read.
std::optional<uint8_t> Promises::supplied(EventId write, const Event& read, unsigned byte) const {
  const Event& source = execution_[write];
  const uint64_t within = static_cast<uint64_t>(read.offset) + byte - static_cast<uint64_t>(source.offset);
  if (source.object != read.object || within >= source.size) return std::nullopt;
  return static_cast<uint8_t>(source.value >> 8 * within);
}

void Promises::read(Event& read, EventId id, const Witness::Reading& reading) {
  for (unsigned byte = 0; byte < read.size; ++byte) {
    const std::optional<Moment>& source = reading.sources[byte];
    if (!source) continue;
    auto value = static_cast<uint8_t>(reading.value >> 8 * byte);
    if (const auto made = writes_.find(*source); made == writes_.end()) {
      open_.emplace(*source, Promise{id, byte});
    } else if (const std::optional<uint8_t> real = supplied(made->second, read, byte)) {
      read.sources[byte] = made->second;
      value = *real;
    } else {
      is_sound_ = false;
    }
    read.value = (read.value & ~(uint64_t{0xff} << 8 * byte)) | uint64_t{value} << 8 * byte;
  }
}

void Promises::write(const Moment& moment, EventId id) {
  writes_.emplace(moment, id);
  for (auto [entry, end] = open_.equal_range(moment); entry != end; ++entry) {
    const auto [reader, byte] = entry->second;
    Event& read = execution_.events[index(reader)];
    if (supplied(id, read, byte) == static_cast<uint8_t>(read.value >> 8 * byte)) {
      read.sources[byte] = id;
    } else {
      is_sound_ = false;
    }
  }
  open_.erase(moment);
}

}  // namespace gpubmc
