// Makes a profile of the launches that the model has timed.
#pragma once

#include "timing/pod_model.hpp"

namespace tilepod::timing {

class Profiler {
 public:
  struct Wanted {
    bool trace = false;
    bool page = false;
  };
  struct Locator {
    std::function<report::SourceLine(std::uint64_t site)> line_of;
    /// The real HCCL reaches every peer, by whatever way there is.
    std::function<bool(std::uint64_t site)> is_in_hccl;
  };

  Profiler(const Target& target, Wanted wanted);

  PodModel& model() { return model_; }
  report::Profile conclude(const Locator& locator, std::vector<report::Surplus> surplus);

 private:
  void take(const PodModel::LaunchPtr& launch);
  void add_to_trace(const Launch& launch);
  void describe_pod();
  void add_details();
  void add_unreachable(const Locator& locator);
  void add_advice();
  void choose_focus(const class RecordedKernels& recorded);

  Wanted wanted_;
  std::size_t spans_kept_ = 0;
  std::size_t launches_dropped_ = 0;
  double first_start_ = kNever;
  double last_end_ = 0;
  RouteUses routes_;
  std::map<std::uint32_t, const Route*> unreachable_;  // by site
  report::Profile profile_;
  std::map<std::pair<std::string, int>, PodModel::LaunchPtr> last_launches_;  // by name and device
  PodModel model_;
};

}  // namespace tilepod::timing
