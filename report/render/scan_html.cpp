// A scan as an index, which leads to a page for each kernel.
#include <fmt/format.h>

#include <algorithm>

#include "core/support/strings.hpp"
#include "report/render/escaping.hpp"
#include "report/render/scan.hpp"

namespace gpubmc::report {
namespace {

constexpr std::string_view kIndexHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>gpubmc scan</title>
<style>
body { margin: 20px; font: 15px/1.45 sans-serif; color: #212121; background: #fff; }
h1 { font-size: 20px; } h2 { font-size: 17px; }
table { border-collapse: collapse; }
th, td { padding: 4px 12px 4px 0; text-align: left; vertical-align: top; border-top: 1px solid #e0e0e0; }
td + td { overflow-wrap: anywhere; }
td:first-child { font-weight: bold; }
.verified { color: #1b5e20; } .conditional { color: #006064; } .inconclusive, .error { color: #8d6e00; }
.violation { color: #b71c1c; }
</style>
)";

std::string summary_of(const ScanRow& row) {
  if (row.verdict == ScanVerdict::Conditional) return fmt::format("if {}", fmt::join(row.conditions, "; "));
  const std::vector<Detail> details = details_of(row);
  return details.empty() ? "" : std::string(split(details[0].text, '\n')[0]);
}

}  // namespace

std::map<std::string, std::string> render_html(const ScanReport& scan) {
  std::map<std::string, std::string> pages;
  const auto page_of = [&](const ScanRow* row) { return fmt::format("kernel-{}.html", row - scan.rows.data() + 1); };
  const auto link_to = [&](const ScanRow* row) {
    return fmt::format(R"(<a href="{}"><code>{}</code></a>)", page_of(row), xml_text(row->title()));
  };
  std::string findings;
  for (const SharedFinding& shared : new_findings_of(scan)) {
    findings += "<li>" + html_prose(headline(shared.finding->explanation));
    for (const ScanRow* row : shared.rows) findings += (row == shared.rows[0] ? ", in " : ", ") + link_to(row);
    findings += "</li>\n";
  }
  std::string body = "<h1>" + xml_text(totals_of(scan)) + "</h1>\n";
  if (!findings.empty()) body += "<h2>Findings</h2>\n<ul>\n" + findings + "</ul>\n";
  body += "<h2>Kernels</h2>\n<table>\n<tr><th>verdict</th><th>kernel</th><th>place</th><th>detail</th></tr>\n";
  std::vector<const ScanRow*> rows = new_rows_of(scan);
  for (const ScanRow& row : scan.rows) {
    if (!row.is_new) rows.push_back(&row);
  }
  for (const ScanRow* row : rows) {
    pages[page_of(row)] = render_html(*row);
    body += fmt::format("<tr><td class=\"{0}\">{0}{1}</td><td>{2}</td><td>{3}</td><td>{4}</td></tr>\n",
                        name(row->verdict), scan.has_baseline && row->is_new ? " (new)" : "", link_to(row),
                        xml_text(place_of(row->kernel)), html_prose(summary_of(*row)));
  }
  body += "</table>\n";
  for (const std::string& warning : scan.warnings) body += "<p><b>warning:</b> " + html_prose(warning) + "</p>\n";
  pages[std::string(kIndexPage)] =
      fmt::format("{}{}\n</head>\n<body>\n{}</body>\n</html>\n", kIndexHead, kPageMark, body);
  return pages;
}

}  // namespace gpubmc::report
