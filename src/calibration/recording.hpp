// What a measured kernel did, which can be timed again for other values of a chip.
#pragma once

#include "calibration/rows.hpp"
#include "timing/launch.hpp"

namespace tilepod::calibration {

using LaunchPtr = std::shared_ptr<const timing::Launch>;

class Recording {
 public:
  Recording() = default;
  /// `chip` is the one that the launches ran on.
  Recording(chip::Chip chip, std::shared_ptr<const timing::Catalogue> catalogue, std::vector<LaunchPtr> launches,
            const Stopwatch& stopwatch);

  const chip::Chip& chip() const { return chip_; }
  /// Throws std::invalid_argument unless it can be replayed.
  void require_whole() const;
  /// As the running kernel had it, in nanoseconds.
  double time() const { return time_; }
  /// A replay has no turns and keeps the order of polls, so it differs a little from a run. Only its change counts.
  double replay(const chip::Chip& chip) const;

 private:
  double shown(const chip::Chip& chip, double time) const;

  chip::Chip chip_;
  std::shared_ptr<const timing::Catalogue> catalogue_;
  std::vector<LaunchPtr> launches_;
  Stopwatch stopwatch_;
  double start_ = 0;  // of the rank that starts last
  double time_ = 0;
};

/// Keeps those launches of a run that some stopwatches time.
class Recorder {
 public:
  explicit Recorder(std::vector<Stopwatch> stopwatches) : stopwatches_(std::move(stopwatches)) {}

  void take(const LaunchPtr& launch);
  /// Throws std::invalid_argument if the run, which has that name, lacks a launch or a clock read.
  std::vector<Recording> finish(const std::string& name, const chip::Chip& chip,
                                const timing::Catalogue& catalogue) const;

 private:
  std::vector<Stopwatch> stopwatches_;
  std::map<int, std::map<int, LaunchPtr>> launches_;  // by device and number
};

}  // namespace tilepod::calibration
