// A stretch of a test in which a fault or a deadlock ends the pod's work, but not the process.
#pragma once

#include "runtime/scheduler.hpp"

namespace tilepod::runtime {

class TestRun {
 public:
  explicit TestRun(Scheduler& scheduler) : scheduler_(scheduler) {}

  /// Makes all of the process's life such a stretch, for a script that raises faults as exceptions.
  static void raise_faults() { raises_faults_ = true; }
  static bool raises_faults() { return raises_faults_; }

  /// False if one is running.
  bool begin();
  /// Call it once the streams have drained. Returns the first report, which lasts until the next.
  const std::string& end();

  /// Outside scripts a checked job stops at a fault as ever, since its report comes from another process.
  bool takes_faults() const { return raises_faults_ || (is_running_ && !scheduler_.job()->is_checked); }
  bool is_abandoned() const { return scheduler_.abandons_blocks(); }
  void abandon(const std::string& report);

 private:
  static inline std::atomic<bool> raises_faults_ = false;

  Scheduler& scheduler_;
  std::atomic<bool> is_running_ = false;
  std::mutex mutex_;
  std::string report_;
};

}  // namespace tilepod::runtime
