// Takes from a compilation database the options that decide what a file means: those of gcc, clang, hipcc and nvcc.
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/StringSaver.h>

#include <deque>
#include <filesystem>

#include "frontend/units.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;
using Words = std::deque<std::string>;

constexpr unsigned kMaxOptionFiles = 64;
constexpr uint64_t kMaxDatabaseMebibytes = 1024;

Words split_command(llvm::StringRef command) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(command, saver, words);
  return {words.begin(), words.end()};
}

class Command {
 public:
  Command(Words words, fs::path folder, Unit& unit)
      : words_(std::move(words)), folder_(std::move(folder)), unit_(unit) {}

  void apply() {
    for (size_t at = 0; at < words_.size() && !words_[at].starts_with('-'); ++at) {
      is_nvcc_ |= fs::path(words_[at]).stem() == "nvcc";
      if (fs::path(words_[at]).stem() == "hipcc") set_language("hip");
    }
    while (!words_.empty()) {
      if (!take_preprocessor_option() && !take_target_option()) words_.pop_front();
    }
  }

 private:
  // The value follows an equals sign, or is the next word, or is joined to a name of one letter.
  std::optional<std::string> take(std::initializer_list<llvm::StringRef> names) {
    for (const llvm::StringRef name : names) {
      llvm::StringRef rest = words_.front();
      if (!rest.consume_front(name)) continue;
      if (rest.empty() && words_.size() > 1) {
        words_.pop_front();
        rest = words_.front();
      } else if (!rest.consume_front("=") && (rest.empty() || (name.size() > 2 && !rest.starts_with("/")))) {
        continue;
      }
      std::string value = rest.str();
      words_.pop_front();
      return value;
    }
    return std::nullopt;
  }

  // nvcc takes lists, in which a backslash or quotes protect a comma.
  std::vector<std::string> items(const std::string& value) const {
    if (!is_nvcc_) return {value};
    std::vector<std::string> found(1);
    bool is_quoted = false;
    for (size_t at = 0; at < value.size(); ++at) {
      is_quoted ^= value[at] == '"';
      if (value[at] == ',' && !is_quoted) {
        found.emplace_back();
      } else {
        found.back() += value.compare(at, 2, "\\,") == 0 ? value[++at] : value[at];
      }
    }
    return found;
  }

  bool take_flags(std::initializer_list<llvm::StringRef> names, bool is_path) {
    const std::optional<std::string> value = take(names);
    if (!value) return false;
    const std::string flag = names.begin()->str();
    for (const std::string& item : items(*value)) {
      std::error_code ignored;
      const bool is_searched = flag == "-include" && !fs::exists(folder_ / item, ignored);
      if (item.empty()) continue;
      unit_.flags.push_back(flag + (is_path && !is_searched ? (folder_ / item).lexically_normal().string() : item));
    }
    return true;
  }

  bool take_preprocessor_option() {
    if (take({"-include-pch", "-o", "-MF", "-MT", "-Xlinker", "-Xptxas"})) return true;
    if (const auto file = take({"@", "--options-file", "-optf"})) {
      if (++option_files_ > kMaxOptionFiles)
        throw InputError("the command of " + unit_.file + " reads too many files of options");
      const Words more = split_command(read_file((folder_ / *file).string()));
      words_.insert(words_.begin(), more.begin(), more.end());
      return true;
    }
    return take_flags({"-D", "--define-macro"}, false) || take_flags({"-U", "--undefine-macro"}, false) ||
           take_flags({"-I", "--include-path"}, true) || take_flags({"-isystem", "--system-include"}, true) ||
           take_flags({"-iquote"}, true) || take_flags({"-include", "--pre-include"}, true);
  }

  void set_language(const std::string& name) {
    if (unit_.language != Language::Cpp && !unit_.has_two_sides()) return;
    if (name == "hip") unit_.language = Language::Hip;
    if (name == "cu" || name == "cuda") unit_.language = Language::Cuda;
  }

  // Of several, the newest counts.
  void add_architecture(llvm::StringRef name) {
    const std::optional<Architecture> parsed = parse_architecture(name.split(',').first);
    if (parsed && (!unit_.architecture || unit_.architecture->capability < parsed->capability))
      unit_.architecture = parsed;
  }

  bool take_target_option() {
    if (const auto standard = take({"-std", "--std", "-cl-std"})) {
      unit_.standard = standard;
    } else if (const auto language = take({"-x", "--x"})) {
      set_language(*language);
    } else if (const auto name = take({"-arch", "--gpu-architecture", "--cuda-gpu-arch", "--offload-arch"})) {
      add_architecture(*name);
    } else if (const auto code = take({"-gencode", "--generate-code"})) {
      add_architecture(llvm::StringRef(*code).split("arch=").second);
    } else if (const auto stream = take({"--default-stream", "-default-stream", "-fgpu-default-stream"})) {
      unit_.default_stream_per_thread = *stream == "per-thread";
    } else {
      return false;
    }
    return true;
  }

  Words words_;
  fs::path folder_;
  Unit& unit_;
  bool is_nvcc_ = false;
  unsigned option_files_ = 0;
};

Words words_of(const llvm::json::Object& entry) {
  const llvm::json::Array* arguments = entry.getArray("arguments");
  if (arguments == nullptr) return split_command(entry.getString("command").value_or(""));
  Words words;
  for (const llvm::json::Value& word : *arguments) words.emplace_back(word.getAsString().value_or(""));
  return words;
}

}  // namespace

void apply_compile_commands(const std::string& database, std::vector<Unit>& units) {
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
    const auto found = llvm::find_if(*entries, [&](const llvm::json::Value& value) {
      const llvm::json::Object* entry = value.getAsObject();
      return entry != nullptr &&
             fs::equivalent(folder_of(*entry) / entry->getString("file").value_or("").str(), unit.file, ignored);
    });
    if (found == entries->end()) throw InputError(path.string() + " has no command for " + unit.file);
    Command(words_of(*found->getAsObject()), folder_of(*found->getAsObject()), unit).apply();
  }
}

}  // namespace gpubmc::frontend
