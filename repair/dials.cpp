// Which instructions a word governs. For an argument of an atomic operation that is plain to see. For a word in a
// macro, a type, a constant, a wrapper's argument or a string, the compiler is asked: change the word, and compare.
#include <algorithm>
#include <future>
#include <set>
#include <utility>

#include "repair/survey.hpp"
#include "repair/vocabulary.hpp"

namespace gpubmc::repair {
namespace {

// Names an instruction in a way that an edit within a line does not disturb.
using Key = std::pair<std::string, unsigned>;

template <class Visit>
void for_each_keyed(const Code& code, Visit visit) {
  std::map<std::string, unsigned> seen;
  for_each_instruction(code, [&](const Instruction& instruction) {
    const Op op = instruction.op;
    const bool has_order = op == Op::Fence ? instruction.access.order != Order::Relaxed
                                           : is_access(op) && is_atomic(instruction.access.order);
    if (!has_order && op != Op::Barrier && op != Op::SetScope) return;
    std::string text = std::to_string(static_cast<int>(op));
    for (SiteId site = instruction.site; site != kNone<SiteId>; site = code.source[site].inlined_at) {
      if (code.source[site].is_user) text += " " + code.source.where(site);
    }
    visit(Key{text, seen[text]++}, instruction);
  });
}

unsigned differences(const AccessMode& a, const AccessMode& b) {
  return (a.order != b.order ? kOrder : 0) | (a.failure_order != b.failure_order ? kFailureOrder : 0) |
         (a.scope != b.scope ? kScope : 0) | (a.spaces != b.spaces ? kSpaces : 0);
}

// Words that have to change together.
using Group = std::vector<const Dial*>;

class Dials {
 public:
  explicit Dials(Survey& survey) : survey_(survey), candidates_(survey.candidates) {
    for (size_t file = 0; file < survey.sources.files().size(); ++file) {
      std::ranges::move(find_dials(survey.sources, file), std::back_inserter(dials_));
    }
    std::erase_if(dials_, [&](const Dial& dial) { return is_dead(dial); });
  }

  void run() {
    for (const auto& [spot, operations] : survey_.operations) take_arguments(spot, operations);
    std::vector<Group> groups;
    for (const Dial& dial : dials_) {
      if (!taken_.contains(&dial) && can_move(dial)) groups.push_back({&dial});
    }
    std::vector<Group> refused = take_by_compiling(groups);
    for (const bool by_type : {true, false}) {
      std::set<Group> tied;
      for (const Group& group : refused) tied.insert(alike(*group[0], by_type));
      refused = take_by_compiling({tied.begin(), tied.end()});
    }
    for (const Group& group : refused) {
      const File& file = survey_.sources[group[0]->file];
      survey_.notes.push_back(file.path + ":" + std::to_string(file.text.line_of(group[0]->begin)) + ": `" +
                              group[0]->before + "` stays, since the program does not compile with another word there");
    }
  }

 private:
  bool is_dead(const Dial& dial) const {
    const File& file = survey_.sources[dial.file];
    const auto holds = [&](size_t begin, size_t end) { return begin <= dial.begin && dial.begin < end; };
    return std::ranges::any_of(file.statements.dead, [&](auto range) { return holds(range.first, range.second); }) &&
           std::ranges::none_of(file.text.directives(),
                                [&](const Directive& line) { return holds(line.begin, line.end); });
  }

  // Which threads share a warp is the hardware's choice, so no scope is narrowed that far.
  bool is_offered(const Dial& dial, const Strength& strength) const {
    return dial.field != kScope || (strength.scope > Scope::Warp && strength.scope <= survey_.widest);
  }

  bool can_move(const Dial& dial) const {
    return std::ranges::any_of(dial.spellings, [&](const Dial::Spelling& other) {
      if (other.strength == dial.current || !is_offered(dial, other.strength)) return false;
      return survey_.task.goal == Goal::Repair ? covers(other.strength, dial.current)
                                               : covers(dial.current, other.strength);
    });
  }

  Group alike(const Dial& dial, bool by_type) const {
    Group group;
    for (const Dial& other : dials_) {
      const bool fits = by_type ? other.type == dial.type : other.before == dial.before;
      if (fits && !taken_.contains(&other)) group.push_back(&other);
    }
    return by_type && dial.type.empty() ? Group{&dial} : group;
  }

  static bool agrees(const Dial& dial, const Slot& slot, unsigned field) {
    if (field == kScope) return slot.mode.scope == dial.current.scope;
    if (field == kSpaces) return slot.mode.spaces == dial.current.spaces;
    return (field == kFailureOrder ? slot.mode.failure_order : slot.mode.order) == dial.current.order;
  }

