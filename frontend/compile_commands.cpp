// Finds each file's command in a compilation database.
#include <llvm/Support/JSON.h>

#include "frontend/compiler_options.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxDatabaseMebibytes = 1024;

Words words_of(const llvm::json::Object& entry) {
  const llvm::json::Array* arguments = entry.getArray("arguments");
  if (arguments == nullptr) return split_command(entry.getString("command").value_or(""));
  Words words;
  for (const llvm::json::Value& word : *arguments) words.emplace_back(word.getAsString().value_or(""));
  return words;
}

bool is_for_gpu(const Words& words) {
  for (size_t at = 0; at < words.size(); ++at) {
    llvm::StringRef word = words[at];
    if (at <= 1 && fs::path(words[at]).filename() == "hipcc") return true;
    if (!word.consume_front("-x")) continue;
    const llvm::StringRef language =
        word.empty() && at + 1 < words.size() ? llvm::StringRef(words[at + 1]) : word.ltrim('=');
    if (language == "cu" || language == "cuda" || language == "hip") return true;
  }
  return false;
}

class Database {
 public:
  explicit Database(const std::string& name) : path_(name) {
    if (std::error_code ignored; fs::is_directory(path_, ignored)) path_ /= "compile_commands.json";
    llvm::Expected<llvm::json::Value> json = llvm::json::parse(read_file(path_.string(), kMaxDatabaseMebibytes));
    if (!json) throw InputError(path_.string() + " is not JSON: " + toString(json.takeError()));
    if (json->getAsArray() == nullptr) throw InputError(path_.string() + " is not a list of compile commands");
    entries_ = std::move(*json->getAsArray());
  }

  const fs::path& path() const { return path_; }
  const llvm::json::Array& entries() const { return entries_; }

  fs::path folder_of(const llvm::json::Object& entry) const {
    return path_.parent_path() / entry.getString("directory").value_or(".").str();
  }

  fs::path file_of(const llvm::json::Object& entry) const {
    return folder_of(entry) / entry.getString("file").value_or("").str();
  }

 private:
  fs::path path_;
  llvm::json::Array entries_;
};

}  // namespace

std::vector<BuiltFile> files_of_database(const std::string& database) {
  const Database read(database);
  std::vector<BuiltFile> files;
  for (const llvm::json::Value& value : read.entries()) {
    if (const llvm::json::Object* entry = value.getAsObject())
      files.push_back({read.file_of(*entry), is_for_gpu(words_of(*entry))});
  }
  return files;
}

void apply_compile_commands(const std::string& database, const Request& request, std::vector<Unit>& units) {
  const Database read(database);
  for (Unit& unit : units) {
    size_t count = 0;
    for (const llvm::json::Value& value : read.entries()) {
      const llvm::json::Object* entry = value.getAsObject();
      if (std::error_code ignored; entry == nullptr || !fs::equivalent(read.file_of(*entry), unit.file, ignored))
        continue;
      if (count++ == 0) apply_command(words_of(*entry), read.folder_of(*entry), request, unit);
    }
    if (!unit.command) throw InputError(read.path().string() + " has no command for " + unit.file);
    if (count > 1) {
      unit.command->assumptions.push_back("the database has " + std::to_string(count) + " commands for " + unit.file +
                                          ", and only the first is checked");
    }
  }
}

}  // namespace gpubmc::frontend
