// Advice on the plan of an operator: its overlap, its balance and its algorithm.
#include "timing/advice.hpp"

namespace tilepod::timing {

using report::time_text;

std::vector<report::Advice> Adviser::advise(const std::set<std::uint32_t>& timed_first_launches) {
  for (const Fusion& fusion : recorded_.fusions()) on_overlap(fusion);
  for (const Kernel& kernel : recorded_.kernels()) {
    if (is_hidden(kernel)) continue;
    for (const auto rule :
         {&Adviser::on_root, &Adviser::on_separate_reduce, &Adviser::on_balance, &Adviser::on_bandwidth,
          &Adviser::on_small_tiles, &Adviser::on_alignment, &Adviser::on_ping_pong, &Adviser::on_signalling_blocks,
          &Adviser::on_blocking, &Adviser::on_cache_polling, &Adviser::on_signal_stride}) {
      (this->*rule)(kernel);
    }
    if (timed_first_launches.contains(kernel.slowest().first_site)) on_first_launch(kernel);
  }
  return std::move(advice_);
}

std::pair<std::uint32_t, double> Adviser::greatest(const TimeBySite& times) const {
  std::pair<std::uint32_t, double> best{};
  for (const auto& [site, time] : times) {
    if (time > best.second || (time == best.second && sites_[site].source < sites_[best.first].source))
      best = {site, time};
  }
  return best;
}

double Adviser::share_of_path(const Launch& launch, std::uint32_t site) {
  const auto found = launch.critical_path.find(site);
  return found != launch.critical_path.end() ? found->second / launch.duration() : 0;
}

double Adviser::gain(const Kernel& kernel, const Replay::Edit& edit) const {
  return 1 - recorded_.time_alone(kernel, edit) / recorded_.time_alone(kernel);
}

bool Adviser::is_hidden(const Kernel& kernel) const {
  return std::ranges::any_of(recorded_.fusions(), [&](const Fusion& fusion) {
    return fusion.communication == &kernel && fusion.compute != &kernel &&
           fusion.times.total < (1 + kLeastGain) * fusion.times.compute + start_time(recorded_.chip().speeds, true);
  });
}

void Adviser::on_overlap(const Fusion& fusion) {
  const report::Overlap& times = fusion.times;
  const double best = std::max(times.compute, times.communication);
  if (times.efficiency() >= 0.8 || times.total - best < kLeastGain * times.total) return;
  const std::uint32_t site = fusion.communication->slowest().site;
  if (fusion.shares_stream) {
    return say(
        "one-stream", site,
        "{} and {} share a stream, so they take {} one after the other; on two streams, with each finished block "
        "handed over by a signal, they could take {}",
        times.compute_kernel, times.communication_kernel, time_text(times.total), time_text(best));
  }
  say("overlap", site, "only {:.0f}% of the shorter part is hidden: compute {}, communication {}, together {}; {}",
      100 * times.efficiency(), time_text(times.compute), time_text(times.communication), time_text(times.total),
      times.communication > times.compute
          ? "communication is the longer, so start it sooner with smaller blocks, and move fewer bytes"
          : "hand each block over as soon as it is done, and keep the last ones small");
}

void Adviser::on_balance(const Kernel& kernel) {
  const Launch& launch = kernel.slowest();
  const Launch::Balance balance = launch.balance();
  if (balance.mean > 0.75 * balance.most || balance.most - balance.mean < 0.15 * launch.duration()) return;
  say("uneven-blocks", launch.site,
      "the busiest core of {} works for {} and the mean one for {}; share the work out by rows, in as many blocks as "
      "there are cores",
      kernel.name(), time_text(balance.most), time_text(balance.mean));
}

void Adviser::on_root(const Kernel& kernel) {
  double all_bytes = 0;
  for (const Launch* launch : kernel.launches) all_bytes += launch->remote_bytes;
  const Launch& root = **std::ranges::max_element(kernel.launches, {}, &Launch::remote_bytes);
  std::set<int> peers;
  for (const auto& [link, use] : root.links) {
    if (use.is_own) peers.insert(link.first);
  }
  if (peers.size() < 2 || root.remote_bytes < 0.8 * all_bytes || root.busiest_link().time < 0.1 * root.duration())
    return;
  TimeBySite bytes;
  for_each_op(root, [&](const Op& op) {
    if (op.is_transfer() && recorded_.catalogue().is_remote(op, root.device))
      bytes[op.site] += static_cast<double>(op.bytes());
  });
  say("root-bottleneck", greatest(bytes).first,
      "rank {} moves {:.0f}% of all bytes between {} ranks, {:.1f} MB, while the other ranks' links rest; let each "
      "rank own a slice, as in a reduce-scatter and an all-gather",
      root.rank, 100 * root.remote_bytes / all_bytes, peers.size() + 1, root.remote_bytes / 1e6);
}

void Adviser::on_separate_reduce(const Kernel& kernel) {
  constexpr double kRepeatBytes = 256;
  const Launch& launch = kernel.slowest();
  Footprint delivered;
  for (const Kernel& any : recorded_.kernels()) {
    for (const Launch* sender : any.launches) {
      if (sender->device == launch.device || sender->remote_bytes == 0 || sender->start > launch.end.at) continue;
      for_each_op(*sender, [&](const Op& op) {
        if (op.is_transfer() && !op.reads() && !op.has(kIsAtomic)) delivered.add(op);
      });
    }
  }
  double read_back = 0;
  double pulled = 0;
  TimeBySite added;
  for_each_op(launch, [&](const Op& op) {
    const bool is_remote = op.kind == OpKind::Load && recorded_.catalogue().is_remote(op, launch.device);
    if (is_remote) pulled += static_cast<double>(op.bytes());
    if (op.kind == OpKind::Load && !is_remote && delivered.meets(op)) read_back += static_cast<double>(op.bytes());
    if (op.kind == OpKind::Compute && op.detail == kAddition)
      added[op.site] += static_cast<double>(op.amount) * kRepeatBytes;
  });
  const auto [site, bytes] = greatest(added);
  if (read_back < (64 << 10) || pulled > 0 || bytes < read_back / 2) return;
  say("separate-reduce", site,
      "{} loads {:.1f} MB that peers have put into its window, only to add them up; TPUT<AtomicAdd> into one sum saves "
      "that pass and the barrier before it, if a sum that rounds at each add is exact enough",
      kernel.name(), read_back / 1e6);
}

void Adviser::on_first_launch(const Kernel& kernel) {
  const double cold = recorded_.time_alone(kernel);
  const double warm = recorded_.time_warm(kernel);
  if (warm > (1 - kLeastGain) * cold) return;
  say("timed-first-launch", kernel.slowest().first_site,
      "the first launch of {} is timed, and finds L2 cold: {} against {} for a later one, and a real first launch also "
      "loads its code; warm up first",
      kernel.name(), time_text(cold), time_text(warm));
}

}  // namespace tilepod::timing
