// Writes Code by hand, in structured form: for tests, the fuzzer and inputs that do not pass through a compiler.
//
//   Builder b;
//   const Builder::Pointer x = b.global("x", 4);
//   const Operand kernel = b.function("kernel", [&] { b.store(x, b.position(Position::ThreadIndex)); });
//   const Code code = b.build(b.function("main", [&] { b.join(b.launch(kernel, 1, 2)); }));
#pragma once

#include <functional>

#include "core/ir/code.hpp"

namespace gpubmc {

constexpr Operand i1(bool value) { return Operand::constant(value ? 1 : 0, 1); }
constexpr Operand i32(uint64_t value) { return Operand::constant(value, 32); }
constexpr Operand i64(uint64_t value) { return Operand::constant(value, 64); }

class Builder {
 public:
  using Operands = std::vector<Operand>;
  using Body = std::function<void()>;

  struct Pointer {
    Operand object;
    Operand offset = i64(0);
  };
  struct Exchanged {
    Operand old;
    Operand succeeded;
  };

  explicit Builder(std::string file = "program");

  // Every instruction has a site in `file`. Lines count up by themselves until this is first called.
  void at(uint32_t line, uint32_t column = 1);
  Code& code() { return code_; }

  Pointer global(const std::string& name, uint64_t size, std::vector<uint8_t> contents = {});
  Pointer unknown_global(const std::string& name, std::optional<uint64_t> size);
  uint32_t shared_slot(const std::string& name, std::optional<uint64_t> size);

  // A function is named by its object. Falling off the end of `body` returns nothing. Definitions may nest.
  Operand function(const std::string& name, const Body& body);
  Operand function(const std::string& name, const std::vector<unsigned>& parameter_widths,
                   const std::function<void(const Operands&)>& body);
  // The finished code. The builder is spent.
  Code build(Operand entry);

  // A new register that holds `initial`, for assign().
  Operand variable(Operand initial);
  void assign(Operand variable, Operand value);
  // Add to Sle.
  Operand compute(Op op, Operand a, Operand b);
  Operand resize(Operand value, unsigned width, bool is_signed = false);
  Operand select(Operand condition, Operand a, Operand b);
  Operand position(Position which, unsigned axis = 0);
  Operand unknown(Operand low, Operand span);

  Pointer shared(uint32_t slot);
  Pointer allocate(Operand size, Storage storage, bool zeroed = false);
  void free(Pointer pointer);
  // `bytes` is signed, of any width.
  Pointer advance(Pointer pointer, Operand bytes);
  Operand address(Pointer pointer);
  Pointer pointer(Operand address);

  Operand load(Pointer from, unsigned width, AccessMode mode = {});
  void store(Pointer to, Operand value, AccessMode mode = {});
  Operand update(Update update, Pointer at, Operand operand, AccessMode mode = {Order::Relaxed});
  Exchanged compare_exchange(Pointer at, Operand expected, Operand desired, AccessMode mode = {Order::Relaxed});
  void fence(Order order, Scope scope = Scope::System, Spaces spaces = Spaces::All);

  void block_barrier(Spaces spaces = Spaces::All);
  void warp_barrier(Operand mask, Spaces spaces = Spaces::All);
  void counted_barrier(Pointer name, Operand count);
  // A Block or Warp barrier with a result: of 1 bit for an Elect, as wide as `value` for a Shuffle, else of 32 bits.
  Operand exchange(Participants participants, Operand mask, Exchange exchange, Operand value, Operand lane = i32(0),
                   Spaces spaces = Spaces::None);

  void set_scope(Scope scope);
  void set_block(Operand number);
  void set_device(Operand number);
  Operands call(Operand function, const Operands& arguments = {}, const std::vector<unsigned>& result_widths = {});
  Operand spawn(Operand function, const Operands& arguments = {});
  Operand launch(Operand kernel, uint32_t blocks, uint32_t threads, const Operands& arguments = {},
                 uint32_t cluster = 1);
  void issue(AgentKind kind, Operand function, const Operands& arguments = {});
  void commit(Queue queue);
  void await(Queue queue, uint32_t pending, Awaited awaited = Awaited::Groups);
  void join(Operand handle);

  void if_then(Operand condition, const Body& then, const Body& otherwise = nullptr);
  void while_loop(const std::function<Operand()>& condition, const Body& body = nullptr);
  // Runs `body` with a 32-bit counter from 0 up to but excluding `count`.
  void repeat(Operand count, const std::function<void(Operand)>& body);
  void assert_that(Operand condition, const std::string& message = "an assertion fails");
  void assume(Operand condition);
  // These end the current block. What follows them is unreachable.
  void return_values(const Operands& results = {});
  void stop(Terminator::Kind kind, const std::string& message = {});

  // For control flow with labels, and for instructions that have no method above.
  CodeBlockId new_block();
  void continue_in(CodeBlockId block) { block_ = block; }
  void jump(CodeBlockId target);
  void branch(Operand condition, CodeBlockId taken, CodeBlockId otherwise);
  // Gives the instruction its site and a result of each width. The reference lasts until the next change.
  Instruction& emit(Op op, Operands operands, const std::vector<unsigned>& result_widths = {});

 private:
  Function& current() { return code_.functions[index(function_)]; }
  SiteId next_site();
  VariableId new_variable(const std::string& name);
  Operand new_object(StaticObject object);
  Instruction& barrier(Participants participants, const std::array<Operand, 3>& name, Spaces spaces);
  void end_block(Terminator end);

  Code code_;
  std::string file_;
  uint32_t line_ = 0;
  uint32_t column_ = 1;
  bool counts_lines_ = true;
  FunctionId function_ = kNone<FunctionId>;
  CodeBlockId block_{};
};

}  // namespace gpubmc
