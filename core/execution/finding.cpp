#include "core/execution/finding.hpp"

#include <algorithm>

#include "core/execution/execution.hpp"

namespace gpubmc {

FindingKey finding_key(const SourceMap& source, FindingKind kind, SiteId first, SiteId second) {
  const auto spell = [&](SiteId site) -> std::string {
    if (site == kNone<SiteId>) return "";
    const SiteId user = source.user_site(site);
    return source.where(site) + ":" + std::to_string(source[user == kNone<SiteId> ? site : user].column);
  };
  FindingKey key{kind, {spell(first), spell(second)}};
  std::ranges::sort(key.sites);
  return key;
}

FindingKey finding_key(const SourceMap& source, const Finding& finding) {
  const Execution& execution = *finding.execution;
  if (finding.events.empty()) return finding_key(source, finding.kind, execution.threads.at(finding.threads[0]).site);
  return finding_key(source, finding.kind, execution[finding.events[0]].site, execution[finding.events[1]].site);
}

}  // namespace gpubmc
