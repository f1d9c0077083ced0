#include "frontend/cache/compile_cache.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <filesystem>
#include <fstream>

#include "frontend/cache/trace.hpp"
#include "frontend/embedded.hpp"

namespace gpubmc::frontend {
namespace {

using Scratch = CompileCache::Scratch;

constexpr std::string_view kFormat = "1";

// The fields of an entry. The name and the contents of each written file follow.
enum Field : uint8_t { kFolder, kRun, kDependencies, kFingerprint, kSucceeded, kOutput, kErrors, kWrittenFiles };

std::string relocate(llvm::StringRef text, const Scratch& from, const Scratch& to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from.folder)) != llvm::StringRef::npos;) {
    const bool is_of_run = text.substr(at).starts_with(from.run);
    result.append(text.take_front(at)).append(is_of_run ? to.run : to.folder);
    text = text.substr(at + (is_of_run ? from.run : from.folder).size());
  }
  return result.append(text);
}

// Clang prints other characters with escapes, which relocate() would miss.
bool is_plain(const std::string& path) {
  return llvm::all_of(path, [](char c) { return llvm::isPrint(c) && c != '"' && c != '\\'; });
}

const std::string& hash_of_embedded_files() {
  static const std::string hash = [] {
    std::vector<std::string_view> fields{kFormat, tracer_library()};
    for (const EmbeddedFile& header : replacement_headers())
      fields.insert(fields.end(), {header.path, header.contents});
    return hash_of(fields);
  }();
  return hash;
}

// With the variables of the dynamic loader, which reads them before the tracer starts.
std::string key_of(const std::string& program, const std::vector<std::string>& arguments, const Scratch& scratch,
                   const std::vector<std::string_view>& variants) {
  std::error_code ignored;
  std::vector<std::string> fields{hash_of_embedded_files(), hash_of(variants), program,
                                  std::filesystem::current_path(ignored)};
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) fields.emplace_back(llvm::StringRef(std::getenv(name)));
  for (const std::string& argument : arguments) fields.push_back(relocate(argument, scratch, {"\1", "\2"}));
  return hash_of({fields.begin(), fields.end()});
}

// A crash, or a lack of memory, says nothing about the source. Clang counts the errors that it found there.
bool is_conclusive(const ProcessResult& result) {
  const llvm::StringRef errors = result.errors;
  return result.succeeded || (result.signal == 0 && !errors.contains("command failed") &&
                              (errors.contains(" error generated") || errors.contains(" errors generated")));
}

std::optional<std::vector<std::string>> entry_of(const TracedRun& run, const Scratch& scratch) {
  if (!run.fingerprint || !is_conclusive(run.result)) return std::nullopt;
  std::string names;
  for (const Dependency& one : run.dependencies) names.append(1, one.kind).append(one.name).push_back('\0');
  std::vector<std::string> entry{
      scratch.folder,    scratch.run,      names, *run.fingerprint, run.result.succeeded ? "1" : "0",
      run.result.output, run.result.errors};
  for (const std::string& path : run.written_files) {
    if (!path.starts_with(scratch.run)) return std::nullopt;
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) return std::nullopt;
    entry.insert(entry.end(), {path, (*file)->getBuffer().str()});
  }
  return entry;
}

std::optional<ProcessResult> result_of(std::vector<std::string> entry, const Scratch& scratch) {
  if (entry.size() < kWrittenFiles) return std::nullopt;
  const auto moved = [&](size_t field) { return relocate(entry[field], {entry[kFolder], entry[kRun]}, scratch); };
  std::vector<Dependency> dependencies;
  const std::string names = moved(kDependencies);
  for (const llvm::StringRef name : llvm::split(names, '\0')) {
    if (!name.empty()) dependencies.push_back({name.front(), name.drop_front().str()});
  }
  if (fingerprint_of(dependencies, scratch.folder) != entry[kFingerprint]) return std::nullopt;
  for (size_t field = kWrittenFiles; field + 1 < entry.size(); field += 2) {
    if (std::ofstream file(moved(field), std::ios::binary); !(file << moved(field + 1) << std::flush))
      return std::nullopt;
  }
  const bool is_bitcode = entry[kOutput].starts_with("BC\xC0\xDE");
  return ProcessResult{.succeeded = entry[kSucceeded] == "1",
                       .output = is_bitcode ? std::move(entry[kOutput]) : moved(kOutput),
                       .errors = moved(kErrors)};
}

}  // namespace

CompileCache::CompileCache(bool is_wanted) : store_(is_wanted ? Store::of_user() : std::nullopt) {}

ProcessResult CompileCache::run(std::vector<std::string> arguments, const Scratch& scratch,
                                const std::vector<std::string_view>& variants, const Budget& budget) {
  // For -march=native clang asks the processor, and machines may share a cache.
  const bool is_native =
      llvm::any_of(arguments, [](llvm::StringRef argument) { return argument.ends_with("=native"); });
  arguments.insert(arguments.begin() + 1, std::string("@") + kStandardInput);
  if (!store_ || is_native || !is_plain(scratch.run))
    return run_process(std::move(arguments), budget, {}, scratch.fill);
  budget.check();
  const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(arguments.front());
  std::error_code ignored;
  const std::string program = std::filesystem::canonical(found ? *found : "", ignored);
  const std::string key = key_of(program, arguments, scratch, variants);
  if (std::optional<std::vector<std::string>> entry = store_->find(key)) {
    scratch.fill();
    if (std::optional<ProcessResult> result = result_of(std::move(*entry), scratch)) {
      ++hits_;
      return std::move(*result);
    }
  }
  ++misses_;
  TracedRun run = run_traced(std::move(arguments), program, scratch.folder, budget, scratch.fill);
  if (const std::optional<std::vector<std::string>> entry = entry_of(run, scratch)) store_->put(key, *entry);
  return std::move(run.result);
}

void CompileCache::count(Stats& stats) const {
  if (hits_ + misses_ == 0) return;
  stats.counts["compile cache hits"] += hits_;
  stats.counts["compile cache misses"] += misses_;
}

}  // namespace gpubmc::frontend
