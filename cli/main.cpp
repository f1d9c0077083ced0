// What only a process has: its arguments, its terminal and its signals.
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <thread>

#include "cli/cli.hpp"

namespace {

bool wants_colour(int descriptor) {
  const auto variable = [](const char* name) -> std::string_view {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  return isatty(descriptor) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

// The first Ctrl-C or termination cancels the budget, and the second ends the process. The signals are blocked and
// awaited rather than handled, because Z3 puts its own handler in place while it solves.
void cancel_on_interrupt(const std::shared_ptr<gpubmc::Budget>& budget) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals, budget] {
    int received = 0;
    sigwait(&signals, &received);
    budget->cancel();
    sigwait(&signals, &received);
    std::_Exit(128 + received);
  }).detach();
}

}  // namespace

int main(int argc, char** argv) {
  const auto interrupt = std::make_shared<gpubmc::Budget>();
  cancel_on_interrupt(interrupt);
  // A closed pipe or a limit on the size of files then fails the write, which is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const gpubmc::cli::Console console{
      std::cout,        std::cerr, wants_colour(STDOUT_FILENO), wants_colour(STDERR_FILENO), interrupt.get(),
      "/proc/self/exe", true};
  return static_cast<int>(gpubmc::cli::run({argv + 1, argv + argc}, console));
}
