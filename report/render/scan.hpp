// The formats of a scan's report.
#pragma once

#include "report/render/render.hpp"
#include "report/scan_report.hpp"

namespace gpubmc::report {

// The findings, a table and the totals. Without `is_verbose` a row has only its first few details.
std::string render_text(const ScanReport& scan, TextStyle style, bool is_verbose);
std::string render_json(const ScanReport& scan);
std::string render_sarif(const ScanReport& scan, std::string_view version);
std::string render_junit(const ScanReport& scan);

inline constexpr std::string_view kIndexPage = "index.html";
// What tells a page of gpubmc's from one of the user's.
inline constexpr std::string_view kPageMark = R"(<meta name="generator" content="gpubmc">)";

// By their names: the index, and a page for each row.
std::map<std::string, std::string> render_html(const ScanReport& scan);
std::string render_html(const ScanRow& row);

// What every format says of a row, after its verdict.
struct Detail {
  std::string_view label;
  std::string text;
  bool is_command = false;
};

std::vector<Detail> details_of(const ScanRow& row, size_t most_runs = SIZE_MAX);
// As a shell takes it.
std::string command_of(const CheckRun& run);
// With where it was taken from.
std::string launch_of(const CheckRun& run);
// "FILE:LINE"
std::string place_of(const KernelName& kernel);

}  // namespace gpubmc::report
