#include "core/execution/reached.hpp"

#include "core/ir/device_functions.hpp"

namespace gpubmc {

Reached reached_in_original(const Code& original, const Code& changed, const Reached& reached) {
  std::set<std::pair<SiteId, Op>> places;
  for_each_instruction(changed, [&](const Instruction& instruction) {
    if (index(instruction.id) < reached.size() && reached[index(instruction.id)])
      places.emplace(instruction.site, instruction.op);
  });
  Reached found(reached.empty() ? 0 : original.instruction_count);
  for_each_instruction(original, [&](const Instruction& instruction) {
    if (places.contains({instruction.site, instruction.op})) found[index(instruction.id)] = true;
  });
  return found;
}

}  // namespace gpubmc
