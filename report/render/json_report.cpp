// The report for programs. Fields may be added under schema 1, but none removed or changed in meaning.
#include "report/render/json.hpp"
#include "report/render/render.hpp"

namespace gpubmc::report {
namespace {

template <class T>
Json encode(const std::vector<T>& items);

Json encode(const Location& location) {
  return {
      {"file", location.file}, {"line", location.line}, {"column", location.column}, {"function", location.function}};
}

Json innermost(const CallStack& stack) { return encode(stack.empty() ? Location{.file = "<unknown>"} : stack[0]); }

Json encode(const ThreadName& thread) {
  if (thread.on_device) {
    Json json{{"name", thread.text}, {"thread", thread.thread}, {"block", thread.block}};
    if (const std::optional<Agent>& agent = thread.agent)
      json["agent"] = {{"kind", agent->kind}, {"issuer", agent->issuer}, {"number", agent->number}};
    return json;
  }
  Json json{{"name", thread.text}, {"host", thread.number}};
  if (thread.group) json["group"] = *thread.group;
  return json;
}

Json encode(const Access& access) {
  return {{"kind", access.kind},
          {"element", access.element},
          {"space", access.space == Space::Shared ? "shared" : "global"},
          {"offset", access.offset},
          {"size", access.size},
          {"order", name(access.order)},
          {"scope", is_atomic(access.order) ? Json(name(access.scope)) : Json()}};
}

Json encode(const BarrierState& barrier) {
  return {{"name", barrier.name},
          {"phase", barrier.phase},
          {"pending", barrier.pending},
          {"expected", barrier.expected},
          {"bytes", barrier.bytes}};
}

Json encode(const Link& link) { return {{"from", link.from}, {"to", link.to}, {"kind", name(link.kind)}}; }

Json encode(const Step& step) {
  Json json = innermost(step.stack);
  json["thread"] = encode(step.thread);
  json["action"] = step.action;
  if (step.access) json["access"] = encode(*step.access);
  if (step.barrier) json["barrier"] = encode(*step.barrier);
  if (step.iteration) json["iteration"] = *step.iteration;
  json["stack"] = encode(step.stack);
  return json;
}

Json encode(const Cause& cause) {
  return {{"code", cause.code}, {"text", cause.text}, {"site", cause.stack.empty() ? Json() : innermost(cause.stack)}};
}

Json encode(const Input& input) { return {{"name", input.name}, {"value", input.value}}; }

Json encode(const Explanation& finding) {
  Json json{{"kind", name(finding.kind)},
            {"message", finding.message},
            {"sites", encode(finding.sites)},
            {"why", encode(finding.causes)},
            {"hints", finding.hints},
            {"inputs", encode(finding.inputs)},
            {"inputs_omitted", finding.inputs_omitted},
            {"trace", encode(finding.trace)},
            {"edges", encode(finding.links)}};
  if (finding.acceptance) json["justification"] = finding.acceptance->reason;
  return json;
}

Json encode(const Report& report) {
  Json json{{"schema", 1},
            {"verdict", name(report.verdict)},
            {"reason", report.reason},
            {"findings", encode(report.findings)},
            {"suppressed", encode(report.suppressed)},
            {"assumptions", report.assumptions},
            {"notes", report.notes},
            {"engine", report.engine.empty() ? Json() : Json(report.engine)},
            {"stats", json_of(report.stats)}};
  if (!report.answers.empty()) json["answers"] = encode(report.answers);
  return json;
}

template <class T>
Json encode(const std::vector<T>& items) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(encode(item));
  return array;
}

}  // namespace

Json json_of(const Report& report) { return encode(report); }

Json json_of(const Explanation& finding) { return encode(finding); }

Json json_of(const Stats& stats) {
  Json reductions = Json::object();
  for (const auto& [name, did] : stats.reductions)
    reductions[name] = {{"status", did.status()}, {"applied", did.effects}, {"declined", did.obstacles}};
  return {{"counts", stats.counts}, {"seconds", stats.seconds}, {"reductions", reductions}};
}

std::string text_of(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string render_json(const Report& report) { return text_of(encode(report)); }

}  // namespace gpubmc::report
