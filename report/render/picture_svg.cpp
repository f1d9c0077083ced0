// Draws a picture with no help from Graphviz. Each event has a row to itself, so no two boxes stand side by side and an
// edge can leave its box sideways.
#include <fmt/format.h>

#include <algorithm>

#include "report/render/escaping.hpp"
#include "report/render/picture.hpp"

namespace gpubmc::report {
namespace {

constexpr int kMargin = 16;
constexpr int kPadding = 10;
constexpr int kBoxWidth = 340;
constexpr int kBoxHeight = 58;
constexpr int kGutter = 110;
constexpr int kRowHeight = 76;
constexpr int kGroupTop = 40;
constexpr int kFirstRow = 96;
constexpr int kLineHeight = 16;
constexpr size_t kBoxCharacters = 44;

int left_of(size_t column) { return kMargin + kPadding + static_cast<int>(column) * (kBoxWidth + kGutter); }
int top_of(size_t row) { return kFirstRow + static_cast<int>(row) * kRowHeight; }

std::string clipped(std::string text, size_t characters) {
  text = printable(text);
  if (text.size() <= characters) return xml_text(text);
  size_t end = characters - 3;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return xml_text(text.substr(0, end) + "...");
}

// Backticks enclose code, which the clipping may have left open.
std::string prose(const std::string& text, size_t characters) {
  std::string result;
  bool is_code = false;
  for (const char c : clipped(text, characters)) {
    if (c == '`') is_code = !is_code;
    result += c != '`' ? std::string(1, c) : is_code ? R"(<tspan font-family="monospace">)" : "</tspan>";
  }
  return is_code ? result + "</tspan>" : result;
}

std::string groups(const Picture& picture, int bottom) {
  std::string text;
  for (size_t first = 0, end = 0; first < picture.columns.size(); first = end) {
    while (end < picture.columns.size() && picture.columns[end].group == picture.columns[first].group) ++end;
    text += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="8" fill="#f5f5f5" stroke="#d0d0d0"/>)"
                        R"(<text x="{}" y="{}" font-weight="bold">{}</text>)"
                        "\n",
                        left_of(first) - kPadding, kGroupTop,
                        left_of(end - 1) + kBoxWidth - left_of(first) + 2 * kPadding, bottom - kGroupTop,
                        left_of(first), kGroupTop + 20, clipped(picture.columns[first].group, kBoxCharacters));
  }
  for (size_t column = 0; column < picture.columns.size(); ++column) {
    text += fmt::format(R"(<text x="{0}" y="{1}" text-anchor="middle">{2}</text>)"
                        R"(<path d="M{0} {3}V{4}" stroke="#9e9e9e"/>)"
                        "\n",
                        left_of(column) + kBoxWidth / 2, kFirstRow - 16,
                        clipped(picture.columns[column].title, kBoxCharacters), kFirstRow - 10, bottom - kPadding);
  }
  return text;
}

std::string event(const Picture::Box& box, size_t row) {
  // An action ends with its order and scope in parentheses.
  const size_t mode = box.action.ends_with(')') ? box.action.rfind(" (") : std::string::npos;
  const int left = left_of(box.column);
  const int top = top_of(row);
  const auto line = [&](int number, std::string_view attributes, const std::string& markup) {
    return fmt::format(R"(<text x="{}" y="{}" {}>{}</text>)", left + kPadding, top + 1 + number * kLineHeight,
                       attributes, markup);
  };
  const std::string how =
      mode == std::string::npos ? "" : box.action.substr(mode + 2, box.action.size() - mode - 3) + ", ";
  std::string action = box.action;
  std::erase(action, '`');
  return fmt::format(
      R"(<g class="event" data-step="{}" tabindex="0"><title>{}</title>)"
      R"(<rect x="{}" y="{}" width="{}" height="{}" rx="5" {}/>{}{}{}</g>)"
      "\n",
      row, xml_text(action + "\n" + box.place + ": " + box.code), left, top, kBoxWidth, kBoxHeight,
      box.is_site ? R"(fill="#fdecea" stroke="#c62828" stroke-width="2")" : R"(fill="#fff" stroke="#757575")",
      line(1, R"(font-weight="bold")", prose(box.action.substr(0, mode), kBoxCharacters)),
      line(2, R"(fill="#555")", clipped(how + box.place, kBoxCharacters)),
      line(3, R"(font-family="monospace" font-size="12")", clipped(box.code, kBoxCharacters)));
}

// Edges of different kinds meet a box at different heights.
std::string edge(const Picture& picture, const Link& link) {
  const Picture::Style style = style_of(link.kind);
  const size_t from = picture.boxes[link.from].column;
  const size_t to = picture.boxes[link.to].column;
  const int height =
      link.kind == Link::Kind::Race ? kBoxHeight - 10 : (link.kind == Link::Kind::ReadsFrom ? 10 : kBoxHeight / 2);
  const int direction = from < to ? 1 : -1;
  const int x1 = left_of(from) + (from < to ? kBoxWidth : 0);
  const int x2 = left_of(to) + (from < to ? 0 : kBoxWidth);
  const int y1 = top_of(link.from) + height;
  const int y2 = top_of(link.to) + height;
  const int bend = x2 - direction * kGutter / 2;
  // Along its own row, which is empty, then down the gutter beside the target.
  std::string text =
      fmt::format(R"(<path d="M{} {}H{}C{} {} {} {} {} {}" fill="none" stroke="{}" stroke-width="2"{}/>)", x1, y1,
                  x2 - direction * kGutter, bend, y1, bend, y2, x2, y2, style.colour,
                  style.is_dashed ? R"( stroke-dasharray="6 4")" : "");
  if (style.is_directed) {
    text += fmt::format(R"(<path d="M{} {}l{} -5v10z" fill="{}"/>)", x2, y2, -direction * 10, style.colour);
  }
  return text + fmt::format(R"(<text x="{}" y="{}" text-anchor="middle" fill="{}" stroke="#fff" stroke-width="4" )"
                            R"(paint-order="stroke">{}</text>)"
                            "\n",
                            bend, (y1 + y2) / 2 + 4, style.colour, style.label);
}

}  // namespace

std::string draw_svg(const Picture& picture) {
  const int bottom = top_of(picture.boxes.size());
  const int width = left_of(std::max<size_t>(picture.columns.size(), 2) - 1) + kBoxWidth + kPadding + kMargin;
  std::string text = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" )"
      R"(font-size="13"><rect width="{0}" height="{1}" fill="#fff"/>)"
      R"(<text x="{2}" y="26" font-size="16" font-weight="bold">{3}</text>)"
      "\n",
      width, bottom + kMargin, kMargin, prose(picture.title, 2 * kBoxCharacters));
  text += groups(picture, bottom);
  for (size_t row = 0; row < picture.boxes.size(); ++row) text += event(picture.boxes[row], row);
  for (const Link& link : picture.links) text += edge(picture, link);
  return text + "</svg>\n";
}

}  // namespace gpubmc::report
