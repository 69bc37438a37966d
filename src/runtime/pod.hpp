// This process's share of the pod: its memory, its scheduler and its devices.
#pragma once

#include <map>

#include "fabric/memory.hpp"
#include "fabric/network.hpp"
#include "runtime/device.hpp"
#include "runtime/page_guards.hpp"
#include "runtime/scheduler.hpp"
#include "runtime/test_run.hpp"

namespace tilepod::runtime {

/// Each buffer of a core starts a span of this size, so that running off one does not land in the next.
inline constexpr std::size_t kSpanPerBuffer = 1 << 20;
inline constexpr std::size_t kCoreMemoryBytes = static_cast<int>(isa::Space::Global) * kSpanPerBuffer;
/// Kernels cut their pointers into UB to 32 bits, and expect the offset.
inline constexpr std::size_t kCoreMemoryAlignment = std::size_t{1} << 32;

class Pod {
 public:
  /// Starts on first use, and afresh in a forked child. It is never destroyed, since workers may outlive `main`.
  static Pod& get() {
    Pod* pod = instance_.load(std::memory_order_acquire);
    return pod != nullptr ? *pod : start();
  }
  static Pod* if_started() { return instance_; }
  /// Makes the 950 the default chip.
  static void prefer_a5() { prefers_a5_ = true; }

  const Settings& settings() const { return settings_; }
  const chip::Chip& chip() const;
  fabric::Memory& memory() { return memory_; }
  Scheduler& scheduler() { return scheduler_; }
  TestRun& test_run() { return test_run_; }
  /// Null unless the job spans hosts or asks for TCP, and again once the process exits.
  fabric::Network* network() const { return network_; }
  void set_network(fabric::Network* network) { network_ = network; }
  PageGuards& page_guards() { return page_guards_; }
  PagePool& core_memory() { return core_memory_; }

  int device_count() const;
  /// Also before the pod has started. Throws as Settings::from_environment does.
  static int devices_to_come();
  void provide_devices(int count) { devices_provided_ = std::max(devices_provided_.load(), count); }
  Device& device(int id);
  /// Those that the program has used.
  std::vector<Device*> devices();
  /// Null for a buffer that is freed, or is a peer's.
  Device* owner_of(fabric::Buffer& buffer);

 private:
  Pod();
  static Pod& start();

  static inline std::atomic<Pod*> instance_ = nullptr;
  static inline std::atomic<bool> prefers_a5_ = false;

  Settings settings_;
  fabric::Memory memory_;
  Scheduler scheduler_;
  TestRun test_run_{scheduler_};
  PagePool core_memory_{kCoreMemoryBytes, kCoreMemoryAlignment};
  PageGuards page_guards_;
  std::atomic<fabric::Network*> network_ = nullptr;
  std::atomic<int> devices_provided_ = 0;
  std::mutex mutex_;
  std::map<int, Device> devices_;
};

}  // namespace tilepod::runtime
