#include "cli/process/capture.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace gpubmc::cli {
namespace {

constexpr size_t kMaxQuotedErrors = 400;

}  // namespace

Capture::Capture() : descriptor_(memfd_create("gpubmc", MFD_CLOEXEC)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
}

Capture::~Capture() { close(descriptor_); }

std::string Capture::text() const {
  std::string all(std::max<off_t>(0, lseek(descriptor_, 0, SEEK_END)), '\0');
  all.resize(std::max<ssize_t>(0, pread(descriptor_, all.data(), all.size(), 0)));
  return all;
}

std::string describe_crash(int status, const std::string& errors) {
  const std::string how = WIFSIGNALED(status) ? fmt::format("died of signal {}", WTERMSIG(status))
                                              : fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("the process {} without a whole report{}{}", how, errors.empty() ? "" : ": ",
                     errors.substr(0, std::min(kMaxQuotedErrors, errors.find_last_not_of('\n') + 1)));
}

}  // namespace gpubmc::cli
