// Owned device memory, streams and events, and copies to and from the host.
#pragma once

#include <acl/acl.h>
#include <runtime/rt.h>

#include <memory>
#include <vector>

#include "tilepod/ops/error.hpp"
#include "tilepod/ops/parts/split.hpp"

namespace tilepod::ops {

template <typename T>
OPS_INLINE void upload(T* device, const std::vector<T>& values) {
  const size_t bytes = values.size() * sizeof(T);
  if (bytes > 0) check(aclrtMemcpy(device, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE), "aclrtMemcpy");
}

template <typename T>
OPS_INLINE std::vector<T> download(const T* device, size_t count) {
  std::vector<T> values(count);
  const size_t bytes = count * sizeof(T);
  if (bytes > 0) check(aclrtMemcpy(values.data(), bytes, device, bytes, ACL_MEMCPY_DEVICE_TO_HOST), "aclrtMemcpy");
  return values;
}

template <typename T>
OPS_INLINE void clear(T* device, size_t count) {
  if (count > 0) check(aclrtMemset(device, count * sizeof(T), 0, count * sizeof(T)), "aclrtMemset");
}

inline int cube_cores() {
  uint32_t cores = 0;
  check(rtGetAiCoreCount(&cores), "rtGetAiCoreCount");
  return static_cast<int>(cores);
}

inline int vector_cores() { return 2 * cube_cores(); }

namespace internal {

template <aclError (*kRelease)(void*)>
struct Releaser {
  void operator()(void* handle) const { kRelease(handle); }
};

}  // namespace internal

/// It starts uninitialised. Synchronise the streams that use it before it is destroyed.
template <typename T>
class DeviceArray {
 public:
  OPS_INLINE explicit DeviceArray(size_t count = 0) : count_(count) {
    void* memory = nullptr;
    if (count > SIZE_MAX / sizeof(T) ||
        (count > 0 && aclrtMalloc(&memory, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS)) {
      internal::refuse("the device has no room for ", count, " elements of ", sizeof(T), " bytes");
    }
    memory_.reset(memory);
  }
  OPS_INLINE explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) { upload(data(), values); }

  T* data() const { return static_cast<T*>(memory_.get()); }
  size_t size() const { return count_; }
  std::vector<T> read() const { return download(data(), count_); }

 private:
  std::unique_ptr<void, internal::Releaser<aclrtFree>> memory_;
  size_t count_;
};

class Stream {
 public:
  Stream() {
    aclrtStream stream = nullptr;
    check(aclrtCreateStream(&stream), "aclrtCreateStream");
    stream_.reset(stream);
  }

  aclrtStream get() const { return stream_.get(); }
  OPS_INLINE void synchronize() const { check(aclrtSynchronizeStream(get()), "aclrtSynchronizeStream"); }

 private:
  std::unique_ptr<void, internal::Releaser<aclrtDestroyStream>> stream_;
};

class Event {
 public:
  Event() {
    aclrtEvent event = nullptr;
    check(aclrtCreateEventWithFlag(&event, ACL_EVENT_SYNC), "aclrtCreateEventWithFlag");
    event_.reset(event);
  }

  /// Holds `later` until what is now queued on `earlier` has finished.
  void order(aclrtStream earlier, aclrtStream later) const {
    check(aclrtRecordEvent(event_.get(), earlier), "aclrtRecordEvent");
    check(aclrtStreamWaitEvent(later, event_.get()), "aclrtStreamWaitEvent");
    check(aclrtResetEvent(event_.get(), later), "aclrtResetEvent");
  }

 private:
  std::unique_ptr<void, internal::Releaser<aclrtDestroyEvent>> event_;
};

}  // namespace tilepod::ops
