#include "repair/conditionals.hpp"

#include <algorithm>

namespace gpubmc::repair {
namespace {

// The parts of a directive's condition between the operators that no parentheses enclose.
std::vector<TokenRange> operands(const Tokens& tokens, std::string_view separator) {
  std::vector<TokenRange> parts{{&tokens, 1, tokens.size()}};
  for (size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at].text == "(" && tokens[at].partner != kNowhere) at = tokens[at].partner;
    if (tokens[at].text != separator) continue;
    parts.back().end = at;
    parts.push_back({&tokens, at + 1, tokens.size()});
  }
  return parts;
}

std::vector<Token> without_parentheses(TokenRange range) {
  std::vector<Token> kept;
  for (size_t at = range.first; at < range.end; ++at) {
    if (!(*range.tokens)[at].is_one_of({"(", ")", "defined"})) kept.push_back((*range.tokens)[at]);
  }
  return kept;
}

bool names_device_pass(const Token& token) { return token.is_one_of({"__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__"}); }

// `defined(__CUDA_ARCH__)`, or `__CUDA_ARCH__ >= 700`.
bool fails_on_host(TokenRange operand) {
  const std::vector<Token> words = without_parentheses(operand);
  if (words.empty() || !names_device_pass(words[0])) return false;
  return words.size() == 1 || (words.size() == 3 && words[1].is_one_of({">", ">=", "=="}) && words[2].text != "0");
}

bool holds_on_host(const Tokens& test) {
  if (test[0].text.ends_with("ndef")) return names_device_pass(test[1]);
  return std::ranges::any_of(operands(test, "||"), [](TokenRange operand) {
    const std::vector<Token> words = without_parentheses(operand);
    return words.size() == 2 && words[0].text == "!" && names_device_pass(words[1]);
  });
}

// `defined(__CUDACC__) || defined(__GPUBMC__)` holds for nvcc as well.
bool holds_for_gpu_compilers(const Tokens& test) {
  return test[0].is_one_of({"if", "elif"}) && std::ranges::any_of(operands(test, "||"), [](TokenRange operand) {
           const std::vector<Token> words = without_parentheses(operand);
           return words.size() == 1 &&
                  (names_device_pass(words[0]) || words[0].is_one_of({"__CUDACC__", "__NVCC__", "__HIPCC__"}));
         });
}

}  // namespace

std::vector<Branch> branches_of(const Text& text) {
  std::vector<Branch> closed;
  std::vector<std::vector<Branch>> groups;
  for (const Directive& directive : text.directives()) {
    const std::string_view word = directive.tokens[0].text;
    if (word.starts_with("if")) groups.push_back({{.begin = directive.end, .tests = {&directive}}});
    if (groups.empty() || (!word.starts_with("el") && word != "endif")) continue;
    std::vector<Branch>& group = groups.back();
    group.back().end = directive.begin;
    if (word == "endif") {
      for (Branch& branch : group) branch.group_end = directive.end;
      closed.insert(closed.end(), group.begin(), group.end());
      groups.pop_back();
    } else {
      group.push_back({.begin = directive.end, .tests = group.back().tests});
      group.back().tests.push_back(&directive);
    }
  }
  return closed;
}

bool is_device_only(const Branch& branch) {
  const auto is_taken_by_host = [](const Directive* test) { return holds_on_host(test->tokens); };
  if (std::any_of(branch.tests.begin(), branch.tests.end() - 1, is_taken_by_host)) return true;
  const Tokens& own = branch.tests.back()->tokens;
  if (own[0].text.ends_with("ndef")) return false;
  const std::vector<TokenRange> choices = operands(own, "||");
  return choices.size() == 1 ? std::ranges::any_of(operands(own, "&&"), fails_on_host)
                             : std::ranges::all_of(choices, fails_on_host);
}

bool depends_on(const Branch& branch, const std::set<std::string_view>& names, const Macros& macros) {
  return std::ranges::any_of(branch.tests, [&](const Directive* test) {
    const auto is_named = [&](const Token& token) { return names.contains(token.text); };
    return !holds_for_gpu_compilers(test->tokens) &&
           macros.may_expand_to({&test->tokens, 1, test->tokens.size()}, is_named);
  });
}

}  // namespace gpubmc::repair
