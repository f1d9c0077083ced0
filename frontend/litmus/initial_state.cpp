// The first braces of a test: `{ x = 1; [y] = 0; int* p = &x; int a[2] = {1, 2}; 0:r0 = x; }`.
#include <algorithm>

#include "core/ir/arithmetic.hpp"
#include "frontend/litmus/outline.hpp"

namespace gpubmc::litmus {
namespace {

InitialValue read_value(Outline& outline) {
  Tokens& tokens = outline.tokens;
  const Tokens::Nested nested(tokens);
  if (tokens.at_integer()) return {tokens.integer()};
  if (tokens.accept("NULL") || tokens.accept("false")) return {};
  if (tokens.accept("true")) return {1};
  if (tokens.is("ATOMIC_INIT") || tokens.is("ATOMIC_VAR_INIT")) tokens.next();
  if (tokens.accept("(")) {
    const bool is_cast = read_type(tokens).has_value();
    const InitialValue inner = is_cast ? InitialValue{} : read_value(outline);
    tokens.expect(")");
    return is_cast ? read_value(outline) : inner;
  }
  tokens.accept("&");
  const Builder::Pointer target = outline.location(tokens.word("a number or a location").text);
  return {static_cast<int64_t>(address_of(target.object.bits, 0)), 1};
}

void read_register(Outline& outline, TypeName type) {
  Tokens& tokens = outline.tokens;
  const Token& title = tokens.peek();
  Thread& thread = outline.threads[outline.thread_number()];
  thread.title = title;
  tokens.expect(":");
  type = read_type(tokens).value_or(type);
  InitialValue& value = thread.initial[tokens.word("a register").text];
  if (tokens.accept("=")) value = read_value(outline);
  value.indirection = std::max(value.indirection, type.indirection);
}

std::vector<InitialValue> read_array(Outline& outline, const Token& name) {
  Tokens& tokens = outline.tokens;
  const uint32_t length = tokens.is("]") ? 0 : tokens.natural("the length of an array", kMaxArrayLength);
  tokens.expect("]");
  std::vector<InitialValue> values;
  if (tokens.accept("=")) {
    tokens.expect("{");
    while (!tokens.accept("}")) {
      if (values.size() == (length == 0 ? kMaxArrayLength : length)) {
        tokens.fail(tokens.peek(),
                    backquoted(name.text) + " has room for only " + std::to_string(values.size()) + " values");
      }
      values.push_back(read_value(outline));
      if (!tokens.is("}")) tokens.expect(",");
    }
  }
  if (length != 0) values.resize(length);
  if (values.empty()) tokens.fail(name, "the array " + backquoted(name.text) + " has no elements");
  return values;
}

void read_location(Outline& outline, const TypeName& type) {
  Tokens& tokens = outline.tokens;
  const bool is_bracketed = tokens.accept("[");
  const Token& name = tokens.word("a location or a register");
  if (is_bracketed) tokens.expect("]");
  if (tokens.accept("@")) {
    tokens.fail(name, backquoted(name.text) + " is an alias through the " + backquoted(tokens.peek().text) +
                          " proxy, and PTX proxies are not modelled");
  }
  const bool is_array = tokens.accept("[");
  std::vector<InitialValue> values(1);
  if (is_array) {
    values = read_array(outline, name);
  } else if (tokens.accept("=")) {
    values[0] = read_value(outline);
  }
  values[0].indirection = std::max(values[0].indirection, type.indirection);
  outline.initialise(name.text, values, is_array);
  if (type.is_local) outline.object(name.text).storage = Storage::Shared;
}

}  // namespace

void read_initial_state(Outline& outline) {
  Tokens& tokens = outline.tokens;
  if (!tokens.accept("{")) tokens.expected("the initial state in braces");
  while (!tokens.accept("}")) {
    if (tokens.accept(";")) continue;
    const TypeName type = read_type(tokens).value_or(TypeName{});
    if (tokens.is(":", 1)) {
      read_register(outline, type);
    } else {
      read_location(outline, type);
    }
    if (!tokens.is("}")) tokens.expect(";");
  }
  tokens.accept(";");
}

}  // namespace gpubmc::litmus
