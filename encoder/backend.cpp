#include "encoder/backend.hpp"

#include <z3++.h>

#include <bit>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace gpubmc::encoder {
namespace {

constexpr auto kPollInterval = std::chrono::milliseconds(10);
constexpr size_t kMaxTermsToReuse = 20'000;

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

  bool is_reusable = true;

 private:
  static std::unique_ptr<z3::context>& spare() {
    thread_local std::unique_ptr<z3::context> kept;
    return kept;
  }

  std::unique_ptr<z3::context> context_;
};

// Interrupts Z3 once the budget is spent.
class Watchdog {
 public:
  Watchdog(BorrowedContext& context, const Budget& budget)
      : thread_([this, &context, &budget](const std::stop_token& stop) {
          std::unique_lock lock(mutex_);
          while (!wake_.wait_for(lock, stop, kPollInterval, [&] { return stop.stop_requested(); })) {
            if (!budget.spent()) continue;
            context.is_reusable = false;
            (*context).interrupt();
          }
        }) {}

 private:
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::jthread thread_;
};

}  // namespace

class Backend::Session {
 public:
  Session(Terms& terms, const Budget& budget) : terms_(terms), budget_(budget) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { borrowed_.is_reusable = borrowed_.is_reusable && translated_.size() < kMaxTermsToReuse; }

  void add_clause(std::span<const Term> literals) {
    z3::expr_vector parts(context_);
    for (const Term literal : literals) parts.push_back(translate(literal));
    solver_.add(literals.size() == 1 ? parts[0] : z3::mk_or(parts));
  }

  std::optional<Valuation> solve(Term assumption) {
    z3::expr assumed = translate(assumption);
    z3::check_result answer = z3::unknown;
    try {
      const Watchdog watchdog(borrowed_, budget_);
      answer = solver_.check(1, &assumed);
    } catch (const z3::exception& error) {
      budget_.check();
      throw LimitReached(std::string("Z3 gave up: ") + error.msg());
    }
    budget_.check();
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

  std::vector<Term> applications;

 private:
  // Terms of width 1 are Booleans.
  z3::expr translate(Term term) {
    const auto is_done = [&](Term part) {
      return index(part.node) < translated_.size() && static_cast<Z3_ast>(translated_[index(part.node)]) != nullptr;
    };
    bottom_up(terms_, term, is_done, [&](Term part) {
      if (++work_ % 4096 == 0) budget_.check();
      const z3::expr built = build(part);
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
    return term.width == 1 ? !base : base + context_.bv_val(term.addend, term.width);
  }

  z3::expr bits(Term term) {
    return term.width == 1 ? z3::ite(known(term), context_.bv_val(1, 1), context_.bv_val(0, 1)) : known(term);
  }

  z3::expr leaf(Term term, unsigned width) {
    const z3::symbol name = context_.int_symbol(++symbols_);
    z3::expr value = context_.constant(name, term.width == 1 ? context_.bool_sort() : context_.bv_sort(width));
    leaves_.emplace_back(term, value.decl());
    return value;
  }

  // Spelling out the leading zeros keeps them out of every circuit that the variable enters.
  z3::expr variable(Term term, uint64_t limit) {
    const auto used = static_cast<unsigned>(std::bit_width(limit));
    const z3::expr value = leaf(term, used);
    if (limit != mask_of(used)) solver_.add(z3::ule(value, context_.bv_val(limit, used)));
    return used == term.width ? value : z3::zext(value, term.width - used);
  }

  static z3::expr negation(const z3::expr& literal) { return literal.is_not() ? literal.arg(0) : !literal; }

  // Guards are long chains that share their beginnings, and Z3's simplifier would flatten a copy of each.
  z3::expr conjunction(const z3::expr& a, const z3::expr& b) {
    z3::expr both = context_.constant(context_.int_symbol(++symbols_), context_.bool_sort());
    solver_.add(!both || a);
    solver_.add(!both || b);
    z3::expr_vector any(context_);
    for (const z3::expr& literal : {both, negation(a), negation(b)}) any.push_back(literal);
    solver_.add(z3::mk_or(any));
    return both;
  }

  z3::expr build(Term term) {
    const TermNode& node = terms_[term];
    const auto [a, b, c] = node.arguments;
    if (node.kind == TermNode::Kind::Variable) return variable(term, a.addend);
    if (node.kind == TermNode::Kind::Deferred) return known(terms_.definition(term));
    if (node.kind == TermNode::Kind::Initial || node.is(Op::Float)) {
      applications.push_back(term);
      return leaf(term, term.width);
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
      case Op::Address:
        return z3::concat(a.extract(63 - kOffsetBits, 0), context_.bv_val(0, kOffsetBits)) +
               z3::sext(b.extract(kOffsetBits - 1, 0), 64 - kOffsetBits);
      default: throw std::logic_error("a term has an operation that building should have rewritten");
    }
  }

  Terms& terms_;
  const Budget& budget_;
  BorrowedContext borrowed_;
  z3::context& context_ = *borrowed_;
  z3::solver solver_{context_, "QF_BV"};
  std::vector<z3::expr> translated_;  // by node
  std::vector<std::pair<Term, z3::func_decl>> leaves_;
  int symbols_ = 0;
  uint64_t work_ = 0;
};

Backend::Backend(Terms& terms, const Budget& budget) : session_(std::make_unique<Session>(terms, budget)) {}
Backend::~Backend() = default;

void Backend::add_clause(std::span<const Term> literals) { session_->add_clause(literals); }
std::optional<Valuation> Backend::solve(Term assumption) { return session_->solve(assumption); }
const std::vector<Term>& Backend::applications() const { return session_->applications; }

}  // namespace gpubmc::encoder
