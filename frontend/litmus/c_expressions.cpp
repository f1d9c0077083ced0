// Operands are evaluated from left to right.
#include "frontend/litmus/c_expressions.hpp"

#include <algorithm>

namespace gpubmc::litmus {
namespace {

using Term = Expressions::Term;

struct Operator {
  int precedence = 0;
  Op op = Op::Move;
  bool swaps = false;
};

const Operator* binary_operator(std::string_view text) {
  static const std::map<std::string_view, Operator> operators{{"||", {1}},
                                                              {"&&", {2}},
                                                              {"|", {3, Op::Or}},
                                                              {"^", {4, Op::Xor}},
                                                              {"&", {5, Op::And}},
                                                              {"==", {6, Op::Eq}},
                                                              {"!=", {6, Op::Ne}},
                                                              {"<", {7, Op::Slt}},
                                                              {"<=", {7, Op::Sle}},
                                                              {">", {7, Op::Slt, true}},
                                                              {">=", {7, Op::Sle, true}},
                                                              {"<<", {8, Op::Shl}},
                                                              {">>", {8, Op::AShr}},
                                                              {"+", {9, Op::Add}},
                                                              {"-", {9, Op::Sub}},
                                                              {"*", {10, Op::Mul}},
                                                              {"/", {10, Op::SDiv}},
                                                              {"%", {10, Op::SRem}}};
  const auto found = operators.find(text);
  return found == operators.end() ? nullptr : &found->second;
}

bool is_compound_assignment(std::string_view text) {
  return text.ends_with('=') && binary_operator(text) == nullptr &&
         binary_operator(text.substr(0, text.size() - 1)) != nullptr;
}

}  // namespace

void Expressions::add_parameter(const Token& name, const TypeName& type) {
  if (type.indirection == 0) {
    writer_.declare(name.text);
    return;
  }
  parameters_[name.text] = {Term::Kind::Address, {}, writer_.outline.use_location(name.text), type.indirection, name};
  // To herd7 a parameter is a register that holds an address, and a condition may ask for it.
  if (writer_.thread.results.contains(name.text)) {
    ThreadWriter::Register& holder = writer_.declare(name.text);
    holder.indirection = type.indirection;
    builder_.assign(holder.operand, value(parameters_[name.text]));
  }
  if (type.is_local) writer_.outline.object(name.text).storage = Storage::Shared;
}

void Expressions::declare(unsigned indirection) {
  const Token& name = tokens_.word("the name of a variable");
  if (tokens_.is("[")) tokens_.fail(name, "a thread cannot have an array of its own; declare it in the initial state");
  ThreadWriter::Register& declared = writer_.declare(name.text);
  declared.indirection = indirection;
  if (tokens_.accept("=")) assign({Term::Kind::Register, declared.operand, {}, 0, name}, value(expression()));
}

// A lone `*x;` is a read.
void Expressions::discard() {
  do {
    const Term term = expression();
    if (term.kind == Term::Kind::Memory) value(term);
  } while (tokens_.accept(","));
}

Term Expressions::computed(const Token& at, Operand value, unsigned indirection) {
  writer_.at(at);
  return {Term::Kind::Value, builder_.resize(value, kValueWidth), {}, indirection, at};
}

Term Expressions::settled(const Term& term) {
  return term.kind == Term::Kind::Memory ? computed(term.at, value(term), term.indirection) : term;
}

Operand Expressions::value(const Term& term) {
  writer_.at(term.at);
  switch (term.kind) {
    case Term::Kind::Value:
    case Term::Kind::Register: return term.operand;
    case Term::Kind::Address: return builder_.address(term.place);
    case Term::Kind::Memory: return builder_.load(term.place, kValueWidth, {.alignment = kCellBytes});
    case Term::Kind::AddressOfRegister:
      tokens_.fail(term.at, "the address of a register may only be what a compare-exchange expects");
    case Term::Kind::Void: break;
  }
  tokens_.fail(term.at, backquoted(term.at.text) + " has no value");
}

Operand Expressions::truth(const Term& term) { return builder_.compute(Op::Ne, value(term), i64(0)); }

Builder::Pointer Expressions::pointer(const Term& term) {
  return term.kind == Term::Kind::Address ? term.place : builder_.pointer(value(term));
}

Term Expressions::dereferenced(const Token& at, const Term& address) {
  const unsigned indirection = std::max(address.indirection, 1U) - 1;
  if (address.kind == Term::Kind::AddressOfRegister)
    return {Term::Kind::Register, address.operand, {}, indirection, at};
  return {Term::Kind::Memory, {}, pointer(address), indirection, at};
}

void Expressions::assign(const Term& target, Operand value) {
  writer_.at(target.at);
  if (target.kind == Term::Kind::Register) return builder_.assign(target.operand, value);
  if (target.kind == Term::Kind::Memory) return builder_.store(target.place, value, {.alignment = kCellBytes});
  tokens_.fail(target.at, target.kind == Term::Kind::Address
                              ? "this is the address of a location; write through it, as in `*x = 1`"
                              : "only a register or a location can be assigned");
}

Term Expressions::expression() {
  const Tokens::Nested nested(tokens_);
  // herd7 needs no declaration of a register.
  const Token& first = tokens_.peek();
  if (first.kind == Token::Kind::Word && tokens_.is("=", 1) && !parameters_.contains(first.text) &&
      !writer_.outline.has_location(first.text)) {
    writer_.declare(first.text);
  }
  const Term target = conditional();
  if (!tokens_.is("=") && !is_compound_assignment(tokens_.peek().text)) return target;
  const Token& op = tokens_.next();
  Term assigned = settled(expression());
  if (op.text != "=") assigned = arithmetic(op, op.text.substr(0, op.text.size() - 1), settled(target), assigned);
  const Operand result = value(assigned);
  assign(target, result);
  return computed(op, result, assigned.indirection);
}

Term Expressions::conditional() {
  const Term first = binary(1);
  if (!tokens_.is("?")) return first;
  const Token& op = tokens_.next();
  const Operand result = writer_.temporary();
  unsigned indirection = 0;
  const auto arm = [&] {
    const Term chosen = expression();
    indirection = std::max(indirection, chosen.indirection);
    builder_.assign(result, value(chosen));
  };
  builder_.if_then(truth(first), arm, [&] {
    tokens_.expect(":");
    arm();
  });
  return computed(op, result, indirection);
}

Term Expressions::binary(int least_precedence) {
  Term left = unary();
  for (const Operator* found = nullptr;
       (found = binary_operator(tokens_.peek().text)) != nullptr && found->precedence >= least_precedence;) {
    const Token& op = tokens_.next();
    left = settled(left);
    left = found->op == Op::Move ? short_circuit(op, left, found->precedence)
                                 : arithmetic(op, op.text, left, settled(binary(found->precedence + 1)));
  }
  return left;
}

Term Expressions::short_circuit(const Token& op, const Term& left, int precedence) {
  const Operand decided = truth(left);
  const Operand result = builder_.variable(decided);
  const Builder::Body right = [&] { builder_.assign(result, truth(binary(precedence + 1))); };
  builder_.if_then(decided, op.text == "&&" ? right : nullptr, op.text == "&&" ? nullptr : right);
  return computed(op, result);
}

Term Expressions::arithmetic(const Token& at, std::string_view op, const Term& left, const Term& right) {
  const Operator& found = *binary_operator(op);
  const bool is_additive = found.op == Op::Add || found.op == Op::Sub;
  if (found.op == Op::Add && left.indirection == 0 && right.indirection > 0) return arithmetic(at, op, right, left);
  if (is_additive && left.indirection > 0 && right.indirection == 0) {
    const Operand bytes = builder_.compute(Op::Mul, value(right), i64(found.op == Op::Add ? kCellBytes : -kCellBytes));
    return {Term::Kind::Address, {}, builder_.advance(pointer(left), bytes), left.indirection, at};
  }
  const Operand a = value(left);
  const Operand b = value(right);
  const Operand result = builder_.compute(found.op, found.swaps ? b : a, found.swaps ? a : b);
  const bool is_distance = found.op == Op::Sub && left.indirection > 0;
  return computed(at, is_distance ? builder_.compute(Op::SDiv, result, i64(kCellBytes)) : result);
}

Term Expressions::stepped(const Token& op, const Term& target, bool gives_old) {
  const Term old = computed(op, builder_.variable(value(target)), target.indirection);
  const Operand result = value(arithmetic(op, op.text.substr(1), old, computed(op, i64(1))));
  assign(target, result);
  return gives_old ? old : computed(op, result, target.indirection);
}

Term Expressions::unary() {
  const Tokens::Nested nested(tokens_);
  const Token& op = tokens_.peek();
  if (tokens_.at_integer()) return computed(op, i64(tokens_.integer()));
  if (tokens_.accept("*")) return dereferenced(op, unary());
  if (tokens_.accept("+")) return settled(unary());
  if (tokens_.accept("-")) return computed(op, builder_.compute(Op::Sub, i64(0), value(unary())));
  if (tokens_.accept("~")) return computed(op, builder_.compute(Op::Xor, i64(UINT64_MAX), value(unary())));
  if (tokens_.accept("!")) return computed(op, builder_.compute(Op::Eq, i64(0), value(unary())));
  if (tokens_.accept("++") || tokens_.accept("--")) return stepped(op, unary(), false);
  if (tokens_.accept("&")) {
    const Term of = unary();
    if (of.kind != Term::Kind::Register && of.kind != Term::Kind::Memory) {
      tokens_.fail(
          op, of.kind == Term::Kind::Address ? "this is an address already; leave out the `&`" : "this has no address");
    }
    const Term::Kind kind = of.kind == Term::Kind::Memory ? Term::Kind::Address : Term::Kind::AddressOfRegister;
    return {kind, of.operand, of.place, of.indirection + 1, op};
  }
  if (!tokens_.is("(") || !is_type_word(tokens_.peek(1).text)) return postfix();
  tokens_.next();
  const TypeName type = *read_type(tokens_);
  tokens_.expect(")");
  Term cast = settled(unary());
  cast.indirection = type.indirection;
  return cast;
}

Term Expressions::postfix() {
  Term term = primary();
  while (true) {
    const Token& op = tokens_.peek();
    if (tokens_.accept("[")) {
      Term array = settled(term);
      array.indirection = std::max(array.indirection, 1U);
      term = dereferenced(term.at, arithmetic(op, "+", array, settled(expression())));
      tokens_.expect("]");
    } else if (tokens_.accept("++") || tokens_.accept("--")) {
      term = stepped(op, term, true);
    } else {
      return term;
    }
  }
}

Term Expressions::primary() {
  if (!tokens_.accept("(")) return name();
  const Term inner = expression();
  tokens_.expect(")");
  return inner;
}

Term Expressions::name() {
  const Token& word = tokens_.word("an expression");
  if (tokens_.accept("(")) return call(word);
  if (const ThreadWriter::Register* known = writer_.find(word.text)) {
    return {Term::Kind::Register, known->operand, {}, known->indirection, word};
  }
  if (const auto found = parameters_.find(word.text); found != parameters_.end()) {
    return {Term::Kind::Address, {}, found->second.place, found->second.indirection, word};
  }
  if (word.text == "true") return computed(word, i64(1));
  if (word.text == "false" || word.text == "NULL") return computed(word, i64(0));
  tokens_.fail(word, backquoted(word.text) + " is neither a register nor a parameter of " +
                         std::string(writer_.thread.title.text));
}

}  // namespace gpubmc::litmus
