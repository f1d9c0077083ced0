// Part of the reduction `pipelines`: that the accesses which need a running block lie, in the clocked `xb`, between its
// start and one of its exits. See needs_running_block.
#pragma once

#include <map>

#include "encoder/unroll/clocked_order.hpp"

namespace gpubmc::encoder {

class BlockLifetime {
 public:
  // Known to each of the block's threads from the start.
  Component started = 0;

  // False if the access may come too early, or the block has finished.
  bool visit(const Standing& standing, Stamp stamp, Term guard);
  // A thread exits on some more paths, so that it has then exited on `paths`.
  void exit(uint32_t rank, const Standing& standing, Term paths);
  // False if a visit may come too late.
  bool finish(Terms& terms);

 private:
  struct Exit {
    Term paths;
    VectorClock xb;
  };

  bool is_finished_ = false;
  std::map<std::pair<Component, Term>, uint32_t> visits_;  // the latest time of each, by its guard
  std::pair<Stamp, Term> last_visit_;
  std::map<uint32_t, std::vector<Exit>> exits_;  // by rank
};

}  // namespace gpubmc::encoder
