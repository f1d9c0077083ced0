// The folders round the scanned paths, in which headers are looked for, and the names of their files.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpubmc::cli {

// Absolute and without links, as far as it exists.
std::filesystem::path real_path(const std::filesystem::path& path);
bool is_under(const std::filesystem::path& path, const std::filesystem::path& folder);
// Of a real path. It is relative if it lies under the working directory, or if `like` is.
std::string shown_path(const std::filesystem::path& path, const std::filesystem::path& like = "/");
bool is_hidden(const std::filesystem::path& path);
bool is_build_folder(const std::filesystem::path& folder);

class Project {
 public:
  explicit Project(const std::vector<std::string>& paths);

  // The folder nearest to `file` that has this header, spelled as in an #include. None if equally near ones differ.
  std::optional<std::string> folder_with(const std::string& header, const std::string& file);
  // Relative to the checkout, or else to the scanned paths, so that it is the same in a copy of the project.
  std::string portable_path(const std::string& file) const;

 private:
  std::vector<std::filesystem::path> areas_round(const std::filesystem::path& folder) const;
  void index(const std::filesystem::path& area);

  std::vector<std::filesystem::path> folders_;  // that are scanned, or hold a scanned file
  std::filesystem::path root_;
  std::set<std::filesystem::path> indexed_;
  std::multimap<std::string, std::filesystem::path> files_;  // by name
};

}  // namespace gpubmc::cli
