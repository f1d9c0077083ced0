#include "cli/scan/sources.hpp"

#include <algorithm>

#include "cli/scan/project.hpp"
#include "core/support/files.hpp"
#include "frontend/units.hpp"

namespace gpubmc::cli {
namespace {

namespace fs = std::filesystem;

bool is_gpu_file(const std::string& file) { return has_extension(file, {".cu", ".hip", ".cl", ".ptx"}); }
bool is_header(const std::string& file) { return has_extension(file, {".cuh", ".h", ".hpp"}); }

bool is_candidate(const std::string& file) {
  return is_gpu_file(file) || is_header(file) || has_extension(file, {".cpp", ".cc", ".cxx"});
}

bool mentions_kernel(const std::string& text) {
  return std::ranges::any_of(std::array{"__global__", "<<<", "hipLaunchKernelGGL"},
                             [&](const char* word) { return text.find(word) != std::string::npos; });
}

class Finder {
 public:
  void add_path(const std::string& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) throw InputError("cannot read " + path + ": " + error.message());
    if (is_directory(status)) return add_folder(path);
    if (!is_candidate(path)) {
      throw InputError(path + " is not a file that scan reads; " +
                       (has_extension(path, {".json"})
                            ? "give a compilation database after -p"
                            : "the extension must be .cu, .hip, .cl, .ptx, .cpp, .cc, .cxx, .cuh, .h or .hpp"));
    }
    add_file(path, true);
  }

  void add_file(const std::string& file, bool is_named, bool is_built_for_gpu = false) {
    const bool is_surely_wanted = is_named || is_built_for_gpu || is_gpu_file(file);
    Source source{
        .file = frontend::as_operand(file.starts_with("./") ? file.substr(file.find_first_not_of('/', 1)) : file),
        .path = real_path(file),
        .kind = is_header(file) ? Source::Kind::Header : Source::Kind::Unit,
        .is_named = is_named};
    if (!is_named && found_.contains(source.path)) return;
    try {
      const std::string text = frontend::read_source(file);
      if (!is_surely_wanted && !mentions_kernel(text)) return;
      source.text = text_of_file(file, text);
    } catch (const InputError& error) {
      if (!is_surely_wanted && !has_extension(file, {".cuh"})) {
        warnings_.emplace_back(error.what());
        return;
      }
      source.fault = error.what();
    }
    found_[source.path] = source;
  }

  void keep_to(const std::set<fs::path>& built, const std::string& database) {
    for (auto& [path, source] : found_) {
      if (built.contains(path)) source.kind = Source::Kind::Unit;
      if (built.contains(path) || (source.is_named && source.kind == Source::Kind::Header)) continue;
      if (source.is_named) throw InputError(database + " has no command for " + source.file);
      source.kind = Source::Kind::Unbuilt;
    }
  }

  Sources finish() {
    Sources sources{.warnings = std::move(warnings_)};
    for (auto& [path, source] : found_) sources.all.push_back(std::move(source));
    return sources;
  }

 private:
  // Links to folders come last, so that a file is named by the way that has none.
  void add_folder(const fs::path& top) {
    std::vector<fs::path> links{top};
    for (size_t at = 0; at < links.size(); ++at) walk(fs::path(links[at]), links);
  }

  void walk(const fs::path& folder, std::vector<fs::path>& links) {
    if (!walked_.insert(real_path(folder)).second) return;
    std::error_code error;
    std::set<fs::path> entries;
    for (fs::directory_iterator one(folder, error), end; !error && one != end; one.increment(error))
      entries.insert(one->path());
    if (error) {
      found_[real_path(folder)] = {.file = folder,
                                   .path = real_path(folder),
                                   .fault = "cannot read " + folder.string() + ": " + error.message()};
    }
    for (const fs::path& entry : entries) {
      if (is_hidden(entry)) continue;
      if (!fs::is_directory(entry, error)) {
        if (is_candidate(entry)) add_file(entry, false);
      } else if (is_build_folder(entry)) {
        warnings_.push_back(entry.string() + " is taken for a build folder, and is not searched unless it is named");
      } else if (!fs::is_symlink(entry, error)) {
        walk(entry, links);
      } else if (!is_under(real_path(folder), real_path(entry))) {
        links.push_back(entry);
      }
    }
  }

  std::map<fs::path, Source> found_;
  std::set<fs::path> walked_;
  std::vector<std::string> warnings_;
};

}  // namespace

Sources find_sources(const std::vector<std::string>& paths, const std::optional<std::string>& database) {
  Finder finder;
  for (const std::string& path : paths) finder.add_path(path);
  if (!database) return finder.finish();
  std::set<fs::path> built;
  for (const auto& [file, is_for_gpu] : frontend::files_of_database(*database)) {
    const fs::path path = real_path(file);
    const auto has_it = [&](const std::string& given) { return is_under(path, real_path(given)); };
    if (is_candidate(file) && (paths.empty() || std::ranges::any_of(paths, has_it)))
      finder.add_file(shown_path(path), false, is_for_gpu);
    built.insert(path);
  }
  finder.keep_to(built, *database);
  return finder.finish();
}

}  // namespace gpubmc::cli
