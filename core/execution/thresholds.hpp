// The sizes at which an engine changes from one method to another. They decide how long a check takes, and never
// its verdict. The fuzzer shrinks them, so that its small programs reach the code that is meant for large ones.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpubmc {

struct Thresholds {
  // A read at a symbolic address is spelt out at once if it has at most so many cases, and otherwise deferred.
  uint32_t alternatives_per_read = 32;
  // Shadow memory marks each cell that an access may touch, up to so many, and otherwise the whole range.
  uint32_t marked_cells = 32;
  // After so many rounds that each found more contended bytes in an object, all of it counts as contended.
  uint32_t rounds_before_whole_object = 4;
  // After so many departures from one instance of a barrier, paths are held back to meet there and not released apart.
  uint32_t departures_before_holding = 6;
  // Classes of similar threads that are tested for symmetry.
  uint32_t symmetry_classes = 256;
  // The reads before an update of a counter that are searched for its phase.
  uint32_t polls_per_update = 4;
  // The reads before a write that are followed in search of a forced coherence order.
  uint32_t reads_per_write = 6;
  // The most writes to a location for which phases or a forced coherence order are sought.
  uint32_t followed_writes = 2048;
  // The most updates of a counter whose positions are compared pair by pair.
  uint32_t compared_positions = 32;
  // The most additions to a location whose values are compared pair by pair.
  uint32_t compared_additions = 128;
  // A location with at most so many accesses gets its cubic clauses at once.
  uint32_t small_location = 16;
  // One with at most so many gets the rest of them once it has needed a share.
  uint32_t completed_location = 64;
  // "At most one" is stated pair by pair up to so many literals, and otherwise by a sequential counter.
  uint32_t pairwise_literals = 5;
  // Acyclicity eliminates a vertex that needs at most so many new edges, and gives the others clocks.
  uint32_t shortcuts_per_vertex = 48 * 48;
  // Race queries that are built before the first is asked.
  uint32_t first_race_batch = 4096;
  // More goals than this are asked one by one, and not as one disjunction.
  uint32_t goals_asked_together = 8;
  // When the solver gives up proving the side condition of a lemma.
  uint32_t short_search_conflicts = 20'000;
  // So many clauses go to Z3 apart from new arithmetic, which spares them its preprocessing.
  uint32_t large_clause_batch = 1000;
  // The default engine summarises a program whose threads execute at least so many instructions.
  uint32_t least_summarised_work = 100'000;
  // A loop whose summary loses values is unrolled if that takes at most so many instructions.
  uint32_t unrolled_in_kernel = 4000;
  uint32_t unrolled_on_host = 100'000;
  // A finding of the summaries is replayed from the program's start for so many events, and then as an excerpt.
  uint32_t events_in_whole_replay = 100'000;
  // In a protocol, an unknown with at most so many values is given each of them.
  uint32_t values_tried_in_turn = 64;
  // A move of a protocol ends early after so many choices, so that the runs which they lead to can be merged.
  uint32_t forks_per_move = 8;
};

struct ThresholdInfo {
  std::string_view name;
  uint32_t Thresholds::* value = nullptr;
  uint32_t least = 0;
};

inline constexpr std::array kThresholds{
    ThresholdInfo{"alternatives_per_read", &Thresholds::alternatives_per_read},
    ThresholdInfo{"marked_cells", &Thresholds::marked_cells},
    ThresholdInfo{"rounds_before_whole_object", &Thresholds::rounds_before_whole_object, 1},
    ThresholdInfo{"departures_before_holding", &Thresholds::departures_before_holding},
    ThresholdInfo{"symmetry_classes", &Thresholds::symmetry_classes},
    ThresholdInfo{"polls_per_update", &Thresholds::polls_per_update},
    ThresholdInfo{"reads_per_write", &Thresholds::reads_per_write, 1},
    ThresholdInfo{"followed_writes", &Thresholds::followed_writes},
    ThresholdInfo{"compared_positions", &Thresholds::compared_positions},
    ThresholdInfo{"compared_additions", &Thresholds::compared_additions},
    ThresholdInfo{"small_location", &Thresholds::small_location},
    ThresholdInfo{"completed_location", &Thresholds::completed_location},
    ThresholdInfo{"pairwise_literals", &Thresholds::pairwise_literals},
    ThresholdInfo{"shortcuts_per_vertex", &Thresholds::shortcuts_per_vertex},
    ThresholdInfo{"first_race_batch", &Thresholds::first_race_batch, 1},
    ThresholdInfo{"goals_asked_together", &Thresholds::goals_asked_together},
    ThresholdInfo{"short_search_conflicts", &Thresholds::short_search_conflicts, 1},
    ThresholdInfo{"large_clause_batch", &Thresholds::large_clause_batch},
    ThresholdInfo{"least_summarised_work", &Thresholds::least_summarised_work},
    ThresholdInfo{"unrolled_in_kernel", &Thresholds::unrolled_in_kernel},
    ThresholdInfo{"unrolled_on_host", &Thresholds::unrolled_on_host},
    ThresholdInfo{"events_in_whole_replay", &Thresholds::events_in_whole_replay},
    ThresholdInfo{"values_tried_in_turn", &Thresholds::values_tried_in_turn},
    ThresholdInfo{"forks_per_move", &Thresholds::forks_per_move},
};
static_assert(sizeof(Thresholds) == kThresholds.size() * sizeof(uint32_t), "each threshold has its row");

}  // namespace gpubmc
