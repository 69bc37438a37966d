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
    return **std::ranges::max_element(launches, {}, [](const Launch* launch) { return launch->duration(); });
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
  double start;
  double end;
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

  /// The kernel's time with nothing else on the chips, with every wait for other kernels over at once, and a cold L2.
  double time_alone(const Kernel& kernel, const Replay::Edit& edit = {}, const TrackFilter& filter = {}) const;
  double time_with(const Kernel& kernel, Replay::Replacements replacements) const;
  /// The same on another chip.
  double time_on(const chip::Chip& chip, const Kernel& kernel) const;
  /// The same for a second launch, right after the first.
  double time_warm(const Kernel& kernel) const;

 private:
  void add_to(Replay& replay, const Kernel& kernel, double start, const Replay::Edit& edit,
              const TrackFilter& filter) const;
  void try_fusion(const Kernel& compute, const Kernel& communication);

  const chip::Chip& chip_;
  const Catalogue& catalogue_;
  std::vector<Kernel> kernels_;
  std::vector<Fusion> fusions_;
  mutable std::map<const Kernel*, double> times_alone_;
};

/// Calls `visit` with each op of the launch.
template <typename Visit>
void for_each_op(const Launch& launch, Visit visit) {
  for (const auto& [core, track] : launch.tracks) {
    for (const Op& op : track.ops) visit(op);
  }
}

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

 private:
  std::map<std::uint32_t, std::pair<std::uint64_t, std::uint64_t>> ranges_;
};

}  // namespace tilepod::timing
