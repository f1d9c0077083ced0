#include "cli/scan/rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/scan/baseline.hpp"
#include "core/support/files.hpp"
#include "core/support/strings.hpp"

namespace gpubmc::cli {
namespace {

using report::ScanRow;

template <class T, class Key = std::identity>
void add_new(std::vector<T>& all, const std::vector<T>& more, Key key = {}) {
  for (const T& one : more) {
    if (std::ranges::count(all, std::invoke(key, one), key) == 0) all.push_back(one);
  }
}

std::string first_line_of(const std::string& reason) {
  const std::vector<std::string_view> lines = split(reason, '\n');
  return lines[0].ends_with(':') && lines.size() > 1 ? fmt::format("{} {}", lines[0], lines[1]) : std::string(lines[0]);
}

std::string without_template_arguments(const std::string& name) {
  return name.ends_with('>') ? name.substr(0, name.find('<')) : name;
}

ScanRow joined_row(std::vector<const Entry*> entries) {
  const Weight weight = std::ranges::max(entries, {}, &Entry::weight)->weight;
  std::vector<std::string> uncompiled;
  for (const Entry* entry : entries) {
    const report::KernelResult& result = entry->decision.result;
    if (entry->weight == Weight::NoInstance && weight != Weight::NoInstance && !result.runs.empty())
      uncompiled.push_back("not checked through " + result.runs[0].arguments[0] + ": " + first_line_of(result.reason));
  }
  std::erase_if(entries, [&](const Entry* entry) { return entry->weight < weight; });
  std::ranges::stable_sort(entries, std::greater(), [](const Entry* entry) { return entry->decision.result.verdict; });
  const report::KernelResult& worst = entries[0]->decision.result;
  ScanRow row{{worst.kernel, worst.verdict, worst.reason}};
  row.kernel.file = shown_path(entries[0]->file, worst.kernel.file);
  row.is_cached = true;
  for (const Entry* entry : entries) {
    const report::KernelResult& result = entry->decision.result;
    if (result.kernel.name != row.kernel.name) row.kernel.name = without_template_arguments(row.kernel.name);
    add_new(row.conditions, result.conditions);
    add_new(row.runs, result.runs, &report::CheckRun::arguments);
    add_new(row.counterexamples, result.counterexamples, &report::CheckRun::arguments);
    add_new(row.notes, result.notes);
    if (result.reason != row.reason && result.verdict >= report::ScanVerdict::Inconclusive && !result.reason.empty())
      add_new(row.notes, {"through another file: " + first_line_of(result.reason)});
    row.seconds += entry->decision.seconds;
    row.is_cached &= entry->decision.is_cached;
  }
  add_new(row.notes, uncompiled);
  return row;
}

std::string place_of(const report::Explanation& finding) {
  std::set<std::string> lines;
  for (const report::Step& site : finding.sites) {
    lines.insert(site.stack.empty() ? finding.message
                                    : fmt::format("{}:{}", real_path(site.stack[0].file).string(), site.stack[0].line));
  }
  return fmt::format("{} {}", name(finding.kind), fmt::join(lines, "\n"));
}

void add_findings(ScanRow& row, report::SourceFiles& files) {
  if (row.verdict != report::ScanVerdict::Violation && row.verdict != report::ScanVerdict::Conditional) return;
  for (size_t at = 0; at < row.evidence().size(); ++at) {
    for (const report::Explanation& finding : row.evidence()[at].report.findings)
      add_new(row.findings, {{finding, at, place_of(finding), lasting_id(finding, files)}},
              &report::ScanFinding::place);
  }
}

class Accounts {
 public:
  Accounts(const std::vector<FileOutcome>& outcomes, const Share& share) : outcomes_(outcomes), share_(share) {}

  std::vector<Entry> entries;
  std::vector<std::string> warnings;

  void settle(const FileOutcome& outcome) {
    const Source& source = *outcome.source;
    if (share_.owns(source)) add_new(warnings, outcome.warnings);
    if (outcome.failure) return settle_failure(outcome);
    // The names of PTX are mangled, and its lines may be those of another file.
    if (has_extension(source.file, {".ptx"}) && outcome.kernels.size() >= source.text.kernels.size()) return;
    for (const KernelText& kernel : unaccounted(source)) {
      if (is_compiled(kernel, outcome)) continue;
      if (kernel.is_conditional) {
        warn_of_condition(source, kernel);
      } else {
        add(source, kernel,
            {.reason = "the text has this kernel, but the compiled file does not: it does not compile, or is a "
                       "template without an instance"});
      }
    }
  }

