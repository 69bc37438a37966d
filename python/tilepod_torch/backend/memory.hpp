// Each tensor's storage is an allocation of its own, so that it has its own bounds.
#pragma once

#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/Storage.h>

#include <vector>

namespace tilepod::npu {

struct Allocation {
  void* data;
  std::size_t bytes;
  c10::Stream stream;                  // that was current when it was made
  bool has_other_streams = false;      // by record_stream
  std::vector<int64_t> nz_sizes = {};  // of the tensor that it holds in fractals, if it does
  int64_t nz_element_bytes = 0;
};

/// Null for an empty storage, or one over memory of the program's.
Allocation* allocation_of(const c10::DataPtr& pointer);

c10::DeviceAllocator& device_allocator();
c10::Allocator& pinned_allocator();
bool is_pinned(const void* address);

}  // namespace tilepod::npu
