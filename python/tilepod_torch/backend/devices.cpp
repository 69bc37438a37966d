#include "devices.hpp"

#include <c10/core/DeviceGuard.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "tilepod/entry/python.hpp"

namespace tilepod::npu {
namespace {

constexpr int kMostDevices = 128;
/// As on the chip, new streams come from a pool. The default stream has the id 0.
constexpr int kPooledStreams = 32;

struct StreamPool {
  std::array<std::atomic<aclrtStream>, 1 + kPooledStreams> handles;
  std::atomic<unsigned> given;
};

std::array<StreamPool, kMostDevices> stream_pools;
thread_local c10::DeviceIndex device_of_thread = -1;
thread_local std::array<c10::StreamId, kMostDevices> streams_of_thread;

void refuse_if_forked() {
  static const pid_t kFirstUser = getpid();
  TORCH_CHECK(getpid() == kFirstUser,
              "a forked process cannot use the npu once its parent has; start it with the method 'spawn'");
}

c10::DeviceIndex checked_index(c10::Device device) {
  TORCH_CHECK(device.type() == kNpu, "expected an npu, but got ", device);
  if (!device.has_index()) return current_device().index();
  const int count = entry::tilepod_device_count();
  TORCH_CHECK(device.index() < count, "there is no ", device, "; the pod has devices 0 to ", count - 1);
  return device.index();
}

}  // namespace

void raise_fault() {
  const char* report = entry::tilepod_take_fault();
  TORCH_CHECK(report == nullptr, "tilepod: ", report);
}

void check(int result) {
  if (result == ACL_SUCCESS) return;
  const char* recent = aclGetRecentErrMsg();
  const std::string cause = recent != nullptr ? recent : "the runtime fails with " + std::to_string(result);
  raise_fault();
  TORCH_CHECK_WITH(OutOfMemoryError, result != ACL_ERROR_RT_MEMORY_ALLOCATION, "NPU out of memory: ", cause);
  TORCH_CHECK(false, cause);
}

c10::Device current_device() {
  if (device_of_thread < 0) set_device({kNpu, 0});
  return {kNpu, device_of_thread};
}

void set_device(c10::Device device) {
  refuse_if_forked();
  const c10::DeviceIndex index = checked_index(device);
  if (index == device_of_thread) return;
  check(aclrtSetDevice(index));
  device_of_thread = index;
}

c10::Stream current_stream(c10::Device device) {
  const c10::DeviceIndex index = checked_index(device);
  return c10::Stream(c10::Stream::UNSAFE, {kNpu, index}, streams_of_thread[index]);
}

void set_stream(c10::Stream stream) { streams_of_thread[checked_index(stream.device())] = stream.id(); }

c10::Stream pooled_stream(c10::Device device) {
  const c10::DeviceIndex index = checked_index(device);
  return c10::Stream(c10::Stream::UNSAFE, {kNpu, index}, 1 + stream_pools[index].given++ % kPooledStreams);
}

aclrtStream handle_of(c10::Stream stream) {
  std::atomic<aclrtStream>& handle = stream_pools[checked_index(stream.device())].handles.at(stream.id());
  if (handle != nullptr) return handle;
  const c10::DeviceGuard guard(stream.device());
  aclrtStream made = nullptr;
  check(aclrtCreateStream(&made));
  if (aclrtStream none = nullptr; !handle.compare_exchange_strong(none, made)) check(aclrtDestroyStream(made));
  return handle;
}

}  // namespace tilepod::npu
