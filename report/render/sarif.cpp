// SARIF 2.1.0, for code-review tools and editors.
#include <fmt/format.h>

#include <cctype>

#include "report/render/excerpt.hpp"
#include "report/render/json.hpp"
#include "report/render/scan.hpp"

namespace gpubmc::report {
namespace {

constexpr std::array<std::string_view, kFindingKinds.size()> kRuleSummaries{
    "Two unordered accesses share a byte, one writes, and they are not both atomic",
    "Two unordered atomic accesses conflict, and the scope of one leaves out the other's thread",
    "A barrier cannot complete, because a thread has exited or waits at another",
    "An assertion fails, or a trap or abort is reached",
    "Every unfinished thread waits for ever",
    "An access is out of bounds, or to null, freed, misaligned or foreign memory"};

struct RowRule {
  ScanVerdict verdict;
  std::string_view summary;
};

constexpr std::array<RowRule, 3> kRowRules{{{ScanVerdict::Conditional, "The kernel is verified only under a condition"},
                                            {ScanVerdict::Inconclusive, "The search was not complete"},
                                            {ScanVerdict::Error, "The kernel could not be checked"}}};

std::string uri_of(std::string_view file) {
  std::string uri = file.starts_with('/') ? "file://" : "";
  for (const unsigned char c : file) {
    const bool is_safe =
        (c < 0x80 && std::isalnum(c) != 0) || std::string_view("/-._~").find(static_cast<char>(c)) != std::string::npos;
    uri += is_safe ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

// In a message, `[text](target)` is a link and `{0}` a placeholder.
Json message(std::string_view text) {
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("](")) escaped += '\\';
    escaped.append(text[at] == '{' || text[at] == '}' ? 2 : 1, text[at]);
  }
  return {{"text", escaped}};
}

class SarifWriter {
 public:
  Json log(const Report& report, std::string_view version) {
    Json rules = rules_of_findings();
    Json results = Json::array();
    for (const auto* findings : {&report.findings, &report.suppressed}) {
      for (const Explanation& finding : *findings) results.push_back(result(finding));
    }
    if (report.verdict == Verdict::Inconclusive) {
      rules.push_back({{"id", name(report.verdict)}, {"shortDescription", message("The search was not complete")}});
      results.push_back(open_question(report));
    }
    Json run = run_of(version, rules, invocation(report), results);
    run["properties"] = {{"verdict", name(report.verdict)}, {"assumptions", report.assumptions}};
    // An empty list says that the tool looked and found nothing (SARIF 2.1.0, 3.14.23).
    if (report.verdict == Verdict::Error || (report.verdict == Verdict::Inconclusive && report.engine.empty()))
      run.erase("results");
    return log_of(run);
  }

  Json log(const ScanReport& scan, std::string_view version) {
    Json rules = rules_of_findings();
    for (const auto& [verdict, summary] : kRowRules)
      rules.push_back({{"id", name(verdict)}, {"shortDescription", message(summary)}});
    Json results = Json::array();
    for (const SharedFinding& shared : new_findings_of(scan)) results.push_back(result(shared));
    for (const ScanRow* row : new_rows_of(scan)) {
      const auto rule = std::ranges::find(kRowRules, row->verdict, &RowRule::verdict);
      if (rule != kRowRules.end()) results.push_back(result(*row, kFindingKinds.size() + (rule - kRowRules.begin())));
    }
    Json notices = Json::array();
    for (const std::string& warning : scan.warnings)
      notices.push_back({{"level", "warning"}, {"message", message(warning)}});
    Json run =
        run_of(version, rules,
               {{"executionSuccessful", !scan.was_interrupted}, {"toolExecutionNotifications", notices}}, results);
    run["properties"] = {{"verdict", name(verdict_of(scan))}, {"totals", totals_of(scan)}};
    return log_of(run);
  }

 private:
  static Json rules_of_findings() {
    Json rules = Json::array();
    for (const FindingKind kind : kFindingKinds) {
      rules.push_back({{"id", name(kind)},
                       {"shortDescription", message(kRuleSummaries[static_cast<size_t>(kind)])},
                       {"defaultConfiguration", {{"level", "error"}}}});
    }
    return rules;
  }

  static Json run_of(std::string_view version, const Json& rules, const Json& invocation, const Json& results) {
    return {{"tool", {{"driver", {{"name", "gpubmc"}, {"version", version}, {"rules", rules}}}}},
            {"invocations", Json::array({invocation})},
            {"columnKind", "unicodeCodePoints"},
            {"results", results}};
  }

