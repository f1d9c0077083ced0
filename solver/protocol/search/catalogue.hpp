// Numbers all that one search meets: local states, words, footprints and tokens.
#pragma once

#include "core/execution/context.hpp"
#include "solver/protocol/search/data_races.hpp"
#include "solver/protocol/search/footprints.hpp"
#include "solver/protocol/search/state.hpp"

namespace gpubmc::protocol {

class Catalogue {
 public:
  // The tokens of one footprint.
  struct AccessTokens {
    Token own = kNone<Token>;           // in a class of one member, also what all others know it by
    std::map<LocalId, Token> by_local;  // of the members that are in that local state, less the holder
  };

  Catalogue(const encoder::Program& source, const Skeleton& classes, SitePairs* tolerated);

  LocalId intern(Local local);
  const Local& operator[](LocalId id) const { return *locals_[index(id)]; }
  Evaluator& evaluator(ClassId of);
  // With just the bindings of that local state.
  Evaluator& evaluator_in(LocalId id);

  // Declines if it overlaps another.
  WordId intern(const Cell& cell);
  const Cell& operator[](WordId id) const { return cells_[index(id)]; }
  const Word& word_in(const State& state, WordId id) const {
    return index(id) < state.words.size() && state.words[index(id)] ? *state.words[index(id)] : initial_[index(id)];
  }

  Token overwriting(WordId word, const Message& message);
  TokenSet overwritings_among(const TokenSet& tokens) const { return tokens - (tokens - all_overwritings_); }
  const AccessTokens& tokens_of(FootprintId footprint);
  Token token_of(FootprintId footprint, LocalId local);
  FootprintId footprint_of(Token own) const { return footprint_of_[index(own)]; }

  std::string where(const Step& step) const;

  const encoder::Program& program;
  const Skeleton& skeleton;
  Footprints footprints{skeleton};
  DataRaces races;

 private:
  Token new_token(FootprintId footprint = kNone<FootprintId>);

  Tables tables_;
  std::vector<std::optional<Evaluator>> evaluators_;
  std::map<Local, LocalId> local_ids_;
  std::vector<const Local*> locals_;
  std::map<Cell, WordId> word_ids_;
  std::deque<Cell> cells_;
  std::deque<Word> initial_;
  std::map<std::tuple<WordId, Value, bool, uint32_t>, Token> overwritings_;
  TokenSet all_overwritings_;
  std::deque<AccessTokens> accesses_;  // by footprint
  std::vector<FootprintId> footprint_of_;
};

}  // namespace gpubmc::protocol
