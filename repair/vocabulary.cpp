#include "repair/vocabulary.hpp"

#include <algorithm>

namespace gpubmc::repair {
namespace {

using Spellings = std::vector<ModeToken::Spelling>;
using Names = std::array<std::string_view, 5>;  // by Scope; empty where there is none

constexpr std::array kOrders{Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst};

constexpr std::array<Names, 9> kScopeWords{{
    {"", "thread_scope_block", "", "thread_scope_device", "thread_scope_system"},
    {"memory_scope_sub_group", "memory_scope_work_group", "", "memory_scope_device", "memory_scope_all_svm_devices"},
    {"memory_scope_sub_group", "memory_scope_work_group", "", "memory_scope_device", "memory_scope_all_devices"},
    {"__HIP_MEMORY_SCOPE_WAVEFRONT", "__HIP_MEMORY_SCOPE_WORKGROUP", "", "__HIP_MEMORY_SCOPE_AGENT",
     "__HIP_MEMORY_SCOPE_SYSTEM"},
    {"__MEMORY_SCOPE_WVFRNT", "__MEMORY_SCOPE_WRKGRP", "", "__MEMORY_SCOPE_DEVICE", "__MEMORY_SCOPE_SYSTEM"},
    {"", "__NV_THREAD_SCOPE_BLOCK", "__NV_THREAD_SCOPE_CLUSTER", "__NV_THREAD_SCOPE_DEVICE",
     "__NV_THREAD_SCOPE_SYSTEM"},
    {"\"wavefront\"", "\"workgroup\"", "", "\"agent\"", "\"\""},
    {"", "__nvvm_membar_cta", "", "__nvvm_membar_gl", "__nvvm_membar_sys"},
    {"", "__VERIFIER_memory_scope_work_group", "", "__VERIFIER_memory_scope_device", "__VERIFIER_memory_scope_system"},
}};

constexpr std::array<std::string_view, 12> kSuffixed{"atomicAdd", "atomicSub", "atomicExch", "atomicMin",
                                                     "atomicMax", "atomicInc", "atomicDec",  "atomicCAS",
                                                     "atomicAnd", "atomicOr",  "atomicXor",  "__threadfence"};

Spellings scope_spellings(std::string_view prefix, const Names& names) {
  Spellings spellings;
  for (size_t scope = 0; scope < names.size(); ++scope) {
    if (!names[scope].empty() || (!prefix.empty() && static_cast<Scope>(scope) == Scope::Device))
      spellings.push_back({{.scope = static_cast<Scope>(scope)}, std::string(prefix).append(names[scope])});
  }
  return spellings;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return upper;
}

std::optional<ModeToken> token_among(Field field, Spellings spellings, std::string_view word) {
  const auto found = std::ranges::find(spellings, word, &ModeToken::Spelling::text);
  if (found == spellings.end()) return std::nullopt;
  const Strength current = found->strength;
  return ModeToken{.field = field, .current = current, .spellings = std::move(spellings)};
}

std::optional<ModeToken> order_token(std::string_view prefix, std::string_view word) {
  if (!word.starts_with(prefix)) return std::nullopt;
  const auto spell = [&](std::string_view order) {
    return std::string(prefix) + (prefix.starts_with("__") ? upper_case(order) : std::string(order));
  };
  Spellings spellings;
  for (const Order order : kOrders) spellings.push_back({{.order = order}, spell(name(order))});
  return token_among(kOrder, std::move(spellings), word == spell("consume") ? spell("acquire") : std::string(word));
}

// Those of `cuda::ptx`, and of the cluster's intrinsics.
std::optional<ModeToken> barrier_token(std::string_view word) {
  const Strength relaxed{.order = Order::Relaxed};
  const Strength release{.order = Order::Release};
  std::optional<ModeToken> found =
      token_among(kScope, {{{.scope = Scope::Block}, "scope_cta"}, {{.scope = Scope::Cluster}, "scope_cluster"}}, word);
  if (!found) found = token_among(kOrder, {{relaxed, "sem_relaxed"}, {release, "sem_release"}}, word);
  if (!found)
    found = token_among(kOrder, {{relaxed, "__cluster_barrier_arrive_relaxed"}, {release, "__cluster_barrier_arrive"}},
                        word);
  if (found) found->only_strengthens = found->only_synchronises = true;
  return found;
}

// The opcodes in a string, and where each begins.
std::vector<PtxInstruction> opcodes_in(std::string_view literal) {
  std::vector<PtxInstruction> found;
  for (size_t at = 1; at < literal.size(); ++at) {
    const bool follows_escape = at >= 2 && literal[at - 2] == '\\';
    if (!follows_escape && std::string_view("\" \t\n;{}(").find(literal[at - 1]) == kNowhere) continue;
    const std::string_view whole = literal.substr(at, literal.find_first_of(" \t\n;\"\\", at) - at);
    if (ptx_opcode::base_name(whole) != whole) found.push_back({at, ptx_opcode::Opcode(std::string(whole))});
  }
  return found;
}

// Whether it is a fence or an access whose order and scope can be any that its family has.
bool has_general_ordering(const ptx_opcode::Opcode& opcode) {
  if (opcode.name() == "mbarrier" || opcode.is_proxy_fence() || opcode.has("mbarrier_init") || opcode.has("async") ||
      opcode.text().find("sync_restrict") != kNowhere)
    return false;
  return opcode.family() == ptx_opcode::Family::Fence || !opcode.portable_orders().empty();
}

std::optional<ModeToken> token_named(std::string_view word) {
  if (auto mode_token = barrier_token(word)) return mode_token;
  for (const std::string_view prefix : {"memory_order_", "__ATOMIC_", "__NV_ATOMIC_"}) {
    if (auto mode_token = order_token(prefix, word)) return mode_token;
  }
  for (const Names& names : kScopeWords) {
    if (word != "\"\"" && std::ranges::count(names, word) != 0)
      return token_among(kScope, scope_spellings("", names), word);
  }
  for (const std::string_view stem : kSuffixed) {
    if (word.starts_with(stem))
      return token_among(kScope, scope_spellings(stem, {"", "_block", "", "", "_system"}), word);
  }
  if (word != "CLK_LOCAL_MEM_FENCE" && word != "CLK_GLOBAL_MEM_FENCE") return std::nullopt;
  return token_among(kSpaces,
                     {{{.spaces = Spaces::Shared}, "CLK_LOCAL_MEM_FENCE"},
                      {{.spaces = Spaces::Global}, "CLK_GLOBAL_MEM_FENCE"},
                      {{.spaces = Spaces::All}, "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"}},
                     word);
}

class ModeTokenScanner {
 public:
  ModeTokenScanner(const Sources& sources, size_t file) : sources_(sources), file_(file), text_(sources[file].text) {}

