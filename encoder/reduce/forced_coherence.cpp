#include "encoder/reduce/forced_coherence.hpp"

#include <algorithm>
#include <set>

#include "encoder/program/substitution.hpp"

namespace gpubmc::encoder {
namespace {

constexpr size_t kMaxWrites = 2048;
constexpr size_t kMaxReads = 6;  // before one write; earlier ones are taken to be unknown
constexpr uint64_t kTrialsPerPair = 8;

class Follower {
 public:
  Follower(const Program& program, const Cohort& cohort, StaticOrder& order)
      : program_(program), terms_(*program.terms), order_(order), space_(program[cohort.accesses[0]].space) {
    chain_.values.push_back(program.initial.at(cohort.object).read(terms_, cohort.extent));
    std::unordered_map<ThreadId, std::vector<Read>> reads;
    for (const NodeId access : cohort.accesses) {
      std::vector<Read>& own = reads[program[access].thread];
      if (terms_.is_variable(program[access].loaded)) own.push_back({access});
      if (own.size() > kMaxReads) own.erase(own.begin());
      if (program[access].may_supply()) waiting_.push_back({access, own});
    }
    trials_left_ = kTrialsPerPair * (waiting_.size() + kMaxReads) * (waiting_.size() + kMaxReads);
  }

  std::optional<Chain> run(const Budget& budget) {
    if (waiting_.size() < 2 || waiting_.size() > kMaxWrites) return std::nullopt;
    for (;;) {
      budget.check();
      successors_.clear();
      for (Write& write : waiting_) {
        if (has_plausible_reads(write) && is_due(write.node)) try_reads(write, 0, {});
        if (successors_.size() > 1 || trials_left_ == 0) return std::nullopt;
      }
      if (successors_.empty()) break;
      const auto [next, value] = *successors_.begin();
      if (!value.exists() || !value.is_constant()) return std::nullopt;
      chain_.order.writes.push_back(next);
      chain_.values.push_back(value);
      std::erase_if(waiting_, [&](const Write& write) { return write.node == next; });
    }
    for (const Write& write : waiting_) chain_.order.never_made.push_back(write.node);
    return std::move(chain_);
  }

 private:
  using Assignment = std::vector<std::pair<Term, Term>>;

  struct Read {
    NodeId node{};
    std::vector<size_t> plausible;  // the positions whose value does not by itself prevent the write
    size_t tried = 0;
  };

  struct Write {
    NodeId node{};
    std::vector<Read> reads;
  };

  Term given(const Assignment& assignment, Term term) {
    if (trials_left_ > 0) --trials_left_;
    return Substitution(terms_, assignment)(term);
  }

  bool has_plausible_reads(Write& write) {
    return std::ranges::all_of(write.reads, [&](Read& read) {
      for (; read.tried < chain_.values.size(); ++read.tried) {
        if (given({{program_[read.node].loaded, chain_.values[read.tried]}}, program_[write.node].writes) != kFalse)
          read.plausible.push_back(read.tried);
      }
      return !read.plausible.empty();
    });
  }

  // It happens before no write that was made, and every write that it cannot do without was made.
  bool is_due(NodeId write) {
    const auto is_needed = [&](const Write& other) {
      return order_.before(other.node, write, space_) &&
             terms_.implies(program_[write].writes, program_[other.node].writes);
    };
    return std::ranges::none_of(waiting_, is_needed) &&
           std::ranges::none_of(chain_.order.writes, [&](NodeId made) { return order_.before(write, made, space_); });
  }

  size_t oldest_visible(NodeId read) {
    size_t position = chain_.order.writes.size();
    while (position > 0 && !order_.before(chain_.order.writes[position - 1], read, space_)) --position;
    return position;
  }

  // A read that is not made can be given any position, so it is enough to try rising ones.
  void try_reads(const Write& write, size_t from, const Assignment& so_far) {
    const Node& node = program_[write.node];
    if (given(so_far, node.writes) == kFalse) return;
    if (so_far.size() == write.reads.size()) {
      successors_.emplace(write.node, given(so_far, node.stored));
      return;
    }
    const Read& read = write.reads[so_far.size()];
    from = read.node == write.node ? chain_.order.writes.size() : std::max(from, oldest_visible(read.node));
    for (const size_t position : read.plausible) {
      if (position < from || successors_.size() > 1 || trials_left_ == 0) continue;
      Assignment more = so_far;
      more.emplace_back(program_[read.node].loaded, chain_.values[position]);
      try_reads(write, position, more);
    }
  }

  const Program& program_;
  Terms& terms_;
  StaticOrder& order_;
  Space space_;
  std::vector<Write> waiting_;
  Chain chain_;
  std::set<std::pair<NodeId, Term>> successors_;  // the writes that can come next, with their values
  uint64_t trials_left_ = 0;
};

}  // namespace

std::optional<Chain> follow_writes(const Program& program, const Cohort& cohort, StaticOrder& order,
                                   const Budget& budget) {
  return Follower(program, cohort, order).run(budget);
}

}  // namespace gpubmc::encoder
