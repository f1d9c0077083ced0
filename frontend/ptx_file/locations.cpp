#include "frontend/ptx_file/locations.hpp"

#include <filesystem>

namespace gpubmc::frontend::ptx_file {
using namespace llvm;
namespace fs = std::filesystem;

Locations::Locations(const File& file, DIBuilder& builder)
    : file_(file), builder_(builder), own_file_(builder.createFile(file.name, ".")) {
  builder.createCompileUnit(dwarf::DW_LANG_C, own_file_, "gpubmc", false, "", 0);
  for (const std::string& path : make_second_range(file.sources)) find_source(path);
}

// PTX is often made elsewhere, so the source is also looked for beside it.
Locations::Source Locations::find_source(const std::string& path) {
  const auto [known, is_new] = sources_.try_emplace(path);
  if (!is_new) return known->second;
  const fs::path folder = fs::path(file_.name).parent_path();
  std::error_code ignored;
  for (const fs::path& candidate : {folder / path, fs::path(path), folder / fs::path(path).filename()}) {
    if (!fs::is_regular_file(candidate, ignored)) continue;
    const fs::path whole = candidate.is_absolute() ? fs::canonical(candidate, ignored) : candidate;
    const std::string near = whole.lexically_relative(fs::current_path(ignored)).string();
    const bool is_near = !near.empty() && !near.starts_with("..") && !folder.is_absolute();
    return known->second = {builder_.createFile(is_near ? near : whole.string(), "."), true};
  }
  return known->second = {builder_.createFile(path, "."), false};
}

Locations::Frame Locations::frame_at(const Location::Position& position) const {
  return {sources_.at(file_.sources.at(position[0])), static_cast<unsigned>(position[1]),
          static_cast<unsigned>(position[2])};
}

// `inner.py:3:1 @[ middle.py:7:5 @[ outer.py:9:2 ] ]`. From the outermost, and without the first.
std::vector<Locations::Frame> Locations::callers_in(StringRef comment) {
  constexpr size_t kMostCallers = 256;
  std::vector<Frame> callers;
  while (callers.size() < kMostCallers && !(comment = comment.split("@[").second).empty()) {
    const auto [place, column] = comment.split("@[").first.trim(" ]\r").rsplit(':');
    auto [path, line] = place.rsplit(':');
    Frame frame;
    if (line.getAsInteger(10, frame.line)) {  // a column of 0 is left out
      path = place;
      line = column;
    } else if (column.getAsInteger(10, frame.column)) {
      return {};
    }
    if (line.getAsInteger(10, frame.line)) return {};
    const std::string wanted = path.str();
    const auto listed = find_if(file_.sources, [&](const auto& entry) { return entry.second.ends_with("/" + wanted); });
    frame.source = find_source(listed != file_.sources.end() ? listed->second : wanted);
    callers.insert(callers.begin(), frame);
  }
  return callers;
}

DISubprogram* Locations::define(DIFile* file, StringRef symbol, unsigned line) {
  return builder_.createFunction(file, "", symbol, file, line,
                                 builder_.createSubroutineType(builder_.getOrCreateTypeArray({})), line,
                                 DINode::FlagZero, DISubprogram::SPFlagDefinition);
}

DISubprogram* Locations::subprogram(const Function& function) {
  const auto first = find_if(function.locations, [](const Location& location) { return location.position[1] != 0; });
  if (first == function.locations.end()) return define(own_file_, function.name, function.line);
  const Frame frame = frame_at(first->position);
  return define(frame.source.file, function.name, frame.line);
}

DILocation* Locations::locate(const Frame& frame, StringRef function, DILocation* caller, DISubprogram& scope) {
  DIFile* file = frame.source.file;
  LLVMContext& context = scope.getContext();
  if (caller == nullptr)
    return DILocation::get(context, frame.line, frame.column, builder_.createLexicalBlockFile(&scope, file));
  // A line that cannot be shown says less than the call that led to it.
  if (!frame.source.exists || frame.line == 0) return caller;
  DISubprogram*& inlined = inlined_[{file, function.str()}];
  if (inlined == nullptr) inlined = define(file, function.empty() ? "an inlined function" : function, frame.line);
  return DILocation::get(context, frame.line, frame.column, inlined, caller);
}

StringRef Locations::string_at(const std::string& label) const {
  const auto section = file_.sections.find(".debug_str");
  if (section == file_.sections.end() || !section->second.labels.contains(label)) return {};
  return StringRef(section->second.bytes).substr(section->second.labels.at(label)).split('\0').first;
}

std::vector<DILocation*> Locations::of_statements(const Function& function, DISubprogram& scope) {
  std::vector<DILocation*> all;
  std::map<Location::Position, DILocation*> latest;
  DILocation* current = nullptr;
  auto next = function.locations.begin();
  for (const ptx::Statement& statement : function.statements) {
    for (; next != function.locations.end() && next->first_statement <= all.size(); ++next) {
      DILocation* caller = nullptr;
      if (!next->inlined_at) {
        for (const Frame& frame : callers_in(next->comment)) caller = locate(frame, {}, caller, scope);
      } else if (const auto known = latest.find(*next->inlined_at); known != latest.end()) {
        caller = known->second;
      } else if (file_.sources.contains((*next->inlined_at)[0])) {
        caller = locate(frame_at(*next->inlined_at), {}, nullptr, scope);
      }
      DILocation* location = locate(frame_at(next->position), string_at(next->function), caller, scope);
      latest[next->position] = location;
      if (location->getLine() != 0) current = location;
    }
    const unsigned line = scope.getFile() == own_file_ ? statement.line : scope.getLine();
    all.push_back(current != nullptr ? current : DILocation::get(scope.getContext(), line, 1, &scope));
  }
  return all;
}

}  // namespace gpubmc::frontend::ptx_file
