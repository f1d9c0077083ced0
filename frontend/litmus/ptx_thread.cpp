// Writes the Code of one column of a test in the PTX dialect. It takes the short forms of litmus tests (`ld r0, 1`,
// `beq r0, 0, LC00`) as well as PTX's own (`mov.s32 %r0, 1`, `setp`, `@p bra`, `[x]`).
#include <algorithm>
#include <set>

#include "frontend/litmus/ptx_mnemonic.hpp"
#include "frontend/litmus/thread_writer.hpp"

namespace gpubmc::litmus {
namespace {

using ptx_opcode::Family;
using ptx_opcode::Type;

// An operation on two registers.
struct Operation {
  Op op = Op::Eq;
  // What `op` becomes on a `.u` or `.b` type. An operation that has this reads its operands as its type says. Those
  // without give the same low bits whatever the type, and do not wrap.
  std::optional<Op> if_unsigned;
  bool swaps = false;
};

const std::map<std::string_view, Operation>& comparisons() {
  static const std::map<std::string_view, Operation> table{
      {"eq", {Op::Eq, Op::Eq}},   {"ne", {Op::Ne, Op::Ne}},         {"lt", {Op::Slt, Op::Ult}},
      {"le", {Op::Sle, Op::Ule}}, {"gt", {Op::Slt, Op::Ult, true}}, {"ge", {Op::Sle, Op::Ule, true}}};
  return table;
}

const std::map<std::string_view, Operation>& arithmetic() {
  static const std::map<std::string_view, Operation> table{{"add", {Op::Add}},
                                                           {"sub", {Op::Sub}},
                                                           {"mul", {Op::Mul}},
                                                           {"div", {Op::SDiv, Op::UDiv}},
                                                           {"rem", {Op::SRem, Op::URem}},
                                                           {"and", {Op::And}},
                                                           {"or", {Op::Or}},
                                                           {"xor", {Op::Xor}},
                                                           {"shl", {Op::Shl}},
                                                           {"shr", {Op::AShr, Op::LShr}}};
  return table;
}

bool looks_like_register(std::string_view name) {
  return name.starts_with('%') ||
         (name.size() > 1 && name[0] == 'r' && name.find_first_not_of("0123456789", 1) == std::string_view::npos);
}

bool ends_cell(const Tokens& tokens) { return tokens.is("|") || tokens.is(";"); }

// `bar.cta.sync INSTANCE[, NUMBER[, COUNT]]`, as far as it can be told without running the thread.
struct BarrierUse {
  int64_t instance = 0;
  std::optional<int64_t> number;
  uint64_t thread = 0;
  bool is_simple = true;  // it gives no count, and its thread has no label and no other use of the instance
};

// Passes the labels and the guard of a cell.
void skip_to_opcode(Tokens& tokens) {
  while (tokens.is(":", 1) && tokens.peek().kind == Token::Kind::Word) tokens.seek(tokens.position() + 2);
  if (!tokens.accept("@")) return;
  tokens.accept("!");
  tokens.word("a predicate");
}

// The barriers in a thread's text, in order. A barrier's number is known if it is a constant, or a register that the
// thread names in no other instruction, since that keeps its initial value.
std::vector<BarrierUse> barriers_of(Tokens& tokens, const Thread& thread) {
  std::set<std::string_view> named_elsewhere;
  std::vector<size_t> operands;
  bool has_label = false;
  for (const size_t cell : thread.cells) {
    tokens.seek(cell);
    has_label |= tokens.is(":", 1);
    skip_to_opcode(tokens);
    if (tokens.is("bar") || tokens.is("barrier")) {
      read_mnemonic(tokens);
      operands.push_back(tokens.position());
    } else {
      while (!ends_cell(tokens)) named_elsewhere.insert(tokens.next().text);
    }
  }
  std::vector<BarrierUse> uses;
  for (const size_t position : operands) {
    tokens.seek(position);
    BarrierUse& use = uses.emplace_back(BarrierUse{tokens.integer(), 0, thread.number});
    if (!tokens.accept(",")) continue;
    const auto initial = thread.initial.find(tokens.peek().text);
    if (tokens.at_integer()) {
      use.number = tokens.integer();
    } else if (named_elsewhere.contains(tokens.peek().text)) {
      use.number = std::nullopt;
    } else if (initial != thread.initial.end()) {
      use.number = initial->second.bits;
    }
    while (!ends_cell(tokens)) use.is_simple &= tokens.next().text != ",";
  }
  for (BarrierUse& use : uses)
    use.is_simple &= !has_label && std::ranges::count(uses, use.instance, &BarrierUse::instance) == 1;
  return uses;
}

class PtxThread {
 public:
  explicit PtxThread(ThreadWriter& writer) : writer_(writer), tokens_(writer.tokens), builder_(writer.builder) {}

