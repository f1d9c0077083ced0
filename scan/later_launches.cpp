#include "scan/later_launches.hpp"

#include <algorithm>

namespace gpubmc::scan {
namespace {

// Which of two like buffers a pointer has is no difference, so that a loop may swap them.
std::vector<uint64_t> all_but_scalars(Launch launch) {
  std::vector<uint64_t> parts;
  for (Argument& argument : launch.arguments) {
    if (argument.kind != Argument::Kind::Pointer) argument.value = {};
    parts.push_back(argument.value.bits == 0 ? 0 : 1);
  }
  for (const auto& size : {launch.grid, launch.block})
    std::ranges::transform(size, std::back_inserter(parts), &Scalar::bits);
  std::ranges::copy(launch.details(), std::back_inserter(parts));
  return parts;
}

}  // namespace

std::optional<std::vector<std::string>> options_for_later_launches(const Trial& proof, const Trace& trace) {
  const LaunchId& id = proof.sample.launch().id;
  const auto proved = std::ranges::find(trace.launches, id, &Launch::id);
  if (proved == trace.launches.end()) return std::nullopt;
  std::vector<std::string> options(proof.run.arguments.begin() + 1, proof.run.arguments.end());
  for (const Launch& launch : trace.launches) {
    if (launch.id.site != id.site || launch.id.instance != id.instance) continue;
    if (all_but_scalars(launch) != all_but_scalars(*proved)) return std::nullopt;
    for (size_t at = 0; at < launch.arguments.size(); ++at) {
      const Argument& argument = launch.arguments[at];
      if (argument.kind == Argument::Kind::Pointer || argument.value.bits == proved->arguments[at].value.bits) continue;
      const auto gives_it = [&](const std::string& option) { return option.starts_with(argument.name + "="); };
      std::ranges::replace_if(options, gives_it, argument.name + "=any");
    }
  }
  return options;
}

}  // namespace gpubmc::scan
