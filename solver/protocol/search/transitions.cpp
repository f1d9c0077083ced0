#include "solver/protocol/search/transitions.hpp"

#include <algorithm>

namespace gpubmc::protocol {
namespace {

// Copies it only if that changes anything.
template <class Part, class Change>
void update(std::shared_ptr<const Part>& part, Change change) {
  if (part == nullptr) return;
  bool differs = false;
  for_each_set(*part, [&](const TokenSet& set) { differs = differs || change.affects(set); });
  if (!differs) return;
  Part copy = *part;
  for_each_set(copy, change);
  part = std::make_shared<const Part>(std::move(copy));
}

// How a move changes what tokens stand for, to one who has not heard of it.
class Renaming {
 public:
  // An access of the member that moves.
  struct Access {
    Token own{};
    Token before = kNone<Token>;  // none if it is new
    Token after{};
    bool has_company = false;  // `after` stood for the accesses of others already
  };

  bool changes_nothing() const { return accesses.empty() && reused == kNone<Token>; }

  bool affects(const TokenSet& set) const {
    return !set.empty() && (set.has(reused) || std::ranges::any_of(accesses, [&](const Access& access) {
                              return set.has(access.after) != knows_after(set, access, set.has(access.before)) ||
                                     (is_last_to_leave && set.has(access.before));
                            }));
  }
  void operator()(TokenSet& set) const {
    set.set(reused, false);
    for (const Access& access : accesses) rename(set, access, set.has(access.before));
  }
  void for_mover(TokenSet& set) const {
    for (const Access& access : accesses) rename(set, access, true);
  }
  void for_its_write(TokenSet& set) const {
    for (const Access& access : accesses) {
      rename(set, access, set.has(access.own));
      set.set(access.own, false);
    }
  }

  std::vector<Access> accesses;
  Token reused = kNone<Token>;  // of a value that is overwritten once more
  bool is_last_to_leave = false;

