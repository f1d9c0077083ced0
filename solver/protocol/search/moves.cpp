#include "solver/protocol/search/moves.hpp"

#include <algorithm>

#include "core/support/invariant.hpp"
#include "solver/protocol/search/ledger.hpp"

namespace gpubmc::protocol {
namespace {

using Status = Evaluator::Result::Status;

constexpr uint64_t kWorkPerPoll = 4096;

std::string_view finding_at(Ending ending) {
  switch (ending) {
    case Ending::Assertion: return "this assertion may fail";
    case Ending::Fault: return "this access may be invalid";
    case Ending::AtBarrier:
    case Ending::Mismatch: return "this barrier may diverge";
    case Ending::Joining: return "this join may wait for ever";
    default: return "what follows is not modelled";
  }
}

}  // namespace

// One way through a move. Where there are several, it goes on as copies of itself.
class Mover::Run {
 public:
  using Visited = std::map<Local, std::vector<std::shared_ptr<const Run>>>;

  Run(Mover& mover, const State& state, Runner runner, Expansion& expansion, Visited& visited)
      : mover_(mover),
        state_(state),
        runner_(runner),
        expansion_(expansion),
        visited_(visited),
        values_(catalogue_.evaluator_in(group_.local)),
        local_{group_.of, catalogue_[group_.local].positions, {}, catalogue_[group_.local].cells},
        ledger_(catalogue_, state, group_, mover.context_.options.rules(), mover.detail_ == Detail::FenceOrder) {}

  void go_on() {
    while (!is_at_end(runner_.chain) && !has_signalled_) {
      StepId id = next_of(runner_.chain);
      for (Needs needs = needs_of(id); !needs.is_met(); needs = needs_of(id = needs.step)) {
        if (needs.open != kNone<ExprId> && has_forked_enough()) return finish();
        if (needs.open != kNone<ExprId>) return try_each_value(needs.open, [](Run& copy) { copy.go_on(); });
        if (needs.other != kNone<ClassId>) return await(needs.other, needs.step);
      }
      if (process_[id].begins_poll && may_hold(process_[id].guard) && has_forked_enough()) break;
      if (!pass(id)) return;
    }
    finish();
  }

 private:
  // What must come before a step can be passed: a value for an expression, or a step, perhaps of another class.
  struct Needs {
    ExprId open = kNone<ExprId>;
    StepId step = kNone<StepId>;
    ClassId other = kNone<ClassId>;

    bool is_met() const { return open == kNone<ExprId> && step == kNone<StepId>; }
  };

  // Runs that differ only in what they have read meet again in the state after the move.
  bool has_forked_enough() const {
    return steps_passed_ != 0 && forks_ > mover_.context_.options.thresholds.forks_per_move;
  }
  bool is_at_end(uint32_t chain) const { return local_.positions[chain] == process_.chains[chain].size(); }
  StepId next_of(uint32_t chain) const { return process_.chains[chain][local_.positions[chain]]; }
  bool may_hold(ExprId condition) { return condition == kNone<ExprId> || !values_(condition).is(0); }

  auto groups_of(ClassId of) const {
    return std::ranges::equal_range(state_.groups, of, {}, [](const auto& group) { return group->of; });
  }

  Needs needs_of(ExprId expr, bool may_stay_open = false) {
    if (expr == kNone<ExprId>) return {};
    const Evaluator::Result result = values_(expr);
    if (result.status != Status::Pending) return {.open = may_stay_open ? kNone<ExprId> : result.cause};
    const Step& read = process_[StepId{process_[result.cause].payload}];
    invariant(!local_.has_passed(read), "a value that is needed has been kept");
    return {.step = next_of(read.chain)};
  }

  Needs needs_of(StepId id) {
    const Step& step = process_[id];
    for (const Wait& wait : step.waits) {
      if (const Needs needs = needs_of(wait.guard); !needs.is_met()) return needs;
      if (!may_hold(wait.guard)) continue;
      if (wait.of == kNone<ClassId>) {
        if (!local_.has_passed(process_[wait.source])) return {.step = next_of(process_[wait.source].chain)};
        continue;
      }
      const Step& source = catalogue_.skeleton[wait.of][wait.source];
      const auto has_passed = [&](const auto& group) { return catalogue_[group->local].has_passed(source); };
      if (write_ || !std::ranges::all_of(groups_of(wait.of), has_passed))
        return {.step = wait.source, .other = wait.of};
    }
    // An access to data that may be made is taken to be.
    const bool is_data = step.role.role == Role::Data;
    if (const Needs needs = needs_of(step.guard, is_data); !needs.is_met() || !may_hold(step.guard)) return needs;
    for (const ExprId offset : step.offsets) {
      if (const Needs needs = needs_of(offset, is_data); !needs.is_met()) return needs;
    }
    return {};
  }