  void settle_unbuilt(const Source& source) {
    if (share_.compiles(source) && !unaccounted(source).empty())
      warnings.push_back(source.file + " has kernels that were not checked, since the database does not build it");
  }

 private:
  std::vector<KernelText> unaccounted(const Source& source) const {
    std::vector<KernelText> kernels = source.text.kernels;
    std::erase_if(kernels, [&](const KernelText& kernel) {
      return !share_.decides(source, {kernel.name, source.file}) || weight_for(outcomes_, source, kernel);
    });
    return kernels;
  }

  // A #line directive may have given it another place.
  static bool is_compiled(const KernelText& kernel, const FileOutcome& outcome) {
    return std::ranges::any_of(outcome.kernels, [&](const report::KernelName& other) {
      std::error_code ignored;
      return real_path(other.file) == outcome.source->path
                 ? kernel.has_line(other.line)
                 : bare_name(other.name) == kernel.name && !std::filesystem::exists(other.file, ignored);
    });
  }

  void settle_failure(const FileOutcome& outcome) {
    const Source& source = *outcome.source;
    const bool is_included = std::ranges::any_of(outcomes_, [&](const FileOutcome& other) {
      return std::ranges::count(other.entries, source.path, &Entry::file) != 0;
    });
    for (const KernelText& kernel : unaccounted(source)) {
      if (is_included && kernel.is_conditional) {
        warn_of_condition(source, kernel);
      } else {
        add(source, kernel, *outcome.failure);
      }
    }
    const bool has_nothing_else = source.text.kernels.empty() && !is_included;
    if (!share_.owns(source)) return;
    if (has_nothing_else && (source.fault || outcome.is_cut_short || source.text.uses_kernel_macro)) {
      add(source, {}, *outcome.failure);
    } else if (has_nothing_else || (is_included && source.kind == Source::Kind::Unit)) {
      warnings.push_back(fmt::format("{} was not compiled {}: {}", source.file,
                                     is_included ? "by itself" : "and shows no kernel of its own",
                                     first_line_of(outcome.failure->reason)));
    }
  }

  void add(const Source& source, const KernelText& kernel, const report::Report& failure) {
    entries.push_back(entry_of({0, undecided({kernel.name, source.file, kernel.line}, failure)}));
  }

  void warn_of_condition(const Source& source, const KernelText& kernel) {
    warnings.push_back(
        fmt::format("{}:{}: `{}` was not checked, since an #if leaves it out; give the -D or --arch for it",
                    source.file, kernel.line, kernel.name));
  }

  const std::vector<FileOutcome>& outcomes_;
  const Share& share_;
};

}  // namespace

report::ScanReport report_of(const std::vector<FileOutcome>& outcomes, const Sources& sources, const Share& share,
                             const Project& project) {
  Accounts accounts(outcomes, share);
  accounts.warnings = sources.warnings;
  for (const FileOutcome& outcome : outcomes) accounts.settle(outcome);
  for (const Source& source : sources.all) {
    if (source.kind == Source::Kind::Unbuilt) accounts.settle_unbuilt(source);
  }
  std::map<std::tuple<std::string, uint32_t, std::string>, std::vector<const Entry*>> by_kernel;
  const auto sort_in = [&](const Entry& entry) {
    const report::KernelName& kernel = entry.decision.result.kernel;
    by_kernel[{entry.file, kernel.line, bare_name(kernel.name)}].push_back(&entry);
  };
  for (const FileOutcome& outcome : outcomes) std::ranges::for_each(outcome.entries, sort_in);
  std::ranges::for_each(accounts.entries, sort_in);
  report::ScanReport scan{.warnings = accounts.warnings, .files = outcomes.size()};
  report::SourceFiles files;
  for (const auto& [key, entries] : by_kernel) {
    ScanRow& row = scan.rows.emplace_back(joined_row(entries));
    row.path = project.portable_path(row.kernel.file);
    add_findings(row, files);
  }
  return scan;
}

}  // namespace gpubmc::cli
