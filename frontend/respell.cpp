#include "frontend/respell.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

#include "frontend/outline.hpp"
#include "frontend/units.hpp"

namespace gpubmc::frontend {
namespace {

// Edits the text at `offset`, where clang points, and says whether it has.
using Edit = bool (*)(std::string& text, size_t offset);

// Clang names only the first in a statement, so the rest of that literal is done too.
bool sign_registers(std::string& text, size_t offset) {
  const size_t first = text.rfind('%', offset);
  if (first == std::string::npos || first + 2 < offset || !llvm::isAlpha(text[first + 1])) return false;
  for (size_t at = first; at + 2 < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] != '%') continue;
    if (llvm::isAlpha(text[at + 1]) && !llvm::isDigit(text[at + 2])) text[at] = kRegisterSign;
    ++at;
  }
  return text[first] == kRegisterSign;
}

// nvcc ignores a hint that is misplaced or repeated, and clang points beside it.
bool drop_misplaced_hints(std::string& text, size_t) { return drop_unroll_hints(text); }

// As in `#define UNROLL #pragma unroll`, which works because nvcc reads the preprocessor's output anew.
bool drop_expanded_hints(std::string& text, size_t offset) { return text[offset] == '#' && drop_unroll_hints(text); }

// As in `__device__ [[nodiscard]] int f()`. These attributes only decide warnings.
bool drop_attribute(std::string& text, size_t offset) {
  llvm::SmallVector<llvm::StringRef> parts;
  const llvm::Regex pattern(R"re(^\[\[ *(nodiscard|maybe_unused|deprecated|noreturn) *(\("[^"]*"\))? *]])re");
  if (!pattern.match(llvm::StringRef(text).substr(offset).split('\n').first, &parts)) return false;
  text.replace(offset, parts[0].size(), parts[0].size(), ' ');
  return true;
}

// In the declaration at `offset`, if that has the word `beside`.
bool replace_specifier(std::string& text, size_t offset, std::string_view word, std::string_view with,
                       std::string_view beside = "__shared__") {
  std::map<std::string_view, size_t> words;
  for (const std::string_view token : tokens_of(text)) {
    const size_t at = token.data() - text.data();
    words[token] = at;
    if (token != ";" && token != "{" && token != "}") continue;
    if (at > offset) break;
    words.clear();
  }
  if (!words.contains(word) || !words.contains(beside)) return false;
  text.replace(words[word], word.size(), std::string(with).append(word.size() - with.size(), ' '));
  return true;
}

// nvcc runs no constructor of a shared variable. An initialiser that is written out is an error for it too.
bool skip_constructor(std::string& text, size_t offset) {
  const size_t next = text.find_first_of("={;", offset);
  return next != std::string::npos && text[next] == ';' && replace_specifier(text, offset, "__shared__", "__gpubmc_s");
}

// Clang wants that constructor, which never runs, to be the host's too.
bool share_constructor(std::string& text, size_t offset) {
  return replace_specifier(text, offset, "__device__", "__gpubmc_h", "(");
}

// nvcc takes it for a definition if it has a size.
bool drop_extern(std::string& text, size_t offset) { return replace_specifier(text, offset, "extern", ""); }
bool drop_device(std::string& text, size_t offset) { return replace_specifier(text, offset, "__device__", ""); }

// As in `if constexpr (this->is_static_member)`.
bool name_class(std::string& text, size_t offset) {
  constexpr std::string_view kThis = "this->";
  if (text.compare(offset, kThis.size(), kThis) != 0) return false;
  text.replace(offset, kThis.size(), "__gC::");
  return true;
}

struct Remedy {
  llvm::StringRef message;  // a part of an error's or a note's
  Edit edit;
};
constexpr std::array<Remedy, 11> kRemedies{{
    {"invalid % escape in inline assembly", sign_registers},
    {"'#pragma unroll", drop_misplaced_hints},
    {"'#pragma nounroll", drop_misplaced_hints},
    {"'; must be positive", drop_misplaced_hints},
    {"expected expression", drop_expanded_hints},
    {"use of 'this' pointer is only allowed", name_class},
    {"an attribute list cannot appear here", drop_attribute},
    {"initialization is not supported for __shared__ variables", skip_constructor},
    {"' in global initializer", share_constructor},
    {"' cannot be 'extern'", drop_extern},
    {"are not allowed on non-static local variables", drop_device},
}};

