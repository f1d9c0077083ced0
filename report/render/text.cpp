// The report for people. Lines that point into the source begin FILE:LINE:COLUMN:, which editors can follow.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "report/render/colours.hpp"
#include "report/render/render.hpp"

namespace gpubmc::report {
namespace {

constexpr size_t kMaxFrames = 12;

std::string spell(const Location& location) {
  if (location.line == 0) return location.file;
  if (location.column == 0) return fmt::format("{}:{}", location.file, location.line);
  return fmt::format("{}:{}:{}", location.file, location.line, location.column);
}

// All text passes through printable() in paint() or line(), and nowhere else reaches the output.
class TextWriter {
 public:
  explicit TextWriter(TextStyle style) : style_(style) {}

  std::string render(const Report& report) {
    write(report);
    for (const Report& answer : report.answers) {
      line("");
      write(answer);
    }
    if (style_.stats) write(report.stats);
    return std::move(out_);
  }

  template <class Part>
  std::string render(const Part& part) {
    write(part);
    return std::move(out_);
  }

 private:
  void paint(std::string_view colour, std::string_view text) { out_ += painted(text, colour, style_.colour); }

  void line(std::string_view text) { out_ += printable(text) + "\n"; }

  void label(const CallStack& stack, std::string_view colour, std::string_view word) {
    if (!stack.empty()) paint(kBold, spell(stack[0]) + ": ");
    paint(colour, fmt::format("{}: ", word));
  }

  void quote(const CallStack& stack) {
    if (stack.empty() || std::exchange(last_quoted_, stack) == stack) return;
    if (const auto shown = files_.at(stack[0])) {
      const std::string number = fmt::format("{:>5}", stack[0].line);
      line(number + " | " + shown->text);
      if (shown->caret) {
        out_ += std::string(number.size(), ' ') + " | " + std::string(*shown->caret, ' ');
        paint(kGreen, "^");
        line("");
      }
    }
    for (size_t i = 1; i < std::min(stack.size(), kMaxFrames); ++i) {
      line(fmt::format("      in `{}`, called from {}", stack[i - 1].function, spell(stack[i])));
    }
    if (stack.size() > kMaxFrames) line(fmt::format("      and {} more calls", stack.size() - kMaxFrames));
  }

  void remark(const CallStack& stack, std::string_view colour, std::string_view word, std::string_view text) {
    label(stack, colour, word);
    line(text);
    quote(stack);
  }

  void write_inputs(const Explanation& finding) {
    if (finding.inputs.empty()) return;
    remark({}, kCyan, "inputs", "it happens with these values");
    for (const Input& input : finding.inputs) line(fmt::format("  {} = {}", input.name, input.value));
    if (finding.inputs_omitted > 0) line(fmt::format("  and {} more", finding.inputs_omitted));
  }

  void write_trace(const Explanation& finding) {
    const std::vector<Step>& trace = finding.trace;
    if (trace.size() <= finding.sites.size()) return;
    remark({}, kCyan, "trace", "the events that lead there");
    const auto place = [](const Step& step) { return step.stack.empty() ? "" : spell(step.stack[0]) + ":"; };
    size_t width = 0;
    for (const Step& step : trace) width = std::max(width, place(step).size());
    for (const Step& step : trace)
      line(fmt::format("  {:<{}} {} {}", place(step), width, step.thread.text, step.action));
  }

  void write(const Explanation& finding) {
    last_quoted_.clear();
    label(finding.sites[0].stack, kRed, "error");
    paint(kBold, finding.message);
    line(fmt::format(" [{}]", name(finding.kind)));
    for (const Step& step : finding.sites) remark(step.stack, kCyan, "note", step.thread.text + " " + step.action);
    for (const Cause& cause : finding.causes) remark(cause.stack, kMagenta, "why", cause.text);
    for (const std::string& hint : finding.hints) remark({}, kYellow, "hint", hint);
    write_inputs(finding);
    write_trace(finding);
  }

  void write(const Report& report) {
    for (const Explanation& finding : report.findings) {
      write(finding);
      line("");
    }
    for (const Explanation& finding : report.suppressed) {
      label(finding.sites[0].stack, kYellow, "suppressed");
      line(fmt::format("{} [{}]: {}", finding.message, name(finding.kind), finding.acceptance->reason));
    }
    const std::array colours{kGreen, kRed, kYellow, kRed};
    label({}, colours[static_cast<size_t>(Verdict{report.verdict})], name(report.verdict));
    if (report.verdict == Verdict::Violation) {
      line(fmt::format("{} finding{}", report.findings.size(), report.findings.size() == 1 ? "" : "s"));
    } else {
      std::istringstream reason(report.reason.empty() ? "no reason was given" : report.reason);
      for (std::string text; std::getline(reason, text);) line(text);
    }
    if (report.verdict == Verdict::Error) return;
    if (!report.suppressed.empty()) line(fmt::format("  suppressed: {}", report.suppressed.size()));
    for (const std::string& assumption : report.assumptions) line("  " + assumption);
    if (!report.engine.empty()) line("  engine: " + report.engine);
    for (const std::string& note : report.notes) remark({}, kCyan, "note", note);
  }

  void write(const Stats& stats) {
    paint(kCyan, "stats:");
    line("");
    for (const auto& [counter, count] : stats.counts) line(fmt::format("  {:<28} {:>12}", counter, count));
    for (const auto& [phase, seconds] : stats.seconds) line(fmt::format("  {:<28} {:>12.3f} s", phase, seconds));
    if (stats.reductions.empty()) return;
    paint(kCyan, "reductions:");
    line("");
    for (const ReductionInfo& info : kReductions) write(info.name, stats.reductions.at(std::string(info.name)));
  }

  void write(std::string_view name, const ReductionStats& reduction) {
    std::vector<std::string> rows;
    if (reduction.status() != "applied" && reduction.status() != "declined") rows.emplace_back(reduction.status());
    for (const auto& [what, count] : reduction.effects) rows.push_back(fmt::format("applied: {}: {}", what, count));
    for (const std::string& why : reduction.obstacles) rows.push_back("declined: " + why);
    for (const std::string& row : rows) line(fmt::format("  {:<12} {}", std::exchange(name, ""), row));
  }

  TextStyle style_;
  SourceFiles files_;
  CallStack last_quoted_;
  std::string out_;
};

}  // namespace

std::string render_text(const Report& report, TextStyle style) { return TextWriter(style).render(report); }

std::string render_text(const Explanation& finding, TextStyle style) { return TextWriter(style).render(finding); }

std::string render_text(const Stats& stats, TextStyle style) { return TextWriter(style).render(stats); }

}  // namespace gpubmc::report
