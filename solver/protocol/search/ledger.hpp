// What one process comes to know in the course of a move, and whether its accesses can race.
#pragma once

#include "solver/protocol/search/catalogue.hpp"

namespace gpubmc::protocol {

class Ledger {
 public:
  Ledger(Catalogue& catalogue, const State& state, const Group& group, const MemoryModel& model, bool orders_fences)
      : holders(group.holders),
        catalogue_(&catalogue),
        state_(&state),
        group_(&group),
        model_(&model),
        orders_fences_(orders_fences) {}

  // A step begins with nothing, learns from each that it waits for, and then acts.
  void begin(const Step& step);
  void learn_from(StepId source);
  void learn_from_all(const Group& other, StepId source);
  void settle();
  // `local` has passed it.
  void end(StepId id, const Local& local);

  // Declines if it may race.
  void access(FootprintId footprint);
  void fence();
  void read(const Message& message, Order order);
  // What a write passes on, which continues the release sequence of `source` if there is one.
  Knowledge publish(WordId word, const Message* source, std::optional<FootprintId> footprint);
  // It has put its write after these.
  void learn_overwritten(const TokenSet& tokens) { current_[Knowledge::Known] |= tokens; }
  // The token now stands for something new.
  void forget(Token token);
  // What others know, with the tokens by which this member knows its own accesses.
  TokenSet imported(TokenSet tokens) const;
  // At the same point, after the same accesses.
  bool knows_no_more_than(const Ledger& other) const;
  const TokenSet& known() const { return current_[Knowledge::Known]; }
  // For a FencedRead.
  TokenSet fenced() const { return orders_fences_ ? current_[Knowledge::Fenced] : TokenSet(); }

  Holders holders;
  std::vector<FootprintId> accesses;

 private:
  const ProcessClass& process() const { return catalogue_->skeleton[group_->of]; }
  Holder fences_at(Scope level) const { return {step_->thread, static_cast<uint8_t>(level)}; }
  bool has_made(FootprintId footprint) const;
  bool may_race(FootprintId earlier, const Conflict& conflict) const;

  Catalogue* catalogue_;
  const State* state_;
  const Group* group_;
  const MemoryModel* model_;
  bool orders_fences_;
  const Step* step_ = nullptr;
  Knowledge current_;
};

}  // namespace gpubmc::protocol
