#include "scan/scan.hpp"

#include "scan/decision.hpp"

namespace gpubmc::scan {

struct File::State {
  State(const frontend::Request& request, Context& context) : path(request.files.at(0)), compiled(request, context) {}

  std::string path;
  frontend::CompiledFile compiled;
};

File::File(const frontend::Request& request, Context& context) : state_(std::make_unique<State>(request, context)) {}
File::~File() = default;

std::vector<report::KernelName> File::kernels() const {
  std::vector<report::KernelName> names;
  for (const frontend::SourceKernel& kernel : state_->compiled.kernels())
    names.push_back({kernel.name, kernel.file, kernel.line});
  return names;
}

std::string File::fingerprint(size_t kernel) const { return state_->compiled.fingerprint(kernel); }

report::KernelResult File::decide(size_t kernel, const Checker& check, const Effort& effort) const {
  return scan::decide(state_->compiled, kernel, state_->path, check, effort);
}

Code File::load(const frontend::Request& request, Context& context) { return state_->compiled.load(request, context); }

}  // namespace gpubmc::scan
