// Findings that the user has accepted: by a comment `gpubmc-ignore: KIND reason` at a site, or in a file of such rules.
#pragma once

#include "frontend/comments.hpp"
#include "report/render/excerpt.hpp"

namespace gpubmc::cli {

class Suppressions {
 public:
  // Each line is `KIND FILE[:LINE] reason`. Throws InputError, with FILE:LINE, for any other.
  void read(const std::string& file);

  // Moves the accepted findings to `report.suppressed`, and notes comments that cannot be understood.
  void apply(report::Report& report, const Budget& budget);

 private:
  struct Rule {
    FindingKind kind{};
    std::string pattern;
    uint32_t line = 0;  // 0 for any
    std::string reason;
  };

  std::optional<report::Acceptance> by_rule(FindingKind kind, const report::Location& site) const;
  std::optional<report::Acceptance> by_comment(FindingKind kind, const report::Location& site,
                                               std::vector<std::string>& notes, const Budget& budget);

  std::vector<Rule> rules_;
  report::SourceFiles sources_;
  std::map<std::string, frontend::Comments> comments_;  // of the files that clang was asked about
};

}  // namespace gpubmc::cli
