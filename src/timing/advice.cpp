// Advice on the plan of an operator: its overlap, its balance and its algorithm.
#include "timing/advice.hpp"

namespace tilepod::timing {

using report::time_text;

std::vector<report::Advice> Adviser::advise(const std::set<std::uint32_t>& timed_first_launches) {
  for (const Fusion& fusion : recorded_.fusions()) on_overlap(fusion);
  for (const Kernel& kernel : recorded_.kernels()) {
    if (is_hidden(kernel)) continue;
    for (const auto rule :
         {&Adviser::on_root, &Adviser::on_separate_reduce, &Adviser::on_balance, &Adviser::on_idle_cores,
          &Adviser::on_bandwidth, &Adviser::on_small_tiles, &Adviser::on_alignment, &Adviser::on_ping_pong,
          &Adviser::on_serial_steps, &Adviser::on_signalling_blocks, &Adviser::on_blocking, &Adviser::on_cache_polling,
          &Adviser::on_signal_stride}) {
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

std::uint32_t Adviser::busiest_remote_site(const Launch& launch) const {
  TimeBySite bytes;
  recorded_.for_each_op(launch, [&](const Op& op) {
    if (op.is_transfer() && recorded_.catalogue().is_remote(op, launch.device))
      bytes[op.site] += static_cast<double>(op.bytes());
  });
  return greatest(bytes).first;
}

double Adviser::share_of_path(const Launch& launch, std::uint32_t site) {
  const auto found = launch.critical_path.find(site);
  return found != launch.critical_path.end() ? found->second / launch.duration() : 0;
}

double Adviser::gain(const Kernel& kernel, const Replay::Filter& keeps) const {
  return 1 - recorded_.time_with(kernel, {keeps}) / recorded_.time_alone(kernel);
}

bool Adviser::is_hidden(const Kernel& kernel) const {
  return std::ranges::any_of(recorded_.fusions(), [&](const Fusion& fusion) {
    return fusion.communication == &kernel && fusion.compute != &kernel &&
           fusion.times.total < (1 + kLeastGain) * fusion.times.compute + kernel.slowest().start_time;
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
  const double most = launch.working_time() - launch.start_time;
  const double mean = launch.balance() * most;
  if (mean > 0.75 * most || most - mean < 0.15 * launch.duration()) return;
  say("uneven-blocks", launch.site,
      "the busiest core of {} works for {} and the mean one for {}; share the work out by rows, in as many blocks as "
      "there are cores",
      kernel.name(), time_text(most), time_text(mean));
}

void Adviser::on_idle_cores(const Kernel& kernel) {
  constexpr double kLeastBytesForCore = 32 << 10;
  const Launch& launch = kernel.slowest();
  const chip::Chip& chip = recorded_.chip();
  const bool has_cubes = launch.tracks.begin()->second.is_cube();
  const std::int64_t cores = has_cubes ? chip.cube_cores : chip.vector_cores;
  const auto shares_chip = [&kernel](const Fusion& fusion) {
    return fusion.times.together > 0 && (fusion.compute == &kernel || fusion.communication == &kernel);
  };
  // More cores do not widen a link, and those of a fused pair have other work.
  if (2 * launch.blocks > cores || launch.balance() <= 0.75 || kernel.communicates() ||
      std::ranges::any_of(recorded_.fusions(), shares_chip))
    return;
  const double work = launch.working_time() - launch.start_time;
  std::pair best{launch.duration(), launch.blocks};
  const std::int64_t most =
      std::min<std::int64_t>(cores, static_cast<std::int64_t>(launch.moved_bytes / kLeastBytesForCore));
  for (std::int64_t blocks = 2 * launch.blocks; blocks <= most; ++blocks) {
    const double shared = std::max({work * static_cast<double>(launch.blocks) / static_cast<double>(blocks),
                                    launch.hbm_time, launch.moved_bytes / chip.speeds.l2_bandwidth});
    const double start = start_time(chip.speeds, has_cubes ? blocks : isa::divide_up(blocks, 2), launch.is_mixed);
    best = std::min(best, {launch.duration() - launch.working_time() + start + shared, blocks});
  }
  if (best.first > 0.7 * launch.duration()) return;
  say("uneven-blocks", launch.site,
      "{} keeps {} of the {} {} cores busy for {}, and the others idle; shared out over {} blocks, it could take {} "
      "instead of {}",
      kernel.name(), launch.blocks, cores, has_cubes ? "cube" : "vector", time_text(work), best.second,
      time_text(best.first), time_text(launch.duration()));
}

void Adviser::on_root(const Kernel& kernel) {
  double all_bytes = 0;
  for (const Launch* launch : kernel.launches) all_bytes += launch->remote_bytes;
  const Launch& root = **std::ranges::max_element(kernel.launches, {}, &Launch::remote_bytes);
  std::set<int> peers;
  for (const auto& [route, use] : root.routes) peers.insert(route->from == root.device ? route->to : route->from);
  if (peers.size() < 2 || root.remote_bytes < 0.8 * all_bytes || root.busiest_link.time < 0.1 * root.duration()) return;
  say("root-bottleneck", busiest_remote_site(root),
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
      recorded_.for_each_op(*sender, [&](const Op& op) {
        if (op.is_transfer() && !op.reads() && !op.has(kIsAtomic)) delivered.add(op);
      });
    }
  }
  double read_back = 0;
  double pulled = 0;
  TimeBySite added;
  recorded_.for_each_op(launch, [&](const Op& op) {
    const bool is_remote = op.kind == OpKind::Load && recorded_.catalogue().is_remote(op, launch.device);
    if (is_remote) pulled += static_cast<double>(op.bytes());
    if (op.kind == OpKind::Load && !is_remote && delivered.meets(op)) read_back += static_cast<double>(op.bytes());
    if (op.kind == OpKind::Compute && op.cost() == Cost::Addition)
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
  Footprint touched;
  recorded_.for_each_op(kernel.slowest(), [&touched](const Op& op) {
    if (op.is_transfer()) touched.add(op);
  });
  if (static_cast<double>(touched.bytes()) > recorded_.chip().speeds.l2_size) return;
  const double cold = recorded_.time_with(kernel, {.l2 = L2Contents::Simulated});
  const double warm = recorded_.time_with(kernel, {.l2 = L2Contents::Everything});
  if (warm > (1 - kLeastGain) * cold) return;
  say("timed-first-launch", kernel.slowest().first_site,
      "the first launch of {} is timed, and finds L2 cold: {} against {} for a later one, and a real first launch also "
      "loads its code; warm up first",
      kernel.name(), time_text(cold), time_text(warm));
}

}  // namespace tilepod::timing