  void write() {
    for (const auto& [number, other] : writer_.outline.threads) {
      if (!other.shares_block(writer_.thread)) continue;
      block_barriers_.push_back(barriers_of(tokens_, other));
      if (&other == &writer_.thread) own_barriers_ = block_barriers_.back();
    }
    if (needs_dispatch_) open_dispatcher();
    for (const size_t cell : writer_.thread.cells) {
      tokens_.seek(cell);
      while (tokens_.is(":", 1) && tokens_.peek().kind == Token::Kind::Word) define_label();
      if (!ends_cell(tokens_)) guarded_instruction();
      if (!ends_cell(tokens_)) tokens_.expected("the end of the instruction");
    }
    for (const auto& [name, label] : labels_) {
      if (label.is_defined) continue;
      tokens_.fail(label.first_use, std::string(writer_.thread.title.text) + " has no label " + backquoted(name));
    }
    if (needs_dispatch_) close_dispatcher();
  }

 private:
  struct Label {
    CodeBlockId block{};
    Token first_use;
    bool is_defined = false;
  };

  Label& label() {
    const Token& name = tokens_.word("a label");
    const auto [entry, is_new] = labels_.try_emplace(name.text);
    if (is_new) entry->second = {builder_.new_block(), name};
    return entry->second;
  }

  // Code allows no loop that can be entered in the middle. So a thread with one becomes a single loop, whose header
  // (the dispatcher) sends each backward jump to its label.
  void open_dispatcher() {
    resume_at_ = writer_.temporary();
    dispatcher_ = builder_.new_block();
    first_block_ = builder_.new_block();
    builder_.jump(dispatcher_);
    builder_.continue_in(first_block_);
  }

  void close_dispatcher() {
    const CodeBlockId end = builder_.new_block();
    builder_.jump(end);
    builder_.continue_in(dispatcher_);
    for (const auto& [name, label] : labels_) {
      builder_.if_then(builder_.compute(Op::Eq, resume_at_, i64(index(label.block))),
                       [this, target = label.block] { builder_.jump(target); });
    }
    builder_.jump(first_block_);
    builder_.continue_in(end);
  }

  void jump() {
    const Label& target = label();
    if (!needs_dispatch_ || !target.is_defined) return builder_.jump(target.block);
    builder_.assign(resume_at_, i64(index(target.block)));
    builder_.jump(dispatcher_);
  }

  void define_label() {
    const Token& name = tokens_.peek();
    Label& defined = label();
    tokens_.next();
    if (defined.is_defined) tokens_.fail(name, "this thread already has a label " + backquoted(name.text));
    defined.is_defined = true;
    writer_.at(name);
    builder_.jump(defined.block);
    builder_.continue_in(defined.block);
  }

  bool at_register() const {
    return writer_.find(tokens_.peek().text) != nullptr || looks_like_register(tokens_.peek().text);
  }

  Operand destination() {
    const Operand target = writer_.declare(tokens_.word("a register").text).operand;
    tokens_.expect(",");
    return target;
  }

  Operand value() {
    if (tokens_.at_integer()) return i64(tokens_.integer());
    if (at_register()) return writer_.declare(tokens_.next().text).operand;
    if (!writer_.outline.has_location(tokens_.peek().text)) tokens_.expected("a number or a register");
    return builder_.address(writer_.outline.use_location(tokens_.next().text));
  }

  Operand next_value() {
    tokens_.expect(",");
    return value();
  }

  Builder::Pointer address() {
    const bool is_bracketed = tokens_.accept("[");
    const Builder::Pointer place =
        at_register() ? builder_.pointer(value()) : writer_.outline.use_location(tokens_.word("a location").text);
    if (is_bracketed) tokens_.expect("]");
    return place;
  }

  // The low bits that the type names, extended by its signedness. Every register has 64 bits, and without a type all
  // of them count.
  Operand as_type(Operand operand, const std::optional<Type>& type) {
    return type ? builder_.resize(builder_.resize(operand, type->width), kValueWidth, type->is_signed()) : operand;
  }

  // Of the two operands at the cursor.
  Operand compute(const Operation& how, std::optional<Type> type) {
    if (!how.if_unsigned) type.reset();
    const Operand a = as_type(value(), type);
    // The amount of a shift does not have the instruction's type.
    const Operand b = as_type(next_value(), how.op == Op::AShr ? std::nullopt : type);
    return builder_.compute(type && !type->is_signed() ? *how.if_unsigned : how.op, how.swaps ? b : a,
                            how.swaps ? a : b);
  }

