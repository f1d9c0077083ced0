// The order of each location, and what each read can take.
#include "encoder/axioms/communication.hpp"

#include <algorithm>

#include "encoder/unroll/symbolic_store.hpp"

namespace gpubmc::encoder {
namespace {

constexpr size_t kSmallLocation = 16;

Extent piece_of(const Extent& whole, unsigned from, unsigned size) {
  const auto bytes = static_cast<uint8_t>(size);
  const Hull hull{whole.hull.first + from, whole.hull.last - (whole.size - from - size)};
  return {whole.offset.plus(from), hull, bytes, bytes};
}

Term written_to(Terms& terms, const Node& write, const Extent& piece) {
  if (piece.size == write.extent.size) return write.stored;
  return bytes_of(terms, write.stored, terms.apply(Op::Sub, piece.offset, write.extent.offset), piece.size);
}

}  // namespace

Communication::Communication(const Program& program, const Options& options, const Cohorts& cohorts,
                             StaticOrder& static_order, Formula& formula)
    : program_(program),
      options_(options),
      cohorts_(cohorts),
      static_order_(static_order),
      formula_(formula),
      terms_(formula.terms()),
      neighbours_(cohorts.size()) {
  const auto needs_order = [&](NodeId access) {
    return program[access].observed || !options.uses(Reduction::Footprints);
  };
  for (CohortId id = 0; id < cohorts.size(); ++id) {
    if (neighbours_[id].empty() && std::ranges::any_of(cohorts[id].accesses, needs_order)) add_location(id);
  }
  take_turns();
  follow_successions();
  note_tickets();
  count_tickets();
  climb();
  const auto can_wait = [&](NodeId access) {
    return !program[access].reads() || !program[access].is_atomic() || is_summarised(access);
  };
  for (Location& location : locations_) {
    if (is_small(location) || !std::ranges::all_of(location.accesses, can_wait)) choose_sources(location);
  }
}

bool Communication::is_small(const Location& location) const {
  return options_.encoding == Encoding::Eager || location.accesses.size() <= kSmallLocation;
}

void Communication::choose_sources(Location& location) {
  location.has_sources = true;
  for (const NodeId access : location.accesses) {
    if (program_[access].reads()) choose_sources(access);
  }
  keep_updates_apart(location);
  is_small(location) ? spell_out(location) : extend_known_steps(location);
}

bool Communication::choose_all_sources() {
  const bool is_complete = std::ranges::all_of(locations_, &Location::has_sources);
  for (Location& location : locations_) {
    if (!location.has_sources) choose_sources(location);
  }
  return !is_complete;
}

void Communication::add_location(CohortId seed) {
  Location& location = locations_.emplace_back(Location{{seed}});
  neighbours_[seed] = cohorts_.neighbours(seed);
  for (size_t next = 0; next < location.cohorts.size(); ++next) {
    const CohortId id = location.cohorts[next];
    std::ranges::copy(cohorts_[id].accesses, std::back_inserter(location.accesses));
    for (const CohortId other : neighbours_[id]) {
      if (!neighbours_[other].empty()) continue;
      formula_.budget().check();
      neighbours_[other] = cohorts_.neighbours(other);
      location.cohorts.push_back(other);
    }
  }
  std::ranges::sort(location.accesses);
}

std::vector<NodeId> Communication::rivals(NodeId access) const {
  std::vector<NodeId> found;
  for (const CohortId id : neighbours_[cohorts_.of(access)])
    std::ranges::remove_copy(cohorts_[id].accesses, std::back_inserter(found), access);
  return found;
}

const std::vector<Piece>& Communication::pieces(NodeId read) const {
  static const std::vector<Piece> none;
  const auto found = pieces_.find(read);
  return found == pieces_.end() ? none : found->second;
}

std::optional<bool> Communication::known_order(NodeId a, NodeId b) {
  if (static_order_.either_way(a, b, program_[a].space)) return a < b;
  return order_by_turns(a, b);
}

Term Communication::before(NodeId a, NodeId b) {
  if (const auto known = known_order(a, b)) return truth(*known);
  Term& inverted = inversions_[pair_key(a, b)];
  if (!inverted.exists()) inverted = formula_.fresh();
  return a < b ? !inverted : inverted;
}

Term Communication::overlap(NodeId a, NodeId b) {
  const Cohort& first = cohorts_[cohorts_.of(a)];
  const Cohort& second = cohorts_[cohorts_.of(b)];
  if (&first == &second) return kTrue;
  return first.object == second.object ? encoder::overlap(terms_, first.extent, second.extent) : kFalse;
}

Term Communication::same_extent(NodeId a, NodeId b) {
  const Node& first = program_[a];
  const Node& second = program_[b];
  if (first.object != second.object || first.extent.size != second.extent.size) return kFalse;
  return terms_.equal(first.extent.offset, second.extent.offset);
}

Term Communication::are_bound(NodeId a, NodeId b) {
  const Term same = same_extent(a, b);
  const Term overlaps = overlap(a, b);
  if (overlaps == same) return same;
  return terms_.either(same, terms_.both(overlaps, terms_.either(program_[a].writes, program_[b].writes)));
}

std::array<Term, 5> Communication::communicates(NodeId a, NodeId b) {
  const Node& first = program_[a];
  const Node& second = program_[b];
  const bool one_stores = first.writes == first.guard || second.writes == second.guard;
  const Term one_writes = one_stores ? kTrue : terms_.either(first.writes, second.writes);
  return {first.guard, second.guard, one_writes, overlap(a, b), one_writes == kFalse ? kFalse : before(a, b)};
}

Term Communication::covers(NodeId write, const Extent& piece) {
  const Extent& written = program_[write].extent;
  return written.same_as(piece) ? kTrue : encoder::overlap(terms_, piece, written);
}

// A write is no candidate if it surely comes after the read, or before another that surely replaces it first.
std::vector<NodeId> Communication::candidates(NodeId read, bool& can_be_initial) {
  const Node& reader = program_[read];
  std::vector<NodeId> writes = rivals(read);
  std::erase_if(writes, [&](NodeId write) {
    const Node& writer = program_[write];
    return !writer.may_supply() || known_order(read, write) == true ||
           (writer.thread == reader.thread && terms_.both(reader.guard, writer.writes) == kFalse);
  });
  std::ranges::sort(writes, std::greater());
  std::vector<NodeId> screens;
  std::vector<NodeId> found;
  for (const NodeId write : writes) {
    if (std::ranges::any_of(screens, [&](NodeId screen) { return known_order(write, screen) == true; })) continue;
    found.push_back(write);
    if (cohorts_.of(write) == cohorts_.of(read) && known_order(write, read) == true &&
        terms_.implies(reader.guard, program_[write].writes)) {
      screens.push_back(write);
    }
  }
  can_be_initial = screens.empty();
  return found;
}

void Communication::choose_sources(NodeId read) {
  formula_.budget().check();
  const Node& reader = program_[read];
  bool can_be_initial = true;
  const std::vector<NodeId> writes = candidates(read, can_be_initial);
  unsigned size = reader.extent.size;
  for (const NodeId write : writes) {
    const Extent& written = program_[write].extent;
    if (!written.same_as(reader.extent)) size = std::min<unsigned>({size, written.alignment, reader.extent.alignment});
  }
  for (unsigned from = 0; from < reader.extent.size; from += size) {
    Piece piece{size == reader.extent.size ? reader.extent : piece_of(reader.extent, from, size)};
    const Term loaded = reader.loaded.exists() ? terms_.extract(reader.loaded, 8 * from, 8 * size) : Term{};
    const bool has_choice = writes.size() + (can_be_initial ? 1 : 0) > 1;
    std::vector<Term> some{!reader.guard};
    const auto offer = [&](NodeId write, Term value) {
      Term fits = follows_in_count(write, read);
      if (!fits.exists()) fits = loaded.exists() && value.exists() ? terms_.equal(loaded, value) : kTrue;
      if (fits == kFalse) return kFalse;
      const Term chosen = has_choice ? formula_.fresh() : reader.guard;
      formula_.add({!chosen, fits});
      if (has_choice) formula_.add({!chosen, reader.guard});
      piece.sources.push_back({write, chosen});
      some.push_back(chosen);
      return chosen;
    };
    Term initial = kFalse;
    if (can_be_initial) {
      const InitialContents& contents = program_.initial.at(reader.object);
      initial = offer(kNone<NodeId>, loaded.exists() ? contents.read(terms_, piece.extent) : Term{});
    }
    for (const NodeId write : writes) {
      const Node& writer = program_[write];
      const Term hits = covers(write, piece.extent);
      if (hits == kFalse) continue;
      const Term chosen = offer(write, writer.stored.exists() ? written_to(terms_, writer, piece.extent) : Term{});
      for (const Term needed : {writer.writes, hits, before(write, read)}) formula_.add({!chosen, needed});
      formula_.add({!initial, !writer.writes, !hits, before(read, write)});
    }
    formula_.add(some);
    pieces_[read].push_back(std::move(piece));
  }
}

// No two updates read the same write. The order implies it, but by a long way round.
void Communication::keep_updates_apart(const Location& location) {
  std::map<std::pair<CohortId, NodeId>, std::vector<Term>> takers;
  for (const NodeId access : location.accesses) {
    const Node& update = program_[access];
    if (!update.reads() || !update.may_supply() || pieces(access).size() != 1) continue;
    for (const Source& source : pieces(access)[0].sources) {
      const Term takes = update.writes == update.guard ? source.chosen : terms_.both(source.chosen, update.writes);
      takers[{cohorts_.of(access), source.write}].push_back(takes);
    }
  }
  for (const auto& [source, literals] : takers) formula_.at_most_one(literals);
}

std::vector<Source> Communication::whole_sources(NodeId read) {
  std::vector<Source> found;
  const std::vector<Piece>& parts = pieces(read);
  for (size_t at = 0; !parts.empty() && at < parts[0].sources.size(); ++at) {
    Source whole = parts[0].sources[at];
    if (whole.write == kNone<NodeId>) continue;
    if (parts.size() > 1 || program_[whole.write].extent.size != program_[read].extent.size)
      whole.chosen = terms_.both(whole.chosen, same_extent(whole.write, read));
    for (const Piece& other : std::span(parts).subspan(1)) {
      const auto same = std::ranges::find(other.sources, whole.write, &Source::write);
      whole.chosen = same == other.sources.end() ? kFalse : terms_.both(whole.chosen, same->chosen);
    }
    if (whole.chosen != kFalse) found.push_back(whole);
  }
  return found;
}

Term Communication::final_value(const InitialContents& initial, const Extent& extent) {
  std::vector<NodeId> writes;
  unsigned size = extent.alignment;
  for (size_t at = 0; at < program_.nodes.size(); ++at) {
    const Node& node = program_.nodes[at];
    if (!node.may_write() || node.object != initial.object || !node.extent.hull.meets(extent.hull)) continue;
    writes.push_back(make_id<NodeId>(at));
    size = std::min<unsigned>(size, node.extent.alignment);
  }
  Term whole;
  for (unsigned from = 0; from < extent.size; from += size) {
    const Extent piece = piece_of(extent, from, size);
    const auto hits = [&](NodeId write) { return terms_.both(program_[write].writes, covers(write, piece)); };
    Term value = initial.read(terms_, piece);
    for (const NodeId write : writes) {
      Term is_last = hits(write);
      for (const NodeId other : writes) {
        if (other != write && is_last != kFalse && hits(other) != kFalse)
          is_last = terms_.both(is_last, terms_.either(!hits(other), before(other, write)));
      }
      if (is_last != kFalse) value = terms_.select(is_last, written_to(terms_, program_[write], piece), value);
    }
    whole = from == 0 ? value : terms_.concat(value, whole);
  }
  return whole;
}

}  // namespace gpubmc::encoder
