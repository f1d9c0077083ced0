// An entry is a file: a checksum of the key and of the rest, the size of the fields, and the fields, compressed. It is
// written under another name and then renamed, so no lock is needed.
#include "frontend/cache/store.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <unistd.h>

#include "frontend/cache/trace.hpp"

namespace gpubmc::frontend {
namespace {

namespace files = llvm::sys::fs;
namespace zstd = llvm::compression::zstd;

constexpr uint32_t kDefaultMegabytes = 512;
constexpr unsigned kShards = 16;  // by the key's first digit, so that a write need not look at every entry
constexpr uint64_t kDiskBlock = 4096;

llvm::StringRef variable(const char* name) { return std::getenv(name); }

std::string encode(const std::string& key, const std::vector<std::string>& fields) {
  std::string plain;
  for (const std::string& field : fields) plain.append(std::to_string(field.size())).append(":").append(field);
  llvm::SmallVector<uint8_t, 0> packed;
  zstd::compress(llvm::arrayRefFromStringRef(plain), packed, zstd::BestSpeedCompression);
  const std::string body = std::to_string(plain.size()) + ":" + llvm::toStringRef(packed).str();
  return hash_of({key, body}) + body;
}

std::optional<std::vector<std::string>> decode(const std::string& key, llvm::StringRef entry) {
  llvm::StringRef body = entry.substr(key.size());
  size_t size = 0;
  if (!entry.starts_with(hash_of({key, body})) || body.consumeInteger(10, size) || !body.consume_front(":"))
    return std::nullopt;
  llvm::SmallVector<uint8_t, 0> plain;
  if (errorToBool(zstd::decompress(llvm::arrayRefFromStringRef(body), plain, size))) return std::nullopt;
  std::vector<std::string> fields;
  for (llvm::StringRef rest = llvm::toStringRef(plain); !rest.empty(); rest = rest.substr(size)) {
    if (rest.consumeInteger(10, size) || !rest.consume_front(":")) return std::nullopt;
    fields.emplace_back(rest.take_front(size));
  }
  return fields;
}

// Only files whose names begin as a key does are gpubmc's. What a killed process left is among them.
void evict(const std::string& shard, size_t key_length, uint64_t bytes) {
  std::vector<std::tuple<llvm::sys::TimePoint<>, uint64_t, std::string>> entries;
  std::error_code error;
  for (files::directory_iterator at(shard, error), end; !error && at != end; at.increment(error)) {
    const llvm::StringRef key = llvm::sys::path::filename(at->path()).take_while(llvm::isHexDigit);
    if (const auto status = at->status(); status && key.size() == key_length)
      entries.emplace_back(status->getLastModificationTime(), llvm::alignTo(status->getSize(), kDiskBlock), at->path());
  }
  llvm::sort(entries, std::greater());
  uint64_t total = 0;
  for (const auto& [used, size, path] : entries) {
    total += size;
    if (total > bytes) unlink(path.c_str());
  }
}

}  // namespace

std::optional<Store> Store::of_user() {
  if (!llvm::is_contained({"", "0"}, variable("GPUBMC_NO_CACHE")) || !zstd::isAvailable()) return std::nullopt;
  uint32_t megabytes = kDefaultMegabytes;
  if (const llvm::StringRef size = variable("GPUBMC_CACHE_MB"); !size.empty() && size.getAsInteger(10, megabytes))
    throw InputError("GPUBMC_CACHE_MB: expected a whole number of megabytes, not `" + size.str() + "`");
  std::string folder = variable("GPUBMC_CACHE_DIR").str();
  if (folder.empty() && variable("XDG_CACHE_HOME").starts_with("/"))
    folder = variable("XDG_CACHE_HOME").str() + "/gpubmc";
  if (folder.empty() && variable("HOME").starts_with("/")) folder = variable("HOME").str() + "/.cache/gpubmc";
  if (folder.empty() || megabytes == 0) return std::nullopt;
  return Store(folder, uint64_t{megabytes} << 20);
}

std::string Store::shard_of(const std::string& key) const { return folder_ + "/" + key.front(); }

std::optional<std::vector<std::string>> Store::find(const std::string& key) const {
  const std::string path = shard_of(key) + "/" + key;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (file < 0) return std::nullopt;
  std::optional<std::vector<std::string>> fields;
  // Whoever writes an entry chooses the program that is checked, so another user's does not count.
  if (struct stat status{}; fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
                            std::cmp_less_equal(status.st_size, bytes_)) {
    const auto entry = llvm::MemoryBuffer::getOpenFile(file, path, status.st_size, false, /*IsVolatile=*/true);
    if (entry) fields = decode(key, (*entry)->getBuffer());
    if (fields) futimens(file, nullptr);
    if (entry && !fields) unlink(path.c_str());
  }
  close(file);
  return fields;
}

void Store::put(const std::string& key, const std::vector<std::string>& fields) const {
  const std::string shard = shard_of(key);
  if (files::create_directories(shard, /*IgnoreExisting=*/true, files::owner_all)) return;
  const std::string entry = encode(key, fields);
  const std::string path = shard + "/" + key;
  std::string draft = path + ".XXXXXX";
  const int file = entry.size() <= bytes_ / kShards ? mkostemp(draft.data(), O_CLOEXEC) : -1;
  if (file < 0) return;
  const bool is_written = write(file, entry.data(), entry.size()) == std::ssize(entry);
  if (close(file) != 0 || !is_written || rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());
  evict(shard, key.size(), bytes_ / kShards);
}

}  // namespace gpubmc::frontend
