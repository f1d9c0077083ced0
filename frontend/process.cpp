#include "frontend/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <system_error>
#include <utility>

namespace gpubmc::frontend {
namespace {

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(ends_[0]);
    close_writer();
  }
  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void close_writer() {
    if (ends_[1] >= 0) close(ends_[1]);
    ends_[1] = -1;
  }

 private:
  std::array<int, 2> ends_{};
};

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> vector;
  vector.reserve(words.size() + 1);
  for (std::string& word : words) vector.push_back(word.data());
  vector.push_back(nullptr);
  return vector;
}

std::vector<std::string> environment_with(const std::vector<std::string>& variables) {
  std::vector<std::string> all = variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view start(*entry, std::string_view(*entry).find('=') + 1);
    if (std::ranges::none_of(variables, [&](const std::string& one) { return one.starts_with(start); }))
      all.emplace_back(*entry);
  }
  return all;
}

class Child {
 public:
  Child(std::vector<std::string>& arguments, std::vector<std::string> environment, const Pipe& input,
        const Pipe& output, const Pipe& errors) {
    const std::vector<char*> vector = pointers_to(arguments);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output.writer(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors.writer(), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, input.reader(), STDIN_FILENO);
    const int error = posix_spawnp(&id_, vector[0], &actions, nullptr, vector.data(), pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw InputError("cannot run " + arguments[0] + ": " + std::generic_category().message(error));
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    wait();
  }

  pid_t id() const { return id_; }

  int wait() {
    int status = 0;
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
    return status;
  }

 private:
  pid_t id_ = 0;
};

// At the end of the stream the descriptor becomes negative, which poll() skips.
void drain(pollfd& stream, std::string& text) {
  if (stream.fd < 0 || stream.revents == 0) return;
  std::array<char, 65536> buffer;
  const ssize_t count = read(stream.fd, buffer.data(), buffer.size());
  if (count > 0) {
    text.append(buffer.data(), static_cast<size_t>(count));
  } else if (count == 0 || errno != EINTR) {
    stream.fd = -1;
  }
}

// Less the pages of files, such as its libraries, which are not its own.
uint64_t private_megabytes(pid_t process) {
  uint64_t total = 0;
  uint64_t resident = 0;
  uint64_t shared = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> total >> resident >> shared;
  return (resident - std::min(resident, shared)) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE)) >> 20;
}

// One child's part in the memory of all that run at once. Like the limit, that total is a matter of the whole process.
class MemoryShare {
 public:
  MemoryShare() = default;
  MemoryShare(const MemoryShare&) = delete;
  MemoryShare& operator=(const MemoryShare&) = delete;
  ~MemoryShare() { total_with(0); }

  uint64_t total_with(uint64_t megabytes) {
    static std::atomic<uint64_t> total = 0;
    return total += megabytes - std::exchange(own_, megabytes);
  }

 private:
  uint64_t own_ = 0;
};

void check_memory(const Child& child, MemoryShare& share, const std::string& program, const Budget& budget) {
  const std::optional<uint64_t> limit = budget.megabytes();
  if (!limit || share.total_with(private_megabytes(child.id())) + private_megabytes(getpid()) <= *limit) return;
  throw LimitReached("the memory limit of " + std::to_string(*limit) + " MB was reached in " + program +
                     "; raise --memory-limit");
}

}  // namespace

ProcessResult run_process(std::vector<std::string> arguments, const Budget& budget,
                          const std::vector<std::string>& variables, const std::function<void()>& meanwhile) {
  constexpr int kPollMilliseconds = 20;
  Pipe input;
  Pipe output;
  Pipe errors;
  Child child(arguments, environment_with(variables), input, output, errors);
  output.close_writer();
  errors.close_writer();
  if (meanwhile) meanwhile();
  input.close_writer();

  MemoryShare share;
  ProcessResult result;
  std::array<pollfd, 2> streams{pollfd{output.reader(), POLLIN, 0}, pollfd{errors.reader(), POLLIN, 0}};
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    budget.check();
    check_memory(child, share, arguments[0], budget);
    if (poll(streams.data(), streams.size(), kPollMilliseconds) <= 0) continue;
    drain(streams[0], result.output);
    drain(streams[1], result.errors);
  }
  const int status = child.wait();
  result.succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return result;
}

}  // namespace gpubmc::frontend
