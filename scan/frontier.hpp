// The branches of the host code that a search has yet to reverse, in the order in which it should.
#pragma once

#include <array>
#include <deque>
#include <memory>

#include "scan/constraints.hpp"

namespace gpubmc::scan {

class Frontier {
 public:
  // The later kinds are the more numerous, and the less likely to lead to another launch.
  enum class Kind : uint8_t { Code, Entry, Iteration };
  struct Reversal {
    Kind kind = Kind::Code;
    Assignment assignment;
    std::shared_ptr<const Trace> trace;
    size_t branch = 0;
  };

  // Takes in those branches of the run whose other way is new.
  void add(const Assignment& assignment, const std::shared_ptr<const Trace>& trace);
  std::optional<Reversal> take();

 private:
  std::set<std::pair<uint64_t, bool>> ways_;                   // by site
  std::set<std::tuple<uint64_t, unsigned, bool>> iterations_;  // by site, and by how often the run has met it before
  std::array<std::deque<Reversal>, 3> open_;                   // by kind
};

}  // namespace gpubmc::scan
