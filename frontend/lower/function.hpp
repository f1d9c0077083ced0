// Translates one prepared function. function.cpp has its blocks and values, operations.cpp the pure instructions,
// memory.cpp the accesses, addresses.cpp what depends on where objects lie, calls.cpp the calls and markers, and
// asynchronous.cpp the markers of agents, split barriers and clusters.
#pragma once

#include <llvm/IR/Operator.h>

#include "frontend/lower/program.hpp"
#include "frontend/markers.hpp"

namespace gpubmc::frontend {

// Empty for the types that are not modelled, whose values may be passed around but not used.
std::vector<unsigned> widths_of(llvm::Type* type);
FloatFormat format_of(llvm::Type* type);

class FunctionLowering {
 public:
  // `site` is for the instructions that have none.
  FunctionLowering(ProgramLowering& program, llvm::Function& function, SiteId site);
  Function lower();

 private:
  using LaneOperation = llvm::function_ref<Parts(const std::vector<Parts>&)>;

  void lower(llvm::BasicBlock& block);
  Parts lower(llvm::Instruction& instruction);
  void terminate(llvm::Instruction& end);
  Edge edge(llvm::BasicBlock& from, llvm::BasicBlock& to);
  Parts registers_for(llvm::Type* type);
  Parts parts(llvm::Value* value);
  Parts constant(llvm::Constant& value);
  Parts global(llvm::GlobalValue& value);
  Operand scalar(llvm::Value* value, unsigned width, bool is_signed = false);

  Parts operation(llvm::Operator& operation);
  Parts lane_by_lane(llvm::ArrayRef<llvm::Value*> operands, LaneOperation lane);
  Parts compare(llvm::CmpInst::Predicate predicate, llvm::Type* type, const Parts& a, const Parts& b);
  Parts convert(unsigned opcode, llvm::Type* from, llvm::Type* to, const Parts& value);
  Parts float_marker(llvm::CallInst& call);
  Parts unspecified(llvm::CallInst& call);
  Parts reshape(const Parts& value, llvm::Type* to);
  Parts element_address(llvm::GEPOperator& element);
  Parts lane_operation(llvm::Operator& operation);
  Parts field_operation(llvm::Instruction& instruction);

  Parts allocate(llvm::AllocaInst& local);
  Parts native_access(llvm::Instruction& access);
  Parts marked_access(Marker marker, llvm::CallInst& call);
  AccessMode native_mode(llvm::Instruction& access) const;
  Parts load(llvm::Value* pointer, llvm::Type* type, AccessMode mode);
  void store(llvm::Value* pointer, llvm::Value* value, AccessMode mode);
  Parts update(llvm::Value* pointer, llvm::Value* operand, unsigned kind, AccessMode mode);
  Parts compare_exchange(llvm::Value* pointer, llvm::Value* expected, llvm::Value* desired, AccessMode mode);
  void fence(AccessMode mode);
  Operand word(llvm::Value* value);
  Parts from_word(Operand word, llvm::Type* type);

  AccessMode through(llvm::Value* pointer, AccessMode mode);
  Operand placement(Operand address);
  std::optional<Operand> distance(llvm::Instruction& instruction);

  Parts call(llvm::CallInst& call);
  Parts intrinsic(llvm::CallInst& call);
  Parts marker(Marker marker, llvm::CallInst& call);
  Parts barrier(Marker marker, llvm::CallInst& call);
  Parts asynchronous(Marker marker, llvm::CallInst& call);
  Parts split_barrier(Marker marker, llvm::CallInst& call);
  Parts whole_warp(Marker marker, llvm::CallInst& call);
  Parts spawn(llvm::CallInst& call);
  Parts launch(llvm::CallInst& call);
  Parts stop(Terminator::Kind kind, std::string message = {});

  ProgramLowering& program_;
  llvm::Function& function_;
  SiteId fallback_site_;
  Emitter emit_;
  llvm::DenseMap<const llvm::Value*, Parts> values_;
  llvm::DenseMap<const llvm::BasicBlock*, CodeBlockId> blocks_;
  llvm::DenseMap<uint32_t, Operand> shared_;  // by slot
  Parts thread_record_;                       // empty unless the program passes it along
  bool has_stopped_ = false;                  // the block has its terminator
};

// The arguments that markers.hpp calls selectors.
unsigned selected(const llvm::CallInst& call, unsigned position);
Order marked_order(unsigned order);
Scope marked_scope(unsigned scope);
Home marked_home(unsigned home);
Spaces marked_spaces(unsigned spaces);

}  // namespace gpubmc::frontend
