#include "cli/scan/share.hpp"

#include <algorithm>
#include <numeric>

#include "cli/options/option_values.hpp"
#include "core/support/files.hpp"

namespace gpubmc::cli {
namespace {

// Only a compilation tells namespaces and template arguments.
bool is_qualified(const Selection& selection) {
  return std::ranges::any_of(selection.filters,
                             [](const std::string& filter) { return filter.find_first_of("<:") != std::string::npos; });
}

}  // namespace

Share::Share(const Selection& selection, const std::vector<Source>& sources, Project& project) : selection_(selection) {
  if (selection.shards == 1 && selection.filters.empty()) return;
  for (const Source& source : sources) {
    numbers_.emplace(source.path, numbers_.size());
    texts_.emplace(source.path, source.text);
  }
  for (const Source& source : sources) reaches_.emplace(source.path, reach_of(source, project));
}

std::set<Share::Path> Share::reach_of(const Source& source, Project& project) {
  std::set<Path> reached{source.path};
  for (std::vector<Path> open{source.path}; !open.empty();) {
    const Path file = std::move(open.back());
    open.pop_back();
    if (!texts_.contains(file)) texts_.emplace(file, text_of_file(file, joined(read_lines(file), "\n")));
    for (const std::string& header : texts_.at(file).headers) {
      std::error_code ignored;
      const std::optional<std::string> folder = exists(file.parent_path() / header, ignored)
                                                    ? file.parent_path().string()
                                                    : project.folder_with(header, source.file);
      if (!folder) continue;
      if (const Path path = real_path(Path(*folder) / header); reached.insert(path).second) open.push_back(path);
    }
  }
  std::erase_if(reached, [&](const Path& file) {
    return file != source.path && texts_.at(file).kernels.empty() && !texts_.at(file).has_kernel_macro;
  });
  return reached;
}

bool Share::owns(const Path& file) const {
  if (const auto number = numbers_.find(file); number != numbers_.end()) return selection_.owns(number->second);
  const std::string name = file.filename();
  return selection_.owns(
      std::accumulate(name.begin(), name.end(), size_t{0}, [](size_t sum, unsigned char c) { return sum + c; }));
}

bool Share::may_match(const Path& file) const {
  const FileText& text = texts_.at(file);
  return selection_.matches(shown_path(file, ".")) || text.has_kernel_macro || is_qualified(selection_) ||
         std::ranges::any_of(text.kernels, [&](const KernelText& kernel) { return selection_.matches(kernel.name); });
}

bool Share::compiles(const Source& source) const {
  if (reaches_.empty()) return true;
  const std::set<Path>& reach = reaches_.at(source.path);
  return std::ranges::any_of(reach, [&](const Path& file) { return owns(file); }) &&
         (selection_.matches(source.file) ||
          std::ranges::any_of(reach, [&](const Path& file) { return may_match(file); }));
}

// A kernel in a file that the texts did not lead to goes with its source: it may be in two shards, but not in none.
bool Share::decides(const Source& source, const report::KernelName& kernel) const {
  if (reaches_.empty()) return true;
  const Path file = real_path(kernel.file);
  return owns(reaches_.at(source.path).contains(file) ? file : source.path) &&
         (selection_.matches(is_qualified(selection_) ? kernel.name : bare_name(kernel.name)) ||
          selection_.matches(shown_path(file, ".")) || (file == source.path && selection_.matches(source.file)));
}

}  // namespace gpubmc::cli
