// Finds which instructions each mode token governs. For an argument of an atomic operation, those are the instructions
// of that call. For a token in a macro, a type, a constant, a wrapper's argument or a string, the compiler is asked:
// the program is compiled with another word there, and its instructions are compared with the original's.
#include <algorithm>
#include <future>
#include <set>
#include <utility>

#include "repair/collector.hpp"
#include "repair/instruction_keys.hpp"
#include "repair/vocabulary.hpp"

namespace gpubmc::repair {
namespace {

unsigned differences(const Instruction& one, const Instruction& other) {
  const AccessMode& a = one.access;
  const AccessMode& b = other.access;
  return (a.order != b.order ? kOrder : 0) | (a.failure_order != b.failure_order ? kFailureOrder : 0) |
         (a.scope != b.scope ? kScope : 0) | (a.spaces != b.spaces ? kSpaces : 0) |
         (one.awaited != other.awaited ? kAwaited : 0);
}

// Tokens that have to change together, such as the spellings of one type.
using Group = std::vector<const ModeToken*>;

class ModeTokenTracer {
 public:
  explicit ModeTokenTracer(EditSiteCollector& collector) : collector_(collector), candidates_(collector.candidates) {
    for (size_t file = 0; file < collector.sources.files().size(); ++file) {
      std::ranges::move(find_mode_tokens(collector.sources, file), std::back_inserter(mode_tokens_));
    }
    std::erase_if(mode_tokens_, [&](const ModeToken& mode_token) { return is_dead(mode_token); });
  }

  void run() {
    for (const auto& [spot, operations] : collector_.operations) take_arguments(spot, operations);
    std::vector<Group> groups;
    for (const ModeToken& mode_token : mode_tokens_) {
      if (!taken_.contains(&mode_token) && can_move(mode_token)) groups.push_back({&mode_token});
    }
    std::vector<Group> refused = take_by_compiling(groups);
    for (const bool by_type : {true, false}) {
      std::set<Group> tied;
      for (const Group& group : refused) tied.insert(alike(*group[0], by_type));
      refused = take_by_compiling({tied.begin(), tied.end()});
    }
    for (const Group& group : refused) {
      const File& file = collector_.sources[group[0]->file];
      collector_.notes.push_back(file.path + ":" + std::to_string(file.text.line_of(group[0]->begin)) + ": `" +
                                 group[0]->before +
                                 "` stays, since the program does not compile with another word there");
    }
  }

 private:
  bool is_dead(const ModeToken& mode_token) const {
    const File& file = collector_.sources[mode_token.file];
    const auto holds = [&](size_t begin, size_t end) { return begin <= mode_token.begin && mode_token.begin < end; };
    return std::ranges::any_of(file.statements.dead, [&](auto range) { return holds(range.first, range.second); }) &&
           std::ranges::none_of(file.text.directives(),
                                [&](const Directive& line) { return holds(line.begin, line.end); });
  }

  // Which threads share a warp is the hardware's choice, so no scope is narrowed that far.
  bool is_offered(const ModeToken& mode_token, const Strength& strength) const {
    // hipcc has no `atomicAdd_block` or its kin.
    if (collector_.sources.language() == Language::Hip && mode_token.before.starts_with("atomic") &&
        strength.scope == Scope::Block)
      return false;
    if (strength.scope == Scope::Cluster && !collector_.uses.has_clusters) return false;
    if (mode_token.only_strengthens && collector_.task.goal == Goal::Relax) return false;
    return mode_token.field != kScope || (strength.scope > Scope::Warp && strength.scope <= collector_.widest);
  }

  bool can_move(const ModeToken& mode_token) const {
    return std::ranges::any_of(mode_token.spellings, [&](const ModeToken::Spelling& other) {
      if (other.strength == mode_token.current || !is_offered(mode_token, other.strength)) return false;
      return collector_.task.goal == Goal::Repair ? covers(other.strength, mode_token.current)
                                                  : covers(mode_token.current, other.strength);
    });
  }

  Group alike(const ModeToken& mode_token, bool by_type) const {
    Group group;
    for (const ModeToken& other : mode_tokens_) {
      const bool fits = by_type ? other.type == mode_token.type : other.before == mode_token.before;
      if (fits && !taken_.contains(&other)) group.push_back(&other);
    }
    return by_type && mode_token.type.empty() ? Group{&mode_token} : group;
  }

