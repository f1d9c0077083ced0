// One line on a terminal that says how far a long check has come.
#pragma once

#include <iosfwd>
#include <string>

#include "core/execution/context.hpp"

namespace gpubmc::cli {

// The one that the cursor is in.
void replace_line(std::ostream& terminal, std::string_view text);

class ProgressLine {
 public:
  ProgressLine(const Progress& progress, std::ostream& terminal) : progress_(progress), terminal_(terminal) {}

  // Call it often, with the time since the check began. It draws seldom, and not at all for a short check.
  void update(double seconds);
  void erase();

 private:
  // Where the present count was first seen, from which its pace is judged.
  struct Mark {
    Progress::Phase phase = Progress::Phase::Compiling;
    uint64_t done = 0;
    uint64_t total = 0;
    double seconds = 0;
  };

  std::string text(const Mark& now) const;

  const Progress& progress_;
  std::ostream& terminal_;
  Mark start_;
  uint64_t last_done_ = 0;
  std::optional<double> drawn_at_;
};

}  // namespace gpubmc::cli
