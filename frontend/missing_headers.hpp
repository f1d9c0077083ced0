// Finds the folders that a file needs after -I. Only clang's preprocessor runs, so this is quick, and it knows which
// includes are active and which headers are found anyway.
#pragma once

#include <functional>

#include "frontend/frontend.hpp"

namespace gpubmc::frontend {

// The absolute folder in which a header, as an #include spells it, is to be found.
using HeaderFinder = std::function<std::optional<std::string>(const std::string& header)>;

struct HeaderFolders {
  std::vector<std::string> folders;   // in the order in which they are first needed
  std::vector<std::string> refusals;  // in words: folders left out because they would hide another header
  bool includes_hip = false;
};

// For the one file of the request. `guesses` are folders that other files have needed: right ones save runs of clang,
// and none changes the result. Throws as load() does.
HeaderFolders find_header_folders(const Request& request, const std::vector<std::string>& guesses,
                                  const HeaderFinder& find, const Budget& budget);

}  // namespace gpubmc::frontend