  void await(ClassId of, StepId source) {
    const Step& step = catalogue_.skeleton[of][source];
    for (const auto& group : groups_of(of)) {
      if (!catalogue_[group->local].has_passed(step))
        expansion_.awaited.insert({static_cast<uint32_t>(&group - state_.groups.data()), step.chain});
    }
    expansion_.can_wait = true;
  }

  // Runs `then` on a copy.
  template <class Then>
  void fork(Then then) {
    const size_t mark = values_.mark();
    Run copy = *this;
    then(copy);
    values_.undo_to(mark);
  }

  template <class Then>
  void try_each_value(ExprId open, Then then) {
    const Expr& expr = process_[open];
    is_futile_ = nullptr;
    for (uint32_t choice = 0; choice < expr.choices; ++choice) {
      fork([&](Run& copy) {
        values_.bind(open, Value::of((expr.least + choice) & mask_of(expr.width)));
        ++copy.forks_;
        copy.is_real_ = false;
        then(copy);
      });
    }
  }

  void enter(const Step& step) {
    if (++mover_.work % kWorkPerPoll == 0) mover_.context_.budget.check();
    ledger_.begin(step);
    for (const Wait& wait : step.waits) {
      if (!wait.orders || !may_hold(wait.guard)) continue;
      if (wait.of == kNone<ClassId>) {
        ledger_.learn_from(wait.source);
        continue;
      }
      for (const auto& group : groups_of(wait.of)) ledger_.learn_from_all(*group, wait.source);
    }
    ledger_.settle();
  }

  void leave(StepId id) {
    ++local_.positions[process_[id].chain];
    ++steps_passed_;
    has_signalled_ |= process_[id].is_awaited && process_[id].chain == runner_.chain;
    ledger_.end(id, local_);
  }

  // Its needs are met. False if this run has ended, or has gone on as copies.
  bool pass(StepId id) {
    const Step& step = process_[id];
    const bool is_made = may_hold(step.guard);
    if (is_made && step.role.role == Role::Stop) {
      stop(step);
      return false;
    }
    enter(step);
    if (!is_made) {
      if (step.loaded != kNone<ExprId>) values_.bind(step.loaded, Value::of(0));
    } else if (step.role.role == Role::Fence) {
      ledger_.fence();
    } else if (step.role.role != Role::None) {
      footprint_ = step.role.can_race ? std::optional(touch(id)) : std::nullopt;
      if (step.role.role == Role::Word && !step.is_private) {
        access_word(id);
        return false;
      }
      if (step.is_private) access_cell(step);
    }
    leave(id);
    return true;
  }

  FootprintId touch(StepId id) {
    std::vector<uint64_t> offsets;
    for (const ExprId offset : process_[id].offsets) {
      const Evaluator::Result result = values_(offset);
      if (!result.is_ready() || !result.value.is_known()) {
        offsets.clear();
        break;
      }
      offsets.push_back(result.value.bits);
    }
    const FootprintId footprint = catalogue_.footprints.intern(group_.of, id, offsets);
    ledger_.access(footprint);
    is_futile_ = nullptr;
    return footprint;
  }

  std::optional<Cell> cell_of(const Step& step) {
    const Value offset =
        step.offsets.empty() ? Value::of(step.node->extent.offset.addend) : values_(step.offsets[0]).value;
    if (!offset.is_known()) return std::nullopt;
    return Cell{step.node->object, static_cast<int64_t>(offset.bits), step.node->extent.size, step.role.field};
  }

  Value stored_by(const Step& step) {
    if (step.stored == kNone<ExprId>) return {};
    const Evaluator::Result result = values_(step.stored);
    if (!result.is_ready()) return {};
    return result.value.kind == Value::Kind::Own ? result.value : as_shared(result.value);
  }

