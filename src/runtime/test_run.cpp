#include "runtime/test_run.hpp"

namespace tilepod::runtime {

bool TestRun::begin() {
  const std::lock_guard guard(mutex_);
  if (is_running_.exchange(true)) return false;
  report_.clear();
  return true;
}

const std::string& TestRun::end() {
  const std::lock_guard guard(mutex_);
  if (is_abandoned() && scheduler_.channel() != nullptr) scheduler_.emit(events::Abandonment{false});
  scheduler_.abandon_blocks(false);
  is_running_ = false;
  return report_;
}

void TestRun::abandon(const std::string& report) {
  const std::lock_guard guard(mutex_);
  if ((!is_running_ && !raises_faults_) || is_abandoned()) return;
  report_ = report;
  if (raises_faults_ && !report.empty() && scheduler_.job()->raised_faults++ == 0)
    scheduler_.job()->stop_message.assign("tilepod: error: " + report);
  if (scheduler_.channel() != nullptr) scheduler_.emit(events::Abandonment{true});
  scheduler_.abandon_blocks(true);
}

}  // namespace tilepod::runtime
