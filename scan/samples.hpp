// Launches that the host code makes, each for one choice of its inputs.
#pragma once

#include <memory>
#include <span>

#include "frontend/concolic/launcher.hpp"
#include "scan/frontier.hpp"

namespace gpubmc::scan {

struct Sample {
  Start start;
  Assignment assignment;
  std::shared_ptr<const Trace> trace;
  size_t position = 0;       // among the trace's launches
  bool keeps_shape = false;  // it is varied only so far as shape_of stays the same

  const Launch& launch() const { return trace->launches[position]; }
  const Probe& probe() const { return launch().probe.value(); }
  bool has_host() const { return !start.symbol.empty(); }
  // An estimate of the instructions that all its threads execute.
  double cost() const;
};

// Equal for launches that differ only in the values of inputs, and in their details.
std::vector<uint64_t> shape_of(const Sample& sample);

// Those that the values rest on.
std::set<InputId> inputs_of(const Sample& sample, std::span<const Scalar> values);
// Of the grid, the block and the shared memory.
std::set<InputId> inputs_of_sizes(const Sample& sample);
// Of those and of the arguments.
std::set<InputId> inputs_shown(const Sample& sample);

// Beyond this cost only the summaries can answer.
inline constexpr double kLargeLaunch = 1e9;

enum class Probing : uint8_t { None, Few, Wide };

// Searches the paths of the host code, as DART does: each run is that of an earlier one with one branch reversed.
class Sampler {
 public:
  explicit Sampler(Launcher launcher) : launcher_(std::move(launcher)) {}

  const Inputs& inputs() const { return launcher_.inputs(); }
  uint64_t steps() const { return launcher_.steps(); }
  uint64_t value(const Sample& sample, InputId input) const { return inputs().value(input, sample.assignment); }

  // The launches that differ in more than the values of inputs, from the outermost functions that reach each instance.
  // Inner functions are tried until `needed` instances and all `sites` are met, and the search ends at `enough`. They
  // are not probed.
  std::vector<Sample> discover(size_t needed, size_t enough, std::set<std::string> sites);
  // Whether that search has left a path that may lead to another launch.
  bool is_cut_short() const { return is_cut_short_; }
  // One launch from that start, which is probed.
  std::optional<Sample> first_from(const Start& start, size_t instance, const Assignment& assignment = {});
  // The same launch with these values, and with other inputs changed where the host's checks demand it. None if the
  // host then does not make it.
  std::optional<Sample> vary(const Sample& sample, const Assignment& changes, Probing probing = Probing::Few,
                             const Freedom& is_free = {});
  // The same launch, with the small arrays that the host fills.
  Sample with_contents(const Sample& sample);

 private:
  struct Run {
    Assignment assignment;
    std::shared_ptr<const Trace> trace;
  };

  Run run_to_launch(const Start& start, Assignment assignment, const RunOptions& options, const Freedom& is_free,
                    std::optional<uint64_t> kept_site = std::nullopt);
  uint64_t needed_steps() const { return steps() - further_.steps; }
  void explore(const Start& start, const std::function<bool(Sample)>& take);

  Launcher launcher_;
  ExactSolver solver_;
  Frontier::Costs further_;
  uint64_t work_on_repairs_ = 0;
  bool is_cut_short_ = false;
};

}  // namespace gpubmc::scan
