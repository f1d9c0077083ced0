// What has come of each file, before the results of one kernel from several files are made into a row.
#pragma once

#include <span>

#include "cli/scan/decider.hpp"
#include "cli/scan/sources.hpp"
#include "report/scan_report.hpp"

namespace gpubmc::cli {

// How much a result says about a kernel. It gives way to any that says more.
enum class Weight : uint8_t { NoInstance, NoLaunch, Launched };

struct Entry {
  std::filesystem::path file;  // the real path of the kernel's
  Decision decision;
  Weight weight = Weight::Launched;
};

Entry entry_of(Decision decision);
bool is_same_kernel(const report::KernelName& a, const report::KernelName& b);

struct FileOutcome {
  const Source* source = nullptr;
  std::optional<report::Report> failure;    // to compile it
  std::vector<report::KernelName> kernels;  // all that it has
  std::vector<Entry> entries;               // of those that this run is to decide
  std::vector<std::string> warnings;
  bool is_cut_short = false;  // by an interrupt, before it was compiled
};

// The greatest weight of the results for this kernel, if there are any.
std::optional<Weight> weight_for(std::span<const FileOutcome> outcomes, const report::KernelName& kernel);
std::optional<Weight> weight_for(std::span<const FileOutcome> outcomes, const Source& source, const KernelText& kernel);

}  // namespace gpubmc::cli
