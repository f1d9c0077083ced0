// The libraries that a file may use though gpubmc lacks them, and the names that their headers may define.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpubmc::frontend {

// Of the toolkits, the libraries that come with them, and frameworks such as PyTorch. Any other missing header is for
// the user to supply.
bool is_library_header(std::string_view header);
// What is compiled in place of such a header if it is not found. For most that is nothing.
std::string_view substitute_for(std::string_view header);
bool is_hip_header(std::string_view header);
// Of CUDA's or HIP's, whether gpubmc has it or not.
bool is_gpu_header(std::string_view header);
bool has_stand_in(std::string_view header);
bool is_libcu_header(std::string_view header);
// Of libcu++'s.
bool is_synchronisation_header(std::string_view header);
// The headers that make up the real <cuda_runtime.h>, and that gpubmc leaves empty since its own prelude has it all.
std::vector<std::string> runtime_parts();

// What a compilation included, apart from the system's headers.
struct Inclusions {
  std::set<std::string> user_files;  // canonical, with the main file
  std::set<std::string> stand_ins;   // gpubmc's, as they are included
  std::set<std::string> missing;
  std::string real_header;  // the first of a toolkit's or of CCCL's
  bool has_cccl = false;    // the real libcu++, CUB or Thrust

  // The header whose real form may define this name, when what was compiled in its place does not.
  std::optional<std::string> possible_source_of(std::string_view name) const;
};

// Whether the parts of the C and C++ libraries that nvcc and hipcc include unasked have such a macro.
bool is_host_library_macro(std::string_view name);
// Whether the real libcu++ may have such a macro, and gpubmc's model of it not.
bool is_libcu_macro(std::string_view name);

}  // namespace gpubmc::frontend
