// Random locks, counters, tickets and retry loops, each correct but for its slips.
#pragma once

#include "tests/fuzz/parts.hpp"

namespace gpubmc::fuzz {

class Protocols : protected Parts {
 protected:
  explicit Protocols(uint64_t seed) : Parts(seed) {}

  Statements synchronising(Statement access, Order order);
  Statement own_input(unsigned reg);
  void lock();
  void counters();
  void retry();
  void packed_ticket_lock();
  void counting_lock();
  void blocks_in_turn();

  bool wants_input_ = false;

 private:
  Statements critical_section(Expression cell = constant(0));
  void ticket_lock(const Statement& take, unsigned step);
  void wait_for_all(const Statement& add, unsigned total, const Statements& then);
  void act_if_last(unsigned ticket, Statements then);
};

}  // namespace gpubmc::fuzz
