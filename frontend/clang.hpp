// Runs clang on a source file, with the replacement headers in place of a GPU toolkit's runtime.
#pragma once

#include <atomic>
#include <mutex>

#include "frontend/cache/compile_cache.hpp"
#include "frontend/libraries.hpp"
#include "frontend/salvage.hpp"
#include "frontend/units.hpp"

namespace gpubmc::frontend {

// What debug info and diagnostics call the folder of the replacement headers.
inline constexpr std::string_view kHeaderFolderName = "<gpubmc>";

// The variable that points to the instance of a template that was asked for.
inline constexpr const char* kWantedKernel = "__gpubmc_wanted_kernel";

// One way to compile a file.
struct Dialect {
  std::string standard;
  Side side = Side::Device;
  bool has_toolkit = false;        // the headers of CUDA or HIP
  bool has_host_library = false;   // the parts of the C library that nvcc includes unasked
  bool keeps_own_macros = false;   // clang's, in place of those of the user's compiler
  std::string announced_standard;  // the older one that __cplusplus names, if any
  bool has_loose_alignas = false;  // it may stand among the specifiers of a declaration, as nvcc allows
};

// Safe to use from several threads. All the units of one must agree on `libcu`.
class Clang {
 public:
  using Flags = std::vector<std::string>;
  struct Attempt {
    bool succeeded = false;
    std::string output;
    std::string errors;
    Inclusions inclusions;  // as far as it came
  };

  Clang(const Budget& budget, CompileCache& cache) : budget_(budget), cache_(cache) {}
  Clang(const Clang&) = delete;
  Clang& operator=(const Clang&) = delete;
  ~Clang() { remove_files(); }

  // To unoptimised bitcode, whose debug info has the history of the macros.
  Attempt compile(const Unit& unit, const Dialect& dialect, const Salvage& salvage);
  Attempt preprocess(const Unit& unit, const Dialect& dialect, const Salvage& salvage);
  // Runs the preprocessor for no output, which is the quickest way to learn what is included.
  Inclusions list_inclusions(const Unit& unit, const Dialect& dialect, const Salvage& salvage);
  // Only parses, for what these flags make clang print.
  Attempt parse(const Unit& unit, const Dialect& dialect, const Salvage& salvage, Flags flags);
  // Its temporary ones, which a further run would write again.
  void remove_files();

 private:
  void prepare();
  void unpack_headers(const Unit& unit, const Dialect& dialect);
  Flags toolkit_flags(const Unit& unit) const;
  Flags common_flags() const;
  Flags language_flags(const Unit& unit, const Dialect& dialect) const;
  Inclusions read_inclusions(const Unit& unit, const std::string& list, const Salvage& salvage) const;
  Attempt run(const Unit& unit, const Dialect& dialect, const Salvage& salvage, const Flags& action);

  const Budget& budget_;
  CompileCache& cache_;
  std::mutex preparing_;
  std::set<std::string> unpacked_;  // within `headers_`
  std::string program_;
  std::string headers_;  // a private temporary folder
  std::atomic<unsigned> runs_ = 0;
};

}  // namespace gpubmc::frontend
