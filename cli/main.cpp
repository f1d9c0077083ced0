// What only a process has: its arguments, its terminal and its signals.
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <sstream>
#include <thread>

#include "cli/cli.hpp"
#include "cli/commands/commands.hpp"

namespace {

constexpr std::chrono::seconds kTimeToReport{2};
constexpr size_t kSignalStackBytes = size_t{64} << 10;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && variable("TERM") != "dumb"; }
bool wants_colour(int descriptor) { return is_terminal(descriptor) && variable("NO_COLOR").empty(); }

// The first Ctrl-C or termination cancels the budget. The second ends the process, but not before that has had time to
// report and clean up: `timeout` sends its signal twice. The signals are blocked and awaited rather than handled,
// because Z3 puts its own handler in place while it solves.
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
    std::this_thread::sleep_for(kTimeToReport);
    sigwait(&signals, &received);
    std::_Exit(128 + received);
  }).detach();
}

// The same without a thread, for a command that forks. Each copy of the process then has the handler too, and a budget
// of its own that the handler cancels. Z3 takes only SIGINT, and a copy is stopped with SIGTERM.
void cancel_in_handler(gpubmc::Budget& budget) {
  static gpubmc::Budget* cancelled = &budget;
  static std::atomic<time_t> first = 0;
  struct sigaction action{};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int received) {
    cancelled->cancel();
    time_t earlier = 0;
    if (!first.compare_exchange_strong(earlier, time(nullptr)) && time(nullptr) - earlier > kTimeToReport.count())
      _exit(128 + received);
  };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
}

// Written beforehand, since a signal handler may not allocate.
struct LastWords {
  std::string out;
  std::string err;
  std::atomic_flag are_said;
};
LastWords* last_words = nullptr;

void say_last_words(int /*signal*/) {
  while (last_words->are_said.test_and_set()) pause();
  std::ignore = write(STDOUT_FILENO, last_words->out.data(), last_words->out.size());
  std::ignore = write(STDERR_FILENO, last_words->err.data(), last_words->err.size());
  _exit(static_cast<int>(gpubmc::cli::ExitStatus::InternalError));
}

// A sanitizer's handler, which says more, is left in place.
void report_crashes(gpubmc::cli::Format format) {
  std::ostringstream out;
  std::ostringstream err;
  const char* reason = "internal error: gpubmc crashed; --engine smt or --engine dpor may get past the fault";
  gpubmc::cli::deliver({.internal = true, .reason = reason}, {.format = format}, {out, err});
  last_words = new LastWords{out.str(), err.str()};
  // The handler needs a stack of its own, should the crash be an overflow of this thread's.
  static std::array<char, kSignalStackBytes> spare;
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = spare.data(), .ss_size = spare.size()};
    sigaltstack(&stack, nullptr);
  }
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_handler = say_last_words;
    action.sa_flags = SA_ONSTACK;
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  report_crashes(gpubmc::cli::requested_format(arguments));
  const auto interrupt = std::make_shared<gpubmc::Budget>();
  if (gpubmc::cli::asks_for_scan(arguments)) {
    cancel_in_handler(*interrupt);
  } else {
    cancel_on_interrupt(interrupt);
  }
  // A closed pipe or a limit on the size of files then fails the write, which is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const gpubmc::cli::Console console{
      std::cout,        std::cerr, wants_colour(STDOUT_FILENO), wants_colour(STDERR_FILENO), interrupt.get(),
      "/proc/self/exe", true,      is_terminal(STDERR_FILENO)};
  return static_cast<int>(gpubmc::cli::run(arguments, console));
}
