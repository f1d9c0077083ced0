#include "frontend/ptx_opcode/opcode.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "core/support/invariant.hpp"

namespace gpubmc::ptx_opcode {
namespace {

// A set of orders.
constexpr unsigned bit(Order order) { return 1U << static_cast<unsigned>(order); }
constexpr unsigned kPlain = bit(Order::Plain);
constexpr unsigned kOfRead = bit(Order::Relaxed) | bit(Order::Acquire);
constexpr unsigned kOfWrite = bit(Order::Relaxed) | bit(Order::Release);
constexpr unsigned kOfUpdate = kOfRead | kOfWrite | bit(Order::AcqRel);
constexpr unsigned kOfFullFence = bit(Order::AcqRel) | bit(Order::SeqCst);

struct InstructionRow {
  std::string_view name;
  Family family = Family::Other;
  Ordering defaults;
  unsigned orders = 0;           // those that it may name
  unsigned portable_orders = 0;  // those that may be written into it
  Proxy proxy = Proxy::Generic;
};

constexpr Ordering kRelaxedOnDevice{Order::Relaxed, Scope::Device};

constexpr std::array kInstructions{
    InstructionRow{"ld", Family::Load, {}, kPlain | kOfRead, kOfRead},
    InstructionRow{"ldu", Family::Load, {}, kPlain | kOfRead},
    InstructionRow{"st", Family::Store, {}, kPlain | kOfWrite, kOfWrite},
    InstructionRow{"atom", Family::Atomic, kRelaxedOnDevice, kOfUpdate, kOfUpdate},
    InstructionRow{"red", Family::Reduction, kRelaxedOnDevice, kOfUpdate, kOfWrite},
    // Only recent GPUs have a fence that just acquires or just releases.
    InstructionRow{"fence",
                   Family::Fence,
                   {Order::AcqRel},
                   kOfFullFence | bit(Order::Acquire) | bit(Order::Release),
                   kOfFullFence},
    InstructionRow{"membar", Family::Fence, {Order::SeqCst}},
    InstructionRow{.name = "tex", .proxy = Proxy::Texture},
    InstructionRow{.name = "suld", .proxy = Proxy::Surface},
    InstructionRow{.name = "sust", .proxy = Proxy::Surface},
    InstructionRow{.name = "sured", .proxy = Proxy::Surface},
    // These three are only in litmus tests.
    InstructionRow{.name = "tld", .proxy = Proxy::Texture},
    InstructionRow{.name = "suatom", .proxy = Proxy::Surface},
    InstructionRow{.name = "cold", .proxy = Proxy::Constant},
};

struct OrderRow {
  std::string_view name;
  Order order{};
  std::optional<Scope> implied_scope;
};

// The first row of an order spells it.
constexpr std::array kOrders{
    OrderRow{"weak", Order::Plain},
    OrderRow{"relaxed", Order::Relaxed},
    OrderRow{"acquire", Order::Acquire},
    OrderRow{"release", Order::Release},
    OrderRow{"acq_rel", Order::AcqRel},
    OrderRow{"sc", Order::SeqCst},
    OrderRow{"volatile", Order::Relaxed, Scope::System},
};

struct ScopeRow {
  std::string_view name;
  Scope scope{};
  std::string_view only_on;  // the one instruction that has this spelling, if it is not for all
};

// The first row of a scope that fits an instruction spells it.
constexpr std::array kScopes{
    ScopeRow{"cta", Scope::Block},  ScopeRow{"cluster", Scope::Cluster}, ScopeRow{"gl", Scope::Device, "membar"},
    ScopeRow{"gpu", Scope::Device}, ScopeRow{"sys", Scope::System},
};

struct SpaceRow {
  std::string_view name;
  StateSpace space{};
};

constexpr std::array kStateSpaces{
    SpaceRow{"global", StateSpace::Global},      SpaceRow{"local", StateSpace::Local},
    SpaceRow{"const", StateSpace::Constant},     SpaceRow{"shared", StateSpace::Shared},
    SpaceRow{"shared::cta", StateSpace::Shared}, SpaceRow{"shared::cluster", StateSpace::SharedCluster},
};

struct TypeRow {
  std::string_view name;
  Type type;
};

constexpr std::array kNamedTypes{
    TypeRow{"pred", {Type::Kind::Predicate, 1}},
    TypeRow{"f16", {Type::Kind::Float, 16}},
    TypeRow{"f16x2", {Type::Kind::Float, 16, 2}},
    TypeRow{"bf16", {Type::Kind::BrainFloat, 16}},
    TypeRow{"bf16x2", {Type::Kind::BrainFloat, 16, 2}},
    TypeRow{"f32", {Type::Kind::Float, 32}},
    TypeRow{"f64", {Type::Kind::Float, 64}},
};

// An integer type is one of these letters and one of these widths.
constexpr std::array kIntegerTypes{
    TypeRow{"b", {Type::Kind::Bits}},
    TypeRow{"u", {Type::Kind::Unsigned}},
    TypeRow{"s", {Type::Kind::Signed}},
};
constexpr std::array kIntegerWidths{8U, 16U, 32U, 64U, 128U};

struct UpdateRow {
  std::string_view name;
  Update update{};
  std::optional<Update> if_unsigned;
  bool only_in_litmus = false;
};

constexpr std::array kUpdates{
    UpdateRow{"add", Update::Add},
    UpdateRow{"and", Update::And},
    UpdateRow{"dec", Update::Dec},
    UpdateRow{"exch", Update::Exchange},
    UpdateRow{"inc", Update::Inc},
    UpdateRow{"max", Update::SMax, Update::UMax},
    UpdateRow{"min", Update::SMin, Update::UMin},
    UpdateRow{"or", Update::Or},
    UpdateRow{.name = "sub", .update = Update::Sub, .only_in_litmus = true},
    UpdateRow{"xor", Update::Xor},
};

constexpr std::array<std::string_view, 8> kCacheOperators{"ca", "cg", "cs", "cv", "lu", "nc", "wb", "wt"};

template <class Row, size_t Size>
const Row* find_row(const std::array<Row, Size>& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Row::name);
  return found == table.end() ? nullptr : &*found;
}

const InstructionRow& instruction_named(std::string_view name) {
  static constexpr InstructionRow kOther;
  const InstructionRow* row = find_row(kInstructions, name);
  return row != nullptr ? *row : kOther;
}

// An instruction can be `.volatile` exactly if it can be `.weak`.
bool fits(const OrderRow& row, const InstructionRow& instruction) {
  return (instruction.orders & (row.implied_scope ? kPlain : bit(row.order))) != 0;
}

bool fits(const ScopeRow& row, const InstructionRow& instruction) {
  return row.only_on.empty() || row.only_on == instruction.name;
}

}  // namespace

