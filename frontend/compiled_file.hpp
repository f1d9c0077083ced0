// One file, compiled once, whose kernels are then launched many times.
#pragma once

#include <set>

#include "frontend/concolic/launcher.hpp"
#include "frontend/frontend.hpp"

namespace gpubmc::frontend {

// A kernel as it is written.
struct SourceKernel {
  struct Instance {
    std::string name;  // as --kernel takes it
    std::optional<Dim3> required_block;
    std::optional<uint64_t> launch_bound;
    bool is_named_by_host = false;
  };
  std::string name;
  std::string file;
  uint32_t line = 0;
  std::vector<Instance> instances;  // none of a template that nothing instantiates
};

class CompiledFile {
 public:
  // Throws as load() does.
  CompiledFile(const Request& request, Context& context);
  CompiledFile(const CompiledFile&) = delete;
  CompiledFile& operator=(const CompiledFile&) = delete;
  ~CompiledFile();

  // Those that the user wrote, in the order of their files and lines.
  const std::vector<SourceKernel>& kernels() const;
  // Why launches cannot be taken from the host's side, or nothing.
  const std::string& host_failure() const;
  // Whether the architecture runs the lanes of a warp in lock-step.
  bool has_lock_step() const;
  // Whether the instance has volatile loads, and each is in a loop that waits.
  bool only_waits_on_volatile(size_t kernel, size_t instance) const;
  // Whether it has a volatile load that no loop waits on.
  bool reads_volatile_data(size_t kernel, size_t instance) const;
  // The variables with an initial value that the kernel uses, and that the host or another kernel may write.
  std::vector<std::string> variables_set_elsewhere(size_t kernel) const;
  // The places, as FILE:LINE, at which the host launches it by name.
  std::set<std::string> launch_sites(size_t kernel) const;
  // A hash of the kernel's code, and of the host code that may launch it.
  std::string fingerprint(size_t kernel) const;
  concolic::Launcher launcher(size_t kernel) const;
  // What load() gives for a request that launches a kernel. Nothing else may be called afterwards.
  Code load(const Request& request, Context& context);

 private:
  std::vector<bool> volatile_loads(size_t kernel, size_t instance) const;

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpubmc::frontend
