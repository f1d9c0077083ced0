// Rounds of unrolling and asking, each deeper than the last, until no execution reaches a bound.
#pragma once

#include "core/execution/outcomes.hpp"
#include "core/execution/verdict.hpp"
#include "encoder/unroll/refinements.hpp"
#include "solver/smt/inquiry.hpp"

namespace gpubmc::smt {

class Search {
 public:
  // Given a program that holds every execution.
  using Finish = std::function<void(Inquiry&)>;

  Search(const Code& code, Context& context) : code_(code), context_(context) {}

  // For final states: one finding of each kind is enough, and none is a reason to stop.
  void survey(const std::vector<Observed>& observed);
  void run(const Finish& finish);

  Evidence evidence;

 private:
  bool is_decided() const { return !evidence.findings.empty() && !context_.options.all_findings; }
  bool is_known(const encoder::Goal& goal) const;
  std::optional<encoder::Program> unroll();
  void probe();
  bool round(const Finish& finish);
  void keep(const std::vector<Finding>& found);
  void look_for(Inquiry& inquiry, std::vector<encoder::Goal> goals);
  void look_for_unsupported(Inquiry& inquiry);
  bool deepen(Inquiry& inquiry);
  std::string explain_bound(const encoder::Stop& stop) const;

  const Code& code_;
  Context& context_;
  std::shared_ptr<Registry> registry_ = std::make_shared<Registry>(code_);
  encoder::Lessons lessons_;
  encoder::Bounds bounds_{code_, context_.options, lessons_};
  std::set<FindingKey> keys_;
  bool is_survey_ = false;
  bool had_copies_ = false;
  std::optional<encoder::Stop> deepened_;
};

}  // namespace gpubmc::smt
