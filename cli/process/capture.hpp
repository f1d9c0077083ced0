// What a child process writes, and what to say of one that dies.
#pragma once

#include <string>

namespace gpubmc::cli {

// A file in memory, which unlike a pipe need not be drained while the child runs.
class Capture {
 public:
  Capture();
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  int descriptor() const { return descriptor_; }
  std::string text() const;

 private:
  int descriptor_;
};

// `status` is waitpid's, and `errors` what the process wrote to standard error.
std::string describe_crash(int status, const std::string& errors);

}  // namespace gpubmc::cli