  [[noreturn]] void fail(const Mnemonic& mnemonic, const std::string& complaint) const {
    tokens_.fail(mnemonic.name, mnemonic.spelling + " " + complaint);
  }

  const Operation& take_comparison(Mnemonic& mnemonic) {
    for (const auto& [qualifier, meaning] : comparisons()) {
      if (mnemonic.opcode.take(qualifier)) return meaning;
    }
    fail(mnemonic, "needs a comparison, such as .eq");
  }

  AccessMode mode(const Mnemonic& mnemonic) const {
    const auto [order, scope] = mnemonic.ordering;
    if (!is_atomic(order) && is_atomic(mnemonic.opcode.default_ordering().order)) fail(mnemonic, "cannot be weak");
    if (is_atomic(order) && !scope) fail(mnemonic, "needs a scope: .cta, .gpu or .sys");
    return {order, read_order(order), scope.value_or(Scope::System), Spaces::All, kCellBytes};
  }

  // Without qualifiers, `ld r0, 1` and `ld r0, r1` are moves.
  void load(const Mnemonic& mnemonic, bool is_bare) {
    const Operand target = destination();
    if (is_bare && (tokens_.at_integer() || at_register())) return builder_.assign(target, value());
    AccessMode how = mode(mnemonic);
    how.order = read_order(how.order);
    builder_.assign(target, builder_.load(address(), kValueWidth, how));
  }

  void store(const Mnemonic& mnemonic) {
    AccessMode how = mode(mnemonic);
    how.order = write_order(how.order);
    const Builder::Pointer place = address();
    builder_.store(place, next_value(), how);
  }

  void update(Mnemonic& mnemonic) {
    AccessMode how = mode(mnemonic);
    how.is_reduction = mnemonic.opcode.family() == Family::Reduction;
    const Operand target = how.is_reduction ? writer_.temporary() : destination();
    const Builder::Pointer place = address();
    const Operand operand = next_value();
    if (mnemonic.opcode.take_compare_exchange()) {
      return builder_.assign(target, builder_.compare_exchange(place, operand, next_value(), how).old);
    }
    const std::optional<Update> operation = mnemonic.opcode.take_update(mnemonic.type());
    if (!operation) fail(mnemonic, "needs one of PTX's atomic operations, such as .add");
    builder_.assign(target, builder_.update(*operation, place, operand, how));
  }

  // A thread whose number is computed tells it to the others, in a way that orders nothing. The cell holds 1 more.
  Builder::Pointer cell_of(const BarrierUse& use) {
    const std::string name = "barrier " + std::to_string(use.instance) + " of P" + std::to_string(use.thread);
    const auto [entry, is_new] =
        writer_.outline.barriers.try_emplace({writer_.thread.device, writer_.thread.block, name});
    if (is_new) entry->second = builder_.global(name, kCellBytes).object;
    return {entry->second};
  }

  Operand number_of(const BarrierUse& use) {
    if (use.number) return i64(*use.number);
    const Builder::Pointer cell = cell_of(use);
    const Operand told = builder_.variable(i64(0));
    builder_.while_loop([&] {
      builder_.assign(told, builder_.load(cell, kValueWidth, {.order = Order::Relaxed, .is_reduction = true}));
      return builder_.compute(Op::Eq, told, i64(0));
    });
    return builder_.compute(Op::Sub, told, i64(1));
  }

  struct Meeting {
    Operand number;
    Operand count;
  };

  // With the threads of the block that name the same barrier; where one may come to it again, with all that can. If
  // numbers are computed, the barrier goes by the last of those threads, which is one of a few constants.
  Meeting meeting_at(const BarrierUse& own, Operand number) {
    std::vector<BarrierUse> alike;
    bool is_simple = true;
    for (const std::vector<BarrierUse>& uses : block_barriers_) {
      for (const BarrierUse& use : uses) {
        if (use.instance != own.instance) continue;
        is_simple = is_simple && use.is_simple;
        const bool may_match = !use.number || !own.number || use.number == own.number;
        if (may_match && (alike.empty() || alike.back().thread != use.thread)) alike.push_back(use);
      }
    }
    if (!is_simple || std::ranges::all_of(alike, [](const BarrierUse& use) { return use.number.has_value(); }))
      return {number, i64(alike.size())};
    if (!own.number) builder_.store(cell_of(own), builder_.compute(Op::Add, number, i64(1)), {Order::Relaxed});
    Meeting meeting{i64(0), i64(0)};
    for (const BarrierUse& use : alike) {
      const Operand is_same = use.thread == own.thread ? i1(true) : builder_.compute(Op::Eq, number_of(use), number);
      meeting = {builder_.select(is_same, i64(use.thread), meeting.number),
                 builder_.compute(Op::Add, meeting.count, builder_.resize(is_same, kValueWidth))};
    }
    return meeting;
  }

