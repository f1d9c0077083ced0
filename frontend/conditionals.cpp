#include "frontend/conditionals.hpp"

#include <algorithm>
#include <filesystem>

#include "frontend/predefined.hpp"
#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
namespace {

using Text = std::string_view;
using Kind = Preprocessed::Event::Kind;

bool is_condition(const Directive& directive) {
  return directive.command.starts_with("if") || directive.command.starts_with("elif");
}

bool is_include_guard(Text text, const std::vector<Directive>& all) {
  if (all.size() < 3 || !all[0].command.starts_with("if") || all[1].command != "define") return false;
  const auto is_blank = [](Text part) { return tokens_of(part).empty(); };
  return !all[1].operands.empty() && all[1].operands.size() <= 2 &&
         std::ranges::count(all[0].operands, all[1].operands[0]) != 0 &&
         is_blank({text.begin(), all[0].text.begin()}) && is_blank({all.back().text.end(), text.end()});
}

// The header that is named in the parentheses at `open`, as for __has_include.
std::optional<Text> header_at(const std::vector<Text>& tokens, size_t open) {
  if (tokens[open] != "(" || open + 1 == tokens.size()) return std::nullopt;
  const Text first = tokens[open + 1];
  if (first.size() > 2 && first.starts_with('"')) return first.substr(1, first.size() - 2);
  const auto close = std::find(tokens.begin() + static_cast<ptrdiff_t>(open), tokens.end(), ">");
  return first == "<" && close != tokens.end() ? std::optional(Text(first.end(), close->begin())) : std::nullopt;
}

// Whether the condition uses the value of the name at `at`, and does not only ask whether it is defined.
bool uses_value(const Directive& condition, size_t at) {
  const std::vector<Text>& tokens = condition.operands;
  if (condition.command.ends_with("def")) return false;
  return !(at > 0 && tokens[at - 1] == "defined") && !(at > 1 && tokens[at - 1] == "(" && tokens[at - 2] == "defined");
}

std::string shown(const std::string& path) {
  std::error_code ignored;
  const std::string relative = std::filesystem::proximate(path, ignored);
  return relative.starts_with("..") ? path : relative;
}

}  // namespace

void Conditionals::add(const Inclusions& inclusions) {
  inclusions_.stand_ins.insert(inclusions.stand_ins.begin(), inclusions.stand_ins.end());
  inclusions_.has_cccl |= inclusions.has_cccl;
  inclusions_.missing.insert(inclusions.missing.begin(), inclusions.missing.end());
  for (const std::string& path : inclusions.user_files) {
    if (files_.contains(path)) continue;
    File& file = files_[path];
    const auto replaced = unit_.texts.find(path);
    file.text = replaced != unit_.texts.end() ? replaced->second : read_source(path);
    file.directives = directives_of(file.text);
    std::vector<Group> open;
    for (const Directive& directive : file.directives) {
      if (directive.command == "define" && !directive.operands.empty())
        definitions_.emplace(directive.operands[0], &directive);
      if (directive.command.starts_with("if")) open.emplace_back();
      if (open.empty() || !(is_condition(directive) || directive.command == "else" || directive.command == "endif"))
        continue;
      open.back().branches.push_back(&directive);
      if (directive.command != "endif") continue;
      const std::vector<const Directive*> whole{&file.directives.front(), &file.directives.back()};
      if (open.back().branches != whole || !is_include_guard(file.text, file.directives))
        file.groups.push_back(open.back());
      open.pop_back();
    }
  }
}

// Of __has_include and __has_builtin, which answer for this machine and this compiler.
std::optional<std::string> Conditionals::unknown_query(const Directive& directive) const {
  const bool is_hip = unit_.language == Language::Hip;
  const bool is_clang_cuda = !is_hip && !compiler_of(unit_).is_nvcc;
  const std::vector<Text>& tokens = directive.operands;
  for (size_t at = 1; at < tokens.size(); ++at) {
    if (!is_condition(directive) && !tokens[at - 1].starts_with("__has_")) continue;
    if (const std::optional<Text> header = header_at(tokens, at); header && is_library_header(*header)) {
      const std::string name(*header);
      const bool is_users =
          std::ranges::any_of(files_, [&](const auto& file) { return file.first.ends_with("/" + name); });
      const bool is_installed = !is_hip && unit_.toolkit && unit_.toolkit->has_header(name);
      if (!is_users && !is_installed && !(has_stand_in(name) && is_hip_header(name) == is_hip))
        return "asks for <" + name + ">, which your machine may or may not have";
    }
    const Text name = tokens[at] == "(" && at + 1 < tokens.size() ? tokens[at + 1] : "";
    if ((is_hip && name.starts_with("__builtin_amdgcn")) || (!is_clang_cuda && name.starts_with("__nvvm")))
      return "asks for `" + std::string(name) + "`, and gpubmc's builtins are not your compiler's";
  }
  return std::nullopt;
}

bool Conditionals::may_be_in_doubt() const {
  const auto is_suspect = [&](Text name) { return inclusions_.possible_source_of(name).has_value(); };
  for (const auto& [path, file] : files_) {
    for (const Directive& directive : file.directives) {
      const bool is_tested = is_condition(directive);
      if ((is_tested || directive.command == "define") && unknown_query(directive)) return true;
      for (const Text name : is_tested ? directive.operands : std::vector<Text>()) {
        const auto [first, last] = definitions_.equal_range(name);
        const auto passes_on = [&](const auto& one) { return std::ranges::any_of(one.second->operands, is_suspect); };
        if (is_suspect(name) || std::any_of(first, last, passes_on)) return true;
      }
    }
  }
  return false;
}

