// The edit sites that make plain accesses atomic. Debug info gives only one token of the expression, so the lvalue is
// parsed outwards from that token.
#include <algorithm>

#include "repair/collector.hpp"
#include "repair/vocabulary.hpp"

namespace gpubmc::repair {
namespace {

constexpr unsigned kAtomicWeight = 160;

struct Range {
  size_t first = kNowhere;
  size_t last = kNowhere;
};

bool is_keyword(const Token& token) {
  return token.is_one_of({"if", "while", "for", "switch", "return", "else", "do"});
}

// Whether an operand ends at this token, so that an operator after it is binary.
bool ends_operand(const Tokens& tokens, size_t at) {
  const Token& token = tokens[at];
  if (token.text == ")")
    return !is_keyword(tokens[token.partner - 1]) && !tokens[at - 1].is_one_of({"*", "int", "unsigned"});
  const bool is_literal = !token.text.empty() && std::isdigit(static_cast<unsigned char>(token.text[0])) != 0;
  return token.text == "]" || is_literal || (token.is_word() && !is_keyword(token));
}

// The first token of the postfix expression that ends at `last`.
size_t postfix_begin(const Tokens& tokens, size_t last) {
  for (size_t at = last; at < tokens.size();) {
    if (tokens[at].is_one_of({"]", ")"})) {
      at = tokens[at].partner;
      if (at == kNowhere || !ends_operand(tokens, at - 1)) return at;
      --at;
    } else if (!tokens[at].is_word()) {
      break;
    } else if (tokens[at - 1].is_one_of({".", "->", "::"})) {
      at -= 2;
    } else {
      return at;
    }
  }
  return kNowhere;
}

size_t postfix_end(const Tokens& tokens, size_t at) {
  if (tokens[at].text == "(") at = tokens[at].partner;
  while (at != kNowhere && tokens[at + 1].is_one_of({"[", "(", ".", "->", "::"}))
    at = tokens[at + 1].is_one_of({"[", "("}) ? tokens[at + 1].partner : at + 2;
  return at;
}

// The last token of the unary expression that begins at `at`, casts included.
size_t unary_end(const Tokens& tokens, size_t at) {
  while (tokens[at].is_one_of({"*", "&"}) || (tokens[at].text == "(" && tokens[tokens[at].partner - 1].text == "*"))
    at = tokens[at].text == "(" ? tokens[at].partner + 1 : at + 1;
  return tokens[at].is_word() || tokens[at].text == "(" ? postfix_end(tokens, at) : kNowhere;
}

// The lvalue that ends at `last`.
Range lvalue_to(const Tokens& tokens, size_t last) {
  Range range{postfix_begin(tokens, last), last};
  for (size_t at = range.first; at != kNowhere;) {
    const Token& before = tokens[at - 1];
    if (before.text == ")" && tokens[at - 2].text == "*") {
      at = before.partner;
    } else if (before.is_one_of({"*", "&"}) && !ends_operand(tokens, at - 2)) {
      if (tokens[--at].text == "*") range.first = at;
    } else {
      break;
    }
  }
  return range;
}

// The lvalue that a load at this token reads.
Range lvalue_at(const Tokens& tokens, size_t at) {
  if (tokens[at].text == "*") return {at, unary_end(tokens, at)};
  if (!tokens[at].is_word() && tokens[at].text != "(") return {};
  Range range{tokens[at].is_word() ? postfix_begin(tokens, at) : at, tokens[at].is_word() ? at : tokens[at].partner};
  while (tokens[range.last + 1].text == "::") range.last += 2;
  while (range.last != kNowhere && tokens[range.last + 1].text == "[") range.last = tokens[range.last + 1].partner;
  return tokens[range.last + 1].is_one_of({"(", ".", "->"}) ? Range{} : range;
}

// The last token of the right side of an assignment.
size_t operand_end(const Tokens& tokens, size_t at) {
  for (; at < tokens.size() && !tokens[at].is_one_of({";", ",", ")", "]", "}"}); ++at) {
    if (tokens[at].partner != kNowhere) at = tokens[at].partner;
  }
  return at - 1;
}

// Whether the value of the expression is not used.
bool stands_alone(const Tokens& tokens, Range range) {
  const Token& before = tokens[range.first - 1];
  const bool follows_header = before.text == ")" && is_keyword(tokens[before.partner - 1]);
  return tokens[range.last + 1].text == ";" && (follows_header || before.is_one_of({";", "{", "}", ":", "else", "do"}));
}

// Fills in the type from the declaration of the name at `use`, if the tokens there are one.
bool read_declaration(const Tokens& tokens, size_t name, int dereferences, Lvalue& object) {
  if (!tokens[name + 1].is_one_of({"[", "=", ",", ";", ")", "{"})) return false;
  int pointers = 0;
  for (size_t at = name + 1; tokens[at].text == "[" && tokens[at].partner != kNowhere; at = tokens[at].partner + 1)
    ++pointers;
  size_t at = name - 1;
  for (; tokens[at].is_one_of({"*", "&", "const", "volatile", "restrict", "__restrict", "__restrict__"}); --at)
    pointers += tokens[at].text == "*" ? 1 : 0;
  // Past the other names of `int a, b = 0, c`.
  if (tokens[at].text == ",") {
    while (at < tokens.size() && !tokens[at].is_one_of({";", "{", "}", "("}))
      at = tokens[at].text == ")" ? tokens[at].partner - 1 : at - 1;
    if (tokens[at].text == "(") return false;
    for (++at; tokens[at + 1].is_word() && !tokens[at + 2].is_one_of({"[", "=", ","});) ++at;
  }
  if (!tokens[at].is_word() || is_keyword(tokens[at])) return false;
  std::string type;
  bool is_qualified = false;
  for (size_t qualifier = at; qualifier < name; ++qualifier)
    is_qualified |= tokens[qualifier].is_one_of({"const", "volatile"});
  for (; tokens[at].is_word() || tokens[at].text == "::"; --at) {
    const Token& word = tokens[at];
    is_qualified |= word.is_one_of({"const", "volatile"});
    if (word.is_one_of({"global", "__global", "local", "__local"})) {
      object.address_space = word.text;
    } else if (!word.text.starts_with("__") && !word.is_one_of({"const", "volatile", "static", "extern", "mutable"})) {
      type.insert(0, std::string(word.text) + (type.empty() || type[0] == ':' || word.text == "::" ? "" : " "));
    }
  }
  if (!tokens[at].is_one_of({"", ";", "{", "}", "(", ",", ":"})) return false;
  if (pointers == dereferences && type != "auto" && !type.empty()) {
    object.type = type;
    object.is_qualified = is_qualified;
  }
  return true;
}

Lvalue lvalue_of(const Sources& sources, size_t file, Range range, const Instruction& access) {
  const Tokens& tokens = sources[file].statements.tokens;
  Lvalue object{.text = sources[file].text.slice(tokens[range.first].begin, tokens[range.last].end()),
                .is_qualified = true,
                .width = 8 * access.access_size()};
  size_t name = range.last;
  int dereferences = 0;
  for (; tokens[name].text == "]"; name = tokens[name].partner - 1) ++dereferences;
  size_t first = range.first;
  for (; tokens[first].text == "*"; ++first) ++dereferences;
  if (tokens[first].text == "(" && tokens[tokens[first].partner - 1].text == "*") {
    // A cast gives the type.
    for (size_t at = first + 1; dereferences == 1 && tokens[at].is_word(); ++at) {
      if (tokens[at].is_one_of({"global", "__global", "local", "__local"})) {
        object.address_space = tokens[at].text;
      } else if (!tokens[at].is_one_of({"const", "volatile"})) {
        object.type += (object.type.empty() ? "" : " ") + std::string(tokens[at].text);
      }
    }
    return object;
  }
  if (!tokens[name].is_word()) return object;
  const auto search = [&](const Tokens& among, size_t end) {
    for (size_t at = end; at-- > 0;) {
      if (among[at].text == tokens[name].text && read_declaration(among, at, dereferences, object)) return true;
    }
    return false;
  };
  bool found = search(tokens, range.first);
  for (const File& other : sources.files()) found = found || search(other.text.tokens(), other.text.tokens().size());
  // A member takes the qualifiers of the object that holds it.
  object.is_qualified |= access.access.is_volatile || (name != first && access.op == Op::Load);
  return object;
}

class Promotions {
 public:
  Promotions(EditSiteCollector& collector, const Spot& spot, const std::vector<Operation>& operations)
      : collector_(collector),
        file_(collector.sources[spot.file]),
        spot_(spot),
        tokens_(file_.statements.tokens),
        operations_(operations),
        idiom_(collector.sources, spot.file, collector.widest) {}

