// Writes the Code of one thread: what the dialects have in common.
#pragma once

#include "core/ir/orders_and_scopes.hpp"
#include "frontend/litmus/outline.hpp"

namespace gpubmc::litmus {

class ThreadWriter {
 public:
  struct Register {
    Operand operand;
    unsigned indirection = 0;
  };

  // Within Builder::function(). Places the thread and gives its registers their initial values.
  ThreadWriter(Outline& whole, const Thread& own);
  // Leaves the registers that the test asks about in their places.
  void finish();

  void at(const Token& token) { builder.at(token.line, token.column); }
  // Registers belong to the whole thread, and start at 0.
  Register& declare(std::string_view name);
  const Register* find(std::string_view name) const;
  Operand temporary();

  // Where `count` threads of this block meet. Barriers with different labels or numbers are different ones.
  void barrier(std::string_view label, Operand number, Operand count, Spaces spaces);
  Scope sub_group_scope(const Token& token) const;

  Outline& outline;
  const Thread& thread;
  Tokens& tokens;
  Builder& builder;

 private:
  size_t function_;
  std::map<std::string_view, Register> registers_;
};

// Each writes the body of a thread, in its dialect.
void write_c_thread(ThreadWriter& writer);
void write_ptx_thread(ThreadWriter& writer);

}  // namespace gpubmc::litmus
