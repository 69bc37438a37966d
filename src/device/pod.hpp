// This process's share of the pod: its memory, its scheduler and its devices.
#pragma once

#include <map>

#include "device/device.hpp"
#include "device/scheduler.hpp"
#include "device/trial.hpp"
#include "fabric/memory.hpp"

namespace tilepod::device {

class OtherHosts;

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
  Trial& trial() { return trial_; }
  /// Null unless the job spans hosts or asks for TCP.
  OtherHosts* other_hosts() const { return other_hosts_; }
  void set_other_hosts(OtherHosts* others) { other_hosts_ = others; }
  PagePool& tile_memory() { return tile_memory_; }

  int device_count() const;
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
  Trial trial_{scheduler_};
  PagePool tile_memory_;
  std::atomic<OtherHosts*> other_hosts_ = nullptr;
  std::atomic<int> devices_provided_ = 0;
  std::mutex mutex_;
  std::map<int, Device> devices_;
};

}  // namespace tilepod::device
