#include <numeric>

#include "timing/advice.hpp"

namespace tilepod::timing {

void Adviser::on_bandwidth(const Kernel& kernel) {
  const Launch& launch =
      **std::ranges::max_element(kernel.launches, {}, [](const Launch* one) { return one->busiest_link.time; });
  const LinkUse link = launch.busiest_link;
  if (link.bytes < (256 << 10) || launch.multiplies() || launch.remote_bytes == 0) return;
  // Neither waits for another kernel nor the launch's own start are the transfers' fault.
  const double time = recorded_.time_alone(kernel) - launch.start_time;
  if (link.time >= 0.6 * time) return;
  say("bandwidth", busiest_remote_site(launch),
      "by itself {} gets {:.1f} GB/s from its busiest link, {:.0f}% of the peak; keep more in flight, with larger "
      "tiles or more blocks, and to all peers at once",
      kernel.name(), link.bytes / time, 100 * link.time / time);
}

void Adviser::on_small_tiles(const Kernel& kernel) {
  constexpr double kSmallBytes = 8 << 10;
  constexpr int kMany = 32;
  const Launch& launch = kernel.slowest();
  std::map<std::uint32_t, std::pair<double, double>> transfers;  // count and bytes
  recorded_.for_each_op(launch, [&](const Op& op) {
    if (!op.is_transfer()) return;
    ++transfers[op.site].first;
    transfers[op.site].second += static_cast<double>(op.bytes());
  });
  TimeBySite shares;
  double all = 0;
  for (const auto& [site, sums] : transfers) {
    const bool are_many = sums.first >= kMany * static_cast<double>(launch.tracks.size());
    if (are_many && sums.second < kSmallBytes * sums.first) all += shares[site] = share_of_path(launch, site);
  }
  // Where a link or HBM is full, larger tiles would only wait for it.
  if (all < 0.3 || std::max(launch.busiest_link.time, launch.hbm_time) > 0.75 * launch.duration()) return;
  const std::uint32_t site = greatest(shares).first;
  say("small-tiles", site,
      "{:.0f} transfers of {:.0f} bytes on average take {:.0f}% of the critical path of {}, since each pays for its "
      "start; UB holds tiles of up to {} KiB",
      transfers[site].first, transfers[site].second / transfers[site].first, 100 * all, kernel.name(),
      recorded_.chip().buffer_bytes[0] >> 10);
}

void Adviser::on_alignment(const Kernel& kernel) {
  const chip::Speeds& speeds = recorded_.chip().speeds;
  const auto unit = static_cast<std::uint32_t>(speeds.alignment);
  const Launch& launch = kernel.slowest();
  TimeBySite wasted;
  std::map<std::uint32_t, Op> examples;
  chip::Chip forgiving = recorded_.chip();
  forgiving.speeds.misalignment_cost = 0;
  double requests = 0;
  double all_wasted = 0;
  recorded_.for_each_op(launch, [&](const Op& op) {
    if (!op.is_transfer()) return;
    const double least = requests_of(forgiving.speeds, op).count;
    const double waste = requests_of(speeds, op).count - least;
    requests += least;
    if (waste == 0) return;
    wasted[op.site] += waste;
    all_wasted += waste;
    examples.try_emplace(op.site, op);
  });
  if (all_wasted <= kLeastGain * requests) return;
  const double saved = 1 - recorded_.time_on(forgiving, kernel) / recorded_.time_alone(kernel);
  if (saved < kLeastGain) return;
  const std::uint32_t site = greatest(wasted).first;
  const Op& op = examples.at(site);
  say("misalignment", site,
      "rows of {} bytes, {} apart and from byte {}, do not fit lines of {} bytes, which adds {:.0f}% to the requests "
      "of {}; aligned rows would save {:.0f}% of its time",
      op.row_bytes, op.rows > 1 ? op.pitch : op.row_bytes, op.amount, unit, 100 * all_wasted / requests, kernel.name(),
      100 * saved);
}

void Adviser::on_ping_pong(const Kernel& kernel) {
  TimeBySite reloads;
  for (const Launch* launch : kernel.launches) {
    recorded_.for_each_op(*launch, [&](const Op& op) {
      if (op.kind == OpKind::Load && op.has(kReusesTile)) ++reloads[op.site];
    });
  }
  const auto [site, count] = greatest(reloads);
  if (count < 2) return;
  // With a second tile, a load need not wait for the store before it.
  const double saved =
      gain(kernel, [](const Op& op) { return op.kind != OpKind::WaitFlag || op.lane != kMte3 || op.detail != kMte2; });
  if (saved <= kLeastGain) return;
  say("ping-pong", site,
      "each load of {} waits until the store before it has emptied their one tile; with two tiles in turn, the kernel "
      "takes {:.0f}% less time",
      kernel.name(), 100 * saved);
}

void Adviser::on_serial_steps(const Kernel& kernel) {
  constexpr double kLeastRounds = 4;
  const Launch& launch = kernel.slowest();
  const CoreTrack& busiest = std::ranges::max_element(launch.tracks, {}, [](const auto& entry) {
                               return entry.second.working_time();
                             })->second;
  const bool has_ping_pong = !advice_.empty() && advice_.back().rule == "ping-pong";
  const double on_pipes = std::reduce(busiest.busy.begin() + kVector, busiest.busy.end());
  if (has_ping_pong || on_pipes > 1.15 * busiest.working_time()) return;

  // A round is a load into the one tile, and work on it. The barriers in a loop that signals have to stay.
  TimeBySite rounds;
  std::uint32_t load = 0;
  bool has_signalled = false;
  double rounds_after_signals = 0;
  busiest.ops.for_each(recorded_.catalogue().forms, [&](const Op& op) {
    has_signalled |= op.makes_post() && !op.has(kMayHoldFlags);
    if (op.kind == OpKind::Load && op.has(kRefillsTile) && load == 0) load = op.site;
    if ((op.kind != OpKind::Compute && op.kind != OpKind::Multiply) || load == 0) return;
    ++rounds[std::exchange(load, 0)];
    rounds_after_signals += std::exchange(has_signalled, false) ? 1 : 0;
  });
  const auto [site, count] = greatest(rounds);
  if (count + 1 < kLeastRounds || 2 * rounds_after_signals > count) return;
  // With two tiles no pipe waits for a later one. The first round still passes through them all.
  const double before = recorded_.time_alone(kernel);
  const double overlapped = recorded_.time_with(kernel, {[](const Op& op) {
                                                  constexpr std::array kStages = {0, 3, 3, 2, 1, 4, 4};
                                                  if (op.kind == OpKind::Barrier && op.lane == kAllPipes) return false;
                                                  return op.kind != OpKind::WaitFlag || op.detail == kScalar ||
                                                         kStages[op.lane] <= kStages[op.detail];
                                                }});
  const double after = overlapped + (before - overlapped) / (count + 1);
  if (after > 0.8 * before) return;
  say("double-buffer", site,
      "{} loads, computes and stores one after the other, {:.0f} times on its busiest core; with two of each tile in "
      "turn, and flags in place of barriers on all pipes, it could take {} instead of {}",
      kernel.name(), count + 1, report::time_text(after), report::time_text(before));
}

}  // namespace tilepod::timing
