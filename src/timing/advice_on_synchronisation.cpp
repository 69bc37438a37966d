#include "timing/advice.hpp"

namespace tilepod::timing {

void Adviser::on_signalling_blocks(const Kernel& kernel) {
  const Launch& launch = kernel.slowest();
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>, std::set<const Track*>>
      senders;  // by site and word
  TimeBySite signals;
  for (const auto& [core, track] : launch.tracks) {
    track.ops.for_each(recorded_.catalogue().forms, [&, sender = &track](const Op& op) {
      if (op.kind != OpKind::Write || !recorded_.catalogue().is_remote(op, launch.device)) return;
      senders[{op.site, op.buffer, op.amount}].insert(sender);
      ++signals[op.site];
    });
  }
  TimeBySite shares;
  for (const auto& [word, tracks] : senders) {
    if (tracks.size() >= 8 && tracks.size() == launch.tracks.size())
      shares[std::get<0>(word)] = share_of_path(launch, std::get<0>(word));
  }
  const auto [site, share] = greatest(shares);
  if (share < 0.2) return;
  say("every-block-signals", site,
      "all {} blocks of {} signal the same words on other ranks, {:.0f} times in all, for {:.0f}% of the critical "
      "path; gather the blocks on a local counter, and let block 0 alone signal across ranks",
      launch.tracks.size(), kernel.name(), signals[site], 100 * share);
}

void Adviser::on_blocking(const Kernel& kernel) {
  for (const Launch* launch : kernel.launches) {
    const auto [site, time] = greatest(launch->blocked_while_ready);
    if (time == 0) continue;
    const auto waits_there = [this, site = site](const auto& track) {
      return std::ranges::any_of(track.second.ops.entries, [&](const OpList::Entry& entry) {
        return recorded_.catalogue().forms[entry.form].site == site;
      });
    };
    const double per_core =
        time / std::max(static_cast<double>(std::ranges::count_if(launch->tracks, waits_there)), 1.0);
    if (per_core < 0.2 * launch->duration()) continue;
    return say(
        "blocking-wait", site,
        "a core of {} blocks here for {} during which the signal of its later work is already there; poll all its "
        "signals with TTEST, and take whichever work is ready",
        kernel.name(), report::time_text(per_core));
  }
}

void Adviser::on_cache_polling(const Kernel& kernel) {
  const Launch& launch = kernel.slowest();
  TimeBySite polls;
  for (const auto& [core, track] : launch.tracks) {
    std::uint32_t clean = 0;
    track.ops.for_each(recorded_.catalogue().forms, [&](const Op& op) {
      const bool reads_flag = op.kind == OpKind::Read && op.post != 0 && op.has(kIsPlainLoad);
      if (reads_flag && clean != 0) ++polls[clean];
      if (op.kind > OpKind::Scalar) clean = op.kind == OpKind::CleanCache ? op.site : 0;
    });
  }
  const auto [site, count] = greatest(polls);
  if (count == 0) return;
  const double saved =
      gain(kernel, [site = site](const Op& op) { return op.kind != OpKind::CleanCache || op.site != site; });
  if (saved <= kLeastGain) return;
  say("dcci-polling", site,
      "{} polls memory by hand, and cleans the whole cache {:.0f} times for it; TWAIT and TTEST clean only the "
      "signal's line, which saves {:.0f}% of its time",
      kernel.name(), count, 100 * saved);
}

void Adviser::on_signal_stride(const Kernel& kernel) {
  const Launch& launch = kernel.slowest();
  const auto [site, time] = greatest(launch.falsely_shared);
  const double per_core = time / static_cast<double>(launch.tracks.size());
  if (per_core < 0.15 * launch.duration()) return;
  say("signal-stride", site,
      "a core of {} spends {} in line behind writes to other words of the same {}-byte line of L2; put the words of "
      "different cores that far apart",
      kernel.name(), report::time_text(per_core), recorded_.chip().speeds.l2_line);
}

}  // namespace tilepod::timing
