// The order that the unroller is sure of: program order, and the barriers, launches and joins that every path takes.
// Time ticks at each of those. An access is stamped with its thread and time, and many stamps fold into one summary,
// so that "did all of them happen before me?" costs the same for one earlier access as for 65,536.
#pragma once

#include <array>
#include <vector>

#include "core/ir/orders_and_scopes.hpp"
#include "core/support/ids.hpp"

namespace gpubmc::encoder {

// A grid or a host thread, numbered in the order started.
enum class AgentId : uint32_t {};

using Time = uint32_t;
using PhaseStart = std::array<Time, 2>;  // by Space: all accesses before this time happen before now

// Where the thread that is being unrolled stands.
struct Viewpoint {
  AgentId agent{};
  uint32_t thread = 0;
  uint32_t warp = 0;  // its first thread
  uint32_t warp_size = 1;
  uint32_t block = 0;  // its first thread
  uint32_t block_size = 1;
  const PhaseStart* warp_phase = nullptr;
  const PhaseStart* block_phase = nullptr;
  const std::vector<Time>* known = nullptr;  // by agent: its accesses before this time happen before now
};

// Some accesses: the latest time of any, one of their threads, and how far from it the others are.
struct Users {
  enum class Spread : uint8_t { Thread, Warp, Block, Agent, Several };
  Time time = 0;        // 0: there are none
  uint32_t thread = 0;  // Several: which of Phases' lists
  uint32_t agent : 24 = 0;
  Spread spread : 8 = Spread::Thread;
};

class Phases {
 public:
  Time now() const { return now_; }
  Time tick() { return ++now_; }

  // In each of `spaces`.
  bool all_before(const Users& users, const Viewpoint& me, Spaces spaces) const {
    if (users.time == 0 || (users.spread == Users::Spread::Thread && users.thread == me.thread)) return true;
    if (users.spread == Users::Spread::Several) return list_before(users, me, spaces);
    if (users.agent != index(me.agent)) return users.agent < me.known->size() && users.time < (*me.known)[users.agent];
    const Users::Spread reach = std::max<Users::Spread>(users.spread, distance(users, me));
    return (reach <= Users::Spread::Block && users.time < earliest(*me.block_phase, spaces)) ||
           (reach <= Users::Spread::Warp && users.time < earliest(*me.warp_phase, spaces));
  }

  // Those that happen before the new one are forgotten: whatever follows it follows them.
  void add(Users& users, const Viewpoint& me, Spaces spaces) {
    if (all_before(users, me, spaces)) {
      users = stamp(me);
    } else if (users.spread != Users::Spread::Several && users.agent == index(me.agent)) {
      widen(users, me);
    } else {
      add_to_list(users, me);
    }
  }

 private:
  static Time earliest(const PhaseStart& start, Spaces spaces) {
    return spaces == Spaces::All ? std::min(start[0], start[1]) : start[spaces == Spaces::Shared ? 1 : 0];
  }
  static Users::Spread distance(const Users& users, const Viewpoint& me) {
    if (users.thread == me.thread) return Users::Spread::Thread;
    if (users.thread - me.warp < me.warp_size) return Users::Spread::Warp;
    return users.thread - me.block < me.block_size ? Users::Spread::Block : Users::Spread::Agent;
  }
  Users stamp(const Viewpoint& me) const { return {now_, me.thread, index(me.agent), Users::Spread::Thread}; }
  void widen(Users& users, const Viewpoint& me) const {
    users.spread = std::max<Users::Spread>(users.spread, distance(users, me));
    users.time = now_;
  }
  bool list_before(const Users& users, const Viewpoint& me, Spaces spaces) const;
  void add_to_list(Users& users, const Viewpoint& me);

  Time now_ = 1;
  std::vector<std::vector<Users>> lists_;  // one entry for each agent. Copies of a summary share it, so it only grows
};

}  // namespace gpubmc::encoder
