#include "device/pod.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>

#include "device/core.hpp"
#include "device/crash_handler.hpp"
#include "device/host_thread.hpp"
#include "device/other_hosts.hpp"
#include "device/region.hpp"
#include "device/stop.hpp"
#include "device/watchdog.hpp"
#include "simd/dispatch.hpp"

namespace tilepod::device {
namespace {

constexpr int kDevicesInAServer = 8;

std::unique_ptr<fabric::Job> job_for(const Settings& settings) {
  return settings.job ? std::make_unique<fabric::Job>(*settings.job) : std::make_unique<fabric::Job>();
}

int exit_status = 0;

/// A kernel that is still queued may yet deadlock or overrun, which a status of 0 would hide.
void finish_streams() {
  if (exit_status != 0 || Fiber::current() != nullptr) return;
  for (Device* device : Pod::get().devices()) {
    for (const std::shared_ptr<Stream>& stream : device->streams()) {
      const auto is_idle = [&stream] { return stream->has_finished(stream->tasks_queued()); };
      if (is_idle()) continue;
      HostThread& host = HostThread::current();
      host.await(
          {is_idle, [&stream] { return fmt::format("has ended, and waits for stream {}", stream->id().index); }});
      host.end_turn();
      host.flush_events();
    }
  }
}

/// Runs after the program's own static destructors, which may still wait for kernels.
__attribute__((destructor)) void leave_at_exit() {
  if (Pod::if_started() == nullptr || Pod::get().other_hosts() != nullptr) return;
  finish_streams();
  leave_job(exit_status);
}

/// The network cannot wait that long, since UCX tears itself down among the libraries' destructors.
void note_exit(int status, void* /*unused*/) {
  exit_status = status;
  if (Pod::if_started() == nullptr || Pod::get().other_hosts() == nullptr) return;
  finish_streams();
  leave_job(status);
  Pod::get().other_hosts()->close();
}

}  // namespace

Pod::Pod()
    : settings_(Settings::from_environment()),
      scheduler_(settings_, job_for(settings_)),
      tile_memory_(Core::kTileMemoryBytes) {
  simd::select_target_from_environment();
  if (scheduler_.job()->skips_data) skip_data();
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
    on_exit(note_exit, nullptr);
    catch_crashes_on_this_thread();
    start_watchdog(*instance_);
  }
  return *instance_;
}

const chip::Chip& Pod::chip() const {
  if (settings_.chip != nullptr) return *settings_.chip;
  return chip::chip_named(prefers_a5_ ? "950" : chip::kChipNames.front());
}

int Pod::device_count() const { return std::max({kDevicesInAServer, settings_.world_size, devices_provided_.load()}); }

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

}  // namespace tilepod::device
