#include "encoder/formula/z3_backend.hpp"

#include <z3++.h>

#include <bit>
#include <condition_variable>
#include <mutex>
#include <ostream>
#include <thread>
#include <utility>

namespace gpubmc::encoder {
namespace {

constexpr auto kPollInterval = std::chrono::milliseconds(10);
constexpr size_t kMaxTermsToReuse = 20'000;
constexpr size_t kMaxAssumptions = 16;
// Most questions fall to a few conflicts, and simplifying the clauses would take longer than those.
constexpr unsigned kConflictsBeforeSimplifying = 20'000;

// A context takes longer to make than a small formula takes to solve, so each thread keeps its last one, emptied.
class BorrowedContext {
 public:
  BorrowedContext() : context_(spare() ? std::move(spare()) : std::make_unique<z3::context>()) {}
  BorrowedContext(const BorrowedContext&) = delete;
  BorrowedContext& operator=(const BorrowedContext&) = delete;
  ~BorrowedContext() {
    if (is_reusable) spare() = std::move(context_);
  }
  z3::context& operator*() const { return *context_; }

  std::atomic<bool> is_reusable = true;

 private:
  static std::unique_ptr<z3::context>& spare() {
    thread_local std::unique_ptr<z3::context> kept;
    return kept;
  }

  std::unique_ptr<z3::context> context_;
};

// Interrupts Z3 once the budget is spent.
std::jthread watchdog(BorrowedContext& context, const Budget& budget) {
  return std::jthread([&context, &budget](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any wake;
    std::unique_lock lock(mutex);
    while (!wake.wait_for(lock, stop, kPollInterval, [&] { return stop.stop_requested(); })) {
      if (!budget.spent()) continue;
      context.is_reusable = false;
      (*context).interrupt();
    }
  });
}

// An interrupt makes whichever call of Z3 comes next throw.
template <class Call>
auto guarded(const Budget& budget, Call call) {
  try {
    return call();
  } catch (const z3::exception& error) {
    budget.check();
    throw LimitReached(std::string("Z3 gave up: ") + error.msg());
  }
}

z3::expr negation(const z3::expr& literal) { return literal.is_not() ? literal.arg(0) : !literal; }

}  // namespace

class Z3Backend::Session {
 public:
  Session(Terms& terms, const Options& options, const Budget& budget)
      : terms_(terms), options_(options), budget_(budget) {
    if (dump_ != nullptr) *dump_ << "(reset)\n(set-logic QF_BV)\n";
    solver_.set("simplify.delay", kConflictsBeforeSimplifying);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (translated_.size() > kMaxTermsToReuse) borrowed_.is_reusable = false;
  }

  void add_clause(std::span<const Term> literals) {
    z3::expr_vector parts(context_);
    for (const Term literal : literals) parts.push_back(translate(literal));
    defer(literals.size() == 1 ? parts[0] : z3::mk_or(parts));
  }

  void comment(const std::string& text) {
    if (dump_ != nullptr) *dump_ << "; " << text << '\n';
  }

  bool refutes(Term assumption) { return check(assumption, options_.thresholds.short_search_conflicts) == z3::unsat; }

  std::optional<Valuation> solve(Term assumption) {
    const z3::check_result answer = check(assumption, UINT32_MAX);
    if (answer == z3::unknown) throw LimitReached("Z3 gave up: " + solver_.reason_unknown());
    if (answer == z3::unsat) return std::nullopt;
    const z3::model model = solver_.get_model();
    Valuation valuation(terms_);
    for (const auto& [leaf, declaration] : leaves_) {
      const z3::expr value = model.get_const_interp(declaration);
      const bool is_free = static_cast<Z3_ast>(value) == nullptr;
      valuation.assign(leaf, is_free ? 0 : value.is_bool() ? value.is_true() : value.get_numeral_uint64());
    }
    return valuation;
  }

  z3::check_result check(Term assumption, unsigned conflicts) {
    const z3::expr_vector assumed = conjuncts(assumption);
    hand_over_clauses();
    limit_conflicts(conflicts);
    if (dump_ != nullptr) {
      *dump_ << "(check-sat-assuming (";
      for (unsigned at = 0; at < assumed.size(); ++at) *dump_ << (at == 0 ? "" : " ") << assumed[static_cast<int>(at)];
      *dump_ << "))\n" << std::flush;  // the question that never ends is the one that is wanted most
    }
    const z3::check_result answer = solver_.check(assumed);
    budget_.check();
    if (dump_ != nullptr) *dump_ << "; " << answer << '\n';
    if (answer == z3::unsat) remember_refutation();
    return answer;
  }

  const Budget& budget() const { return budget_; }

