#include "runtime/pod.hpp"

#include <pthread.h>

#include <algorithm>

#include "runtime/supervision.hpp"
#include "simd/dispatch.hpp"

namespace tilepod::runtime {
namespace {

constexpr int kDevicesInAServer = 8;

std::unique_ptr<fabric::Job> job_for(const Settings& settings) {
  return settings.job ? std::make_unique<fabric::Job>(*settings.job) : std::make_unique<fabric::Job>();
}

}  // namespace

Pod::Pod() : settings_(Settings::from_environment()), scheduler_(settings_, job_for(settings_)) {
  simd::select_target_from_environment();
}

Pod& Pod::start() {
  static std::mutex starting;
  [[maybe_unused]] static const int kForgetsInChild = pthread_atfork(nullptr, nullptr, [] { instance_ = nullptr; });
  const std::lock_guard guard(starting);
  if (instance_ == nullptr) {
    try {
      instance_ = new Pod;
    } catch (const std::exception& error) {
      exit_alone(fabric::kBadUsage, error.what());
    }
    start_supervision();
  }
  return *instance_;
}

const chip::Chip& Pod::chip() const {
  if (settings_.chip != nullptr) return *settings_.chip;
  return chip::chip_named(prefers_a5_ ? "950" : chip::kChipNames.front());
}

int Pod::device_count() const { return std::max({kDevicesInAServer, settings_.world_size, devices_provided_.load()}); }

int Pod::devices_to_come() {
  const Pod* pod = if_started();
  return pod != nullptr ? pod->device_count() : std::max(kDevicesInAServer, Settings::from_environment().world_size);
}

Device* Pod::owner_of(fabric::Buffer& buffer) {
  const std::lock_guard guard(mutex_);
  for (auto& [id, device] : devices_) {
    if (device.owns(buffer)) return &device;
  }
  return nullptr;
}

std::vector<Device*> Pod::devices() {
  const std::lock_guard guard(mutex_);
  std::vector<Device*> all;
  all.reserve(devices_.size());
  for (auto& [id, device] : devices_) all.push_back(&device);
  return all;
}

Device& Pod::device(int id) {
  const std::lock_guard guard(mutex_);
  return devices_.try_emplace(id, *this, id).first->second;
}

}  // namespace tilepod::runtime
