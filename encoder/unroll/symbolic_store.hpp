// The values in the uncontended bytes of one object, as terms. Shadow memory has shown that conflicting accesses to
// them are ordered as they are unrolled, so a read takes what was last written here.
#pragma once

#include <memory>

#include "encoder/program/initial_contents.hpp"
#include "encoder/unroll/cells.hpp"

namespace gpubmc::encoder {

class SymbolicStore {
 public:
  explicit SymbolicStore(InitialContents initial) : initial_(initial) {}

  const InitialContents& initial() const { return initial_; }
  // No term if the value may come from a write that was dropped.
  Term read(Terms& terms, const Extent& extent);
  // Without a value, the write is dropped: the slice had no use for it.
  void write(Terms& terms, const Extent& extent, Term guard, Term value);

 private:
  struct Cell {
    Term value;
    bool dropped = false;
    uint32_t symbolic_writes = 0;  // how many came before it; a later one may have hit it

    bool empty() const { return !value.exists() && !dropped; }
  };
  struct Write {
    Extent extent;
    Term guard;
    Term value;
  };
  using Log = std::vector<Write>;

  static Term apply_log(Terms& terms, const InitialContents& initial, std::span<const Write> log, const Extent& extent);
  void fit(Terms& terms, const Extent& extent);
  Term read_cells(Terms& terms, int64_t offset, unsigned size);
  Term read_log(Terms& terms, const Extent& extent);
  void start_log();

  InitialContents initial_;
  Cells<Cell> cells_;
  bool is_written_ = false;
  bool has_dropped_ = false;
  // Once an address is symbolic, the writes are also kept in order. Deferred reads share the log.
  std::shared_ptr<Log> log_;
  ByteRange symbolic_range_;
  uint32_t symbolic_writes_ = 0;
};

}  // namespace gpubmc::encoder
