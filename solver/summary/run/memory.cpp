#include "solver/summary/run/memory.hpp"

#include <set>

#include "solver/summary/run/patterns.hpp"

namespace gpubmc::summary {
namespace {

// A read at an unknown place looks at so many for the range of its value.
constexpr Int kMaxScanned = 4096;

}  // namespace

const Memory::Object* Memory::find(ObjectId id) {
  if (const auto known = entries_.find(id); known != entries_.end()) return &known->second.object;
  if (index(id) >= code_.objects.size()) return nullptr;
  const StaticObject& variable = code_.objects[index(id)];
  Object& object = entries_[id].object;
  object = {.info = static_object_info(variable), .initial = variable.contents};
  if (variable.size) object.size = Form{*variable.size};
  return &object;
}

Memory::Object& Memory::change(ObjectId id) {
  Entry& own = entries_[id];
  own.version = ++versions_;
  if (!marks_.empty()) changes_.push_back({id, own.object});
  return own.object;
}

void Memory::put(ObjectId id, Int offset, std::optional<Piece> piece) {
  Entry& own = entry(id);
  own.version = ++versions_;
  const auto old = own.pieces.find(offset);
  const bool existed = old != own.pieces.end();
  if (!marks_.empty())
    changes_.push_back({id, std::nullopt, offset, existed ? std::optional(old->second) : std::nullopt});
  if (piece) {
    own.pieces.insert_or_assign(old, offset, *piece);
  } else if (existed) {
    own.pieces.erase(old);
  }
}

void Memory::allocate(ObjectId id, const ObjectInfo& info, std::optional<Form> size, Form epoch) {
  Object& object = change(id);
  object = {.info = info, .size = size, .exists = words_.guard, .epoch = epoch, .born = changes_.size()};
  while (!entry(id).pieces.empty()) put(id, entry(id).pieces.begin()->first, std::nullopt);
}

void Memory::free(ObjectId id, Condition guard) {
  Object& object = change(id);
  object.freed = algebra_.either(object.freed, guard);
}

Form Memory::bytes_of(Form value, Int from, Int count) {
  return algebra_.modulo(algebra_.floor(value, {power_of_two(8 * from)}), {power_of_two(8 * count)});
}

Form Memory::unknown(ObjectId id, Form offset, unsigned size) {
  if (index(id) < code_.objects.size() && entry(id).object.epoch == Form{}) {
    if (const std::optional<Pattern>& pattern = code_.objects[index(id)].pattern)
      return read_pattern(algebra_, id, *pattern, offset, size);
  }
  return algebra_.leaf(Atom::Kind::Contents, uint64_t{index(id)} << 8 | size, Range::of_any(8 * size),
                       {offset, entry(id).object.epoch}, kData);
}

// The values of aligned elements within these bytes, if pieces bound them all and one of those is an array.
std::optional<Range> Memory::filled(ObjectId id, Range bytes, unsigned size, Condition guard) {
  const std::map<Int, Piece>& pieces = entry(id).pieces;
  auto next = pieces.upper_bound(bytes.low);
  if (next == pieces.begin() || bytes.is_empty()) return std::nullopt;
  std::optional<Range> hull;
  bool has_array = false;
  --next;
  for (Int at = bytes.low, seen = 0; at <= bytes.high; at = next++->second.last + 1) {
    if (next == pieces.end() || next->first > at || next->second.last < at || ++seen > kMaxScanned) return std::nullopt;
    const Piece& piece = next->second;
    const bool is_aligned = at % size == 0 && (piece.last + 1) % size == 0;
    Range values;
    if (piece.value && is_aligned && next->first == at && piece.last - at + 1 == size) {
      values = algebra_.range(algebra_.under(guard, *piece.value));
    } else if (piece.contents && algebra_.implies(guard, piece.guard) &&
               ((is_aligned && piece.contents->element == size) ||
                (piece.contents->values == Range{} && at == bytes.low && piece.last >= bytes.high))) {
      values = piece.contents->values;
      has_array = true;
    } else {
      return std::nullopt;
    }
    hull = hull ? hull->hull(values) : values;
  }
  return has_array ? hull : std::nullopt;
}

Form Memory::read_at(ObjectId id, Int offset, unsigned size, Condition guard) {
  const Entry& own = entry(id);
  const Int end = offset + size;
  Form sum;
  for (Int at = offset, next = 0; at < end; at = next) {
    const auto after = own.pieces.upper_bound(at);
    const auto piece =
        after != own.pieces.begin() && std::prev(after)->second.last >= at ? std::prev(after) : own.pieces.end();
    const bool is_written = piece != own.pieces.end();
    next = std::min(end, is_written ? piece->second.last + 1 : after == own.pieces.end() ? end : after->first);
    const bool is_whole = at == offset && next == end;
    Form part;
    if (is_written && piece->second.value) {
      const Form value = algebra_.under(guard, *piece->second.value);
      if (is_whole && piece->first == at) return algebra_.reduce(value, 8 * size);
      part = bytes_of(value, at - piece->first, next - at);
    } else if (is_written || own.object.info.unknown_contents) {
      if (const auto values = is_whole ? filled(id, {at, end - 1}, size, guard) : std::nullopt)
        return algebra_.leaf(Atom::Kind::Opaque, 0, *values, {unknown(id, {at}, size)}, kApproximate);
      if (is_whole) return unknown(id, {at}, size);
      part = bytes_of(unknown(id, {at}, next - at), 0, next - at);
    } else {
      for (Int byte = std::min<Int>(next, std::ssize(own.object.initial)); byte-- > std::max<Int>(at, 0);)
        part.constant = 256 * part.constant + own.object.initial[byte];
    }
    sum = algebra_.add(sum, part, power_of_two(8 * (at - offset)));
  }
  return algebra_.reduce(sum, 8 * size);
}

// None if it may be any value.
std::optional<Range> Memory::values_within(ObjectId id, Range starts, Int stride, unsigned size, Condition guard) {
  const Entry& own = entry(id);
  if (own.pieces.empty() && !own.object.info.unknown_contents && own.object.initial.empty()) return Range{};
  if (starts.is_empty() || (starts.high - starts.low) / stride >= kMaxScanned) return std::nullopt;
  std::optional<Range> hull;
  for (Int at = starts.low; at <= starts.high; at += stride) {
    const Range own_range = algebra_.range(read_at(id, at, size, guard));
    hull = hull ? hull->hull(own_range) : own_range;
    if (hull->high - hull->low >= power_of_two(8 * size) - 1) return std::nullopt;
  }
  return hull;
}

Form Memory::read(ObjectId id, Form offset, unsigned size, Condition guard) {
  if (offset.is_constant()) return read_at(id, offset.constant, size, guard);
  const Entry& own = entry(id);
  if (own.object.info.unknown_contents && own.pieces.empty()) return unknown(id, offset, size);
  // An access outside the object is a finding of its own.
  Range starts = algebra_.range(offset, guard);
  if (own.object.size) starts = starts.within({0, algebra_.range(*own.object.size).high - size});
  Int stride = 0;
  for (const Summand& part : algebra_.summands(offset)) stride = common_divisor(stride, part.factor);
  starts.low += modulo(offset.constant - starts.low, stride);
  const Range bytes = starts + Range{0, size - 1};
  std::optional<Range> values = filled(id, bytes, size, guard);
  if (!values || (stride % size != 0 && *values != Range{})) values = values_within(id, starts, stride, size, guard);
  // It may depend on whatever the contents do.
  Marks marks = algebra_.marks(own.object.epoch);
  for (auto piece = own.pieces.lower_bound(starts.low - 8);
       piece != own.pieces.end() && piece->first < starts.high + size; ++piece)
    marks |= algebra_.marks(piece->second.value.value_or(Form{}));
  if (const auto next = own.pieces.lower_bound(starts.low);
      !own.object.initial.empty() ||
      (next != own.pieces.end() && next->first <= bytes.high && next->second.value && (marks & kData) == 0))
    ++losses;
  const uint64_t name = mix(own.version, uint64_t{index(id)} << 8 | size);
  const Form contents = words_.opaque(name, Range::of_any(64), marks);
  return algebra_.leaf(Atom::Kind::Opaque, name, values.value_or(Range::of_any(8 * size)), {offset, contents},
                       kData | kApproximate);
}

// Leaves no piece that has one of the bytes.
void Memory::clear(ObjectId id, const Range& bytes) {
  const std::map<Int, Piece>& pieces = entry(id).pieces;
  for (;;) {
    const auto after = pieces.upper_bound(bytes.high);
    if (after == pieces.begin()) return;
    const auto last = std::prev(after);
    if (last->second.last < bytes.low) return;
    const Int first = last->first;
    const Piece piece = last->second;
    put(id, first, std::nullopt);
    for (const Range& kept : {Range{first, bytes.low - 1}, Range{bytes.high + 1, piece.last}}) {
      if (kept.is_empty()) continue;
      put(id, kept.low,
          Piece{kept.high,
                piece.value ? std::optional(bytes_of(*piece.value, kept.low - first, kept.high - kept.low + 1))
                            : std::nullopt,
                piece.contents, piece.guard});
    }
  }
}

void Memory::write(ObjectId id, Int offset, unsigned size, Form value, Condition guard) {
  const Range bytes{offset, offset + size - 1};
  if (const Condition when = algebra_.simplify(guard, entry(id).object.exists); when != kAlways)
    value = algebra_.select(when, value, read_at(id, offset, size, kAlways));
  const auto same = entry(id).pieces.find(offset);
  if (same == entry(id).pieces.end() || same->second.last != bytes.high) clear(id, bytes);
  put(id, offset, Piece{bytes.high, value});
  if (!marks_.empty()) writes_.push_back({id, bytes, true});
}

void Memory::forget(ObjectId id, Range bytes, Form epoch) {
  Object& object = change(id);
  const Range all = object.size ? Range{0, algebra_.range(*object.size).high - 1} : Range::of_signed(66);
  bytes = bytes.within(all);
  if (bytes.is_empty()) return;
  object.epoch = epoch;
  clear(id, bytes);
  if (bytes == all) object.info.unknown_contents = true;
  if (!object.info.unknown_contents) put(id, bytes.low, Piece{bytes.high});
  if (!marks_.empty()) writes_.push_back({id, bytes});
}

void Memory::fill(ObjectId id, Range bytes, const Elements& contents, Condition guard) {
  const Range& values = contents.values;
  if (bytes.low % contents.element != 0 || values.high - values.low >= power_of_two(8 * contents.element) - 1) return;
  clear(id, bytes);
  put(id, bytes.low, Piece{bytes.high, std::nullopt, contents, guard});
}

uint64_t Memory::version(ObjectId id) {
  const Entry& own = entry(id);
  if (!own.object.info.unknown_contents || !own.pieces.empty()) return own.version + 2;
  return own.object.epoch == Form{} ? 0 : kOverwritten;
}

Memory::Mark Memory::mark() {
  marks_.push_back(changes_.size());
  return {changes_.size(), writes_.size()};
}

void Memory::undo_to(const Mark& mark) {
  for (; changes_.size() > mark.changes; changes_.pop_back()) {
    const Change& last = changes_.back();
    Entry& own = entry(last.id);
    own.version = ++versions_;
    if (last.object) {
      own.object = *last.object;
    } else if (last.piece) {
      own.pieces[last.offset] = *last.piece;
    } else {
      own.pieces.erase(last.offset);
    }
  }
  writes_.resize(mark.writes);
}

void Memory::release() {
  marks_.pop_back();
  if (!marks_.empty()) return;
  for (const Change& made : changes_) entry(made.id).object.born = 0;
  changes_.clear();
  writes_.clear();
}

std::vector<Footprint> Memory::written_since(const Mark& mark) const {
  std::vector<Footprint> written;
  for (const Footprint& write : std::span(writes_).subspan(mark.writes)) {
    if (entries_.at(write.object).object.born <= mark.changes) written.push_back(write);
  }
  std::ranges::sort(written);
  written.erase(std::ranges::unique(written).begin(), written.end());
  return written;
}

void Memory::discard_since(const Mark& mark) {
  std::set<ObjectId> newer;
  for (const Change& made : std::span(changes_).subspan(mark.changes)) {
    if (entry(made.id).object.born > mark.changes) newer.insert(made.id);
  }
  undo_to(mark);
  for (const ObjectId id : newer) change(id).is_gone = true;
}

}  // namespace gpubmc::summary
