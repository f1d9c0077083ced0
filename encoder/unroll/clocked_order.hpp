// The static order of the reduction `pipelines`, in vector clocks. It has all that barrier_intervals.hpp has, and also
// the edges of agents and split barriers, `xb`, and what proxy fences have covered. Like that order, it holds only
// edges that every execution has in which the later event occurs.
//
// A component is a thread, a queue of agents, an agent that signals, or a fact such as "this launch has been joined".
#pragma once

#include <deque>
#include <memory>

#include "core/model/knowledge.hpp"
#include "core/model/proxies.hpp"
#include "encoder/terms/guarded_graph.hpp"
#include "encoder/terms/term.hpp"

namespace gpubmc::encoder {

using Component = uint32_t;

// An event, or a run of them between two that pass knowledge on. The default is none.
struct Stamp {
  Component component = 0;
  uint32_t time = 0;

  bool is_in(const VectorClock& clock) const { return clock[component] >= time; }
  auto operator<=>(const Stamp&) const = default;
};

// A lane as it arrives to issue an agent of its warp.
struct Lane {
  Knowledge knows;
  Stamp arrival;
};

// Where a thread or an agent stands in the order.
struct Standing {
  Knowledge knows;
  Stamp now;
  Component own = 0;     // all of its events so far precede. For an agent that is the issuer, and for a warp's none
  Component launch = 0;  // known once the launch has been joined
  // Of an agent.
  Stamp reads;                 // if a wait can cover them alone
  Stamp by_any_lane;           // of such accesses
  std::vector<Lane> lanes;     // of a warp's agent
  Knowledge followed;          // all that it passes on in `hb`, besides itself
  mutable Stamp last_ordered;  // for every lane, which is slow to ask again
};

// An access as the order sees it.
struct OrderedAccess {
  const Standing& standing;
  Accessor accessor;
  Space space = Space::Global;
  bool by_any_lane = false;
  bool synchronises = false;  // it would order the other space too, so that must be ordered already
  bool updates = false;
};

class ClockedOrder {
 public:
  explicit ClockedOrder(bool is_strict, Concessions& concessions) : is_strict_(is_strict), concessions_(concessions) {}

  // For a fact, or for events that are never asked about.
  Component add_fact() { return add_actor(0, Path::Generic, {}); }
  Component add_actor(Component launch, Path path, const Place& place);
  // Of the accesses that any of these lanes may make.
  Component add_lanes(Component launch, const Place& place, const std::vector<Lane>& lanes);

  // Whether the earlier access has what proxies.hpp asks. `is_step` says that it is one of a split barrier.
  bool precedes(Stamp earlier, bool writes, bool is_step, const OrderedAccess& now) {
    const Actor& actor = actors_[earlier.component];
    if (actor.is_simple && now.accessor.path != Path::AsyncProxy && !now.by_any_lane && !now.synchronises &&
        (earlier.component == now.standing.own || earlier.is_in(now.standing.knows.hb(now.space))))
      return true;
    return precedes_slowly(earlier, {is_step ? Path::Generic : actor.path, writes, actor.place.block}, now);
  }
  bool is_of_launch(Stamp stamp, const Standing& standing) const {
    return actors_[stamp.component].launch == standing.launch;
  }

 private:
  struct Actor {
    Component launch = 0;
    Path path = Path::Generic;
    bool is_simple = true;  // else any lane may make its accesses
    uint32_t lanes = 0;     // in arrivals_
    Place place;
  };

  bool precedes_slowly(Stamp earlier, const Accessor& first, const OrderedAccess& now);
  bool has(Needed need, Stamp earlier, const OrderedAccess& now) const;

  bool is_strict_;
  Concessions& concessions_;
  std::vector<Actor> actors_{Actor{}};
  std::deque<std::vector<Stamp>> arrivals_;
};

// Adds the thread's events so far, and what it knows, to `into`. Its later events get a later time.
inline void publish(Standing& standing, Knowledge& into, Spaces spaces) {
  into.join(standing.knows, spaces, true);
  into.raise(standing.now.component, standing.now.time++, spaces, true);
}

}  // namespace gpubmc::encoder
