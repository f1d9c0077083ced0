// The values in the uncontended bytes of one object, as terms, in the order of unrolling.
#pragma once

#include "encoder/program/program.hpp"
#include "encoder/unroll/cells.hpp"

namespace gpubmc::encoder {

// The `size` bytes of a written value from byte `from`, a 64-bit term, on.
Term bytes_of(Terms& terms, Term value, Term from, unsigned size);

class Contents {
 public:
  explicit Contents(InitialContents initial) : initial_(initial) {}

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

  static Term replay(Terms& terms, const InitialContents& initial, std::span<const Write> log, const Extent& extent);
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
  Hull symbolic_hull_;
  uint32_t symbolic_writes_ = 0;
};

}  // namespace gpubmc::encoder
