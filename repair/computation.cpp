// Registers and blocks are numbered differently once a barrier has gone, so each program is reduced to a set of facts
// that name neither: what each effect is computed from, and which effects can follow it.
#include "repair/computation.hpp"

#include <algorithm>
#include <set>

namespace gpubmc::repair {
namespace {

// How many instructions deep a label tells where a value comes from. Each of those has a label of its own.
constexpr int kLabelDepth = 4;

using Facts = std::set<uint64_t>;

struct Comparison {
  // The lines of the statements that were removed. A barrier's own tests go with it.
  std::set<std::pair<size_t, uint32_t>> removed;
  // If the programs number their objects differently, the constants below this are not told apart.
  uint64_t blurred_objects = 0;
};

uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>{}(text); }

uint64_t hash_of(std::initializer_list<uint64_t> parts) {
  uint64_t hash = 0;
  for (const uint64_t part : parts) hash = mix(hash, part);
  return hash;
}

bool is_effect(const Instruction& instruction) {
  const Op op = instruction.op;
  return may_concern_other_threads(op) && op != Op::Load && op != Op::Fence && op != Op::Barrier &&
         op != Op::ProxyFence && op != Op::Await;
}

class FunctionFacts {
 public:
  FunctionFacts(const Sources& sources, const Code& code, const Function& function, const Comparison& comparison)
      : sources_(sources),
        code_(code),
        function_(function),
        comparison_(comparison),
        assignments_(function.register_count),
        copies_(function.register_count) {
    for (const CodeBlock& block : function.blocks) {
      std::ranges::for_each(block.body, [&](const Instruction& instruction) { note(instruction); });
      for (const Edge& edge : block.end.edges) {
        for (const auto& [to, from] : edge.moves) copies_[to.bits].push_back(from);
      }
    }
  }

  void add_to(Facts& facts) {
    facts_ = &facts;
    add_successors(0, CodeBlockId{});
    for (const CodeBlock& block : function_.blocks) {
      uint64_t previous = 0;
      for (const Instruction& instruction : block.body) {
        if (!counts(instruction)) continue;
        const uint64_t own = label(instruction, kLabelDepth);
        if (previous != 0) facts.insert(mix(previous, own));
        previous = own;
        std::ranges::for_each(instruction.operands, [&](const Operand& operand) { add_origins(operand); });
      }
      const bool end_counts = counts(block.end);
      if (end_counts) {
        if (previous != 0) facts.insert(mix(previous, label(block.end)));
        previous = label(block.end);
        std::ranges::for_each(block.end.operands, [&](const Operand& operand) { add_origins(operand); });
      }
      for (size_t edge = 0; previous != 0 && edge < block.end.edges.size(); ++edge)
        add_successors(end_counts ? mix(previous, edge) : previous, block.end.edges[edge].target);
    }
  }

 private:
  // What a register can hold, through any copies.
  struct Origins {
    std::vector<const Instruction*> instructions;
    std::vector<uint64_t> leaves;  // the labels of constants and parameters
  };

  void note(const Instruction& instruction) {
    if (instruction.op == Op::Move) {
      copies_[instruction.results[0].bits].push_back(instruction.operands[0]);
    } else {
      for (const Operand& result : instruction.results) assignments_[result.bits].push_back(&instruction);
    }
  }

  bool is_users(SiteId site) const { return code_.source.user_site(site) != kNone<SiteId>; }
  bool counts(const Instruction& instruction) const { return is_effect(instruction) && is_users(instruction.site); }

  bool counts(const Terminator& end) const {
    if (end.kind == Terminator::Kind::Return) return true;
    if (end.kind == Terminator::Kind::Jump || !is_users(end.site)) return false;
    const Site& site = code_.source[code_.source.user_site(end.site)];
    return !comparison_.removed.contains({sources_.file_of(site).value_or(kNowhere), site.line});
  }

  uint64_t label(SiteId site) const {
    uint64_t hash = 0;
    for (; site != kNone<SiteId>; site = code_.source[site].inlined_at) {
      if (code_.source[site].is_user) hash = mix(hash, code_.source[site].line);
    }
    return hash;
  }

  uint64_t label_of_constant(const Operand& constant) const {
    const bool is_blurred = constant.width == kObjectWidth && constant.bits < comparison_.blurred_objects;
    return mix(is_blurred ? 0 : constant.bits, constant.width);
  }

  const Origins& origins_of(uint64_t reg) {
    const auto [entry, is_new] = origins_.try_emplace(reg);
    Origins& origins = entry->second;
    std::set<uint64_t> seen{reg};
    for (std::vector<uint64_t> work{reg}; is_new && !work.empty();) {
      const uint64_t next = work.back();
      work.pop_back();
      origins.instructions.insert(origins.instructions.end(), assignments_[next].begin(), assignments_[next].end());
      const auto parameter = std::ranges::find(function_.parameters, next, &Operand::bits);
      if (parameter != function_.parameters.end()) origins.leaves.push_back(parameter - function_.parameters.begin());
      for (const Operand& from : copies_[next]) {
        if (!from.is_register) origins.leaves.push_back(label_of_constant(from));
        if (from.is_register && seen.insert(from.bits).second) work.push_back(from.bits);
      }
    }
    return origins;
  }

