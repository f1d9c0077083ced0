#include "core/ir/collective_spins.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "core/ir/builder.hpp"
#include "core/ir/device_functions.hpp"
#include "core/ir/spin_loops.hpp"

namespace gpubmc {
namespace {

using Operands = std::vector<Operand>;

constexpr uint64_t kFormOfVote = uint64_t{1} << 32;  // no collective of a program has it

// The operation that gives what the update writes, for those that can leave a value as it is time after time.
std::optional<Op> idempotent_op(const Instruction& update) {
  if (update.update == Update::Exchange) return Op::Move;
  if (update.update == Update::And) return Op::And;
  if (update.update == Update::Or) return Op::Or;
  const bool adds_zero = update.update == Update::Add && !update.written().is_register && update.written().bits == 0;
  return adds_zero ? std::optional(Op::Add) : std::nullopt;
}

bool is_shared(const Instruction& access, const Definitions& defined) {
  if (access.access.state_spaces == StateSpaces::Shared) return true;
  return access.object().is_register && !defined[access.object().bits].empty() &&
         std::ranges::all_of(defined[access.object().bits], [](const Definition& definition) {
           return definition.instruction != nullptr && definition.instruction->op == Op::Shared;
         });
}

bool meets_block(const Instruction& barrier) {
  return barrier.participants == Participants::Block && barrier.is_aligned;
}

bool meets_fixed_lanes(const Instruction& barrier) {
  return barrier.participants == Participants::Warp && !barrier.operands[0].is_register;
}

// A warp's collectives meet from any call, and a lane at another call would miss the vote.
bool meets_only_itself(const Instruction& barrier, const Code& code, const Function& own) {
  if (barrier.is_aligned) return true;
  bool is_alone = true;
  const auto look_at = [&](const Instruction& other) {
    const auto may_agree = [](const Operand& a, const Operand& b) {
      return a.is_register || b.is_register || a.bits == b.bits;
    };
    is_alone &= other.op != Op::Barrier || &other == &barrier || other.participants != Participants::Warp ||
                other.exchange != barrier.exchange ||
                !std::ranges::equal(other.steering(), barrier.steering(), may_agree);
  };
  const auto home = make_id<FunctionId>(&own - code.functions.data());
  for_each_instruction(code, [&](const Instruction& launch) {
    if (launch.op != Op::Launch) return;
    if (launch.operands[0].is_register) return for_each_instruction(code, look_at);
    const FunctionId kernel = code.function_at(launch.operands[0].bits);
    if (kernel == kNone<FunctionId>) return;
    const std::set<FunctionId> functions = reachable_functions(code, {kernel}, IndirectCalls::ReachAll);
    if (!functions.contains(home)) return;
    for (const FunctionId function : functions) for_each_instruction(code[function], look_at);
  });
  return is_alone;
}

// Whether the barrier holds the members of the loop's other barriers, and is fit to be followed by their vote.
bool can_lead(const Instruction& barrier, std::span<const CodeBlock> blocks) {
  const bool is_of_block = meets_block(barrier);
  const auto fits = [&](const Instruction& other) {
    if (other.op == Op::Store) return is_of_block;
    return other.op != Op::Barrier || (other.participants == barrier.participants &&
                                       (is_of_block || other.operands[0].bits == barrier.operands[0].bits));
  };
  return (is_of_block ? barrier.access.spaces == Spaces::All : barrier.exchange != Exchange::None) &&
         std::ranges::all_of(blocks, [&](const CodeBlock& block) { return std::ranges::all_of(block.body, fits); });
}

bool may_repeat(const Instruction& instruction, const Definitions& defined) {
  switch (instruction.op) {
    case Op::Load:
    case Op::Fence: return true;
    case Op::Unknown: return instruction.is_indeterminate;
    case Op::Store: return is_shared(instruction, defined);
    case Op::Update: return idempotent_op(instruction).has_value();
    case Op::CompareExchange: return !instruction.access.weak;
    case Op::Barrier:
      return (meets_block(instruction) || meets_fixed_lanes(instruction)) && instruction.exchange != Exchange::Elect;
    default: return only_yields_value(instruction.op);
  }
}

// The barrier after which the members vote, if the loop can be a collective spin.
InstructionId voting_barrier(const Code& code, const Function& function, LoopId id, const Definitions& defined) {
  const Loop& loop = code[id];
  const auto blocks = std::span(function.blocks).first(index(loop.end)).subspan(index(loop.header));
  bool polls_global = false;
  bool polls = false;
  for (const CodeBlock& block : blocks) {
    for (const Instruction& instruction : block.body) {
      if (!may_repeat(instruction, defined)) return kNone<InstructionId>;
      if (!is_access(instruction.op) || !(is_atomic(instruction.access.order) || instruction.access.is_volatile))
        continue;
      polls = true;
      polls_global |= !is_shared(instruction, defined);
    }
    if (block.loop != id) return kNone<InstructionId>;
  }
  if (!polls) return kNone<InstructionId>;
  const Dominators dominators(function);
  if (has_counter(loop, function, dominators, defined)) return kNone<InstructionId>;
  const auto id_of = [&](const CodeBlock& block) { return make_id<CodeBlockId>(&block - function.blocks.data()); };
  for (const CodeBlock& block : blocks) {
    const auto is_bypassed = [&](const CodeBlock& latch) {
      return std::ranges::count(latch.end.edges, loop.header, &Edge::target) != 0 &&
             !dominators.dominates(id_of(block), id_of(latch));
    };
    for (const Instruction& instruction : block.body) {
      if (instruction.op == Op::Barrier && (polls_global || !meets_block(instruction)) &&
          can_lead(instruction, blocks) && std::ranges::none_of(blocks, is_bypassed) &&
          meets_only_itself(instruction, code, function))
        return instruction.id;
    }
  }
  return kNone<InstructionId>;
}

// The instructions at the start of an iteration that only compute, and assign none of its state.
std::span<const Instruction> prelude_of(const Function& function, const Loop& loop) {
  const std::vector<Instruction>& body = function[loop.header].body;
  return {body.begin(), std::ranges::find_if(body, [&](const Instruction& instruction) {
            return !only_yields_value(instruction.op) ||
                   std::ranges::count(loop.state, instruction.results[0].reg()) != 0;
          })};
}

// The result of the one test in the prelude by which the register, and whatever edges copy it to, is ever looked at.
// Two values of the register are then as good as equal if the test gives the same, provided its other operand is fixed.
std::optional<Operand> only_test_of(Reg reg, const Function& function, const Loop& loop, const Definitions& defined) {
  std::set<Reg> copies{reg};
  const auto is_copy = [&](const Operand& operand) { return operand.is_register && copies.contains(operand.reg()); };
  for (size_t known = 0; std::exchange(known, copies.size()) != copies.size();) {
    for (const CodeBlock& block : function.blocks) {
      for (const Edge& edge : block.end.edges) {
        for (const Edge::Move& move : edge.moves) {
          if (is_copy(move.from)) copies.insert(move.to.reg());
        }
      }
    }
  }
  std::vector<const Instruction*> users;
  for (const CodeBlock& block : function.blocks) {
    if (std::ranges::any_of(block.end.operands, is_copy)) return std::nullopt;
    for (const Instruction& instruction : block.body) {
      if (std::ranges::any_of(instruction.operands, is_copy)) users.push_back(&instruction);
    }
  }
  const std::span<const Instruction> prelude = prelude_of(function, loop);
  if (users.size() != 1 || !is_comparison(users[0]->op) ||
      std::ranges::none_of(prelude, [&](const Instruction& own) { return &own == users[0]; }) ||
      std::ranges::count_if(loop.state, [&](Reg other) { return copies.contains(other); }) != 1)
    return std::nullopt;
  const auto is_reg_or_fixed = [&](const Operand& operand) {
    return !operand.is_register || operand.reg() == reg ||
           (!is_copy(operand) && std::ranges::all_of(defined[operand.bits], [&](const Definition& definition) {
             return !definition.inside(loop) ||
                    (defined[operand.bits].size() == 1 && definition.instruction != nullptr &&
                     definition.instruction->op == Op::Position);
           }));
  };
  const Operand result = users[0]->results[0];
  const bool stands_for_it =
      std::ranges::all_of(users[0]->operands, is_reg_or_fixed) && defined[result.bits].size() == 1;
  return stands_for_it ? std::optional(result) : std::nullopt;
}

// New blocks go to the end of the function, so the extents of its loops stay valid until finish().
class SpinWriter {
 public:
  SpinWriter(Function& function, const Loop& loop)
      : function_(function), loop_(loop), prelude_(std::ssize(prelude_of(function, loop))) {}

