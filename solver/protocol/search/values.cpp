#include "solver/protocol/search/values.hpp"

#include <algorithm>
#include <utility>

namespace gpubmc::protocol {

using Status = Evaluator::Result::Status;

Value Tables::make(const std::vector<uint64_t>& rows, Value like, ClassId of) {
  if (std::ranges::adjacent_find(rows, std::not_equal_to()) == rows.end()) return Value::of(rows[0]);
  const auto [entry, is_new] = numbers_.try_emplace({of, rows}, tables_.size());
  if (is_new) {
    std::vector<uint64_t>& distinct = tables_.emplace_back(Table{of, &entry->first.second, rows}).distinct;
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  }
  like.bits = entry->second;
  return like;
}

bool Tables::must_differ(Value a, Value b) const {
  const Table& first = tables_[a.bits];
  if (a.bits == b.bits) {
    const auto [lower, higher] = std::minmax(a.kind, b.kind);
    return lower == Value::Kind::Own && higher == Value::Kind::Another && first.distinct.size() == first.rows->size();
  }
  return std::ranges::none_of(
      first.distinct, [&](uint64_t bits) { return std::ranges::binary_search(tables_[b.bits].distinct, bits); });
}

Evaluator::Evaluator(const ProcessClass& process, ClassId id, Tables& tables)
    : process_(process), tables_(tables), entries_(process.exprs.size()) {
  for (size_t at = 0; at < entries_.size(); ++at) {
    if (const Expr& expr = process.exprs[at]; expr.kind == Expr::Kind::Constant) {
      entries_[at] = {.result = {.value = tables.make(process.constants[expr.payload], {Value::Kind::Own}, id)},
                      .is_bound = true};
    }
  }
}

void Evaluator::bind(ExprId id, Value value) {
  entries_[index(id)].result = {.value = value};
  entries_[index(id)].is_bound = true;
  trail_.push_back(id);
  ++version_;
}

void Evaluator::undo_to(size_t mark) {
  for (; trail_.size() > mark; trail_.pop_back()) entries_[index(trail_.back())].is_bound = false;
  ++version_;
}

Evaluator::Result Evaluator::operator()(ExprId id) {
  Entry& entry = entries_[index(id)];
  if (entry.is_bound || entry.version == version_) return entry.result;
  entry.result = compute(id);
  entry.version = version_;
  if (entry.result.is_ready()) {
    entry.is_bound = true;
    trail_.push_back(id);
  }
  return entry.result;
}

// A Boolean that is Ready is Known.
Evaluator::Result Evaluator::compute(ExprId id) {
  const Expr& expr = process_[id];
  if (expr.kind == Expr::Kind::Loaded) return {Status::Pending, id};
  const bool is_operation = expr.kind == Expr::Kind::Operation;
  if (is_operation && expr.op == Op::Select) {
    const Result condition = (*this)(expr.arguments[0]);
    return condition.is_ready() ? (*this)(expr.arguments[condition.is(1) ? 1 : 2]) : condition;
  }
  std::array<Value, 3> operands{Value::of(0), Value::of(0), Value::of(0)};
  Result worst;
  for (size_t at = 0; at < operands.size() && expr.arguments[at] != kNone<ExprId>; ++at) {
    const Result operand = (*this)(expr.arguments[at]);
    if (is_operation && (expr.op == Op::And ? operand.is(0) : expr.op == Op::Or && operand.is(mask_of(expr.width))))
      return operand;
    if (operand.status > worst.status) worst = operand;
    operands[at] = operand.value;
  }
  if (!worst.is_ready()) return worst;
  const Value value = expr.kind == Expr::Kind::Input ? Value{} : apply(expr, operands);
  const bool is_open = !value.is_known() && expr.choices != 0 && (!value.is_table() || expr.width == 1);
  return is_open ? Result{Status::Open, id} : Result{.value = value};
}

uint64_t Evaluator::apply(const Expr& expr, const std::array<uint64_t, 3>& operands) const {
  const auto [a, b, c] = operands;
  switch (expr.kind) {
    case Expr::Kind::Extract: return a >> expr.payload & mask_of(expr.width);
    case Expr::Kind::Concat: return a << process_[expr.arguments[1]].width | b;
    case Expr::Kind::Float:
      return evaluate(expr.floating, expr.width,
                      std::span(operands).first(operands.size() - std::ranges::count(expr.arguments, kNone<ExprId>)));
    default: return evaluate(expr.op, expr.width, process_[expr.arguments[0]].width, a, b, c);
  }
}

Value Evaluator::apply(const Expr& expr, const std::array<Value, 3>& operands) {
  if (std::ranges::all_of(operands, &Value::is_known))
    return Value::of(apply(expr, std::array{operands[0].bits, operands[1].bits, operands[2].bits}));
  if (std::ranges::count(operands, Value::Kind::Unknown, &Value::kind) != 0) return {};
  const auto [known, is_new] = of_tables_.try_emplace({make_id<ExprId>(&expr - process_.exprs.data()), operands});
  if (!is_new) return known->second;
  const Value table = *std::ranges::find_if(operands, &Value::is_table);
  const auto is_of_that_row = [&](const Value& operand) {
    return operand.is_known() || (operand.kind == table.kind && operand.origin == table.origin);
  };
  if (!std::ranges::all_of(operands, is_of_that_row)) {
    const bool is_test = expr.kind == Expr::Kind::Operation && (expr.op == Op::Eq || expr.op == Op::Ne);
    if (is_test && tables_.must_differ(operands[0], operands[1])) known->second = Value::of(expr.op == Op::Ne ? 1 : 0);
    return known->second;
  }
  std::vector<uint64_t> rows(tables_.rows(table).size());
  for (size_t row = 0; row < rows.size(); ++row) {
    const auto at = [&](const Value& operand) {
      return operand.is_known() ? operand.bits : tables_.rows(operand)[row];
    };
    rows[row] = apply(expr, std::array{at(operands[0]), at(operands[1]), at(operands[2])});
  }
  return known->second = tables_.make(rows, table, tables_.class_of(table));
}

// The bits of an argument that can change those bits of the result.
uint64_t Evaluator::demand_on(const Expr& expr, size_t at, uint64_t bits) {
  if (expr.kind == Expr::Kind::Extract) return bits << expr.payload;
  if (expr.kind != Expr::Kind::Operation) return UINT64_MAX;
  const unsigned width = process_[expr.arguments[at]].width;
  const Result other = at < 2 && expr.arguments[1 - at] != kNone<ExprId> ? (*this)(expr.arguments[1 - at]) : Result{};
  const bool is_fixed = other.is_ready() && other.value.is_known();
  const uint64_t sign = uint64_t{1} << (width - 1);
  switch (expr.op) {
    case Op::And: return is_fixed ? bits & other.value.bits : bits;
    case Op::Or:
    case Op::Xor:
    case Op::Trunc:
    case Op::ZExt: return bits;
    case Op::Select: return at == 0 ? UINT64_MAX : bits;
    case Op::LShr: return at == 0 && is_fixed && other.value.bits < width ? bits << other.value.bits : UINT64_MAX;
    case Op::Slt: return other.is(at == 0 ? 0 : mask_of(width)) ? sign : UINT64_MAX;
    case Op::Sle: return other.is(at == 0 ? mask_of(width) : 0) ? sign : UINT64_MAX;
    default: return UINT64_MAX;
  }
}

void Evaluator::collect(ExprId id, uint64_t bits) {
  if (id == kNone<ExprId> || process_[id].kind == Expr::Kind::Constant) return;
  const Expr& expr = process_[id];
  Entry& entry = entries_[index(id)];
  const bool is_new = std::exchange(entry.collection, collection_) != collection_;
  bits = (bits & mask_of(expr.width)) | (is_new ? 0 : entry.demand);
  if (std::exchange(entry.demand, bits) == bits && !is_new) return;
  if ((*this)(id).is_ready()) {
    if (is_new) collected_.push_back(id);
    return;
  }
  const bool selects = expr.kind == Expr::Kind::Operation && expr.op == Op::Select;
  const Result condition = selects ? (*this)(expr.arguments[0]) : Result{Status::Open};
  for (size_t at = 0; at < expr.arguments.size() && expr.arguments[at] != kNone<ExprId>; ++at) {
    if (at == 0 || !condition.is(at == 1 ? 0 : 1)) collect(expr.arguments[at], demand_on(expr, at, bits));
  }
}

Bindings Evaluator::collected() {
  Bindings bindings;
  for (const ExprId id : collected_) {
    Value value = entries_[index(id)].result.value;
    if (value.is_known()) value.bits &= entries_[index(id)].demand;
    bindings.emplace_back(id, value);
  }
  collected_.clear();
  ++collection_;
  return bindings;
}

}  // namespace gpubmc::protocol
