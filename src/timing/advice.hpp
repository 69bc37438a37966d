// The rules of advice. Each speaks only where the run shows its cause; docs/profiling.md lists their thresholds.
#pragma once

#include <fmt/core.h>

#include <set>

#include "timing/recorded_kernels.hpp"

namespace tilepod::timing {

class Adviser {
 public:
  /// Less than this is not worth a change.
  static constexpr double kLeastGain = 0.05;

  Adviser(const RecordedKernels& recorded, const std::vector<report::Place>& sites)
      : recorded_(recorded), sites_(sites) {}

  std::vector<report::Advice> advise(const std::set<std::uint32_t>& timed_first_launches);

 private:
  using TimeBySite = std::map<std::uint32_t, double>;

  template <typename... Values>
  void say(const char* rule, std::uint32_t site, fmt::format_string<Values...> format, Values&&... values) {
    advice_.push_back({rule, fmt::format(format, std::forward<Values>(values)...), sites_[site].source});
  }
  /// The greatest entry, or site 0 if there is none. Ties go to the first line, since sites are numbered by chance.
  std::pair<std::uint32_t, double> greatest(const TimeBySite& times) const;
  /// The site that moves the most bytes between the launch and other devices.
  std::uint32_t busiest_remote_site(const Launch& launch) const;
  static double share_of_path(const Launch& launch, std::uint32_t site);
  /// Communication that ends with the computation which hides it gains nothing by being faster.
  bool is_hidden(const Kernel& kernel) const;
  /// The share of the kernel's time that it saves with only those ops.
  double gain(const Kernel& kernel, const Replay::Filter& keeps) const;

  // On the plan.
  void on_overlap(const Fusion& fusion);
  void on_balance(const Kernel& kernel);
  void on_idle_cores(const Kernel& kernel);
  void on_root(const Kernel& kernel);
  void on_separate_reduce(const Kernel& kernel);
  void on_first_launch(const Kernel& kernel);
  // On transfers.
  void on_bandwidth(const Kernel& kernel);
  void on_small_tiles(const Kernel& kernel);
  void on_alignment(const Kernel& kernel);
  void on_ping_pong(const Kernel& kernel);
  void on_serial_steps(const Kernel& kernel);
  // On synchronisation.
  void on_signalling_blocks(const Kernel& kernel);
  void on_blocking(const Kernel& kernel);
  void on_cache_polling(const Kernel& kernel);
  void on_signal_stride(const Kernel& kernel);

  const RecordedKernels& recorded_;
  const std::vector<report::Place>& sites_;
  std::vector<report::Advice> advice_;
};

}  // namespace tilepod::timing
