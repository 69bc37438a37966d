#include "check/findings.hpp"

#include <algorithm>

#include "events/mix.hpp"

namespace tilepod::check {

void Findings::add(Verdict verdict, const Action& one, const Action* other, const std::function<Wording()>& word) {
  if (is_muted()) return;
  const Action* first = &one;
  const Action* second = other != nullptr ? other : &one;
  if (second->sort_key() < first->sort_key()) std::swap(first, second);
  const std::array place{first->who->rank, first->who->block, second->who->rank, second->who->block};
  const PollingLoad& load = verdict.unless_polling_load;
  const auto [found, is_new] =
      entries_.try_emplace({verdict.kind, !verdict.is_error, first->call.site, second->call.site,
                            events::key_of(verdict.unless_poll_at | load.site, load.offset, verdict.needs_loop)});
  Entry& entry = found->second;
  if (is_new || place < entry.place) {
    entry.verdict = verdict;
    entry.place = place;
    entry.wording = word();
  }
  for (const Action* action : {first, second}) {
    entry.ranks.insert(action->who->rank);
    if (action->who->block >= 0) entry.blocks.insert(action->who->block);
  }
}

report::Finding Findings::finished(const Entry& entry) const {
  report::Finding finding{
      entry.verdict.kind, entry.verdict.is_error, entry.wording.message, entry.wording.hint, {}, entry.ranks,
      entry.blocks};
  finding.remedy = entry.wording.remedy;
  for (const auto& [action, detail] : entry.wording.sides) {
    const Identity& who = *action->who;
    const char* pipe = who.is_dma ? "DMA" : who.is_core() ? name_of(action->stamp.lane) : "";
    report::Site& site = finding.sites.emplace_back(report::Site{locate_(action->call.site), who.rank, who.block,
                                                                 who.name, pipe, action->call.name.data(), detail});
    for (const events::LaunchSite& from :
         who.launch_sites ? std::span(*who.launch_sites) : std::span<const events::LaunchSite>())
      from.is_in_script ? site.launched_from.push_back(locate_(from.site)) : site.source.add_caller(locate_(from.site));
    site.source.leave_library();
    finding.ranks.insert(who.rank);
  }
  return finding;
}

std::vector<report::Finding> Findings::all() const {
  std::set<report::SourceLine> poll_lines;
  for (const std::uint64_t site : poll_sites_) poll_lines.insert(locate_(site));
  std::vector<report::Finding> findings;
  for (const auto& [key, entry] : entries_) {
    const std::uint64_t load = entry.verdict.unless_poll_at;
    const PollingLoad& polled = entry.verdict.unless_polling_load;
    if (polling_loads_.contains(polled) && (!entry.verdict.needs_loop || looping_sites_.contains(polled.site)))
      continue;
    if (load == 0 || !poll_lines.contains(locate_(load))) findings.push_back(finished(entry));
  }
  for (const Entry& entry : singles_) findings.push_back(finished(entry));

  // A read that races with the first write finds nothing written in some schedules. The race is the cause.
  std::set<report::SourceLine> racing;
  for (const report::Finding& finding : findings) {
    const bool is_unordered = finding.kind == Fault::Race || finding.kind == Fault::SignalResidue;
    for (const report::Site& site : finding.sites) {
      if (is_unordered && finding.is_error) racing.insert(site.source);
    }
  }
  std::erase_if(findings, [&racing](const report::Finding& finding) {
    if (finding.kind != Fault::Uninitialized) return false;
    const auto races = [&racing](const report::Site& site) { return racing.contains(site.source); };
    const bool is_download = finding.sites.front().block < 0;
    return races(is_download ? finding.sites.front() : finding.sites.back());
  });
  return findings;
}

std::vector<report::Finding> Findings::take_all() {
  std::vector<report::Finding> findings = all();
  entries_.clear();
  singles_.clear();
  return findings;
}

}  // namespace tilepod::check