bool Conditionals::test(bool (*is_wanted)(Text)) const {
  return std::ranges::any_of(files_, [&](const auto& file) {
    return std::ranges::any_of(file.second.directives, [&](const Directive& directive) {
      return is_condition(directive) && std::ranges::any_of(directive.operands, is_wanted);
    });
  });
}

size_t Conditionals::line_of(const std::string& path, const Directive& directive) const {
  const Text whole = files_.at(path).text;
  return std::ranges::count(whole.substr(0, directive.text.data() - whole.data()), '\n') + 1;
}

// Follows the name through the macros that give it its value.
std::optional<std::string> Conditionals::unknown_macro(const std::string& path, const Directive& directive,
                                                       bool is_value, Text name, const Preprocessed& seen) const {
  std::set<Text> met{name};
  for (std::vector<Text> pending{name}; !pending.empty();) {
    const Text next = pending.back();
    pending.pop_back();
    const std::string tests = "tests `" + std::string(next) + "`, which ";
    if (const auto known = doubtful_macros_.find(next); known != doubtful_macros_.end())
      return tests + "is in doubt (" + doubts_[known->second].reason + ")";
    const std::optional<std::string> header = inclusions_.possible_source_of(next);
    if (header && !seen.is_defined_at(next, path, line_of(path, directive)))
      return tests + "the real <" + *header + "> may define";
    for (auto [one, last] = definitions_.equal_range(next); is_value && one != last; ++one) {
      if (std::optional<std::string> query = unknown_query(*one->second)) return query;
      for (const Text word : one->second->operands) {
        if (is_identifier(word) && met.insert(word).second) pending.push_back(word);
      }
    }
  }
  return std::nullopt;
}

std::optional<size_t> Conditionals::doubt_about(const std::string& path, const Directive& condition,
                                                const Preprocessed& seen) {
  std::optional<std::string> reason = unknown_query(condition);
  const std::vector<Text>& tokens = condition.operands;
  for (size_t at = 0; !reason && at < tokens.size(); ++at) {
    if (header_at(tokens, at)) {
      while (at + 1 < tokens.size() && tokens[at] != ")") ++at;
    } else if (is_identifier(tokens[at])) {
      reason = unknown_macro(path, condition, uses_value(condition, at), tokens[at], seen);
    }
  }
  if (!reason) return std::nullopt;
  doubts_.push_back({shown(path) + ":" + std::to_string(line_of(path, condition)) + ": this condition " + *reason});
  return doubts_.size() - 1;
}

void Conditionals::learn_macros(const Preprocessed& seen) {
  for (const Preprocessed::Event& event : seen.events()) {
    if (!event.doubt || is_library_file(*event.file)) continue;
    const bool is_macro = event.kind == Kind::Define || event.kind == Kind::Undefine;
    if (is_macro) doubtful_macros_.try_emplace(std::string(event.name), *event.doubt);
    // The system's headers read these macros, and are not opened.
    if (is_macro ? event.name == "NDEBUG" || event.name.ends_with("_PER_THREAD_DEFAULT_STREAM") : event.name == "pack")
      doubts_[*event.doubt].reaches_everything = true;
  }
}

// Lines stay where they are.
std::string Conditionals::rewrite(const File& file) {
  std::map<const char*, std::pair<size_t, std::string>, std::greater<>> edits;
  const auto replace = [&](const Directive& directive, const std::string& with) {
    edits[directive.text.data()] = {directive.text.size(),
                                    with + std::string(std::ranges::count(directive.text, '\n'), '\n')};
  };
  for (const Group& group : file.groups) {
    if (!group.doubt) continue;
    for (const Directive* branch : group.branches) replace(*branch, "");
    replace(*group.branches.front(), "#pragma " + std::string(kDoubtPragma) + " " + std::to_string(*group.doubt));
    replace(*group.branches.back(), "#pragma " + std::string(kDoubtEndPragma));
    // Such a group may put what follows it into a namespace.
    const std::vector<Text> inside =
        tokens_of({group.branches.front()->text.begin(), group.branches.back()->text.begin()});
    if (std::ranges::count(inside, "{") != std::ranges::count(inside, "}"))
      doubts_[*group.doubt].reaches_everything = true;
  }
  for (const Directive& directive : file.directives) {
    const bool is_macro =
        (directive.command == "define" || directive.command == "undef") && !directive.operands.empty();
    const auto known = is_macro ? doubtful_macros_.find(directive.operands[0]) : doubtful_macros_.end();
    if (known == doubtful_macros_.end()) continue;
    for (const Text word : directive.operands) doubts_[known->second].words.emplace(word);
    const std::string token = " " + std::string(kDoubtToken) + std::to_string(known->second);
    if (directive.command == "undef") {
      replace(directive, "#define " + known->first + token);
    } else {
      edits[directive.operands.back().data() + directive.operands.back().size()] = {0, token};
    }
  }
  std::string text = file.text;
  for (const auto& [start, edit] : edits) text.replace(start - file.text.data(), edit.first, edit.second);
  return text;
}

std::map<std::string, std::string> Conditionals::open(const Preprocessed& seen) {
  learn_macros(seen);
  std::map<std::string, std::string> texts = unit_.texts;
  for (auto& [path, file] : files_) {
    for (Group& group : file.groups) {
      for (const Directive* branch : group.branches) {
        if (!group.doubt && is_condition(*branch)) group.doubt = doubt_about(path, *branch, seen);
      }
    }
    if (std::string text = rewrite(file); text != file.text) texts[path] = std::move(text);
  }
  return texts;
}

}  // namespace gpubmc::frontend
