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

}  // namespace

void apply_compile_commands(const std::string& database, const Request& request, std::vector<Unit>& units) {
  std::error_code ignored;
  const fs::path path =
      fs::is_directory(database, ignored) ? fs::path(database) / "compile_commands.json" : fs::path(database);
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(read_file(path.string(), kMaxDatabaseMebibytes));
  if (!json) throw InputError(path.string() + " is not JSON: " + toString(json.takeError()));
  const llvm::json::Array* entries = json->getAsArray();
  if (entries == nullptr) throw InputError(path.string() + " is not a list of compile commands");
  const auto folder_of = [&](const llvm::json::Object& entry) {
    return path.parent_path() / entry.getString("directory").value_or(".").str();
  };
  for (Unit& unit : units) {
    size_t count = 0;
    for (const llvm::json::Value& value : *entries) {
      const llvm::json::Object* entry = value.getAsObject();
      if (entry == nullptr ||
          !fs::equivalent(folder_of(*entry) / entry->getString("file").value_or("").str(), unit.file, ignored))
        continue;
      if (count++ == 0) apply_command(words_of(*entry), folder_of(*entry), request, unit);
    }
    if (!unit.command) throw InputError(path.string() + " has no command for " + unit.file);
    if (count > 1) {
      unit.command->assumptions.push_back("the database has " + std::to_string(count) + " commands for " + unit.file +
                                          ", and only the first is checked");
    }
  }
}

}  // namespace gpubmc::frontend