  // Unless two threads race, which is checked, the order in which the chains get here makes no difference.
  void access_cell(const Step& step) {
    const std::optional<Cell> cell = cell_of(step);
    if (step.loaded != kNone<ExprId>) {
      const auto found = cell ? local_.cells.find(*cell) : local_.cells.end();
      values_.bind(step.loaded, found != local_.cells.end() ? found->second : Value{});
    }
    if (step.writes == kNone<ExprId>) return;
    std::erase_if(local_.cells, [&](const auto& entry) {
      const Cell& other = entry.first;
      return other.object == step.node->object &&
             (!cell || (other.offset < cell->offset + cell->size && cell->offset < other.offset + other.size));
    });
    if (const Value value = stored_by(step); cell && value != Value{} && !step.node->reads())
      local_.cells[*cell] = value;
  }

  void stop(const Step& step) {
    const encoder::Stop& stop = *step.role.stop;
    if (stop.ending == Ending::Bound) throw BoundReached{stop.bound};
    if (stop.ending != Ending::Spinning && stop.ending != Ending::Assume)
      throw Declined(catalogue_.where(step) + ": " + std::string(finding_at(stop.ending)));
    note_stopped();
    if (stop.ending == Ending::Assume) {
      expansion_.is_cut = true;
      return;
    }
    const auto is_of_iteration = [&](StepId read) {
      return read >= step.iteration && process_[read].thread == step.thread;
    };
    if (values_(step.by_chance).is(1) || std::ranges::any_of(stale_reads_, is_of_iteration)) {
      if (is_futile_ != nullptr) *is_futile_ = values_(step.by_chance).is(1) || is_of_iteration(last_stale_read_);
      return;
    }
    expansion_.spins_at = &step;
    // It may spin only because another chain tells it to, which need not spin for ever itself.
    for (uint32_t chain = 0; chain < process_.chains.size(); ++chain) {
      if (!is_at_end(chain) && &process_[step.iteration] == &step) expansion_.awaited.insert({runner_.group, chain});
    }
  }

  uint32_t epoch() const {
    const auto writes_data = [&](FootprintId id) {
      return std::ranges::any_of(catalogue_.footprints[id].step->touches,
                                 [](const Touch& touch) { return touch.writes && !touch.is_strong; });
    };
    return state_.epoch +
           (mover_.detail_ == Detail::Epochs && std::ranges::any_of(ledger_.accesses, writes_data) ? 1 : 0);
  }

  void note_stopped() {
    if (!ledger_.accesses.empty()) expansion_.stopped.insert(ledger_.accesses);
  }

  void access_word(StepId id) {
    const Step& step = process_[id];
    const std::optional<Cell> cell = cell_of(step);
    if (!cell) throw Declined(catalogue_.where(step) + ": the address of this word is not known");
    const WordId word_id = catalogue_.intern(*cell);
    const auto own = stored_.find(word_id);
    const Word rewritten{.last = {.value = own != stored_.end() ? own->second : Value{}}};
    const Word& word = own != stored_.end() ? rewritten : catalogue_.word_in(state_, word_id);
    if (std::exchange(may_have_twin_, false) && is_covered()) return;
    const bool is_first = !std::exchange(has_read_, true) && is_real_;
    is_futile_ = nullptr;
    // A plain access that could meet another's write would race with it.
    if (!step.node->is_atomic()) return take(id, word_id, word.last, true);
    expansion_.words.insert(word_id);
    TokenSet readable = word.stale_tokens - ledger_.known();
    const bool has_many = word.stale.size() > 2;
    TokenSet* futile = nullptr;
    if (step.node->reads() && (is_first || has_many))
      futile = &mover_.futile_[{is_first ? group_.local : catalogue_.intern(needed_local()), runner_.chain, id}];
    if (futile != nullptr && !futile->empty()) {
      readable = readable - *futile;
      note_stopped();
    }
    readable.for_each([&](Token token) {
      const Message& message =
          std::ranges::lower_bound(word.stale, token, {}, &std::pair<Token, Message>::first)->second;
      if (!step.node->reads() && !message.has_room) return;
      bool is_futile = false;
      fork([&](Run& copy) {
        copy.is_futile_ = &is_futile;
        copy.last_stale_read_ = id;
        copy.is_real_ = false;
        copy.stale_reads_.insert(std::ranges::upper_bound(copy.stale_reads_, id), id);
        ++copy.forks_;
        copy.may_have_twin_ = has_many;
        copy.note_read(step, word_id, token);
        copy.take(id, word_id, message, false);
      });
      if (is_futile && futile != nullptr) futile->set(token);
    });
    if (own == stored_.end()) note_read(step, word_id, kNone<Token>);
    take(id, word_id, word.last, true);
  }

