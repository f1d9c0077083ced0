// The clocks of the two spaces are nearly always one, so what is done to both is done once.
#include "core/model/knowledge.hpp"

#include <algorithm>
#include <span>

namespace gpubmc {
namespace {

template <class Change>
void change_pair(std::span<VectorClock> pair, Spaces spaces, bool is_alike, Change change) {
  if (spaces == Spaces::All && is_alike && pair[0].is_same(pair[1])) {
    pair[1] = {};  // so that the first is changed in place if nothing else shares it
    change(pair[0], 0);
    pair[1] = pair[0];
    return;
  }
  for (size_t at = 0; at < kSpaces.size(); ++at) {
    if (names(spaces, kSpaces[at])) change(pair[at], at);
  }
}

}  // namespace

void Knowledge::join(const Knowledge& other, Spaces spaces, bool in_xb) {
  for (const size_t first : {size_t{0}, kFenced}) {
    change_pair(std::span(clocks_).subspan(first), spaces, other.clocks_[first].is_same(other.clocks_[first + 1]),
                [&](VectorClock& clock, size_t at) { clock.join(other.clocks_[first + at]); });
  }
  if (in_xb) clocks_[kXb].join(other.clocks_[kXb]);
}

void Knowledge::raise(uint32_t component, uint32_t time, Spaces spaces, bool in_xb) {
  change_pair(clocks_, spaces, true, [&](VectorClock& clock, size_t) { clock.raise(component, time); });
  if (in_xb) clocks_[kXb].raise(component, time);
}

void Knowledge::fence(uint32_t component, uint32_t time, Spaces spaces) {
  change_pair(std::span(clocks_).subspan(kFenced), spaces, clocks_[0].is_same(clocks_[1]),
              [&](VectorClock& clock, size_t at) {
                clock = clocks_[at];
                clock.raise(component, time);
              });
}

bool Knowledge::is_same(const Knowledge& other) const {
  return std::ranges::equal(clocks_, other.clocks_,
                            [](const VectorClock& a, const VectorClock& b) { return a.is_same(b); });
}

}  // namespace gpubmc
