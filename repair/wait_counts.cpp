// The edit sites that change how many groups a wait leaves pending. The count may stand in the PTX, or reach it through
// the arguments of wrappers. The outermost expression that gives exactly the count is edited, so that the other callers
// of a wrapper keep theirs. The compiler is asked which that is.
#include <algorithm>
#include <cctype>
#include <set>

#include "repair/collector.hpp"
#include "repair/instruction_keys.hpp"

namespace gpubmc::repair {
namespace {

// Beyond this `__pipeline_wait_prior` no longer tells counts apart.
constexpr uint64_t kMostPendingOffered = 8;

// Text that may give the count.
struct Expression {
  size_t file = 0;
  size_t begin = 0;
  size_t end = 0;
  auto operator<=>(const Expression&) const = default;
};

std::optional<uint64_t> number_in(std::string_view text) {
  const bool is_number = !text.empty() && text.size() < 4 &&
                         std::ranges::all_of(text, [](unsigned char c) { return std::isdigit(c) != 0; });
  return is_number ? std::optional(std::stoul(std::string(text))) : std::nullopt;
}

bool has_count(const Instruction& wait) {
  return wait.op == Op::Await && is_waited(wait.queue) && wait.awaited != Awaited::Everything &&
         !wait.operands[0].is_register && wait.operands[0].bits < kMostTightness;
}

// Those after `wait_group` in a string.
void add_literals(size_t file, const Token& string, std::vector<Expression>& found) {
  const std::string_view text = string.text;
  for (size_t at = 0; (at = text.find("wait_group", at + 1)) != kNowhere;) {
    const size_t begin = text.find_first_not_of(" \t", text.find_first_of(" \t\"", at));
    const size_t end = begin == kNowhere ? kNowhere : text.find_first_not_of("0123456789", begin);
    if (end != kNowhere && end != begin) found.push_back({file, string.begin + begin, string.begin + end});
  }
}

// The `>` that ends template arguments before a call or braces, or kNowhere.
size_t end_of_template(const Tokens& tokens, size_t open, size_t last) {
  for (size_t at = open + 1; at < last; ++at) {
    if (tokens[at].text == ">" && tokens[at + 1].is_one_of({"(", "{"})) return at;
    if (tokens[at].text == "(" && tokens[at].partner < last) at = tokens[at].partner;
  }
  return kNowhere;
}

void add_arguments(size_t file, const Tokens& tokens, size_t open, size_t close, std::vector<Expression>& found) {
  bool is_value = true;
  for (size_t first = open + 1, at = first; at <= close; ++at) {
    if (at == close || tokens[at].text == ",") {
      if (at > first && is_value) found.push_back({file, tokens[first].begin, tokens[at - 1].end()});
      first = at + 1;
      is_value = true;
      continue;
    }
    is_value &= !tokens[at].is_string() && tokens[at].text != "{";
    if (tokens[at].partner > at && tokens[at].partner < close) at = tokens[at].partner;
  }
}

// The expression with another value. It stays relative to a constant such as the number of stages where it can, so that
// it is also tighter, or looser, for other values of that.
std::string respelt(const std::string& text, uint64_t from, uint64_t to) {
  if (number_in(text)) return std::to_string(to);
  const bool is_sum = text.find_first_of("?<>=&|^") == kNowhere;
  if (!is_sum && to == 0) return "0";
  std::string stem = is_sum ? text : "(" + text + ")";
  auto added = static_cast<int64_t>(to - from);
  const size_t sign = stem.find_last_not_of(" 0123456789");
  if (sign != kNowhere && sign > 0 && (stem[sign] == '-' || stem[sign] == '+')) {
    const size_t digits = stem.find_first_not_of(' ', sign + 1);
    if (const auto term = digits == kNowhere ? std::nullopt : number_in(stem.substr(digits))) {
      added += (stem[sign] == '-' ? -1 : 1) * static_cast<int64_t>(*term);
      stem.erase(stem.find_last_not_of(' ', sign - 1) + 1);
    }
  }
  return added == 0 ? stem : stem + (added < 0 ? " - " : " + ") + std::to_string(std::abs(added));
}

class WaitCounts {
 public:
  explicit WaitCounts(EditSiteCollector& collector)
      : collector_(collector),
        sources_(collector.sources),
        code_(collector.candidates.code),
        keyed_(keyed_instructions(code_)) {
    for_each_instruction(code_, [&](const Instruction& instruction) {
      if (instruction.op == Op::Issue) std::ranges::copy(frames_of(instruction), std::inserter(busy_, busy_.end()));
    });
  }

  void add() {
    for (const auto& [key, wait] : keyed_) {
      if (!has_count(*wait) || !can_move(*wait)) continue;
      std::vector<Spot> frames = frames_of(*wait);
      // A call that also issues operations is no wrapper of the wait.
      frames.erase(
          std::ranges::find_if(frames, [&](const Spot& spot) { return busy_.contains(spot) && spot != frames[0]; }),
          frames.end());
      std::ranges::reverse(frames);
      for (const Spot& frame : frames) {
        for (const Expression& expression : expressions_at(frame)) {
          if (!taken_.contains(wait->site) && tried_.insert(expression).second) take(expression, *wait);
        }
      }
    }
  }

