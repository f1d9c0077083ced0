#include "encoder/unroll/symbolic_store.hpp"

#include <algorithm>

namespace gpubmc::encoder {
namespace {

// Up to this many alternatives a read is spelt out at once, which keeps its range and its pointers in sight.
constexpr size_t kMaxAlternatives = 32;

Term constant_at(std::span<const uint8_t> bytes, int64_t offset, unsigned size) {
  uint64_t value = 0;
  for (unsigned at = 0; at < size; ++at) {
    const uint64_t position = static_cast<uint64_t>(offset) + at;
    if (position < bytes.size()) value |= uint64_t{bytes[position]} << 8 * at;
  }
  return Term::constant(value, 8 * size);
}

}  // namespace

Term InitialContents::read(Terms& terms, const Extent& extent) const {
  const unsigned width = 8 * extent.size;
  if (unknown) return terms.initial(object, extent.offset, width);
  if (extent.offset.is_constant()) return constant_at(bytes, extent.hull.first, extent.size);
  const int64_t first = std::max<int64_t>(extent.hull.first, -8);
  const int64_t last = std::min(extent.hull.last, static_cast<int64_t>(bytes.size()) - 1);
  const auto table = [&terms, bytes = bytes, extent, width, first, last] {
    Term value = Term::constant(0, width);
    for (int64_t offset = first; offset <= last; offset += extent.alignment) {
      const Term entry = constant_at(bytes, offset, extent.size);
      if (entry.addend != 0)
        value = terms.select(terms.equal(extent.offset, concrete_extent(offset, 1).offset), entry, value);
    }
    return value;
  };
  return last < first || static_cast<size_t>(last - first) < kMaxAlternatives * extent.alignment
             ? table()
             : terms.deferred(width, table);
}

Term bytes_of(Terms& terms, Term value, Term from, unsigned size) {
  if (value.width == 8 * size) return value;
  if (from.is_constant() && from.addend <= value.width / 8 - size)
    return terms.extract(value, 8 * from.addend, 8 * size);
  const Term bits = terms.apply(Op::Mul, terms.resize(from, value.width), Term::constant(8, value.width));
  return terms.extract(terms.apply(Op::LShr, value, bits), 0, 8 * size);
}

Term Contents::replay(Terms& terms, const InitialContents& initial, std::span<const Write> log, const Extent& extent) {
  Term value = initial.read(terms, extent);
  for (const Write& write : log) {
    if (!write.extent.hull.meets(extent.hull)) continue;
    const unsigned piece = std::min(extent.alignment, write.extent.alignment);
    Term merged;
    for (unsigned at = 0; at < extent.size; at += piece) {
      const Extent part{extent.offset.plus(at), extent.hull, static_cast<uint8_t>(piece), static_cast<uint8_t>(piece)};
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

void Contents::fit(Terms& terms, const Extent& extent) {
  cells_.fit(extent.alignment, [&](Cell cell, unsigned from, unsigned size) {
    if (cell.value.exists()) cell.value = terms.extract(cell.value, 8 * from, 8 * size);
    return cell;
  });
}

void Contents::start_log() {
  if (log_) return;
  log_ = std::make_shared<Log>();
  cells_.for_each([&](int64_t offset, const Cell& cell) {
    if (cell.value.exists()) log_->push_back({concrete_extent(offset, cells_.granule()), kTrue, cell.value});
  });
}

Term Contents::read_log(Terms& terms, const Extent& extent) {
  if (has_dropped_) return {};
  start_log();
  if (log_->size() <= kMaxAlternatives) return replay(terms, initial_, *log_, extent);
  return terms.deferred(8 * extent.size, [&terms, initial = initial_, log = log_, length = log_->size(), extent] {
    return replay(terms, initial, std::span(*log).first(length), extent);
  });
}

Term Contents::read_cells(Terms& terms, int64_t offset, unsigned size) {
  const Extent whole = concrete_extent(offset, size);
  const unsigned granule = cells_.granule();
  bool any_written = false;
  for (unsigned at = 0; at < size; at += granule) {
    const Cell& cell = cells_[offset + at];
    if (cell.symbolic_writes < symbolic_writes_ && symbolic_hull_.meets(whole.hull)) return read_log(terms, whole);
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

Term Contents::read(Terms& terms, const Extent& extent) {
  if (!is_written_) return initial_.read(terms, extent);
  const bool has_few_addresses = extent.hull.span() < kMaxAlternatives * extent.alignment;
  if (!extent.offset.is_constant() && (!has_few_addresses || symbolic_hull_.meets(extent.hull)))
    return read_log(terms, extent);
  fit(terms, extent);
  Term value;
  for (uint64_t at = 0; at + extent.size - 1 <= extent.hull.span(); at += extent.alignment) {
    const int64_t offset = extent.hull.first + static_cast<int64_t>(at);
    const Term here = terms.equal(extent.offset, Term::constant(static_cast<uint64_t>(offset), 64));
    if (here == kFalse && value.exists()) continue;
    const Term found = read_cells(terms, offset, extent.size);
    if (!found.exists()) return {};
    value = value.exists() ? terms.select(here, found, value) : found;
  }
  return value;
}

void Contents::write(Terms& terms, const Extent& extent, Term guard, Term value) {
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
    symbolic_hull_.include(extent.hull);
    ++symbolic_writes_;
    return;
  }
  fit(terms, extent);
  if (log_ && value.exists()) log_->push_back({extent, kTrue, value});
  const unsigned granule = cells_.granule();
  for (unsigned at = 0; at < extent.size; at += granule) {
    cells_[extent.hull.first + at] = {value.exists() ? terms.extract(value, 8 * at, 8 * granule) : value,
                                      !value.exists(), symbolic_writes_};
  }
}

}  // namespace gpubmc::encoder
