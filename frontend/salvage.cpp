#include "frontend/salvage.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

#include "frontend/clang.hpp"
#include "frontend/declarations.hpp"
#include "frontend/libraries.hpp"

namespace gpubmc::frontend {
namespace {

using Error = CompileError;

bool is_accepted_by_nvcc(const Error& error) {
  return llvm::any_of(
      std::array{"invalid input constraint 'C'", "reference to __global__ function", "reference to __host__ function",
                 "cannot jump from switch", "ordered comparison between pointer and zero"},
      [&](const char* start) { return error.message.starts_with(start); });
}

// What else clang says of code whose header is empty.
bool may_lack_header(const Error& error) {
  return llvm::any_of(std::array{"expected namespace name", "expected class name", "a type specifier is required",
                                 "undefined template", "incomplete type"},
                      [&](const char* part) { return error.message.find(part) != std::string::npos; });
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

std::string stop_for(std::string message, const std::optional<std::string>& header) {
  message = " (" + message + ")" + (header ? " without <" + *header + "> (give its folder with -I)" : "");
  llvm::erase_if(message, [](char c) { return c == '"' || c == '\\' || c == '?'; });
  return "__gpubmc_unsupported(\"" + std::string(kUncompiledPrefix) + message + "\", '!');";
}

// A macro may expand to whole declarations and so need no semicolon, and then the outline joins it to the next one.
// Gives the use, alone on its lines at the start of such a declaration, that holds the offset.
std::optional<Extent> macro_use_at(std::string_view text, Extent declaration, size_t offset) {
  const std::vector<std::string_view> tokens =
      tokens_of(text.substr(declaration.begin, declaration.end - declaration.begin));
  const auto start = [&](size_t at) { return static_cast<size_t>(tokens[at].data() - text.data()); };
  for (size_t first = 0, next = 0; first + 1 < tokens.size(); first = next) {
    if (!is_identifier(tokens[first]) || llvm::StringRef(tokens[first]).upper() != tokens[first]) break;
    int depth = 0;
    for (next = first + 1; next < tokens.size() && (depth > 0 || (next == first + 1 && tokens[next] == "(")); ++next)
      depth += static_cast<int>(tokens[next] == "(") - static_cast<int>(tokens[next] == ")");
    if (next == tokens.size() || !is_identifier(tokens[next]) || text.find('\n', start(next - 1)) > start(next)) break;
    if (const Extent use{start(first), start(next - 1) + tokens[next - 1].size()}; use.contains(offset)) return use;
  }
  return std::nullopt;
}

std::vector<std::string_view> names_declared_by(std::string_view head) {
  Declaration declaration{.head = tokens_of(head)};
  classify(declaration);
  if (declaration.has(kAnyKernel)) declaration.names.push_back(kAnyKernel);
  return declaration.names;
}

// Gives the errors that led to an edit.
std::vector<Error> leave_out(std::string& text, const std::vector<Error>& errors, Salvage& salvage) {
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
    const Extent whole = macro_use_at(text, *declaration, offset).value_or(*declaration);
    const Error cause = salvage.cause_of(error);
    for (const std::string_view name :
         names_declared_by(std::string_view(text).substr(whole.begin, whole.end - whole.begin)))
      salvage.causes.try_emplace(std::string(name), cause);
    blanked.push_back(stops_body ? *body : whole);
    blank(text, blanked.back());
    std::erase_if(stops, [&](const auto& stop) { return blanked.back().contains(stop.first); });
    // Where the error is, the preprocessor is known to keep the text, unless that line is a directive.
    if (stops_body)
      stops[text[offset] == ' ' ? offset : body->begin] =
          stop_for(error.message, cause.header_to_blame(salvage.empty_headers));
    handled.push_back(error);
  }
  for (const auto& [offset, stop] : stops) text.insert(offset, stop);
  return handled;
}

}  // namespace

bool is_library_file(std::string_view path) {
  const llvm::StringRef name = path;
  // Clang reaches libstdc++'s folder for one target by `..` from GCC's own.
  return name.starts_with(kHeaderFolderName) || name.contains("/lib/gcc/") || name.starts_with("/usr/include/") ||
         name.contains("/include/c++/") || name.contains("/lib/clang/") || name.ends_with("<built-in>") ||
         name == "<scratch space>" || name == "<command line>" || name.contains("/triton/language/") ||
         is_cccl_file(path) || is_toolkit_file(path);
}

// Clang stops at a missing header, and the errors before it will come again.
bool Salvage::supply_header(const std::string& diagnostics) {
  const std::vector<Error> errors = errors_in(diagnostics);
  const std::optional<std::string> header = errors.empty() ? std::nullopt : errors.back().missing_header();
  return header && is_library_header(*header) && header->find("..") == std::string::npos &&
         empty_headers.insert(*header).second;
}

CompileError Salvage::cause_of(const CompileError& error) const {
  const std::vector<std::string> names = error.names();
  const auto earlier = names.empty() ? causes.end() : causes.find(names.front());
  return earlier != causes.end() && !error.missing_header() ? earlier->second : error;
}

bool starts_in_system_header(const std::string& diagnostics) {
  llvm::SmallVector<llvm::StringRef> parts;
  return llvm::Regex("^([^ ][^:]*):[0-9]+:[0-9]+: error: ", llvm::Regex::Newline).match(diagnostics, &parts) &&
         parts[1].starts_with("/") && is_library_file(parts[1]);
}

bool Salvage::respond_to(const std::string& diagnostics) {
  const std::vector<Error> errors = errors_in(diagnostics);
  if (errors.empty()) return false;
  if (errors.back().missing_header()) return supply_header(diagnostics);
  const Error& first = errors.front();
  const bool is_excused =
      first.lacks_declaration() || is_accepted_by_nvcc(first) || (!empty_headers.empty() && may_lack_header(first));
  if (omissions.empty() && !is_excused) return false;
  std::map<std::string, std::vector<Error>> by_file;
  for (const Error& error : errors) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(error.file, ignored))
      by_file[std::filesystem::canonical(error.file)].push_back(error);
  }
  const size_t before = omissions.size();
  for (const auto& [file, its_errors] : by_file) {
    if (!texts.contains(file)) texts[file] = read_source(file);
    for (const Error& error : leave_out(texts[file], its_errors, *this)) {
      omissions.push_back(error.place() + " (" + error.message + ")");
    }
  }
  return omissions.size() > before;
}

}  // namespace gpubmc::frontend
