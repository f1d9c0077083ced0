#include "frontend/outline.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <span>
#include <string>

namespace gpubmc::frontend {
namespace {

using Text = std::string_view;

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

size_t through(Text text, Text closer, size_t from) {
  const size_t found = text.find(closer, from);
  return found == Text::npos ? text.size() : found + closer.size();
}

// Up to the first `closer` or end of line that no backslash escapes.
size_t escaped_length(Text text, char closer) {
  size_t at = 1;
  while (at < text.size() && text[at] != closer && text[at] != '\n') {
    at += text[at] != '\\' ? 1 : text.substr(at + 1).starts_with("\r\n") ? 3 : 2;
  }
  return std::min(at, text.size());
}

size_t comment_length(Text text) {
  if (text.starts_with("//")) return escaped_length(text, '\n');
  return text.starts_with("/*") ? through(text, "*/", 2) : 0;
}

size_t token_length(Text text) {
  if (text[0] == '"' || text[0] == '\'') {
    const size_t length = escaped_length(text, text[0]);
    return length < text.size() && text[length] == text[0] ? length + 1 : length;
  }
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  size_t length = 0;
  while (length < text.size() && (is_word(text[length]) || (is_number && text[length] == '\''))) ++length;
  if (length > 0 && length <= 3 && text.substr(length - 1).starts_with("R\"")) {
    const Text delimiter = text.substr(length + 1, text.find('(') - length - 1);
    return through(text, ")" + std::string(delimiter) + "\"", length);
  }
  return std::max<size_t>(length, 1);
}

size_t directive_length(Text text) {
  size_t at = 0;
  while (at < text.size() && text[at] != '\n') {
    const Text rest = text.substr(at);
    at += rest.starts_with("\\\n")     ? 2
          : rest.starts_with("\\\r\n") ? 3
                                       : std::max(comment_length(rest), token_length(rest));
  }
  return at;
}

enum class Brace : uint8_t { Namespace, Body, Other };

// As in `typedef struct __align__(16) {`.
bool opens_unnamed_class(std::span<const Text> head) {
  int depth = 0;
  for (size_t at = head.size(); at-- > 0;) {
    depth += head[at] == ")" ? 1 : head[at] == "(" ? -1 : 0;
    if (depth != 0 || head[at] == "(" || head[at] == "alignas" || head[at].starts_with("__")) continue;
    return head[at] == "struct" || head[at] == "class" || head[at] == "union";
  }
  return false;
}

// `head` is what precedes the brace in its declaration.
Brace brace_after(std::span<const Text> head) {
  if (head.empty()) return Brace::Other;
  if (head.back() == ",") return Brace::Other;
  if (std::ranges::count(head, "namespace") != 0 || head.back().starts_with('"')) return Brace::Namespace;
  const Text last = head.back();
  if (opens_unnamed_class(head)) return Brace::Other;
  const auto is_arrow = [](Text a, Text b) { return a == "-" && b == ">"; };
  const bool ends_function = last == ")" || last == "const" || last == "noexcept" || last == "override" || last == "}";
  return ends_function || std::ranges::adjacent_find(head, is_arrow) != head.end() ? Brace::Body : Brace::Other;
}

std::vector<Text> namespace_names(std::span<const Text> head) {
  std::vector<Text> names;
  if (std::ranges::count(head, "inline") != 0) return names;
  const auto keyword = std::ranges::find(head, "namespace");
  if (keyword == head.end()) return names;
  for (const Text word : std::span(keyword + 1, head.end())) {
    if (word.starts_with("__attribute") || word == "[") break;
    if (is_identifier(word)) names.push_back(word);
  }
  return names;
}

// Without a list for them, there are no directives, and a # is a token.
std::vector<Text> scan(Text text, std::vector<Text>* directives) {
  std::vector<Text> tokens;
  for (size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    if (std::isspace(static_cast<unsigned char>(text[0])) != 0 || text[0] == '\\') {
      length = 1;
    } else if (text[0] == '#' && directives != nullptr) {
      length = directive_length(text);
      directives->push_back(text.substr(0, length));
    } else if (length = comment_length(text); length == 0) {
      length = token_length(text);
      tokens.push_back(text.substr(0, length));
    }
  }
  return tokens;
}

}  // namespace

std::vector<Text> tokens_of(Text text) {
  std::vector<Text> directives;
  return scan(text, &directives);
}

bool is_identifier(Text token) {
  return !token.empty() && std::isdigit(static_cast<unsigned char>(token[0])) == 0 &&
         std::ranges::all_of(token, is_word);
}

size_t offset_of(std::string_view text, size_t line, size_t column) {
  size_t start = 0;
  for (size_t at = 1; at < line; ++at) start = std::min(text.find('\n', start), text.size()) + 1;
  return start + column - 1;
}

std::vector<Directive> directives_of(Text text) {
  std::vector<Text> lines;
  scan(text, &lines);
  std::vector<Directive> directives;
  for (const Text line : lines) {
    const std::vector<Text> tokens = scan(line.substr(1), nullptr);
    if (!tokens.empty()) directives.push_back({line, tokens[0], {tokens.begin() + 1, tokens.end()}});
  }
  return directives;
}

Outline outline_of(Text text) {
  const std::vector<Text> tokens = tokens_of(text);
  const auto offset = [&](size_t at) { return static_cast<size_t>(tokens[at].data() - text.data()); };
  Outline outline;
  std::vector<Brace> open;
  size_t declaration = 0;
  size_t member = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    bool ends = tokens[at] == ";";
    if (tokens[at] == "{") {
      const bool in_body = std::ranges::count(open, Brace::Body) != 0;
      open.push_back(in_body ? Brace::Other : brace_after(std::span(tokens).subspan(member, at - member)));
      if (open.back() == Brace::Body) outline.bodies.push_back({offset(at) + 1});
      if (open.back() == Brace::Namespace) {
        outline.namespaces.push_back({{offset(at)}, namespace_names(std::span(tokens).subspan(member, at - member))});
        declaration = member = at + 1;
      }
    } else if (tokens[at] == "}") {
      if (open.empty()) return {};
      if (open.back() == Brace::Body) outline.bodies.back().end = offset(at);
      if (open.back() == Brace::Namespace) {
        const auto is_open = [](const Namespace& one) { return one.extent.end == 0; };
        std::find_if(outline.namespaces.rbegin(), outline.namespaces.rend(), is_open)->extent.end = offset(at);
        declaration = member = at + 1;
      }
      ends = open.back() == Brace::Body;
      open.pop_back();
    }
    if (!ends) continue;
    member = at + 1;
    if (!open.empty() && open.back() != Brace::Namespace) continue;
    outline.declarations.push_back({offset(declaration), offset(at) + 1});
    declaration = at + 1;
  }
  return open.empty() ? outline : Outline{};
}

}  // namespace gpubmc::frontend