  std::vector<ModeToken> find() {
    scan(text_.tokens(), 0);
    for (const Directive& directive : text_.directives()) {
      const Tokens& tokens = directive.tokens;
      if (tokens[0].text == "define" && !sources_.defined_as(tokens[1].text)) scan(tokens, 2);
    }
    return std::move(found_);
  }

 private:
  void add(ModeToken mode_token, size_t begin, size_t end) {
    mode_token.file = file_;
    mode_token.begin = begin;
    mode_token.end = end;
    mode_token.before = text_.slice(begin, end);
    found_.push_back(std::move(mode_token));
  }

  // A macro from the command line cannot be edited, so each use is a token, to be replaced by another value.
  std::optional<ModeToken> mode_token_at(const Tokens& tokens, size_t at) const {
    if (tokens[at - 1].text == "::" && tokens[at - 2].text == "memory_order") return order_token("", tokens[at].text);
    const std::optional<std::string> value = sources_.defined_as(tokens[at].text);
    if (!value) return token_named(tokens[at].text);
    const size_t last_name = value->rfind(':') + 1;
    const std::string qualifier = value->substr(0, last_name);
    std::optional<ModeToken> mode_token = qualifier.ends_with("memory_order::")
                                              ? order_token("", value->substr(last_name))
                                              : token_named(value->substr(last_name));
    for (size_t each = 0; mode_token && each < mode_token->spellings.size(); ++each)
      mode_token->spellings[each].text.insert(0, qualifier);
    return mode_token;
  }