  void write(InstructionId barrier, Operands state) {
    state_ = std::move(state);
    const size_t blocks = function_.blocks.size();
    for (uint32_t at = 0; at < blocks; ++at) {
      if (loop_.contains(make_id<CodeBlockId>(at))) {
        for (Instruction& instruction : std::exchange(function_.blocks[at].body, {})) record(std::move(instruction));
        function_.blocks[at].body = std::exchange(body_, {});
        continue;
      }
      for (Edge& edge : function_.blocks[at].end.edges) {
        if (edge.target == loop_.header) edge.moves.insert(edge.moves.end(), {{is_quiet_, i1(false)}, {age_, i32(0)}});
      }
    }
    begin_iteration();
    for (uint32_t at = index(loop_.header); at < index(loop_.end); ++at) {
      const std::vector<Instruction>& body = function_.blocks[at].body;
      const auto found = std::ranges::find_if(body, [&](const Instruction& instruction) {
        return instruction.op == Op::Barrier && instruction.id == barrier;
      });
      if (found != body.end()) return vote_after(at, found - body.begin());
    }
  }

 private:
  // What an access did in this iteration and in the one before: whether it was made, its object, offset and value.
  struct Record {
    Operands now;
    Operands before;
  };

  void assign(Operand to, Op op, Operands from) {
    body_.push_back({.op = op, .operands = std::move(from), .results = {to}, .site = loop_.site});
  }
  Operand compute(Op op, Operand a, Operand b) {
    const Operand result = function_.new_register(result_width(op, a.width));
    assign(result, op, {a, b});
    return result;
  }
  void copy(const Operands& to, const Operands& from) {
    for (size_t at = 0; at < to.size(); ++at) assign(to[at], Op::Move, {from[at]});
  }
  Operands registers_like(Operands operands) {
    for (Operand& operand : operands) operand = function_.new_register(operand.width);
    return operands;
  }
  // Clears the flag unless they are equal.
  void require_equal(Operand flag, const Operands& a, const Operands& b) {
    for (size_t at = 0; at < a.size(); ++at) assign(flag, Op::And, {flag, compute(Op::Eq, a[at], b[at])});
  }

