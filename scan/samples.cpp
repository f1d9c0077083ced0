#include "scan/samples.hpp"

#include <algorithm>

namespace gpubmc::scan {
namespace {

constexpr unsigned kMostRepairs = 80;
constexpr unsigned kRepairsOfSite = 4;
constexpr unsigned kBranchesTried = 6;
constexpr unsigned kMostRunsFromStart = 400;
constexpr uint64_t kMostStepsFromStart = 3'000'000;
constexpr uint64_t kMostSteps = 12'000'000;

// The others only choose among ways to the same place, or count the iterations of a loop.
bool leads_to_launch(const Branch& branch) { return branch.other_fails || !branch.other_launches; }

// The path up to that branch as it was if that can be, or else as far as the launch needs it.
std::optional<Assignment> reversed(Constraints& constraints, const Trace& trace, size_t position,
                                   const Assignment& from, const Freedom& is_free) {
  const Branch& branch = trace.branches[position];
  const std::span<const Branch> before(trace.branches.data(), position);
  for (const bool keeps_all : {true, false}) {
    const std::vector<Constraint> kept =
        path_of(before, [&](const Branch& one) { return keeps_all || one.other_fails; });
    std::vector<Assignment> found = constraints.solve({branch.condition, !branch.holds}, kept, from, is_free);
    if (!found.empty()) return std::move(found[0]);
  }
  return std::nullopt;
}

// A pointer that is null for the sake of a later branch, such as a destructor's, is none that the host would pass.
bool passes_untested_null(const Trace& trace, const Launch& launch) {
  return std::ranges::any_of(launch.arguments, [&](const Argument& argument) {
    if (argument.kind != Argument::Kind::Pointer || object_of(argument.value.bits) != 0 ||
        !argument.value.is_symbolic())
      return false;
    const std::set<InputId> causes = trace.terms.inputs_of(argument.value);
    return std::ranges::none_of(std::span(trace.branches).first(launch.branches), [&](const Branch& branch) {
      const std::set<InputId> tested = trace.terms.inputs_of({0, branch.condition});
      return tested.size() == 1 && causes.contains(*tested.begin());
    });
  });
}

}  // namespace

std::vector<uint64_t> shape_of(const Sample& sample) {
  const Launch& launch = sample.launch();
  const Terms& terms = sample.trace->terms;
  std::vector<uint64_t> shape{launch.id.instance, launch.id.site};
  const auto is_constant = [&](TermId id) { return terms[id].kind == Term::Kind::Constant; };
  const auto add = [&](Scalar value) {
    shape.push_back(value.is_symbolic() ? UINT64_MAX : value.bits);
    // `wide ? 256 : 32` is no branch to clang.
    for (const TermId id : value.is_symbolic() ? terms.cone(value.term) : std::vector<TermId>()) {
      const Term& term = terms[id];
      if (term.kind == Term::Kind::Operation && term.op == Op::Select &&
          (is_constant(term.operands[1]) || is_constant(term.operands[2])))
        shape.push_back(terms[term.operands[0]].bits);
    }
  };
  std::ranges::for_each(launch.grid, add);
  std::ranges::for_each(launch.block, add);
  for (const Argument& argument : launch.arguments) {
    if (argument.kind == Argument::Kind::Pointer) {
      shape.push_back(argument.value.bits == 0 ? 0 : 1);
    } else if (argument.kind != Argument::Kind::Float) {
      add(argument.value);
    }
  }
  return shape;
}

std::set<InputId> inputs_of(const Sample& sample, std::span<const Scalar> values) {
  std::set<InputId> found;
  for (const Scalar value : values) found.merge(sample.trace->terms.inputs_of(value));
  return found;
}

std::set<InputId> inputs_of_sizes(const Sample& sample) {
  const Launch& launch = sample.launch();
  std::set<InputId> found = inputs_of(sample, launch.grid);
  found.merge(inputs_of(sample, launch.block));
  if (launch.shared_bytes) found.merge(sample.trace->terms.inputs_of(*launch.shared_bytes));
  return found;
}

std::set<InputId> inputs_shown(const Sample& sample) {
  std::set<InputId> found = inputs_of_sizes(sample);
  for (const Argument& argument : sample.launch().arguments) found.merge(sample.trace->terms.inputs_of(argument.value));
  return found;
}

double Sample::cost() const {
  constexpr double kGuessOfRest = 1000;
  return (probe().is_cut_short ? kGuessOfRest : 1) * static_cast<double>(launch().blocks()) *
         static_cast<double>(launch().block_threads() * probe().steps);
}

// After an error or an early return, the last branch that could have avoided it is reversed.
Sampler::Run Sampler::run_to_launch(const Start& start, Assignment assignment, const RunOptions& options,
                                    const Freedom& is_free, std::optional<uint64_t> kept_site) {
  std::map<uint64_t, unsigned> repairs;
  if (kept_site) repairs[*kept_site] = kRepairsOfSite;
  for (unsigned round = 0;; ++round) {
    auto trace = std::make_shared<const Trace>(launcher_.run(start, assignment, options));
    const bool has_launch = !trace->launches.empty() && (!options.probed || trace->launches.back().probe);
    if (has_launch || round == kMostRepairs) return {std::move(assignment), std::move(trace)};
    Constraints constraints(trace->terms, inputs());
    std::optional<Assignment> next;
    unsigned tried = 0;
    for (size_t at = trace->branches.size(); at-- > 0 && !next && tried < kBranchesTried;) {
      const Branch& branch = trace->branches[at];
      const bool is_to_blame = !branch.taken_launches || trace->ending != Trace::Ending::Returned;
      if (branch.other_fails || !branch.other_launches || branch.is_entry || !is_to_blame) continue;
      ++tried;
      if (repairs[branch.site]++ < kRepairsOfSite) next = reversed(constraints, *trace, at, assignment, is_free);
    }
    work_on_repairs_ += constraints.work();
    if (!next) return {std::move(assignment), std::move(trace)};
    assignment = std::move(*next);
  }
}

void Sampler::explore(const Start& start, const std::function<bool(Sample)>& take) {
  const uint64_t last_step = needed_steps() + kMostStepsFromStart;
  const Freedom any = [](InputId) { return true; };
  Frontier frontier(inputs(), solver_, further_);
  std::set<std::vector<uint64_t>> shapes;
  Run run = run_to_launch(start, {}, {}, any);
  for (unsigned runs = 1;; ++runs) {
    bool has_new_launch = false;
    for (size_t at = 0; at < run.trace->launches.size(); ++at) {
      if (passes_untested_null(*run.trace, run.trace->launches[at])) continue;
      Sample sample{start, run.assignment, run.trace, at};
      has_new_launch |= shapes.insert(shape_of(sample)).second;
      if (!take(std::move(sample))) return;
    }
    frontier.add(run.assignment, run.trace, has_new_launch);
    std::optional<Frontier::Next> next = frontier.next();
    const bool is_spent = runs == kMostRunsFromStart || needed_steps() > last_step;
    if (!next || is_spent) {
      is_cut_short_ |= next || frontier.has_missed_path();
      return;
    }
    const Frontier::Costs before{steps(), work_on_repairs_};
    run = run_to_launch(start, std::move(next->assignment), {}, any, next->site);
    if (!next->is_further) continue;
    further_.steps += steps() - before.steps;
    further_.work += work_on_repairs_ - before.work;
  }
}

std::vector<Sample> Sampler::discover(size_t needed, size_t enough, std::set<std::string> sites) {
  std::vector<Sample> samples;
  std::set<std::pair<std::vector<uint64_t>, std::vector<uint64_t>>> shapes;
  std::set<size_t> met;
  for (const std::vector<Start>& level : launcher_.starts()) {
    const std::set<size_t> met_above = met;
    const std::set<std::string> missed_above = sites;
    for (const Start& start : level) {
      const bool is_spent = needed_steps() > kMostSteps;
      is_cut_short_ |= is_spent;
      if (is_spent || met.size() >= enough) return samples;
      explore(start, [&](Sample sample) {
        const size_t instance = sample.launch().id.instance;
        met.insert(instance);
        sites.erase(sample.launch().where);
        if ((!met_above.contains(instance) || missed_above.contains(sample.launch().where)) &&
            shapes.emplace(shape_of(sample), sample.launch().details()).second)
          samples.push_back(std::move(sample));
        return met.size() < enough;
      });
    }
    if (met.size() >= needed && sites.empty()) break;
  }
  return samples;
}

std::optional<Sample> Sampler::first_from(const Start& start, size_t instance, const Assignment& assignment) {
  const Run run = run_to_launch(start, assignment, {}, [](InputId) { return true; });
  for (size_t at = 0; at < run.trace->launches.size(); ++at) {
    if (run.trace->launches[at].id.instance == instance) return vary({start, run.assignment, run.trace, at}, {});
  }
  return std::nullopt;
}

std::optional<Sample> Sampler::vary(const Sample& sample, const Assignment& changes, Probing probing,
                                    const Freedom& is_free) {
  Assignment assignment = changes;
  assignment.insert(sample.assignment.begin(), sample.assignment.end());
  const Freedom may_follow = [&](InputId input) {
    return !changes.contains(input) && !inputs()[input].is_lost && (!is_free || is_free(input));
  };
  const Launch& launch = sample.launch();
  const std::vector<Constraint> checks = path_of({sample.trace->branches.data(), launch.branches}, leads_to_launch);
  if (std::optional<Assignment> repaired =
          Constraints(sample.trace->terms, inputs()).repair(checks, assignment, may_follow))
    assignment = std::move(*repaired);
  const Run run = run_to_launch(
      sample.start, assignment,
      {probing != Probing::None ? std::optional(launch.id) : std::nullopt, probing == Probing::Wide}, may_follow);
  const auto same = std::ranges::find(run.trace->launches, launch.id, &Launch::id);
  if (same == run.trace->launches.end()) return std::nullopt;
  Sample varied{sample.start, run.assignment, run.trace, static_cast<size_t>(same - run.trace->launches.begin()),
                sample.keeps_shape};
  if (sample.keeps_shape && shape_of(varied) != shape_of(sample)) return std::nullopt;
  return varied;
}

Sample Sampler::with_contents(const Sample& sample) {
  auto trace = std::make_shared<const Trace>(
      launcher_.run(sample.start, sample.assignment, {.probed = sample.launch().id, .fills_arrays = true}));
  if (trace->launches.empty() || !trace->launches.back().probe) return sample;
  return {sample.start, sample.assignment, trace, trace->launches.size() - 1, sample.keeps_shape};
}

}  // namespace gpubmc::scan
