// JSON as all commands write it.
#pragma once

#include <nlohmann/json.hpp>

#include "report/report.hpp"

namespace gpubmc::report {

using Json = nlohmann::ordered_json;

Json json_of(const Report& report);
Json json_of(const Explanation& finding);
Json json_of(const Stats& stats);
// Valid UTF-8, whatever the strings hold.
std::string text_of(const Json& json);

}  // namespace gpubmc::report
