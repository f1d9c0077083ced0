// Which statements do nothing but synchronise. Code cannot tell: it has no trace of what is computed into a constant,
// printed, or compiled only in another build. So the text must consist of forms that are known to be harmless.
#pragma once

#include "repair/macros.hpp"

namespace gpubmc::repair {

// Whether the statement is a call of a language's own fence or barrier, PTX for one, or a macro of nothing else, with
// arguments that change nothing.
bool only_synchronises(TokenRange statement, const Macros& macros);

}  // namespace gpubmc::repair