std::string_view base_name(std::string_view text) { return text.substr(0, text.find('.', 1)); }

std::optional<Type> type_named(std::string_view qualifier) {
  if (const TypeRow* named = find_row(kNamedTypes, qualifier)) return named->type;
  const TypeRow* integer = find_row(kIntegerTypes, qualifier.substr(0, 1));
  if (integer == nullptr) return std::nullopt;
  Type type = integer->type;
  const char* end = qualifier.data() + qualifier.size();
  if (std::from_chars(qualifier.data() + 1, end, type.width).ptr != end) return std::nullopt;
  return std::ranges::count(kIntegerWidths, type.width) != 0 ? std::optional(type) : std::nullopt;
}

std::string_view name(Proxy proxy) {
  return std::array{"generic", "texture", "surface", "constant"}[static_cast<size_t>(proxy)];
}

Opcode::Opcode(std::string text, Grammar grammar) : text_(std::move(text)), grammar_(grammar) {
  for (size_t dot = name().size(); dot < text_.size();) {
    const size_t end = std::min(text_.find('.', dot + 1), text_.size());
    qualifiers_.push_back({dot + 1, end - dot - 1});
    dot = end;
  }
}

Family Opcode::family() const { return instruction_named(name()).family; }
Proxy Opcode::proxy() const { return instruction_named(name()).proxy; }
Ordering Opcode::default_ordering() const { return instruction_named(name()).defaults; }

Ordering Opcode::take_ordering() {
  const InstructionRow& instruction = instruction_named(name());
  const bool is_litmus = grammar_ == Grammar::Litmus;
  const OrderRow* order = nullptr;
  const ScopeRow* scope = nullptr;
  bool scope_is_first = false;
  for (const Qualifier qualifier : qualifiers_) {
    if (const OrderRow* row = find_row(kOrders, text_of(qualifier)); row != nullptr && order == nullptr) {
      if (is_litmus || fits(*row, instruction)) order = row;
      scope_is_first = scope != nullptr;
    }
    if (const ScopeRow* row = find_row(kScopes, text_of(qualifier)); row != nullptr && scope == nullptr) {
      if (is_litmus || fits(*row, instruction)) scope = row;
    }
  }
  Ordering ordering = instruction.defaults;
  if (order != nullptr) {
    take(order->name);
    ordering.order = order->order;
  }
  if (order != nullptr && order->implied_scope) {
    // In a litmus test `.volatile` overrides a scope that comes before it.
    if (is_litmus && scope_is_first) take(scope->name);
    ordering.scope = order->implied_scope;
  } else if (scope != nullptr && (is_litmus || is_atomic(ordering.order))) {
    take(scope->name);
    ordering.scope = scope->scope;
  }
  return ordering;
}

