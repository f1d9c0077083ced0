#include "repair/sources.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

namespace gpubmc::repair {
namespace {

namespace fs = std::filesystem;

std::string extension_of(const std::string& path) {
  std::string extension = fs::path(path).extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

// A toolkit's headers are the system's too, even if -I names their folder.
bool is_system_file(const std::string& canonical) {
  return std::ranges::any_of(
      std::array{"/usr/include/", "/usr/lib/", "/usr/local/include/", "/usr/local/cuda", "/opt/rocm"},
      [&](const char* folder) { return canonical.starts_with(folder); });
}

Language language_of(const File& file, const frontend::Request& request) {
  const std::string extension = extension_of(file.path);
  if (extension == ".cl") return Language::OpenCl;
  if (extension == ".c") return Language::C;
  const bool is_for_amd = request.architecture && request.architecture->starts_with("gfx");
  if (extension == ".hip" || is_for_amd || (file.mentions("hip/") && !file.mentions("<cuda"))) return Language::Hip;
  const bool is_cuda = extension.starts_with(".cu") || file.mentions("__global__") || file.mentions("<cuda");
  return is_cuda ? Language::Cuda : Language::Cpp;
}

// The frontend leaves out a function that does not compile, and says so. Edits move the lines that it names.
std::string omissions_of(const Code& code) {
  for (std::string line : code.assumptions) {
    std::erase_if(line, [](char c) { return c >= '0' && c <= '9'; });
    if (line.starts_with("left out")) return line;
  }
  return {};
}

// Whether every definition of its macros gives the range one of the words.
bool always_has(TokenRange range, std::initializer_list<std::string_view> words, const Macros& macros, int depth = 0) {
  for (size_t at = range.first; at < range.end && depth < kMaxMacroDepth; ++at) {
    const Token& token = (*range.tokens)[at];
    const std::span<const TokenRange> definitions = macros.definitions(token.text);
    const auto has = [&](const TokenRange& body) { return always_has(body, words, macros, depth + 1); };
    if (definitions.empty() ? token.is_one_of(words) : std::ranges::all_of(definitions, has)) return true;
  }
  return false;
}

}  // namespace

bool File::is_conditional_in_function(size_t offset) const {
  return std::ranges::any_of(branches, [&](const Branch& branch) {
    return branch.contains(offset) && std::ranges::any_of(statements.functions, [&](const Definition& function) {
             return statements.tokens[function.open].begin < branch.begin &&
                    offset <= statements.tokens[function.close].begin;
           });
  });
}

bool File::is_only_for_checking(size_t offset) const {
  return is_stand_in || std::ranges::any_of(stand_ins, [&](const Branch& branch) { return branch.contains(offset); });
}

bool File::mentions(std::string_view part) const {
  if (text.contents().find(part) == kNowhere) return false;
  const auto in_token = [&](const Token& token) { return token.text.find(part) != kNowhere; };
  return std::ranges::any_of(text.tokens(), in_token) ||
         std::ranges::any_of(text.directives(), [&](const Directive& directive) {
           return text.slice(directive.begin, directive.end).find(part) != kNowhere;
         });
}

Sources::Sources(frontend::Request request, const Code& code)
    : request_(std::move(request)), omissions_(omissions_of(code)) {
  for (const std::string& path : request_.files) {
    const std::string extension = extension_of(path);
    if (extension == ".ll" || extension == ".bc") throw InputError(path + " is LLVM IR; only source can be patched");
    add(path);
  }
  if (files_.empty())
    throw InputError(request_.files.front() + " belongs to the system, and is never edited; repair a copy");
  for (File& file : files_) {
    language_ = std::min(language_, language_of(file, request_));
    file.is_header = extension_of(file.path) == ".cuh";
  }
  for (const Site& site : code.source.sites) {
    if (site.is_user) add(site.file);
  }
  for (size_t file = 0; file < files_.size(); ++file) follow_includes(file);
  for (const std::string& define : request_.defines) macros_.define(define);
  for (File& file : files_) {
    macros_.read(file.text);
    file.branches = branches_of(file.text);
  }
  find_stand_ins();
  const std::vector<Activity> activity = activity_of(code);
  for (size_t file = 0; file < files_.size(); ++file)
    files_[file].statements = find_statements(files_[file].text, activity[file], files_[file].branches);
}

void Sources::add(const std::string& path) {
  if (by_path_.contains(path)) return;
  std::error_code error;
  const std::string canonical = fs::canonical(path, error).string();
  if (error || is_system_file(canonical) || !fs::is_regular_file(canonical, error)) return;
  if (!by_path_.contains(canonical)) {
    std::ifstream stream(canonical, std::ios::binary);
    if (!stream) return;
    std::string contents(std::istreambuf_iterator<char>(stream), {});
    // Clang ends a line there and a diff does not, so they would number the lines differently.
    if (std::ranges::adjacent_find(contents, [](char a, char b) { return a == '\r' && b != '\n'; }) != contents.end())
      throw InputError(path + " has a line that ends in a lone CR, which no patch can; save it with LF or CRLF");
    by_path_[canonical] = files_.size();
    files_.emplace_back(path.starts_with("./") ? path.substr(2) : path, std::move(contents));
  }
  by_path_[path] = by_path_[canonical];
}

// A header may hold only macros and types, and then no site names it.
void Sources::follow_includes(size_t file) {
  const Text& text = files_[file].text;
  for (const Directive& directive : text.directives()) {
    if (directive.tokens[0].text != "include" || directive.tokens.size() < 2) continue;
    const std::string operand = text.slice(directive.tokens[1].begin, directive.end);
    const std::string name = operand.substr(1, operand.find_first_of("\">", 1) - 1);
    std::vector<fs::path> folders(request_.include_paths.begin(), request_.include_paths.end());
    if (operand.starts_with('"')) folders.insert(folders.begin(), fs::path(files_[file].path).parent_path());
    std::error_code ignored;
    const auto found =
        std::ranges::find_if(folders, [&](const fs::path& in) { return fs::exists(in / name, ignored); });
    if (found == folders.end()) continue;
    const std::string path = (*found / name).string();
    add(path);
    if (by_path_.contains(path)) included_at_.emplace(by_path_[path], Spot{file, directive.begin});
  }
}

// A macro that a stand-in defines makes stand-ins of the branches that test it, and so on.
void Sources::find_stand_ins() {
  std::set<std::string_view> names{"__GPUBMC__"};
  const auto is_hidden = [&](const auto& entry) {
    return files_[entry.second.file].is_only_for_checking(entry.second.offset);
  };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (size_t number = 0; number < files_.size(); ++number) {
      File& file = files_[number];
      const size_t known = file.stand_ins.size();
      file.stand_ins = file.branches;
      std::erase_if(file.stand_ins, [&](const Branch& branch) { return !depends_on(branch, names, macros_); });
      has_grown |= file.stand_ins.size() != known;
      const auto [first, last] = included_at_.equal_range(number);
      if (file.is_header && first != last && std::all_of(first, last, is_hidden))
        has_grown |= !std::exchange(file.is_stand_in, true);
      for (const Directive& directive : file.text.directives()) {
        if (directive.tokens[0].is_one_of({"define", "undef"}) && file.is_only_for_checking(directive.begin))
          has_grown |= names.insert(directive.tokens[1].text).second;
      }
    }
  }
}

// A header for several compilers hides `__device__` behind a macro that is empty for the others. Its function is then
// the device's alone only if it already uses what the others lack.
std::optional<Spot> Sources::host_function_round(const Spot& spot) const {
  if (language_ != Language::Cuda && language_ != Language::Hip) return std::nullopt;
  const File& file = files_[spot.file];
  const auto excludes_host = [&](const Branch& branch) {
    return branch.contains(spot.offset) && is_device_only(branch);
  };
  if (std::ranges::any_of(file.branches, excludes_host)) return std::nullopt;
  const Tokens& tokens = file.statements.tokens;
  std::optional<Spot> shared;
  bool is_outermost = true;
  for (const auto& [first, open, close] : file.statements.functions) {
    if (spot.offset < tokens[open].begin || spot.offset > tokens[close].begin) continue;
    const TokenRange header{&tokens, first, open};
    const bool names_host = macros_.may_expand_to(header, {"__host__"});
    const bool needs_device =
        always_has(header, {"__device__"}, macros_) ||
        (is_outermost &&
         always_has({&tokens, open, close}, {"threadIdx", "blockIdx", "__shared__", "__syncthreads"}, macros_));
    if (macros_.may_expand_to(header, {"__global__"}) || (needs_device && !names_host)) {
      shared.reset();
    } else if (names_host || is_outermost) {
      shared = Spot{spot.file, tokens[open].begin};
    }
    is_outermost = false;
  }
  return shared;
}

std::string Sources::where(const Spot& spot) const {
  return files_[spot.file].path + ":" + std::to_string(files_[spot.file].text.line_of(spot.offset));
}

std::optional<TextEdit> Sources::inclusion_of(const std::string& header, size_t file) const {
  if (header.empty()) return std::nullopt;
  const File& own = files_[file];
  const bool serves_other_compilers = language_ == Language::Cuda && own.is_header && own.mentions("__CUDACC__");
  return inclusion(file, own.text, own.stand_ins, header, serves_other_compilers ? "__CUDACC__" : "");
}

std::vector<Activity> Sources::activity_of(const Code& code) const {
  std::vector<Activity> activity(files_.size());
  const auto note = [&](SiteId site, std::vector<size_t> Activity::* list) {
    for (; site != kNone<SiteId>; site = code.source[site].inlined_at) {
      const Site& frame = code.source[site];
      if (const auto file = file_of(frame))
        (activity[*file].*list).push_back(files_[*file].text.offset_of(frame.line, frame.column));
    }
  };
  for (size_t site = 0; site < code.source.sites.size(); ++site) note(make_id<SiteId>(site), &Activity::code);
  for_each_instruction(code, [&](const Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::SetScope || op == Op::Commit || may_concern_other_threads(op))
      note(instruction.site, &Activity::effects);
    if (is_access(op) && is_atomic(instruction.access.order)) note(instruction.site, &Activity::atomics);
  });
  for (Activity& lists : activity) {
    for (auto* list : {&lists.code, &lists.effects, &lists.atomics}) std::ranges::sort(*list);
  }
  return activity;
}

