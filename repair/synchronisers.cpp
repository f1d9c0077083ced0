#include "repair/synchronisers.hpp"

#include <algorithm>
#include <cctype>

#include "core/support/strings.hpp"
#include "frontend/ptx_opcode/opcode.hpp"

namespace gpubmc::repair {
namespace {

bool is_synchroniser(const Token& name) {
  return name.is_one_of({"__syncthreads",
                         "__syncwarp",
                         "__barrier_sync",
                         "__barrier_sync_count",
                         "sync",
                         "synchronize",
                         "__threadfence",
                         "__threadfence_block",
                         "__threadfence_system",
                         "__nv_atomic_thread_fence",
                         "__nvvm_membar_cta",
                         "__nvvm_membar_gl",
                         "__nvvm_membar_sys",
                         "__nvvm_bar_sync",
                         "__nvvm_bar_warp_sync",
                         "__nvvm_barrier_sync",
                         "__nvvm_barrier_sync_cnt",
                         "__builtin_amdgcn_fence",
                         "__builtin_amdgcn_s_barrier",
                         "__builtin_amdgcn_wave_barrier",
                         "barrier",
                         "work_group_barrier",
                         "sub_group_barrier",
                         "mem_fence",
                         "read_mem_fence",
                         "write_mem_fence",
                         "atomic_work_item_fence",
                         "atomic_thread_fence",
                         "__atomic_thread_fence",
                         "__c11_atomic_thread_fence",
                         "__sync_synchronize",
                         "pthread_barrier_wait",
                         "fence_proxy_async",
                         "fence_proxy_async_shared_cta",
                         "fence_mbarrier_init"});
}

bool is_ptx_synchroniser(std::string_view instruction) {
  ptx_opcode::Opcode opcode{std::string(instruction.substr(0, instruction.find(' ')))};
  if (instruction.starts_with("fence.proxy.async") || instruction.starts_with("fence.mbarrier_init")) return true;
  if (opcode.family() == ptx_opcode::Family::Fence) {
    opcode.take_ordering();
  } else if ((opcode.name() == "bar" || opcode.name() == "barrier") && opcode.take("sync")) {
    for (const std::string_view qualifier : {"cta", "warp", "aligned"}) opcode.take(qualifier);
  } else {
    return false;
  }
  return opcode.remaining().empty();
}

class Recogniser {
 public:
  Recogniser(const Macros& macros, const Tokens& tokens, int depth) : macros_(macros), tokens_(tokens), depth_(depth) {}

  // Statements in sequence, perhaps in braces or in `do ... while (0)`.
  bool are_synchronisers(size_t at, size_t end) const {
    while (at < end) {
      if (tokens_[at].is_one_of({";", "{", "}", "do"})) {
        ++at;
      } else if (tokens_[at].text == "while" && tokens_[at + 2].is_one_of({"0", "false"}) &&
                 tokens_[at + 1].partner == at + 3 && tokens_[at - 1].text == "}" &&
                 tokens_[tokens_[at - 1].partner - 1].text == "do") {
        at += 4;
      } else {
        const size_t first = at;
        while (at < end && !tokens_[at].is_one_of({";", "}"})) ++at;
        if (!is_synchronising_call(first, at)) return false;
      }
    }
    return true;
  }

 private:
  template <class Test>
  bool all_definitions(std::string_view name, Test test) const {
    return std::ranges::all_of(macros_.definitions(name), [&](const TokenRange& body) {
      return depth_ < kMaxMacroDepth && (Recogniser(macros_, *body.tokens, depth_ + 1).*test)(body.first, body.end);
    });
  }

  // No assignment, and no call but of a function that only names a group.
  bool changes_nothing(size_t first, size_t end) const {
    for (size_t at = first; at < end; ++at) {
      const Token& token = tokens_[at];
      const bool is_called = at + 1 < end && tokens_[at + 1].text == "(";
      if (!macros_.definitions(token.text).empty()) {
        if (!all_definitions(token.text, &Recogniser::changes_nothing)) return false;
      } else if (token.is_word()) {
        if (token.is_one_of({"new", "delete", "throw"})) return false;
        if (is_called && !token.is_one_of({"this_thread_block", "this_grid", "__activemask", "sizeof"})) return false;
      } else if (!token.is_string() && std::isdigit(static_cast<unsigned char>(token.text[0])) == 0) {
        if (is_called && token.is_one_of({")", "]", ">"})) return false;
        if (!token.is_one_of({"::", ".", "->", ",", "(", ")", "[", "]", "|",  "&",  "^", "~",
                              "!",  "+", "-",  "*", "/", "%", "<", ">", "==", "!=", "?", ":"}))
          return false;
      }
    }
    return true;
  }

  // From the first token in its parentheses, which end at `close`.
  bool is_synchronising_asm(size_t at, size_t close) const {
    std::string text;
    for (; at < close && tokens_[at].text.starts_with('"'); ++at)
      text += tokens_[at].text.substr(1, tokens_[at].text.size() - 2);
    const bool has_no_outputs = at == close || tokens_[at].text == "::" ||
                                (tokens_[at].text == ":" && tokens_[at + 1].is_one_of({":", "::", ")"}));
    for (size_t each = 0; each < text.size(); ++each) {
      if (text.compare(each, 2, "\\n") == 0 || text.compare(each, 2, "\\t") == 0) text.replace(each, 2, " ");
      if (text[each] == '{' || text[each] == '}' || text[each] == '\t') text[each] = ' ';
    }
    const auto synchronises = [](std::string_view part) {
      return trimmed(part).empty() || is_ptx_synchroniser(trimmed(part));
    };
    return has_no_outputs && changes_nothing(at, close) && std::ranges::all_of(split(text, ';'), synchronises);
  }

  bool is_synchronising_call(size_t first, size_t end) const {
    const Token& word = tokens_[first];
    const size_t open = tokens_[end - 1].text == ")" ? tokens_[end - 1].partner : end;
    if (open == kNowhere || open <= first) return does_nothing(first, end);
    if (word.is_one_of({"asm", "__asm", "__asm__"})) {
      const bool is_volatile = tokens_[first + 1].is_one_of({"volatile", "__volatile", "__volatile__"});
      return open == first + (is_volatile ? 2 : 1) && is_synchronising_asm(open + 1, end - 1);
    }
    const size_t name = open - 1;
    if (name > first && !tokens_[name - 1].is_one_of({".", "->", "::"})) return does_nothing(first, end);
    // A word before the call, as in `return cg::sync(group)`.
    if (name > first && word.is_word() && tokens_[first + 1].is_word()) return false;
    if (!changes_nothing(first, name) || !changes_nothing(open, end)) return false;
    return macros_.definitions(tokens_[name].text).empty()
               ? is_synchroniser(tokens_[name])
               : all_definitions(tokens_[name].text, &Recogniser::are_synchronisers);
  }

  // `((void)0)`, as a macro has it in a build without threads.
  bool does_nothing(size_t first, size_t end) const {
    while (first < end && tokens_[first].is_one_of({"(", ")", "void", "0"})) ++first;
    return first == end;
  }

  const Macros& macros_;
  const Tokens& tokens_;
  int depth_;
};

}  // namespace

bool only_synchronises(TokenRange statement, const Macros& macros) {
  return Recogniser(macros, *statement.tokens, 0).are_synchronisers(statement.first, statement.end);
}

}  // namespace gpubmc::repair
