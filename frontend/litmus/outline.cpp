#include "frontend/litmus/outline.hpp"

#include <algorithm>
#include <charconv>

namespace gpubmc::litmus {
namespace {

constexpr std::array<std::string_view, 26> kTypeWords{
    "int",      "long",    "short",   "char",      "signed",   "unsigned",   "bool",     "_Bool",     "void",
    "uint",     "ulong",   "size_t",  "ptrdiff_t", "volatile", "const",      "_Atomic",  "global",    "local",
    "__global", "__local", "private", "__private", "restrict", "__restrict", "constant", "global_fga"};

std::optional<uint32_t> numbered(std::string_view text) {
  if (text.starts_with('P')) text.remove_prefix(1);
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

TypeId Outline::cell_type(bool is_pointer) {
  std::vector<Type>& types = builder.code().source.types;
  if (types.empty()) types = {{Type::Kind::Signed, kCellBytes}, {Type::Kind::Pointer, kCellBytes, TypeId{}}};
  return make_id<TypeId>(is_pointer ? 1 : 0);
}

Builder::Pointer Outline::location(std::string_view name) {
  const auto [entry, is_new] = locations_.try_emplace(name);
  if (is_new) {
    entry->second = builder.global(std::string(name), kCellBytes);
    builder.code().source.variables.back().type = cell_type(false);
  }
  return entry->second;
}

Builder::Pointer Outline::use_location(std::string_view name) {
  std::erase_if(first_named_in_questions, [&](const Token& token) { return token.text == name; });
  return location(name);
}

void Outline::warn(const Token& at, const std::string& message) {
  test.warnings.push_back(tokens.file() + ":" + std::to_string(at.line) + ": " + message);
}

void Outline::initialise(std::string_view name, const std::vector<InitialValue>& values, bool is_array) {
  StaticObject& cells = object(name);
  cells.size = values.size() * kCellBytes;
  cells.contents.clear();
  for (const InitialValue& value : values) {
    for (int at = 0; at < kCellBytes; ++at) cells.contents.push_back(static_cast<uint8_t>(value.bits >> 8 * at));
  }
  SourceMap& source = builder.code().source;
  TypeId type = cell_type(values[0].indirection > 0);
  if (is_array) {
    source.types.push_back({Type::Kind::Array, *cells.size, type});
    type = make_id<TypeId>(source.types.size() - 1);
  }
  source.variables[index(cells.variable)].type = type;
}

uint32_t Outline::thread_number() {
  const std::optional<uint32_t> number = numbered(tokens.peek().text);
  if (!number) tokens.expected("a thread, such as `P0`");
  if (*number >= kMaxLitmusThreads) {
    tokens.fail(tokens.peek(), "a test may have at most " + std::to_string(kMaxLitmusThreads) + " threads");
  }
  tokens.next();
  return *number;
}

Thread& Outline::known_thread() {
  const Token& at = tokens.peek();
  const auto found = threads.find(thread_number());
  if (found == threads.end()) tokens.fail(at, "the test has no thread " + backquoted(at.text));
  return found->second;
}

bool Outline::at_thread_title() const { return tokens.peek().text.starts_with('P') && numbered(tokens.peek().text); }

bool is_type_word(std::string_view word) {
  if (word.starts_with("atomic_")) {
    word.remove_prefix(sizeof "atomic");
    if (word == "flag" || word == "llong" || word == "ullong" || word == "uchar" || word == "ushort") return true;
  }
  if (word.ends_with("_t") && (word.starts_with("int") || word.starts_with("uint"))) return true;
  return std::ranges::find(kTypeWords, word) != kTypeWords.end();
}

std::optional<TypeName> read_type(Tokens& tokens) {
  if (!is_type_word(tokens.peek().text)) return std::nullopt;
  TypeName type;
  while (is_type_word(tokens.peek().text) || tokens.is("*")) {
    const std::string_view word = tokens.next().text;
    type.indirection += word == "*" ? 1 : 0;
    type.is_local = type.is_local || word == "local" || word == "__local";
    if (word == "_Atomic" && tokens.accept("(")) {
      const Tokens::Nested nested(tokens);
      const std::optional<TypeName> inner = read_type(tokens);
      if (!inner) tokens.expected("an integer or pointer type");
      type.indirection += inner->indirection;
      tokens.expect(")");
    }
  }
  return type;
}

}  // namespace gpubmc::litmus
