#include "frontend/salvage.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

#include "frontend/clang.hpp"
#include "frontend/libraries.hpp"
#include "frontend/outline.hpp"

namespace gpubmc::frontend {
namespace {

constexpr std::array kLackingErrors{
    "use of undeclared identifier", "unknown type name", "no member named", "no template named", "no type named",
    // nvcc accepts these.
    "invalid input constraint 'C'", "reference to __global__ function", "reference to __host__ function",
    "cannot jump from switch", "ordered comparison between pointer and zero"};

struct Error {
  std::string file;  // of the first place that is the user's; empty if there is none
  size_t line = 0;
  size_t column = 0;
  std::string message;
};

std::vector<Error> errors_in(llvm::StringRef diagnostics) {
  const llvm::Regex pattern("^([^ ].*):([0-9]+):([0-9]+): (fatal error|error|note): (.*)$");
  std::vector<Error> errors;
  for (const llvm::StringRef line : llvm::split(diagnostics, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!pattern.match(line, &parts)) continue;
    if (parts[4] != "note") {
      errors.push_back({.message = parts[5].str()});
    } else if (errors.empty() || !parts[5].ends_with("here")) {
      continue;
    }
    Error& error = errors.back();
    if (!error.file.empty() || is_library_file(parts[1])) continue;
    if (llvm::to_integer(parts[2], error.line) && llvm::to_integer(parts[3], error.column)) error.file = parts[1];
  }
  return errors;
}

bool starts_with_any(llvm::StringRef text, llvm::ArrayRef<const char*> prefixes) {
  return llvm::any_of(prefixes, [&](const char* prefix) { return text.starts_with(prefix); });
}

std::optional<std::string> missing_toolkit_header(llvm::StringRef message) {
  if (!message.consume_front("'") || !message.consume_back("' file not found")) return std::nullopt;
  return is_library_header(message) && !message.contains("..") ? std::optional(message.str()) : std::nullopt;
}

// Directives stay, since they may reach beyond the extent, but for those that belong to the code.
void blank(std::string& text, Extent extent) {
  const std::string old = text.substr(extent.begin, extent.end - extent.begin);
  std::replace_if(&text[extent.begin], &text[extent.end], [](char c) { return c != '\n'; }, ' ');
  for (const Directive& directive : directives_of(old)) {
    if (directive.command == "pragma" || directive.command == "include") continue;
    llvm::copy(directive.text, &text[extent.begin + (directive.text.data() - old.data())]);
  }
}

std::string stop_for(std::string message) {
  llvm::erase_if(message, [](char c) { return c == '"' || c == '\\' || c == '?'; });
  return "__gpubmc_unsupported(\"" + std::string(kUncompiledPrefix) + " (" + message + ")\", '!');";
}

// Gives the errors that led to an edit.
std::vector<Error> leave_out(std::string& text, const std::vector<Error>& errors) {
  const Outline outline = outline_of(text);
  std::vector<Extent> blanked;
  std::map<size_t, std::string, std::greater<>> stops;
  std::vector<Error> handled;
  for (const Error& error : errors) {
    const size_t offset = offset_of(text, error.line, error.column);
    const auto holds = [&](const Extent& extent) { return extent.contains(offset); };
    if (llvm::any_of(blanked, holds)) continue;
    const auto body = llvm::find_if(outline.bodies, holds);
    const auto declaration = llvm::find_if(outline.declarations, holds);
    if (declaration == outline.declarations.end()) continue;
    const bool stops_body = body != outline.bodies.end() && text.find(kUncompiledPrefix, body->begin) >= body->end;
    blanked.push_back(stops_body ? *body : *declaration);
    blank(text, blanked.back());
    std::erase_if(stops, [&](const auto& stop) { return blanked.back().contains(stop.first); });
    // Where the error is, the preprocessor is known to keep the text, unless that line is a directive.
    if (stops_body) stops[text[offset] == ' ' ? offset : body->begin] = stop_for(error.message);
    handled.push_back(error);
  }
  for (const auto& [offset, stop] : stops) text.insert(offset, stop);
  return handled;
}

}  // namespace

bool is_library_file(std::string_view path) {
  const llvm::StringRef name = path;
  return name.starts_with(kHeaderFolderName) || name.starts_with("/usr/include/") || name.contains("/include/c++/") ||
         name.contains("/lib/clang/") || name.ends_with("<built-in>") || name == "<scratch space>" ||
         name == "<command line>" || is_cccl_file(path) || is_toolkit_file(path);
}

// Clang stops at a missing header, and the errors before it will come again.
bool Salvage::supply_header(const std::string& diagnostics) {
  const std::vector<Error> errors = errors_in(diagnostics);
  const std::optional<std::string> header =
      errors.empty() ? std::nullopt : missing_toolkit_header(errors.back().message);
  return header && empty_headers.insert(*header).second;
}

bool starts_in_system_header(const std::string& diagnostics) {
  llvm::SmallVector<llvm::StringRef> parts;
  return llvm::Regex("^([^ ][^:]*):[0-9]+:[0-9]+: error: ", llvm::Regex::Newline).match(diagnostics, &parts) &&
         parts[1].starts_with("/") && is_library_file(parts[1]);
}

bool Salvage::respond_to(const std::string& diagnostics) {
  const std::vector<Error> errors = errors_in(diagnostics);
  if (errors.empty()) return false;
  if (errors.back().message.ends_with("file not found")) return supply_header(diagnostics);
  if (omissions.empty() && !starts_with_any(errors.front().message, kLackingErrors)) return false;
  std::map<std::string, std::vector<Error>> by_file;
  for (const Error& error : errors) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(error.file, ignored))
      by_file[std::filesystem::canonical(error.file)].push_back(error);
  }
  const size_t before = omissions.size();
  for (const auto& [file, its_errors] : by_file) {
    if (!texts.contains(file)) texts[file] = read_source(file);
    for (const Error& error : leave_out(texts[file], its_errors)) {
      omissions.push_back(error.file + ":" + std::to_string(error.line) + " (" + error.message + ")");
    }
  }
  return omissions.size() > before;
}

}  // namespace gpubmc::frontend
