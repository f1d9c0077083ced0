#include "cli/scan/kernel_texts.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include "core/support/files.hpp"
#include "frontend/outline.hpp"

namespace gpubmc::cli {
namespace {

using Text = std::string_view;
using frontend::Directive;

// What stands before the parenthesis or the template arguments that end these tokens.
Text name_before(std::span<const Text> tokens) {
  int depth = 0;
  for (size_t at = tokens.size(); at-- > 0;) {
    if (tokens[at] == ">") ++depth;
    if (depth == 0) return tokens[at];
    if (tokens[at] == "<") --depth;
  }
  return {};
}

struct Head {
  Text name;
  Text brace;
};

// The tokens follow the word that makes a function a kernel. None for a mere declaration.
std::optional<Head> head_of(std::span<const Text> tokens, bool is_ptx) {
  Text name = is_ptx && !tokens.empty() ? tokens[0] : Text();
  int depth = 0;
  for (size_t at = 0; at < tokens.size() && depth >= 0; ++at) {
    if (depth == 0 && (tokens[at] == ";" || tokens[at] == "}")) break;
    if (depth == 0 && tokens[at] == "{") return name.empty() ? std::nullopt : std::optional(Head{name, tokens[at]});
    if (tokens[at] == ")") --depth;
    if (tokens[at] != "(" || depth++ != 0 || is_ptx) continue;
    const Text word = name_before(tokens.first(at));
    const bool is_attribute = word.starts_with("__") && word.ends_with("__");
    if (frontend::is_identifier(word) && !is_attribute && word != "requires" && word != "noexcept") name = word;
  }
  return std::nullopt;
}

// An include guard is no condition.
bool is_under_condition(const std::vector<Directive>& directives, Text token) {
  std::vector<bool> open;
  for (size_t at = 0; at < directives.size() && directives[at].text.data() < token.data(); ++at) {
    const Directive& one = directives[at];
    const bool is_guard = at == 0 && one.command == "ifndef" && directives.size() > 1 &&
                          directives[1].command == "define" && directives[1].operands == one.operands;
    if (one.command.starts_with("if")) open.push_back(!is_guard);
    if (one.command == "endif" && !open.empty()) open.pop_back();
  }
  return std::ranges::count(open, true) != 0;
}

std::optional<std::string> included_by(const Directive& directive) {
  const size_t open = directive.text.find_first_of("\"<");
  if (directive.command != "include" || open == Text::npos) return std::nullopt;
  const Text rest = directive.text.substr(open + 1);
  return std::string(rest.substr(0, rest.find_first_of("\">")));
}

}  // namespace

FileText text_of_file(const std::string& file, Text text) {
  const bool is_ptx = has_extension(file, {".ptx"});
  const bool is_opencl = has_extension(file, {".cl"});
  const auto is_mark = [&](Text word) {
    return is_ptx ? word == "entry" : is_opencl ? word == "kernel" || word == "__kernel" : word == "__global__";
  };
  FileText found;
  const std::vector<Directive> directives = frontend::directives_of(text);
  std::set<Text> macros;
  const auto makes_kernel = [&](Text word) { return is_mark(word) || macros.contains(word); };
  for (const Directive& directive : directives) {
    const std::vector<Text>& words = directive.operands;
    if (directive.command == "define" && !words.empty() && std::any_of(words.begin() + 1, words.end(), makes_kernel))
      macros.insert(words[0]);
    if (std::optional<std::string> header = included_by(directive)) found.headers.push_back(std::move(*header));
  }
  const auto line_of = [&](Text token) {
    return static_cast<uint32_t>(std::count(text.begin(), token.begin(), '\n') + 1);
  };
  const std::vector<Text> tokens = frontend::tokens_of(text);
  found.has_kernel_macro = !macros.empty();
  found.uses_kernel_macro = std::ranges::any_of(tokens, [&](Text word) { return macros.contains(word); });
  const char* last_body = text.data();
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!is_mark(tokens[at]) || tokens[at].data() < last_body) continue;
    if (is_ptx && (at == 0 || tokens[at - 1] != ".")) continue;
    const std::optional<Head> head = head_of(std::span(tokens).subspan(at + 1), is_ptx);
    if (!head) continue;
    last_body = head->brace.data();
    found.kernels.push_back({std::string(head->name), line_of(head->name), line_of(tokens[at]), line_of(head->brace),
                             is_under_condition(directives, tokens[at])});
  }
  return found;
}

std::string bare_name(Text kernel) {
  std::string name;
  int depth = 0;
  for (const char c : kernel) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0 && c == ':') name.clear();
    if (depth == 0 && c != ':' && c != ' ') name += c;
    if (c == '>' || c == ')') --depth;
  }
  return name;
}

}  // namespace gpubmc::cli
