// Finds an instruction again in another compilation of the sources, in which a word has been changed.
#pragma once

#include <map>

#include "core/ir/code.hpp"

namespace gpubmc::repair {

// Its operation and source lines, and its rank among those that share them. It has no column, since changing a token
// moves the columns after it.
using InstructionKey = std::pair<std::string, unsigned>;

// Those that synchronise.
std::map<InstructionKey, const Instruction*> keyed_instructions(const Code& code);

}  // namespace gpubmc::repair