  static bool agrees(const ModeToken& mode_token, const Slot& slot, unsigned field) {
    if (field == kScope) return slot.mode.scope == mode_token.current.scope;
    if (field == kSpaces) return slot.mode.spaces == mode_token.current.spaces;
    return (field == kFailureOrder ? slot.mode.failure_order : slot.mode.order) == mode_token.current.order;
  }

  // The mode tokens that are the name or a whole argument of the call at the spot. None if others are nested in it.
  Group mode_tokens_of_call(const Spot& spot) const {
    const Tokens& tokens = collector_.sources[spot.file].statements.tokens;
    const size_t open = arguments_of_call(tokens, tokens.at_offset(spot.offset));
    if (open == kNowhere) return {};
    std::set<size_t> ends{tokens[open - 1].end()};
    for (size_t at = open + 1; at <= tokens[open].partner; ++at) {
      if (tokens[at].is_one_of({"?", "|", "<"})) return {};
      if (tokens[at].is_one_of({",", ")"})) ends.insert(tokens[at - 1].end());
      if (tokens[at].partner > at && tokens[at].partner != kNowhere) at = tokens[at].partner;
    }
    Group group;
    for (const ModeToken& mode_token : mode_tokens_) {
      if (mode_token.file != spot.file || mode_token.begin < spot.offset ||
          mode_token.begin > tokens[tokens[open].partner].begin)
        continue;
      if (!ends.contains(mode_token.end)) return {};
      group.push_back(&mode_token);
    }
    return group;
  }

  void take_arguments(const Spot& spot, std::vector<Operation> operations) {
    std::erase_if(operations, [](const Operation& operation) {
      return is_access(operation.instruction->op) && !is_atomic(operation.instruction->access.order);
    });
    if (operations.empty()) return;
    // Copies of one operation differ only in their callers. Two with the same come from a macro or a library.
    std::set<SiteId> callers;
    const SourceMap& source = candidates_.code.source;
    const Op op = operations[0].instruction->op;
    for (const Operation& operation : operations) {
      if (operation.instruction->op != op ||
          !callers.insert(source[source.user_site(operation.slot)].inlined_at).second)
        return;
    }
    const Group mode_tokens = mode_tokens_of_call(spot);
    const auto orders = std::ranges::count(mode_tokens, kOrder, &ModeToken::field);
    // A compare-exchange that names one order derives its failure order from it; that is left to the compiler.
    if (orders != 0 && orders != (op == Op::CompareExchange ? 2 : 1)) return;
    bool has_order = false;
    for (const ModeToken* mode_token : mode_tokens) {
      const unsigned field =
          mode_token->field == kOrder && std::exchange(has_order, true) ? kFailureOrder : mode_token->field;
      std::vector<Target> targets;
      for (const Operation& operation : operations) {
        if (agrees(*mode_token, candidates_.slot(operation.slot), field)) targets.push_back({operation.slot, field});
      }
      if (targets.size() == operations.size()) take({mode_token}, std::move(targets));
    }
  }

  // The instructions that change when the group is spelt otherwise. None if the program then does not compile.
  std::optional<std::vector<Target>> targets_of(const Group& group) const {
    std::vector<TextEdit> edits;
    for (const ModeToken* mode_token : group) {
      const bool is_top = mode_token->spellings.back().strength == mode_token->current;
      edits.push_back({mode_token->file, mode_token->begin, mode_token->end, 0,
                       (is_top ? mode_token->spellings[0] : mode_token->spellings.back()).text});
    }
    Code respelt;
    try {
      Context own{collector_.context.options, collector_.context.budget, {}};
      respelt = collector_.sources.load(edits, own);
    } catch (const InputError&) {
      return std::nullopt;
    }
    std::vector<Target> targets;
    const auto modes = keyed_instructions(respelt);
    for (const auto& [key, keyed] : keyed_instructions(candidates_.code)) {
      const Instruction& instruction = *keyed;
      const auto found = modes.find(key);
      // A fence that is missing has become relaxed, which compiles to nothing.
      const unsigned fields = found != modes.end()          ? differences(*found->second, instruction)
                              : instruction.op == Op::Fence ? group[0]->field & kOrder
                                                            : 0;
      if (fields != 0 && candidates_.is_slot(instruction.site)) targets.push_back({instruction.site, fields});
    }
    std::ranges::sort(targets, {}, &Target::slot);
    return targets;
  }

