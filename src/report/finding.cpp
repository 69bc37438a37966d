#include "report/finding.hpp"

#include <algorithm>
#include <map>

namespace tilepod::report {
namespace {

using Key = std::pair<events::Fault, std::set<SourceLine>>;

Key key_of(const Finding& finding) {
  Key key{finding.kind, {}};
  for (const Site& site : finding.sites) key.second.insert(site.source);
  if (finding.sites.empty()) key.second.insert({finding.message});
  return key;
}

}  // namespace

std::vector<Finding> merged(std::vector<Finding> findings) {
  std::map<Key, Finding> by_key;
  for (Finding& finding : findings) {
    const auto [entry, is_new] = by_key.try_emplace(key_of(finding), finding);
    if (is_new) continue;
    Finding& kept = entry->second;
    if (finding.is_error && !kept.is_error) std::swap(kept, finding);
    kept.ranks.merge(finding.ranks);
    kept.blocks.merge(finding.blocks);
    kept.seeds.merge(finding.seeds);
  }
  std::vector<Finding> result;
  result.reserve(by_key.size());
  for (auto& [key, finding] : by_key) result.push_back(std::move(finding));
  std::stable_partition(result.begin(), result.end(), [](const Finding& finding) { return finding.is_error; });
  return result;
}

}  // namespace tilepod::report