 private:
  static bool knows_after(const TokenSet& set, const Access& access, bool knows_mover) {
    return knows_mover && (!access.has_company || set.has(access.after));
  }
  void rename(TokenSet& set, const Access& access, bool knows_mover) const {
    set.set(access.after, knows_after(set, access, knows_mover));
    if (is_last_to_leave) set.set(access.before, false);
  }
};

// Notes the move's accesses as having happened, and gives the mover's group.
Group record(Catalogue& catalogue, State& state, Move& move, Renaming& renaming) {
  const Group& from = *state.groups[move.group];
  Group to{from.of, move.local, 1, from.own, std::move(move.holders)};
  const bool is_alone = catalogue.skeleton[from.of].members == 1;
  for (const FootprintId footprint : move.accesses)
    (is_alone ? state.happened : to.own).set(catalogue.tokens_of(footprint).own);
  renaming.is_last_to_leave = from.count == 1;
  to.own.for_each([&](Token own) {
    const FootprintId footprint = catalogue.footprint_of(own);
    const Token before = from.own.has(own) ? catalogue.token_of(footprint, from.local) : kNone<Token>;
    const Token after = catalogue.token_of(footprint, to.local);
    renaming.accesses.push_back({own, before, after, state.happened.has(after)});
    state.happened.set(after);
    if (renaming.is_last_to_leave) state.happened.set(before, false);
  });
  for_each_set(to, [&](TokenSet& set) { renaming.for_mover(set); });
  if (!move.write) return to;
  for_each_set(move.write->message, [&](TokenSet& set) { renaming.for_its_write(set); });
  if (state.happened.has(move.write->token)) renaming.reused = move.write->token;
  state.happened.set(move.write->token);
  return to;
}

// Says whether the member is alone in its local state.
bool regroup(State& state, uint32_t left, Group to) {
  if (Group from = *state.groups[left]; --from.count == 0) {
    state.groups.erase(state.groups.begin() + left);
  } else {
    state.groups[left] = std::make_shared<const Group>(std::move(from));
  }
  const auto name = [](const auto& group) { return std::pair(group->of, group->local); };
  const auto at = std::ranges::lower_bound(state.groups, name(&to), {}, name);
  if (at == state.groups.end() || name(*at) != name(&to)) {
    state.groups.insert(at, std::make_shared<const Group>(std::move(to)));
    return true;
  }
  const Group& others = **at;
  meet(to.holders, state.happened | to.own, others.holders, state.happened | others.own);
  to.own |= others.own;
  to.count += others.count;
  *at = std::make_shared<const Group>(std::move(to));
  return false;
}

void add_stale(Word& word, Token token, Message message, const TokenSet& happened) {
  const auto at = std::ranges::lower_bound(word.stale, token, {}, &std::pair<Token, Message>::first);
  if (word.stale_tokens.has(token)) {
    // Whoever holds the token knows that both have been overwritten.
    for (const auto set : {&Message::before_latest, &Message::fenced}) message.*set = at->second.*set |= message.*set;
    meet(at->second, happened, message, happened);
  } else {
    word.stale.emplace(at, token, std::move(message));
  }
  word.stale_tokens.set(token);
}

void put_last(Word& word, Message message, LocalId writer) {
  word.writer = message.value.kind == Value::Kind::Own ? writer : kNone<LocalId>;
  message.value = as_shared(message.value);
  word.last = std::move(message);
}

void replace(State& state, WordId id, Word word) {
  state.words.resize(std::max<size_t>(state.words.size(), index(id) + 1));
  state.words[index(id)] = std::make_shared<const Word>(std::move(word));
}

void store(const Catalogue& catalogue, State& state, Move move, LocalId writer) {
  for (const auto& [id, value] : move.stored) {
    Word word;
    put_last(word, {value}, writer);
    replace(state, id, std::move(word));
  }
  if (!move.write) return;
  Write& write = *move.write;
  Word word = catalogue.word_in(state, write.word);
  if (write.is_last) {
    word.last.has_room = write.is_store;
    write.message.fenced = word.last.fenced;
  }
  add_stale(word, write.token, std::move(write.is_last ? word.last : write.message), state.happened);
  if (write.is_last) put_last(word, std::move(write.message), writer);
  replace(state, write.word, std::move(word));
}

}  // namespace

State initial_state(Catalogue& catalogue) {
  State state;
  for (const ProcessClass& process : catalogue.skeleton.classes) {
    const auto id = make_id<ClassId>(state.groups.size());
    const LocalId local = catalogue.intern(Local{id, std::vector<uint32_t>(process.chains.size())});
    state.groups.push_back(std::make_shared<const Group>(Group{id, local, process.members}));
  }
  return state;
}

void make_move(Catalogue& catalogue, State& state, Move move) {
  const LocalId from = state.groups[move.group]->local;
  for (const FencedRead& read : move.fenced_reads) {
    Word word = catalogue.word_in(state, read.word);
    leave_with_values(word, read);
    replace(state, read.word, std::move(word));
  }
  Renaming renaming;
  Group to = record(catalogue, state, move, renaming);
  if (!renaming.changes_nothing()) {
    for (auto& group : state.groups) update(group, renaming);
    for (auto& word : state.words) update(word, renaming);
  }
  const LocalId writer = regroup(state, move.group, std::move(to)) ? move.local : kNone<LocalId>;
  for (auto& word : state.words) {
    if (!catalogue.skeleton.has_differing_constants) break;
    if (word == nullptr || (word->writer != from && word->writer != move.local)) continue;
    Word copy = *word;
    copy.writer = writer;
    word = std::make_shared<const Word>(std::move(copy));
  }
  state.steps_passed += move.steps_passed;
  state.epoch = move.epoch;
  state.is_real = state.is_real && move.is_real;
  store(catalogue, state, std::move(move), writer);
}

Key control_of(const Catalogue& catalogue, const State& state) {
  Key key;
  append(key, state.steps_passed, state.epoch, state.groups.size());
  for (const auto& group : state.groups) append(key, group->local, group->count);
  for (uint32_t at = 0; at < state.words.size(); ++at) {
    const Word* word = state.words[at].get();
    if (word != nullptr && word->last.value != catalogue.word_in(State{}, WordId{at}).last.value)
      append(key, at, word->last.value.kind, word->last.value.bits, word->writer);
  }
  return key;
}

void merge(const Catalogue& catalogue, State& into, const State& other) {
  for (size_t at = 0; at < into.groups.size(); ++at) {
    if (into.groups[at] == other.groups[at]) continue;
    Group group = *into.groups[at];
    const Group& there = *other.groups[at];
    meet(group.holders, into.happened | group.own, there.holders, other.happened | there.own);
    group.own |= there.own;
    into.groups[at] = std::make_shared<const Group>(std::move(group));
  }
  into.words.resize(std::max(into.words.size(), other.words.size()));
  for (uint32_t at = 0; at < into.words.size(); ++at) {
    const Word& here = catalogue.word_in(into, WordId{at});
    const Word& there = catalogue.word_in(other, WordId{at});
    if (&here == &there) continue;
    Word word = here;
    meet(word, into.happened, there, other.happened);
    into.words[at] = std::make_shared<const Word>(std::move(word));
  }
  into.happened |= other.happened;
  into.is_real = into.is_real || other.is_real;
}

}  // namespace gpubmc::protocol