  // Returns the groups that cannot be changed as they are.
  std::vector<Group> take_by_compiling(const std::vector<Group>& groups) {
    std::vector<std::optional<std::vector<Target>>> targets(groups.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t at = 0; (at = next++) < groups.size();) targets[at] = targets_of(groups[at]);
    };
    std::vector<std::future<void>> workers;
    while (workers.size() < std::min<size_t>(collector_.context.options.jobs, groups.size()))
      workers.push_back(std::async(std::launch::async, work));
    for (std::future<void>& worker : workers) worker.get();
    collector_.context.stats.counts["words traced"] += groups.size();
    std::vector<Group> refused;
    for (size_t at = 0; at < groups.size(); ++at) {
      targets[at] ? take(groups[at], std::move(*targets[at])) : refused.push_back(groups[at]);
    }
    return refused;
  }

  void take(const Group& group, std::vector<Target> targets) {
    taken_.insert(group.begin(), group.end());
    if (targets.empty()) return;
    const ModeToken& first = *group[0];
    EditSite edit_site{.kind = first.field == kOrder ? EditKind::Order : EditKind::Scope,
                       .targets = std::move(targets)};
    if (first.field == kAwaited) edit_site.kind = EditKind::Wait;
    if (first.field == kSpaces && candidates_.slot(edit_site.targets[0].slot).op == Op::Barrier)
      edit_site.kind = EditKind::Barrier;
    for (const ModeToken* mode_token : group)
      edit_site.origins.push_back({mode_token->file, mode_token->begin, mode_token->before});
    std::set<std::optional<Spot>> spots;
    for (const Target& target : edit_site.targets)
      spots.insert(collector_.sources.spot_of(candidates_.code.source, target.slot));
    for (size_t at = 0; at < first.spellings.size(); ++at) {
      const Strength& strength = first.spellings[at].strength;
      const auto fits = [&](const Target& target) {
        return admits(candidates_.slot(target.slot), target.fields, strength.order);
      };
      if (strength == first.current) {
        edit_site.current = edit_site.settings.size();
      } else if (!std::ranges::all_of(edit_site.targets, fits) || !is_offered(first, strength)) {
        continue;
      }
      Setting& setting =
          edit_site.settings.emplace_back(Setting{strength, weight_of(strength) * static_cast<unsigned>(spots.size())});
      setting.after = first.spellings[at].text;
      if (first.only_synchronises) setting.trial_edits.emplace();
      // Of two PTX qualifiers that are added at one place, the order comes first.
      for (const ModeToken* mode_token : group)
        setting.edits.push_back(
            {mode_token->file, mode_token->begin, mode_token->end, mode_token->field, mode_token->spellings[at].text});
    }
    collector_.add(std::move(edit_site));
  }

  EditSiteCollector& collector_;
  const Candidates& candidates_;
  std::vector<ModeToken> mode_tokens_;
  std::set<const ModeToken*> taken_;
};

}  // namespace

bool admits(const Slot& slot, unsigned fields, Order order) {
  if (order == Order::SeqCst || order <= Order::Relaxed) return true;
  const bool only_reads = gpubmc::only_reads(slot.op) || (fields & kOrder) == 0;
  return !(only_reads && releases(order)) && !(slot.op == Op::Store && acquires(order));
}

size_t arguments_of_call(const Tokens& tokens, size_t at) {
  if (tokens[at].text == "::") ++at;
  while (tokens[at].is_word() && tokens[at + 1].text == "::") at += 2;
  return tokens[at].is_word() && tokens[at + 1].text == "(" && tokens[at + 1].partner != kNowhere ? at + 1 : kNowhere;
}

void add_mode_tokens(EditSiteCollector& collector) { ModeTokenTracer(collector).run(); }

}  // namespace gpubmc::repair
