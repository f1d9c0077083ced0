// An entry's fields are the result, and then each file's name and the hash of its text.
#include "cli/scan/result_cache.hpp"

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/process/wire.hpp"
#include "core/support/files.hpp"
#include "frontend/cache/trace.hpp"
#include "frontend/units.hpp"

namespace gpubmc::cli {
namespace {

constexpr uint64_t kLargestProgramMebibytes = 4096;

std::string hash_of_text(const std::string& file) { return frontend::hash_of({wire::encode(read_lines(file))}); }

std::optional<std::string> hash_of_program() {
  try {
    return frontend::hash_of({frontend::read_file("/proc/self/exe", kLargestProgramMebibytes), version()});
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

ResultCache::ResultCache(const ScanSettings& scan, const Settings& settings) {
  if (!settings.request.skips_cache) store_ = frontend::Store::of_user();
  const std::optional<std::string> program = store_ ? hash_of_program() : std::nullopt;
  if (!program) {
    store_.reset();
    return;
  }
  common_ = *program + wire::encode(scan.effort);
  for (const std::string& file : scan.suppression_files) common_ += hash_of_text(file);
}

std::string ResultCache::key_of(const std::string& fingerprint, const report::KernelName& kernel,
                                const std::vector<std::string>& options) const {
  return frontend::hash_of({"a kernel's result", common_, fingerprint, wire::encode(kernel), wire::encode(options)});
}

std::optional<report::KernelResult> ResultCache::find(const std::string& key) const {
  const std::optional<std::vector<std::string>> fields = store_->find(key);
  if (!fields || fields->size() % 2 != 1) return std::nullopt;
  for (size_t at = 1; at < fields->size(); at += 2) {
    if (hash_of_text((*fields)[at]) != (*fields)[at + 1]) return std::nullopt;
  }
  try {
    return wire::decode<report::KernelResult>(fields->front());
  } catch (const wire::Damaged&) {
    return std::nullopt;
  }
}

void ResultCache::put(const std::string& key, const report::KernelResult& result,
                      const std::set<std::string>& files) const {
  std::vector<std::string> fields{wire::encode(result)};
  for (const std::string& file : files) fields.insert(fields.end(), {file, hash_of_text(file)});
  store_->put(key, fields);
}

}  // namespace gpubmc::cli
