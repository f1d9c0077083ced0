// The objects of one round of unrolling, and what the round learns about them.
#pragma once

#include "encoder/unroll/refinements.hpp"
#include "encoder/unroll/shadow_memory.hpp"
#include "encoder/unroll/symbolic_store.hpp"

namespace gpubmc::encoder {

struct Object {
  ObjectId id{};
  ObjectInfo info;
  Term size;  // none without a known extent
  Contents contents;
  const ByteSet* contended = nullptr;
  Footprints footprints;
  bool is_allocated = true;  // false while only an earlier round vouches for it
  bool is_freed = false;
  std::set<InstructionId> dropped_writes;  // whose values were not built
  bool has_dropped_node = false;
  bool has_needed_node = false;
  bool has_release = false;
  bool has_deaf_read = false;  // one that was taken not to synchronise

  bool is_contended(const Hull& hull) const { return contended != nullptr && contended->meets(hull); }
};

class Memory {
 public:
  Memory(const Code& code, Terms& terms, Lessons& lessons) : code_(code), terms_(terms), lessons_(lessons) {}

  // Null if there is no such object.
  Object* find(ObjectId id) {
    return index(id) < objects_.size() && objects_[index(id)] ? objects_[index(id)].get() : find_slowly(id);
  }
  // Another strand of the thread may have made the same allocation under another guard.
  void allocate(ObjectId id, const ObjectInfo& info, Term size, Term guard);
  // Only its owner could touch it, and that has finished.
  void discard(ObjectId id);

  void note_escape(ObjectId id);
  // Where a pointer of unclear origin may point.
  const std::map<ObjectId, Escaped>& escaped();

  void learn_contended(const Object& object, const Hull& hull) { contended_[object.id].add(hull); }
  void learn_values(const Object& object);
  // Adds what the round found to the lessons, and says whether it has to be done again.
  bool conclude();

 private:
  Object* find_slowly(ObjectId id);
  Object& create(ObjectId id, const ObjectInfo& info, Term size);
  void check_nodes(const Object& object);

  const Code& code_;
  Terms& terms_;
  Lessons& lessons_;
  std::vector<std::unique_ptr<Object>> objects_;
  std::map<ObjectId, ByteSet> contended_;
  bool escapes_were_used_ = false;
  bool must_repeat_ = false;
};

}  // namespace gpubmc::encoder
