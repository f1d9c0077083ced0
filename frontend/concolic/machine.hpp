// An interpreter of unoptimised LLVM IR on concolic values. It follows one path, and goes on past all that it does not
// know. The host's code and a kernel's thread each give it their own library.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include <deque>

#include "frontend/concolic/flow.hpp"
#include "frontend/concolic/memory.hpp"

namespace gpubmc::frontend::concolic {

// One scalar for each leaf of the type.
using Values = llvm::SmallVector<Scalar, 1>;

// Thrown to end a run.
struct End : std::exception {
  explicit End(Trace::Ending ending) : ending(ending) {}
  Trace::Ending ending;
};

class Machine {
 public:
  Machine(const llvm::Module& module, Flow& flow, Terms& terms, Memory& memory, uint64_t most_steps);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  virtual ~Machine() = default;

  // Throws End.
  Values call(const llvm::Function& function, llvm::ArrayRef<Values> arguments);
  uint64_t steps() const { return steps_; }

 protected:
  struct Frame {
    const llvm::Function* function = nullptr;
    const Flow::OfFunction* flow = nullptr;
    uint64_t context = 0;  // a hash of the calls that led here
    const llvm::Instruction* at = nullptr;
    std::vector<Values> slots;
    llvm::SmallVector<uint64_t> locals;
    // Of each loop: how often its header has been reached since it was entered, and the time of that.
    llvm::SmallDenseMap<const llvm::Loop*, std::pair<uint32_t, uint64_t>> loops{0};
  };

  // A way on from a branch that depends on inputs.
  struct Fork {
    Scalar condition;
    uint64_t site = 0;
    const llvm::BasicBlock* taken = nullptr;  // both are null for a select
    const llvm::BasicBlock* other = nullptr;
  };

  // None if the call is to go to the function's body, or to the functions that both sides know.
  virtual std::optional<Values> intercept(const llvm::CallBase& call, const llvm::Function& callee,
                                          llvm::ArrayRef<Values> arguments) = 0;
  virtual Values call_unknown(const llvm::CallBase& call, llvm::ArrayRef<Values> arguments) = 0;
  virtual Object object_for(const llvm::GlobalVariable& variable) = 0;
  virtual void on_fork(const Fork& fork) = 0;
  // Whether to leave the loop at once.
  virtual bool gives_up(const llvm::Loop& loop) = 0;
  // The loop is about to be left, though the program may go on with it at `inside`.
  virtual void on_unfinished(const llvm::Loop& /*loop*/, const llvm::BasicBlock& /*inside*/) {}
  virtual void on_block(const llvm::BasicBlock& /*block*/) {}
  virtual void on_division(Scalar /*divisor*/) {}
  virtual Values load(Scalar address, llvm::Type* type, uint64_t alignment);
  virtual void store(Scalar address, llvm::Type* type, const Values& values, const llvm::Instruction& origin);
  virtual void copy(Scalar to, Scalar from, Scalar size, const llvm::CallBase& origin);

  // For on_unfinished(): runs an iteration in which all that the loop has written is lost, and which so stands for any
  // later one. Then it takes that back. False if it did not get to its end.
  bool try_any_iteration(const llvm::Loop& loop, const llvm::BasicBlock& inside);
  bool is_trying() const { return tried_.first != nullptr; }

  Values zeros(llvm::Type* type);
  Frame& frame() { return frames_.back(); }
  uint64_t site(uint64_t detail = 0) { return mix(mix(frame().context, number_of(frame().at)), detail); }
  const Values& value_of(const llvm::Value* value);

  const llvm::DataLayout& layout_;
  Flow& flow_;
  Terms& terms_;
  Memory& memory_;
  std::deque<Frame> frames_;

 private:
  // In machine.cpp.
  const llvm::BasicBlock* branch(const llvm::Instruction& terminator);
  const llvm::BasicBlock* way_out(const llvm::BasicBlock& block, const llvm::BasicBlock* taken, bool is_open);
  void run_block(const llvm::BasicBlock& block, const llvm::BasicBlock* from);
  void enter(const llvm::BasicBlock& block, const llvm::BasicBlock* from);
  Values execute(const llvm::Instruction& instruction);
  Values execute_call(const llvm::CallBase& call);
  static uint64_t number_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

  // In machine_values.cpp.
  Values constant(const llvm::Constant& value);
  void initialise(uint64_t address, const llvm::Constant& value, unsigned& budget);
  Values compute(const llvm::Operator& operation);
  Scalar compute_lane(const llvm::Operator& operation, Scalar a, Scalar b);
  Scalar element_address(const llvm::GEPOperator& element);
  Values reshape(const Values& values, llvm::Type* from, llvm::Type* to);
  std::optional<Values> call_common(const llvm::CallBase& call, const llvm::Function& callee,
                                    llvm::ArrayRef<Values> arguments);

  std::unordered_map<const llvm::Constant*, Values> constants_;
  std::pair<const llvm::Loop*, size_t> tried_{};  // by try_any_iteration(), with the number of frames
  uint64_t most_steps_;
  uint64_t steps_ = 0;
};

// In bits, and at most 64.
unsigned width_of(const llvm::Type* scalar);
Input::Kind kind_of(const llvm::Type* scalar);

}  // namespace gpubmc::frontend::concolic
