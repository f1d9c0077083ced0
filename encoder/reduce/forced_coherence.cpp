#include "encoder/reduce/forced_coherence.hpp"

#include <algorithm>
#include <set>

#include "encoder/program/substitution.hpp"

namespace gpubmc::encoder {
namespace {

constexpr uint64_t kTrialsPerPair = 8;

class CoherenceFollower {
 public:
  CoherenceFollower(const Program& program, const AddressClass& address_class, StaticOrder& order,
                    const Thresholds& thresholds)
      : program_(program), terms_(*program.terms), order_(order), space_(program[address_class.accesses[0]].space) {
    const size_t max_reads = thresholds.reads_per_write;  // earlier ones are taken to return anything
    sequence_.values.push_back(program.initial.at(address_class.object).read(terms_, address_class.extent));
    std::unordered_map<ThreadId, std::vector<Read>> reads;
    for (const NodeId access : address_class.accesses) {
      std::vector<Read>& own = reads[program[access].thread];
      if (terms_.is_variable(program[access].loaded)) own.push_back({access});
      if (own.size() > max_reads) own.erase(own.begin());
      if (program[access].may_supply()) waiting_.push_back({access, own});
    }
    trials_left_ = kTrialsPerPair * (waiting_.size() + max_reads) * (waiting_.size() + max_reads);
  }

  std::optional<ValueSequence> run(const Context& context) {
    if (waiting_.size() < 2 || waiting_.size() > context.options.thresholds.followed_writes) return std::nullopt;
    for (;;) {
      context.budget.check();
      successors_.clear();
      for (Write& write : waiting_) {
        if (has_plausible_reads(write) && is_due(write.node)) try_reads(write, 0, {});
        if (successors_.size() > 1 || trials_left_ == 0) return std::nullopt;
      }
      if (successors_.empty()) break;
      const auto [next, value] = *successors_.begin();
      if (!value.exists() || !value.is_constant()) return std::nullopt;
      sequence_.order.writes.push_back(next);
      sequence_.values.push_back(value);
      std::erase_if(waiting_, [&](const Write& write) { return write.node == next; });
    }
    for (const Write& write : waiting_) sequence_.order.never_made.push_back(write.node);
    return std::move(sequence_);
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
      for (; read.tried < sequence_.values.size(); ++read.tried) {
        if (given({{program_[read.node].loaded, sequence_.values[read.tried]}}, program_[write.node].writes) != kFalse)
          read.plausible.push_back(read.tried);
      }
      return !read.plausible.empty();
    });
  }

  // Whether the static order lets this write come next: it precedes no write that is already in the sequence, and no
  // write that surely precedes it is still missing.
  bool is_due(NodeId write) {
    const auto is_needed = [&](const Write& other) {
      return order_.before(other.node, write, space_) &&
             terms_.implies(program_[write].writes, program_[other.node].writes);
    };
    return std::ranges::none_of(waiting_, is_needed) && std::ranges::none_of(sequence_.order.writes, [&](NodeId made) {
             return order_.before(write, made, space_);
           });
  }

  size_t oldest_visible(NodeId read) {
    size_t position = sequence_.order.writes.size();
    while (position > 0 && !order_.before(sequence_.order.writes[position - 1], read, space_)) --position;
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
    from = read.node == write.node ? sequence_.order.writes.size() : std::max(from, oldest_visible(read.node));
    for (const size_t position : read.plausible) {
      if (position < from || successors_.size() > 1 || trials_left_ == 0) continue;
      Assignment more = so_far;
      more.emplace_back(program_[read.node].loaded, sequence_.values[position]);
      try_reads(write, position, more);
    }
  }

  const Program& program_;
  Terms& terms_;
  StaticOrder& order_;
  Space space_;
  std::vector<Write> waiting_;
  ValueSequence sequence_;
  std::set<std::pair<NodeId, Term>> successors_;  // the writes that can come next, with their values
  uint64_t trials_left_ = 0;
};

}  // namespace

std::optional<ValueSequence> follow_writes(const Program& program, const AddressClass& address_class,
                                           StaticOrder& order, const Context& context) {
  return CoherenceFollower(program, address_class, order, context.options.thresholds).run(context);
}

}  // namespace gpubmc::encoder
