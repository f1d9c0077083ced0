#include "core/interpreter/recorder.hpp"

#include <algorithm>
#include <ranges>

#include "core/support/invariant.hpp"

namespace gpubmc {
namespace {

// A report shows a handful of inputs, so of those whose values do not matter only the first are kept.
constexpr size_t kMaxArbitraryInputs = 1000;

int64_t byte_at(const Event& access, unsigned at) {
  return static_cast<int64_t>(static_cast<uint64_t>(access.offset) + at);
}

}  // namespace

Recorder::Recorder(const Code& code, const Options& options, const Witness& witness)
    : code_(code), witness_(witness), detector_(code, *execution_, options) {
  execution_->is_asynchronous = code.is_asynchronous;
  execution_->is_strict = code.is_strict;
}

const ObjectInfo* Recorder::object(ObjectId id) {
  auto& objects = execution_->objects;
  if (const auto found = objects.find(id); found != objects.end()) return &found->second;
  if (index(id) >= code_.objects.size()) return nullptr;
  return &objects.emplace(id, static_object_info(code_.objects[index(id)])).first->second;
}

StackId Recorder::stack(const std::vector<SiteId>& calls) {
  StackId stack = kNone<StackId>;
  for (const SiteId call : std::views::reverse(calls)) {
    const auto [entry, added] = stacks_.try_emplace({call, stack}, make_id<StackId>(execution_->stacks.size()));
    if (added) execution_->stacks.push_back({call, stack});
    stack = entry->second;
  }
  return stack;
}

IterationId Recorder::iteration(LoopId loop, uint32_t number, IterationId outer) {
  const auto [entry, added] =
      iterations_.try_emplace({outer, loop, number}, make_id<IterationId>(execution_->iterations.size()));
  if (added) execution_->iterations.push_back({loop, number, outer});
  return entry->second;
}

SyncPointId Recorder::add_sync_point(std::vector<EventId> before, Spaces spaces, std::vector<EventId> outlasted) {
  execution_->sync_points.push_back({std::move(before), spaces, std::move(outlasted)});
  return make_id<SyncPointId>(execution_->sync_points.size() - 1);
}

EventId Recorder::add(const Event& event) {
  const auto id = make_id<EventId>(execution_->events.size());
  invariant(!event.is_update ||
                (execution_->events.back().kind == EventKind::Read && execution_->events.back().thread == event.thread),
            "the write of a read-modify-write directly follows its read");
  invariant(event.scope != Scope::Ambient, "the ambient scope occurs only in Code");
  execution_->events.push_back(event);
  // Threads take turns in their order, so the hint is most often right.
  if (last_thread_ == execution_->threads.end() || last_thread_->first != event.thread) {
    const auto hint = last_thread_ != execution_->threads.end() ? std::next(last_thread_) : last_thread_;
    last_thread_ = execution_->threads.try_emplace(hint, event.thread);
  }
  ThreadState& state = last_thread_->second;
  state.last_event = id;
  if (event.kind == EventKind::Start) state.first_event = id;
  detector_.add(id);
  return id;
}

const Pattern* Recorder::pattern_of(ObjectId id) const {
  if (index(id) >= code_.objects.size()) return nullptr;
  const std::optional<Pattern>& pattern = code_.objects[index(id)].pattern;
  return pattern ? &*pattern : nullptr;
}

uint8_t Recorder::initial_byte(ObjectId id, int64_t offset) const {
  if (const Pattern* pattern = pattern_of(id)) {
    const Ordinals& ordinals = ordinals_.try_emplace(id, *pattern, id, witness_.contents).first->second;
    return byte_in(*pattern, offset, pattern->value_of(ordinals.at(offset)));
  }
  if (execution_->objects.at(id).unknown_contents) {
    const auto chosen = witness_.contents.find({id, offset});
    return chosen == witness_.contents.end() ? 0 : chosen->second;
  }
  if (index(id) >= code_.objects.size()) return 0;
  const std::vector<uint8_t>& contents = code_.objects[index(id)].contents;
  return static_cast<uint64_t>(offset) < contents.size() ? contents[offset] : 0;
}

const std::vector<EventId>& Recorder::writes_near(ObjectId id, int64_t offset) const {
  static const std::vector<EventId> none;
  const auto object = writes_.find(id);
  if (object == writes_.end()) return none;
  const auto word = object->second.find(offset >> 3);
  return word == object->second.end() ? none : word->second;
}

void Recorder::resolve(Event& read, std::optional<uint32_t> rank) const {
  read.value = 0;
  for (unsigned at = 0; at < read.size; ++at) {
    const int64_t offset = byte_at(read, at);
    const auto within = [&](const Event& write) {
      return static_cast<uint64_t>(offset) - static_cast<uint64_t>(write.offset);
    };
    const std::vector<EventId>& writes = writes_near(read.object, offset);
    const auto source = std::find_if(writes.rbegin(), writes.rend(), [&](EventId id) {
      const Event& write = (*execution_)[id];
      return within(write) < write.size && (!rank || write.rank < *rank);
    });
    read.sources[at] = source == writes.rend() ? kInitialValue : *source;
    const uint64_t byte = source == writes.rend()
                              ? initial_byte(read.object, offset)
                              : (*execution_)[*source].value >> 8 * within((*execution_)[*source]) & 0xff;
    read.value |= byte << 8 * at;
  }
}

EventId Recorder::add_read(const Event& read) {
  const Pattern* pattern = pattern_of(read.object);
  if (read.sources[0] == kInitialValue && execution_->objects.at(read.object).unknown_contents &&
      (pattern == nullptr || !pattern->is_fixed())) {
    const bool chosen = witness_.contents.contains({read.object, read.offset});
    if ((chosen || inputs_seen_.size() < kMaxArbitraryInputs) &&
        inputs_seen_.emplace(read.object, read.offset).second) {
      execution_->inputs.push_back({read.thread, read.site, kNone<VariableId>, read.object, read.offset,
                                    static_cast<uint8_t>(8 * read.size), read.value, chosen});
    }
  }
  return add(read);
}

EventId Recorder::add_write(Event write, std::optional<uint32_t> rank) {
  std::vector<std::vector<EventId>*> words{&writes_[write.object][write.offset >> 3]};
  if ((write.offset & 7) + write.size > 8) words.push_back(&writes_[write.object][byte_at(write, write.size - 1) >> 3]);
  write.rank = rank.value_or(0);
  for (const auto* writes : words) {
    if (!rank && !writes->empty()) write.rank = std::max(write.rank, (*execution_)[writes->back()].rank);
  }
  const EventId id = add(write);
  for (auto* writes : words) {
    writes->insert(
        std::ranges::upper_bound(*writes, id, [&](EventId a, EventId b) { return execution_->co_before(a, b); }), id);
  }
  return id;
}

}  // namespace gpubmc
