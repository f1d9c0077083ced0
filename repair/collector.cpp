// Where in Code does a gap between two statements lie, in every inlined copy? The compiler knows: the sources are
// compiled once more with a fence in each gap, and those fences then stand for whatever is inserted there.
#include "repair/collector.hpp"

#include <algorithm>
#include <set>

#include "repair/computation.hpp"
#include "repair/waiting.hpp"

namespace gpubmc::repair {
namespace {

// A gap between two statements of a file.
struct InsertionPoint {
  size_t file = 0;
  const Gap* gap = nullptr;
};

// The marked program, with its sites as in the unedited files. A mark's site is where its gap begins.
struct Marked {
  Code code;
  std::map<SiteId, InsertionPoint> points;
};

using Effects = std::set<std::pair<std::optional<Spot>, Op>>;

Effects effects_of(const Sources& sources, const Code& code) {
  Effects effects;
  for_each_instruction(code, [&](const Instruction& instruction) {
    const Op op = instruction.op;
    const bool is_mark = op == Op::Fence && instruction.access.order == Order::Relaxed;
    if (is_access(op) || op == Op::Barrier || (op == Op::Fence && !is_mark))
      effects.emplace(sources.spot_of(code.source, instruction.site), op);
  });
  return effects;
}

// Turns each mark into two relaxed fences, which order nothing: the first stands for a barrier, the second for a fence.
void make_marks_inert(const Sources& sources, const Effects& expected, Marked& marked) {
  for (Function& function : marked.code.functions) {
    for (CodeBlock& block : function.blocks) {
      std::vector<Instruction> body;
      for (Instruction& instruction : block.body) {
        if (instruction.op == Op::Fence && marked.points.contains(instruction.site)) {
          instruction.access = {.order = Order::Relaxed};
          body.push_back(instruction);
        } else if (instruction.op == Op::Fence &&
                   !expected.contains({sources.spot_of(marked.code.source, instruction.site), Op::Fence})) {
          continue;  // a mark within a macro's argument has the macro's site
        }
        body.push_back(std::move(instruction));
      }
      block.body = std::move(body);
    }
  }
}

std::vector<TextEdit> braces_for(const Sources& sources, const InsertionPoint& point) {
  if (!point.gap->body) return {};
  const File& file = sources[point.file];
  return insertion(point.file, file.text, file.statements.tokens, *point.gap, "", 0, true);
}

// Braces round `if (c) MACRO(x);` change its meaning if the macro is several statements. The compiler is asked.
std::vector<InsertionPoint> insertion_points(const Sources& sources, const Code& original, Context& context) {
  std::vector<InsertionPoint> points;
  std::vector<InsertionPoint> doubtful;
  std::vector<TextEdit> braces;
  for (size_t file = 0; file < sources.files().size(); ++file) {
    const Statements& statements = sources[file].statements;
    const auto has_statements = [&](const Token& token) {
      return std::ranges::any_of(sources.macros().definitions(token.text), [&](const TokenRange& body) {
        return sources.macros().may_expand_to(body, {";", "}"});
      });
    };
    for (const Gap& gap : statements.gaps) {
      const bool is_doubtful =
          gap.body &&
          sources.macros().may_expand_to({&statements.tokens, gap.body->first, gap.body->last + 1}, has_statements);
      (is_doubtful ? doubtful : points).push_back({file, &gap});
      if (is_doubtful) std::ranges::copy(braces_for(sources, doubtful.back()), std::back_inserter(braces));
    }
  }
  const bool are_harmless = keeps_computation(sources, original, braces, context);
  std::ranges::copy_if(doubtful, std::back_inserter(points), [&](const InsertionPoint& point) {
    return are_harmless || keeps_computation(sources, original, braces_for(sources, point), context);
  });
  return points;
}

// None if the marked sources do not compile, or the marks change which accesses, fences and barriers the program has.
std::optional<Marked> mark_gaps(const Sources& sources, const Code& original, Context& context) {
  std::vector<TextEdit> edits;
  std::map<TextEdit, InsertionPoint> marks;
  for (const InsertionPoint& point : insertion_points(sources, original, context)) {
    const File& file = sources[point.file];
    const auto more = insertion(point.file, file.text, file.statements.tokens, *point.gap, std::string(kMark), 0, true);
    marks[more[0]] = point;
    edits.insert(edits.end(), more.begin(), more.end());
  }
  if (edits.empty()) return Marked{original};
  Marked marked;
  try {
    marked.code = sources.load(edits, context);
  } catch (const InputError&) {
    return std::nullopt;
  }
  for (size_t file = 0; file < sources.files().size(); ++file) {
    const Text& text = sources[file].text;
    const std::vector<TextEdit> own = edits_of(file, edits);
    const Text longer(patched(text.contents(), own));
    std::map<size_t, InsertionPoint> by_offset;
    size_t shift = 0;
    for (const TextEdit& edit : own) {
      if (marks.contains(edit)) by_offset[edit.begin + shift + edit.text.find(kMark)] = marks[edit];
      shift += edit.text.size();
    }
    for (size_t at = 0; at < marked.code.source.sites.size(); ++at) {
      Site& site = marked.code.source.sites[at];
      if (sources.file_of(site) != file || site.column == 0) continue;
      const size_t offset = longer.offset_of(site.line, site.column);
      if (by_offset.contains(offset)) marked.points[make_id<SiteId>(at)] = by_offset[offset];
      site.column = text.column_of(offset_before(offset, own));
    }
  }
  const Effects expected = effects_of(sources, original);
  make_marks_inert(sources, expected, marked);
  if (effects_of(sources, marked.code) != expected) return std::nullopt;
  finish(marked.code);
  return marked;
}

// By FunctionId. Nothing in a pthread harness runs on the host, since its threads stand for the GPU's.
std::vector<bool> host_functions(const Code& code) {
  std::vector<bool> on_host(code.functions.size());
  if (code.host_device != kHostDevice) return on_host;
  for (std::vector<FunctionId> work{code.entry}; !work.empty();) {
    const FunctionId function = work.back();
    work.pop_back();
    if (function == kNone<FunctionId> || on_host[index(function)]) continue;
    on_host[index(function)] = true;
    for (const CodeBlock& block : code[function].blocks) {
      for (const Instruction& call : block.body) {
        if ((call.op == Op::Call || call.op == Op::Spawn) && !call.steering()[0].is_register)
          work.push_back(code.function_at(call.steering()[0].bits));
      }
    }
  }
  return on_host;
}

std::vector<Operation> operations_of(const Candidates& candidates) {
  const Code& code = candidates.code;
  const std::vector<bool> on_host = host_functions(code);
  std::vector<Operation> operations;
  for (size_t function = 0; function < code.functions.size(); ++function) {
    for (const CodeBlock& block : code.functions[function].blocks) {
      unsigned depth = 0;
      for (LoopId loop = block.loop; loop != kNone<LoopId>; loop = code[loop].parent) ++depth;
      for (const Instruction& instruction : block.body) {
        if (candidates.is_slot(instruction.site))
          operations.push_back({instruction.site, &instruction, &block, depth, on_host[function]});
      }
    }
  }
  return operations;
}

// No barrier is offered in a loop that can spin. An iteration with a barrier is never idle, so the check would have to
// unroll the waiting without end.
bool may_spin(const Code& code, const std::set<LoopId>& polling, const Operation& mark) {
  for (LoopId loop = mark.block->loop; loop != kNone<LoopId>; loop = code[loop].parent) {
    if (code[loop].can_idle && (polling.contains(loop) || !code[loop].has_exit)) return true;
  }
  return false;
}

void add_insertion(EditSiteCollector& collector, const InsertionPoint& point, const std::vector<Operation>& marks,
                   EditKind kind) {
  const File& file = collector.sources[point.file];
  const Tokens& tokens = file.statements.tokens;
  const Gap& gap = *point.gap;
  const Idiom idiom(collector.sources, point.file, collector.widest);
  const bool is_barrier = kind == EditKind::Barrier;
  const bool on_host = std::ranges::any_of(marks, &Operation::on_host);
  if (is_barrier && on_host) return;
  const Token& after = tokens[gap.after];
  if (!on_host && (is_barrier || !idiom.fences_suit_host()) &&
      collector.withholds_for_host({point.file, gap.after_endif.value_or(after.end())},
                                   "no " + std::string(name(kind)) + " is put in it"))
    return;

  EditSite edit_site{.kind = kind, .settings = {Setting{}}};
  edit_site.origins = {
      {point.file, gap.after_endif.value_or(after.next_line == kNowhere ? after.end() : after.next_line)}};
  for (const Operation& mark : marks) {
    edit_site.targets.push_back(
        {mark.slot, static_cast<unsigned>(is_barrier ? kExtent | kSpaces : kOrder | kScope | kSpaces)});
    collector.candidates.slot(mark.slot).is_optional_barrier = is_barrier;
  }
  // Among equals, a barrier goes where every thread passes, and a fence beside its atomic access, where few do.
  const unsigned branches = std::min(gap.branches, 3);
  // Either goes outside an #if where it can, so that it serves the other builds too.
  const bool is_conditional = file.is_conditional_in_function(edit_site.origins[0].offset);
  const unsigned misplacement =
      (is_barrier ? branches : (gap.by_atomic ? 0 : 4) + 3 - branches) + (is_conditional ? kConditionalWeight : 0);
  const unsigned loops = std::ranges::max(marks, {}, &Operation::loop_depth).loop_depth;
  for (const Snippet& snippet : is_barrier ? idiom.barriers() : idiom.fences(on_host)) {
    Setting setting{snippet.strength, weight_of(snippet.strength) + loops * kLoopWeight + misplacement,
                    insertion(point.file, file.text, tokens, gap, snippet.text, is_barrier ? 0 : 1), snippet.text,
                    braces_for(collector.sources, point)};
    if (auto include = collector.sources.inclusion_of(snippet.header, point.file))
      setting.edits.push_back(std::move(*include));
    edit_site.settings.push_back(std::move(setting));
  }
  collector.add(std::move(edit_site));
}

// True if the host only launches kernels. No host thread then synchronises with them, so system scope adds nothing.
bool is_launched_directly(const Code& code) {
  bool launches_only = true;
  for (const CodeBlock& block : code[code.entry].blocks) {
    for (const Instruction& instruction : block.body) {
      launches_only &= instruction.op != Op::Call && instruction.op != Op::Spawn && instruction.op != Op::Join &&
                       !(is_access(instruction.op) && is_atomic(instruction.access.order));
    }
  }
  return launches_only && code.host_device == kHostDevice;
}

}  // namespace

void EditSiteCollector::add(EditSite edit_site) {
  edit_site.keep(task.goal);
  if (edit_site.settings.size() <= 1 || !task.allows(edit_site.kind)) return;
  for (const Origin& origin : edit_site.origins) {
    const File& file = sources[origin.file];
    if (!file.is_only_for_checking(origin.offset)) continue;
    const auto round =
        std::ranges::find_if(file.stand_ins, [&](const Branch& branch) { return branch.contains(origin.offset); });
    return withhold({origin.file, round == file.stand_ins.end() ? 0 : round->tests.back()->begin},
                    "this code depends on __GPUBMC__, so it is not edited: your own build would not see the patch");
  }
  // A launch from the command line shows nothing of what the host's threads need.
  const auto serves_host = [&](const Target& target) {
    const std::optional<Spot> spot = sources.spot_of(candidates.code.source, target.slot);
    return spot && withholds_for_host(*spot, "nothing in it is weakened");
  };
  if (task.goal == Goal::Relax && is_launched_directly(original) && std::ranges::any_of(edit_site.targets, serves_host))
    return;
  candidates.edit_sites.push_back(std::move(edit_site));
}

void EditSiteCollector::withhold(const Spot& spot, const std::string& why) {
  candidates.withheld.insert(sources.where(spot) + ": " + why);
}

bool EditSiteCollector::withholds_for_host(const Spot& spot, const std::string& what) {
  const std::optional<Spot> function = sources.host_function_round(spot);
  if (function) withhold(*function, "this function may also be compiled for the host, so " + what);
  return function.has_value();
}

Candidates collect_edit_sites(const Task& task, const Sources& sources, const Code& original, Context& context,
                              std::vector<std::string>& notes) {
  std::optional<Marked> marked = Marked{original};
  if (task.goal == Goal::Repair && (task.allows(EditKind::Fence) || task.allows(EditKind::Barrier)))
    marked = mark_gaps(sources, original, context);
  const bool is_marked = marked.has_value();
  if (!is_marked) marked = Marked{original};
  std::vector<const InsertionPoint*> point_of;  // by instruction
  for_each_instruction(marked->code, [&](const Instruction& instruction) {
    const auto found = marked->points.find(instruction.site);
    point_of.push_back(instruction.op == Op::Fence && found != marked->points.end() ? &found->second : nullptr);
  });
  Candidates candidates(std::move(marked->code), sources.language() == Language::OpenCl);
  if (!is_marked) candidates.missing = "no fence or barrier was tried, since the statements could not be told apart";
  EditSiteCollector collector{task, sources, original, context, candidates, notes};
  if (is_launched_directly(original)) collector.widest = Scope::Device;

  struct Marks {
    InsertionPoint point;
    std::vector<Operation> barriers;
    std::vector<Operation> fences;
  };
  std::map<std::pair<size_t, const Gap*>, Marks> gaps;
  for (const Operation& operation : operations_of(candidates)) {
    if (const InsertionPoint* point = point_of[index(operation.instruction->id)]) {
      Marks& marks = gaps[{point->file, point->gap}];
      marks.point = *point;
      (marks.barriers.size() == marks.fences.size() ? marks.barriers : marks.fences).push_back(operation);
    } else if (const std::optional<Spot> spot = sources.spot_of(candidates.code.source, operation.slot)) {
      collector.operations[*spot].push_back(operation);
    }
  }
  const std::set<LoopId> polling = waiting_in(candidates.code).loops;
  const auto spins = [&](const Operation& mark) { return may_spin(candidates.code, polling, mark); };
  for (const auto& [key, marks] : gaps) {
    if (std::ranges::none_of(marks.barriers, spins))
      add_insertion(collector, marks.point, marks.barriers, EditKind::Barrier);
    add_insertion(collector, marks.point, marks.fences, EditKind::Fence);
  }
  add_mode_tokens(collector);
  add_removals(collector);
  if (task.goal == Goal::Repair) {
    add_promotions(collector);
  } else {
    add_defaults(collector);
    keep_against_thin_air(collector);
  }
  context.stats.counts["candidate sites"] = candidates.edit_sites.size();
  return candidates;
}

}  // namespace gpubmc::repair
