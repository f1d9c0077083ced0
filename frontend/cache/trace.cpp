#include "frontend/cache/trace.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <set>

#include "frontend/embedded.hpp"

namespace gpubmc::frontend {
namespace {

// A file that a child can open by name. Unlike a temporary one, it may be executed wherever TMPDIR points.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents) : descriptor_(memfd_create("gpubmc", MFD_CLOEXEC)) {
    std::error_code error;
    const std::string path = std::filesystem::canonical("/proc/self", error) / "fd" / std::to_string(descriptor_);
    if (!error && write(descriptor_, contents.data(), contents.size()) == std::ssize(contents) &&
        access(path.c_str(), R_OK | W_OK | X_OK) == 0)
      path_ = path;
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  const std::string& path() const { return path_; }  // empty if the system has no such files

 private:
  int descriptor_;
  std::string path_;
};

bool is_own(llvm::StringRef path, const std::string& own_folder) {
  return path.starts_with(own_folder + "/") && !path.contains("/../");
}

std::optional<std::string> hash_of_file(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (file) return hash_of({(*file)->getBuffer()});
  return file.getError() == std::errc::permission_denied ? std::optional("denied") : std::nullopt;
}

std::optional<std::string> hash_of_listing(const std::string& path) {
  std::error_code error;
  std::set<std::string> names;
  for (std::filesystem::directory_iterator at(path, error), end; !error && at != end; at.increment(error))
    names.insert(at->path().filename());
  if (error && error != std::errc::permission_denied) return std::nullopt;
  return hash_of({names.begin(), names.end()});
}

// Of a path that exists. The time stands for the contents of a file that is not read, such as clang's own.
std::optional<std::string> state_of(const Dependency& path, const struct stat& status, bool heeds_time) {
  if (S_ISDIR(status.st_mode) && path.kind == kTraceList) return hash_of_listing(path.name);
  if (std::error_code ignored; path.kind == kTraceResolve) return std::filesystem::canonical(path.name, ignored);
  if (S_ISDIR(status.st_mode) || path.name == "/dev/null") return "";
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  if (path.kind == kTraceRead) return hash_of_file(path.name);
  if (!heeds_time) return "";
  return llvm::join_items(' ', std::to_string(status.st_size), std::to_string(status.st_mtim.tv_sec),
                          std::to_string(status.st_mtim.tv_nsec));
}

using Stamps = std::map<Dependency, unsigned long long>;

// Nothing unless the records are complete, are all clang's, and show files that stood still.
std::optional<Stamps> read_records(llvm::StringRef records, const std::string& program, const std::string& tracer,
                                   const std::string& own_folder) {
  Stamps stamps;
  int running = 0;
  bool has_read = false;
  bool has_searched = false;
  for (TraceRecord record{}; records.size() >= sizeof record; records = records.substr(sizeof record + record.length)) {
    std::memcpy(&record, records.data(), sizeof record);
    const llvm::StringRef name = records.substr(sizeof record, record.length);
    if (record.kind == kTraceUnrepeatable || (record.kind == kTraceStart && name != program)) return std::nullopt;
    if (record.kind == kTraceStart || record.kind == kTraceEnd) {
      running += record.kind == kTraceStart ? 1 : -1;
    } else if (name != tracer && name != "/proc/self/exe" && name != "/proc/self/fd" && name != kStandardInput) {
      const auto known = stamps.try_emplace({static_cast<char>(record.kind), name.str()}, record.stamp).first;
      if (record.kind == kTraceWrite) continue;
      if (known->second != record.stamp || (record.is_fresh != 0 && !is_own(name, own_folder))) return std::nullopt;
    }
    has_read |= record.kind == kTraceRead;
    has_searched |= record.kind == kTraceLook && name == own_folder;
  }
  // Every run reads a file and looks at gpubmc's folder. A clang that seems not to has other ways to the system.
  return running == 0 && has_read && has_searched ? std::optional(std::move(stamps)) : std::nullopt;
}

}  // namespace

std::string hash_of(const std::vector<std::string_view>& fields) {
  llvm::BLAKE3 hash;
  for (const std::string_view field : fields) {
    hash.update(std::to_string(field.size()) + ":");
    hash.update(llvm::StringRef(field));
  }
  return llvm::toHex(hash.final<20>(), /*LowerCase=*/true);
}

std::optional<std::string> fingerprint_of(const std::vector<Dependency>& dependencies, const std::string& own_folder) {
  std::vector<std::string> states;
  // Clang takes two names of one file for one header.
  std::map<std::pair<dev_t, ino_t>, size_t> identities;
  for (const Dependency& dependency : dependencies) {
    if (dependency.kind == kTraceVariable) {
      const char* value = std::getenv(dependency.name.c_str());
      states.push_back(value != nullptr ? std::string("=") + value : "");
    } else if (struct stat status{}; stat(dependency.name.c_str(), &status) != 0) {
      states.push_back(std::to_string(errno));
    } else {
      const std::optional<std::string> state = state_of(dependency, status, !is_own(dependency.name, own_folder));
      if (!state) return std::nullopt;
      const size_t identity = identities.try_emplace({status.st_dev, status.st_ino}, identities.size()).first->second;
      states.push_back(llvm::join_items(' ', std::to_string(identity), std::to_string(status.st_mode), *state));
    }
  }
  return hash_of({states.begin(), states.end()});
}

TracedRun run_traced(std::vector<std::string> arguments, const std::string& program, const std::string& own_folder,
                     const Budget& budget, const std::function<void()>& meanwhile) {
  const MemoryFile tracer(tracer_library());
  const MemoryFile records("");
  // Another preloaded library might answer in place of the system.
  const char* preloaded = std::getenv("LD_PRELOAD");
  if (tracer.path().empty() || records.path().empty() || (preloaded != nullptr && *preloaded != '\0'))
    return {run_process(std::move(arguments), budget, {}, meanwhile)};
  TracedRun run{run_process(std::move(arguments), budget,
                            {"LD_PRELOAD=" + tracer.path(), GPUBMC_TRACE_VARIABLE "=" + records.path()}, meanwhile)};
  const auto file = llvm::MemoryBuffer::getFile(records.path());
  const std::optional<Stamps> stamps =
      file ? read_records((*file)->getBuffer(), program, tracer.path(), own_folder) : std::nullopt;
  if (!stamps) return run;
  for (const auto& [dependency, stamp] : *stamps) {
    if (dependency.kind == kTraceWrite) {
      run.written_files.push_back(dependency.name);
    } else if (dependency.kind != kTraceLook || !stamps->contains({kTraceRead, dependency.name})) {
      run.dependencies.push_back(dependency);
    }
  }
  run.fingerprint = fingerprint_of(run.dependencies, own_folder);
  // What was hashed is what clang saw only if nothing has changed between the two.
  for (const auto& [dependency, stamp] : *stamps) {
    if (dependency.kind == kTraceWrite || dependency.kind == kTraceVariable) continue;
    if (struct stat status{}; trace_stamp(dependency.kind, dependency.name.c_str(), &status) != stamp)
      run.fingerprint.reset();
  }
  return run;
}

}  // namespace gpubmc::frontend
