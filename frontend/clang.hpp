// Compiles a source file to unoptimised bitcode, with the replacement headers in place of any GPU toolkit.
#pragma once

#include <filesystem>

#include "frontend/frontend.hpp"

namespace gpubmc::frontend {

enum class Language : uint8_t { Cuda, OpenCl, C, Cpp, Assembly, Bitcode };

// By the file's extension. Throws InputError for one that is not known.
Language language_of(const std::string& file);

// What debug info and diagnostics call the folder of the replacement headers.
inline constexpr std::string_view kHeaderFolderName = "<gpubmc>";

// Which half of a CUDA file to compile.
enum class Side : uint8_t { Device, Host };

class Clang {
 public:
  Clang(const Request& request, const Budget& budget) : request_(request), budget_(budget) {}
  Clang(const Clang&) = delete;
  Clang& operator=(const Clang&) = delete;
  ~Clang();

  // Throws InputError with clang's diagnostics.
  std::string compile(const std::string& file, Side side = Side::Device);

 private:
  using Flags = std::vector<std::string>;

  void unpack_headers();
  Flags common_flags() const;
  Flags language_flags(Language language, Side side) const;
  std::vector<Flags> attempts(Language language) const;

  const Request& request_;
  const Budget& budget_;
  std::string headers_;  // a private temporary folder, made on first use
};

}  // namespace gpubmc::frontend
