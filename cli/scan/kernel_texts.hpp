// The kernels that a file's text shows, whether it compiles or not. They are what a scan must account for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpubmc::cli {

struct KernelText {
  std::string name;
  uint32_t line = 0;            // of its name
  uint32_t first_line = 0;      // of the word that makes it a kernel
  uint32_t last_line = 0;       // of the brace that opens its body
  bool is_conditional = false;  // it stands under an #if

  bool has_line(uint32_t other) const { return std::min(first_line, line) <= other && other <= last_line; }
};

struct FileText {
  std::vector<KernelText> kernels;
  bool has_kernel_macro = false;     // a #define may make kernels, here or in another file
  bool uses_kernel_macro = false;    // it has one, and expands it too
  std::vector<std::string> headers;  // that it includes, under any #if
};

// The extension of `file` tells the language.
FileText text_of_file(const std::string& file, std::string_view text);

// Without namespaces, template arguments or parameters.
std::string bare_name(std::string_view kernel);

}  // namespace gpubmc::cli