  void add() {
    const size_t at = tokens_.at_offset(spot_.offset);
    const Token& token = tokens_[at];
    if (at == kNowhere) return;
    if (token.is_one_of({"asm", "__asm", "__asm__"}) || tokens_[at - 1].is_one_of({"asm", "__asm", "__asm__"}))
      return add_ptx(at);
    if (token.text == "=") {
      const Range object = lvalue_to(tokens_, at - 1);
      const Range whole{object.first, operand_end(tokens_, at + 1)};
      if (are_all(Op::Store) && stands_alone(tokens_, whole)) add("store", object, whole, at + 1);
    } else if (token.is_one_of({"+=", "-=", "&=", "|=", "^=", "++", "--"})) {
      add_update(at);
    } else if (const Range object = lvalue_at(tokens_, at); are_all(Op::Load)) {
      add("load", object, object, kNowhere);
    }
  }

 private:
  // Whether each inlined copy of the expression is `in_each` plain accesses at most. More means that a struct is copied
  // or a pointer is loaded on the way, which one atomic call cannot replace.
  bool are_all(Op op, size_t in_each = 1) const {
    const SourceMap& source = collector_.candidates.code.source;
    std::map<SiteId, size_t> copies;
    for (const Operation& operation : operations_) {
      const Instruction& access = *operation.instruction;
      if (!is_access(access.op) || is_atomic(access.access.order) || !source[operation.slot].is_user) return false;
      if ((in_each == 1 && access.op != op) || ++copies[source[operation.slot].inlined_at] > in_each) return false;
    }
    return true;
  }

