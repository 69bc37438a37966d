// Makes a profile of the launches that the model has timed.
#pragma once

#include "timing/pod_model.hpp"

namespace tilepod::timing {

class Profiler {
 public:
  using Locator = std::function<report::SourceLine(std::uint64_t site)>;

  /// `chip` may be null, as for PodModel.
  Profiler(const chip::Chip* chip, bool keeps_all_timelines);

  PodModel& model() { return model_; }
  report::Profile conclude(const Locator& locate, std::vector<report::Surplus> surplus = {});

 private:
  void take(const PodModel::LaunchPtr& launch);
  void choose_focus(const class RecordedKernels& recorded);

  bool keeps_all_timelines_;
  std::size_t spans_kept_ = 0;
  std::size_t launches_dropped_ = 0;
  double first_start_ = kNever;
  double last_end_ = 0;
  report::Profile profile_;
  std::map<std::pair<std::string, int>, PodModel::LaunchPtr> last_launches_;  // by name and device
  PodModel model_;
};

}  // namespace tilepod::timing
