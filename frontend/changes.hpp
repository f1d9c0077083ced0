// Tells whether the checked code may differ from what the user's compiler builds, after salvage has left code out or
// an #if was decided without its header. Most such changes show: a stop is an error when it is reached, and so is the
// use of a name that is gone. The danger is in those that compile all the same, as when a call falls to another
// overload.
//
// The declarations of the compiled text are compared with those of the original, in which the doubtful conditionals
// are open. Then names are followed from the checked functions. All declarations of a name count, in any namespace
// that the code may see, so no lookup that a change could affect is missed.
#pragma once

#include "frontend/conditionals.hpp"

namespace gpubmc::frontend {

struct CheckedCode {
  std::set<std::string, std::less<>> words;  // in the names of the functions and variables that its IR refers to
  bool runs_main = false;
  std::optional<std::string> kernel_template;  // if the file, and not the user, chose the instance that is launched
};

struct Changes {
  Preprocessed original;
  Preprocessed compiled;
  std::vector<Doubt> doubts;
  Inclusions inclusions;
  bool is_complete = true;  // whether the original could be preprocessed with its conditionals open

  // The reason, with its FILE:LINE, if they may reach that code.
  std::optional<std::string> effect_on(const CheckedCode& code) const;
};

bool defines_main(const Preprocessed& source);
// Whether the user's text defines or launches a kernel.
bool has_kernels(const Preprocessed& source);

}  // namespace gpubmc::frontend
