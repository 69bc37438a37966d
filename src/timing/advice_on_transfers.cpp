#include "timing/advice.hpp"

namespace tilepod::timing {

void Adviser::on_bandwidth(const Kernel& kernel) {
  const Launch& launch =
      **std::ranges::max_element(kernel.launches, {}, [](const Launch* one) { return one->busiest_link().time; });
  const Launch::LinkUse link = launch.busiest_link();
  if (link.bytes < (256 << 10) ||
      std::ranges::any_of(launch.tracks, [](const auto& entry) { return entry.second.multiplies; }))
    return;
  // Neither waits for another kernel nor the launch's own start are the transfers' fault.
  const double time = recorded_.time_alone(kernel) - start_time(recorded_.chip().speeds, launch.is_mixed);
  if (link.time >= 0.6 * time) return;
  TimeBySite bytes;
  for_each_op(launch, [&](const Op& op) {
    if (op.is_transfer() && recorded_.catalogue().is_remote(op, launch.device))
      bytes[op.site] += static_cast<double>(op.bytes());
  });
  say("bandwidth", greatest(bytes).first,
      "by itself {} gets {:.1f} GB/s from its busiest link, {:.0f}% of the peak; keep more in flight, with larger "
      "tiles or more blocks, and to all peers at once",
      kernel.name(), link.bytes / time, 100 * link.time / time);
}

void Adviser::on_small_tiles(const Kernel& kernel) {
  constexpr double kSmallBytes = 8 << 10;
  constexpr int kMany = 32;
  const Launch& launch = kernel.slowest();
  std::map<std::uint32_t, std::pair<double, double>> transfers;  // count and bytes
  for_each_op(launch, [&](const Op& op) {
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
  if (all < 0.3 || std::max(launch.busiest_link().time, launch.hbm_time) > 0.75 * launch.duration()) return;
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
  double bytes = 0;
  double all_wasted = 0;
  for_each_op(launch, [&](const Op& op) {
    if (!op.is_transfer()) return;
    bytes += static_cast<double>(op.bytes());
    const double waste = wasted_bytes(speeds, op);
    if (waste == 0) return;
    wasted[op.site] += waste;
    all_wasted += waste;
    examples.try_emplace(op.site, op);
  });
  if (all_wasted <= kLeastGain * bytes) return;
  chip::Chip forgiving = recorded_.chip();
  forgiving.speeds.misalignment_cost = 0;
  const double saved = 1 - recorded_.time_on(forgiving, kernel) / recorded_.time_alone(kernel);
  if (saved < kLeastGain) return;
  const std::uint32_t site = greatest(wasted).first;
  const Op& op = examples.at(site);
  say("misalignment", site,
      "rows of {} bytes, {} apart and from byte {}, straddle lines of {} bytes, which adds {:.0f}% to the traffic of "
      "{}; aligned rows would save {:.0f}% of its time",
      op.row_bytes, op.rows > 1 ? op.pitch : op.row_bytes, op.amount, unit, 100 * all_wasted / bytes, kernel.name(),
      100 * saved);
}

void Adviser::on_ping_pong(const Kernel& kernel) {
  TimeBySite reloads;
  for (const Launch* launch : kernel.launches) {
    for_each_op(*launch, [&](const Op& op) {
      if (op.kind == OpKind::Load && op.has(kReusesTile)) ++reloads[op.site];
    });
  }
  const auto [site, count] = greatest(reloads);
  if (count < 2) return;
  // With a second tile, a load need not wait for the store before it.
  const double saved =
      gain(kernel, [](Op& op) { return op.kind != OpKind::WaitFlag || op.lane != kMte3 || op.detail != kMte2; });
  if (saved <= kLeastGain) return;
  say("ping-pong", site,
      "each load of {} waits until the store before it has emptied their one tile; with two tiles in turn, the kernel "
      "takes {:.0f}% less time",
      kernel.name(), 100 * saved);
}

}  // namespace tilepod::timing