  static std::string type_before(const Tokens& tokens, size_t at) {
    std::string type;
    for (; at < tokens.size() && !tokens[at].is_one_of({"(", ";", "{", "=", "<"}); --at) {
      if (!tokens[at].is_one_of({"cuda", "::"})) type.insert(0, tokens[at].text);
    }
    return tokens[at].text == "<" ? std::string(tokens[at - 1].text) + "<" + type : "";
  }

  void scan(const Tokens& tokens, size_t first) {
    for (size_t at = first; at < tokens.size(); ++at) {
      const Token& token = tokens[at];
      // A word that is being declared or compared with sets no operation's mode.
      if (tokens[at - 1].is_one_of({"void", "case", "==", "!="})) continue;
      if (token.is_string()) {
        for (const PtxInstruction& instruction : opcodes_in(token.text))
          has_general_ordering(instruction.opcode) ? add_ptx(token.begin, instruction)
                                                   : add_asynchronous(token.begin, instruction);
      }
      std::optional<ModeToken> mode_token =
          token.is_word() || token.is_string() ? mode_token_at(tokens, at) : std::nullopt;
      if (!mode_token) continue;
      mode_token->type = type_before(tokens, at);
      if (mode_token->field == kSpaces && tokens[at + 1].text == "|") {
        const std::optional<ModeToken> other = token_named(tokens[at + 2].text);
        if (other && other->field == kSpaces && other->current != mode_token->current) {
          mode_token->current.spaces = Spaces::All;
          at += 2;
        }
      }
      add(std::move(*mode_token), token.begin, tokens[at].end());
    }
  }

  // An order or a scope that is left to PTX's default gives an empty token, where its qualifier would go.
  void add_ptx(size_t literal, const PtxInstruction& instruction) {
    const ptx_opcode::Opcode& opcode = instruction.opcode;
    const size_t start = literal + instruction.begin;
    const auto dotted = [](std::string_view qualifier) { return "." + std::string(qualifier); };
    // Returns where the token ends in the opcode.
    const auto add_qualifier = [&](Field field, const Spellings& spellings, std::string_view fallback, size_t where) {
      for (const ModeToken::Spelling& spelling : spellings) {
        const std::optional<size_t> at = opcode.offset_of(std::string_view(spelling.text).substr(1));
        if (!at) continue;
        add(*token_among(field, spellings, spelling.text), start + *at, start + *at + spelling.text.size());
        return *at + spelling.text.size();
      }
      if (auto implied = token_among(field, spellings, fallback))
        add(std::move(*implied), start + where, start + where);
      return where;
    };
    // The order and the scope that it names may be ones that no edit would write.
    const Order named = ptx_opcode::Opcode(opcode).take_ordering().order;
    std::vector<Order> choices = opcode.portable_orders();
    if (is_atomic(named) && opcode.has(ptx_opcode::spell(named)) && std::ranges::count(choices, named) == 0) {
      choices.insert(choices.end(), {named, Order::AcqRel});
      std::ranges::sort(choices);
      choices.erase(std::ranges::unique(choices).begin(), choices.end());
    }
    Spellings orders;
    for (const Order order : choices) orders.push_back({{.order = order}, dotted(ptx_opcode::spell(order))});
    Spellings scopes;
    for (const Scope scope : {Scope::Block, Scope::Cluster, Scope::Device, Scope::System}) {
      if (scope == Scope::Cluster && opcode.name() == "membar") continue;
      scopes.push_back(
          {{.scope = scope}, dotted(scope == Scope::Device && opcode.has("gpu") ? "gpu" : opcode.spell(scope))});
    }
    const ptx_opcode::Ordering usual = opcode.default_ordering();
    const size_t after_order =
        add_qualifier(kOrder, orders, dotted(ptx_opcode::spell(usual.order)), opcode.name().size());
    add_qualifier(kScope, scopes, usual.scope ? dotted(opcode.spell(*usual.scope)) : "", after_order);
  }

