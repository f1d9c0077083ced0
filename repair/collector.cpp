// Where in Code does a gap between two statements lie, in every inlined copy? The compiler knows: the sources are
// compiled once more with a fence in each gap, and those fences then stand for whatever is inserted there.
#include "repair/collector.hpp"

#include <algorithm>
#include <set>

#include "repair/asynchronous_idiom.hpp"
#include "repair/computation.hpp"
#include "repair/waiting.hpp"

namespace gpubmc::repair {
namespace {

// A gap between two statements of a file.
struct InsertionPoint {
  size_t file = 0;
  const Gap* gap = nullptr;
};

// What can be inserted. Several in one gap stand in this order. The first three are as in Queue.
enum class Insertion : uint8_t { CopyWait, BulkWait, ProductWait, GridWait, InitFence, ProxyFence, Barrier, Fence };

constexpr unsigned kInsertionWeight = 16;
constexpr size_t kGapsAfterInit = 3;

EditKind kind_of(Insertion insertion) {
  if (insertion <= Insertion::GridWait) return EditKind::Wait;
  return insertion == Insertion::Barrier ? EditKind::Barrier : EditKind::Fence;
}

// Those for which each gap has a mark.
std::vector<Insertion> insertions_for(const Task& task, const AsynchronousUses& uses) {
  std::vector<Insertion> insertions;
  for (size_t queue = 0; queue < uses.queues.size(); ++queue) {
    if (uses.queues[queue]) insertions.push_back(static_cast<Insertion>(queue));
  }
  if (uses.has_dependent_launch) insertions.push_back(Insertion::GridWait);
  if (uses.has_async_proxy) insertions.push_back(Insertion::ProxyFence);
  insertions.insert(insertions.end(), {Insertion::Barrier, Insertion::Fence});
  std::erase_if(insertions, [&](Insertion each) { return !task.allows(kind_of(each)); });
  return insertions;
}

// The marked program, with its sites as in the unedited files. A mark's site is where its gap begins.
struct Marked {
  Code code;
  std::map<SiteId, InsertionPoint> points;
  // The frontend models a program differently once it has an init fence. So that is compiled in, at a few gaps, and is
  // then switched off.
  std::map<SiteId, InsertionPoint> init_fences;
};

using Effects = std::set<std::pair<std::optional<Spot>, Op>>;

// Less the plain accesses to local variables: the copy of a parameter takes the site of whatever comes first.
Effects effects_of(const Sources& sources, const Code& code) {
  Effects effects;
  for (const Function& function : code.functions) {
    std::vector<Operand> locals;
    for (const CodeBlock& block : function.blocks) {
      for (const Instruction& instruction : block.body) {
        const Op op = instruction.op;
        if (op == Op::Allocate && instruction.storage == Storage::Stack) locals.push_back(instruction.results[0]);
        const bool is_mark = op == Op::Fence && instruction.access.order == Order::Relaxed;
        const bool is_local = is_access(op) && !is_atomic(instruction.access.order) &&
                              std::ranges::count(locals, instruction.object()) != 0;
        if ((is_access(op) && !is_local) || op == Op::Barrier || (op == Op::Fence && !is_mark))
          effects.emplace(sources.spot_of(code.source, instruction.site), op);
      }
    }
  }
  return effects;
}

// The loops that only wait at a split barrier. A mark in one would keep the engines from knowing that.
std::set<LoopId> loops_round_tests(const Code& code) {
  std::set<LoopId> loops;
  for (const Function& function : code.functions) {
    for (const CodeBlock& block : function.blocks) {
      if (block.loop != kNone<LoopId> && code[block.loop].can_idle &&
          std::ranges::count(block.body, Op::Test, &Instruction::op) != 0)
        loops.insert(block.loop);
    }
  }
  return loops;
}

// Turns each mark into `count` relaxed fences, which order nothing: one for each thing that can be inserted.
void make_marks_inert(const Sources& sources, const Effects& expected, size_t count, Marked& marked) {
  const std::set<LoopId> waits = loops_round_tests(marked.code);
  for (Function& function : marked.code.functions) {
    for (CodeBlock& block : function.blocks) {
      std::vector<Instruction> body;
      for (Instruction& instruction : block.body) {
        if (instruction.op == Op::Fence && marked.points.contains(instruction.site)) {
          instruction.access = {.order = Order::Relaxed};
          body.insert(body.end(), waits.contains(block.loop) ? 0 : count, instruction);
          continue;
        }
        if (instruction.op == Op::Fence &&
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
      if (original.is_asynchronous && is_in_thin_function(sources[file], statements.tokens[gap.after].end())) continue;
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

// The gaps that follow the initialisation of a barrier.
std::set<const Gap*> gaps_after_inits(const Sources& sources, const Code& code,
                                      const std::vector<InsertionPoint>& points) {
  std::set<Spot> inits;
  for_each_instruction(code, [&](const Instruction& instruction) {
    if (instruction.access.barrier_use != BarrierUse::Init) return;
    for (SiteId site = instruction.site; site != kNone<SiteId>; site = code.source[site].inlined_at) {
      if (const std::optional<Spot> spot = sources.spot_of(code.source, site)) inits.insert(*spot);
    }
  });
  std::set<const Gap*> gaps;
  for (const Spot& init : inits) {
    const Statements& statements = sources[init.file].statements;
    const size_t token = statements.tokens.from_offset(init.offset);
    size_t end = 0;
    for (const Definition& function : statements.functions) {
      if (function.open < token && token < function.close) end = function.close;
    }
    std::vector<const Gap*> later;
    for (const auto& [file, gap] : points) {
      if (file == init.file && token <= gap->after && gap->after < end) later.push_back(gap);
    }
    std::ranges::stable_sort(later, {}, &Gap::after);
    gaps.insert(later.begin(), later.begin() + static_cast<ptrdiff_t>(std::min(later.size(), kGapsAfterInit)));
  }
  return gaps;
}

// None if the marked sources do not compile, or the marks change which accesses, fences and barriers the program has.
std::optional<Marked> mark_gaps(const Sources& sources, const Code& original, size_t marks_in_gap,
                                bool offers_init_fences, Context& context) {
  std::vector<TextEdit> edits;
  std::map<TextEdit, InsertionPoint> marks;
  const std::vector<InsertionPoint> points = insertion_points(sources, original, context);
  std::set<const Gap*> after_inits;
  if (offers_init_fences) after_inits = gaps_after_inits(sources, original, points);
  for (const InsertionPoint& point : points) {
    const File& file = sources[point.file];
    const std::string mark = (after_inits.contains(point.gap) ? inline_ptx(kInitFence) : "") + std::string(kMark);
    const auto more = insertion(point.file, file.text, file.statements.tokens, *point.gap, mark, 0, true);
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
      const auto next = by_offset.lower_bound(offset);
      if (next != by_offset.end() && next->first == offset) {
        marked.points[make_id<SiteId>(at)] = next->second;
      } else if (next != by_offset.end() && after_inits.contains(next->second.gap) &&
                 next->first - offset <= inline_ptx(kInitFence).size()) {
        marked.init_fences[make_id<SiteId>(at)] = next->second;
      }
      site.column = text.column_of(offset_before(offset, own));
    }
  }
  const Effects expected = effects_of(sources, original);
  make_marks_inert(sources, expected, marks_in_gap, marked);
  const Effects effects = effects_of(sources, marked.code);
  if (after_inits.empty() ? effects != expected : !std::ranges::includes(effects, expected)) return std::nullopt;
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

// No barrier or wait is offered in a loop that can spin. An iteration with one is never idle, so the check would have
// to unroll the waiting without end.
bool may_spin(const Code& code, const std::set<LoopId>& polling, const Operation& mark) {
  for (LoopId loop = mark.block->loop; loop != kNone<LoopId>; loop = code[loop].parent) {
    if (code[loop].can_idle && (polling.contains(loop) || !code[loop].has_exit)) return true;
  }
  return false;
}

// Makes the slot of a mark stand for the insertion, and gives the fields that the insertion sets.
unsigned prepare(Slot& slot, Insertion insertion) {
  switch (insertion) {
    case Insertion::Barrier: slot.is_optional_barrier = true; return kExtent | kSpaces;
    case Insertion::Fence: return kOrder | kScope | kSpaces;
    case Insertion::InitFence: return kCommits;
    case Insertion::ProxyFence: slot = {.op = Op::ProxyFence, .mode = {.spaces = Spaces::None}}; return kSpaces;
    case Insertion::GridWait: slot.op = Op::Join; return kPending;
    default: break;
  }
  slot.op = Op::Await;
  slot.queue = static_cast<Queue>(insertion);
  slot.is_inserted = true;
  return kPending | kAwaited | kCommits;
}

std::vector<Snippet> snippets_for(const EditSiteCollector& collector, const Idiom& idiom, const Spot& spot,
                                  Insertion insertion, bool on_host) {
  const AsynchronousIdiom asynchronous(collector.sources, collector.wrappers, spot, collector.uses.has_clusters);
  switch (insertion) {
    case Insertion::Barrier: return idiom.barriers();
    case Insertion::Fence: return idiom.fences(on_host);
    case Insertion::InitFence: return asynchronous.init_fences();
    case Insertion::ProxyFence: return asynchronous.proxy_fences();
    case Insertion::GridWait: return asynchronous.grid_waits();
    default: return asynchronous.waits(static_cast<Queue>(insertion));
  }
}

// Whether what follows the mark lets other threads go on.
bool precedes_signal(const Operation& mark) {
  const auto next =
      std::find_if(mark.instruction, mark.block->body.data() + mark.block->body.size(),
                   [](const Instruction& each) { return may_concern_other_threads(each.op) && each.op != Op::Fence; });
  return next != mark.block->body.data() + mark.block->body.size() &&
         ((next->op == Op::Barrier && next->access.spaces != Spaces::None) || next->update == Update::Phase);
}

// Among equals, a barrier goes where every thread passes, and a fence beside its atomic access, where few do. A wait or
// a proxy fence goes just before the barrier that passes its effect on, and an init fence beside the initialisation.
unsigned misplacement_of(const Gap& gap, const std::vector<Operation>& marks, Insertion insertion) {
  const unsigned branches = std::min(gap.branches, 3);
  if (insertion == Insertion::Barrier) return branches;
  if (insertion == Insertion::Fence) return (gap.by_atomic ? 0 : 4) + 3 - branches;
  if (insertion == Insertion::InitFence) return 3 - branches;
  return (std::ranges::any_of(marks, precedes_signal) ? 0 : 4) + branches;
}

// An init fence is lighter than the arrival that releases everything. A commit alone is as heavy
// as the wait that it tightens.
unsigned weight_of(const Strength& strength, Insertion insertion) {
  if (insertion == Insertion::InitFence) return 0;
  if (insertion == Insertion::ProxyFence) return weight_of(strength) + kInsertionWeight;
  if (kind_of(insertion) != EditKind::Wait) return weight_of(strength);
  return weight_of(strength) + (strength.tightness == 0 ? kMostTightness : kInsertionWeight);
}

void add_insertion(EditSiteCollector& collector, const InsertionPoint& point, const std::vector<Operation>& marks,
                   Insertion inserted) {
  const EditKind kind = kind_of(inserted);
  const File& file = collector.sources[point.file];
  const Tokens& tokens = file.statements.tokens;
  const Gap& gap = *point.gap;
  const Idiom idiom(collector.sources, point.file, collector.widest, collector.uses.has_clusters);
  const bool needs_device = inserted != Insertion::Fence;
  const bool on_host = std::ranges::any_of(marks, &Operation::on_host);
  if (needs_device && on_host) return;
  const Token& after = tokens[gap.after];
  if (!on_host && (needs_device || !idiom.fences_suit_host()) &&
      collector.withholds_for_host({point.file, gap.after_endif.value_or(after.end())},
                                   "no " + std::string(name(kind)) + " is put in it"))
    return;

  EditSite edit_site{.kind = kind, .settings = {Setting{}}};
  edit_site.origins = {
      {point.file, gap.after_endif.value_or(after.next_line == kNowhere ? after.end() : after.next_line)}};
  for (const Operation& mark : marks)
    edit_site.targets.push_back({mark.slot, prepare(collector.candidates.slot(mark.slot), inserted)});
  // It goes outside an #if where it can, so that it serves the other builds too.
  const bool is_conditional = file.is_conditional_in_function(edit_site.origins[0].offset);
  const unsigned misplacement = misplacement_of(gap, marks, inserted) + (is_conditional ? kConditionalWeight : 0);
  const unsigned loops = std::ranges::max(marks, {}, &Operation::loop_depth).loop_depth;
  for (const Snippet& snippet : snippets_for(collector, idiom, {point.file, after.end()}, inserted, on_host)) {
    Setting setting{snippet.strength, weight_of(snippet.strength, inserted) + loops * kLoopWeight + misplacement,
                    insertion(point.file, file.text, tokens, gap, snippet.text, static_cast<int>(inserted)),
                    snippet.text, braces_for(collector.sources, point)};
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
  const AsynchronousUses uses = asynchronous_uses(original, context);
  const std::vector<Insertion> insertions = insertions_for(task, uses);
  // Only a relaxed arrival needs an init fence.
  const bool offers_init_fences =
      uses.has_clusters && task.allows(EditKind::Fence) &&
      std::ranges::any_of(sources.files(), [](const File& file) { return file.mentions("relaxed"); });
  if (task.goal == Goal::Repair && !insertions.empty())
    marked = mark_gaps(sources, original, insertions.size(), offers_init_fences, context);
  const bool is_marked = marked.has_value();
  if (!is_marked) marked = Marked{original};
  std::vector<const InsertionPoint*> point_of;  // by instruction
  for_each_instruction(marked->code, [&](const Instruction& instruction) {
    const bool commits = instruction.op == Op::Commit;
    const auto& points = commits ? marked->init_fences : marked->points;
    const auto found = points.find(commits ? marked->code.source.user_site(instruction.site) : instruction.site);
    point_of.push_back((commits || instruction.op == Op::Fence) && found != points.end() ? &found->second : nullptr);
  });
  Candidates candidates(std::move(marked->code), sources.language() == Language::OpenCl);
  if (!is_marked) candidates.missing = "no fence or barrier was tried, since the statements could not be told apart";
  EditSiteCollector collector{task, sources, original, context, candidates, notes, uses};
  if (is_launched_directly(original)) collector.widest = Scope::Device;

  struct Marks {
    InsertionPoint point;
    size_t count = 0;
    std::map<Insertion, std::vector<Operation>> operations;
  };
  std::map<std::pair<size_t, const Gap*>, Marks> gaps;
  for (const Operation& operation : operations_of(candidates)) {
    if (const InsertionPoint* point = point_of[index(operation.instruction->id)]) {
      Marks& marks = gaps[{point->file, point->gap}];
      marks.point = *point;
      const bool is_init_fence = operation.instruction->op == Op::Commit;
      if (is_init_fence) candidates.slot(operation.slot).commits = false;
      marks.operations[is_init_fence ? Insertion::InitFence : insertions[marks.count++ % insertions.size()]].push_back(
          operation);
    } else if (const std::optional<Spot> spot = sources.spot_of(candidates.code.source, operation.slot)) {
      collector.operations[*spot].push_back(operation);
    }
  }
  const std::set<LoopId> polling = waiting_in(candidates.code).loops;
  const auto spins = [&](const Operation& mark) { return may_spin(candidates.code, polling, mark); };
  for (const auto& [key, marks] : gaps) {
    for (const auto& [inserted, operations] : marks.operations) {
      const bool keeps_idle = inserted == Insertion::Fence || inserted == Insertion::ProxyFence;
      if (keeps_idle || std::ranges::none_of(operations, spins))
        add_insertion(collector, marks.point, operations, inserted);
    }
  }
  add_mode_tokens(collector);
  add_wait_counts(collector);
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
