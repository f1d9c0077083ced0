// The reduction `slice`: a value that reaches no address, branch or synchronisation is never built. Registers are
// traced statically. Flow through memory is only guessed: when a needed read meets a write whose value was dropped, the
// unroller adds that write to Refinements::needed_values and starts again.
#pragma once

#include "core/execution/options.hpp"
#include "encoder/unroll/refinements.hpp"

namespace gpubmc::encoder {

class Slice {
 public:
  struct FunctionSlice {
    std::vector<bool> live;                               // by register
    std::vector<std::vector<const Instruction*>> bodies;  // by block, less the pure instructions that nothing needs
  };

  Slice(const Code& code, const Options& options, const Refinements& refinements);

  const FunctionSlice& operator[](FunctionId function) const { return functions_[index(function)]; }
  bool needs_result(const Instruction& instruction) const { return needs_result_[index(instruction.id)]; }
  // Whether the value that it writes, or passes at a barrier, is built.
  bool keeps_value(const Instruction& instruction) const { return keeps_value_[index(instruction.id)]; }
  // Whether an access can take part in synchronisation other than by releasing: it is seq_cst, or it is an atomic
  // read that acquires or that an acquire fence may follow.
  bool may_synchronise(const Instruction& access) const { return may_synchronise_[index(access.id)]; }
  bool has_seq_cst_access() const { return has_seq_cst_access_; }
  uint64_t values_left_out() const { return values_left_out_; }

 private:
  FunctionSlice slice(const Code& code, const Function& function, bool keep_all);
  void mark_synchronising(const Function& function, bool fence_elsewhere, bool is_called);

  std::vector<FunctionSlice> functions_;
  std::vector<bool> needs_result_;
  std::vector<bool> keeps_value_;
  std::vector<bool> may_synchronise_;
  bool has_seq_cst_access_ = false;
  uint64_t values_left_out_ = 0;
};

}  // namespace gpubmc::encoder
