// A stretch of a test in which a fault or a deadlock ends the pod's work, but not the process.
#pragma once

#include "runtime/scheduler.hpp"

namespace tilepod::runtime {

class TestRun {
 public:
  explicit TestRun(Scheduler& scheduler) : scheduler_(scheduler) {}

  /// False if one is running.
  bool begin();
  /// Call it once the streams have drained. Returns the first report.
  const std::string& end();

  /// A checked job stops at a fault as ever, since its report comes from another process.
  bool takes_faults() const { return is_running_ && !scheduler_.job()->is_checked; }
  bool is_abandoned() const { return scheduler_.abandons_blocks(); }
  void abandon(const std::string& report);

 private:
  Scheduler& scheduler_;
  std::atomic<bool> is_running_ = false;
  std::mutex mutex_;
  std::string report_;
};

}  // namespace tilepod::runtime
