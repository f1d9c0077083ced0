// Questions about one unrolled program, answered by executions that have passed replay.
#pragma once

#include "encoder/queries/goal.hpp"
#include "encoder/queries/problem.hpp"

namespace gpubmc::smt {

using encoder::TooCoarse;

struct ReplayedModel {
  encoder::Candidate candidate;
  Replay replay;                // no execution where there was nothing to check
  bool is_approximate = false;  // it rests on wrong floating-point results
  bool is_cut_short = false;    // replay ran into its limit of events

  bool is_real() const { return !is_approximate && !replay.violated; }
};

class Queries {
 public:
  Queries(const Code& code, const encoder::Program& program, Context& context, std::shared_ptr<Registry> registry);

  encoder::Relations& relations() { return problem_.relations(); }
  encoder::Formula& formula() { return problem_.formula(); }

  // An execution in which one of the goals holds, replayed whole.
  std::optional<ReplayedModel> witness(std::span<const encoder::Goal> goals);
  // One in which a condition holds, replayed as far as it takes to trust it. `what` is for `--dump smt`.
  std::optional<ReplayedModel> reach(std::span<const encoder::Term> conditions, const std::string& what);

 private:
  std::optional<ReplayedModel> find_any(std::span<const encoder::Term> conditions,
                                        std::span<const encoder::Goal> goals);
  std::optional<ReplayedModel> find(encoder::Term assumption, std::span<const encoder::Goal> goals);

  const Code& code_;
  const encoder::Program& program_;
  Context& context_;
  std::shared_ptr<Registry> registry_;
  encoder::Problem problem_;
  std::unordered_set<encoder::Term, encoder::TermHash> refuted_;
  unsigned float_rounds_ = 0;
  std::string question_;  // what is being looked for
};

}  // namespace gpubmc::smt
