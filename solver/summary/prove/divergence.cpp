#include "solver/summary/prove/divergence.hpp"

#include <set>

#include "core/model/barriers.hpp"
#include "solver/summary/prove/thread_pair.hpp"

namespace gpubmc::summary {

void ask_about_barriers(const Code& code, const Options& options, Algebra& algebra, Decider& decider,
                        const Launch& launch, const Ask& ask) {
  ThreadPair together(algebra, launch, kOfThread, code.warp_size);
  ThreadPair apart(algebra, launch, kCoordinates & ~kOfBlock, code.warp_size);
  Words words(algebra, decider);
  const Form rank = launch.rank(algebra);
  const Form lane = algebra.modulo(rank, {code.warp_size});
  std::set<std::tuple<Condition, Form, Participants>> uniform;
  for (const Barrier& barrier : launch.barriers) {
    const Participants participants = barrier.instruction->participants;
    if (uniform.contains({barrier.guard, barrier.mask, participants})) continue;
    Question question{.kind = FindingKind::BarrierDivergence,
                      .sites = {barrier.instruction->site, kNone<SiteId>},
                      .what = "not all of its members may reach this barrier",
                      .launch = &launch,
                      .threads = {{launch.block_index, rank, barrier.nest, barrier.position}},
                      .host_loops = launch.host_loops,
                      .work_before = launch.work_before};
    const auto ask_if = [&](Conjunction conditions) {
      question.conditions = std::move(conditions);
      ask(question);
    };
    const Condition other_is_there = together.second(barrier.guard);
    Conjunction absent{barrier.guard, algebra.simplify(!other_is_there, barrier.guard)};
    if (participants == Participants::Warp) {
      const Condition is_member = words.has_bit(barrier.mask, together.second(lane));
      ask_if({barrier.guard, !words.has_bit(barrier.mask, lane)});
      ask_if({barrier.guard, other_is_there, together.in_one_warp(), is_member,
              !algebra.equal(barrier.mask, together.second(barrier.mask))});
      absent.insert(absent.end(), {together.in_one_warp(), is_member});
    }
    if (decider.decide(absent).answer == Answer::No) {
      uniform.insert({barrier.guard, barrier.mask, participants});
    } else if (!excuses_exited(participants, options)) {
      ask_if(absent);
    } else {
      for (const Barrier& later : launch.barriers) {
        Conjunction goes_on = absent;
        goes_on.insert(goes_on.end(), {apart.precedes(barrier, later), apart.second(later.guard)});
        ask_if(std::move(goes_on));
      }
    }
  }
}

}  // namespace gpubmc::summary
