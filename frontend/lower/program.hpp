// Lowers a module on demand: a function or a variable enters Code when lowered code first refers to it.
#pragma once

#include <llvm/IR/Module.h>

#include <deque>
#include <map>

#include "frontend/frontend.hpp"
#include "frontend/lower/debug_info.hpp"
#include "frontend/lower/emitter.hpp"
#include "frontend/passes/prepare.hpp"

namespace gpubmc::frontend {

inline constexpr unsigned kSharedAddressSpace = 3;
inline constexpr unsigned kCudaConstantAddressSpace = 4;

// The line of a report for a variable that --unknown names.
std::string describe_unknown(const std::string& variable);

class ProgramLowering {
 public:
  ProgramLowering(llvm::Module& module, const Request& request, const Budget& budget, bool has_host_side);

  llvm::Module& module;
  const llvm::DataLayout& layout;
  const Request& request;
  const bool is_harness;  // host code whose threads play the GPU's
  const bool is_opencl;
  const bool has_host_side;  // which sets the device's variables and shapes its launches
  Code code;
  DebugInfo debug{code.source};
  uint32_t numbered_sites = 0;
  bool excuses_exited = false;  // --allow-early-exit

  // By object: where it lies, which is unknown, and how well it is known to be aligned; see addresses.cpp.
  struct PlacementTables {
    ObjectId places{};
    ObjectId alignments{};
  };
  PlacementTables placement_tables();
  const Budget& budget() const { return budget_; }
  bool has_reached(const llvm::Function& function) const { return preparer_.has_seen(function); }

  // These throw Unmodelled.
  ObjectId object_of(llvm::GlobalValue& global);
  uint32_t slot_of(llvm::GlobalVariable& shared);

  uint32_t hidden_slot(uint64_t size);  // a new one, zeroed

  // A copy of a function without debug info, whose instructions all have this site.
  ObjectId copy_at(llvm::Function& function, SiteId site);
  // Lists the line under the verdict, once.
  void assume(std::string line);
  ObjectId add(StaticObject object);
  FunctionId add(Function function);
  // Lowers every function that has been referred to, and finishes the code.
  Code finish(FunctionId entry);

 private:
  struct Pending {
    llvm::Function* function = nullptr;
    FunctionId id{};
    SiteId site = kNone<SiteId>;
  };

  ObjectId add_function(llvm::Function& function, SiteId site = kNone<SiteId>);
  ObjectId add_variable(llvm::GlobalVariable& global);
  VariableId variable_of(const llvm::GlobalVariable& global);
  void write(llvm::Constant& value, uint64_t offset, std::vector<uint8_t>& bytes);
  llvm::APInt bits_of(llvm::Constant& scalar);
  void fill_alignments();

  const Budget& budget_;
  Preparer preparer_;
  llvm::DenseMap<const llvm::GlobalValue*, ObjectId> objects_;
  llvm::DenseMap<const llvm::GlobalValue*, uint32_t> slots_;
  std::optional<uint32_t> dynamic_slot_;
  std::map<std::pair<const llvm::Function*, SiteId>, ObjectId> copies_;
  std::deque<Pending> pending_;
  std::optional<PlacementTables> placement_tables_;
};

}  // namespace gpubmc::frontend
