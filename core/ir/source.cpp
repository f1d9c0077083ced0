#include "core/ir/source.hpp"

namespace gpubmc {

SiteId SourceMap::user_site(SiteId site) const {
  while (site != kNone<SiteId> && !(*this)[site].is_user) site = (*this)[site].inlined_at;
  return site;
}

std::string SourceMap::where(SiteId site) const {
  if (site == kNone<SiteId>) return "<unknown>";
  const SiteId user = user_site(site);
  const Site& shown = (*this)[user == kNone<SiteId> ? site : user];
  return shown.file + ":" + std::to_string(shown.line);
}

}  // namespace gpubmc
