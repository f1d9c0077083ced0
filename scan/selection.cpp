#include "scan/selection.hpp"

#include <algorithm>

#include "core/support/strings.hpp"

namespace gpubmc::scan {
namespace {

// Of one site, such as the passes of a sort: the first ones and the last.
constexpr size_t kMostOfSite = 4;

using TemplateArgument = std::pair<size_t, std::string_view>;

// A comma inside an argument only makes more of them.
std::set<TemplateArgument> arguments_of(const std::string& name) {
  std::set<TemplateArgument> arguments;
  for (const std::string_view part : split(name, ',')) arguments.emplace(arguments.size(), part);
  return arguments;
}

}  // namespace

std::vector<size_t> choose_instances(const frontend::SourceKernel& kernel, std::vector<size_t> candidates,
                                     size_t most) {
  // Shorter names have smaller numbers, and so most often smaller tiles.
  std::ranges::stable_sort(candidates, {}, [&](size_t instance) { return kernel.instances[instance].name.size(); });
  std::vector<size_t> chosen;
  std::set<TemplateArgument> met;
  while (!candidates.empty() && chosen.size() < most) {
    const auto best = std::ranges::max_element(candidates, {}, [&](size_t instance) {
      return std::ranges::count_if(arguments_of(kernel.instances[instance].name),
                                   [&](const TemplateArgument& argument) { return !met.contains(argument); });
    });
    met.merge(arguments_of(kernel.instances[*best].name));
    chosen.push_back(*best);
    candidates.erase(best);
  }
  return chosen;
}

std::vector<Sample> further_launches(const std::vector<Sample>& found, const std::vector<size_t>& instances) {
  const std::vector<Sample> first = order_launches(found, instances);
  std::vector<Sample> further;
  std::ranges::copy_if(found, std::back_inserter(further), [&](const Sample& sample) {
    return std::ranges::count(instances, sample.launch().id.instance) != 0 &&
           std::ranges::none_of(first, [&](const Sample& other) { return &other.launch() == &sample.launch(); });
  });
  return further;
}

std::vector<Sample> order_launches(const std::vector<Sample>& found, const std::vector<size_t>& instances) {
  using Rank = std::tuple<size_t, size_t, size_t>;  // within its site, of the site, and of the instance
  std::map<Rank, const Sample*> ranked;
  for (size_t position = 0; position < instances.size(); ++position) {
    std::vector<uint64_t> sites;
    std::map<uint64_t, size_t> counts;
    std::set<std::vector<uint64_t>> shapes;
    for (const Sample& sample : found) {
      const LaunchId& id = sample.launch().id;
      if (id.instance != instances[position] || !shapes.insert(shape_of(sample)).second) continue;
      if (counts[id.site] == 0) sites.push_back(id.site);
      const size_t rank = std::min(counts[id.site]++, kMostOfSite - 1);
      ranked[{rank, std::ranges::find(sites, id.site) - sites.begin(), position}] = &sample;
    }
  }
  std::vector<Sample> ordered;
  for (const auto& [rank, sample] : ranked) ordered.push_back(*sample);
  return ordered;
}

}  // namespace gpubmc::scan
