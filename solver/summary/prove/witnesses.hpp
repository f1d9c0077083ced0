// From a point at which a question holds to a finding, by replay.
//
// First the program runs from its start, with only the point's blocks of the launch in question. That is a prefix of an
// execution, and needs no trust. If it is too long, an *excerpt* runs: earlier launches are skipped, threads leap
// over their summarised loops, and of the launch only the point's threads run. That rests on the summary, so it is done
// only if all that comes earlier has been proved, and the finding depends on no value that the summary does not follow.
#pragma once

#include "core/interpreter/replay.hpp"
#include "solver/summary/prove/question.hpp"

namespace gpubmc::summary {

struct Confirmed {
  std::vector<Finding> findings;
  bool is_excerpt = false;
};

class Witnesses {
 public:
  Witnesses(const Code& code, Context& context, Algebra& algebra, Decider& decider, const Summary& summary,
            std::shared_ptr<Registry> registry)
      : code_(code),
        context_(context),
        algebra_(algebra),
        decider_(decider),
        summary_(summary),
        registry_(std::move(registry)) {}

  Confirmed confirm(const Question& question, Point point, bool is_rest_proved);

 private:
  Point smallest(Conjunction conditions, Point point);
  Witness witness_at(const Question& question, Point& point);
  void add_leaps_of_host(Witness::Excerpt& excerpt, const Question& question, Point& point);
  std::optional<Int> target_of(const Leap& leap, const Question& question, const Selection& selection, size_t block,
                               Point& point);
  Int add_leaps_of_kernel(Witness::Excerpt& excerpt, const Question& question, Point point);
  bool is_exact(const Question& question) const;
  bool is_as_claimed(const Question& question, const Finding& finding) const;

  const Code& code_;
  Context& context_;
  Algebra& algebra_;
  Decider& decider_;
  const Summary& summary_;
  std::shared_ptr<Registry> registry_;
};

}  // namespace gpubmc::summary
