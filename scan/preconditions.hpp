// Finds the conditions on sizes and strides that separate the samples that pass from one that fails. Each is guessed
// from a few checks, so it describes the launches that are verified; it does not prove others.
#pragma once

#include "scan/sizes.hpp"
#include "scan/trials.hpp"

namespace gpubmc::scan {

// The values that an input may have.
struct Domain {
  uint64_t multiple = 1;
  bool is_power_of_two = false;
  uint64_t least = 0;
  uint64_t most = UINT64_MAX;
  // It is at least, or at most, another input.
  InputId floor = kNone<InputId>;
  InputId ceiling = kNone<InputId>;
};

class Preconditions {
 public:
  Preconditions(Trials& trials, Sampler& sampler) : trials_(trials), sampler_(sampler) {}

  // Adds a condition that `passed` meets and `failed` does not. Gives a trial that no condition excuses, if there is
  // one.
  std::optional<Trial> separate(const Trial& passed, const Trial& failed);
  // Adds a condition if the written strides must keep the rows apart.
  void try_overlapping_rows(const Trial& passed);
  Domain domain_of(InputId input) const;

 private:
  std::optional<Trial> with(const Trial& passed, const Assignment& changes);
  bool passes(const Trial& passed, const Assignment& changes);
  bool find_multiple(const Trial& passed, InputId input, const Trial& failed);
  bool find_relation(const Trial& passed, InputId input, const Trial& failed);
  bool find_bound(const Trial& passed, InputId input, const Trial& failed);
  bool is_guarded(const Trial& failed, InputId input, uint64_t multiple) const;
  bool host_bounds(const Sample& sample, InputId input);
  std::string name(const Trial& trial, InputId input) const { return name_of(input, trial.sample, sampler_.inputs()); }

  Trials& trials_;
  Sampler& sampler_;
  std::map<InputId, Domain> domains_;
  std::set<std::string> tried_strides_;
  std::vector<std::string> needed_strides_;
  std::optional<Trial> inexcusable_;
};

}  // namespace gpubmc::scan
