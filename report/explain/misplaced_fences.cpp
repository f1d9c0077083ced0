// A signal that lacks a release or an acquire often has a fence close by, which its author meant for it. This names
// that fence, says why it does not count, and says where one would.
//
// In `sw` a fence counts only in the thread that makes the atomic access: a release fence after what it publishes and
// before the write, an acquire fence after the read and before what it protects.
#include <fmt/format.h>

#include <algorithm>

#include "report/explain/explain.hpp"

namespace gpubmc::report {
namespace {

// One end of an unordered hop.
class Signal {
 public:
  Signal(const Narrator& narrator, const CausalPath& path, const UnorderedHop& hop, bool is_release)
      : narrator_(narrator),
        execution_(narrator.execution()),
        path_(path),
        is_release_(is_release),
        access_(is_release ? hop.events.front() : hop.events.back()),
        border_(is_release ? hop.entry : hop.exit),
        outward_(is_release ? -1 : 1) {}

  std::optional<Cause> misplaced_fence() const {
    if (narrator_.whole(border_) == narrator_.whole(access_)) return std::nullopt;  // no fence fits between them
    const std::string side = is_release_ ? "before" : "after";
    if (const EventId fence = in_other_thread(); fence != kNone<EventId>) {
      return cause("fence-in-other-thread", fence,
                   fmt::format("is in {}, {} {}, and a fence {} only through an atomic of its own thread",
                               narrator_.thread(execution_[fence]).text, side, border(), verb()));
    }
    if (const EventId fence = beside(border_, outward_); fence != kNone<EventId>)
      return cause("fence-on-wrong-side", fence, fmt::format("comes {} {}, which it does not cover", side, border()));
    if (const EventId fence = beside(access_, -outward_); fence != kNone<EventId>) {
      return cause("fence-on-wrong-side", fence,
                   fmt::format("comes {} the {}, so it {} nothing through it", is_release_ ? "after" : "before",
                               narrator_.noun(access_), verb()));
    }
    return std::nullopt;
  }

 private:
  std::string_view verb() const { return is_release_ ? "releases" : "acquires"; }

  bool is_fence(const Event& event) const {
    return event.kind == EventKind::Fence && (is_release_ ? releases(event.order) : acquires(event.order)) &&
           !narrator_.stack(event).empty();
  }

  // What the path passes through, to enter or leave the signal's thread.
  std::string border() const {
    const EventKind kind = execution_[border_].kind;
    if (kind == EventKind::Depart || kind == EventKind::Arrive) return "the barrier";
    if (border_ == path_.events.front()) return "the first access";
    return border_ == path_.events.back() ? "the second access" : "the " + narrator_.noun(border_);
  }

  // The nearest on the path, beyond a barrier and short of any other signal.
  EventId in_other_thread() const {
    const std::vector<EventId>& events = path_.events;
    for (auto at = std::ranges::find(events, border_) - events.begin(), next = at + outward_;
         next >= 0 && next < std::ssize(events); at = next, next += outward_) {
      const Event& event = execution_[events[next]];
      const bool is_at_barrier = event.kind == EventKind::Arrive || event.kind == EventKind::Depart;
      if (event.thread != execution_[events[at]].thread && !is_at_barrier) break;
      if (is_fence(event) && event.thread != execution_[access_].thread) return events[next];
    }
    return kNone<EventId>;
  }

  // In the event's own thread, with no access between them that another thread could see.
  EventId beside(EventId from, ptrdiff_t step) const {
    const EventId whole = narrator_.whole(from);
    for (ptrdiff_t at = index(from) + step; at >= 0 && at < std::ssize(execution_.events); at += step) {
      const auto id = make_id<EventId>(at);
      const Event& event = execution_[id];
      if (event.thread != execution_[from].thread || narrator_.whole(id) == whole) continue;
      if (is_fence(event)) return id;
      const ObjectInfo* object = event.is_access() ? narrator_.info(event.object) : nullptr;
      if (object != nullptr && object->storage != Storage::Stack && object->storage != Storage::Shared) break;
    }
    return kNone<EventId>;
  }

  Cause cause(std::string_view code, EventId fence, const std::string& fault) const {
    const std::string signal = "the " + narrator_.noun(access_);
    return {
        code,
        fmt::format("this fence {}; {} needs one between {} and {}", fault, narrator_.thread(execution_[access_]).text,
                    is_release_ ? border() : signal, is_release_ ? signal : border()),
        narrator_.stack(execution_[fence]), fence};
  }

  const Narrator& narrator_;
  const Execution& execution_;
  const CausalPath& path_;
  bool is_release_;
  EventId access_;
  EventId border_;     // where the path enters its thread, or leaves it
  ptrdiff_t outward_;  // the direction from the access to the border
};

}  // namespace

std::optional<Cause> misplaced_fence(const Narrator& narrator, const CausalPath& path, const UnorderedHop& hop,
                                     const Cause& lack) {
  const bool is_release = lack.code == "no-release";
  const Event& access = narrator.execution()[is_release ? hop.events.front() : hop.events.back()];
  if ((!is_release && lack.code != "no-acquire") || is_step(access.barrier_use) || (!is_release && access.is_reduction))
    return std::nullopt;
  return Signal(narrator, path, hop, is_release).misplaced_fence();
}

}  // namespace gpubmc::report
