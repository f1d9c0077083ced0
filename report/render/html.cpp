// One page that needs nothing else: the explanations and pictures on the left, the source on the right.
#include <fmt/format.h>

#include <set>

#include "core/support/strings.hpp"
#include "report/render/escaping.hpp"
#include "report/render/picture.hpp"
#include "report/render/scan.hpp"

namespace gpubmc::report {
namespace {

// Of a longer file, only the lines near those that the report names.
constexpr uint32_t kContextLines = 400;

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<style>
body { margin: 0; display: flex; height: 100vh; font: 15px/1.45 sans-serif; color: #212121; background: #fff; }
main, aside { overflow: auto; padding: 0 20px; }
main { flex: 3; }
aside { flex: 2; border-left: 1px solid #d0d0d0; background: #fafafa; }
@media (max-width: 900px) { body { flex-direction: column; } }
h1 { font-size: 20px; white-space: pre-wrap; } h2 { font-size: 17px; } aside h2 { font: bold 14px monospace; }
ul { padding-left: 20px; }
li { white-space: pre-wrap; overflow-wrap: anywhere; }
code { background: #f0f0f0; padding: 0 2px; }
svg { max-width: 100%; height: auto; }
.event { cursor: pointer; outline: none; }
.event:hover rect, .event:focus rect, .event.chosen rect { fill: #fff8c5; }
.line { font: 13px/1.4 monospace; white-space: pre; min-width: max-content; }
.line::before { content: attr(data-number); display: inline-block; width: 4em; color: #757575; }
.line.named { background: #fdecea; }
.line.chosen { background: #fff176; }
</style>
)";

constexpr std::string_view kScript = R"(<script>
function choose(id, event) {
  for (const old of document.querySelectorAll('.chosen')) old.classList.remove('chosen');
  if (event) event.classList.add('chosen');
  const line = document.getElementById(id);
  if (!line) return;
  line.classList.add('chosen');
  line.scrollIntoView({block: 'center'});
}
for (const figure of document.querySelectorAll('figure')) {
  const lines = figure.dataset.lines.split(' ');
  for (const event of figure.querySelectorAll('.event')) {
    event.onclick = event.onfocus = () => choose(lines[event.dataset.step], event);
  }
}
for (const link of document.querySelectorAll('main li a')) {
  link.onclick = () => { choose(link.hash.slice(1)); return false; };
}
</script>
)";

class HtmlWriter {
 public:
  std::string page(const Report& report) {
    std::string sections;
    for (const auto* findings : {&report.findings, &report.suppressed}) {
      for (const Explanation& finding : *findings) sections += section(finding);
    }
    return page(fmt::format("{}: {}", name(report.verdict), report.reason), sections + what_was_checked(report));
  }

  std::string page(const ScanRow& row) {
    std::string sections = fmt::format("<p><a href=\"{}\">All kernels</a></p>\n<ul>\n", kIndexPage);
    sections += item("kernel:", "`" + row.title() + "`", {{row.kernel.file, row.kernel.line}});
    for (const Detail& detail : details_of(row)) {
      sections += detail.is_command
                      ? fmt::format("<li><b>{}:</b> <code>{}</code></li>\n", detail.label, xml_text(detail.text))
                      : item(std::string(detail.label) + ":", detail.text);
    }
    sections += "</ul>\n";
    if (row.verdict == ScanVerdict::Conditional && !row.findings.empty())
      sections += "<h2>Without the conditions</h2>\n";
    for (const ScanFinding& finding : row.findings) sections += section(finding.explanation);
    for (const CheckRun& run : row.runs) {
      for (const Explanation& finding : run.report.suppressed) sections += section(finding);
      sections += what_was_checked(run.report, run.launch.empty() ? "" : ": " + run.launch);
    }
    return page(fmt::format("{}: `{}`", name(row.verdict), row.title()), sections);
  }

 private:
  struct Listing {
    size_t number = 0;
    std::set<uint32_t> named;
  };

  std::string page(std::string heading, const std::string& sections) {
    const std::string main = "<h1>" + html_prose(heading) + "</h1>\n" + sections;
    std::erase(heading, '`');
    return fmt::format(
        "{}{}\n<title>gpubmc: "
        "{}</title>\n</head>\n<body>\n<main>\n{}</main>\n<aside>\n{}</aside>\n{}</body>\n</html>\n",
        kHead, kPageMark, xml_text(heading), main, listings(), kScript);
  }

  static std::string what_was_checked(const Report& report, const std::string& launch = "") {
    std::string text = "<h2>What was checked" + html_prose(launch) + "</h2>\n<ul>\n";
    for (const auto* lines : {&report.assumptions, &report.notes}) {
      for (const std::string& line : *lines) text += "<li>" + html_prose(line) + "</li>\n";
    }
    return text + "</ul>\n";
  }

  std::string anchor(const Location& at) {
    Listing& listing = listings_.try_emplace(at.file, Listing{listings_.size()}).first->second;
    listing.named.insert(at.line);
    return fmt::format("f{}-{}", listing.number, at.line);
  }

  std::string item(std::string_view label, const std::string& text, const CallStack& stack = {}) {
    std::string places;
    for (const Location& at : stack) {
      places += fmt::format(R"({}<a href="#{}">{}:{}</a>)", places.empty() ? " at " : ", called from ", anchor(at),
                            xml_text(at.file), at.line);
    }
    return fmt::format("<li><b>{}</b> {}{}</li>\n", html_prose(label), html_prose(text), places);
  }

  std::string section(const Explanation& finding) {
    std::string text =
        fmt::format("<section>\n<h2>{} [{}]</h2>\n<ul>\n", html_prose(finding.message), name(finding.kind));
    if (finding.acceptance) text += item("suppressed:", finding.acceptance->reason);
    for (const Step& step : finding.sites) text += item(step.thread.text, step.action, step.stack);
    for (const Cause& cause : finding.causes) text += item("why:", cause.text, cause.stack);
    for (const std::string& hint : finding.hints) text += item("hint:", hint);
    for (const Input& input : finding.inputs) text += item("input:", input.name + " = " + input.value);
    std::string lines;
    for (const Step& step : finding.trace) lines += (step.stack.empty() ? "none" : anchor(step.stack[0])) + " ";
    return text + fmt::format("</ul>\n<figure data-lines=\"{}\">\n{}</figure>\n</section>\n", lines,
                              draw_svg(picture_of(finding, sources_)));
  }

  std::string listings() {
    std::string text;
    for (const auto& [file, listing] : listings_) {
      text += "<h2>" + xml_text(file) + "</h2>\n";
      const std::vector<std::string>& lines = sources_.lines(file);
      for (uint32_t line = 1; line <= lines.size(); ++line) {
        const auto near = listing.named.lower_bound(std::max(line, kContextLines) - kContextLines);
        if (near == listing.named.end() || *near > line + kContextLines) continue;
        text +=
            fmt::format("<div class=\"line{0}\" id=\"f{1}-{2}\" data-number=\"{2}\">{3}</div>\n",
                        listing.named.contains(line) ? " named" : "", listing.number, line, xml_text(lines[line - 1]));
      }
    }
    return text;
  }

  SourceFiles sources_;
  std::map<std::string, Listing> listings_;
};

}  // namespace

std::string render_html(const Report& report) { return HtmlWriter().page(report); }

std::string render_html(const ScanRow& row) { return HtmlWriter().page(row); }

}  // namespace gpubmc::report
