#include "cli/process/fork.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <system_error>
#include <utility>

#include "cli/process/console.hpp"
#include "report/explain/build.hpp"

namespace gpubmc::cli {
namespace {

constexpr int kPollMilliseconds = 25;
// For a child to stop its own children, and to remove its temporary files.
constexpr double kSecondsToStop = 1.5;
// A child first gets the chance to meet its limit on memory by itself: this much more, and a tenth of the limit.
constexpr uint64_t kSpareMegabytes = 64;

template <class Transfer, class Byte>
bool transfer_all(Transfer transfer, int descriptor, Byte* bytes, size_t count, int flags) {
  while (count > 0) {
    const ssize_t done = transfer(descriptor, bytes, count, flags);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    bytes += done;
    count -= static_cast<size_t>(done);
  }
  return true;
}

uint64_t resident_megabytes_of(pid_t process) {
  uint64_t total = 0;
  uint64_t resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> total >> resident;
  return resident * static_cast<uint64_t>(sysconf(_SC_PAGESIZE)) >> 20;
}

// Nothing that the child writes, not even the last words of a crash, may reach the command's own output.
void leave_parent(pid_t parent, const Capture& errors) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(0);
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(nowhere, STDIN_FILENO);
  dup2(nowhere, STDOUT_FILENO);
  dup2(errors.descriptor(), STDERR_FILENO);
}

}  // namespace

Channel::~Channel() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Channel::send(std::string_view message) const {
  const size_t size = message.size();
  transfer_all(::send, descriptor_, reinterpret_cast<const char*>(&size), sizeof size, MSG_NOSIGNAL);
  transfer_all(::send, descriptor_, message.data(), message.size(), MSG_NOSIGNAL);
}

std::optional<std::string> Channel::receive() const {
  size_t size = 0;
  if (!transfer_all(::recv, descriptor_, reinterpret_cast<char*>(&size), sizeof size, 0)) return std::nullopt;
  std::string message(size, '\0');
  if (!transfer_all(::recv, descriptor_, message.data(), size, 0)) return std::nullopt;
  return message;
}

bool Channel::is_ready() const {
  pollfd watched{descriptor_, POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

void Channel::finish() const { shutdown(descriptor_, SHUT_WR); }

void await_any(const std::vector<const Channel*>& channels) {
  std::vector<pollfd> watched;
  watched.reserve(channels.size());
  for (const Channel* channel : channels) watched.push_back({channel->descriptor_, POLLIN, 0});
  poll(watched.data(), watched.size(), kPollMilliseconds);
}

Fork::Fork(const std::function<void(const Channel&)>& work, const Budget* interrupt, Role role)
    : interrupt_(interrupt), role_(role) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw LimitReached("cannot start a process: " + std::generic_category().message(errno) + "; lower -j");
  Channel other;
  channel_.descriptor_ = ends[0];
  other.descriptor_ = ends[1];
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw LimitReached("cannot start a process: " + std::generic_category().message(errno) + "; lower -j");
  // Both sides do it, since either may run first.
  if (role == Role::Leader) setpgid(id_, id_);
  if (id_ != 0) return;
  leave_parent(parent, errors_);
  try {
    work(other);
  } catch (...) {
    const std::string reason = report::from_failure(std::current_exception()).reason;
    std::ignore = write(STDERR_FILENO, reason.data(), reason.size());
    _exit(static_cast<int>(ExitStatus::InternalError));
  }
  _exit(0);
}

Fork::~Fork() { end(); }

void Fork::end() {
  if (std::exchange(has_ended_, true)) return;
  kill(role_ == Role::Leader ? -id_ : id_, SIGKILL);
  while (waitpid(id_, &status_, 0) < 0 && errno == EINTR) {
  }
}

void Fork::limit(std::optional<double> seconds, std::optional<uint64_t> megabytes) {
  if (stopped_for_) return;
  time_.emplace(seconds, std::nullopt);
  megabytes_ = megabytes;
}

void Fork::enforce_limits() {
  if (megabytes_ && resident_megabytes_of(id_) > *megabytes_ + *megabytes_ / 10 + kSpareMegabytes) {
    stopped_for_ = fmt::format("the memory limit of {} MB was reached; raise --memory-limit or lower -j", *megabytes_);
    return end();
  }
  if (stopped_for_) return time_->spent() ? end() : void();
  if (interrupt_ != nullptr) stopped_for_ = interrupt_->spent();
  if (!stopped_for_ && time_) stopped_for_ = time_->spent();
  if (!stopped_for_) return;
  kill(id_, SIGTERM);
  channel_.finish();
  time_.emplace(kSecondsToStop, std::nullopt);
}

std::optional<std::string> Fork::next() {
  while (!has_ended_ && channel_.is_ready()) {
    std::optional<std::string> message = channel_.receive();
    if (!message) end();
    if (!stopped_for_) return message;
  }
  if (!has_ended_) enforce_limits();
  return std::nullopt;
}

report::Report Fork::failure() const {
  if (stopped_for_) return {.verdict = Verdict::Inconclusive, .reason = *stopped_for_};
  const std::string errors = errors_.text();
  const bool has_said_why = WIFEXITED(status_) && WEXITSTATUS(status_) == static_cast<int>(ExitStatus::InternalError);
  const bool is_killed = WIFSIGNALED(status_) && WTERMSIG(status_) == SIGKILL;
  std::string reason = has_said_why && errors.empty() ? "gpubmc crashed" : describe_crash(status_, errors);
  if (is_killed) reason += "; if memory ran out, lower --memory-limit";
  return {.internal = true, .reason = "internal error: " + reason};
}

}  // namespace gpubmc::cli
