// What is installed beside the program.
#pragma once

#include <string>

namespace gpubmc::cli {

std::string man_page();
std::string bash_completion();

}  // namespace gpubmc::cli
