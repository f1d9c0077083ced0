#include "cli/scan/outcomes.hpp"

#include <algorithm>

#include "cli/scan/project.hpp"

namespace gpubmc::cli {
namespace {

Weight weight_of(const report::KernelResult& result) {
  const auto mentions = [&](const char* word) { return result.reason.find(word) != std::string::npos; };
  if (mentions("internal error")) return Weight::Launched;
  const bool has_no_answer = std::ranges::all_of(
      result.runs, [](const report::CheckRun& run) { return run.report.verdict == Verdict::Error; });
  const bool lacks_instance = mentions("instantiat") || mentions("no instance") || mentions("not compile");
  if (is_undecided(result.verdict) && has_no_answer && lacks_instance) return Weight::NoInstance;
  const auto is_guessed = [](const report::CheckRun& run) { return run.origin.starts_with("no launch"); };
  return !result.runs.empty() && std::ranges::all_of(result.runs, is_guessed) ? Weight::NoLaunch : Weight::Launched;
}

template <class Predicate>
std::optional<Weight> greatest_weight(std::span<const FileOutcome> outcomes, const std::filesystem::path& file,
                                      const Predicate& is_same) {
  std::optional<Weight> greatest;
  for (const FileOutcome& outcome : outcomes) {
    for (const Entry& entry : outcome.entries) {
      if (entry.file.native() == file.native() && is_same(entry.decision.result.kernel))
        greatest = std::max(greatest, std::optional(entry.weight));
    }
  }
  return greatest;
}

}  // namespace

Entry entry_of(Decision decision) {
  const Weight weight = weight_of(decision.result);
  std::filesystem::path file = real_path(decision.result.kernel.file);
  return {std::move(file), std::move(decision), weight};
}

bool is_same_kernel(const report::KernelName& a, const report::KernelName& b) {
  return a.line == b.line && bare_name(a.name) == bare_name(b.name) && real_path(a.file) == real_path(b.file);
}

std::optional<Weight> weight_for(std::span<const FileOutcome> outcomes, const report::KernelName& kernel) {
  return greatest_weight(outcomes, real_path(kernel.file), std::bind_front(is_same_kernel, kernel));
}

std::optional<Weight> weight_for(std::span<const FileOutcome> outcomes, const Source& source,
                                 const KernelText& kernel) {
  const bool is_only_one = std::ranges::count(source.text.kernels, kernel.name, &KernelText::name) == 1;
  return greatest_weight(outcomes, source.path, [&](const report::KernelName& other) {
    return kernel.has_line(other.line) || (is_only_one && bare_name(other.name) == kernel.name);
  });
}

}  // namespace gpubmc::cli
