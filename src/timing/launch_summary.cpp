#include "timing/launch_summary.hpp"

#include <fmt/core.h>

namespace tilepod::timing {
namespace {

/// A repeat counts as that many operations on floats.
constexpr double kOperationsInRepeat = double{isa::kRepeatBytes} / sizeof(float);

double count_of_cores(const Launch& launch, bool cubes) {
  return static_cast<double>(
      std::ranges::count(launch.tracks, cubes, [](const auto& entry) { return entry.second.is_cube(); }));
}

void add_busy_shares(report::KernelRun& run, const Launch& launch) {
  for (const bool cubes : {true, false}) {
    std::array<double, kLanes> sums{};
    for (const auto& [core, track] : launch.tracks) {
      if (track.is_cube() == cubes) std::ranges::transform(sums, track.busy, sums.begin(), std::plus());
    }
    const char* prefix = !launch.is_mixed ? "" : cubes ? "cube " : "vector ";
    for (int lane = 0; lane < kLanes; ++lane) {
      if (sums[lane] == 0) continue;
      run.busy.emplace_back(prefix + std::string(report::kLaneNames[lane]),
                            sums[lane] / count_of_cores(launch, cubes) / run.time);
    }
  }
}

/// Returns the lane that sets the bound, or kLanes if HBM or a link does.
int add_lower_bound(report::KernelRun& run, const Launch& launch) {
  std::array<double, kLanes + 2> times{};
  for (const auto& [core, track] : launch.tracks)
    std::ranges::transform(track.least_busy, times, times.begin(), std::ranges::max);
  times[kLanes] = launch.hbm_time;
  times[kLanes + 1] = launch.busiest_link.time;
  const auto longest = static_cast<int>(std::ranges::max_element(times) - times.begin());
  run.bounded_by = times[longest] < launch.start_time ? "the launch"
                   : longest < kLanes                 ? std::string("pipe ") + report::kLaneNames[longest]
                   : longest == kLanes                ? "HBM"
                                                      : "a link";
  run.lower_bound = std::min(launch.start_time + times[longest], run.time);
  return std::min<int>(longest, kLanes);
}

const char* kind_of(const Launch& launch, int bounding_lane) {
  if (launch.multiplies()) return launch.remote_bytes > 0 ? "fused" : "cube";
  double active = 0;
  for (const auto& [core, track] : launch.tracks) active += track.active;
  if (launch.remote_bytes > 0 || launch.word_time > active / 2) return "communication";
  return bounding_lane != kScalar ? "vector" : launch.signals_peers ? "communication" : "scalar";
}

std::string name_of(const Link& link, const Catalogue& catalogue) {
  const auto end = [&](const char* word, int device) {
    return device == Link::kAll ? "" : fmt::format(" {} rank {}", word, catalogue.ranks.at(device));
  };
  return catalogue.system.tiers[link.tier].name + end("from", link.from) + end("to", link.to);
}

double peak_operations(const Launch& launch, const chip::Chip& chip, const Forms& forms) {
  const chip::Speeds& speeds = chip.speeds;
  double rate = 0;
  for (const auto& [core, track] : launch.tracks) {
    if (!track.multiplies || rate > 0) continue;
    track.ops.for_each(forms, [&](const Op& op) {
      if (op.kind == OpKind::Multiply) rate = std::max(rate, cube_rate(speeds, op.detail));
    });
  }
  const double in_cycle = launch.multiplies() ? 2 * (rate > 0 ? rate : speeds.cube_rate_half) * chip.cube_cores
                                              : kOperationsInRepeat / speeds.vector_operand * chip.vector_cores;
  return in_cycle * speeds.clock / 1000;
}

}  // namespace

report::KernelRun summary_of(const Launch& launch, const Catalogue& catalogue) {
  report::KernelRun run{launch.name,  launch.rank,       launch.stream,     launch.blocks,
                        launch.start, launch.duration(), launch.start_time, launch.working_time()};
  run.is_automatic = launch.is_automatic;
  add_busy_shares(run, launch);
  run.kind = kind_of(launch, add_lower_bound(run, launch));
  run.buffer_bytes = launch.buffer_bytes;
  run.balance = launch.balance();
  for (const auto& [core, track] : launch.tracks)
    run.waiting += track.waited / static_cast<double>(launch.tracks.size());
  run.operations = launch.multiplies() ? 2 * launch.multiply_adds : kOperationsInRepeat * launch.vector_repeats;
  run.moved_bytes = launch.moved_bytes;
  run.remote_bytes = launch.remote_bytes;
  if (launch.busiest_link.link != nullptr) run.link = name_of(*launch.busiest_link.link, catalogue);
  run.link_bandwidth = launch.busiest_link.bytes / run.time;
  run.link_share = launch.busiest_link.time / run.time;
  run.critical_path.assign(launch.critical_path.begin(), launch.critical_path.end());
  return run;
}

report::KernelDetails details_of(const Launch& launch, const chip::Chip& chip, const Names& names) {
  const Catalogue& catalogue = names.catalogue();
  report::KernelDetails details;
  details.peak_operations = peak_operations(launch, chip, catalogue.forms);
  for (std::uint32_t site = 1; site < names.sites().size(); ++site) {
    report::LineCost cost = site < launch.lines.size() ? launch.lines[site] : report::LineCost{};
    const auto critical = launch.critical_path.find(site);
    if (cost.busy + cost.stalled == 0 && critical == launch.critical_path.end()) continue;
    const double cores = std::max(count_of_cores(launch, cost.is_on_cube), 1.0);
    cost.busy /= cores;
    cost.stalled /= cores;
    details.lines.push_back({site, cost, critical != launch.critical_path.end() ? critical->second : 0});
  }
  std::map<std::pair<std::uint32_t, bool>, std::array<double, 2>> moved;
  for (const auto& [core, track] : launch.tracks) {
    track.ops.for_each(catalogue.forms, [&](const Op& op) {
      if (!op.is_transfer() || !launch.is_whole) return;
      moved[{names.site_of_buffer(op.buffer), catalogue.is_remote(op, launch.device)}][op.reads() ? 0 : 1] +=
          static_cast<double>(op.bytes());
    });
  }
  for (const auto& [key, bytes] : moved) details.allocations.push_back({key.first, key.second, bytes[0], bytes[1]});
  return details;
}

std::vector<report::Traffic> traffic_of(const RouteUses& routes, double duration, const Catalogue& catalogue) {
  std::unordered_map<const Link*, double> times;
  for (const auto& [route, use] : routes) {
    for (const Link* link : route->links) times[link] += use.time_on(*link);
  }
  std::vector<report::Traffic> traffic;
  traffic.reserve(routes.size());
  for (const auto& [route, use] : routes) {
    double busiest = 0;
    for (const Link* link : route->links) busiest = std::max(busiest, times[link]);
    traffic.push_back({catalogue.ranks.at(route->from), catalogue.ranks.at(route->to),
                       catalogue.system.tiers[route->tier].name, use.bytes(), std::min(busiest / duration, 1.0)});
  }
  return traffic;
}

}  // namespace tilepod::timing
