// The expressions of the C and OPENCL dialects, written as Code while they are read.
#pragma once

#include "frontend/litmus/thread_writer.hpp"

namespace gpubmc::litmus {

class Expressions {
 public:
  // A number or address that has been computed, or something that is not read until its value is needed.
  struct Term {
    enum class Kind : uint8_t { Value, Address, Register, Memory, AddressOfRegister, Void };
    Kind kind = Kind::Void;
    Operand operand;           // Value, Register, AddressOfRegister
    Builder::Pointer place;    // Address, Memory
    unsigned indirection = 0;  // of its value
    Token at;
  };

  explicit Expressions(ThreadWriter& writer) : writer_(writer), tokens_(writer.tokens), builder_(writer.builder) {}

  void add_parameter(const Token& name, const TypeName& type);
  // Reads `NAME` or `NAME = VALUE`.
  void declare(unsigned indirection);
  // Reads an expression for its effects.
  void discard();
  // Reads an expression, and gives one bit.
  Operand condition() { return truth(expression()); }
  // Reads a call of a barrier, which `label` names.
  void barrier(std::string_view label);
  bool at_barrier() const { return tokens_.is("barrier") || tokens_.is("work_group_barrier"); }

 private:
  Term expression();
  Term conditional();
  Term binary(int least_precedence);
  Term short_circuit(const Token& op, const Term& left, int precedence);
  Term arithmetic(const Token& at, std::string_view op, const Term& left, const Term& right);
  Term unary();
  Term postfix();
  Term primary();
  Term name();

  Term computed(const Token& at, Operand value, unsigned indirection = 0);
  // The term with its reads done.
  Term settled(const Term& term);
  Operand value(const Term& term);
  Operand truth(const Term& term);
  Builder::Pointer pointer(const Term& term);
  Term dereferenced(const Token& at, const Term& address);
  void assign(const Term& target, Operand value);
  Term stepped(const Token& op, const Term& target, bool gives_old);

  // In c_calls.cpp.
  Term call(const Token& function);
  std::optional<Term> c11_call(const Token& function);
  std::optional<Term> opencl1_call(const Token& function);
  bool statement_call(const Token& function);
  Term compare_exchange(const Token& function, const Term& address, bool is_explicit, bool is_weak);
  Term argument();
  AccessMode mode(bool is_explicit, bool has_failure_order = false);
  Order order();
  Scope scope();
  Spaces fence_flags();

  ThreadWriter& writer_;
  Tokens& tokens_;
  Builder& builder_;
  std::map<std::string_view, Term> parameters_;
};

}  // namespace gpubmc::litmus
