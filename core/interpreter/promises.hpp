// Gives reads the sources that a witness names. A read of a write that is still to come takes its value on trust: that
// is a promise, which the write keeps by storing just that value at that address.
#pragma once

#include "core/interpreter/replay.hpp"

namespace gpubmc {

class Promises {
 public:
  explicit Promises(Execution& execution) : execution_(execution) {}

  // `read` comes with the initial value, and is about to become the event `id`.
  void read(Event& read, EventId id, const Witness::Reading& reading);
  void write(const Moment& moment, EventId id);
  bool are_kept() const { return is_sound_ && open_.empty(); }

 private:
  struct Promise {
    EventId read{};
    unsigned byte = 0;
  };

  std::optional<uint8_t> supplied(EventId write, const Event& read, unsigned byte) const;

  Execution& execution_;
  std::unordered_map<Moment, EventId, MomentHash> writes_;
  std::unordered_multimap<Moment, Promise, MomentHash> open_;
  bool is_sound_ = true;
};

}  // namespace gpubmc
