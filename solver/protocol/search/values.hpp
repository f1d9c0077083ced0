// The values of a class's expressions, as far as the reads so far determine them.
#pragma once

#include <map>

#include "solver/protocol/skeleton/skeleton.hpp"

namespace gpubmc::protocol {

// A value that differs between the members of a class, such as a thread's number, is a table with a row for each.
struct Value {
  enum class Kind : uint8_t {
    Unknown,
    Known,
    Own,      // the row of this process
    Another,  // the row of another process
    Anyones,
  };
  Kind kind = Kind::Unknown;
  ExprId origin = kNone<ExprId>;  // of Another and Anyones: values with one origin are of one row
  uint64_t bits = 0;              // or the table

  static Value of(uint64_t bits) { return {.kind = Kind::Known, .bits = bits}; }
  bool is_known() const { return kind == Kind::Known; }
  bool is_table() const { return kind >= Kind::Own; }
  auto operator<=>(const Value&) const = default;
};

// As any process sees it.
inline Value as_shared(Value value) {
  return value.is_table() ? Value{.kind = Value::Kind::Anyones, .bits = value.bits} : value;
}

class Tables {
 public:
  // Known if all rows are equal, and else `like` with this table.
  Value make(const std::vector<uint64_t>& rows, Value like, ClassId of);
  const std::vector<uint64_t>& rows(Value value) const { return *tables_[value.bits].rows; }
  ClassId class_of(Value value) const { return tables_[value.bits].of; }
  // Of two tables, at rows that need not be the same.
  bool must_differ(Value a, Value b) const;

 private:
  struct Table {
    ClassId of{};
    const std::vector<uint64_t>* rows = nullptr;
    std::vector<uint64_t> distinct;  // sorted
  };

  std::vector<Table> tables_;
  std::map<std::pair<ClassId, std::vector<uint64_t>>, uint64_t> numbers_;
};

using Bindings = std::vector<std::pair<ExprId, Value>>;

class Evaluator {
 public:
  struct Result {
    // Pending: the cause is a read that has not been made. Open: it has few values, which can be tried in turn.
    enum class Status : uint8_t { Ready, Open, Pending };
    Status status = Status::Ready;
    ExprId cause = kNone<ExprId>;
    Value value;

    bool is_ready() const { return status == Status::Ready; }
    bool is(uint64_t bits) const { return is_ready() && value == Value::of(bits); }
  };

  Evaluator(const ProcessClass& process, ClassId id, Tables& tables);

  Result operator()(ExprId id);
  void bind(ExprId id, Value value);
  size_t mark() const { return trail_.size(); }
  void undo_to(size_t mark);

  // Collects the bindings that the values of some expressions still rest on. With just those bound, they are the same.
  // Bits that cannot change them are cleared, so that processes which differ only there are in one local state.
  void collect(ExprId id, uint64_t bits = UINT64_MAX);
  Bindings collected();

 private:
  struct Entry {
    Result result;
    uint64_t version = 0;  // in which a result that is not Ready was found
    uint64_t collection = 0;
    uint64_t demand = 0;  // the bits that matter to that collection
    bool is_bound = false;
  };

  Result compute(ExprId id);
  uint64_t demand_on(const Expr& expr, size_t at, uint64_t bits);
  Value apply(const Expr& expr, const std::array<Value, 3>& operands);
  uint64_t apply(const Expr& expr, const std::array<uint64_t, 3>& operands) const;

  const ProcessClass& process_;
  Tables& tables_;
  std::vector<Entry> entries_;
  std::vector<ExprId> trail_;
  std::map<std::pair<ExprId, std::array<Value, 3>>, Value> of_tables_;
  uint64_t version_ = 1;
  uint64_t collection_ = 1;
  std::vector<ExprId> collected_;
};

}  // namespace gpubmc::protocol
