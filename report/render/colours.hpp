// Colour on a terminal.
#pragma once

#include "report/render/excerpt.hpp"

namespace gpubmc::report {

// Select Graphic Rendition parameters.
inline constexpr std::string_view kBold = "1";
inline constexpr std::string_view kRed = "1;31";
inline constexpr std::string_view kGreen = "1;32";
inline constexpr std::string_view kYellow = "1;33";
inline constexpr std::string_view kMagenta = "1;35";
inline constexpr std::string_view kCyan = "1;36";

// The text is made printable.
inline std::string painted(std::string_view text, std::string_view colour, bool has_colour) {
  return has_colour ? "\x1b[" + std::string(colour) + "m" + printable(text) + "\x1b[0m" : printable(text);
}

}  // namespace gpubmc::report