  std::vector<Term> applications;

 private:
  bool is_translated(Term term) const {
    return index(term.node) < translated_.size() && static_cast<Z3_ast>(translated_[index(term.node)]) != nullptr;
  }

  z3::expr declare(const z3::sort& sort) {
    z3::expr constant = context_.constant(context_.int_symbol(++symbols_), sort);
    if (dump_ != nullptr) *dump_ << constant.decl() << '\n';
    return constant;
  }

  void assert_now(const z3::expr& fact) {
    if (dump_ != nullptr) *dump_ << "(assert " << fact << ")\n";
    solver_.add(fact);
  }

  // Until hand_over_clauses().
  void defer(const z3::expr& clause) {
    if (dump_ != nullptr) *dump_ << "(assert " << clause << ")\n";
    clauses_.push_back(clause);
  }

  void limit_conflicts(unsigned conflicts) {
    if (std::exchange(conflict_limit_, conflicts) != conflicts) solver_.set("max_conflicts", conflicts);
  }

  // Z3 forgets which assumptions clashed. As a clause they are a step that later questions need not prove again.
  void remember_refutation() {
    z3::expr_vector denied(context_);
    for (const z3::expr& literal : solver_.unsat_core()) denied.push_back(negation(literal));
    if (!denied.empty()) defer(denied.size() == 1 ? denied[0] : z3::mk_or(denied));
  }

  // A conjunction that is only ever assumed needs no name.
  z3::expr_vector conjuncts(Term assumption) {
    z3::expr_vector found(context_);
    for (std::vector<Term> open{assumption}; !open.empty();) {
      const Term next = open.back();
      open.pop_back();
      const TermNode& node = terms_[next];
      if (next.addend == 0 && node.is(Op::And) && !is_translated(next) &&
          open.size() + found.size() < kMaxAssumptions) {
        open.insert(open.end(), {node.arguments[0], node.arguments[1]});
      } else {
        found.push_back(translate(next));
      }
    }
    return found;
  }

  // Z3 skips its seven passes of preprocessing for a batch of plain clauses, so the arithmetic goes in by itself first.
  void hand_over_clauses() {
    if (has_new_arithmetic_ && clauses_.size() >= options_.thresholds.large_clause_batch) {
      const z3::expr any = fresh();
      std::array contradiction{any, !any};
      solver_.check(contradiction.size(), contradiction.data());
    }
    has_new_arithmetic_ = false;
    for (const z3::expr& clause : clauses_) solver_.add(clause);
    clauses_.clear();
  }

  // Terms of width 1 become literals.
  z3::expr translate(Term term) {
    const auto is_done = [&](Term part) { return is_translated(part); };
    bottom_up(terms_, term, is_done, [&](Term part) {
      if (++work_ % 4096 == 0) budget_.check();
      const z3::expr built = named(build(part));
      if (index(part.node) >= translated_.size()) translated_.resize(terms_.size(), z3::expr(context_));
      translated_[index(part.node)] = built;
    });
    return known(term);
  }

  z3::expr known(Term term) {
    if (term.is_constant())
      return term.width == 1 ? context_.bool_val(term == kTrue) : context_.bv_val(term.addend, term.width);
    const z3::expr& base = translated_[index(term.node)];
    if (term.addend == 0) return base;
    return term.width == 1 ? negation(base) : base + context_.bv_val(term.addend, term.width);
  }

  z3::expr bits(Term term) {
    return term.width == 1 ? z3::ite(known(term), context_.bv_val(1, 1), context_.bv_val(0, 1)) : known(term);
  }

  z3::expr leaf(Term term, unsigned width) {
    z3::expr value = declare(term.width == 1 ? context_.bool_sort() : context_.bv_sort(width));
    leaves_.emplace_back(term, value.decl());
    return value;
  }

  // Spelling out the leading zeros keeps them out of every circuit that the variable enters.
  z3::expr variable(Term term, uint64_t limit) {
    const auto used = static_cast<unsigned>(std::bit_width(limit));
    const z3::expr value = leaf(term, used);
    if (limit != mask_of(used)) assert_now(z3::ule(value, context_.bv_val(limit, used)));
    return used == term.width ? value : z3::zext(value, term.width - used);
  }

  z3::expr fresh() { return declare(context_.bool_sort()); }

  z3::expr conjunction(const z3::expr& a, const z3::expr& b) {
    z3::expr both = fresh();
    z3::expr_vector any(context_);
    for (const z3::expr& literal : {both, negation(a), negation(b)}) any.push_back(literal);
    for (const z3::expr& clause : {!both || a, !both || b, z3::mk_or(any)}) defer(clause);
    return both;
  }

