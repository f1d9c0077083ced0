// One column of a test in the PTX dialect. It takes the short forms of litmus tests (`ld r0, 1`, `beq r0, 0, LC00`)
// as well as PTX's own (`mov.s32 %r0, 1`, `setp`, `@p bra`, `[x]`).
#include <algorithm>
#include <set>

#include "frontend/litmus/ptx_opcode.hpp"
#include "frontend/litmus/thread_writer.hpp"

namespace gpubmc::litmus {
namespace {

struct Comparison {
  Op op = Op::Eq;
  bool swaps = false;
};

const std::map<std::string_view, Comparison>& comparisons() {
  static const std::map<std::string_view, Comparison> table{{"eq", {Op::Eq}},        {"ne", {Op::Ne}},
                                                            {"lt", {Op::Slt}},       {"le", {Op::Sle}},
                                                            {"gt", {Op::Slt, true}}, {"ge", {Op::Sle, true}}};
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
};

// Passes the labels and the guard of a cell.
void skip_to_opcode(Tokens& tokens) {
  while (tokens.is(":", 1) && tokens.peek().kind == Token::Kind::Word) tokens.seek(tokens.position() + 2);
  if (!tokens.accept("@")) return;
  tokens.accept("!");
  tokens.word("a predicate");
}

// A register that its thread names only in barriers keeps its initial value.
std::vector<BarrierUse> barriers_of(Tokens& tokens, const Thread& thread) {
  std::set<std::string_view> named_elsewhere;
  std::vector<size_t> operands;
  for (const size_t cell : thread.cells) {
    tokens.seek(cell);
    skip_to_opcode(tokens);
    if (tokens.is("bar") || tokens.is("barrier")) {
      read_opcode(tokens);
      operands.push_back(tokens.position());
    } else {
      while (!ends_cell(tokens)) named_elsewhere.insert(tokens.next().text);
    }
  }
  std::vector<BarrierUse> uses;
  for (const size_t position : operands) {
    tokens.seek(position);
    BarrierUse& use = uses.emplace_back(BarrierUse{tokens.integer(), 0});
    if (!tokens.accept(",")) continue;
    const auto initial = thread.initial.find(tokens.peek().text);
    if (tokens.at_integer()) {
      use.number = tokens.integer();
    } else if (named_elsewhere.contains(tokens.peek().text)) {
      use.number = std::nullopt;
    } else if (initial != thread.initial.end()) {
      use.number = initial->second.bits;
    }
  }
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

  // Loops that can be entered in the middle become one loop, whose header sends each backward jump to its label.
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

  Operand comparison(const Comparison& how) {
    const Operand a = value();
    const Operand b = next_value();
    return builder_.compute(how.op, how.swaps ? b : a, how.swaps ? a : b);
  }

  // Removes the qualifier that is a key of `table`.
  template <class T>
  const T& take_one(Opcode& opcode, const std::map<std::string_view, T>& table, const std::string& what) {
    for (const auto& [qualifier, meaning] : table) {
      if (opcode.take(qualifier)) return meaning;
    }
    tokens_.fail(opcode.name, opcode.spelling + " needs " + what);
  }

  AccessMode mode(const Opcode& opcode, Order usual_order, std::optional<Scope> usual_scope = std::nullopt) const {
    const Order order = opcode.order.value_or(usual_order);
    if (!is_atomic(order) && is_atomic(usual_order)) tokens_.fail(opcode.name, opcode.spelling + " cannot be weak");
    if (is_atomic(order) && !opcode.scope && !usual_scope) {
      tokens_.fail(opcode.name, opcode.spelling + " needs a scope: .cta, .gpu or .sys");
    }
    return {order, read_order(order), opcode.scope.value_or(usual_scope.value_or(Scope::System)), Spaces::All,
            kCellBytes};
  }

  void load(const Opcode& opcode, bool is_bare) {
    const Operand target = destination();
    if (is_bare && (tokens_.at_integer() || at_register())) return builder_.assign(target, value());
    AccessMode how = mode(opcode, Order::Plain);
    how.order = read_order(how.order);
    builder_.assign(target, builder_.load(address(), kValueWidth, how));
  }

  void store(const Opcode& opcode) {
    AccessMode how = mode(opcode, Order::Plain);
    how.order = write_order(how.order);
    const Builder::Pointer place = address();
    builder_.store(place, next_value(), how);
  }

  void update(Opcode& opcode) {
    static const std::map<std::string_view, Update> operations{
        {"add", Update::Add}, {"sub", Update::Sub},      {"and", Update::And},  {"or", Update::Or},
        {"xor", Update::Xor}, {"min", Update::SMin},     {"max", Update::SMax}, {"inc", Update::Inc},
        {"dec", Update::Dec}, {"exch", Update::Exchange}};
    AccessMode how = mode(opcode, Order::Relaxed, Scope::Device);
    how.is_reduction = opcode.name.text == "red";
    const Operand target = how.is_reduction ? writer_.temporary() : destination();
    const Builder::Pointer place = address();
    const Operand operand = next_value();
    if (!how.is_reduction && opcode.take("cas")) {
      return builder_.assign(target, builder_.compare_exchange(place, operand, next_value(), how).old);
    }
    const Update operation = take_one(opcode, operations, "one of PTX's atomic operations, such as .add");
    builder_.assign(target, builder_.update(operation, place, operand, how));
  }

  // Unless it gives a count, a barrier waits for the threads of the block that can name it.
  void barrier(Opcode& opcode) {
    const bool only_arrives = opcode.take("arrive");
    if (!only_arrives && !opcode.take("sync")) tokens_.fail(opcode.name, opcode.spelling + " needs .sync or .arrive");
    const BarrierUse own = own_barriers_.at(barriers_written_++);
    const auto is_same = [&](const BarrierUse& use) {
      return use.instance == own.instance && (!use.number || !own.number || use.number == own.number);
    };
    const auto can_name = [&](const std::vector<BarrierUse>& uses) { return std::ranges::any_of(uses, is_same); };
    const std::string name = std::to_string(tokens_.integer());
    const Operand number = tokens_.is(",") ? next_value() : i64(0);
    const Operand count = tokens_.is(",") ? next_value() : i64(std::ranges::count_if(block_barriers_, can_name));
    if (count == i64(0)) tokens_.fail(opcode.name, "a barrier needs a count of at least 1");
    if (!only_arrives) return writer_.barrier(name, number, count, Spaces::All);
    // A thread that is started here and waits in this one's stead has seen all that this one has done so far.
    const Operand deputy = builder_.function("bar.arrive", {kValueWidth, kValueWidth}, [&](const auto& given) {
      builder_.set_device(i32(writer_.thread.device));
      builder_.set_block(i32(writer_.thread.block));
      writer_.barrier(name, given[0], given[1], Spaces::All);
    });
    builder_.spawn(deputy, {number, count});
  }

  void conditional_jump(const Comparison& how) {
    const Operand holds = comparison(how);
    tokens_.expect(",");
    builder_.if_then(holds, [&] { jump(); });
  }

  bool computation(Opcode& opcode) {
    static const std::map<std::string_view, Op> operations{
        {"add", Op::Add}, {"sub", Op::Sub}, {"mul", Op::Mul}, {"div", Op::SDiv}, {"rem", Op::SRem},
        {"and", Op::And}, {"or", Op::Or},   {"xor", Op::Xor}, {"shl", Op::Shl},  {"shr", Op::AShr}};
    const std::string_view name = opcode.name.text;
    if (!operations.contains(name) && name != "setp" && name != "mov" && name != "cvt") return false;
    const Operand target = destination();
    Operand result =
        name == "setp" ? comparison(take_one(opcode, comparisons(), "a comparison, such as .eq")) : value();
    if (operations.contains(name)) result = builder_.compute(operations.at(name), result, next_value());
    builder_.assign(target, builder_.resize(result, kValueWidth));
    return true;
  }

  void instruction() {
    const bool is_bare = !tokens_.is(".", 1);
    Opcode opcode = read_opcode(tokens_);
    const std::string_view name = opcode.name.text;
    writer_.at(opcode.name);
    if (name == "ld") {
      load(opcode, is_bare);
    } else if (name == "st") {
      store(opcode);
    } else if (name == "atom" || name == "red") {
      update(opcode);
    } else if (name == "fence" || name == "membar") {
      const AccessMode how = mode(opcode, name == "fence" ? Order::AcqRel : Order::SeqCst);
      if (how.order != Order::Relaxed) builder_.fence(how.order, how.scope);
    } else if (name == "bar" || name == "barrier") {
      barrier(opcode);
    } else if (name == "goto" || name == "bra") {
      jump();
    } else if (name.starts_with('b') && comparisons().contains(name.substr(1))) {
      conditional_jump(comparisons().at(name.substr(1)));
    } else if (!computation(opcode)) {
      tokens_.fail(opcode.name, "the instruction " + opcode.spelling + " is not modelled");
    }
    if (!opcode.others.empty()) {
      tokens_.fail(opcode.name,
                   "the qualifier " + backquoted(opcode.others[0]) + " of " + opcode.spelling + " is not modelled");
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