  void record(Instruction instruction) {
    body_.push_back(instruction);
    if (!is_access(instruction.op)) return;
    const bool is_store = instruction.op == Op::Store;
    const Operand value = is_store ? instruction.written() : instruction.results[0];
    if (instruction.op == Op::Update) {
      const Op op = idempotent_op(instruction).value_or(Op::Move);
      require_equal(is_quiet_, {value},
                    {op == Op::Move ? instruction.written() : compute(op, value, instruction.written())});
    } else if (instruction.op == Op::CompareExchange) {
      const Operand fails = compute(Op::Xor, instruction.results[1], i1(true));
      assign(is_quiet_, Op::And, {is_quiet_, compute(Op::Or, fails, compute(Op::Eq, value, instruction.written()))});
    }
    const Operands made{i1(true), instruction.object(), instruction.offset(), value};
    const Record& added = (is_store ? stores_ : reads_).emplace_back(registers_like(made), registers_like(made));
    copy(added.now, made);
    if (!is_store) require_equal(reads_same_, added.now, added.before);
  }

  void begin_iteration() {
    const Operands state_before = registers_like(state_);
    require_equal(is_quiet_, state_, state_before);
    for (const Record& store : stores_) require_equal(is_quiet_, store.now, store.before);
    assign(was_quiet_twice_, Op::And, {was_quiet_, is_quiet_});
    copy({was_quiet_, is_quiet_, reads_same_}, {is_quiet_, i1(true), i1(true)});
    copy(state_before, state_);
    for (const auto* records : {&stores_, &reads_}) {
      for (const Record& access : *records) {
        copy(access.before, access.now);
        for (const Operand& reg : access.now) assign(reg, Op::Move, {Operand::constant(0, reg.width)});
      }
    }
    assign(age_, Op::Add, {age_, i32(1)});
    std::vector<Instruction>& header = function_.blocks[index(loop_.header)].body;
    header.insert(header.begin() + prelude_, body_.begin(), body_.end());
    body_.clear();
  }

  // These make a block of the instructions so far.
  CodeBlockId add_block(Terminator end) {
    function_.blocks.push_back({.body = std::exchange(body_, {}), .end = std::move(end)});
    return make_id<CodeBlockId>(function_.blocks.size() - 1);
  }
  CodeBlockId add_branch(Operand condition, CodeBlockId taken, CodeBlockId otherwise) {
    return add_block({Terminator::Kind::Branch, {condition}, {{taken}, {otherwise}}, loop_.site});
  }
  CodeBlockId add_jump(CodeBlockId target) { return add_block({Terminator::Kind::Jump, {}, {{target}}, loop_.site}); }
  // Of a block, how many members have the flag; of a warp, which.
  Operand poll(Operand flag) {
    const Operand result = function_.new_register(32);
    const bool is_of_block = meets_block(leader_);
    assign(result, Op::ZExt, {flag});
    assign(result, Op::Barrier, {leader_.operands[0], i64(is_of_block ? 0 : kFormOfVote), i64(0), result, i32(0)});
    body_.back().access.spaces = Spaces::None;
    body_.back().participants = leader_.participants;
    body_.back().exchange = is_of_block ? Exchange::Count : Exchange::Ballot;
    body_.back().is_aligned = leader_.is_aligned;
    return result;
  }
  CodeBlockId add_vote(Operand flag, CodeBlockId unanimous, CodeBlockId otherwise) {
    return add_branch(compute(Op::Eq, poll(compute(Op::Xor, flag, i1(true))), i32(0)), unanimous, otherwise);
  }

