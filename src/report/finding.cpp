#include "report/finding.hpp"

#include <algorithm>
#include <map>

namespace tilepod::report {
namespace {

using Key = std::pair<events::Fault, std::set<SourceLine>>;

Key key_of(const Finding& finding) {
  Key key{finding.kind, {}};
  for (const Site& site : finding.sites) {
    key.second.insert(site.source);
    key.second.insert(site.source.inside.begin(), site.source.inside.end());
  }
  if (finding.sites.empty()) key.second.insert({finding.message});
  return key;
}

}  // namespace

bool SourceLine::is_in_header() const {
  static constexpr std::array kEndings = {".h", ".hh", ".hpp", ".hxx", ".inc", ".inl"};
  return std::ranges::any_of(kEndings, [this](const char* ending) { return file.ends_with(ending); });
}

void SourceLine::add_caller(const SourceLine& caller) {
  const auto add = [this](const SourceLine& one) {
    const bool is_new = one != *this && std::ranges::find(callers, one) == callers.end();
    const bool goes_on = outermost().is_in_header() || outermost().is_in_library;
    if (one.line > 0 && is_new && goes_on) callers.push_back({one.file, one.line, {}, one.is_in_library});
  };
  add(caller);
  std::ranges::for_each(caller.callers, add);
}

void SourceLine::leave_library() {
  const auto call = std::ranges::find(callers, false, &SourceLine::is_in_library);
  if (is_in_library && call != callers.end())
    *this = {call->file, call->line, {call + 1, callers.end()}, false, {{file, line}}};
}

std::string SourceLine::text_of_callers() const {
  std::string text;
  for (const SourceLine& own : inside) text += "    inside " + own.text() + "\n";
  for (const SourceLine& caller : callers) text += "    called from " + caller.text() + "\n";
  return text;
}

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
