// The edit sites that remove or replace a fence or a barrier. Removing a statement must lose nothing else, so it has to
// be one call that is named for synchronising and compiles to nothing but fences and barriers.
#include <algorithm>

#include "repair/collector.hpp"

namespace gpubmc::repair {
namespace {

bool only_synchronises(const Tokens& tokens, const Statement& statement) {
  const size_t open = tokens[statement.last - 1].text == ")" ? tokens[statement.last - 1].partner : statement.last;
  if (open == kNowhere || open <= statement.first) return false;
  for (size_t at = statement.first; at < statement.last; ++at) {
    if (tokens[at].is_one_of({"=", "++", "--", "+=", "-=", "?", "&&", "||", "return"})) return false;
  }
  if (tokens[statement.first].is_one_of({"asm", "__asm", "__asm__"})) return true;
  std::string name(tokens[open - 1].text);
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return std::ranges::any_of(std::array{"sync", "barrier", "fence", "membar"},
                             [&](const char* part) { return name.find(part) != kNowhere; });
}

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

  const std::string before = file.text.slice(begin, end);
  EditSite edit_site{.kind = is_barrier ? EditKind::Barrier : EditKind::Fence,
                     .origins = {{file_number, begin, before}}};
  for (const auto* operations : {&barriers, &fences}) {
    for (const Operation& operation : *operations) edit_site.targets.push_back({operation.slot, kExtent});
  }
  for (const Operation& operation : barriers) collector.candidates.slot(operation.slot).is_optional_barrier = true;
  const unsigned loops = std::ranges::max(is_barrier ? barriers : fences, {}, &Operation::loop_depth).loop_depth;
  const auto setting = [&](BarrierExtent extent, std::vector<TextEdit> edits, const std::string& after) {
    const unsigned weight = is_barrier ? weight_of({.extent = extent}) : kLoopWeight;
    return Setting{
        {.extent = extent}, extent == BarrierExtent::None ? 0 : weight + loops * kLoopWeight, std::move(edits), after};
  };
  edit_site.settings = {setting(BarrierExtent::AsWritten, {}, before),
                        setting(BarrierExtent::None, {removal(file_number, file.text, tokens, statement)}, "")};
  const std::string_view name = tokens[statement.first].text;
  if (collector.sources.language() == Language::Cuda && (name == "__syncwarp" || name == "__syncthreads")) {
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
    const Statements& statements = collector.sources[file].statements;
    for (const Statement& statement : statements.simple) {
      if (only_synchronises(statements.tokens, statement)) add_removal(collector, file, statement);
    }
  }
}

}  // namespace gpubmc::repair
