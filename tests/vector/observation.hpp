// These tests listen to their own pod, as a checker would.
#pragma once

#include <string>
#include <vector>

#include "events/event.hpp"

namespace tilepod::test {

/// What one instruction reported.
struct Report {
  std::string name;
  std::vector<events::Step> steps;
  std::vector<events::Access> accesses;
};

/// Call before anything else starts the pod.
void start_observing();

/// Waits for the device. Returns the instructions since the last call that queued work, but for loads and stores.
std::vector<Report> finish_and_take_reports();

}  // namespace tilepod::test
