#include "timing/profiler.hpp"

#include <fmt/core.h>

#include "timing/advice.hpp"
#include "timing/savings.hpp"

namespace tilepod::timing {
namespace {

constexpr std::size_t kMostSpansInTrace = 1'000'000;
constexpr std::size_t kMostLaunches = 250'000;

bool is_cube(const CoreTrack& track) { return track.core.kind == events::ActorKind::Cube; }

report::CoreTimeline timeline_of(const CoreTrack& track) {
  return {track.launch->rank, is_cube(track), static_cast<int>(track.core.index), track.spans};
}

void add_busy_shares(report::KernelRun& run, const Launch& launch) {
  for (const bool cubes : {true, false}) {
    std::array<double, kLanes> sums{};
    int cores = 0;
    for (const auto& [core, track] : launch.tracks) {
      if (is_cube(track) != cubes) continue;
      ++cores;
      std::ranges::transform(sums, track.busy, sums.begin(), std::plus());
    }
    const char* prefix = !launch.is_mixed ? "" : cubes ? "cube " : "vector ";
    for (int lane = 0; lane < kLanes; ++lane) {
      if (sums[lane] > 0)
        run.busy.emplace_back(prefix + std::string(report::kLaneNames[lane]), sums[lane] / cores / run.time);
    }
  }
}

void add_lower_bound(report::KernelRun& run, const Launch& launch, const chip::Speeds& speeds) {
  double longest = 0;
  run.bounded_by = "its start";
  const auto consider = [&](double time, const std::string& name) {
    if (time > longest) std::tie(longest, run.bounded_by) = std::tie(time, name);
  };
  for (const auto& [core, track] : launch.tracks) {
    for (int lane = 0; lane < kLanes; ++lane)
      consider(track.least_busy[lane], std::string("pipe ") + report::kLaneNames[lane]);
  }
  consider(launch.hbm_time, "HBM");
  consider(launch.busiest_link().time, "a link");
  run.lower_bound = std::min(start_time(speeds, launch.is_mixed) + longest, run.time);
}

report::KernelRun summary_of(const Launch& launch, const chip::Speeds& speeds) {
  report::KernelRun run{launch.name, launch.rank, launch.stream, launch.blocks, launch.start, launch.duration()};
  run.is_automatic = launch.is_automatic;
  add_busy_shares(run, launch);
  add_lower_bound(run, launch, speeds);
  if (const Launch::Balance balance = launch.balance(); balance.most > 0) run.balance = balance.mean / balance.most;
  for (const auto& [core, track] : launch.tracks)
    run.waiting += track.waited / static_cast<double>(launch.tracks.size());
  run.remote_bytes = launch.remote_bytes;
  run.link_bandwidth = launch.busiest_link().bytes / run.time;
  run.link_share = launch.busiest_link().time / run.time;
  run.critical_path.assign(launch.critical_path.begin(), launch.critical_path.end());
  return run;
}

/// What a header of Ascend C does is charged to the line that has called or launched it.
report::Place place_of(const Names::Site& site, const Profiler::Locator& locate) {
  report::SourceLine source = locate(site.address);
  if (!site.launched_from) return {source, site.instruction};
  for (const std::uint64_t caller : *site.launched_from) source.add_caller(locate(caller));
  if (source.outermost().is_in_header() || source.callers.empty()) return {source, site.instruction};
  return {source.outermost(), site.instruction, source};
}

/// Sites on one line become one, the longest first.
void tidy_path(report::KernelRun& run, const std::vector<report::Place>& sites) {
  constexpr std::size_t kMostLines = 8;
  auto& path = run.critical_path;
  const auto key = [&sites](const auto& step) {
    return std::tie(sites[step.first].source, sites[step.first].instruction, sites[step.first].inside);
  };
  std::ranges::sort(
      path, [&](const auto& a, const auto& b) { return std::pair(key(a), a.second) < std::pair(key(b), b.second); });
  std::vector<std::pair<std::uint32_t, double>> merged;
  for (const auto& step : path) {
    if (merged.empty() || key(merged.back()) != key(step)) merged.emplace_back(step.first, 0);
    merged.back().second += step.second;
  }
  std::ranges::stable_sort(merged, std::greater(), &std::pair<std::uint32_t, double>::second);
  merged.resize(std::min(merged.size(), kMostLines));
  path = std::move(merged);
}

}  // namespace

Profiler::Profiler(const chip::Chip* chip, bool keeps_all_timelines)
    : keeps_all_timelines_(keeps_all_timelines), model_(chip, [this](const auto& launch) { take(launch); }) {}

void Profiler::take(const PodModel::LaunchPtr& launch) {
  if (launch->duration() <= 0) return;
  if (profile_.kernels.size() == kMostLaunches) {
    profile_.kernels.erase(profile_.kernels.begin(), profile_.kernels.begin() + kMostLaunches / 2);
    launches_dropped_ += kMostLaunches / 2;
  }
  first_start_ = std::min(first_start_, launch->start);
  last_end_ = std::max(last_end_, launch->end.at);
  profile_.kernels.push_back(summary_of(*launch, model_.chip().speeds));
  last_launches_[{launch->name, launch->device}] = launch;
  if (launch->is_automatic) {
    const std::string note = fmt::format(
        "{} is in automatic mode: tilepod has placed its tiles and flags, and the vendor's compiler may choose others",
        launch->name);
    if (std::ranges::count(profile_.notes, note) == 0) profile_.notes.push_back(note);
  }
  if (!keeps_all_timelines_ || spans_kept_ > kMostSpansInTrace) return;
  for (const auto& [core, track] : launch->tracks) {
    profile_.timelines.push_back(timeline_of(track));
    spans_kept_ += track.spans.size();
  }
  if (spans_kept_ > kMostSpansInTrace) {
    profile_.notes.push_back("the trace shows the pipes only up to " + report::time_text(launch->end.at));
  }
}

void Profiler::choose_focus(const RecordedKernels& recorded) {
  std::vector<std::string> names{profile_.groups().front().last->name};
  const auto longest =
      std::ranges::max_element(recorded.fusions(), {}, [](const Fusion& fusion) { return fusion.times.total; });
  if (longest != recorded.fusions().end()) names = {longest->compute->name(), longest->communication->name()};
  profile_.focus_start = kNever;
  for (const auto& [key, launch] : last_launches_) {
    if (std::ranges::count(names, launch->name) == 0) continue;
    profile_.focus_start = std::min(profile_.focus_start, launch->start);
    profile_.focus_end = std::max(profile_.focus_end, launch->end.at);
  }
  for (const auto& [key, launch] : last_launches_) {
    if (launch->end.at <= profile_.focus_start || launch->start >= profile_.focus_end) continue;
    for (const auto& [core, track] : launch->tracks) profile_.focus.push_back(timeline_of(track));
  }
}

report::Profile Profiler::conclude(const Locator& locate, std::vector<report::Surplus> surplus) {
  profile_.chip = model_.chip().name;
  if (profile_.kernels.empty()) return profile_;
  profile_.total = last_end_ - first_start_;
  if (launches_dropped_ > 0) {
    profile_.notes.push_back(
        fmt::format("the first {} launches are left out, since a report holds {}", launches_dropped_, kMostLaunches));
  }
  for (const Names::Site& site : model_.names().sites()) profile_.sites.push_back(place_of(site, locate));
  for (report::KernelRun& run : profile_.kernels) tidy_path(run, profile_.sites);
  std::ranges::stable_sort(profile_.kernels, {},
                           [](const auto& run) { return std::tuple(run.start, run.rank, run.stream); });
  profile_.arrows = model_.journal().arrows();

  std::vector<Kernel> kernels;
  for (const auto& [key, launch] : last_launches_) {
    if (kernels.empty() || kernels.back().name() != launch->name) kernels.emplace_back();
    kernels.back().launches.push_back(launch.get());
  }
  std::erase_if(kernels, [this](const Kernel& kernel) {
    if (std::ranges::all_of(kernel.launches, &Launch::is_whole)) return false;
    profile_.notes.push_back(kernel.name() + " runs too many instructions to keep, so it gets no advice");
    return true;
  });
  const RecordedKernels recorded(model_.chip(), model_.names().catalogue(), std::move(kernels));
  for (const Fusion& fusion : recorded.fusions()) profile_.overlaps.push_back(fusion.times);
  profile_.advice = Adviser(recorded, profile_.sites).advise(model_.hosts().timed_first_launches());
  profile_.surplus = std::move(surplus);
  std::ranges::move(price_surplus(profile_.surplus, recorded, model_.names()), std::back_inserter(profile_.advice));
  model_.hosts().operators().add_to(profile_, model_.chip().speeds);
  choose_focus(recorded);
  if (std::ranges::any_of(profile_.kernels, [](const auto& run) { return run.remote_bytes > 0; })) {
    profile_.notes.emplace_back(
        model_.chip().is_a5
            ? "transfers and signals between devices are unvalidated on the 950"
            : "puts, signals between devices and root-driven collectives are unvalidated; only gets are");
  }
  return profile_;
}

}  // namespace tilepod::timing
