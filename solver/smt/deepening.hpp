// Rounds of unrolling and asking, each deeper than the last, until no execution reaches a bound. A round asks for
// races, then the other findings, then constructs that are not modelled, then bounds.
#pragma once

#include "core/execution/outcomes.hpp"
#include "core/execution/verdict.hpp"
#include "encoder/unroll/bounds.hpp"
#include "solver/smt/protocol_attempt.hpp"
#include "solver/smt/queries.hpp"

namespace gpubmc::smt {

// What spares a search some of its work.
struct Shortcut {
  ProtocolAttempt* attempt = nullptr;
  std::set<FindingKey> all_possible;  // if there are any, no other finding is possible
  bool needs_pipelines = false;       // the search ends if that reduction declines
};

class Deepening {
 public:
  // Called once, with a program that holds every execution, unless a finding, an error or a limit ends the search
  // first.
  using Finish = std::function<void(Queries&)>;

  Deepening(const Code& code, Context& context, Shortcut shortcut = {})
      : code_(code), context_(context), shortcut_(std::move(shortcut)) {}

  // For final states: one finding of each kind is enough, and none is a reason to stop.
  void want_final_states(const std::vector<Observed>& observed);
  void run(const Finish& finish);

  Evidence evidence;

 private:
  bool is_decided() const;
  bool may_be_hidden_by_race(const encoder::Goal& goal, const std::vector<Finding>& found) const;
  bool is_known(const encoder::Goal& goal) const;
  std::optional<encoder::Program> unroll();
  void probe();
  void leave_out_reductions(const encoder::Program& program);
  void record(const encoder::Program& program);
  bool round(const Finish& finish);
  void keep(const std::vector<Finding>& found);
  void look_for(Queries& queries, std::vector<encoder::Goal> goals);
  void look_for_unsupported(Queries& queries);
  void look_for_undecided(Queries& queries);
  bool deepen(Queries& queries);
  std::string explain_bound(const encoder::Stop& stop) const;

  const Code& code_;
  Context& context_;
  Shortcut shortcut_;
  std::shared_ptr<Registry> registry_ = std::make_shared<Registry>(code_);
  encoder::Refinements refinements_;
  encoder::Bounds bounds_{code_, context_.options, refinements_};
  std::set<FindingKey> keys_;
  bool wants_final_states_ = false;
  bool had_silent_updates_ = false;
  bool keeps_silent_updates_ = false;
  std::optional<std::string> too_coarse_;  // why part or all of the reduction `footprints` was given up
  std::optional<encoder::Stop> deepened_;
};

}  // namespace gpubmc::smt
