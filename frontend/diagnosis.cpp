#include "frontend/diagnosis.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <deque>
#include <filesystem>

#include "frontend/libraries.hpp"
#include "frontend/outline.hpp"
#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;

bool has_any(llvm::StringRef text, std::initializer_list<const char*> parts) {
  return llvm::any_of(parts, [&](const char* part) { return text.contains(part); });
}

// The checkout that holds the file, else the working folder if that does, else the file's own folder.
fs::path project_of(const std::string& file) {
  std::error_code ignored;
  const fs::path own = fs::weakly_canonical(fs::absolute(file, ignored), ignored).parent_path();
  fs::path project = own;
  for (fs::path folder = own; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored)) return folder;
    if (folder == fs::current_path(ignored)) project = folder;
  }
  return project;
}

// The least deep one in the project.
std::optional<std::string> folder_with(const std::string& header, const std::string& includer) {
  constexpr size_t kMostFolders = 4000;
  if (includer.empty() || header.starts_with('/')) return std::nullopt;
  std::error_code error;
  std::deque<fs::path> folders{project_of(includer)};
  for (size_t at = 0; at < folders.size(); ++at) {
    if (fs::is_regular_file(folders[at] / header, error)) return fs::proximate(folders[at], error);
    std::set<fs::path> inner;
    for (fs::directory_iterator one(folders[at], error), end; !error && one != end && folders.size() < kMostFolders;
         one.increment(error)) {
      if (std::error_code ignored; one->is_directory(ignored) && !one->path().filename().string().starts_with('.'))
        inner.insert(one->path());
    }
    folders.insert(folders.end(), inner.begin(), inner.end());
  }
  return std::nullopt;
}

std::string remedy_for(const CompileError& error, const std::set<std::string>& absent) {
  if (const std::optional<std::string> header = error.missing_header()) {
    const std::optional<std::string> folder = folder_with(*header, error.file);
    return folder ? "add -I " + *folder + ", or the build's own options with -p"
                  : "give its folder with -I, or the build's own options with -p";
  }
  if (const std::optional<std::string> header = error.header_to_blame(absent))
    return "that needs <" + *header + ">, which was not found: give its folder with -I";
  if (error.is_directive || has_any(error.message, {"static assertion failed"}))
    return "give the -D and --arch of your build, or its options with -p";
  const std::vector<std::string> names = error.names();
  if (!error.lacks_declaration() || names.empty()) return "";
  const llvm::StringRef name = names.front();
  if (llvm::is_contained({"concept", "requires", "consteval", "constinit", "char8_t"}, name))
    return "that needs --std c++20";
  if (name.starts_with("atomic") && (name.ends_with("_block") || name.ends_with("_system")))
    return "that needs --arch sm_60 or later";
  if (name.size() > 1 && name == name.upper())
    return "if your build defines it, pass -D" + name.str() + "=VALUE, or the build's options with -p";
  if (absent.empty()) return "if your build declares it, give the build's -D and -I, or its options with -p";
  return "it may come from <" + llvm::join(absent, ">, <") + ">, which -I would supply";
}

}  // namespace

std::string CompileError::place() const { return file.empty() ? own_place : file + ":" + std::to_string(line); }

std::optional<std::string> CompileError::missing_header() const {
  llvm::StringRef text = message;
  if (!text.consume_front("'") || !text.contains("' file not found")) return std::nullopt;
  return text.split("' file not found").first.str();
}

std::vector<std::string> CompileError::names() const {
  std::vector<std::string> all;
  bool is_quoted = false;
  // What follows a semicolon is clang's guess.
  for (const llvm::StringRef part : llvm::split(llvm::StringRef(message).split(';').first, '\'')) {
    if (!std::exchange(is_quoted, !is_quoted)) continue;
    for (const llvm::StringRef name : {part.substr(part.rfind(':') + 1), part.split(':').first}) {
      if (is_identifier(name) && !llvm::is_contained(all, name)) all.emplace_back(name);
    }
  }
  return all;
}

bool CompileError::lacks_declaration() const {
  return llvm::any_of(std::array{"use of undeclared identifier", "unknown type name", "no member named",
                                 "no template named", "no type named"},
                      [&](const char* start) { return message.starts_with(start); });
}

std::optional<std::string> CompileError::header_to_blame(const std::set<std::string>& absent) const {
  for (const std::string& name : lacks_declaration() ? names() : std::vector<std::string>()) {
    // With the underscore, a namespace matches the prefix of its library's macros.
    if (std::optional<std::string> header = Inclusions{.missing = absent}.possible_source_of(name + "_")) return header;
  }
  return std::nullopt;
}

std::vector<CompileError> errors_in(const std::string& diagnostics) {
  const llvm::Regex pattern("^([^ ].*):([0-9]+):([0-9]+): (fatal error|error|note): (.*)$");
  const llvm::Regex directive("^ *[0-9]+ \\|[ \t]*#[ \t]*error");
  std::vector<CompileError> errors;
  for (const llvm::StringRef line : llvm::split(diagnostics, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!errors.empty() && line.contains("error") && directive.match(line)) errors.back().is_directive = true;
    if (!has_any(line, {"error: ", "note: "}) || !pattern.match(line, &parts)) continue;
    if (parts[4] != "note") {
      errors.push_back({.message = parts[5].str(), .own_place = parts[1].str() + ":" + parts[2].str()});
    } else if (errors.empty() || !parts[5].ends_with("here")) {
      continue;
    }
    CompileError& error = errors.back();
    if (!error.file.empty() || is_library_file(parts[1])) continue;
    if (llvm::to_integer(parts[2], error.line) && llvm::to_integer(parts[3], error.column)) error.file = parts[1];
  }
  return errors;
}

std::string explain(const CompileError& error, const std::set<std::string>& absent_headers) {
  const std::string remedy = remedy_for(error, absent_headers);
  const bool is_elsewhere = error.header_to_blame(absent_headers).has_value();
  return error.place() + ": " + (error.is_directive ? "#error " : "") +
         (is_elsewhere ? error.message.substr(0, error.message.find(';')) : error.message) +
         (remedy.empty() ? "" : "; " + remedy);
}

}  // namespace gpubmc::frontend
