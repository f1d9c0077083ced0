#include "encoder/unroll/memory.hpp"

#include <cstring>

namespace gpubmc::encoder {

Object& Memory::create(ObjectId id, const ObjectInfo& info, Term size) {
  if (index(id) >= objects_.size()) objects_.resize(index(id) + 1);
  InitialContents initial{id, info.unknown_contents, {}, thresholds_.alternatives_per_read};
  if (index(id) < code_.objects.size()) {
    const StaticObject& variable = code_.objects[index(id)];
    initial.bytes = variable.contents;
    if (variable.pattern) initial.pattern = &*variable.pattern;
  }
  const auto marks = refinements_.contended.find(id);
  objects_[index(id)] = std::make_unique<Object>(
      Object{id, info, size, SymbolicStore(initial), marks == refinements_.contended.end() ? nullptr : &marks->second,
             ShadowMemory(thresholds_.marked_cells)});
  if (resolves_pipelines_ && (info.storage == Storage::Shared || refinements_.clocked.contains(id)))
    objects_[index(id)]->clocked = std::make_unique<ClockedShadow>(thresholds_.marked_cells);
  return *objects_[index(id)];
}

Object* Memory::find_slowly(ObjectId id) {
  const auto size_of = [](const ObjectInfo& info) { return info.size ? Term::constant(*info.size, 64) : Term{}; };
  if (index(id) < code_.objects.size()) {
    const ObjectInfo info = static_object_info(code_.objects[index(id)]);
    return &create(id, info, size_of(info));
  }
  const auto promised = refinements_.escaped.find(id);
  if (promised == refinements_.escaped.end() || promised->second.has_symbolic_size) return nullptr;
  Object& object = create(id, promised->second.info, size_of(promised->second.info));
  object.is_allocated = false;
  return &object;
}

void Memory::allocate(ObjectId id, const ObjectInfo& info, Term size, Term guard) {
  Object* object = index(id) < objects_.size() ? objects_[index(id)].get() : nullptr;
  if (object == nullptr) {
    create(id, info, size);
  } else if (object->is_allocated) {
    if (size.exists()) object->size = terms_.select(guard, size, object->size);
  } else {
    object->is_allocated = true;
    object->info = info;
    object->size = size;
    note_escape(id);
  }
}

void Memory::discard(ObjectId id) {
  if (objects_[index(id)]) check_nodes(*objects_[index(id)]);
  objects_[index(id)].reset();
}

void Memory::note_escape(ObjectId id) {
  const Object* object = index(id) == 0 ? nullptr : find(id);
  if (object == nullptr) return;
  const Escaped now{object->info, !object->size.is_constant()};
  const auto [entry, is_new] = refinements_.escaped.try_emplace(id, now);
  const Escaped& before = entry->second;
  const bool differs = before.has_symbolic_size != now.has_symbolic_size ||
                       (!now.has_symbolic_size && before.info.size != now.info.size);
  // Once a size has been seen to vary it stays so, or the rounds might never end.
  const bool changes = differs && !before.has_symbolic_size;
  if (changes) entry->second.has_symbolic_size = true;
  must_repeat_ = must_repeat_ || (escapes_were_used_ && (is_new || changes));
}

const std::map<ObjectId, Escaped>& Memory::escaped() {
  if (escapes_were_used_) return refinements_.escaped;
  for (const StaticObject& object : code_.objects) {
    for (size_t at = 0; at + sizeof(uint64_t) <= object.contents.size(); at += sizeof(uint64_t)) {
      uint64_t word = 0;
      std::memcpy(&word, &object.contents[at], sizeof word);
      if (object_of(word) < code_.objects.size()) note_escape(make_id<ObjectId>(object_of(word)));
    }
  }
  escapes_were_used_ = true;
  return refinements_.escaped;
}

void Memory::refine_values(const Object& object) {
  refinements_.needed_values.insert(object.dropped_writes.begin(), object.dropped_writes.end());
  must_repeat_ = true;
}

void Memory::check_nodes(const Object& object) {
  if (object.has_dropped_node && object.has_needed_node) refine_values(object);
  if (object.has_release) refinements_.released.insert(object.id);
  must_repeat_ = must_repeat_ || (object.has_release && object.has_read_assumed_no_sync);
}

bool Memory::conclude() {
  for (const auto& object : objects_) {
    if (object) check_nodes(*object);
  }
  refinements_.add_contended(contended_, thresholds_);
  return must_repeat_ || !contended_.empty();
}

}  // namespace gpubmc::encoder
