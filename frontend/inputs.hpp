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
  Inputs(ProgramLowering& program, Emitter& entry, const llvm::Function& kernel);
  Inputs(ProgramLowering& program, Emitter& entry, const std::string& symbol,
         const std::vector<std::string>& parameters);

  // Every pointer must be announced before any input is made, so that one can point into a later one's buffer.
  void announce(const Input& input);
  Parts make(const Input& input);
  // Whether --arg has a value for it, other than `any` for a scalar.
  bool is_given(const Input& input);
  // Says what was assumed of the pointers as a whole.
  void conclude();
  // The size in bytes of the local memory behind an OpenCL parameter, if it has a known extent.
  std::optional<uint64_t> local_size(const Input& input);
  // Lets NAME=any stand for all the fields of a parameter, and NAME=1,2,3 for each in turn.
  void distribute(const std::string& name, const std::vector<Input>& fields);
  void require_all_used(const std::string& kernel) const { arguments_.require_all_used(kernel, names_); }

 private:
  Parts make_scalar(const Input& input);
  Operand draw(const Input& input, Operand low, uint64_t span);
  Operand draw_float(const Input& input, Range range, unsigned width);
  bool is_pointer(const Input& input) const;
  // What the kernel receives for a pointer: itself, or the handle of an image that has those texels.
  Parts make_reference(const std::string& name);
  Parts make_image(const std::string& name, const Parts& texels);
  Parts make_pointer(const std::string& name);
  Parts make_handle(const std::string& name, RuntimeHandle handle);
  Parts make_alias(const std::string& name, const Alias& alias);
  Parts make_buffer(const std::string& name, TypeId pointer, bool is_nested);
  void link_pointers(const std::string& name, ObjectId object, TypeId element, uint64_t count);
  TypeId element_of(TypeId pointer);
  void assume(const std::string& name, const std::string& what);

  ProgramLowering& program_;
  const SourceMap& source_;
  Emitter& emit_;
  Arguments arguments_;
  std::vector<std::string> names_;
  struct Pointer {
    TypeId type{};
    bool is_nested = false;
    bool is_begun = false;
    Parts value;  // once it is made
  };
  std::map<std::string, Pointer> pointers_;
  // Of buffers that hold pointers, each with the name of the pointer. Those are made last.
  std::deque<std::pair<Parts, std::string>> links_;
  unsigned buffers_ = 0;
};

}  // namespace gpubmc::frontend
