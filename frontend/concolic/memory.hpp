// The memory of a concolic run. What is read before it is written becomes an input, named as the source would name it;
// a pointer among those gets an object of its own. No access is an error.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Value.h>

#include "frontend/concolic/device_facts.hpp"
#include "frontend/concolic/source_types.hpp"
#include "frontend/concolic/trace.hpp"

namespace gpubmc::frontend::concolic {

struct Object {
  // What the bytes hold that no cell covers.
  enum class Fill : uint8_t { Indeterminate, Zeros, Given, Lost };
  enum class Space : uint8_t { Private, Buffer, Shared, Global };
  struct Cell {
    int64_t offset = 0;
    unsigned size = 0;
    Scalar value;
    uint64_t written_at = 0;
  };

  const llvm::Value* origin = nullptr;  // an alloca, an argument, a global or a function
  std::string name;                     // if there is none, the origin has it
  const llvm::DIType* type = nullptr;   // likewise
  bool is_pointee = false;              // `name` is that of a pointer to it
  bool describes_machine = false;
  Space space = Space::Private;
  Fill fill = Fill::Indeterminate;
  std::optional<uint64_t> size;
  InputId contents = kNone<InputId>;  // once a kernel has it: stands for all that the kernel reads of it
  uint64_t scope = 0;                 // for Inputs::intern
  llvm::SmallVector<Cell, 1> cells;   // by offset
};

class Memory {
 public:
  Memory(Terms& terms, Inputs& inputs, const Assignment& assignment, const Start& start, const DeviceFacts& device);

  // Gives its address.
  uint64_t allocate(Object object);
  void release(uint64_t address);
  // Null for an address outside every object. It lasts until the next allocation or read.
  Object* object_at(uint64_t address);
  std::string name_at(uint64_t address);

  // `kind` is what the reader takes it for, in case the object has no type.
  Scalar read(uint64_t address, unsigned size, Input::Kind kind = Input::Kind::Integer);
  void write(uint64_t address, unsigned size, Scalar value);
  void copy(uint64_t to, uint64_t from, uint64_t size);
  void set(uint64_t to, uint8_t byte, uint64_t size);
  // The object's contents become inputs again.
  void forget(uint64_t address, Object::Fill fill);

  struct Snapshot {
    std::vector<Object> objects;
    std::vector<uint64_t> released;
  };
  Snapshot snapshot() const { return {objects_, released_}; }
  void restore(Snapshot snapshot) {
    objects_ = std::move(snapshot.objects);
    released_ = std::move(snapshot.released);
  }

  uint64_t now() { return ++clock_; }
  void lose_writes_since(uint64_t time);

  Scalar draw(Input input, uint64_t scope);
  Scalar draw_pointer(Object pointee, bool may_be_null);

 private:
  void fill_in(uint64_t address, unsigned size, Input::Kind kind);
  void erase(Object& object, int64_t offset, uint64_t size);
  Scalar part_of(const Object::Cell& cell, int64_t offset, unsigned size);

  Terms& terms_;
  Inputs& inputs_;
  const Assignment& assignment_;
  const Start& start_;
  const DeviceFacts& device_;
  std::vector<Object> objects_;
  std::vector<uint64_t> released_;
  uint64_t clock_ = 1;
};

}  // namespace gpubmc::frontend::concolic
