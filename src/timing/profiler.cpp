#include "timing/profiler.hpp"

#include <fmt/core.h>

#include "report/source_texts.hpp"
#include "timing/advice.hpp"
#include "timing/launch_summary.hpp"
#include "timing/savings.hpp"

namespace tilepod::timing {
namespace {

constexpr std::size_t kMostSpansInTrace = 1'000'000;
constexpr std::size_t kMostArrowsInTrace = 100'000;
constexpr std::size_t kMostLaunches = 250'000;

report::CoreTimeline timeline_of(const CoreTrack& track, std::vector<report::Span> spans) {
  return {track.launch->rank, track.is_cube(), static_cast<int>(track.core.index), std::move(spans)};
}

/// What a header of Ascend C does is charged to the line that has called or launched it.
report::Place place_of(const Names::Site& site, const Profiler::Locator& locator) {
  report::SourceLine source = locator.line_of(site.address);
  if (!site.launched_from) return {source, site.instruction};
  for (const std::uint64_t caller : *site.launched_from) source.add_caller(locator.line_of(caller));
  if (source.outermost().is_in_header() || source.callers.empty()) return {source, site.instruction};
  return {source.outermost(), site.instruction, source};
}

/// Entries on one line become one. Sites are numbered as they happen to arrive, so sums go in the order of `rank`.
template <typename Entry, typename Site, typename Rank, typename Add>
void merge_by_line(std::vector<Entry>& entries, const std::vector<report::Place>& sites, Site site_of, Rank rank,
                   Add add) {
  const auto key = [&](const Entry& entry) {
    const report::Place& place = sites[std::invoke(site_of, entry)];
    return std::tie(place.source, place.instruction, place.inside);
  };
  std::ranges::sort(entries, {}, [&](const Entry& entry) { return std::pair(key(entry), rank(entry)); });
  std::vector<Entry> merged;
  for (const Entry& entry : entries)
    merged.empty() || key(merged.back()) != key(entry) ? merged.push_back(entry) : add(merged.back(), entry);
  entries = std::move(merged);
}

void tidy_path(report::KernelRun& run, const std::vector<report::Place>& sites) {
  constexpr std::size_t kMostLines = 24;
  using Step = std::pair<std::uint32_t, double>;
  auto& path = run.critical_path;
  merge_by_line(
      path, sites, &Step::first, [](const Step& step) { return step.second; },
      [](Step& sum, const Step& step) { sum.second += step.second; });
  std::ranges::stable_sort(path, std::greater(), &Step::second);
  path.resize(std::min(path.size(), kMostLines));
}

void tidy_details(report::KernelDetails& details, const std::vector<report::Place>& sites) {
  using Line = report::KernelDetails::Line;
  using Allocation = report::KernelDetails::Allocation;
  merge_by_line(
      details.lines, sites, &Line::site,
      [](const Line& line) { return std::tuple(line.cost.busy, line.cost.stalled, line.critical); },
      [](Line& sum, const Line& line) {
        sum.cost = {sum.cost.busy + line.cost.busy, sum.cost.stalled + line.cost.stalled,
                    sum.cost.bytes + line.cost.bytes, sum.cost.count + line.cost.count};
        sum.critical += line.critical;
      });
  std::ranges::sort(details.allocations, {}, [&sites](const Allocation& one) {
    return std::tuple(sites[one.site].source, one.is_remote, one.bytes_read, one.bytes_written);
  });
}

}  // namespace

Profiler::Profiler(const Target& target, Wanted wanted)
    : wanted_(wanted), model_(target, [this](const auto& launch) { take(launch); }) {
  if (wanted.trace || wanted.page) model_.keep_timelines();
}

void Profiler::take(const PodModel::LaunchPtr& launch) {
  if (launch->duration() <= 0) return;
  if (profile_.kernels.size() == kMostLaunches) {
    profile_.kernels.erase(profile_.kernels.begin(), profile_.kernels.begin() + kMostLaunches / 2);
    launches_dropped_ += kMostLaunches / 2;
  }
  first_start_ = std::min(first_start_, launch->start);
  last_end_ = std::max(last_end_, launch->end.at);
  profile_.kernels.push_back(summary_of(*launch, model_.names().catalogue()));
  last_launches_[{launch->name, launch->device}] = launch;
  for (const auto& [route, use] : launch->routes) routes_[route] += use;
  for (const auto& [site, route] : launch->unreachable) {
    const Route*& example = unreachable_.try_emplace(site, route).first->second;
    example = std::min(example, route, ByDevices{});
  }
  if (launch->is_automatic) {
    const std::string note = fmt::format(
        "{} is in automatic mode: tilepod has placed its tiles and flags, and the vendor's compiler may choose others",
        launch->name);
    if (std::ranges::count(profile_.notes, note) == 0) profile_.notes.push_back(note);
  }
  if (wanted_.trace && spans_kept_ <= kMostSpansInTrace) add_to_trace(*launch);
}

void Profiler::add_to_trace(const Launch& launch) {
  constexpr double kShortestGap = 300;
  const auto is_close = [](const report::Span& one, const report::Span& next) {
    return next.start - one.end < kShortestGap;
  };
  report::Timelines& all = profile_.all_launches;
  for (const auto& [core, track] : launch.tracks)
    spans_kept_ += all.cores.emplace_back(timeline_of(track, report::joined(track.spans, is_close))).spans.size();
  if (all.arrows.size() < kMostArrowsInTrace) std::ranges::copy(launch.arrows, std::back_inserter(all.arrows));
  if (spans_kept_ > kMostSpansInTrace)
    profile_.notes.push_back("the trace shows the pipes only up to " + report::time_text(launch.end.at));
}

void Profiler::describe_pod() {
  const chip::Chip& chip = model_.chip();
  const Catalogue& catalogue = model_.names().catalogue();
  const chip::System& system = catalogue.system;
  profile_.system = system.name;
  std::copy_n(chip.buffer_bytes.begin(), profile_.buffer_sizes.size(), profile_.buffer_sizes.begin());
  profile_.hbm_bandwidth = chip.speeds.hbm_bandwidth;
  profile_.l2_bandwidth = chip.speeds.l2_bandwidth;
  for (const auto& [kind, error] : chip.errors)
    profile_.accuracy[kind] = {error.median, error.ninetieth_percentile, error.rows, error.kernels};
  profile_.traffic = traffic_of(routes_, profile_.total, catalogue);

  const std::map<int, double> ranks = profile_.ranks().work;
  std::set<int> tiers;
  for (auto rank = std::next(ranks.begin()); rank != ranks.end(); ++rank)
    tiers.insert(system.tier_between(std::prev(rank)->first, rank->first));
  for (const int tier : tiers) profile_.tiers.push_back(system.tiers[tier].name);
  if (ranks.rbegin()->first >= system.devices()) {
    profile_.notes.push_back(fmt::format("the system {} joins only {} devices, so rank {} has no place in it",
                                         system.name, system.devices(), ranks.rbegin()->first));
  }
  std::set<std::string> unfitted;
  for (const auto& [route, use] : routes_) {
    if (system.tiers[route->tier].links) unfitted.insert(system.tiers[route->tier].name);
  }
  for (const std::string& tier : unfitted) {
    profile_.notes.push_back(
        fmt::format("the rates and the latency of {} are the system file's, and are not fitted", tier));
  }
}

void Profiler::add_details() {
  report::SourceTexts texts;
  for (const report::Profile::Group& group : profile_.groups()) {
    const report::KernelRun& run = *group.slowest;
    report::KernelDetails& details = profile_.details[run.name];
    RouteUses routes;
    for (auto last = last_launches_.lower_bound({run.name, 0});
         last != last_launches_.end() && last->first.first == run.name; ++last) {
      const Launch& launch = *last->second;
      if (launch.rank == run.rank && launch.start == run.start)
        details = details_of(launch, model_.chip(), model_.names());
      for (const auto& [route, use] : launch.routes) routes[route] += use;
    }
    details.traffic = traffic_of(routes, group.longest->time, model_.names().catalogue());
    tidy_details(details, profile_.sites);
    for (const report::KernelDetails::Line& line : details.lines) {
      const report::SourceLine& source = profile_.sites[line.site].source;
      if (texts.line(source.file, source.line) != nullptr) profile_.sources[source] = texts.quote(source);
    }
  }
}

void Profiler::add_unreachable(const Locator& locator) {
  const Catalogue& catalogue = model_.names().catalogue();
  std::map<std::pair<report::SourceLine, std::string>, const Route*> lines;
  for (const auto& [site, route] : unreachable_) {
    if (locator.is_in_hccl(model_.names().sites()[site].address)) continue;
    const report::Place& place = profile_.sites[site];
    const Route*& example = lines.try_emplace({place.source, place.instruction}, route).first->second;
    example = std::min(example, route, ByDevices{});
  }
  for (const auto& [line, route] : lines) {
    profile_.unreachable.push_back(
        {"unreachable",
         fmt::format(
             "{} goes from rank {} to rank {}, which on the real {} only RDMA can, over {}; it is timed as if it "
             "could",
             line.second, catalogue.ranks.at(route->from), catalogue.ranks.at(route->to), catalogue.system.name,
             catalogue.system.tiers[route->tier].name),
         line.first});
  }
}

void Profiler::choose_focus(const RecordedKernels& recorded) {
  profile_.focus_start = kNever;
  const auto longest =
      std::ranges::max_element(recorded.fusions(), {}, [](const Fusion& fusion) { return fusion.times.total; });
  for (const auto& [key, launch] : last_launches_) {
    const bool matters = longest == recorded.fusions().end() || launch->name == longest->compute->name() ||
                         launch->name == longest->communication->name();
    if (matters) profile_.focus_start = std::min(profile_.focus_start, launch->start);
    if (matters) profile_.focus_end = std::max(profile_.focus_end, launch->end.at);
    if (!wanted_.page) continue;
    for (auto& [core, track] : launch->tracks)
      profile_.last_launches.cores.push_back(timeline_of(track, std::move(track.spans)));
    std::ranges::copy(launch->arrows, std::back_inserter(profile_.last_launches.arrows));
  }
}

void Profiler::add_advice() {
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
  std::set<std::string> fused;
  for (const Fusion& fusion : recorded.fusions()) {
    profile_.overlaps.push_back(fusion.times);
    if (fusion.times.together > 0) fused.insert({fusion.compute->name(), fusion.communication->name()});
  }
  for (report::KernelRun& run : profile_.kernels) run.kind = fused.contains(run.name) ? "fused" : run.kind;
  profile_.advice = Adviser(recorded, profile_.sites).advise(model_.hosts().timed_first_launches());
  std::ranges::move(price_surplus(profile_.surplus, recorded, model_.names()), std::back_inserter(profile_.advice));
  model_.hosts().operators().add_to(profile_, model_.chip());
  choose_focus(recorded);
}

report::Profile Profiler::conclude(const Locator& locator, std::vector<report::Surplus> surplus) {
  profile_.chip = model_.chip().name;
  if (profile_.kernels.empty()) return std::move(profile_);
  profile_.total = last_end_ - first_start_;
  if (launches_dropped_ > 0) {
    profile_.notes.push_back(
        fmt::format("the first {} launches are left out, since a report holds {}", launches_dropped_, kMostLaunches));
  }
  for (const Names::Site& site : model_.names().sites()) profile_.sites.push_back(place_of(site, locator));
  for (report::KernelRun& run : profile_.kernels) tidy_path(run, profile_.sites);
  std::ranges::stable_sort(profile_.kernels, {},
                           [](const auto& run) { return std::tuple(run.start, run.rank, run.stream); });
  profile_.surplus = std::move(surplus);
  describe_pod();
  add_details();
  add_unreachable(locator);
  add_advice();
  return std::move(profile_);
}

}  // namespace tilepod::timing
