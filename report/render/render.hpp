// The formats of a report.
#pragma once

#include "report/report.hpp"

namespace gpubmc::report {

struct TextStyle {
  bool colour = false;
  bool stats = false;
};

// In the manner of a compiler, with excerpts from those source files that can be read.
std::string render_text(const Report& report, TextStyle style);
std::string render_text(const Explanation& finding, TextStyle style);
std::string render_text(const Stats& stats, TextStyle style);
// One object, in valid UTF-8 whatever the report holds.
std::string render_json(const Report& report);
// `version` is the tool's own.
std::string render_sarif(const Report& report, std::string_view version);
std::string render_html(const Report& report);

}  // namespace gpubmc::report