  // The same stores by two threads may leave another value in memory.
  CodeBlockId add_count_of_writers(CodeBlockId at_most_one, CodeBlockId otherwise) {
    if (stores_.empty()) return at_most_one;
    Operand has_stored = i1(false);
    for (const Record& store : stores_) has_stored = compute(Op::Or, has_stored, store.before[0]);
    return add_branch(compute(Op::Ule, poll(has_stored), i32(1)), at_most_one, otherwise);
  }

  // Goes round for as long as the last iteration's reads of memory that others can write give what they gave.
  CodeBlockId add_wait(CodeBlockId changed) {
    const CodeBlockId latch = add_jump({});
    CodeBlockId next = latch;
    for (const Record& read : reads_) {
      const auto [was_made, object, offset, value] =
          std::tie(read.before[0], read.before[1], read.before[2], read.before[3]);
      const Operand again = function_.new_register(value.width);
      assign(again, Op::Load, {object, offset});
      body_.back().access = {.order = Order::Relaxed, .is_reduction = true, .is_unrestricted = true};
      const CodeBlockId reread = add_branch(compute(Op::Eq, again, value), next, changed);
      const Operand rank = function_.new_register(32);
      assign(rank, Op::RankOf, {object});
      const Operand is_open = meets_block(leader_) ? compute(Op::Eq, rank, i32(0)) : i1(true);
      next = add_branch(compute(Op::And, was_made, is_open), reread, next);
    }
    function_.blocks[index(latch)].end.edges[0].target = next;
    return next;
  }

  void vote_after(uint32_t block, ptrdiff_t barrier) {
    std::vector<Instruction>& body = function_.blocks[block].body;
    leader_ = body[barrier];
    body_.assign(body.begin() + barrier + 1, body.end());
    body.resize(barrier + 1);
    const CodeBlockId rest = add_block(function_.blocks[block].end);
    const CodeBlockId cut = add_block({.kind = Terminator::Kind::Assume, .site = loop_.site});
    const CodeBlockId stopped = add_vote(reads_same_, add_wait(cut), cut);
    CodeBlockId next = add_vote(was_quiet_twice_, add_count_of_writers(stopped, rest), rest);
    // The first iteration has none before it, so no vote before the fourth can be unanimous. But only the members of an
    // aligned barrier are sure to be in the same iteration.
    if (leader_.is_aligned) next = add_branch(compute(Op::Ult, age_, i32(4)), rest, next);
    function_.blocks[block].end = {Terminator::Kind::Jump, {}, {{next}}, loop_.site};
  }

  Function& function_;
  const Loop& loop_;
  ptrdiff_t prelude_;
  Operands state_;
  Instruction leader_;  // the barrier that the votes follow
  std::vector<Instruction> body_;
  std::vector<Record> stores_;
  std::vector<Record> reads_;
  const Operand age_ = function_.new_register(32);
  const Operand is_quiet_ = function_.new_register(1);
  const Operand was_quiet_ = function_.new_register(1);
  const Operand was_quiet_twice_ = function_.new_register(1);
  const Operand reads_same_ = function_.new_register(1);
};

Operand with_width(Reg reg, const Definitions& defined) {
  const Definition& definition = defined[index(reg)].front();
  if (definition.instruction == nullptr) return Operand::of(reg, definition.moved.width);
  return *std::ranges::find(definition.instruction->results, reg, &Operand::reg);
}

}  // namespace

void bound_collective_spins(Code& code) {
  for (const Function& function : code.functions) {
    for (const CodeBlock& block : function.blocks) {
      if (std::ranges::count(block.body, Op::InBlock, &Instruction::op) != 0) return;
    }
  }
  bool has_changed = false;
  for (Function& function : code.functions) {
    std::vector<std::tuple<LoopId, InstructionId, Operands>> spins;
    const Definitions defined = definitions(function);
    for (size_t at = 0; at < function.blocks.size(); ++at) {
      const LoopId loop = function.blocks[at].loop;
      if (loop == kNone<LoopId> || index(code[loop].header) != at) continue;
      const InstructionId barrier = voting_barrier(code, function, loop, defined);
      if (barrier == kNone<InstructionId>) continue;
      Operands state;
      for (const Reg reg : code[loop].state)
        state.push_back(only_test_of(reg, function, code[loop], defined).value_or(with_width(reg, defined)));
      spins.emplace_back(loop, barrier, std::move(state));
    }
    for (auto& [loop, barrier, state] : spins) SpinWriter(function, code[loop]).write(barrier, std::move(state));
    has_changed |= !spins.empty();
  }
  if (has_changed) finish(code);
}

}  // namespace gpubmc
