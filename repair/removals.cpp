// The edit sites that remove or replace a fence or a barrier. Removing a statement must lose nothing else, so it has to
// be written as nothing but synchronisation, and compile to nothing but fences and barriers.
#include <algorithm>

#include "repair/collector.hpp"
#include "repair/synchronisers.hpp"

namespace gpubmc::repair {
namespace {

void add_removal(EditSiteCollector& collector, size_t file_number, const Statement& statement) {
  const File& file = collector.sources[file_number];
  const Tokens& tokens = file.statements.tokens;
  const size_t begin = tokens[statement.first].begin;
  const size_t end = tokens[statement.last].end();
  std::vector<Operation> barriers;
  std::vector<Operation> fences;
  const auto last = collector.operations.lower_bound({file_number, end});
  for (auto at = collector.operations.lower_bound({file_number, begin}); at != last; ++at) {
    for (const Operation& operation : at->second) {
      const Instruction& instruction = *operation.instruction;
      // The lanes of a warp meet in this way for a matrix instruction.
      if (instruction.op == Op::Barrier && instruction.access.spaces == Spaces::None && instruction.is_aligned &&
          instruction.participants == Participants::Warp && !collector.original.lanes_run_together)
        return;
      // pthread_barrier_wait reads its count.
      if (instruction.op == Op::Load && !is_atomic(instruction.access.order)) continue;
      if (instruction.op != Op::Fence && (instruction.op != Op::Barrier || instruction.exchange != Exchange::None))
        return;
      (instruction.op == Op::Fence ? fences : barriers).push_back(operation);
    }
  }
  const bool is_barrier = !barriers.empty();
  if (!is_barrier && (fences.empty() || collector.task.goal == Goal::Repair)) return;

  // It defines a lambda, whose statements have edit sites of their own.
  const auto& functions = file.statements.functions;
  if (std::ranges::any_of(
          functions, [&](const Definition& each) { return statement.first < each.open && each.open < statement.last; }))
    return;
  const auto is_inside = [&](const Directive& directive) { return begin < directive.begin && directive.begin < end; };
  if (!only_synchronises({&tokens, statement.first, statement.last}, collector.sources.macros()) ||
      std::ranges::any_of(file.text.directives(), is_inside)) {
    return collector.withhold({file_number, begin},
                              "this statement may do more than synchronise, so it is not removed");
  }

  const std::string before = file.text.slice(begin, end);
  const TextEdit marked{file_number, begin, end, 0, std::string(kMark).append(std::ranges::count(before, '\n'), '\n')};
  EditSite edit_site{.kind = is_barrier ? EditKind::Barrier : EditKind::Fence,
                     .origins = {{file_number, begin, before}}};
  for (const auto* operations : {&barriers, &fences}) {
    for (const Operation& operation : *operations) edit_site.targets.push_back({operation.slot, kExtent});
  }
  for (const Operation& operation : barriers) collector.candidates.slot(operation.slot).is_optional_barrier = true;
  const unsigned loops = std::ranges::max(is_barrier ? barriers : fences, {}, &Operation::loop_depth).loop_depth;
  const auto setting = [&](BarrierExtent extent, std::vector<TextEdit> edits, const std::string& after) {
    const unsigned weight = is_barrier ? weight_of({.extent = extent}) : kLoopWeight;
    return Setting{{.extent = extent},
                   extent == BarrierExtent::None ? 0 : weight + loops * kLoopWeight,
                   std::move(edits),
                   after,
                   std::vector{marked}};
  };
  edit_site.settings = {setting(BarrierExtent::AsWritten, {}, before),
                        setting(BarrierExtent::None, {removal(file_number, file.text, tokens, statement)}, "")};
  const std::string_view name = tokens[statement.first].text;
  if (collector.sources.language() == Language::Cuda && collector.sources.macros().definitions(name).empty() &&
      (name == "__syncwarp" || name == "__syncthreads")) {
    const bool is_warp = name == "__syncwarp";
    const std::string other = is_warp ? "__syncthreads();" : "__syncwarp();";
    edit_site.settings.push_back(
        setting(is_warp ? BarrierExtent::Block : BarrierExtent::Warp, {{file_number, begin, end, 0, other}}, other));
  }
  collector.add(std::move(edit_site));
}

// The statement that makes a proxy fence or an init fence and does nothing else: the call of its wrapper if it has one,
// so that the other calls can stay.
std::optional<std::pair<size_t, const Statement*>> statement_of(const EditSiteCollector& collector, SiteId fence) {
  const SourceMap& source = collector.candidates.code.source;
  std::optional<Spot> spot = collector.sources.spot_of(source, fence);
  const Wrapper* wrapper = spot ? collector.wrappers.round(*spot) : nullptr;
  if (wrapper != nullptr) spot = collector.sources.spot_of(source, source[source.user_site(fence)].inlined_at);
  if (!spot) return std::nullopt;
  const File& file = collector.sources[spot->file];
  const Tokens& tokens = file.statements.tokens;
  for (const Statement& statement : file.statements.simple) {
    const size_t begin = tokens[statement.first].begin;
    const size_t end = tokens[statement.last].end();
    const auto is_inside = [&](const Directive& directive) { return begin < directive.begin && directive.begin < end; };
    if (spot->offset < begin || spot->offset >= end || std::ranges::any_of(file.text.directives(), is_inside)) continue;
    const size_t open = arguments_of_call(tokens, statement.first);
    const bool is_alone =
        wrapper != nullptr
            ? open + 2 == statement.last && tokens[open - 1].text == wrapper->name && wrapper->ptx.find(';') == kNowhere
            : only_synchronises({&tokens, statement.first, statement.last}, collector.sources.macros());
    if (is_alone) return std::pair(spot->file, &statement);
  }
  return std::nullopt;
}

void add_removals_of_asynchronous_fences(EditSiteCollector& collector) {
  std::map<std::pair<size_t, const Statement*>, std::vector<Operation>> fences;
  for (const auto& [spot, operations] : collector.operations) {
    const auto is_other = [](const Operation& each) {
      return each.instruction->op == Op::Fence || each.instruction->op == Op::Barrier;
    };
    if (std::ranges::any_of(operations, is_other)) continue;
    for (const Operation& operation : operations) {
      const Instruction& instruction = *operation.instruction;
      if (instruction.op != Op::ProxyFence && (instruction.op != Op::Commit || instruction.queue != Queue::Inits))
        continue;
      if (instruction.op == Op::ProxyFence && collector.task.keeps_proxy_fences) {
        collector.withhold(spot,
                           "this proxy fence is kept, since the program was not verified under --strict-async, "
                           "which alone shows whether PTX asks for it");
      } else if (const auto statement = statement_of(collector, operation.slot)) {
        fences[*statement].push_back(operation);
      }
    }
  }
  for (const auto& [place, operations] : fences) {
    const auto& [file_number, statement] = place;
    const File& file = collector.sources[file_number];
    const Tokens& tokens = file.statements.tokens;
    const size_t begin = tokens[statement->first].begin;
    const std::string before = file.text.slice(begin, tokens[statement->last].end());
    const unsigned loops = std::ranges::max(operations, {}, &Operation::loop_depth).loop_depth;
    // Without its last init fence the frontend models a program in another way, so only the text can vouch for this.
    EditSite edit_site{
        .kind = EditKind::Fence,
        .origins = {{file_number, begin, before}},
        .settings = {{{.extent = BarrierExtent::AsWritten}, (1 + loops) * kLoopWeight, {}, before},
                     {{}, 0, {removal(file_number, file.text, tokens, *statement)}, "", std::vector<TextEdit>{}}}};
    for (const Operation& operation : operations) edit_site.targets.push_back({operation.slot, kExtent});
    collector.add(std::move(edit_site));
  }
}

}  // namespace

void add_removals(EditSiteCollector& collector) {
  if (collector.task.goal == Goal::Relax) add_removals_of_asynchronous_fences(collector);
  for (size_t file = 0; file < collector.sources.files().size(); ++file) {
    for (const Statement& statement : collector.sources[file].statements.simple)
      add_removal(collector, file, statement);
  }
}

}  // namespace gpubmc::repair
