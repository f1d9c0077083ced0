#include "encoder/axioms/reads_from.hpp"

#include <algorithm>

#include "encoder/axioms/shortcuts.hpp"

namespace gpubmc::encoder {

// The latest first. A write that surely comes after the read, or on another path of its thread, is none.
std::vector<NodeId> ReadsFrom::candidates(NodeId read) {
  const Node& reader = program_[read];
  std::vector<NodeId> writes = locations_.rivals(read);
  std::erase_if(writes, [&](NodeId write) {
    const Node& writer = program_[write];
    return !writer.may_supply() || order_.known_order(read, write) == true ||
           (writer.thread == reader.thread && terms_.both(reader.guard, writer.writes) == kFalse);
  });
  std::ranges::sort(writes, std::greater());
  return writes;
}

void ReadsFrom::choose_sources(NodeId read) {
  formula_.budget().check();
  const Node& reader = program_[read];
  std::vector<NodeId> writes = candidates(read);
  const bool can_be_initial = !encoding_.shortcuts.drop_sources(read, writes);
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
      Term fits = encoding_.shortcuts.source_condition(write, read);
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
      const Term hits = locations_.covers(write, piece.extent);
      if (hits == kFalse) continue;
      const Term chosen = offer(write, writer.stored.exists() ? writer.written_to(terms_, piece.extent) : Term{});
      for (const Term needed : {writer.writes, hits}) formula_.add({!chosen, needed});
      if (!encoding_.options.rules().has_total_coherence) continue;
      formula_.add({!chosen, order_.before(write, read)});
      formula_.add({!initial, !writer.writes, !hits, order_.before(read, write)});
    }
    formula_.add(some);
    if (!encoding_.options.rules().has_total_coherence) formula_.at_most_one(std::span(some).subspan(1));
    pieces_[read].push_back(std::move(piece));
  }
}

void ReadsFrom::forbid_between(NodeId read, const Piece& piece, const Source& source, NodeId other) {
  const Term hits = locations_.covers(other, piece.extent);
  if (hits == kFalse) return;
  formula_.add(
      {!source.chosen, !program_[other].writes, !hits, order_.before(other, source.write), order_.before(read, other)});
}

void ReadsFrom::forbid_all_between(NodeId read) {
  for (const NodeId other : locations_.rivals(read)) {
    if (!program_[other].may_supply()) continue;
    for (const Piece& piece : pieces(read)) {
      for (const Source& source : piece.sources) {
        if (source.write != kNone<NodeId> && source.write != other) forbid_between(read, piece, source, other);
      }
    }
  }
}

const std::vector<Piece>& ReadsFrom::pieces(NodeId read) const {
  static const std::vector<Piece> none;
  const auto found = pieces_.find(read);
  return found == pieces_.end() ? none : found->second;
}

std::vector<Source> ReadsFrom::release_sources(NodeId read) {
  if (encoding_.shortcuts.is_summarised(read)) return encoding_.shortcuts.summarised_sources(read);
  std::vector<Source> found;
  const std::vector<Piece>& parts = pieces(read);
  for (size_t at = 0; !parts.empty() && at < parts[0].sources.size(); ++at) {
    Source whole = parts[0].sources[at];
    if (whole.write == kNone<NodeId>) continue;
    if (parts.size() > 1 || program_[whole.write].extent.size != program_[read].extent.size)
      whole.chosen = terms_.both(whole.chosen, locations_.same_extent(whole.write, read));
    for (const Piece& other : std::span(parts).subspan(1)) {
      const auto same = std::ranges::find(other.sources, whole.write, &Source::write);
      whole.chosen = same == other.sources.end() ? kFalse : terms_.both(whole.chosen, same->chosen);
    }
    if (whole.chosen != kFalse) found.push_back(whole);
  }
  return found;
}

}  // namespace gpubmc::encoder
