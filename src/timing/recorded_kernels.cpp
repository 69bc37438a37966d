#include "timing/recorded_kernels.hpp"

namespace tilepod::timing {
namespace {

bool computes(const Launch& launch) {
  return std::ranges::any_of(launch.tracks, [](const auto& entry) {
    return entry.second.multiplies || entry.second.busy[kVector] > entry.second.active / 2;
  });
}

}  // namespace

bool RecordedKernels::feeds(const Launch& producer, const Launch& consumer) const {
  Footprint written;
  for_each_op(producer, [&](const Op& op) {
    if (op.is_transfer() && !op.reads()) written.add(op);
  });
  bool is_read = false;
  for_each_op(consumer,
              [&](const Op& op) { is_read = is_read || (op.is_transfer() && op.reads() && written.meets(op)); });
  return is_read;
}

bool RecordedKernels::belong_together(const Launch& compute, const Launch& communication) const {
  if (compute.device != communication.device || !computes(compute)) return false;
  if (compute.start < communication.end.at && communication.start < compute.end.at) return true;
  if (std::abs(compute.number - communication.number) != 1) return false;
  // A longer pause is the host's doing.
  const double pause = std::max(compute.start - communication.end.at, communication.start - compute.end.at);
  if (pause > std::max(compute.duration(), communication.duration())) return false;
  return compute.number < communication.number ? feeds(compute, communication) : feeds(communication, compute);
}

RecordedKernels::RecordedKernels(const chip::Chip& chip, const Catalogue& catalogue, std::vector<Kernel> kernels)
    : chip_(chip), catalogue_(catalogue), kernels_(std::move(kernels)) {
  for (const Kernel& communication : kernels_) {
    for (const Kernel& compute : kernels_) {
      const bool is_one_mixed_kernel = &compute == &communication && compute.slowest().is_mixed;
      if (communication.communicates() && (is_one_mixed_kernel || !compute.communicates()))
        try_fusion(compute, communication);
    }
  }
}

void RecordedKernels::try_fusion(const Kernel& compute, const Kernel& communication) {
  Fusion fusion{&compute, &communication, false, {compute.name(), communication.name(), 0, 0, 0, 0}};
  double start = 0;
  double end = 0;
  for (const Launch* first : compute.launches) {
    for (const Launch* second : communication.launches) {
      if (!belong_together(*first, *second)) continue;
      // What a rank waits for a later rank to start is not the operator's time.
      start = std::max(start, std::min(first->start, second->start));
      end = std::max({end, first->end.at, second->end.at});
      fusion.times.together = std::max(fusion.times.together,
                                       std::min(first->end.at, second->end.at) - std::max(first->start, second->start));
      fusion.shares_stream = first != second && first->stream == second->stream;
    }
  }
  if (end == 0) return;
  fusion.times.total = end - start;
  if (&compute != &communication) {
    fusion.times.compute = time_alone(compute);
    fusion.times.communication = time_alone(communication);
  } else {
    fusion.times.compute = time_of(compute, chip_, {}, [](const CoreTrack& track) { return track.multiplies; });
    fusion.times.communication = time_of(compute, chip_, {}, [](const CoreTrack& track) { return !track.multiplies; });
  }
  fusions_.push_back(fusion);
}

double RecordedKernels::time_of(const Kernel& kernel, const chip::Chip& chip, Replay::Changes changes,
                                const TrackFilter& filter) const {
  Replay replay(chip, catalogue_, std::move(changes));
  for (const Launch* launch : kernel.launches) {
    for (const auto& [core, track] : launch->tracks) {
      if (!filter || filter(track)) replay.add(track, launch->start_time);
    }
  }
  return replay.run();
}

double RecordedKernels::time_alone(const Kernel& kernel) const {
  const auto [entry, is_new] = times_alone_.try_emplace(&kernel);
  return is_new ? entry->second = time_of(kernel, chip_, {}) : entry->second;
}

}  // namespace tilepod::timing
