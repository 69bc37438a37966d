// The current device of PyTorch's `npu` backend.
#pragma once

#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <vector>

#include "acl/acl.h"

namespace at {
class Tensor;
}

namespace c10_npu {
namespace internal {

/// What `import torch_npu` registers with PyTorch. Extensions reach it there, so they link nothing of tilepod's.
struct Backend : c10::impl::DeviceGuardImplInterface {
  virtual aclrtStream handle_of(c10::Stream stream) const = 0;
  /// Throws if a kernel has failed.
  virtual void raise_fault() const = 0;
  virtual int64_t format_of(const at::Tensor& tensor) const = 0;
  virtual std::vector<int64_t> storage_sizes_of(const at::Tensor& tensor) const = 0;
  virtual at::Tensor cast(const at::Tensor& tensor, int64_t format) const = 0;
  virtual at::Tensor empty_like(const at::Tensor& meta, c10::Device device, int64_t format) const = 0;
};

inline const Backend& backend() {
  TORCH_CHECK(c10::impl::hasDeviceGuardImpl(c10::kPrivateUse1), "there is no npu device; import torch_npu first");
  return *static_cast<const Backend*>(c10::impl::getDeviceGuardImpl(c10::kPrivateUse1));
}

inline c10::Device device_or_current(c10::DeviceIndex index) {
  return index < 0 ? backend().getDevice() : c10::Device(c10::kPrivateUse1, index);
}

}  // namespace internal

inline c10::DeviceIndex device_count() { return internal::backend().deviceCount(); }
inline c10::DeviceIndex current_device() { return internal::backend().getDevice().index(); }
inline void set_device(c10::DeviceIndex device) { internal::backend().setDevice({c10::kPrivateUse1, device}); }
inline void device_synchronize() { internal::backend().synchronizeDevice(current_device()); }

inline aclError GetDevice(int32_t* device) {
  *device = static_cast<unsigned char>(current_device());
  return ACL_SUCCESS;
}

inline aclError SetDevice(c10::DeviceIndex device) {
  set_device(device);
  return ACL_SUCCESS;
}

}  // namespace c10_npu

#define NPU_CHECK_ERROR(call)                                                         \
  do {                                                                                \
    const aclError npu_error_code = (call);                                           \
    TORCH_CHECK(npu_error_code == ACL_SUCCESS, #call " fails with ", npu_error_code); \
  } while (false)
