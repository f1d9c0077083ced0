// Compiles a source file to unoptimised bitcode, with the replacement headers in place of any GPU toolkit.
#pragma once

#include <atomic>
#include <mutex>

#include "frontend/salvage.hpp"
#include "frontend/units.hpp"

namespace gpubmc::frontend {

// What debug info and diagnostics call the folder of the replacement headers.
inline constexpr std::string_view kHeaderFolderName = "<gpubmc>";

// The variable that points to the instance of a template that was asked for.
inline constexpr const char* kWantedKernel = "__gpubmc_wanted_kernel";

// Which half of a CUDA or HIP program to compile. Files of other programs are compiled whole, as Device.
enum class Side : uint8_t { Device, Host };

struct Compiled {
  std::string bitcode;
  // If code was left out, or the template could not be instantiated: clang's messages, and a line for each omission.
  std::string diagnostics;
  std::vector<std::string> omissions;
};

// Safe to use from several threads.
class Clang {
 public:
  explicit Clang(const Budget& budget) : budget_(budget) {}
  Clang(const Clang&) = delete;
  Clang& operator=(const Clang&) = delete;
  ~Clang();

  // `instance` names a kernel template with its arguments. Throws InputError with clang's diagnostics.
  Compiled compile(const Unit& unit, Side side, const std::optional<std::string>& instance);

 private:
  using Flags = std::vector<std::string>;
  struct Attempt {
    std::optional<std::string> bitcode;
    std::string errors;
  };

  void unpack_headers();
  Flags common_flags() const;
  Flags cuda_flags(const Unit& unit, Side side, const std::string& standard) const;
  std::vector<Flags> dialects(const Unit& unit, Side side) const;
  Flags overlay(const Salvage& salvage);
  Attempt run(const Unit& unit, const Flags& dialect, const Salvage& salvage);
  Compiled compile(const Unit& unit, Side side, Salvage salvage);

  const Budget& budget_;
  std::mutex preparing_;
  bool is_unpacked_ = false;
  std::string program_;
  std::string headers_;  // a private temporary folder
  std::atomic<unsigned> overlays_ = 0;
};

// Whether the text, outside its comments, has what may be the definition of `main`.
bool mentions_main(const Unit& unit);

}  // namespace gpubmc::frontend
