#include "frontend/foresight.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

#include "frontend/libraries.hpp"
#include "frontend/respell.hpp"
#include "frontend/salvage.hpp"

namespace gpubmc::frontend {
namespace {

namespace fs = std::filesystem;

// Beside one of these, the rest of the host's library takes little time.
bool is_large(llvm::StringRef header) {
  return llvm::is_contained({"iostream", "string", "vector", "algorithm", "cmath", "math.h"}, header);
}

class Survey {
 public:
  explicit Survey(const Unit& unit) : unit_(unit), folders_(unit.header_folders()) {}

  Foresight run() {
    reach(unit_.file);
    while (!pending_.empty()) {
      const std::string path = std::move(pending_.back());
      pending_.pop_back();
      try {
        const auto replaced = unit_.texts.find(path);
        read(path, replaced != unit_.texts.end() ? replaced->second : read_source(path));
      } catch (const InputError&) {
        continue;  // If it is really included, clang says what is wrong with it.
      }
    }
    return std::move(foresight_);
  }

 private:
  void reach(const fs::path& file) {
    std::error_code error;
    const std::string path = fs::canonical(file, error);
    if (!error && reached_.insert(path).second) pending_.push_back(path);
  }

  void read(const std::string& path, std::string text) {
    bool defines_hint = false;
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      if (line = line.ltrim(); !line.consume_front("#")) continue;
      line = line.ltrim();
      defines_hint |= line.starts_with("define") && line.contains("#pragma unroll");
      if (line.consume_front("include")) include(path, line.ltrim());
    }
    if (defines_hint && unit_.language == Language::Cuda && drop_unroll_hints(text))
      foresight_.respelled[path] = std::move(text);
  }

  void include(const fs::path& from, llvm::StringRef operand) {
    const bool is_quoted = operand.consume_front("\"");
    if (!is_quoted && !operand.consume_front("<")) return;
    const std::string header = operand.split(is_quoted ? '"' : '>').first.str();
    foresight_.needs_host_library |= is_large(header);
    if (is_quoted && llvm::sys::fs::is_regular_file((from.parent_path() / header).string()))
      return reach(from.parent_path() / header);
    if (!sought_.insert(header).second || has_stand_in(header)) return;
    for (const std::string& folder : folders_) {
      const std::string path = fs::path(folder) / header;
      if (!llvm::sys::fs::is_regular_file(path)) continue;
      if (is_cccl_file(path)) foresight_.needs_host_library = foresight_.may_include_cccl = true;
      if (!is_library_file(path)) reach(path);
      return;
    }
  }

  const Unit& unit_;
  std::vector<std::string> folders_;
  std::set<std::string> sought_;
  std::set<std::string> reached_;
  std::vector<std::string> pending_;
  Foresight foresight_;
};

}  // namespace

Foresight foresee(const Unit& unit) { return unit.has_two_sides() ? Survey(unit).run() : Foresight(); }

}  // namespace gpubmc::frontend
