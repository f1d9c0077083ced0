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

struct Remedy {
  llvm::StringRef message;  // how it begins
  Edit edit;
};
constexpr std::array kRemedies{Remedy{"invalid % escape in inline assembly", sign_registers}};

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
    if (parts[4] == "error") {
      const auto* found =
          llvm::find_if(kRemedies, [&](const Remedy& one) { return parts[5].starts_with(one.message); });
      edit = found != kRemedies.end() ? found->edit : nullptr;
    } else if (!parts[5].starts_with("expanded from")) {
      continue;
    }
    Place place{.file = parts[1].str(), .edit = edit};
    if (edit != nullptr && llvm::to_integer(parts[2], place.line) && llvm::to_integer(parts[3], place.column))
      places.push_back(std::move(place));
  }
  return places;
}

}  // namespace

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