  // A failed compare-exchange is rarely what fences are there for, and leaving it out lets its runs be merged.
  void note_read(const Step& step, WordId word, Token value) {
    if (step.writes == kNone<ExprId> && !ledger_.fenced().empty())
      fenced_reads_.push_back({word, value, ledger_.fenced()});
  }

  Value as_read(const Message& message, LocalId writer, ExprId reader) const {
    Value value = message.value;
    if (!value.is_table() || value.kind == Value::Kind::Own) return value;
    if (writer == group_.local) return {.kind = Value::Kind::Own, .bits = value.bits};
    value.kind = writer != kNone<LocalId> ? Value::Kind::Another : Value::Kind::Anyones;
    value.origin = reader;
    return value;
  }

  // The access comes straight after this message in `co`.
  void take(StepId id, WordId word, const Message& message, bool is_last) {
    const Step& step = process_[id];
    if (step.loaded != kNone<ExprId>)
      values_.bind(step.loaded, as_read(message,
                                        is_last && !stored_.contains(word) ? catalogue_.word_in(state_, word).writer
                                                                           : kNone<LocalId>,
                                        step.loaded));
    act(id, word, message, is_last);
  }

  void act(StepId id, WordId word, const Message& message, bool is_last) {
    const Step& step = process_[id];
    const bool writes = step.writes != kNone<ExprId> && may_hold(step.writes);
    for (const ExprId expr : {step.writes, step.rewrites, step.stored}) {
      if (expr == kNone<ExprId> || !writes) continue;
      const Evaluator::Result result = values_(expr);
      invariant(result.status != Status::Pending, "what a step writes rests on earlier reads");
      if (!result.is_ready())
        return try_each_value(result.cause, [&](Run& copy) { copy.act(id, word, message, is_last); });
    }
    const bool changes = writes && (step.rewrites == kNone<ExprId> || values_(step.rewrites).is(0));
    if (changes && !step.node->is_atomic()) {
      stored_[word] = stored_by(step);
      leave(id);
      return go_on();
    }
    if (changes && !is_last && !message.has_room) return;
    if (changes && step.chain != runner_.chain) {
      expansion_.awaited.insert({runner_.group, step.chain});
      expansion_.can_wait = true;
      return;
    }
    if (step.node->reads()) {
      const AccessMode& mode = step.node->instruction->access;
      const bool has_failed = step.node->instruction->op == Op::CompareExchange && !writes;
      ledger_.read(message, has_failed ? mode.failure_order : mode.order);
    }
    if (changes) write(step, word, message, is_last);
    leave(id);
    changes ? finish() : go_on();
  }

  void write(const Step& step, WordId word, const Message& before, bool is_last) {
    Write& made = write_.emplace(Write{.is_last = is_last,
                                       .word = word,
                                       .message = {.value = stored_by(step), .epoch = epoch()},
                                       .is_store = !step.node->reads()});
    Message& message = made.message;
    if (step.role.field != UINT64_MAX && (!message.value.is_known() || (message.value.bits & ~step.role.field) != 0))
      throw Declined(catalogue_.where(step) + ": this may carry from one field of its word into the next");
    if (message.value.is_known()) message.value.bits &= step.role.kept_bits;
    Message source = before;
    if (is_last) {
      made.token = catalogue_.overwriting(word, {as_shared(before.value), made.is_store, before.epoch});
    } else {
      message.has_room = true;
      message.value = as_shared(message.value);
      made.token = catalogue_.overwriting(word, message);
    }
    ledger_.forget(made.token);
    for_each_set(source, [&](TokenSet& set) { set.set(made.token, false); });
    message.overwritten = ledger_.imported(source.overwritten);
    message.overwritten.set(made.token, is_last);
    if (mover_.detail_ == Detail::FenceOrder) message.before_latest = message.overwritten;
    ledger_.learn_overwritten(message.overwritten);
    message.passes = ledger_.publish(word, made.is_store ? nullptr : &source, footprint_);
  }