  void add_update(size_t at) {
    const std::string_view symbol = tokens_[at].text;
    const bool has_operand = symbol.ends_with('=');
    const bool is_prefix = !has_operand && !ends_operand(tokens_, at - 1);
    const Range object = is_prefix ? Range{at + 1, unary_end(tokens_, at + 1)} : lvalue_to(tokens_, at - 1);
    const Range whole =
        is_prefix ? Range{at, object.last} : Range{object.first, has_operand ? operand_end(tokens_, at + 1) : at};
    if (!are_all(Op::Load, 2) || !stands_alone(tokens_, whole) || operations_.size() % 2 != 0) return;
    for (size_t load = 0; load < operations_.size(); load += 2) {
      const auto& [slot, instruction, block, depth, on_host] = operations_[load];
      if (instruction->op != Op::Load || !fused_update(*block, instruction - block->body.data())) return;
    }
    const char* name = std::array{"add", "sub", "and", "or", "xor"}[std::string_view("+-&|^").find(symbol[0])];
    add(std::string("fetch_") + name, object, whole, has_operand ? at + 1 : kNowhere);
  }

  EditSite edit_site(size_t begin, size_t end) const {
    EditSite edit_site{.kind = EditKind::Atomic,
                       .origins = {{spot_.file, begin, file_.text.slice(begin, end)}},
                       .settings = {Setting{}}};
    for (const Operation& operation : operations_) edit_site.targets.push_back({operation.slot, kOrder | kScope});
    return edit_site;
  }

