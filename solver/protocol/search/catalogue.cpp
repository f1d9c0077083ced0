#include "solver/protocol/search/catalogue.hpp"

namespace gpubmc::protocol {

Catalogue::Catalogue(const encoder::Program& source, const Skeleton& classes, SitePairs* tolerated)
    : program(source), skeleton(classes), races(tolerated), evaluators_(classes.classes.size()) {}

LocalId Catalogue::intern(Local local) {
  const auto [entry, is_new] = local_ids_.try_emplace(std::move(local), make_id<LocalId>(locals_.size()));
  if (is_new) locals_.push_back(&entry->first);
  return entry->second;
}

Evaluator& Catalogue::evaluator(ClassId of) {
  std::optional<Evaluator>& own = evaluators_[index(of)];
  return own ? *own : own.emplace(skeleton[of], of, tables_);
}

Evaluator& Catalogue::evaluator_in(LocalId id) {
  Evaluator& values = evaluator((*this)[id].of);
  values.undo_to(0);
  for (const auto& [expr, value] : (*this)[id].bindings) values.bind(expr, value);
  return values;
}

WordId Catalogue::intern(const Cell& cell) {
  const auto [entry, is_new] = word_ids_.try_emplace(cell, make_id<WordId>(cells_.size()));
  if (!is_new) return entry->second;
  const auto reaches = [](const Cell& lower, const Cell& higher) {
    const bool are_fields = lower.offset == higher.offset && (lower.field & higher.field) == 0;
    return lower.object == higher.object && !are_fields &&
           static_cast<uint64_t>(higher.offset) - static_cast<uint64_t>(lower.offset) < lower.size;
  };
  if ((entry != word_ids_.begin() && reaches(std::prev(entry)->first, cell)) ||
      (std::next(entry) != word_ids_.end() && reaches(cell, std::next(entry)->first)))
    throw Declined("a word is accessed in several sizes");
  const encoder::Term first =
      program.initial.at(cell.object).read(*program.terms, encoder::concrete_extent(cell.offset, cell.size));
  cells_.push_back(cell);
  initial_.push_back({.last = {.value = first.is_constant() ? Value::of(first.addend & cell.field) : Value{}}});
  return entry->second;
}

Token Catalogue::new_token(FootprintId footprint) {
  footprint_of_.push_back(footprint);
  return make_id<Token>(footprint_of_.size() - 1);
}

Token Catalogue::overwriting(WordId word, const Message& message) {
  const auto [entry, is_new] = overwritings_.try_emplace({word, message.value, message.has_room, message.epoch});
  if (is_new) all_overwritings_.set(entry->second = new_token());
  return entry->second;
}

const Catalogue::AccessTokens& Catalogue::tokens_of(FootprintId footprint) {
  while (accesses_.size() <= index(footprint))
    accesses_.push_back({.own = new_token(make_id<FootprintId>(accesses_.size()))});
  return accesses_[index(footprint)];
}

Token Catalogue::token_of(FootprintId footprint, LocalId local) {
  tokens_of(footprint);
  const auto [entry, is_new] = accesses_[index(footprint)].by_local.try_emplace(local);
  if (is_new) entry->second = new_token();
  return entry->second;
}

std::string Catalogue::where(const Step& step) const {
  return program.source->where(step.role.stop != nullptr ? step.role.stop->site : step.node->instruction->site);
}

}  // namespace gpubmc::protocol
