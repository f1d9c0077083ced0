// Finds the #if directives that may go another way with the user's real headers, and opens them: all their branches
// are kept, and marked, so that the preprocessor itself shows which declarations they decide. A macro that such a
// branch defines is in doubt too, so this goes in rounds.
#pragma once

#include "frontend/libraries.hpp"
#include "frontend/preprocessed.hpp"
#include "frontend/units.hpp"

namespace gpubmc::frontend {

struct Doubt {
  std::string reason;               // "FILE:LINE: this condition tests ..."
  std::set<std::string> words;      // in the macros that it decides
  bool reaches_everything = false;  // it decides more than declarations
};

class Conditionals {
 public:
  explicit Conditionals(const Unit& unit) : unit_(unit) {}

  // Reads those of the user's files that it has not seen.
  void add(const Inclusions& inclusions);

  // These two need no preprocessor, and may err towards true.
  bool may_be_in_doubt() const;
  bool test(bool (*is_wanted)(std::string_view macro)) const;

  // Opens more of them, given the preprocessor's output for the last round, and gives the texts for the next.
  std::map<std::string, std::string> open(const Preprocessed& seen);
  const std::vector<Doubt>& doubts() const { return doubts_; }

 private:
  // From an #if to its #endif.
  struct Group {
    std::vector<const Directive*> branches;
    std::optional<size_t> doubt;
  };
  struct File {
    std::string text;
    std::vector<Directive> directives;
    std::vector<Group> groups;  // less the include guard
  };

  std::optional<std::string> unknown_query(const Directive& directive) const;
  std::optional<std::string> unknown_macro(const std::string& path, const Directive& directive, bool is_value,
                                           std::string_view name, const Preprocessed& seen) const;
  std::optional<size_t> doubt_about(const std::string& path, const Directive& condition, const Preprocessed& seen);
  void learn_macros(const Preprocessed& seen);
  std::string rewrite(const File& file);
  size_t line_of(const std::string& path, const Directive& directive) const;

  const Unit& unit_;
  Inclusions inclusions_;
  std::map<std::string, File> files_;
  std::multimap<std::string_view, const Directive*> definitions_;
  std::map<std::string, size_t, std::less<>> doubtful_macros_;
  std::vector<Doubt> doubts_;
};

}  // namespace gpubmc::frontend
