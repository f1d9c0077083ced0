// Work in a copy of this process, which has all that this one has compiled. Its crash or overrun costs one answer and
// no more. Only a process with a single thread may make one.
#pragma once

#include <sys/types.h>

#include <functional>

#include "cli/process/capture.hpp"
#include "report/report.hpp"

namespace gpubmc::cli {

// One end of a connection that carries whole messages.
class Channel {
 public:
  Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // If the other side is gone, the message is lost, and receive() tells.
  void send(std::string_view message) const;
  // Waits. None once the other side has ended, or has called finish().
  std::optional<std::string> receive() const;
  // Whether receive() has something to say.
  bool is_ready() const;
  void finish() const;

 private:
  friend class Fork;
  friend void await_any(const std::vector<const Channel*>& channels);

  int descriptor_ = -1;
};

// Returns when one is ready, and otherwise soon enough for limits and interrupts to be looked at.
void await_any(const std::vector<const Channel*>& channels);

class Fork {
 public:
  // A leader has a process group, which ends with it. The copy of `interrupt` in the child is cancelled to stop it.
  enum class Role : uint8_t { Member, Leader };

  Fork(const std::function<void(const Channel&)>& work, const Budget* interrupt, Role role = Role::Member);
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;
  ~Fork();

  const Channel& channel() const { return channel_; }
  // From now on, in place of any earlier limits.
  void limit(std::optional<double> seconds, std::optional<uint64_t> megabytes);
  // A message, if there is one. Call it often, since it also stops a child that has passed a limit or is interrupted.
  // What the child says after that is dropped.
  std::optional<std::string> next();
  bool has_ended() const { return has_ended_; }
  // Why it has ended, for one that should have said more.
  report::Report failure() const;

 private:
  void enforce_limits();
  void end();

  Channel channel_;
  Capture errors_;
  const Budget* interrupt_;
  Role role_;
  pid_t id_ = 0;
  std::optional<Budget> time_;
  std::optional<uint64_t> megabytes_;
  std::optional<std::string> stopped_for_;
  bool has_ended_ = false;
  int status_ = 0;
};

}  // namespace gpubmc::cli
