#include "cli/scan/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/scan/kernel_texts.hpp"
#include "frontend/cache/trace.hpp"
#include "frontend/outline.hpp"
#include "frontend/units.hpp"
#include "report/render/json.hpp"

namespace gpubmc::cli {
namespace {

using report::ScanVerdict;

constexpr size_t kIdDigits = 16;
constexpr uint64_t kLargestBaselineMebibytes = 1024;

// As JSON holds it, which has no bytes that are not UTF-8.
std::string as_written(const std::string& text) { return report::Json::parse(report::text_of(text)); }

bool ends_in(const std::string& path, const std::string& ending) { return ("/" + path).ends_with("/" + ending); }

}  // namespace

std::string lasting_id(const report::Explanation& finding, report::SourceFiles& files) {
  std::set<std::string> sites;
  for (const report::Step& site : finding.sites) {
    if (site.stack.empty()) continue;
    const report::Location& at = site.stack[0];
    const std::vector<std::string>& lines = files.lines(at.file);
    const std::string line = at.line >= 1 && at.line <= lines.size() ? lines[at.line - 1] : std::to_string(at.line);
    sites.insert(fmt::format("{}: {}", bare_name(at.function), fmt::join(frontend::tokens_of(line), " ")));
  }
  std::vector<std::string_view> fields{name(finding.kind)};
  fields.insert(fields.end(), sites.begin(), sites.end());
  return frontend::hash_of(fields).substr(0, kIdDigits);
}

Baseline::Baseline(const std::string& file) {
  const std::string text = frontend::read_file(file, kLargestBaselineMebibytes);
  try {
    const report::Json json = report::Json::parse(text);
    if (json.at("schema") != 1) throw InputError("--baseline: " + file + " has another schema than 1");
    for (const report::Json& kernel : json.at("kernels").get_ref<const report::Json::array_t&>()) {
      Row& row = rows_.emplace_back(Row{bare_name(kernel.at("name").get<std::string>()), kernel.at("path"),
                                        kernel.at("verdict"), kernel.at("conditions")});
      if (row.verdict != name(ScanVerdict::Violation)) continue;
      for (const report::Json& finding : kernel.at("findings")) row.findings.push_back(finding.at("id"));
    }
  } catch (const report::Json::exception& error) {
    throw InputError(
        fmt::format("--baseline: {} is not what gpubmc scan --format json writes: {}", file, error.what()));
  }
}

// Kernels of one name may be several. Each earlier finding, and each undecided row, excuses only one.
void Baseline::compare(report::ScanRow& row, const std::vector<Row*>& earlier) {
  if (row.verdict == ScanVerdict::Violation) {
    for (report::ScanFinding& finding : row.findings) {
      finding.is_new = std::ranges::none_of(earlier, [&](Row* old) {
        const auto found = std::ranges::find(old->findings, finding.id);
        if (found == old->findings.end()) return false;
        old->findings.erase(found);
        return true;
      });
    }
    row.is_new = row.findings.empty() || std::ranges::any_of(row.findings, &report::ScanFinding::is_new);
    return;
  }
  const auto same = std::ranges::find_if(earlier, [&](const Row* old) {
    if (row.is_undecided())
      return old->verdict == name(ScanVerdict::Inconclusive) || old->verdict == name(ScanVerdict::Error);
    return old->verdict == name(row.verdict) && old->conditions == row.conditions;
  });
  row.is_new = same == earlier.end();
  if (!row.is_new) (*same)->verdict.clear();
  for (report::ScanFinding& finding : row.findings) finding.is_new = row.is_new;
}

void Baseline::mark_known(report::ScanReport& scan) const {
  std::vector<Row> unused = rows_;
  std::multimap<std::string, Row*> by_name;
  for (Row& old : unused) by_name.emplace(old.name, &old);
  std::set<std::string> present;
  for (const report::ScanRow& row : scan.rows) present.insert(as_written(row.path));
  for (report::ScanRow& row : scan.rows) {
    const std::string path = as_written(row.path);
    std::vector<Row*> exact;
    std::vector<Row*> rerooted;  // by a scan of other paths, outside any checkout
    for (auto [one, end] = by_name.equal_range(bare_name(as_written(row.kernel.name))); one != end; ++one) {
      const std::string& old = one->second->path;
      if (old == path) exact.push_back(one->second);
      if (!present.contains(old) && (ends_in(old, path) || ends_in(path, old))) rerooted.push_back(one->second);
    }
    compare(row, exact.empty() ? rerooted : exact);
  }
  scan.has_baseline = true;
}

}  // namespace gpubmc::cli
