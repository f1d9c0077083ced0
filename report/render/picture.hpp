// A finding's trace as a picture: a column for each thread, grouped by block, and a row for each event.
#pragma once

#include "report/render/excerpt.hpp"

namespace gpubmc::report {

// What both drawings show, in plain text.
struct Picture {
  struct Column {
    std::string group;  // "block 1"; may be empty
    std::string title;  // "thread 0"
  };
  struct Box {
    size_t column = 0;
    std::string action;
    std::string place;  // "file.cu:12"
    std::string code;
    bool is_site = false;
  };
  struct Style {
    std::string_view label;
    std::string_view colour;
    bool is_dashed = false;
    bool is_directed = true;
  };

  std::string title;
  std::vector<Column> columns;  // those of one group are neighbours
  std::vector<Box> boxes;       // one for each step of the trace
  std::vector<Link> links;
};

Picture picture_of(const Explanation& finding, SourceFiles& sources);
Picture::Style style_of(Link::Kind kind);

std::string draw_dot(const Picture& picture);
// An `svg` element. Each event is a `g` of class `event`, whose `data-step` is its position in the trace.
std::string draw_svg(const Picture& picture);

}  // namespace gpubmc::report
