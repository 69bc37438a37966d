#include "calibration/recording.hpp"

#include <fmt/core.h>

#include "timing/replay.hpp"

namespace tilepod::calibration {
namespace {

template <typename Tracks>
double mean_between_reads(const Tracks& tracks) {
  double sum = 0;
  int pairs = 0;
  for (const timing::Track& track : tracks) {
    for (std::size_t read = 1; read < track.clock_reads.size(); read += 2, ++pairs) {
      sum += track.clock_reads[read] - track.clock_reads[read - 1];
    }
  }
  return pairs > 0 ? sum / pairs : 0;
}

/// From 0, among `count` launches.
std::pair<int, int> numbers_of(const Stopwatch& stopwatch, int count) {
  const auto number = [count](int given) { return given > 0 ? given - 1 : count + given; };
  return {number(stopwatch.first_launch), number(stopwatch.last_launch)};
}

}  // namespace

Recording::Recording(chip::Chip chip, std::shared_ptr<const timing::Catalogue> catalogue,
                     std::vector<LaunchPtr> launches, const Stopwatch& stopwatch)
    : chip_(std::move(chip)), catalogue_(std::move(catalogue)), launches_(std::move(launches)), stopwatch_(stopwatch) {
  std::map<int, double> starts;
  std::vector<std::reference_wrapper<const timing::Track>> tracks;
  double end = 0;
  for (const LaunchPtr& launch : launches_) {
    double& start = starts.try_emplace(launch->device, launch->start).first->second;
    start = std::min(start, launch->start);
    end = std::max(end, launch->end.at);
    for (const auto& [core, track] : launch->tracks) tracks.emplace_back(track);
  }
  for (const auto& [device, start] : starts) start_ = std::max(start_, start);
  time_ = shown(chip_, stopwatch.kind == Stopwatch::Core ? mean_between_reads(tracks) : end - start_);
}

double Recording::shown(const chip::Chip& chip, double time) const {
  const double host = chip.speeds.launch_call + chip.speeds.launch_latency + chip.speeds.sync_latency;
  return stopwatch_.factor * time + (stopwatch_.kind == Stopwatch::Host ? host : 0);
}

void Recording::require_whole() const {
  for (const LaunchPtr& launch : launches_) {
    if (!launch->is_whole)
      throw std::invalid_argument(launch->name + " runs over 16 million instructions, too many to be fitted to");
  }
}

double Recording::replay(const chip::Chip& chip) const {
  timing::Replay replay(chip, *catalogue_, {});
  for (const LaunchPtr& launch : launches_) {
    const double start = launch->start + timing::start_time(chip.speeds, launch->ai_cores, launch->is_mixed);
    for (const auto& [core, track] : launch->tracks) replay.add(track, start);
  }
  const double end = replay.run();
  return shown(chip, stopwatch_.kind == Stopwatch::Core ? mean_between_reads(replay.tracks()) : end - start_);
}

void Recorder::take(const LaunchPtr& launch) {
  std::map<int, LaunchPtr>& kept = launches_[launch->device];
  kept[launch->number] = launch;
  const int count = kept.rbegin()->first + 1;
  std::erase_if(kept, [&](const auto& entry) {
    return entry.first + 1 < count && std::ranges::none_of(stopwatches_, [&](const Stopwatch& stopwatch) {
             const auto [first, last] = numbers_of(stopwatch, count);
             return entry.first >= first && (entry.first <= last || stopwatch.last_launch < 0);
           });
  });
}

std::vector<Recording> Recorder::finish(const std::string& name, const chip::Chip& chip,
                                        const timing::Catalogue& catalogue) const {
  if (launches_.empty()) throw std::invalid_argument(name + " has launched no kernel");
  const auto shared = std::make_shared<timing::Catalogue>(catalogue);
  std::vector<Recording> recordings;
  for (const Stopwatch& stopwatch : stopwatches_) {
    std::vector<LaunchPtr> timed;
    for (const auto& [device, kept] : launches_) {
      if (stopwatch.rank >= 0 && stopwatch.rank != kept.begin()->second->rank) continue;
      const int count = kept.rbegin()->first + 1;
      const auto [first, last] = numbers_of(stopwatch, count);
      if (first > last || !kept.contains(first) || !kept.contains(last)) {
        throw std::invalid_argument(fmt::format("the launches {} to {} are to be timed, but {} has made {}",
                                                stopwatch.first_launch, stopwatch.last_launch, name, count));
      }
      for (auto launch = kept.find(first); launch != kept.upper_bound(last); ++launch) timed.push_back(launch->second);
    }
    if (timed.empty())
      throw std::invalid_argument(fmt::format("rank {} of {} has launched no kernel", stopwatch.rank, name));
    if (!(recordings.emplace_back(chip, shared, std::move(timed), stopwatch).time() > 0))
      throw std::invalid_argument(fmt::format("no core of {} has read its clock twice", name));
  }
  return recordings;
}

}  // namespace tilepod::calibration