struct Place {
  std::string file;
  size_t line = 0;
  size_t column = 0;
  Edit edit = nullptr;
};

// Of an error in a macro, the places are its use and each step of the expansion.
std::vector<Place> places_in(llvm::StringRef diagnostics) {
  const llvm::Regex pattern("^([^ ].*):([0-9]+):([0-9]+): (error|note): (.*)$");
  std::vector<Place> places;
  Edit edit = nullptr;
  for (const llvm::StringRef line : llvm::split(diagnostics, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!pattern.match(line, &parts)) continue;
    const auto* found = llvm::find_if(kRemedies, [&](const Remedy& one) { return parts[5].contains(one.message); });
    if (found != kRemedies.end() || parts[4] == "error") {
      edit = found != kRemedies.end() ? found->edit : nullptr;
      if (edit == share_constructor) continue;  // which the note names
    } else if (!parts[5].starts_with("expanded from") && edit != share_constructor) {
      continue;
    }
    Place place{.file = parts[1].str(), .edit = edit};
    if (edit != nullptr && llvm::to_integer(parts[2], place.line) && llvm::to_integer(parts[3], place.column))
      places.push_back(std::move(place));
  }
  return places;
}

}  // namespace

bool drop_unroll_hints(std::string& text) {
  const std::string before = text;
  const auto blank = [&](std::string_view part) {
    const auto start = text.begin() + (part.data() - before.data());
    std::replace_if(start, start + std::ssize(part), [](char c) { return c != '\n' && c != '\r' && c != '\\'; }, ' ');
  };
  const auto is_hint = [](llvm::StringRef word) { return word.starts_with("unroll") || word.starts_with("nounroll"); };
  std::vector<std::string_view> tokens = tokens_of(before);
  for (const Directive& directive : directives_of(before)) {
    if (directive.command == "define") {
      llvm::append_range(tokens, directive.operands);
      const auto& words = directive.operands;
      if (words.size() > 3 && words[1] == "#" && words[2] == "pragma" && is_hint(words[3]))
        blank({words[1].begin(), words.back().end()});
    }
    if (directive.command == "pragma" && !directive.operands.empty() && is_hint(directive.operands[0]))
      blank({directive.text.begin(), directive.operands.back().end()});
  }
  for (size_t at = 2; at < tokens.size(); ++at) {
    if (tokens[at - 2] == "_Pragma" && is_hint(tokens[at].substr(1)))
      blank(tokens[at].substr(1, tokens[at].size() - 2));
  }
  return text != before;
}

bool respell(const std::string& diagnostics, std::map<std::string, std::string>& texts) {
  bool has_edited = false;
  for (const Place& place : places_in(diagnostics)) {
    std::error_code error;
    const std::string file = std::filesystem::canonical(place.file, error);
    if (error) continue;
    std::string text = texts.contains(file) ? texts[file] : read_source(file);
    const size_t offset = offset_of(text, place.line, place.column);
    if (offset >= text.size() || !place.edit(text, offset)) continue;
    texts[file] = std::move(text);
    has_edited = true;
  }
  return has_edited;
}

std::string guard_main_file(std::string text) {
  const std::vector<Directive> all = directives_of(text);
  if (all.empty() || all[0].command != "pragma" || all[0].operands != std::vector<std::string_view>{"once"})
    return text;
  const std::string_view pragma(all[0].text.begin(), all[0].operands[0].end());
  const std::string breaks(std::ranges::count(pragma, '\n'), '\n');
  return text.replace(pragma.data() - text.data(), pragma.size(), breaks + "#if !__INCLUDE_LEVEL__") + "\n\n#endif\n";
}

}  // namespace gpubmc::frontend