  static Json log_of(const Json& run) {
    return {{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
            {"version", "2.1.0"},
            {"runs", Json::array({run})}};
  }

  // `open` is SARIF's kind for what a proof-based tool could not decide.
  static Json open_question(const Report& report) {
    return {{"ruleId", name(report.verdict)},
            {"ruleIndex", kFindingKinds.size()},
            {"kind", "open"},
            {"level", "none"},
            {"message", message(report.reason)}};
  }

  static Json invocation(const Report& report) {
    const bool is_conclusive = report.verdict == Verdict::Verified || report.verdict == Verdict::Violation;
    Json notices = Json::array();
    if (!is_conclusive) {
      notices.push_back(
          {{"level", "error"}, {"message", message(fmt::format("{}: {}", name(report.verdict), report.reason))}});
    }
    for (const std::string& note : report.notes) notices.push_back({{"level", "note"}, {"message", message(note)}});
    return {{"executionSuccessful", is_conclusive}, {"toolExecutionNotifications", notices}};
  }

  Json region(const Location& at) {
    Json json{{"startLine", at.line}};
    const std::vector<std::string>& lines = sources_.lines(at.file);
    if (at.column == 0 || at.line > lines.size()) return json;
    std::string_view before = std::string_view(lines[at.line - 1]).substr(0, at.column - 1);
    if (before.starts_with("\xEF\xBB\xBF")) before.remove_prefix(3);
    json["startColumn"] = 1 + std::ranges::count_if(before, [](char c) { return (c & 0xC0) != 0x80; });
    return json;
  }

  Json location(const CallStack& stack, std::string_view text) {
    Json json{{"message", message(text)}};
    if (stack.empty()) return json;
    const Location& at = stack[0];
    json["physicalLocation"]["artifactLocation"]["uri"] = uri_of(at.file);
    if (at.line != 0) json["physicalLocation"]["region"] = region(at);
    if (!at.function.empty()) json["logicalLocations"] = Json::array({{{"name", at.function}, {"kind", "function"}}});
    return json;
  }

  Json location(const Step& step) { return location(step.stack, step.thread.text + " " + step.action); }

  Json code_flow(const std::vector<Step>& trace) {
    Json flows = Json::array();
    for (size_t at = 0; at < trace.size(); ++at) {
      const std::string& thread = trace[at].thread.text;
      auto flow = std::find_if(flows.begin(), flows.end(), [&](const Json& known) { return known["id"] == thread; });
      if (flow == flows.end()) flow = flows.insert(flow, Json{{"id", thread}, {"locations", Json::array()}});
      (*flow)["locations"].push_back({{"location", location(trace[at])}, {"executionOrder", at + 1}});
    }
    return {{"threadFlows", flows}};
  }

  Json result(const SharedFinding& shared) {
    const CheckRun& run = shared.rows[0]->evidence()[shared.finding->run];
    std::string ending;
    for (const ScanRow* row : shared.rows) ending += "\nkernel: " + row->kernel.name;
    Json json = result(shared.finding->explanation,
                       fmt::format("{}\nlaunch: {}\nrepeat: {}", ending, launch_of(run), command_of(run)));
    json["partialFingerprints"] = {{"gpubmc/v1", shared.finding->id}};
    return json;
  }

  Json result(const ScanRow& row, size_t rule) {
    std::string text = fmt::format("{}: {}", name(row.verdict), row.title());
    for (const Detail& detail : details_of(row)) text += fmt::format("\n{}: {}", detail.label, detail.text);
    const Location at{row.kernel.file, row.kernel.line, 0, row.kernel.name};
    return {{"ruleId", name(row.verdict)},
            {"ruleIndex", rule},
            {"kind", row.is_undecided() ? "open" : "review"},
            {"level", "none"},
            {"message", message(text)},
            {"locations", Json::array({location({at}, row.title())})},
            {"suppressions", Json::array()}};
  }

  Json result(const Explanation& finding, const std::string& ending = "") {
    std::string text = finding.message;
    Json related = Json::array();
    const auto relate = [&](Json place) {
      place["id"] = related.size() + 1;
      related.push_back(std::move(place));
    };
    for (const Step& step : finding.sites) {
      text += fmt::format("\n{} {}", step.thread.text, step.action);
      if (&step != finding.sites.data()) relate(location(step));
    }
    for (const Cause& cause : finding.causes) {
      text += "\nwhy: " + cause.text;
      if (!cause.stack.empty()) relate(location(cause.stack, cause.text));
    }
    for (const std::string& hint : finding.hints) text += "\nhint: " + hint;
    for (const Input& input : finding.inputs) text += fmt::format("\ninput: {} = {}", input.name, input.value);
    Json json{{"ruleId", name(finding.kind)},
              {"ruleIndex", static_cast<int>(finding.kind)},
              {"level", "error"},
              {"message", message(text + ending)},
              {"locations", Json::array({location(finding.sites[0])})},
              {"relatedLocations", related},
              {"codeFlows", Json::array({code_flow(finding.trace.empty() ? finding.sites : finding.trace)})},
              {"suppressions", Json::array()}};
    if (const std::optional<Acceptance>& accepted = finding.acceptance) {
      json["suppressions"].push_back(
          {{"kind", accepted->is_in_source ? "inSource" : "external"}, {"justification", accepted->reason}});
    }
    return json;
  }

  SourceFiles sources_;
};

}  // namespace

std::string render_sarif(const Report& report, std::string_view version) {
  return text_of(SarifWriter().log(report, version));
}

std::string render_sarif(const ScanReport& scan, std::string_view version) {
  return text_of(SarifWriter().log(scan, version));
}

}  // namespace gpubmc::report
