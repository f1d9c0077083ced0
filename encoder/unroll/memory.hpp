// The objects of one round of unrolling, and the refinements that the round finds for them.
#pragma once

#include "encoder/unroll/clocked_shadow.hpp"
#include "encoder/unroll/symbolic_store.hpp"
#include "encoder/unroll/unroll_context.hpp"

namespace gpubmc::encoder {

struct Object {
  ObjectId id{};
  ObjectInfo info;
  Term size;  // none without a known extent
  SymbolicStore contents;
  const ByteSet* contended = nullptr;
  ShadowMemory shadow;
  bool is_allocated = true;  // false while it is known only from an earlier round, as escaped
  bool is_freed = false;
  std::set<InstructionId> dropped_writes;  // whose values were not built
  bool has_dropped_node = false;           // such a write is a node
  bool has_needed_node = false;            // a node reads a value that is needed
  bool has_release = false;
  std::unique_ptr<ClockedShadow> clocked;  // if it has one, that decides in place of `shadow`
  ByteRange barriers;                      // holds those that the PhaseResolver knows
  bool has_read_assumed_no_sync = false;

  bool is_contended(const ByteRange& range) const { return contended != nullptr && contended->meets(range); }
};

class Memory {
 public:
  explicit Memory(UnrollContext& unrolling)
      : code_(unrolling.code),
        thresholds_(unrolling.options.thresholds),
        terms_(unrolling.terms),
        refinements_(unrolling.refinements),
        resolves_pipelines_(unrolling.resolves_pipelines) {}

  // Null if there is no such object.
  Object* find(ObjectId id) {
    return index(id) < objects_.size() && objects_[index(id)] ? objects_[index(id)].get() : find_slowly(id);
  }
  // Another state of the thread may have made the same allocation under another guard.
  void allocate(ObjectId id, const ObjectInfo& info, Term size, Term guard);
  // Frees the record of an object that only one thread or block could touch, once that has finished.
  void discard(ObjectId id);

  void note_escape(ObjectId id);
  // Where a pointer of unclear origin may point.
  const std::map<ObjectId, Escaped>& escaped();

  void refine_contended(const Object& object, const ByteRange& range) { contended_[object.id].add(range); }
  void refine_clocked(const Object& object) { must_repeat_ |= refinements_.clocked.insert(object.id).second; }
  void refine_values(const Object& object);
  // Adds what the round found to the refinements, and says whether it has to be done again.
  bool conclude();

 private:
  Object* find_slowly(ObjectId id);
  Object& create(ObjectId id, const ObjectInfo& info, Term size);
  void check_nodes(const Object& object);

  const Code& code_;
  const Thresholds& thresholds_;
  Terms& terms_;
  Refinements& refinements_;
  bool resolves_pipelines_;
  std::vector<std::unique_ptr<Object>> objects_;
  std::map<ObjectId, ByteSet> contended_;
  bool escapes_were_used_ = false;
  bool must_repeat_ = false;
};

}  // namespace gpubmc::encoder