StateSpace Opcode::take_space() {
  for (const SpaceRow& row : kStateSpaces) {
    if (take(row.name)) return row.space;
  }
  return StateSpace::Generic;
}

std::optional<Type> Opcode::take_type() {
  for (auto qualifier = qualifiers_.begin(); qualifier != qualifiers_.end(); ++qualifier) {
    if (const std::optional<Type> type = type_named(text_of(*qualifier))) {
      qualifiers_.erase(qualifier);
      return type;
    }
  }
  return std::nullopt;
}

bool Opcode::take_compare_exchange() { return family() == Family::Atomic && take("cas"); }

std::optional<Update> Opcode::take_update(const std::optional<Type>& type) {
  const bool is_unsigned = type && !type->is_signed() && !type->is_float();
  for (const UpdateRow& row : kUpdates) {
    if (row.only_in_litmus && grammar_ != Grammar::Litmus) continue;
    if (take(row.name)) return is_unsigned ? row.if_unsigned.value_or(row.update) : row.update;
  }
  return std::nullopt;
}

void Opcode::drop_cache_operators() {
  for (const std::string_view qualifier : kCacheOperators) take(qualifier);
}

void Opcode::drop_cache_hints() {
  drop_cache_operators();
  drop_starting("L1::");
  drop_starting("L2::");
}

std::optional<size_t> Opcode::offset_of(std::string_view qualifier) const {
  const auto found = std::ranges::find(qualifiers_, qualifier, [&](Qualifier each) { return text_of(each); });
  return found == qualifiers_.end() ? std::nullopt : std::optional(found->begin - 1);
}

bool Opcode::take(std::string_view qualifier) {
  const auto found = std::ranges::find(qualifiers_, qualifier, [&](Qualifier each) { return text_of(each); });
  if (found == qualifiers_.end()) return false;
  qualifiers_.erase(found);
  return true;
}

int Opcode::take_one_of(std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find_if(choices, [&](std::string_view choice) { return take(choice); });
  return found == choices.end() ? -1 : static_cast<int>(found - choices.begin());
}

void Opcode::drop_starting(std::string_view prefix) {
  std::erase_if(qualifiers_, [&](Qualifier each) { return text_of(each).starts_with(prefix); });
}

void Opcode::drop_repeats() {
  std::set<std::string_view> seen;
  std::erase_if(qualifiers_, [&](Qualifier each) { return !seen.insert(text_of(each)).second; });
}

std::vector<std::string> Opcode::remaining() const {
  std::vector<std::string> texts(qualifiers_.size());
  std::ranges::transform(qualifiers_, texts.begin(), [&](Qualifier each) { return text_of(each); });
  return texts;
}

std::vector<Order> Opcode::portable_orders() const {
  const unsigned portable = instruction_named(name()).portable_orders;
  std::vector<Order> orders;
  for (const OrderRow& row : kOrders) {
    if (!row.implied_scope && (portable & bit(row.order)) != 0) orders.push_back(row.order);
  }
  return orders;
}

std::string_view Opcode::spell(Scope scope) const {
  for (const ScopeRow& row : kScopes) {
    if (row.scope == std::max(scope, Scope::Block) && fits(row, instruction_named(name()))) return row.name;
  }
  invariant_broken("PTX has a qualifier for each scope of a GPU thread");
}

std::string_view spell(Order order) { return std::ranges::find(kOrders, order, &OrderRow::order)->name; }

std::string Opcode::with_ordering(Order order, Scope scope) const {
  Opcode rest(text_);
  rest.take("weak");
  rest.take("volatile");
  rest.drop_cache_operators();
  std::string text(name());
  text.append(".").append(ptx_opcode::spell(order)).append(".").append(spell(scope));
  for (const Qualifier qualifier : rest.qualifiers_) text.append(".").append(text_of(qualifier));
  return text;
}

}  // namespace gpubmc::ptx_opcode
