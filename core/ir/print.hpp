// Code as text, for people who debug it. The form is not stable and nothing reads it back.
#pragma once

#include "core/ir/code.hpp"

namespace gpubmc {

std::string to_text(const Code& code);

}  // namespace gpubmc