  // The dials that are the name or a whole argument of the call at the spot. None if others are nested in it.
  Group dials_of_call(const Spot& spot) const {
    const Tokens& tokens = survey_.sources[spot.file].statements.tokens;
    const size_t open = arguments_of_call(tokens, tokens.at_offset(spot.offset));
    if (open == kNowhere) return {};
    std::set<size_t> ends{tokens[open - 1].end()};
    for (size_t at = open + 1; at <= tokens[open].partner; ++at) {
      if (tokens[at].is_one_of({"?", "|", "<"})) return {};
      if (tokens[at].is_one_of({",", ")"})) ends.insert(tokens[at - 1].end());
      if (tokens[at].partner > at && tokens[at].partner != kNowhere) at = tokens[at].partner;
    }
    Group group;
    for (const Dial& dial : dials_) {
      if (dial.file != spot.file || dial.begin < spot.offset || dial.begin > tokens[tokens[open].partner].begin)
        continue;
      if (!ends.contains(dial.end)) return {};
      group.push_back(&dial);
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
    const Group dials = dials_of_call(spot);
    const auto orders = std::ranges::count(dials, kOrder, &Dial::field);
    // One order of a compare-exchange may stand for both.
    if (orders != 0 && orders != (op == Op::CompareExchange ? 2 : 1)) return;
    bool has_order = false;
    for (const Dial* dial : dials) {
      const unsigned field = dial->field == kOrder && std::exchange(has_order, true) ? kFailureOrder : dial->field;
      std::vector<Target> targets;
      for (const Operation& operation : operations) {
        if (agrees(*dial, candidates_.slot(operation.slot), field)) targets.push_back({operation.slot, field});
      }
      if (targets.size() == operations.size()) take({dial}, std::move(targets));
    }
  }

  // None if the program does not compile with another word.
  std::optional<std::vector<Target>> targets_of(const Group& group) const {
    std::vector<TextEdit> edits;
    for (const Dial* dial : group) {
      const bool is_top = dial->spellings.back().strength == dial->current;
      edits.push_back(
          {dial->file, dial->begin, dial->end, 0, (is_top ? dial->spellings[0] : dial->spellings.back()).text});
    }
    std::map<Key, AccessMode> modes;
    try {
      Context own{survey_.context.options, survey_.context.budget, {}};
      for_each_keyed(survey_.sources.load(edits, own),
                     [&](const Key& key, const Instruction& instruction) { modes[key] = instruction.access; });
    } catch (const InputError&) {
      return std::nullopt;
    }
    std::vector<Target> targets;
    for_each_keyed(candidates_.code, [&](const Key& key, const Instruction& instruction) {
      const auto found = modes.find(key);
      // A relaxed fence is no instruction.
      const unsigned fields = found != modes.end()          ? differences(found->second, instruction.access)
                              : instruction.op == Op::Fence ? group[0]->field & kOrder
                                                            : 0;
      if (fields != 0 && candidates_.is_slot(instruction.site)) targets.push_back({instruction.site, fields});
    });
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
    while (workers.size() < std::min<size_t>(survey_.context.options.jobs, groups.size()))
      workers.push_back(std::async(std::launch::async, work));
    for (std::future<void>& worker : workers) worker.get();
    survey_.context.stats.counts["words traced"] += groups.size();
    std::vector<Group> refused;
    for (size_t at = 0; at < groups.size(); ++at) {
      targets[at] ? take(groups[at], std::move(*targets[at])) : refused.push_back(groups[at]);
    }
    return refused;
  }

  void take(const Group& group, std::vector<Target> targets) {
    taken_.insert(group.begin(), group.end());
    if (targets.empty()) return;
    const Dial& first = *group[0];
    Knob knob{.kind = first.field == kOrder ? EditKind::Order : EditKind::Scope, .targets = std::move(targets)};
    if (first.field == kSpaces && candidates_.slot(knob.targets[0].slot).op == Op::Barrier)
      knob.kind = EditKind::Barrier;
    for (const Dial* dial : group) knob.origins.push_back({dial->file, dial->begin, dial->before});
    std::set<std::optional<Spot>> spots;
    for (const Target& target : knob.targets)
      spots.insert(survey_.sources.spot_of(candidates_.code.source, target.slot));
    for (size_t at = 0; at < first.spellings.size(); ++at) {
      const Strength& strength = first.spellings[at].strength;
      const auto fits = [&](const Target& target) {
        return admits(candidates_.slot(target.slot), target.fields, strength.order);
      };
      if (strength == first.current) {
        knob.current = knob.settings.size();
      } else if (!std::ranges::all_of(knob.targets, fits) || !is_offered(first, strength)) {
        continue;
      }
      Setting& setting =
          knob.settings.emplace_back(Setting{strength, weight_of(strength) * static_cast<unsigned>(spots.size())});
      setting.after = first.spellings[at].text;
      // Of two PTX qualifiers that are added at one place, the order comes first.
      for (const Dial* dial : group)
        setting.edits.push_back({dial->file, dial->begin, dial->end, dial->field, dial->spellings[at].text});
    }
    survey_.add(std::move(knob));
  }

  Survey& survey_;
  const Candidates& candidates_;
  std::vector<Dial> dials_;
  std::set<const Dial*> taken_;
};

}  // namespace

bool admits(const Slot& slot, unsigned fields, Order order) {
  if (order == Order::SeqCst || order <= Order::Relaxed) return true;
  const bool only_reads = slot.op == Op::Load || (fields & kOrder) == 0;
  return !(only_reads && releases(order)) && !(slot.op == Op::Store && acquires(order));
}

size_t arguments_of_call(const Tokens& tokens, size_t at) {
  if (tokens[at].text == "::") ++at;
  while (tokens[at].is_word() && tokens[at + 1].text == "::") at += 2;
  return tokens[at].is_word() && tokens[at + 1].text == "(" && tokens[at + 1].partner != kNowhere ? at + 1 : kNowhere;
}

void add_dials(Survey& survey) { Dials(survey).run(); }

}  // namespace gpubmc::repair
