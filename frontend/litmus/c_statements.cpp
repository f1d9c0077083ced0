// The parameters and statements of a thread in the C and OPENCL dialects.
#include "frontend/litmus/c_expressions.hpp"

namespace gpubmc::litmus {
namespace {

class Statements {
 public:
  explicit Statements(ThreadWriter& writer)
      : writer_(writer), tokens_(writer.tokens), builder_(writer.builder), expressions_(writer) {}

  void write() {
    tokens_.seek(writer_.thread.parameters);
    parameters();
    end_ = builder_.new_block();
    statement();
    enter(end_);
  }

 private:
  struct Exits {
    CodeBlockId next_iteration;
    CodeBlockId after;
  };

  void enter(CodeBlockId block) {
    builder_.jump(block);
    builder_.continue_in(block);
  }

  void parameters() {
    tokens_.expect("(");
    if (tokens_.is(")", 1)) tokens_.accept("void");
    while (!tokens_.accept(")")) {
      std::optional<TypeName> type = read_type(tokens_);
      if (!type) tokens_.expected("a parameter of integer or atomic type, such as `atomic_int* x`");
      const Token& name = tokens_.word("the name of a location");
      if (tokens_.is("[")) {
        tokens_.skip_group("[", "]");
        ++type->indirection;
      }
      expressions_.add_parameter(name, *type);
      if (!tokens_.is(")")) tokens_.expect(",");
    }
  }

  void declarations_or_expression() {
    const std::optional<TypeName> type = read_type(tokens_);
    if (!type) return expressions_.discard();
    expressions_.declare(type->indirection);
    while (tokens_.accept(",")) {
      unsigned stars = 0;
      while (tokens_.accept("*")) ++stars;
      expressions_.declare(stars);
    }
  }

  Operand parenthesised_condition() {
    tokens_.expect("(");
    const Operand holds = expressions_.condition();
    tokens_.expect(")");
    return holds;
  }

  void if_statement(const Token& keyword) {
    const Operand holds = parenthesised_condition();
    writer_.at(keyword);
    builder_.if_then(
        holds, [&] { statement(); },
        [&] {
          if (tokens_.accept("else")) statement();
        });
  }

  void loop_body(const Token& keyword, Exits exits) {
    loops_.push_back(exits);
    statement();
    loops_.pop_back();
    writer_.at(keyword);
    builder_.jump(exits.next_iteration);
  }

  void while_statement(const Token& keyword) {
    const CodeBlockId header = builder_.new_block();
    const CodeBlockId body = builder_.new_block();
    const CodeBlockId after = builder_.new_block();
    enter(header);
    const Operand holds = parenthesised_condition();
    writer_.at(keyword);
    builder_.branch(holds, body, after);
    builder_.continue_in(body);
    loop_body(keyword, {header, after});
    builder_.continue_in(after);
  }

  void do_statement(const Token& keyword) {
    const CodeBlockId body = builder_.new_block();
    const CodeBlockId test = builder_.new_block();
    const CodeBlockId after = builder_.new_block();
    enter(body);
    loop_body(keyword, {test, after});
    builder_.continue_in(test);
    const Token& closing = tokens_.expect("while");
    const Operand holds = parenthesised_condition();
    writer_.at(closing);
    builder_.branch(holds, body, after);
    builder_.continue_in(after);
    tokens_.expect(";");
  }

  void for_statement(const Token& keyword) {
    const CodeBlockId header = builder_.new_block();
    const CodeBlockId step = builder_.new_block();
    const CodeBlockId body = builder_.new_block();
    const CodeBlockId after = builder_.new_block();
    tokens_.expect("(");
    if (!tokens_.is(";")) declarations_or_expression();
    tokens_.expect(";");
    enter(header);
    const Operand holds = tokens_.is(";") ? i1(true) : expressions_.condition();
    tokens_.expect(";");
    writer_.at(keyword);
    builder_.branch(holds, body, after);
    builder_.continue_in(step);
    if (!tokens_.is(")")) expressions_.discard();
    tokens_.expect(")");
    builder_.jump(header);
    builder_.continue_in(body);
    loop_body(keyword, {step, after});
    builder_.continue_in(after);
  }

  void simple_statement() {
    const Token& first = tokens_.peek();
    std::string_view label;
    if (tokens_.is(":", 1)) {
      label = tokens_.word("a label").text;
      tokens_.next();
      if (!expressions_.at_barrier()) return statement();
    }
    if (expressions_.at_barrier()) {
      expressions_.barrier(label);
    } else if (tokens_.accept("return")) {
      builder_.jump(end_);
    } else if (tokens_.accept("break") || tokens_.accept("continue")) {
      if (loops_.empty()) tokens_.fail(first, backquoted(first.text) + " stands outside a loop");
      builder_.jump(first.text == "break" ? loops_.back().after : loops_.back().next_iteration);
    } else if (tokens_.is("goto") || tokens_.is("switch")) {
      tokens_.fail(first, backquoted(first.text) + " is not supported in a litmus test; use `if` and loops");
    } else if (!tokens_.is(";")) {
      declarations_or_expression();
    }
    tokens_.expect(";");
  }

  void statement() {
    const Tokens::Nested nested(tokens_);
    const Token& first = tokens_.peek();
    writer_.at(first);
    if (tokens_.accept("if")) return if_statement(first);
    if (tokens_.accept("while")) return while_statement(first);
    if (tokens_.accept("do")) return do_statement(first);
    if (tokens_.accept("for")) return for_statement(first);
    if (!tokens_.accept("{")) return simple_statement();
    while (!tokens_.is("}")) statement();
    writer_.at(tokens_.next());
  }

  ThreadWriter& writer_;
  Tokens& tokens_;
  Builder& builder_;
  Expressions expressions_;
  CodeBlockId end_{};
  std::vector<Exits> loops_;
};

}  // namespace

void write_c_thread(ThreadWriter& writer) { Statements(writer).write(); }

}  // namespace gpubmc::litmus
