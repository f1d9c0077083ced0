// The process that compiles one file and keeps it, and makes a copy of itself for each kernel that it is told to
// decide.
#pragma once

#include <variant>

#include "cli/process/fork.hpp"
#include "cli/scan/decider.hpp"
#include "cli/scan/sources.hpp"

namespace gpubmc::cli {

struct Assignment {
  const Source* source = nullptr;
  std::optional<std::string> architecture;  // in place of the one that scan would choose
  std::vector<std::string> likely_folders;  // of headers
  std::optional<uint64_t> megabytes;
};

// The answer is an optional<string>, the header's folder.
struct HeaderWanted {
  std::string header;
};

struct Compilation {
  std::optional<report::Report> failure;
  std::vector<report::KernelName> kernels;
  std::optional<std::string> architecture;  // if scan chose it
  std::vector<std::string> folders;         // that were found for headers
  std::vector<std::string> warnings;
  uint64_t megabytes = 0;  // that the process holds
};

// What a worker says: any number of the first, one of the second, and then a Decision for each Order.
using WorkerMessage = std::variant<HeaderWanted, Compilation, Decision>;

struct Order {
  size_t kernel = 0;
  std::optional<uint64_t> megabytes;
};

// Returns when there are no more orders.
void work(const ScanEnvironment& environment, const Assignment& assignment, const Channel& channel);

}  // namespace gpubmc::cli
