// What a PTX file, and the file that Triton writes beside it, say of a kernel's launch.
#include <llvm/Support/JSON.h>

#include <filesystem>

#include "frontend/device_limits.hpp"
#include "frontend/ptx_file/parameters.hpp"
#include "frontend/ptx_file/ptx_file.hpp"

namespace gpubmc::frontend {
namespace {

// A file that does not name this kernel is not its description.
std::optional<llvm::json::Object> description_in(const std::string& file, llvm::StringRef kernel) {
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return std::nullopt;
  const std::string text = read_source(file);
  llvm::StringRef rest = text;
  rest.consume_front("\xEF\xBB\xBF");
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(rest);
  if (!json) throw InputError(file + ", which should describe the launch, is not JSON: " + toString(json.takeError()));
  llvm::json::Object* fields = json->getAsObject();
  if (fields == nullptr || fields->getString("name") != kernel) return std::nullopt;
  return std::move(*fields);
}

}  // namespace

std::string complete_launch(const Unit& unit, llvm::Module& module, Request& request) {
  const llvm::Function& kernel = *choose_kernel(module, request).function;
  if (const llvm::MDNode* doubt = kernel.getMetadata(ptx_file::kDoubtTag))
    throw InputError(unit.file + ": " + llvm::cast<llvm::MDString>(doubt->getOperand(0))->getString().str());
  const std::string file = std::filesystem::path(unit.file).replace_extension(".json").string();
  const std::optional<llvm::json::Object> description =
      unit.debug_ptx ? std::nullopt : description_in(file, kernel.getName());
  const auto number = [&](const std::string& key, int64_t least, int64_t most) -> std::optional<uint32_t> {
    if (!description || description->get(key) == nullptr) return std::nullopt;
    const int64_t value = description->getInteger(key).value_or(-1);
    if (value >= least && value <= most) return value;
    throw InputError(file + ": `" + key + "` must be an integer from " + std::to_string(least) + " to " +
                     std::to_string(most));
  };
  std::optional<Dim3> block = required_block(kernel);
  if (const std::optional<uint32_t> warps = number("num_warps", 1, kMostBlockThreads / unit.warp_size); warps && !block)
    block = Dim3{{*warps * unit.warp_size, 1, 1}};
  if (block && !request.block) {
    if (!request.grid && !request.cluster && !cluster_demands_of(kernel).size) request.grid = Dim3{{2, 1, 1}};
    request.block = block;
  }
  const std::optional<uint32_t> shared = number("shared", 0, INT32_MAX);
  if (!shared || request.shared_bytes != 0 || request.any_shared_bytes) return {};
  request.shared_bytes = *shared;
  return "the size of shared memory is from " + file;
}

}  // namespace gpubmc::frontend
