// The contents of objects, as far as they are followed. There is one memory for all paths: a write under a guard stores
// a selection. It can be taken back to an earlier state, for the attempts at a loop.
#pragma once

#include "core/execution/objects.hpp"
#include "solver/summary/run/words.hpp"

namespace gpubmc::summary {

// A write, of one value at a known place or else of anything within the bytes.
struct Footprint {
  ObjectId object{};
  Range bytes;
  bool is_cell = false;

  unsigned size() const { return static_cast<unsigned>(bytes.high - bytes.low + 1); }
  auto operator<=>(const Footprint&) const = default;
};

// Of an array: the size of each element, and a range that they all lie in.
struct Elements {
  unsigned element = 0;
  Range values;
};

class Memory {
 public:
  struct Object {
    ObjectInfo info;
    std::optional<Form> size;
    Condition exists = kAlways;  // the guard of its allocation
    Condition freed = kNever;
    // Unknown bytes are a function of their offset and of this, which is 0 while they are the program's input.
    Form epoch;
    std::span<const uint8_t> initial;  // unless its contents start unknown; the rest is 0
    size_t born = 0;                   // in the history
    bool is_gone = false;              // it belonged to one iteration of a summarised loop
  };
  struct Mark {
    size_t changes = 0;
    size_t writes = 0;
  };

  Memory(const Code& code, Algebra& algebra, Words& words) : code_(code), algebra_(algebra), words_(words) {}

  const Object* find(ObjectId id);
  void allocate(ObjectId id, const ObjectInfo& info, std::optional<Form> size, Form epoch);
  void free(ObjectId id, Condition guard);
  Form read(ObjectId id, Form offset, unsigned size, Condition guard);
  void write(ObjectId id, Int offset, unsigned size, Form value, Condition guard);
  // The bytes may now hold anything.
  void forget(ObjectId id, Range bytes, Form epoch);
  // After forget(): where the guard holds, they are such elements.
  void fill(ObjectId id, Range bytes, const Elements& contents, Condition guard);
  // Equal at two times only if the contents are, or else if it is kOverwritten.
  uint64_t version(ObjectId id);
  static constexpr uint64_t kOverwritten = 1;  // with unknown values, wholly

  // From the first mark until its release, changes are kept.
  Mark mark();
  void undo_to(const Mark& mark);
  void release();
  // To the objects that are older than the mark.
  std::vector<Footprint> written_since(const Mark& mark) const;
  // Also ends the objects that are newer than the mark.
  void discard_since(const Mark& mark);
  bool is_newer_than_marks(ObjectId id) const { return marks_.empty() || entries_.at(id).object.born > marks_.back(); }

  // How often a value that was known has been written to, or read from, a place that was not.
  uint64_t losses = 0;

 private:
  // Up to eight bytes with a value, or any number that are unknown but for their `contents`.
  struct Piece {
    Int last = 0;
    std::optional<Form> value;
    std::optional<Elements> contents;  // whose elements are aligned
    Condition guard = kAlways;         // of the contents
  };
  struct Entry {
    Object object{.is_gone = true};
    std::map<Int, Piece> pieces;  // by their first bytes; others are as at the start
    uint64_t version = 0;
  };
  struct Change {
    ObjectId id{};
    std::optional<Object> object;  // as it was, if the change is not to a piece
    Int offset = 0;
    std::optional<Piece> piece;
  };

  Entry& entry(ObjectId id) { return entries_.at(id); }
  Object& change(ObjectId id);
  void put(ObjectId id, Int offset, std::optional<Piece> piece);
  void clear(ObjectId id, const Range& bytes);
  Form bytes_of(Form value, Int from, Int count);
  Form unknown(ObjectId id, Form offset, unsigned size);
  std::optional<Range> filled(ObjectId id, Range bytes, unsigned size, Condition guard);
  Form read_at(ObjectId id, Int offset, unsigned size, Condition guard);
  std::optional<Range> values_within(ObjectId id, Range starts, Int stride, unsigned size, Condition guard);

  const Code& code_;
  Algebra& algebra_;
  Words& words_;
  std::unordered_map<ObjectId, Entry> entries_;
  std::vector<Change> changes_;
  std::vector<Footprint> writes_;
  std::vector<size_t> marks_;
  uint64_t versions_ = 1;
};

}  // namespace gpubmc::summary
