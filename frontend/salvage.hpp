// Gets a file to compile that uses a library or a declaration that gpubmc lacks, by leaving out the code that uses it.
// A function's body becomes a stop, which is an error if it is reached. Any other declaration is removed, which makes
// errors of its uses in the next round. Lines stay where they are. changes.hpp tells what else this may have altered.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "frontend/diagnosis.hpp"

namespace gpubmc::frontend {

// How the message of such a stop begins.
inline constexpr std::string_view kUncompiledPrefix = "code that does not compile";

// Among the causes, the name of the first kernel that was left out.
inline constexpr std::string_view kAnyKernel = "__global__";

struct Salvage {
  std::map<std::string, std::string> texts;  // by path, to compile in place of those files
  std::set<std::string> empty_headers;
  std::vector<std::string> omissions;          // "FILE:LINE (clang's message)"
  std::map<std::string, CompileError> causes;  // by the names of what was left out

  // Makes the edits that clang's messages call for. False if there is none to make, or the first error is the user's.
  bool respond_to(const std::string& diagnostics);
  // Only makes a library's header empty, if the messages end at one that is missing.
  bool supply_header(const std::string& diagnostics);
  // The error itself, or if it names something that was left out, the error that led to that.
  CompileError cause_of(const CompileError& error) const;
};

// Whether clang's first error lies in a header of the system.
bool starts_in_system_header(const std::string& diagnostics);

// Whether the file belongs to the system, to the toolkit or to gpubmc.
bool is_library_file(std::string_view path);

}  // namespace gpubmc::frontend
