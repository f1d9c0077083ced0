// Reads what `clang -E -dD` prints: which macros were defined where, and the declarations of the namespaces.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "frontend/declarations.hpp"

namespace gpubmc::frontend {

// What conditionals.hpp puts into the source, each with the number of a doubt: a pragma that opens a stretch of text,
// one that closes it, and a token in the expansion of a macro.
inline constexpr std::string_view kDoubtPragma = "gpubmc_doubt";
inline constexpr std::string_view kDoubtEndPragma = "gpubmc_end_doubt";
inline constexpr std::string_view kDoubtToken = "__gpubmc_doubt_";

class Preprocessed {
 public:
  struct Event {
    enum class Kind : uint8_t { Enter, Move, Leave, Define, Undefine, Pragma };
    Kind kind = Kind::Move;
    std::string_view name;  // of the macro or the pragma
    const std::string* file = nullptr;
    size_t line = 0;
    size_t line_left = 0;  // in the file of the event before
    size_t offset = 0;     // in the text
    std::optional<size_t> doubt;
  };

  explicit Preprocessed(std::string text);

  std::string_view text() const { return *text_; }
  const std::vector<Event>& events() const { return events_; }
  // When the preprocessor first came to that line of the file, whose path is canonical.
  bool is_defined_at(std::string_view macro, const std::string& file, size_t line) const;
  // Nothing if the braces do not match. The views last as long as this object, wherever it moves.
  std::optional<std::vector<Declaration>> declarations() const;

 private:
  struct Stretch {
    Extent extent;
    size_t doubt = 0;
  };

  const std::string* file_named(std::string_view literal);
  void add_doubts(Declaration& declaration, Extent extent, std::span<const Extent> bodies) const;

  std::unique_ptr<const std::string> text_;
  std::map<std::string_view, std::string> files_;  // by their literals
  std::vector<Event> events_;
  std::vector<Stretch> stretches_;
};

}  // namespace gpubmc::frontend
