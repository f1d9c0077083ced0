#include "repair/wrappers.hpp"

#include <algorithm>

namespace gpubmc::repair {
namespace {

constexpr int kMostStatementsOfThinFunction = 4;

bool is_asm(const Token& token) { return token.is_one_of({"asm", "__asm", "__asm__"}); }

struct Assembly {
  std::string ptx;
  std::string_view operand;  // the word of its one operand, if it has that
};

// None unless the tokens are one `asm`, with no operand but one constant that is a word.
std::optional<Assembly> sole_assembly(const Tokens& tokens, size_t at, size_t end) {
  if (!is_asm(tokens[at])) return std::nullopt;
  const size_t open = at + (tokens[at + 1].is_word() ? 2 : 1);
  if (tokens[open].text != "(" || tokens[open].partner == kNowhere) return std::nullopt;
  const size_t close = tokens[open].partner;
  if (close + 1 != end && (close + 2 != end || tokens[close + 1].text != ";")) return std::nullopt;
  std::string text;
  for (at = open + 1; tokens[at].is_string(); ++at) text += tokens[at].text.substr(1, tokens[at].text.size() - 2);
  Assembly assembly;
  for (size_t each = 0; each < text.size(); ++each) {
    const bool is_escape = text[each] == '\\';
    each += is_escape ? 1 : 0;
    if (!is_escape && std::string_view(" \t{}").find(text[each]) == kNowhere) {
      assembly.ptx += text[each];
    } else if (!assembly.ptx.empty() && assembly.ptx.back() != ' ') {
      assembly.ptx += ' ';
    }
  }
  assembly.ptx.erase(assembly.ptx.find_last_not_of("; ") + 1);
  for (; at < close; ++at) {
    if (tokens[at].text == "\"n\"" && tokens[at + 1].partner == at + 3 && assembly.operand.empty()) {
      assembly.operand = tokens[at + 2].text;
      at += 3;
    } else if (!tokens[at].is_one_of({":", "::", "\"memory\""})) {
      return std::nullopt;
    }
  }
  return assembly;
}

// None within a class or a function.
std::optional<std::string> namespaces_round(const Tokens& tokens, size_t at) {
  std::string qualifier;
  for (size_t open = 0; open < at; ++open) {
    if (tokens[open].text != "{" || tokens[open].partner == kNowhere || tokens[open].partner < at) continue;
    size_t first = open;
    while ((tokens[first - 1].is_word() || tokens[first - 1].text == "::") && tokens[first - 1].text != "namespace")
      --first;
    if (tokens[first - 1].text != "namespace") return std::nullopt;
    for (size_t part = first; part < open; ++part) qualifier += tokens[part].text;
    if (first != open) qualifier += "::";
  }
  return qualifier;
}

}  // namespace

Wrappers::Wrappers(const Sources& sources) : sources_(sources) {
  for (size_t file = 0; file < sources.files().size(); ++file) {
    for (const Definition& function : sources[file].statements.functions) add_function(file, function);
    for (const Directive& directive : sources[file].text.directives()) add_macro(file, directive);
  }
}

void Wrappers::add_function(size_t file, const Definition& function) {
  const Tokens& tokens = sources_[file].statements.tokens;
  // With the branches that were not compiled, since another build may do more there.
  const Tokens& all = sources_[file].text.tokens();
  const size_t begin = tokens[function.open].begin;
  const size_t end = tokens[function.close].begin;
  const std::optional<Assembly> assembly = sole_assembly(all, all.at_offset(begin) + 1, all.at_offset(end));
  const size_t close = function.open - (tokens[function.open - 1].text == "noexcept" ? 2 : 1);
  const size_t open = tokens[close].text == ")" ? tokens[close].partner : kNowhere;
  if (!assembly || open == kNowhere || !tokens[open - 1].is_word() || tokens[open - 2].text == "::") return;
  if (open + 1 != close && (open + 2 != close || tokens[open + 1].text != "void")) return;
  const size_t first = function.first;
  const bool is_template = tokens[first].text == "template";
  if (is_template != !assembly->operand.empty()) return;
  if (is_template && (tokens[first + 3].text != assembly->operand || tokens[first + 4].text != ">")) return;
  if (const std::optional<std::string> qualifier = namespaces_round(tokens, first))
    wrappers_.push_back(
        {{file, begin}, end, std::string(tokens[open - 1].text), *qualifier, assembly->ptx, false, is_template});
}

void Wrappers::add_macro(size_t file, const Directive& directive) {
  const Tokens& tokens = directive.tokens;
  if (tokens[0].text != "define" || tokens[2].text != "(" || tokens[2].begin != tokens[1].end()) return;
  const size_t close = tokens[2].partner;
  if ((close != 3 && close != 4) || sources_.macros().definitions(tokens[1].text).size() != 1) return;
  const std::optional<Assembly> assembly = sole_assembly(tokens, close + 1, tokens.size());
  if (!assembly || assembly->operand != (close == 4 ? tokens[3].text : "")) return;
  wrappers_.push_back(
      {{file, directive.begin}, directive.end, std::string(tokens[1].text), "", assembly->ptx, true, close == 4});
}

std::optional<std::string> Wrappers::call(std::string_view opcode, std::optional<unsigned> operand,
                                          const Spot& from) const {
  const std::string number = operand ? std::to_string(*operand) : "";
  for (const Wrapper& wrapper : wrappers_) {
    const File& file = sources_[wrapper.begin.file];
    const std::string base_name = file.path.substr(file.path.rfind('/') + 1);
    const bool is_seen = wrapper.begin.file == from.file
                             ? wrapper.end < from.offset
                             : sources_[from.file].mentions(base_name) || sources_[from.file].mentions(wrapper.name);
    if (!is_seen || file.is_only_for_checking(wrapper.begin.offset) || (wrapper.has_operand && !operand)) continue;
    if (wrapper.ptx != std::string(opcode) + (wrapper.has_operand ? " %0" : operand ? " " + number : "")) continue;
    std::string text = wrapper.qualifier + wrapper.name;
    if (!wrapper.has_operand) return text.append("();");
    return text.append(wrapper.is_macro ? "(" : "<").append(number).append(wrapper.is_macro ? ");" : ">();");
  }
  return std::nullopt;
}

const Wrapper* Wrappers::round(const Spot& spot) const {
  const auto found = std::ranges::find_if(wrappers_, [&](const Wrapper& each) {
    return !each.is_macro && each.begin.file == spot.file && each.begin.offset <= spot.offset &&
           spot.offset <= each.end;
  });
  return found == wrappers_.end() ? nullptr : &*found;
}

bool is_in_thin_function(const File& file, size_t offset) {
  const Tokens& tokens = file.statements.tokens;
  return std::ranges::any_of(file.statements.functions, [&](const Definition& function) {
    if (offset < tokens[function.open].begin || offset > tokens[function.close].begin) return false;
    int assemblies = 0;
    int statements = 0;
    for (size_t at = function.first; at < function.close; ++at) {
      if (tokens[at].is_one_of({"__global__", "for"})) return false;
      assemblies += is_asm(tokens[at]) ? 1 : 0;
      statements += tokens[at].text == ";" ? 1 : 0;
    }
    return assemblies == 1 && statements <= kMostStatementsOfThinFunction;
  });
}

}  // namespace gpubmc::repair
