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

}  // namespace

void add_removals(EditSiteCollector& collector) {
  for (size_t file = 0; file < collector.sources.files().size(); ++file) {
    for (const Statement& statement : collector.sources[file].statements.simple)
      add_removal(collector, file, statement);
  }
}

}  // namespace gpubmc::repair