 private:
  // A wait for products also keeps the thread from their registers, which no check sees. So it is never loosened.
  bool can_move(const Instruction& wait) const {
    return collector_.task.goal == Goal::Repair
               ? wait.operands[0].bits > 0
               : wait.queue != Queue::Products && wait.operands[0].bits < loosest(wait);
  }

  // A count of as many groups as are ever committed would wait for nothing.
  uint64_t loosest(const Instruction& wait) const {
    const uint64_t commits = collector_.uses.most_commits[static_cast<size_t>(wait.queue)];
    return std::min(std::max<uint64_t>(commits, 1) - 1, kMostPendingOffered);
  }

  // The innermost first.
  std::vector<Spot> frames_of(const Instruction& instruction) const {
    std::vector<Spot> frames;
    for (SiteId site = instruction.site; site != kNone<SiteId>; site = code_.source[site].inlined_at) {
      const std::optional<Spot> spot = sources_.spot_of(code_.source, site);
      if (code_.source[site].is_user && spot) frames.push_back(*spot);
    }
    return frames;
  }

  std::vector<Expression> expressions_at(const Spot& spot) const {
    const Tokens& tokens = sources_[spot.file].statements.tokens;
    const size_t first = tokens.from_offset(spot.offset);
    size_t last = first;
    while (last < tokens.size() && tokens[last].text != "(" && tokens[last].text != ";") {
      const size_t close = tokens[last].text == "<" ? end_of_template(tokens, last, tokens.size()) : kNowhere;
      last = close == kNowhere ? last + 1 : close;
    }
    if (tokens[last].partner != kNowhere) last = tokens[last].partner;
    std::vector<Expression> found;
    for (size_t at = first; at < last; ++at) {
      const Token& token = tokens[at];
      if (token.is_string()) add_literals(spot.file, token, found);
      const bool opens_template = token.text == "<" && tokens[at - 1].is_word();
      const size_t close = opens_template      ? end_of_template(tokens, at, last)
                           : token.text == "(" ? token.partner
                                               : kNowhere;
      if (close != kNowhere) add_arguments(spot.file, tokens, at, close, found);
    }
    for (size_t file = 0; file < sources_.files().size(); ++file) {
      for (const Directive& directive : sources_[file].text.directives()) {
        if (directive.tokens[0].text != "define" || directive.tokens[1].text != tokens[first].text) continue;
        for (const Token& token : directive.tokens) {
          if (token.is_string()) add_literals(file, token, found);
        }
      }
    }
    return found;
  }

  // The waits whose count is the expression. None if it bears on any in another way.
  std::vector<Target> targets_of(const Expression& expression, const Instruction& wait) const {
    const uint64_t now = wait.operands[0].bits;
    // Wrappers often have another instruction for 0.
    const uint64_t probe = now > 1 ? now - 1 : now + 1;
    Code other;
    try {
      ++collector_.context.stats.counts["words traced"];
      other = sources_.load({{expression.file, expression.begin, expression.end, 0, std::to_string(probe)}},
                            collector_.context);
    } catch (const InputError&) {
      return {};
    }
    const auto others = keyed_instructions(other);
    std::vector<Target> targets;
    for (const auto& [key, before] : keyed_) {
      const auto after = others.find(key);
      if (!has_count(*before) || after == others.end() || after->second->operands[0] == before->operands[0]) continue;
      if (before->operands[0].bits != now || after->second->operands[0] != Operand::constant(probe, 32) ||
          !can_move(*before) || taken_.contains(before->site))
        return {};
      targets.push_back({before->site, kPending});
    }
    return targets;
  }

  void take(const Expression& expression, const Instruction& wait) {
    const uint64_t now = wait.operands[0].bits;
    const std::string before = sources_[expression.file].text.slice(expression.begin, expression.end);
    if (number_in(before).value_or(now) != now || before.find('\n') != kNowhere) return;
    EditSite edit_site{.kind = EditKind::Wait,
                       .origins = {{expression.file, expression.begin, before}},
                       .targets = targets_of(expression, wait)};
    if (edit_site.targets.empty()) return;
    for (const Target& target : edit_site.targets) taken_.insert(target.slot);
    for (uint64_t pending = 0; pending <= std::max(now, loosest(wait)); ++pending) {
      const Strength strength{.tightness = tightness_of(pending)};
      const std::string after = pending == now ? before : respelt(before, now, pending);
      edit_site.settings.push_back(
          {strength, weight_of(strength), {{expression.file, expression.begin, expression.end, 0, after}}, after});
    }
    edit_site.current = now;
    collector_.add(std::move(edit_site));
  }

  EditSiteCollector& collector_;
  const Sources& sources_;
  const Code& code_;
  std::map<InstructionKey, const Instruction*> keyed_;
  std::set<Spot> busy_;
  std::set<Expression> tried_;
  std::set<SiteId> taken_;
};

}  // namespace

void add_wait_counts(EditSiteCollector& collector) {
  if (collector.original.is_asynchronous && collector.task.allows(EditKind::Wait)) WaitCounts(collector).add();
}

}  // namespace gpubmc::repair