  void barrier(Mnemonic& mnemonic) {
    const bool only_arrives = mnemonic.opcode.take("arrive");
    if (!only_arrives && !mnemonic.opcode.take("sync")) fail(mnemonic, "needs .sync or .arrive");
    const BarrierUse own = own_barriers_.at(barriers_written_++);
    const std::string name = std::to_string(tokens_.integer());
    const Operand named = tokens_.is(",") ? next_value() : i64(0);
    const auto [number, count] = tokens_.is(",") ? Meeting{named, next_value()} : meeting_at(own, named);
    if (count == i64(0)) tokens_.fail(mnemonic.name, "a barrier needs a count of at least 1");
    if (!only_arrives) return writer_.barrier(name, number, count, Spaces::All);
    // Code has no barrier that lets a thread go on, so a new thread waits in this one's stead. Spawning orders all that
    // this thread has done before that wait, which is what an arrival promises.
    const Operand deputy = builder_.function("bar.arrive", {kValueWidth, kValueWidth}, [&](const auto& given) {
      builder_.set_device(i32(writer_.thread.device));
      builder_.set_block(i32(writer_.thread.block));
      writer_.barrier(name, given[0], given[1], Spaces::All);
    });
    builder_.spawn(deputy, {number, count});
  }

  void conditional_jump(const Operation& how, const std::optional<Type>& type) {
    const Operand holds = compute(how, type);
    tokens_.expect(",");
    builder_.if_then(holds, [&] { jump(); });
  }

  // False if the instruction is not one that only sets a register.
  bool computation(Mnemonic& mnemonic) {
    const std::string_view name = mnemonic.name.text;
    if (!arithmetic().contains(name) && name != "setp" && name != "mov" && name != "cvt") return false;
    const Operand target = destination();
    Operand result;
    if (name == "mov") {
      result = value();
    } else if (name == "cvt") {
      result = as_type(as_type(value(), mnemonic.type(1)), mnemonic.type(0));
    } else {
      result = compute(name == "setp" ? take_comparison(mnemonic) : arithmetic().at(name), mnemonic.type());
    }
    builder_.assign(target, builder_.resize(result, kValueWidth));
    return true;
  }

  void instruction() {
    const bool is_bare = !tokens_.is(".", 1);
    Mnemonic mnemonic = read_mnemonic(tokens_);
    const std::string_view name = mnemonic.name.text;
    const Family family = mnemonic.opcode.family();
    writer_.at(mnemonic.name);
    if (name == "ld") {
      load(mnemonic, is_bare);
    } else if (family == Family::Store) {
      store(mnemonic);
    } else if (family == Family::Atomic || family == Family::Reduction) {
      update(mnemonic);
    } else if (family == Family::Fence) {
      const AccessMode how = mode(mnemonic);
      if (how.order != Order::Relaxed) builder_.fence(how.order, how.scope);
    } else if (name == "bar" || name == "barrier") {
      barrier(mnemonic);
    } else if (name == "goto" || name == "bra") {
      jump();
    } else if (name.starts_with('b') && comparisons().contains(name.substr(1))) {
      conditional_jump(comparisons().at(name.substr(1)), mnemonic.type());
    } else if (!computation(mnemonic)) {
      tokens_.fail(mnemonic.name, "the instruction " + mnemonic.spelling + " is not modelled");
    }
    if (const std::vector<std::string> others = mnemonic.opcode.remaining(); !others.empty()) {
      tokens_.fail(mnemonic.name,
                   "the qualifier " + backquoted(others[0]) + " of " + mnemonic.spelling + " is not modelled");
    }
  }

  void guarded_instruction() {
    writer_.at(tokens_.peek());
    if (!tokens_.accept("@")) return instruction();
    const Op test = tokens_.accept("!") ? Op::Eq : Op::Ne;
    const Operand guard = writer_.declare(tokens_.word("a predicate").text).operand;
    builder_.if_then(builder_.compute(test, guard, i64(0)), [&] { instruction(); });
  }

  ThreadWriter& writer_;
  Tokens& tokens_;
  Builder& builder_;
  std::map<std::string_view, Label> labels_;
  std::vector<std::vector<BarrierUse>> block_barriers_;  // of each thread of the block
  std::vector<BarrierUse> own_barriers_;
  size_t barriers_written_ = 0;
  bool needs_dispatch_ = writer_.outline.dispatches_jumps;
  Operand resume_at_;
  CodeBlockId dispatcher_{};
  CodeBlockId first_block_{};
};

}  // namespace

void write_ptx_thread(ThreadWriter& writer) { PtxThread(writer).write(); }

}  // namespace gpubmc::litmus
