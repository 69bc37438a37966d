#include "memory.hpp"

#include <c10/core/DeviceGuard.h>

#include <map>
#include <mutex>

#include "devices.hpp"
#include "tilepod/entry/python.hpp"

namespace tilepod::npu {
namespace {

class DeviceMemory final : public c10::DeviceAllocator {
 public:
  static DeviceMemory& get() {
    static DeviceMemory& instance = *new DeviceMemory;  // tensors outlive static objects
    return instance;
  }

  /// On the chip a dropped tensor's memory stays as it is until another is made, and programs count on that.
  static void drop(void* context) {
    std::unique_ptr<Allocation> allocation(static_cast<Allocation*>(context));
    const std::lock_guard guard(get().mutex_);
    State& state = get().devices_[allocation->stream.device_index()];
    state.allocated.decrease(allocation->bytes);
    state.dropped.push_back(std::move(allocation));
  }

  c10::DataPtr allocate(std::size_t bytes) override {
    const c10::Device device = current_device();
    if (bytes == 0) return {nullptr, device};
    free_dropped(device.index());
    void* data = nullptr;
    check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    auto* allocation = new Allocation{data, bytes, current_stream(device)};
    const std::lock_guard guard(mutex_);
    devices_[device.index()].allocated.increase(bytes);
    return {data, allocation, drop, device};
  }

  void copy_data(void* dst, const void* src, std::size_t bytes) const override {
    check(aclrtMemcpyAsync(dst, bytes, src, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE,
                           handle_of(current_stream(current_device()))));
  }
  bool is_simple_data_ptr(const c10::DataPtr& /*pointer*/) const override { return true; }

  bool initialized() override { return true; }
  void emptyCache(c10::MempoolId_t /*pool*/) override {
    for (int device = 0; device < entry::tilepod_device_count(); ++device) free_dropped(device);
  }
  void recordStream(const c10::DataPtr& pointer, c10::Stream stream) override {
    Allocation* allocation = allocation_of(pointer);
    if (allocation != nullptr && allocation->stream != stream) allocation->has_other_streams = true;
  }

  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex device) override {
    const std::lock_guard guard(mutex_);
    c10::CachingDeviceAllocator::DeviceStats stats;
    stats.allocated_bytes[0] = stats.reserved_bytes[0] = devices_[device].allocated;
    return stats;
  }
  void resetAccumulatedStats(c10::DeviceIndex device) override {
    const std::lock_guard guard(mutex_);
    devices_[device].allocated.reset_accumulated();
  }
  void resetPeakStats(c10::DeviceIndex device) override {
    const std::lock_guard guard(mutex_);
    devices_[device].allocated.reset_peak();
  }
  std::pair<std::size_t, std::size_t> getMemoryInfo(c10::DeviceIndex device) override {
    const c10::DeviceGuard guard({kNpu, device});
    std::pair<std::size_t, std::size_t> free_and_total;
    check(aclrtGetMemInfo(ACL_HBM_MEM, &free_and_total.first, &free_and_total.second));
    return free_and_total;
  }

 private:
  struct State {
    c10::CachingAllocator::Stat allocated;
    std::vector<std::unique_ptr<Allocation>> dropped;
  };

  void free_dropped(int device) {
    std::unique_lock lock(mutex_);
    const auto dropped = std::exchange(devices_[device].dropped, {});
    lock.unlock();
    for (const auto& allocation : dropped) {
      check(entry::tilepod_free_tensor(allocation->data,
                                       allocation->has_other_streams ? nullptr : handle_of(allocation->stream)));
    }
  }

  std::mutex mutex_;
  std::map<int, State> devices_;
};

class PinnedMemory final : public c10::Allocator {
 public:
  static PinnedMemory& get() {
    static PinnedMemory& instance = *new PinnedMemory;
    return instance;
  }

  c10::DataPtr allocate(std::size_t bytes) override {
    current_device();
    void* data = nullptr;
    check(aclrtMallocHost(&data, std::max<std::size_t>(bytes, 1)));
    const std::lock_guard guard(mutex_);
    starts_by_last_[static_cast<const char*>(data) + bytes] = data;
    return {data, data, release, c10::kCPU};
  }
  void copy_data(void* dst, const void* src, std::size_t bytes) const override { default_copy_data(dst, src, bytes); }

  bool holds(const void* address) {
    const std::lock_guard guard(mutex_);
    const auto found = starts_by_last_.lower_bound(address);
    return found != starts_by_last_.end() && found->second <= address;
  }

 private:
  static void release(void* data) {
    std::unique_lock lock(get().mutex_);
    get().starts_by_last_.erase(get().starts_by_last_.lower_bound(data));
    lock.unlock();
    entry::tilepod_free_tensor(data, nullptr);
  }

  std::mutex mutex_;
  std::map<const void*, const void*> starts_by_last_;
};

}  // namespace

Allocation* allocation_of(const c10::DataPtr& pointer) { return pointer.cast_context<Allocation>(DeviceMemory::drop); }

c10::DeviceAllocator& device_allocator() { return DeviceMemory::get(); }

c10::Allocator& pinned_allocator() { return PinnedMemory::get(); }

bool is_pinned(const void* address) { return PinnedMemory::get().holds(address); }

}  // namespace tilepod::npu
