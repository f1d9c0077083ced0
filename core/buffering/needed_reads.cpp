#include "core/buffering/needed_reads.hpp"

#include <algorithm>
#include <ranges>

namespace gpubmc {
namespace {

class Tracer {
 public:
  Tracer(const Code& code, const Targets& targets)
      : code_(code), targets_(targets), reads_{std::vector<bool>(code.instruction_count)} {
    for (const Function& function : code.functions) live_.emplace_back(function.register_count);
  }

  NeededReads run() {
    do {
      has_grown_ = false;
      for (size_t at = 0; at < code_.functions.size(); ++at) {
        function_ = make_id<FunctionId>(at);
        for (const CodeBlock& block : std::views::reverse(code_[function_].blocks)) trace(block);
      }
    } while (has_grown_);
    return std::move(reads_);
  }

 private:
  bool is_live(const Operand& reg) const { return live_[index(function_)][reg.bits]; }

  void need(std::span<const Operand> operands) {
    for (const Operand& operand : operands) {
      if (!operand.is_register || is_live(operand)) continue;
      live_[index(function_)][operand.bits] = true;
      has_grown_ = true;
    }
  }

  void trace(const CodeBlock& block) {
    need(block.end.operands);
    for (const Edge& edge : block.end.edges) {
      for (const Edge::Move& move : edge.moves) {
        if (is_live(move.to)) need({&move.from, 1});
      }
    }
    for (const Instruction& instruction : std::views::reverse(block.body)) trace(instruction);
  }

  void trace(const Instruction& instruction) {
    const Op op = instruction.op;
    // A lane at another call may use what this one offers.
    const bool is_offered = op == Op::Barrier && !instruction.is_aligned && instruction.exchange != Exchange::None;
    const bool is_used = is_offered || op == Op::CompareExchange || op == Op::Test || is_invocation(op) ||
                         std::ranges::any_of(instruction.results, [&](const Operand& reg) { return is_live(reg); });
    need(is_used ? std::span(instruction.operands) : instruction.steering());
    if (!is_access(op)) return;
    if (is_used && !reads_.has(instruction)) {
      reads_.by_instruction[index(instruction.id)] = true;
      reads_.targets.insert(targets_.of(function_, instruction));
      has_grown_ = true;
    }
    if (only_reads(op) || !instruction.written().is_register || is_live(instruction.written())) return;
    if (instruction.access.allows_equal || reads_.may_see(targets_.of(function_, instruction)))
      need(instruction.operands);
  }

  const Code& code_;
  const Targets& targets_;
  NeededReads reads_;
  std::vector<std::vector<bool>> live_;  // by function and register
  FunctionId function_{};
  bool has_grown_ = false;
};

}  // namespace

bool NeededReads::may_see(const Target& written) const {
  return std::ranges::any_of(targets, [&](const Target& read) { return read.may_overlap(written); });
}

NeededReads needed_reads(const Code& code, const Targets& targets) { return Tracer(code, targets).run(); }

bool are_unobserved(const Code& code, const std::vector<Finding>& findings) {
  std::set<std::string> sites;
  for (const Finding& finding : findings) {
    const FindingKey key = finding_key(code.source, finding);
    if (is_race(finding.kind)) sites.insert(key.sites.begin(), key.sites.end());
  }
  const Targets targets(code);
  NeededReads observers = needed_reads(code, targets);
  std::set<Target> racy;
  for (size_t at = 0; at < code.functions.size(); ++at) {
    for (const CodeBlock& block : code.functions[at].blocks) {
      for (const Instruction& access : block.body) {
        if (!is_access(access.op)) continue;
        if (is_atomic(access.access.order)) observers.targets.insert(targets.of(make_id<FunctionId>(at), access));
        if (sites.contains(finding_key(code.source, {}, access.site, access.site).sites[0]))
          racy.insert(targets.of(make_id<FunctionId>(at), access));
      }
    }
  }
  return std::ranges::none_of(racy, [&](const Target& target) { return observers.may_see(target); });
}

}  // namespace gpubmc
