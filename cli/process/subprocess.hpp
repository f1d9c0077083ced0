// Runs a command of gpubmc in a process of its own, so that its crash or overrun costs one answer and no more.
#pragma once

#include "cli/process/console.hpp"
#include "report/render/json.hpp"

namespace gpubmc::cli {

struct IsolatedRun {
  std::string verdict;  // as the command gave it, or "crashed" if it gave none or blamed itself
  std::string reason;
  report::Json report = report::Json::object();
  double seconds = 0;

  // The kind of the first finding, or else the verdict.
  std::string outcome() const;
  // Whether it ended for lack of time or memory, or was interrupted.
  bool hit_limit() const;
};

// Whether the reason is lack of time or memory, or an interrupt.
bool names_limit(std::string_view reason);

// `arguments` begin with the command, and `file` goes next. A process that outlives `seconds`, the limit that it
// was given, is killed. Safe to call from several threads.
IsolatedRun run_isolated(const Console& console, std::vector<std::string> arguments, const std::string& file,
                         double seconds);

}  // namespace gpubmc::cli
