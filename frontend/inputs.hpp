// Makes the values that a launch from the command line passes to its kernel, and says what they are.
#pragma once

#include "frontend/arguments.hpp"
#include "frontend/lower/program.hpp"

namespace gpubmc::frontend {

// One scalar or pointer that the kernel receives: a parameter, or a field of one.
struct Input {
  std::string name;
  TypeId type = kNone<TypeId>;
  llvm::Type* passed_as = nullptr;
  bool is_field = false;
};

class Inputs {
 public:
  // `entry` receives the code that draws unknowns and fills in pointers.
  Inputs(ProgramLowering& program, Emitter& entry);

  Parts make(const Input& input);
  // The size in bytes of the local memory behind an OpenCL parameter.
  uint64_t local_size(const Input& input);
  // Lets NAME=any stand for all the fields of a parameter, and NAME=1,2,3 for each in turn.
  void distribute(const std::string& name, const std::vector<Input>& fields);
  void require_all_used(const std::string& kernel) const { arguments_.require_all_used(kernel, names_); }

 private:
  Parts make_scalar(const Input& input);
  Operand draw(const Input& input, Operand low, uint64_t span);
  Operand draw_float(const Input& input, Range range, unsigned width);
  Parts make_buffer(const std::string& name, TypeId pointer, bool is_nested);
  void link_pointers(const std::string& name, ObjectId object, TypeId element, uint64_t count);
  TypeId element_of(TypeId pointer);
  void assume(const std::string& name, const std::string& what);

  ProgramLowering& program_;
  const SourceMap& source_;
  Emitter& emit_;
  Arguments arguments_;
  std::vector<std::string> names_;
};

}  // namespace gpubmc::frontend
