// The last launch of each kernel on each device, and the questions that can be put to them.
#pragma once

#include "timing/launch.hpp"
#include "timing/replay.hpp"

namespace tilepod::timing {

/// One kernel's last launches, by device.
struct Kernel {
  std::vector<const Launch*> launches;

  const std::string& name() const { return launches.front()->name; }
  const Launch& slowest() const {
    const Launch* found = launches.front();
    for (const Launch* one : launches) {
      found = report::is_slower(one->working_time(), one->duration(), found->working_time(), found->duration()) ? one
                                                                                                                : found;
    }
    return *found;
  }
  bool communicates() const {
    return std::ranges::any_of(launches, [](const Launch* launch) { return launch->remote_bytes > 0; });
  }
};

/// Computation and communication that belong together: two kernels, or the cube and vector cores of one.
struct Fusion {
  const Kernel* compute;
  const Kernel* communication;
  bool shares_stream;
  report::Overlap times;
};

class RecordedKernels {
 public:
  using TrackFilter = std::function<bool(const CoreTrack&)>;

  RecordedKernels(const chip::Chip& chip, const Catalogue& catalogue, std::vector<Kernel> kernels);

  const chip::Chip& chip() const { return chip_; }
  const Catalogue& catalogue() const { return catalogue_; }
  const std::vector<Kernel>& kernels() const { return kernels_; }
  const std::vector<Fusion>& fusions() const { return fusions_; }

  /// The kernel's time with nothing else on the chips, and with every wait for other kernels over at once.
  double time_alone(const Kernel& kernel) const;
  double time_with(const Kernel& kernel, Replay::Changes changes) const {
    return time_of(kernel, chip_, std::move(changes));
  }
  double time_on(const chip::Chip& chip, const Kernel& kernel) const { return time_of(kernel, chip, {}); }

  /// Calls `visit` with each op of the launch.
  template <typename Visit>
  void for_each_op(const Launch& launch, Visit visit) const {
    for (const auto& [core, track] : launch.tracks) track.ops.for_each(catalogue_.forms, std::ref(visit));
  }

 private:
  double time_of(const Kernel& kernel, const chip::Chip& chip, Replay::Changes changes,
                 const TrackFilter& filter = {}) const;
  bool feeds(const Launch& producer, const Launch& consumer) const;
  bool belong_together(const Launch& compute, const Launch& communication) const;
  void try_fusion(const Kernel& compute, const Kernel& communication);

  const chip::Chip& chip_;
  const Catalogue& catalogue_;
  std::vector<Kernel> kernels_;
  std::vector<Fusion> fusions_;
  mutable std::map<const Kernel*, double> times_alone_;
};

/// For each buffer, from the first to the last byte that some transfers touch.
class Footprint {
 public:
  void add(const Op& op) {
    auto& [first, end] = ranges_.try_emplace(op.buffer, op.amount, op.end()).first->second;
    first = std::min(first, op.amount);
    end = std::max(end, op.end());
  }
  bool meets(const Op& op) const {
    const auto range = ranges_.find(op.buffer);
    return range != ranges_.end() && op.amount < range->second.second && range->second.first < op.end();
  }
  std::uint64_t bytes() const {
    std::uint64_t sum = 0;
    for (const auto& [buffer, range] : ranges_) sum += range.second - range.first;
    return sum;
  }

 private:
  std::map<std::uint32_t, std::pair<std::uint64_t, std::uint64_t>> ranges_;
};

}  // namespace tilepod::timing
