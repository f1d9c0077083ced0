#include "report/explain/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/ir/device_functions.hpp"

namespace gpubmc::report {
namespace {

constexpr size_t kListedLines = 8;

// By register: it only ever holds an object on the function's stack, or a constant one.
std::vector<bool> private_registers(const Code& code, const Function& function) {
  std::vector<bool> is_private(function.register_count, true);
  bool has_changed = true;
  const auto assign = [&](const Operand& to, bool stays_private) {
    if (stays_private || !is_private[to.bits]) return;
    is_private[to.bits] = false;
    has_changed = true;
  };
  const auto holds_private = [&](const Operand& from) {
    if (from.is_register) return bool{is_private[from.bits]};
    return from.bits == 0 || (from.bits < code.objects.size() && code.objects[from.bits].storage == Storage::Constant);
  };
  for (const Operand& parameter : function.parameters) assign(parameter, false);
  while (std::exchange(has_changed, false)) {
    for_each_instruction(function, [&](const Instruction& instruction) {
      const auto sources = std::span(instruction.operands).subspan(instruction.op == Op::Select ? 1 : 0);
      const bool copies = instruction.op == Op::Select || instruction.op == Op::Move;
      const bool is_local = instruction.op == Op::Allocate && instruction.storage == Storage::Stack;
      for (const Operand& result : instruction.results)
        assign(result, is_local || (copies && std::ranges::all_of(sources, holds_private)));
    });
    for (const CodeBlock& block : function.blocks) {
      for (const Edge& edge : block.end.edges) {
        for (const Edge::Move& move : edge.moves) assign(move.to, holds_private(move.from));
      }
    }
  }
  return is_private;
}

bool is_seen_by_others(const Code& code, const std::vector<bool>& is_private, const Instruction& instruction) {
  if (!is_access(instruction.op)) return instruction.op == Op::Barrier;
  const Operand& object = instruction.object();
  if (object.is_register) return !is_private[object.bits];
  return object.bits >= code.objects.size() || code.objects[object.bits].storage != Storage::Constant;
}

// As "a.cu:3, 4, 9, b.cuh:7 and 2 more".
std::string briefly(const std::vector<Location>& lines) {
  std::string text;
  const size_t listed = std::min(lines.size(), kListedLines);
  for (size_t at = 0; at < listed; ++at) {
    const bool names_file = at == 0 || lines[at].file != lines[at - 1].file;
    text += fmt::format("{}{}{}", at == 0 ? "" : ", ", names_file ? lines[at].file + ":" : "", lines[at].line);
  }
  return listed == lines.size() ? text : fmt::format("{} and {} more", text, lines.size() - listed);
}

}  // namespace

void add_coverage(const Code& code, const Reached& reached, Report& report) {
  std::map<std::pair<std::string_view, uint32_t>, std::pair<const Site*, bool>> lines;
  const IndirectCalls indirect = code.is_direct_launch ? IndirectCalls::ReachAll : IndirectCalls::ReachNothing;
  for (const FunctionId id : device_functions(code, indirect)) {
    const std::vector<bool> is_private = private_registers(code, code[id]);
    for_each_instruction(code[id], [&](const Instruction& instruction) {
      if (!is_seen_by_others(code, is_private, instruction)) return;
      const SiteId own = code.source.user_site(instruction.site);
      if (own == kNone<SiteId>) return;
      const Site& site = code.source[own];
      bool& is_reached = lines.try_emplace({site.file, site.line}, &site, false).first->second.second;
      is_reached = is_reached || (index(instruction.id) < reached.size() && reached[index(instruction.id)]);
    });
  }
  for (const auto& [place, line] : lines) {
    const auto [site, is_reached] = line;
    (is_reached ? report.reached : report.unreached).push_back({site->file, site->line, 0, site->function});
  }
  if (!code.is_direct_launch || report.unreached.empty()) return;
  report.notes.push_back(fmt::format("this launch never reaches {} of the {} lines with an access or a barrier: {}",
                                     report.unreached.size(), lines.size(), briefly(report.unreached)));
}

}  // namespace gpubmc::report
