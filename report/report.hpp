// A result told in the terms of the user's source. This is plain data: every format is rendered from it alone.
#pragma once

#include "core/execution/context.hpp"
#include "core/ir/code.hpp"

namespace gpubmc::report {

struct Location {
  std::string file;
  uint32_t line = 0;    // 0 where unknown
  uint32_t column = 0;  // in bytes, from 1; 0 where unknown
  std::string function;
  bool operator==(const Location&) const = default;
};

using CallStack = std::vector<Location>;  // innermost first; empty where the source is unknown

// An asynchronous operation. Its ThreadName has the indices of the thread that issued it.
struct Agent {
  std::string_view kind;  // "copy", "bulk copy", "matrix product" and so on
  std::string issuer;     // a thread or a warp
  uint32_t number = 0;    // differs between the agents of one execution
};

struct ThreadName {
  std::string text;
  bool on_device = false;
  std::array<uint32_t, 3> thread{};  // of a device thread
  std::array<uint32_t, 3> block{};   // of a device thread
  uint32_t number = 0;               // of a host thread; 0 is the main one
  std::optional<uint32_t> group;     // of a host thread in a harness
  std::optional<Agent> agent;
};

// A split barrier, as an access leaves it.
struct BarrierState {
  std::string name;
  uint32_t phase = 0;  // the one under way
  uint32_t pending = 0;
  uint32_t expected = 0;
  int64_t bytes = 0;  // that are owed
};

struct Access {
  std::string_view kind;  // read, write or update
  std::string element;
  Space space = Space::Global;
  int64_t offset = 0;
  unsigned size = 0;
  Order order = Order::Plain;
  Scope scope = Scope::System;
};

// Something that a thread does, at a place in the source.
struct Step {
  ThreadName thread;
  std::string action;  // completes a sentence that begins with the thread
  CallStack stack;
  std::optional<Access> access;
  std::optional<BarrierState> barrier;
  std::optional<uint32_t> iteration;  // from 0; only in a program with asynchronous operations
};

struct Cause {
  std::string_view code;  // stable, for programs
  std::string text;
  CallStack stack;
  EventId event = kNone<EventId>;  // one that the trace should show for it
};

struct Input {
  std::string name;
  std::string value;
};

// An edge between two steps of a trace, in different threads.
struct Link {
  enum class Kind : uint8_t { ReadsFrom, Issues, Completes, Synchronises, SameBarrier, Misses, InFlight, Race };
  size_t from = 0;
  size_t to = 0;
  Kind kind = Kind::ReadsFrom;
};

// Why the user lets a finding stand.
struct Acceptance {
  std::string reason;
  bool is_in_source = false;
};

struct Explanation {
  FindingKind kind = FindingKind::DataRace;
  std::string message;
  std::vector<Step> sites;  // what goes wrong; never empty
  std::vector<Cause> causes;
  std::vector<std::string> hints;
  std::vector<Input> inputs;
  size_t inputs_omitted = 0;
  std::vector<Step> trace;  // a few of the events that lead there, in the order of the execution
  std::vector<Link> links;
  std::optional<Acceptance> acceptance;
};

struct Report {
  Conclusion verdict = Verdict::Error;
  bool internal = false;  // an Error that is our fault, not the input's
  std::string reason;
  std::vector<Explanation> findings;
  std::vector<std::string> assumptions;
  std::vector<std::string> notes;
  std::string engine;
  std::vector<Report> answers;  // of engines that disagree
  Stats stats;
  std::vector<Explanation> suppressed;
  // Of a proof: the user's lines of device code that have a barrier, or an access to memory that is not private, by
  // whether it reached one of them. They are sorted, and have no column.
  std::vector<Location> unreached;
  std::vector<Location> reached;
};

constexpr std::string_view name(Link::Kind kind) {
  return std::array{"reads from",   "issues", "completes before", "synchronises",
                    "same barrier", "misses", "still in flight",  "race"}[static_cast<size_t>(kind)];
}

// "FILE:LINE: message"
std::string headline(const Explanation& finding);

}  // namespace gpubmc::report
