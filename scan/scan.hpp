// A verdict for each kernel of a file, in the launches that its host code makes.
#pragma once

#include <functional>
#include <memory>

#include "frontend/frontend.hpp"
#include "report/kernel_result.hpp"

namespace gpubmc::scan {

// Runs `check` on the file with these options, after those that it was compiled with, for at most that many seconds.
using Checker = std::function<report::Report(const std::vector<std::string>& options, double seconds)>;

struct Effort {
  double seconds = 30;              // for one kernel
  uint32_t instances = UINT32_MAX;  // of one template
};

class File {
 public:
  // Compiles the one file of `request`. Throws as frontend::load() does.
  File(const frontend::Request& request, Context& context);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  // In the order of their lines. Those of libraries are left out.
  std::vector<report::KernelName> kernels() const;
  // The same for two compilations only if nothing that bears on the kernel's result has changed.
  std::string fingerprint(size_t kernel) const;
  report::KernelResult decide(size_t kernel, const Checker& check, const Effort& effort) const;
  // What frontend::load() gives for a request that launches a kernel of this file, without compiling it again. It uses
  // up the compiled file, so a Checker calls it in a copy of the process.
  Code load(const frontend::Request& request, Context& context);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpubmc::scan
