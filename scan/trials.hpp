// Checks samples of one kernel within its time, and adds the policies and the contents of buffers that excuse a
// finding.
#pragma once

#include <chrono>

#include "frontend/compiled_file.hpp"
#include "scan/launch_options.hpp"
#include "scan/scan.hpp"

namespace gpubmc::scan {

struct Trial {
  Sample sample;
  report::CheckRun run;

  bool outlasts_data = false;  // its finding stays when the indices are 0, 1, 2 and so on

  Verdict verdict() const { return run.report.verdict; }
  bool passes() const { return verdict() == Verdict::Verified; }
  bool fails() const { return verdict() == Verdict::Violation; }
};

struct Condition {
  std::string text;
  std::optional<report::CheckRun> counterexample;
  std::string subject;  // if it has one, it replaces an earlier condition that has the same
};

bool races_with_read(const Trial& trial);
// Whether two threads of a block race on shared memory, of which one reads. No size and no data may excuse that.
bool lacks_barrier(const Trial& trial);
// The buffers whose integers decide an address or a branch.
std::vector<const Argument*> index_buffers(const Sample& sample);

class Trials {
 public:
  Trials(const frontend::CompiledFile& file, size_t kernel, std::string path, Sampler& sampler, const Checker& check,
         double seconds);

  double seconds_left() const;
  bool has_used(double share) const { return seconds_left() < (1 - share) * seconds_; }
  const std::string& instance_of(const Sample& sample) const;
  // Under the premises so far. `share` is the part of the kernel's time that it may take.
  Trial check(const Sample& sample, double share) { return check(sample, premises_, share); }
  // The same, with wider strides or further premises if those make it pass.
  Trial settle(const Sample& sample, double share);
  // A race that DPOR finds in a kernel that synchronises by atomics. Only the first such sample is tried.
  std::optional<Trial> search_schedule(const Sample& sample);
  report::CheckRun run(std::vector<std::string> options, double share);
  // Whether the trial's launch also has an invalid access, or threads whose parts of shared memory overlap. Its race is
  // then the result of sizes that do not fit, and no barrier would mend it.
  bool is_misfit(const Trial& trial, double share);

  const Premises& premises() const { return premises_; }
  void add(Condition condition);
  const std::vector<Condition>& conditions() const { return conditions_; }

 private:
  struct Remedy {
    Premises premises;
    std::string text;
    bool is_policy = false;
  };
  struct Cure {
    Trial trial;
    Premises premises;
    std::vector<Condition> conditions;
  };

  Trial check(const Sample& sample, const Premises& premises, double share, const std::string& engine = "");
  std::vector<Remedy> policies_for(const Trial& trial, const Premises& premises) const;
  std::optional<Cure> cure(const Trial& trial, const Premises& premises, double share, Trial& last, unsigned depth);

  const frontend::CompiledFile& file_;
  size_t kernel_;
  std::string path_;
  Sampler& sampler_;
  const Checker& check_;
  double seconds_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Premises premises_;
  std::vector<Condition> conditions_;
  std::map<std::vector<std::string>, report::Report> known_;
  unsigned cures_left_ = 0;
  bool has_searched_ = false;
};

}  // namespace gpubmc::scan
