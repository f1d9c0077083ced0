#include "frontend/missing_headers.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

#include "frontend/clang.hpp"
#include "frontend/outline.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;

// Ends each folder that is tried, to tell the headers found through it from those found otherwise.
constexpr std::string_view kTriedMark = "/././";

struct Include {
  std::string header;  // as it is spelled
  std::string file;
  bool is_beside = false;  // its includer, where no folder can hide it
};

// Of a line `# 1 "FILE" 1`, whose escapes are those of C.
std::string marked_file(llvm::StringRef line) {
  llvm::StringRef text = line.split('"').second.rsplit('"').first;
  std::string file;
  while (!text.empty()) {
    unsigned code = 0;
    const bool is_escape = text.consume_front("\\");
    const bool is_octal = is_escape && !text.take_front(3).getAsInteger(8, code);
    const char plain = is_escape && text.starts_with("n") ? '\n' : is_escape && text.starts_with("t") ? '\t' : text[0];
    file += is_octal ? static_cast<char>(code) : plain;
    text = text.substr(is_octal ? 3 : 1);
  }
  return file;
}

// With -dI, clang repeats each #include, and marks the file that it then enters.
std::vector<Include> includes_in(llvm::StringRef output) {
  std::vector<Include> includes;
  std::string current;
  llvm::StringRef spelled;
  for (const llvm::StringRef line : llvm::split(output, '\n')) {
    if (line.starts_with("#include ")) spelled = line.drop_front(sizeof "#include").rsplit(" /* clang").first;
    if (line.starts_with("#include_next")) spelled = "";
    if (!line.starts_with("# ")) continue;
    std::string file = marked_file(line);
    if (line.rsplit('"').second.starts_with(" 1") && spelled.size() > 2) {
      const std::string header = spelled.drop_front().drop_back().str();
      std::error_code ignored;
      const bool is_beside = spelled[0] == '"' && fs::exists(fs::path(current).parent_path() / header, ignored);
      includes.push_back({header, file, is_beside});
    }
    if (file != current) spelled = "";
    current = std::move(file);
  }
  return includes;
}

bool is_stood_in_for(const std::string& header) {
  return has_stand_in(header) || (is_library_header(header) && !substitute_for(header).empty());
}

bool holds(const std::string& folder, const std::string& header) {
  std::error_code ignored;
  return fs::is_regular_file(fs::path(folder) / header, ignored);
}

class Search {
 public:
  Search(Unit unit, const HeaderFinder& find, CompileCache& cache, const Budget& budget)
      : unit_(std::move(unit)), find_(find), clang_(budget, cache) {}

  // None if a guess has supplied another header than the search would have.
  std::optional<HeaderFolders> run(const std::vector<std::string>& guesses) {
    const std::vector<Include> includes = preprocess(guesses);
    HeaderFolders found;
    for (const Include& include : includes) {
      found.includes_hip |= is_hip_header(include.header);
      if (include.is_beside || !is_tried(include)) continue;
      const auto earlier = llvm::find_if(found.folders, [&](const auto& one) { return holds(one, include.header); });
      const std::optional<std::string> folder = earlier != found.folders.end() ? *earlier : folder_for(include.header);
      if (!guesses.empty() && (!folder || !include.file.starts_with(*folder + std::string(kTriedMark))))
        return std::nullopt;
      if (folder && earlier == found.folders.end()) found.folders.push_back(*folder);
    }
    std::erase_if(found.folders, [&](const std::string& folder) {
      const auto hidden = llvm::find_if(includes, [&](const Include& include) { return hides(folder, include); });
      if (hidden == includes.end()) return false;
      found.refusals.push_back(folder + " has a header that is missing, but is not searched, since its " +
                               hidden->header + " would hide another");
      return true;
    });
    return found;
  }

 private:
  static bool is_tried(const Include& include) { return include.file.find(kTriedMark) != std::string::npos; }

  std::optional<std::string> folder_for(const std::string& header) const {
    return is_stood_in_for(header) ? std::nullopt : find_(header);
  }

  // gpubmc's own folder and those of -I come before any that is added.
  bool hides(const std::string& folder, const Include& include) const {
    if (include.is_beside || !holds(folder, include.header) || include.file.starts_with(kHeaderFolderName))
      return false;
    if (is_tried(include)) return is_stood_in_for(include.header);
    const auto has_it = [&](llvm::StringRef flag) {
      return flag.consume_front("-I") && holds(flag.str(), include.header);
    };
    std::error_code ignored;
    return llvm::none_of(unit_.flags, has_it) &&
           !fs::equivalent(fs::path(folder) / include.header, include.file, ignored);
  }

  // The folders are tried after all others, where they can hide nothing.
  std::vector<Include> preprocess(std::vector<std::string> folders) {
    const Dialect dialect = unit_.language == Language::OpenCl
                                ? Dialect{"CL3.0"}
                                : Dialect{unit_.standard.value_or("gnu++17"), Side::Host, true};
    Salvage salvage{unit_.texts};
    while (true) {
      Unit trial = unit_;
      trial.flags.emplace_back("-dI");
      for (const std::string& folder : folders)
        trial.flags.insert(trial.flags.end(), {"-idirafter", folder + std::string(kTriedMark)});
      const Clang::Attempt attempt = clang_.preprocess(trial, dialect, salvage);
      const std::vector<CompileError> errors = errors_in(attempt.errors);
      const std::optional<std::string> header = errors.empty() ? std::nullopt : errors.back().missing_header();
      const std::optional<std::string> folder = header ? folder_for(*header) : std::nullopt;
      if (folder && !llvm::is_contained(folders, *folder)) {
        folders.push_back(*folder);
      } else if (!salvage.supply_header(attempt.errors)) {
        return includes_in(attempt.output);
      }
    }
  }

  Unit unit_;
  const HeaderFinder& find_;
  Clang clang_;
};

}  // namespace

HeaderFolders find_header_folders(const Request& request, const std::vector<std::string>& guesses,
                                  const HeaderFinder& find, const Budget& budget) {
  Unit unit = std::move(units_of(request).at(0));
  const auto may_be_missing = [](const Directive& directive) { return directive.command == "include"; };
  if (unit.language == Language::Ptx || llvm::none_of(directives_of(unit.text), may_be_missing)) return {};
  if (unit.language == Language::Cpp) unit.set_language(Language::Cuda);
  CompileCache cache(!request.skips_cache);
  Search search(std::move(unit), find, cache, budget);
  const std::optional<HeaderFolders> guessed = search.run(guesses);
  return guessed ? *guessed : *search.run({});
}

}  // namespace gpubmc::frontend
