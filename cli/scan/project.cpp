#include "cli/scan/project.hpp"

#include <algorithm>
#include <deque>

#include "core/support/files.hpp"

namespace gpubmc::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kLevelsWithoutCheckout = 3;
constexpr size_t kMostEntriesOfArea = 200'000;

// Such a folder holds many projects, and is no part of any.
bool is_common_ground(const fs::path& folder) {
  std::error_code ignored;
  const char* home = std::getenv("HOME");
  return !folder.parent_path().has_relative_path() || (home != nullptr && is_under(real_path(home), folder)) ||
         (fs::status(folder, ignored).permissions() & fs::perms::sticky_bit) != fs::perms::none;
}

std::optional<fs::path> checkout_of(fs::path folder) {
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if (std::error_code ignored; fs::exists(folder / ".git", ignored)) return folder;
  }
  return std::nullopt;
}

fs::path top_of_search(fs::path folder) {
  const std::optional<fs::path> checkout = checkout_of(folder);
  for (int level = 0; checkout ? folder != *checkout : level < kLevelsWithoutCheckout; ++level) {
    if (is_common_ground(folder.parent_path())) break;
    folder = folder.parent_path();
  }
  return folder;
}

// The levels up, then those down. Of `blur-cuda` and `sort-cuda`, the first is nearer to `blur-hip`.
std::array<ptrdiff_t, 3> distance_between(const fs::path& from, const fs::path& to) {
  const auto [up, down] = std::mismatch(from.begin(), from.end(), to.begin(), to.end());
  return {std::distance(up, from.end()), std::distance(down, to.end()),
          from.native().begin() - std::ranges::mismatch(from.native(), to.native()).in1};
}

}  // namespace

fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path real = fs::weakly_canonical(absolute, error);
  return error ? absolute.lexically_normal() : real;
}

bool is_under(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::string shown_path(const fs::path& path, const fs::path& like) {
  const fs::path here = real_path(".");
  return like.is_relative() || is_under(path, here) ? path.lexically_relative(here) : path;
}

bool is_hidden(const fs::path& path) { return path.filename().native().starts_with('.'); }

bool is_build_folder(const fs::path& folder) {
  const std::string name = folder.filename();
  std::error_code ignored;
  return name == "build" || name == "_build" || name == "CMakeFiles" || name.starts_with("cmake-build-") ||
         (fs::exists(folder / "CMakeCache.txt", ignored) && !fs::exists(folder / "CMakeLists.txt", ignored));
}

Project::Project(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    std::error_code ignored;
    const fs::path folder = fs::is_directory(path, ignored) ? real_path(path) : real_path(path).parent_path();
    if (std::ranges::count(folders_, folder) == 0) folders_.push_back(folder);
    if (root_.empty()) root_ = folder;
    while (!is_under(folder, root_)) root_ = root_.parent_path();
  }
  root_ = checkout_of(root_).value_or(root_);
}

std::string Project::portable_path(const std::string& file) const { return real_path(file).lexically_relative(root_); }

std::vector<fs::path> Project::areas_round(const fs::path& folder) const {
  fs::path top = folder;
  for (const fs::path& scanned : folders_) {
    if (!is_under(folder, scanned)) continue;
    if (const fs::path higher = top_of_search(scanned); is_under(top, higher)) top = higher;
  }
  std::vector<fs::path> areas{folder};
  while (areas.back() != top) areas.push_back(areas.back().parent_path());
  std::ranges::copy_if(folders_, std::back_inserter(areas), [&](const fs::path& one) { return !is_under(one, top); });
  return areas;
}

// Level by level, so that in a huge tree it is the deep files that are missed.
void Project::index(const fs::path& area) {
  size_t count = 0;
  for (std::deque<fs::path> open{area}; !open.empty() && count < kMostEntriesOfArea; open.pop_front()) {
    if (!indexed_.insert(open.front()).second) continue;
    std::error_code error;
    for (fs::directory_iterator one(open.front(), error), end; !error && one != end; one.increment(error), ++count) {
      if (is_hidden(one->path())) continue;
      if (std::error_code ignored; !one->is_directory(ignored)) {
        files_.emplace(one->path().filename(), one->path());
      } else if (!one->is_symlink(ignored) && !is_build_folder(one->path())) {
        open.push_back(one->path());
      }
    }
  }
}

std::optional<std::string> Project::folder_with(const std::string& header, const std::string& file) {
  const std::string ending = "/" + fs::path(header).lexically_normal().string();
  const fs::path own = real_path(file).parent_path();
  for (const fs::path& area : areas_round(own)) {
    index(area);
    std::map<std::array<ptrdiff_t, 3>, std::set<std::string>> folders;
    for (auto [one, end] = files_.equal_range(fs::path(header).filename()); one != end; ++one) {
      const std::string& path = one->second.native();
      if (!path.ends_with(ending)) continue;
      const std::string folder = path.substr(0, path.size() - ending.size());
      if (is_under(one->second, area) && !folder.empty()) folders[distance_between(own, folder)].insert(folder);
    }
    if (folders.empty()) continue;
    const std::set<std::string>& nearest = folders.begin()->second;
    const auto differ = [&](const std::string& a, const std::string& b) {
      return read_lines(a + ending) != read_lines(b + ending);
    };
    if (std::ranges::adjacent_find(nearest, differ) != nearest.end()) return std::nullopt;
    return *nearest.begin();
  }
  return std::nullopt;
}

}  // namespace gpubmc::cli
