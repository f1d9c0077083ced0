#include "report/render/picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/strings.hpp"

namespace gpubmc::report {
namespace {

// "thread 0 of block 1 in launch 2" is "thread 0" in the group "block 1 in launch 2".
Picture::Column column_of(const ThreadName& thread) {
  constexpr std::string_view kOf = " of ";
  const std::string& name = thread.agent ? thread.agent->issuer : thread.text;
  const size_t split = name.find(kOf);
  if (split == std::string::npos) return {"host", name};
  Picture::Column column{name.substr(split + kOf.size()), name.substr(0, split)};
  if (thread.agent) column.title = fmt::format("{} of {}", thread.agent->kind, column.title);
  return column;
}

// Two agents may have one name.
auto identity_of(const ThreadName& thread) { return std::pair(thread.text, thread.agent ? thread.agent->number : 0); }

// Graphviz reads entities in any string, and backslashes as escapes.
std::string dot_text(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') result += '\\';
    result += c == '&' ? "&amp;" : std::string(1, c);
  }
  return result;
}

std::string dot_column(const Picture& picture, size_t column) {
  std::string nodes = fmt::format("    t{} [label=\"{}\", shape=plain, style=\"\", group=c{}];\n", column,
                                  dot_text(picture.columns[column].title), column);
  std::string chain = fmt::format("    t{}", column);
  for (size_t at = 0; at < picture.boxes.size(); ++at) {
    const Picture::Box& box = picture.boxes[at];
    if (box.column != column) continue;
    nodes += fmt::format("    e{} [label=\"{}\\l{}: {}\\l\", group=c{}{}];\n", at, dot_text(box.action),
                         dot_text(box.place), dot_text(box.code), column,
                         box.is_site ? ", color=\"#c62828\", fillcolor=\"#fdecea\", penwidth=2" : "");
    chain += fmt::format(" -> e{}", at);
  }
  return nodes + chain + " [color=\"#9e9e9e\", weight=10];\n";
}

}  // namespace

Picture picture_of(const Explanation& finding, SourceFiles& sources) {
  Picture picture{.title = fmt::format("{} [{}]", finding.message, name(finding.kind)), .links = finding.links};
  std::vector<ThreadName> threads;
  for (const Step& step : finding.trace) {
    if (std::ranges::count(threads, identity_of(step.thread), identity_of) == 0) threads.push_back(step.thread);
  }
  std::ranges::sort(threads, {}, [](const ThreadName& thread) {
    return std::tuple(thread.on_device, thread.group, thread.block, column_of(thread).group, thread.thread,
                      thread.number, identity_of(thread).second);
  });
  for (const ThreadName& thread : threads) picture.columns.push_back(column_of(thread));
  for (const Step& step : finding.trace) {
    const auto is_this = [&](const Step& site) {
      return site.thread.text == step.thread.text && site.action == step.action && site.stack == step.stack;
    };
    Picture::Box& box = picture.boxes.emplace_back();
    box.column = std::ranges::find(threads, identity_of(step.thread), identity_of) - threads.begin();
    box.action = step.action;
    box.is_site = std::ranges::any_of(finding.sites, is_this);
    if (step.stack.empty()) continue;
    const Location& at = step.stack[0];
    box.place = fmt::format("{}:{}", at.file.substr(at.file.rfind('/') + 1), at.line);
    if (const std::optional<Excerpt> line = sources.at(at)) box.code = trimmed(line->text);
  }
  return picture;
}

Picture::Style style_of(Link::Kind kind) {
  switch (kind) {
    case Link::Kind::ReadsFrom: return {name(kind), "#1565c0"};
    case Link::Kind::Issues: return {name(kind), "#6a1b9a"};
    case Link::Kind::Completes:
    case Link::Kind::Synchronises: return {name(kind), "#2e7d32"};
    case Link::Kind::SameBarrier: return {name(kind), "#2e7d32", true, false};
    case Link::Kind::Misses:
    case Link::Kind::InFlight: return {name(kind), "#b26a00", true};
    case Link::Kind::Race: break;
  }
  return {name(kind), "#c62828", true, false};
}

std::string draw_dot(const Picture& picture) {
  std::string text = fmt::format(
      "digraph witness {{\n  label=\"{}\";\n  labelloc=t;\n  newrank=true;\n  nodesep=0.8;\n  "
      "fontname=\"sans-serif\";\n"
      "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=\"monospace\", fontsize=10];\n"
      "  edge [fontname=\"sans-serif\", fontsize=10];\n",
      dot_text(picture.title));
  for (size_t column = 0; column < picture.columns.size();) {
    const std::string& group = picture.columns[column].group;
    text +=
        fmt::format("  subgraph cluster_{} {{\n    label=\"{}\";\n    color=\"#bdbdbd\";\n", column, dot_text(group));
    for (; column < picture.columns.size() && picture.columns[column].group == group; ++column)
      text += dot_column(picture, column);
    text += "  }\n";
  }
  for (const Link& link : picture.links) {
    const Picture::Style style = style_of(link.kind);
    text += fmt::format(
        "  e{0} -> e{1} [label=\"{2}\", color=\"{3}\", fontcolor=\"{3}\", style={4}, dir={5}, constraint={6}];\n",
        link.from, link.to, style.label, style.colour, style.is_dashed ? "dashed" : "solid",
        style.is_directed ? "forward" : "none", link.kind <= Link::Kind::Synchronises);
  }
  return text + "}\n";
}

}  // namespace gpubmc::report
