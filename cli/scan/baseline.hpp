// An earlier scan, against which only what is new counts. Nothing here rests on line numbers or on the project's place.
#pragma once

#include "report/render/excerpt.hpp"
#include "report/scan_report.hpp"

namespace gpubmc::cli {

// A hash of its kind, and of the functions and the text of the lines that it is at.
std::string lasting_id(const report::Explanation& finding, report::SourceFiles& files);

class Baseline {
 public:
  // Throws InputError unless the file is the JSON of a scan.
  explicit Baseline(const std::string& file);

  void mark_known(report::ScanReport& scan) const;

 private:
  struct Row {
    std::string name;
    std::string path;
    std::string verdict;
    std::vector<std::string> conditions;
    std::vector<std::string> findings;  // their ids
  };

  static void compare(report::ScanRow& row, const std::vector<Row*>& earlier);

  std::vector<Row> rows_;
};

}  // namespace gpubmc::cli