  uint64_t label(const Operand& operand, int depth) {
    if (!operand.is_register) return mix(0, label_of_constant(operand));
    if (depth == 0) return 0;
    const auto known = labels_.find({operand.bits, depth});
    if (known != labels_.end()) return known->second;
    const Origins& origins = origins_of(operand.bits);
    std::set<uint64_t> each(origins.leaves.begin(), origins.leaves.end());
    for (const Instruction* instruction : origins.instructions) each.insert(label(*instruction, depth - 1));
    uint64_t hash = 0;
    for (const uint64_t one : each) hash = mix(hash, one);
    return labels_[{operand.bits, depth}] = hash;
  }

  uint64_t label(const Instruction& instruction, int depth) {
    const auto number = [](auto value) { return static_cast<uint64_t>(value); };
    const VariableId variable =
        instruction.op == Op::Shared ? code_.shared[instruction.slot].variable : kNone<VariableId>;
    uint64_t hash = hash_of({number(instruction.op), number(instruction.floating.op), number(instruction.update),
                             number(instruction.position), instruction.axis, number(instruction.exchange),
                             only_yields_value(instruction.op) ? 0 : label(instruction.site),
                             variable == kNone<VariableId> ? 0 : hash_of(code_.source[variable].name)});
    for (const Operand& operand : instruction.operands) hash = mix(hash, label(operand, depth));
    return hash;
  }

  uint64_t label(const Terminator& end) {
    uint64_t hash = mix(static_cast<uint64_t>(end.kind), label(end.site));
    for (const Operand& operand : end.operands) hash = mix(hash, label(operand, kLabelDepth));
    return hash;
  }

  void add_origins(const Operand& used) {
    for (std::vector<Operand> work{used}; !work.empty();) {
      const Operand operand = work.back();
      work.pop_back();
      if (!operand.is_register || !needed_.insert(operand.bits).second) continue;
      for (const Instruction* instruction : origins_of(operand.bits).instructions) {
        facts_->insert(label(*instruction, kLabelDepth));
        work.insert(work.end(), instruction->operands.begin(), instruction->operands.end());
      }
    }
  }

  void add_successors(uint64_t before, CodeBlockId start) {
    std::set<CodeBlockId> seen{start};
    for (std::vector<CodeBlockId> work{start}; !work.empty();) {
      const CodeBlock& block = function_[work.back()];
      work.pop_back();
      const auto first = std::ranges::find_if(block.body, [&](const Instruction& each) { return counts(each); });
      if (first != block.body.end() || counts(block.end)) {
        facts_->insert(mix(before, first != block.body.end() ? label(*first, kLabelDepth) : label(block.end)));
        continue;
      }
      for (const Edge& edge : block.end.edges) {
        if (seen.insert(edge.target).second) work.push_back(edge.target);
      }
    }
  }

  const Sources& sources_;
  const Code& code_;
  const Function& function_;
  const Comparison& comparison_;
  std::vector<std::vector<const Instruction*>> assignments_;  // by register
  std::vector<std::vector<Operand>> copies_;                  // by register
  std::map<uint64_t, Origins> origins_;
  std::map<std::pair<uint64_t, int>, uint64_t> labels_;  // by register and depth
  std::set<uint64_t> needed_;
  Facts* facts_ = nullptr;
};

Facts facts_of(const Sources& sources, const Code& code, const Comparison& comparison) {
  Facts facts;
  for (const Function& function : code.functions) {
    const auto is_users = [&](const CodeBlock& block) {
      return code.source.user_site(block.end.site) != kNone<SiteId>;
    };
    if (std::ranges::any_of(function.blocks, is_users))
      FunctionFacts(sources, code, function, comparison).add_to(facts);
  }
  return facts;
}

std::vector<std::string_view> object_names(const Code& code) {
  std::vector<std::string_view> names;
  names.reserve(code.objects.size());
  for (const StaticObject& object : code.objects)
    names.push_back(object.variable == kNone<VariableId> ? std::string_view() : code.source[object.variable].name);
  return names;
}

}  // namespace

bool same_computation(const Sources& sources, const Code& original, const Code& edited,
                      const std::vector<TextEdit>& edits) {
  Comparison comparison;
  for (const TextEdit& edit : edits) {
    if (!edit.text.starts_with(kMark)) continue;
    const Text& text = sources[edit.file].text;
    for (uint32_t line = text.line_of(edit.begin); line <= text.line_of(edit.end); ++line)
      comparison.removed.emplace(edit.file, line);
  }
  if (object_names(original) != object_names(edited))
    comparison.blurred_objects = std::max(original.objects.size(), edited.objects.size());
  return facts_of(sources, original, comparison) == facts_of(sources, edited, comparison);
}

bool keeps_computation(const Sources& sources, const Code& original, const std::vector<TextEdit>& edits,
                       Context& context) {
  try {
    return edits.empty() || same_computation(sources, original, sources.load(edits, context), edits);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace gpubmc::repair