  // The operand stays where it is, since it may have edits of its own.
  void add(const std::string& operation, Range object, Range whole, size_t operand) {
    if (object.first >= tokens_.size() || object.last >= tokens_.size()) return;
    const auto is_operator = [](const Token& token) {
      return token.is_one_of({"+", "-", "?", ",", ";", "=", "|", "^"});
    };
    const std::span<const TokenRange> bodies = collector_.sources.macros().definitions(tokens_[object.last].text);
    // A macro for `flag + 1` is no lvalue, though `&` can be put before it.
    for (const auto& [body, first, stop] : bodies) {
      for (size_t at = first; at < stop; ++at) {
        if (is_operator((*body)[at])) return;
        if ((*body)[at].partner != kNowhere) at = std::max(at, (*body)[at].partner);
      }
    }
    if (file_.is_header && collector_.sources.language() == Language::Cuda && !idiom_.fences_suit_host() &&
        collector_.withholds_for_host(spot_, "no access in it is made atomic"))
      return;
    const size_t begin = tokens_[whole.first].begin;
    const size_t end = tokens_[whole.last].end();
    const bool is_update = operation.starts_with("fetch");
    const Lvalue lvalue = lvalue_of(collector_.sources, spot_.file, object, *operations_[0].instruction);
    EditSite made = edit_site(begin, end);
    for (const Scope scope : idiom_.scopes(std::ranges::any_of(operations_, &Operation::on_host))) {
      for (const Order order : {Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst}) {
        if (!is_update && !admits(collector_.candidates.slot(operations_[0].slot), kOrder, order)) continue;
        const std::optional<Idiom::Call> call = idiom_.atomic(operation, lvalue, order, scope);
        if (!call) continue;
        Setting setting{{order, scope}, kAtomicWeight + weight_of({order, scope})};
        // Only OpenCL's call casts the address, so that a type that was misread would compile.
        const bool is_cast = collector_.sources.language() == Language::OpenCl;
        if (!is_cast || is_update || file_.text.line_of(begin) != file_.text.line_of(end))
          setting.trial_edits.emplace();
        if (operand == kNowhere) {
          setting.after = call->open + (is_update ? "1" : "") + call->close;
          setting.edits = {{spot_.file, begin, end, 0, setting.after}};
        } else {
          setting.after = call->open + file_.text.slice(tokens_[operand].begin, end) + call->close;
          setting.edits = {{spot_.file, begin, tokens_[operand].begin, 0, call->open},
                           {spot_.file, end, end, 0, call->close}};
        }
        if (auto include = collector_.sources.inclusion_of(call->header, spot_.file))
          setting.edits.push_back(std::move(*include));
        made.settings.push_back(std::move(setting));
      }
    }
    for (const Operation& half : operations_) collector_.candidates.slot(half.slot).is_half_of_update = is_update;
    collector_.add(std::move(made));
  }

  // An `ld` or `st` takes an order and a scope in place of `.volatile` and of its cache operator.
  void add_ptx(size_t at) {
    const Op op = operations_[0].instruction->op;
    std::vector<std::pair<size_t, PtxInstruction>> found;
    for (; at < tokens_.size() && tokens_[at].text != ";"; ++at) {
      if (!tokens_[at].is_string()) continue;
      for (const PtxInstruction& each : ptx_instructions(tokens_[at].text))
        found.emplace_back(tokens_[at].begin + each.begin, each);
    }
    if (found.size() != 1 || !are_all(op)) return;
    const auto& [begin, instruction] = found[0];
    const size_t end = begin + instruction.opcode.text().size();
    EditSite made = edit_site(begin, end);
    for (const Scope scope : idiom_.scopes(false)) {
      for (const Order order : {Order::Relaxed, op == Op::Load ? Order::Acquire : Order::Release}) {
        const std::string after = instruction.opcode.with_ordering(order, scope);
        made.settings.push_back(
            {{order, scope}, kAtomicWeight + weight_of({order, scope}), {{spot_.file, begin, end, 0, after}}, after});
      }
    }
    collector_.add(std::move(made));
  }

  EditSiteCollector& collector_;
  const File& file_;
  Spot spot_;
  const Tokens& tokens_;
  const std::vector<Operation>& operations_;
  Idiom idiom_;
};

}  // namespace

void add_promotions(EditSiteCollector& collector) {
  for (const auto& [spot, operations] : collector.operations) Promotions(collector, spot, operations).add();
}

}  // namespace gpubmc::repair
