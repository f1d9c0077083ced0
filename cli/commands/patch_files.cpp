#include "cli/commands/patch_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>

namespace gpubmc::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& path, int error) {
  throw InputError("cannot write " + path + ": " + std::generic_category().message(error));
}

// Makes `stem`, or `stem` with the first number that is free, and returns that name.
std::string write_new(const std::string& stem, std::string_view text, std::optional<mode_t> mode) {
  constexpr mode_t kDefaultMode = 0666;
  for (unsigned number = 0;; ++number) {
    std::string path = number == 0 ? stem : stem + "." + std::to_string(number);
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode.value_or(kDefaultMode));
    if (file < 0 && errno == EEXIST) continue;
    if (file < 0) cannot_write(path, errno);
    for (ssize_t written = 0; !text.empty() && (written = write(file, text.data(), text.size())) > 0;)
      text.remove_prefix(written);
    const bool is_safe = text.empty() && (!mode || fchmod(file, *mode) == 0) && fsync(file) == 0;
    const int error = errno;
    close(file);
    if (is_safe) return path;
    unlink(path.c_str());
    cannot_write(path, error);
  }
}

std::optional<mode_t> mode_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional<mode_t>(status.st_mode & ALLPERMS) : std::nullopt;
}

// Through a link, its target is replaced.
void replace(const std::string& path, const std::string& text) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    if (!(std::ofstream(path, std::ios::binary) << text << std::flush)) cannot_write(path, errno);
    return;
  }
  const std::string target = fs::exists(path, ignored) ? fs::canonical(path, ignored).string() : path;
  const std::string temporary = write_new(target + ".part", text, mode_of(target));
  if (rename(temporary.c_str(), target.c_str()) == 0) return;
  const int error = errno;
  unlink(temporary.c_str());
  cannot_write(path, error);
}

}  // namespace

std::vector<std::string> write_in_place(const std::vector<repair::PatchedFile>& files) {
  for (const auto& [path, original, patched] : files) {
    std::ifstream stream(path, std::ios::binary);
    if (std::string(std::istreambuf_iterator<char>(stream), {}) != original)
      throw InputError(path + " has changed since it was read, so nothing was written; repair it again");
    if (access(path.c_str(), W_OK) != 0) cannot_write(path, errno);
  }
  std::vector<std::string> lines;
  lines.reserve(files.size());
  for (const auto& [path, original, patched] : files)
    lines.push_back("wrote " + path + "; the original is " + write_new(path + ".orig", original, mode_of(path)));
  for (const auto& [path, original, patched] : files) replace(path, patched);
  return lines;
}

std::vector<std::string> write_output(const std::vector<repair::PatchedFile>& files, const std::string& output) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(output, ignored);
  const auto target = [&](const std::string& path) {
    return is_folder ? (fs::path(output) / fs::path(path).filename()).string() : output;
  };
  std::set<std::string> targets;
  for (const repair::PatchedFile& file : files) {
    if (targets.insert(target(file.path)).second) continue;
    throw InputError(
        "the patch changes " + std::to_string(files.size()) + " files; " +
        (is_folder ? "two have one name, so use --in-place" : "give --output a folder, or use --in-place"));
  }
  std::vector<std::string> lines;
  for (const repair::PatchedFile& file : files) {
    if (fs::equivalent(file.path, target(file.path), ignored)) {
      if (file.patched != file.original) lines.push_back(write_in_place({file})[0]);
      continue;
    }
    replace(target(file.path), file.patched);
    lines.push_back("wrote " + target(file.path) + " from " + file.path);
  }
  return lines;
}

}  // namespace gpubmc::cli
