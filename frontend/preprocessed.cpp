#include "frontend/preprocessed.hpp"

#include <algorithm>
#include <filesystem>

#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
namespace {

using Text = std::string_view;

size_t number_in(Text digits) { return std::strtoul(std::string(digits).c_str(), nullptr, 10); }

// Removes the tokens that stand for doubts, and gives the number of one.
std::optional<size_t> take_doubt(std::vector<Text>& tokens) {
  std::optional<size_t> doubt;
  std::erase_if(tokens, [&](Text token) {
    if (token.starts_with(kDoubtToken)) doubt = number_in(token.substr(kDoubtToken.size()));
    return token.starts_with(kDoubtToken);
  });
  return doubt;
}

bool same_file(const std::string& shown, const std::string& canonical) {
  std::error_code ignored;
  return std::filesystem::equivalent(shown, canonical, ignored);
}

}  // namespace

Preprocessed::Preprocessed(std::string text) : text_(std::make_unique<const std::string>(std::move(text))) {
  Event last{.file = file_named("\"<built-in>\"")};
  std::vector<Stretch> open;
  for (const Directive& directive : directives_of(*text_)) {
    if (directive.operands.empty()) continue;
    Event event{.name = directive.operands[0], .file = last.file};
    event.offset = directive.text.data() - text_->data();
    event.line = event.line_left = last.line + std::count(&(*text_)[last.offset], &(*text_)[event.offset], '\n');
    if (!is_identifier(directive.command)) {
      const Text flag = directive.operands.size() > 1 ? directive.operands[1] : "";
      event.kind = flag == "1" ? Event::Kind::Enter : flag == "2" ? Event::Kind::Leave : Event::Kind::Move;
      event.file = file_named(event.name);
      event.line = number_in(directive.command) - 1;  // it names the next line
    } else if (directive.command != "pragma") {
      event.kind = directive.command == "undef" ? Event::Kind::Undefine : Event::Kind::Define;
    } else {
      event.kind = Event::Kind::Pragma;
      if (event.name == kDoubtPragma) open.push_back({{event.offset}, number_in(directive.operands.back())});
      if (event.name == kDoubtEndPragma && !open.empty()) {
        stretches_.push_back({{open.back().extent.begin, event.offset}, open.back().doubt});
        open.pop_back();
      }
    }
    if (!open.empty()) event.doubt = open.back().doubt;
    events_.push_back(last = event);
  }
}

// Clang escapes quotes and backslashes, and writes other awkward bytes in octal.
const std::string* Preprocessed::file_named(Text literal) {
  const auto [known, is_new] = files_.try_emplace(literal);
  for (size_t at = 1; is_new && at + 1 < literal.size(); ++at) {
    const bool is_octal = literal[at] == '\\' && std::isdigit(static_cast<unsigned char>(literal[at + 1])) != 0;
    if (is_octal) {
      known->second += static_cast<char>(std::strtoul(std::string(literal.substr(at + 1, 3)).c_str(), nullptr, 8));
      at += 3;
    } else {
      known->second += literal[literal[at] == '\\' ? ++at : at];
    }
  }
  return &known->second;
}

bool Preprocessed::is_defined_at(Text macro, const std::string& file, size_t line) const {
  std::set<const std::string*> names;
  for (const auto& [literal, shown] : files_) {
    if (!is_library_file(shown) && same_file(shown, file)) names.insert(&shown);
  }
  bool is_defined = false;
  bool is_inside = false;
  for (const Event& event : events_) {
    if (is_inside && (event.kind == Event::Kind::Leave || event.line_left > line)) break;
    is_inside = names.contains(event.file);
    if (is_inside && event.line >= line) break;
    if (event.name == macro && event.kind != Event::Kind::Pragma) is_defined = event.kind == Event::Kind::Define;
  }
  return is_defined && !names.empty();
}

void Preprocessed::add_doubts(Declaration& declaration, Extent extent, std::span<const Extent> bodies) const {
  declaration.has_doubtful_macro = (declaration.doubt = take_doubt(declaration.head)).has_value();
  for (Declaration::Body& body : declaration.bodies) body.doubt = take_doubt(body.tokens);
  for (const Stretch& stretch : stretches_) {
    if (stretch.extent.end < extent.begin || stretch.extent.begin >= extent.end) continue;
    const auto body = std::ranges::find_if(bodies, [&](const Extent& one) {
      return one.contains(stretch.extent.begin) && one.contains(stretch.extent.end);
    });
    std::optional<size_t>& doubt =
        body != bodies.end() ? declaration.bodies[body - bodies.begin()].doubt : declaration.doubt;
    if (!doubt) doubt = stretch.doubt;
  }
}

std::optional<std::vector<Declaration>> Preprocessed::declarations() const {
  const Text text = *text_;
  const Outline outline = outline_of(text);
  if (outline.declarations.empty() || events_.empty()) return std::nullopt;
  std::vector<Declaration> all;
  auto event = events_.begin();
  auto body = outline.bodies.begin();
  for (const Extent& extent : outline.declarations) {
    while (event + 1 != events_.end() && event[1].offset < extent.begin) ++event;
    const auto first_body = body;
    while (body != outline.bodies.end() && body->begin < extent.end) ++body;
    Declaration& declaration = all.emplace_back(Declaration{.file = *event->file});
    declaration.is_library = is_library_file(declaration.file);
    size_t from = extent.begin;
    for (const Extent& inner : std::span(first_body, body)) {
      if (inner.begin < from) continue;
      std::ranges::copy(tokens_of(text.substr(from, inner.begin - from)), std::back_inserter(declaration.head));
      from = inner.end;
      if (declaration.is_library) continue;
      declaration.bodies.push_back({.tokens = tokens_of(text.substr(inner.begin, inner.end - inner.begin)),
                                    .is_seen_by_callers = callers_see_body(declaration.head)});
    }
    std::ranges::copy(tokens_of(text.substr(from, extent.end - from)), std::back_inserter(declaration.head));
    if (!declaration.is_library) {
      declaration.line = event->line + std::count(&text[event->offset], &text[extent.begin], '\n');
      for (const Namespace& outer : outline.namespaces) {
        if (outer.extent.contains(extent.begin))
          std::ranges::copy(outer.names, std::back_inserter(declaration.namespaces));
      }
      add_doubts(declaration, extent, std::span(body - std::ssize(declaration.bodies), body));
    }
    classify(declaration);
  }
  return all;
}

}  // namespace gpubmc::frontend