  // The first spelling is the one that the text has, at `where` in the opcode.
  void add_choice(size_t start, size_t where, Field field, Spellings spellings) {
    const std::string present = spellings[0].text;
    ModeToken mode_token = *token_among(field, std::move(spellings), present);
    std::ranges::sort(mode_token.spellings, {}, [](const auto& each) { return weight_of(each.strength); });
    mode_token.only_strengthens = field != kAwaited;
    mode_token.only_synchronises = true;
    add(std::move(mode_token), start + where, start + where + present.size());
  }

  void add_asynchronous(size_t literal, const PtxInstruction& instruction) {
    const ptx_opcode::Opcode& opcode = instruction.opcode;
    const std::string& text = opcode.text();
    const size_t start = literal + instruction.begin;
    if (text == "cp.async.bulk.wait_group") {
      add_choice(start, text.size(), kAwaited, {{{.awaits_writes = true}, ""}, {{}, ".read"}});
    } else if (text == "cp.async.bulk.wait_group.read") {
      add_choice(start, text.rfind('.'), kAwaited, {{{}, ".read"}, {{.awaits_writes = true}, ""}});
    } else if (text.starts_with("fence.proxy.async.")) {
      const Spaces named = opcode.has("global") ? Spaces::Global : Spaces::Shared;
      add_choice(start, text.rfind('.'), kSpaces,
                 {{{.spaces = named}, text.substr(text.rfind('.'))}, {{.spaces = Spaces::All}, ""}});
    } else if (opcode.name() == "mbarrier" || text.starts_with("barrier.cluster.arrive")) {
      add_barrier(start, opcode);
    }
  }

  void add_barrier(size_t start, const ptx_opcode::Opcode& opcode) {
    const bool tests = opcode.has("test_wait") || opcode.has("try_wait");
    const bool arrives = opcode.has("arrive") || opcode.has("arrive_drop");
    if (!tests && !arrives && !opcode.has("expect_tx") && !opcode.has("complete_tx")) return;
    const Order usual = tests ? Order::Acquire : arrives ? Order::Release : Order::Relaxed;
    const std::string order = "." + std::string(ptx_opcode::spell(usual));
    const std::optional<size_t> relaxed = opcode.offset_of("relaxed");
    if (relaxed && usual != Order::Relaxed)
      add_choice(start, *relaxed, kOrder, {{{.order = Order::Relaxed}, ".relaxed"}, {{.order = usual}, order}});
    if (opcode.name() != "mbarrier" || opcode.has("cluster") || opcode.has("noComplete")) return;
    const Strength block{.scope = Scope::Block};
    const Strength cluster{.scope = Scope::Cluster};
    if (const std::optional<size_t> scope = opcode.offset_of("cta"))
      return add_choice(start, *scope, kScope, {{block, ".cta"}, {cluster, ".cluster"}});
    // PTX takes a scope only together with an order, and both before the state space.
    const size_t where = std::min(opcode.text().find(".shared"), opcode.text().find(".b64"));
    const bool has_order = relaxed || opcode.has(order.substr(1));
    if (where != kNowhere)
      add_choice(start, where, kScope, {{block, ""}, {cluster, (has_order ? "" : order) + ".cluster"}});
  }

  const Sources& sources_;
  size_t file_;
  const Text& text_;
  std::vector<ModeToken> found_;
};

}  // namespace

std::vector<ModeToken> find_mode_tokens(const Sources& sources, size_t file) {
  return ModeTokenScanner(sources, file).find();
}

std::vector<PtxInstruction> ptx_instructions(std::string_view literal) {
  std::vector<PtxInstruction> found = opcodes_in(literal);
  std::erase_if(found, [](const PtxInstruction& each) { return !has_general_ordering(each.opcode); });
  return found;
}

}  // namespace gpubmc::repair