  z3::expr named(const z3::expr& value) {
    if (!value.is_bool() || value.is_const() || (value.is_not() && value.arg(0).is_const())) return value;
    z3::expr name = fresh();
    assert_now(name == value);
    has_new_arithmetic_ = true;
    return name;
  }

  z3::expr build(Term term) {
    const TermNode& node = terms_[term];
    const auto [a, b, c] = node.arguments;
    if (node.kind == TermNode::Kind::Variable) return variable(term, a.addend);
    if (node.kind == TermNode::Kind::Deferred) return known(terms_.definition(term));
    if (node.kind == TermNode::Kind::Initial || node.is(Op::Float)) {
      applications.push_back(term);
      return node.reads_pattern() ? variable(term, b.addend) : leaf(term, term.width);
    }
    if (node.width == 1 && node.is(Op::And)) return conjunction(known(a), known(b));
    if (node.is(Op::Select)) return z3::ite(known(a), known(b), known(c));
    if (node.is(Op::Eq)) return known(a) == known(b);
    if (node.is(Op::Ult)) return z3::ult(bits(a), bits(b));
    if (node.is(Op::Slt)) return bits(a) < bits(b);
    if (node.width == 1 && node.is(Op::Xor)) return !(known(a) == known(b));
    const z3::expr value = arithmetic(node);
    return node.width == 1 ? value == context_.bv_val(1, 1) : value;
  }

  z3::expr arithmetic(const TermNode& node) {
    const z3::expr a = bits(node.arguments[0]);
    if (node.kind == TermNode::Kind::Extract) return a.extract(node.payload + node.width - 1, node.payload);
    if (node.is(Op::ZExt)) return z3::zext(a, node.width - node.arguments[0].width);
    if (node.is(Op::SExt)) return z3::sext(a, node.width - node.arguments[0].width);
    const z3::expr b = bits(node.arguments[1]);
    if (node.kind == TermNode::Kind::Concat) return z3::concat(a, b);
    switch (node.op) {
      case Op::Add: return a + b;
      case Op::Sub: return a - b;
      case Op::Mul: return a * b;
      case Op::UDiv: return z3::udiv(a, b);
      case Op::SDiv: return a / b;
      case Op::URem: return z3::urem(a, b);
      case Op::SRem: return z3::srem(a, b);
      case Op::And: return a & b;
      case Op::Or: return a | b;
      case Op::Xor: return a ^ b;
      case Op::Shl: return z3::shl(a, b);
      case Op::LShr: return z3::lshr(a, b);
      case Op::AShr: return z3::ashr(a, b);
      case Op::Address: {
        const z3::expr fits = z3::sext(b.extract(kOffsetBits - 1, 0), 64 - kOffsetBits) == b;
        const z3::expr far = (b & context_.bv_val(kFarOffset - 1, 64)) | context_.bv_val(kFarOffset, 64);
        return z3::concat(a.extract(63 - kOffsetBits, 0), context_.bv_val(0, kOffsetBits)) + z3::ite(fits, b, far);
      }
      default: throw std::logic_error("a term has an operation that building should have rewritten");
    }
  }

  Terms& terms_;
  const Options& options_;
  const Budget& budget_;
  std::ostream* dump_ = options_.smt_dump;
  BorrowedContext borrowed_;
  z3::context& context_ = *borrowed_;
  z3::solver solver_{context_, "QF_BV"};
  std::vector<z3::expr> translated_;  // by node
  std::vector<std::pair<Term, z3::func_decl>> leaves_;
  unsigned conflict_limit_ = UINT32_MAX;
  int symbols_ = 0;
  uint64_t work_ = 0;
  std::vector<z3::expr> clauses_;  // not yet handed over
  bool has_new_arithmetic_ = false;
  std::jthread watchdog_ = watchdog(borrowed_, budget_);
};

Z3Backend::Z3Backend(Terms& terms, const Options& options, const Budget& budget)
    : session_(std::make_unique<Session>(terms, options, budget)) {}
Z3Backend::~Z3Backend() = default;

void Z3Backend::add_clause(std::span<const Term> literals) {
  guarded(session_->budget(), [&] { session_->add_clause(literals); });
}

void Z3Backend::comment(const std::string& text) { session_->comment(text); }

std::optional<Valuation> Z3Backend::solve(Term assumption) {
  return guarded(session_->budget(), [&] { return session_->solve(assumption); });
}

bool Z3Backend::refutes(Term assumption) {
  return guarded(session_->budget(), [&] { return session_->refutes(assumption); });
}

const std::vector<Term>& Z3Backend::applications() const { return session_->applications; }

}  // namespace gpubmc::encoder