std::optional<size_t> Sources::file_of(const Site& site) const {
  if (!site.is_user) return std::nullopt;
  const auto found = by_path_.find(site.file);
  return found == by_path_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Spot> Sources::spot_of(const SourceMap& source, SiteId site) const {
  site = source.user_site(site);
  if (site == kNone<SiteId>) return std::nullopt;
  const std::optional<size_t> file = file_of(source[site]);
  if (!file) return std::nullopt;
  return Spot{*file, files_[*file].text.offset_of(source[site].line, source[site].column)};
}

std::optional<std::string> Sources::defined_as(std::string_view macro) const {
  std::optional<std::string> value;
  for (const std::string& define : request_.defines) {
    if (define.starts_with(macro) && define[macro.size()] == '=') value = define.substr(macro.size() + 1);
  }
  return value;
}

Code Sources::load(const std::vector<TextEdit>& edits, Context& context, const LaunchSize* launch) const {
  frontend::Request request = launch != nullptr ? launched(request_, *launch) : request_;
  for (size_t file = 0; file < files_.size(); ++file) {
    const std::vector<TextEdit> own = edits_of(file, edits);
    if (!own.empty()) request.texts[fs::canonical(files_[file].path)] = patched(files_[file].text.contents(), own);
  }
  Code code = frontend::load(request, context);
  if (omissions_of(code) != omissions_) throw InputError("a function no longer compiles once it is edited");
  return code;
}

frontend::Request launched(frontend::Request request, const LaunchSize& launch) {
  request.grid = launch.grid;
  request.least_grid = launch.least_grid;
  request.block = launch.block;
  return request;
}

std::vector<TextEdit> edits_of(size_t file, std::vector<TextEdit> edits) {
  std::erase_if(edits, [&](const TextEdit& edit) { return edit.file != file; });
  return normalised(std::move(edits));
}

}  // namespace gpubmc::repair
