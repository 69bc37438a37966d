#include "calibration/recording.hpp"

#include <ranges>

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
  return sum / pairs;
}

}  // namespace

Recording::Recording(const chip::Chip& chip, timing::Catalogue catalogue, std::shared_ptr<const timing::Launch> launch,
                     bool reads_clock)
    : catalogue_(std::move(catalogue)),
      launch_(std::move(launch)),
      reads_clock_(reads_clock),
      time_(launch_->duration()),
      chip_(chip) {
  if (!reads_clock) return;
  std::vector<std::reference_wrapper<const timing::Track>> tracks;
  for (const auto& [core, track] : launch_->tracks) tracks.emplace_back(track);
  time_ = mean_between_reads(tracks);
}

double Recording::replay(const chip::Chip& chip) const {
  timing::Replay replay(chip, catalogue_);
  for (const auto& [core, track] : launch_->tracks)
    replay.add(track, timing::start_time(chip.speeds, launch_->is_mixed));
  const double end = replay.run();
  return reads_clock_ ? mean_between_reads(replay.tracks()) : end;
}

/// A replay has no turns and keeps the order of polls, so it differs a little from a run. Only its change counts.
double Recording::time_on(const chip::Chip& chip) const {
  if (!launch_->is_whole) throw std::invalid_argument(launch_->name + " runs too many instructions to be fitted to");
  if (replayed_time_ == 0) replayed_time_ = replay(chip_);
  return time_ * replay(chip) / replayed_time_;
}

}  // namespace tilepod::calibration
