// Which files this run compiles and which kernels it decides, under --filter and --shard. A kernel belongs to the shard
// of the file that defines it, so that its row is in one shard however many files include that one.
#pragma once

#include "cli/commands/selection.hpp"
#include "cli/scan/project.hpp"
#include "cli/scan/sources.hpp"
#include "report/kernel_result.hpp"

namespace gpubmc::cli {

class Share {
 public:
  Share(const Selection& selection, const std::vector<Source>& sources, Project& project);

  bool compiles(const Source& source) const;
  // Of a kernel that was found by compiling `source`, or in its text.
  bool decides(const Source& source, const report::KernelName& kernel) const;
  bool owns(const Source& source) const { return owns(source.path); }

 private:
  using Path = std::filesystem::path;

  std::set<Path> reach_of(const Source& source, Project& project);
  bool owns(const Path& file) const;
  bool may_match(const Path& file) const;

  const Selection& selection_;
  std::map<Path, size_t> numbers_;  // of the sources
  std::map<Path, FileText> texts_;
  // The files with kernels that each source includes, as far as the texts tell, and itself.
  std::map<Path, std::set<Path>> reaches_;
};

}  // namespace gpubmc::cli
