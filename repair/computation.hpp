// A patch changes synchronisation and nothing else. Edits are chosen by reading tokens, and a macro, an overload or a
// specialisation can make them do more. So the edited program is compiled and compared with the original.
#pragma once

#include "repair/sources.hpp"

namespace gpubmc::repair {

// Whether the two programs have the same writes, calls, branches and stops, in the same order and on the same values,
// whatever their fences, barriers, orders and scopes. `edited` is the program under `edits`, which must move no line.
bool same_computation(const Sources& sources, const Code& original, const Code& edited,
                      const std::vector<TextEdit>& edits);

// The same, after compiling the edits. False if they do not compile.
bool keeps_computation(const Sources& sources, const Code& original, const std::vector<TextEdit>& edits,
                       Context& context);

}  // namespace gpubmc::repair