  // Passes the steps that can go only one way, so that processes which will do the same are in one local state.
  void run_ahead() {
    for (bool has_passed = true; std::exchange(has_passed, false);) {
      for (uint32_t chain = 0; chain < process_.chains.size(); ++chain) {
        while (!is_at_end(chain) && needs_of(next_of(chain)).is_met()) {
          const Step& step = process_[next_of(chain)];
          const bool is_quiet = step.role.role != Role::Stop && (step.role.role != Role::Word || step.is_private);
          // The later a fence is passed, the more it finds.
          const bool collects = step.role.orders_fences && mover_.detail_ == Detail::FenceOrder;
          if ((!is_quiet || collects) && may_hold(step.guard)) break;
          has_passed = pass(next_of(chain));
        }
      }
    }
  }

  // Whether an earlier run has come to the same point, knowing no more.
  bool is_covered() {
    std::vector<std::shared_ptr<const Run>>& earlier = visited_[needed_local()];
    const auto covers = [&](const std::shared_ptr<const Run>& run) {
      return run->stored_ == stored_ && run->fenced_reads_ == fenced_reads_ &&
             std::ranges::includes(stale_reads_, run->stale_reads_) && run->ledger_.knows_no_more_than(ledger_);
    };
    if (std::ranges::any_of(earlier, covers)) return true;
    earlier.push_back(std::make_shared<const Run>(*this));
    return false;
  }

  // Without the values that no later step needs.
  Local needed_local() {
    Local local = local_;
    std::set<ObjectId> read_later;
    const auto keep = [&](ExprId expr) { values_.collect(expr); };
    for (uint32_t chain = 0; chain < process_.chains.size(); ++chain) {
      for (const StepId id : std::span(process_.chains[chain]).subspan(local_.positions[chain])) {
        const Step& step = process_[id];
        for (const Wait& wait : step.waits) keep(wait.guard);
        keep(step.guard);
        if (!may_hold(step.guard)) continue;
        for (const ExprId expr : step.offsets) keep(expr);
        for (const ExprId expr : {step.writes, step.stored, step.rewrites, step.by_chance}) keep(expr);
        if (step.is_private && step.loaded != kNone<ExprId>) read_later.insert(step.node->object);
      }
    }
    local.bindings = values_.collected();
    std::erase_if(local.cells, [&](const auto& entry) { return !read_later.contains(entry.first.object); });
    return local;
  }

  // Two moves that only read, and after which the process needs to know nothing, lead to one state.
  bool absorb(Move& move, LocalId local) {
    const bool is_same = move.local == local && !move.write && move.holders.empty() && ledger_.holders.empty() &&
                         move.accesses == ledger_.accesses && move.stored == stored_;
    if (!is_same) return false;
    move.is_real |= is_real_;
    if (move.fenced_reads != fenced_reads_) move.fenced_reads.clear();
    return true;
  }

  void finish() {
    run_ahead();
    const uint32_t next_epoch = epoch();
    const LocalId local = catalogue_.intern(needed_local());
    if (!write_ && !expansion_.moves.empty() && absorb(expansion_.moves.back(), local)) return;
    expansion_.moves.push_back({runner_.group, local, std::move(ledger_.holders), std::move(ledger_.accesses),
                                std::move(stored_), std::move(write_), std::move(fenced_reads_), steps_passed_,
                                next_epoch, is_real_});
  }

  Mover& mover_;
  Catalogue& catalogue_ = mover_.catalogue_;
  const State& state_;
  Runner runner_;
  Expansion& expansion_;
  Visited& visited_;
  const Group& group_ = *state_.groups[runner_.group];
  const ProcessClass& process_ = catalogue_.skeleton[group_.of];
  Evaluator& values_;

  Local local_;
  Ledger ledger_;
  std::optional<FootprintId> footprint_;  // of the current step
  std::map<WordId, Value> stored_;
  std::optional<Write> write_;
  std::vector<FencedRead> fenced_reads_;
  std::vector<StepId> stale_reads_;  // sorted
  bool* is_futile_ = nullptr;        // to be set if it spins with no further read, choice or access
  StepId last_stale_read_{};
  uint32_t steps_passed_ = 0;
  uint32_t forks_ = 0;
  bool has_read_ = false;
  bool has_signalled_ = false;
  bool may_have_twin_ = false;  // its last read had many stale values to choose from
  bool is_real_ = true;
};

Expansion Mover::expand(const State& state, Runner runner) {
  Expansion expansion;
  Run::Visited visited;
  Run(*this, state, runner, expansion, visited).go_on();
  return expansion;
}

}  // namespace gpubmc::protocol
