#include "encoder/unroll/symbolic_store.hpp"

#include <algorithm>

namespace gpubmc::encoder {

Term SymbolicStore::apply_log(Terms& terms, const InitialContents& initial, std::span<const Write> log,
                              const Extent& extent) {
  Term value = initial.read(terms, extent);
  for (const Write& write : log) {
    if (!write.extent.range.meets(extent.range)) continue;
    const unsigned piece = std::min(extent.alignment, write.extent.alignment);
    Term merged;
    for (unsigned at = 0; at < extent.size; at += piece) {
      const Extent part{extent.offset.plus(at), extent.range, static_cast<uint8_t>(piece), static_cast<uint8_t>(piece)};
      const Term hit = terms.both(write.guard, overlap(terms, part, write.extent));
      Term bytes = terms.extract(value, 8 * at, 8 * piece);
      if (hit != kFalse) {
        const Term from = piece == write.extent.size ? Term{} : terms.apply(Op::Sub, part.offset, write.extent.offset);
        bytes = terms.select(hit, bytes_of(terms, write.value, from, piece), bytes);
      }
      merged = at == 0 ? bytes : terms.concat(bytes, merged);
    }
    value = merged;
  }
  return value;
}

void SymbolicStore::fit(Terms& terms, const Extent& extent) {
  cells_.fit(extent.alignment, [&](Cell cell, unsigned from, unsigned size) {
    if (cell.value.exists()) cell.value = terms.extract(cell.value, 8 * from, 8 * size);
    return cell;
  });
}

void SymbolicStore::start_log() {
  if (log_) return;
  log_ = std::make_shared<Log>();
  cells_.for_each([&](int64_t offset, const Cell& cell) {
    if (cell.value.exists()) log_->push_back({concrete_extent(offset, cells_.granule()), kTrue, cell.value});
  });
}

Term SymbolicStore::read_log(Terms& terms, const Extent& extent) {
  if (has_dropped_) return {};
  start_log();
  if (log_->size() <= initial_.max_alternatives) return apply_log(terms, initial_, *log_, extent);
  return terms.deferred(8 * extent.size, [&terms, initial = initial_, log = log_, length = log_->size(), extent] {
    return apply_log(terms, initial, std::span(*log).first(length), extent);
  });
}

Term SymbolicStore::read_cells(Terms& terms, int64_t offset, unsigned size) {
  const Extent whole = concrete_extent(offset, size);
  const unsigned granule = cells_.granule();
  bool any_written = false;
  for (unsigned at = 0; at < size; at += granule) {
    const Cell& cell = cells_[offset + at];
    if (cell.symbolic_writes < symbolic_writes_ && symbolic_range_.meets(whole.range)) return read_log(terms, whole);
    if (cell.dropped) return {};
    any_written = any_written || cell.value.exists();
  }
  if (!any_written) return initial_.read(terms, whole);
  Term value;
  for (unsigned at = 0; at < size; at += granule) {
    Term part = cells_[offset + at].value;
    if (!part.exists()) part = initial_.read(terms, concrete_extent(offset + at, granule));
    value = at == 0 ? part : terms.concat(part, value);
  }
  return value;
}

Term SymbolicStore::read(Terms& terms, const Extent& extent) {
  if (!is_written_) return initial_.read(terms, extent);
  const bool has_few_addresses = extent.range.span() < uint64_t{initial_.max_alternatives} * extent.alignment;
  if (!extent.offset.is_constant() && (!has_few_addresses || symbolic_range_.meets(extent.range)))
    return read_log(terms, extent);
  fit(terms, extent);
  Term value;
  for (uint64_t at = 0; at + extent.size - 1 <= extent.range.span(); at += extent.alignment) {
    const int64_t offset = extent.range.first + static_cast<int64_t>(at);
    const Term here = terms.equal(extent.offset, Term::constant(static_cast<uint64_t>(offset), 64));
    if (here == kFalse && value.exists()) continue;
    const Term found = read_cells(terms, offset, extent.size);
    if (!found.exists()) return {};
    value = value.exists() ? terms.select(here, found, value) : found;
  }
  return value;
}

void SymbolicStore::write(Terms& terms, const Extent& extent, Term guard, Term value) {
  if (extent.offset.is_constant() && value.exists() && guard != kTrue) {
    const Term old = read(terms, extent);
    value = old.exists() ? terms.select(guard, value, old) : old;
  }
  is_written_ = true;
  has_dropped_ = has_dropped_ || !value.exists();
  if (!extent.offset.is_constant()) {
    if (value.exists()) {
      start_log();
      log_->push_back({extent, guard, value});
    }
    symbolic_range_.include(extent.range);
    ++symbolic_writes_;
    return;
  }
  fit(terms, extent);
  if (log_ && value.exists()) log_->push_back({extent, kTrue, value});
  const unsigned granule = cells_.granule();
  for (unsigned at = 0; at < extent.size; at += granule) {
    cells_[extent.range.first + at] = {value.exists() ? terms.extract(value, 8 * at, 8 * granule) : value,
                                       !value.exists(), symbolic_writes_};
  }
}

}  // namespace gpubmc::encoder
