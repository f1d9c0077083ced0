// The functions that a thread of the C and OPENCL dialects may call: atomics, fences, barriers and assertions.
#include <algorithm>

#include "frontend/litmus/c_expressions.hpp"

namespace gpubmc::litmus {
namespace {

using Term = Expressions::Term;

template <class T>
std::optional<T> look_up(const std::map<std::string_view, T>& table, std::string_view key) {
  const auto found = table.find(key);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<Update> operation(std::string_view name) {
  static const std::map<std::string_view, Update> operations{
      {"add", Update::Add}, {"sub", Update::Sub},  {"and", Update::And}, {"or", Update::Or},
      {"xor", Update::Xor}, {"min", Update::SMin}, {"max", Update::SMax}};
  return look_up(operations, name);
}

AccessMode with_order(AccessMode mode, Order order) {
  mode.order = order;
  return mode;
}

}  // namespace

Term Expressions::argument() {
  tokens_.expect(",");
  return settled(expression());
}

// Compilers treat consume as acquire.
Order Expressions::order() {
  static const std::map<std::string_view, Order> orders{
      {"memory_order_relaxed", Order::Relaxed}, {"memory_order_consume", Order::Acquire},
      {"memory_order_acquire", Order::Acquire}, {"memory_order_release", Order::Release},
      {"memory_order_acq_rel", Order::AcqRel},  {"memory_order_seq_cst", Order::SeqCst}};
  const std::optional<Order> found = look_up(orders, tokens_.peek().text);
  if (!found) tokens_.expected("an order, such as `memory_order_acquire`");
  tokens_.next();
  return *found;
}

Scope Expressions::scope() {
  static const std::map<std::string_view, Scope> scopes{{"memory_scope_work_item", Scope::Warp},
                                                        {"memory_scope_work_group", Scope::Block},
                                                        {"memory_scope_device", Scope::Device},
                                                        {"memory_scope_all_svm_devices", Scope::System},
                                                        {"memory_scope_all_devices", Scope::System}};
  if (!tokens_.accept(",")) return tokens_.dialect() == Dialect::OpenCl ? Scope::Device : Scope::System;
  if (tokens_.is("memory_scope_sub_group")) return writer_.sub_group_scope(tokens_.next());
  const std::optional<Scope> found = look_up(scopes, tokens_.peek().text);
  if (!found) tokens_.expected("a scope, such as `memory_scope_device`");
  tokens_.next();
  return *found;
}

Spaces Expressions::fence_flags() {
  static const std::map<std::string_view, Spaces> flags{{"CLK_GLOBAL_MEM_FENCE", Spaces::Global},
                                                        {"CLK_LOCAL_MEM_FENCE", Spaces::Shared},
                                                        {"CLK_IMAGE_MEM_FENCE", Spaces::None},
                                                        {"0", Spaces::None}};
  unsigned named = 0;
  do {
    const std::optional<Spaces> flag = look_up(flags, tokens_.peek().text);
    if (!flag) tokens_.expected("`CLK_GLOBAL_MEM_FENCE` or `CLK_LOCAL_MEM_FENCE`");
    tokens_.next();
    named |= static_cast<unsigned>(*flag);
  } while (tokens_.accept("|"));
  return static_cast<Spaces>(named);
}

// Reads the arguments that follow the values.
AccessMode Expressions::mode(bool is_explicit, bool has_failure_order) {
  AccessMode result{.order = Order::SeqCst, .failure_order = Order::SeqCst, .alignment = kCellBytes};
  if (is_explicit) {
    tokens_.expect(",");
    result.order = order();
    if (has_failure_order) {
      tokens_.expect(",");
      result.failure_order = read_order(order());
    }
  } else if (!tokens_.is(")")) {
    tokens_.expected("`)`, since only the `_explicit` form takes an order");
  }
  result.scope = scope();
  return result;
}

Term Expressions::compare_exchange(const Token& function, const Term& address, bool is_explicit, bool is_weak) {
  const Builder::Pointer place = pointer(address);
  const Term expected = dereferenced(function, argument());
  const Operand desired = value(argument());
  AccessMode how = mode(is_explicit, true);
  how.weak = is_weak;
  const Builder::Exchanged result = builder_.compare_exchange(place, value(expected), desired, how);
  builder_.if_then(result.succeeded, nullptr, [&] { assign(expected, result.old); });
  return computed(function, result.succeeded);
}

std::optional<Term> Expressions::c11_call(const Token& function) {
  std::string_view name = function.text;
  if (!strip_prefix(name, "atomic_")) return std::nullopt;
  const bool is_explicit = name.ends_with("_explicit");
  if (is_explicit) name.remove_suffix(sizeof "explicit");
  const bool is_weak = name == "compare_exchange_weak";
  if (is_weak || name == "compare_exchange_strong")
    return compare_exchange(function, expression(), is_explicit, is_weak);

  const bool is_flag = name == "flag_test_and_set" || name == "flag_clear";
  const bool is_store = name == "store" || name == "init" || name == "flag_clear";
  std::optional<Update> update = strip_prefix(name, "fetch_") ? operation(name) : std::nullopt;
  if (name == "exchange" || name == "flag_test_and_set") update = Update::Exchange;
  if (!update && !is_store && name != "load") return std::nullopt;

  const Term address = expression();
  const Builder::Pointer place = pointer(address);
  const unsigned indirection = std::max(address.indirection, 1U) - 1;
  Operand operand = i64(is_store ? 0 : 1);
  if (!is_flag && name != "load") operand = value(argument());
  if (indirection > 0 && (update == Update::Add || update == Update::Sub)) {
    operand = builder_.compute(Op::Mul, operand, i64(kCellBytes));
  }
  const AccessMode how = mode(is_explicit);
  writer_.at(function);
  if (is_store) {
    builder_.store(place, operand, with_order(how, name == "init" ? Order::Plain : write_order(how.order)));
    return Term{.at = function};
  }
  const Operand old = update ? builder_.update(*update, place, operand, how)
                             : builder_.load(place, kValueWidth, with_order(how, read_order(how.order)));
  return computed(function, old, indirection);
}

std::optional<Term> Expressions::opencl1_call(const Token& function) {
  std::string_view name = function.text;
  if (tokens_.dialect() != Dialect::OpenCl) return std::nullopt;
  if (!strip_prefix(name, "atomic_") && !strip_prefix(name, "atom_")) return std::nullopt;
  const bool is_step = name == "inc" || name == "dec";
  std::optional<Update> update = name == "xchg" ? Update::Exchange : operation(name);
  if (is_step) update = name == "inc" ? Update::Add : Update::Sub;
  if (!update && name != "cmpxchg") return std::nullopt;

  const Builder::Pointer place = pointer(expression());
  const Operand operand = is_step ? i64(1) : value(argument());
  const Operand desired = update ? operand : value(argument());
  const bool is_local =
      !place.object.is_register && builder_.code().objects[place.object.bits].storage == Storage::Shared;
  const AccessMode how{
      .order = Order::Relaxed, .scope = is_local ? Scope::Block : Scope::Device, .alignment = kCellBytes};
  writer_.at(function);
  return computed(function, update ? builder_.update(*update, place, operand, how)
                                   : builder_.compare_exchange(place, operand, desired, how).old);
}

bool Expressions::statement_call(const Token& function) {
  static const std::map<std::string_view, Order> group_fences{
      {"mem_fence", Order::AcqRel}, {"read_mem_fence", Order::Acquire}, {"write_mem_fence", Order::Release}};
  const std::string_view name = function.text;
  if (name == "assert" || name == "__VERIFIER_assume") {
    const size_t first = tokens_.position();
    const Operand holds = condition();
    writer_.at(function);
    if (name == "assert") builder_.assert_that(holds, "assertion " + backquoted(tokens_.spelling(first)) + " fails");
    if (name != "assert") builder_.assume(holds);
    return true;
  }
  AccessMode fence;
  if (const std::optional<Order> fixed = look_up(group_fences, name)) {
    fence = {.order = *fixed, .scope = Scope::Block, .spaces = fence_flags()};
  } else if (name == "atomic_thread_fence" || name == "atomic_work_item_fence") {
    if (name == "atomic_work_item_fence") {
      fence.spaces = fence_flags();
      tokens_.expect(",");
    }
    fence.order = order();
    fence.scope = scope();
  } else {
    return false;
  }
  writer_.at(function);
  if (fence.order != Order::Relaxed) builder_.fence(fence.order, fence.scope, fence.spaces);
  return true;
}

Term Expressions::call(const Token& function) {
  std::optional<Term> result = c11_call(function);
  if (!result) result = opencl1_call(function);
  if (!result && !statement_call(function)) {
    tokens_.fail(function, backquoted(function.text) +
                               " is not modelled: a thread may call the atomics and fences of C11 " +
                               "and OpenCL, `barrier` and `assert`");
  }
  tokens_.expect(")");
  return result.value_or(Term{.at = function});
}

void Expressions::barrier(std::string_view label) {
  const Token& function = tokens_.next();
  tokens_.expect("(");
  const Spaces spaces = fence_flags();
  scope();
  tokens_.expect(")");
  const auto is_mate = [&](const auto& entry) { return entry.second.shares_block(writer_.thread); };
  writer_.at(function);
  writer_.barrier(label, i64(0), i64(std::ranges::count_if(writer_.outline.threads, is_mate)), spaces);
}

}  // namespace gpubmc::litmus
