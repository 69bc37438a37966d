// Scopes with another current device or stream.
#pragma once

#include <c10/core/StreamGuard.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

struct NPUGuard : c10::DeviceGuard {
  using DeviceGuard::DeviceGuard;
  explicit NPUGuard(c10::DeviceIndex device) : DeviceGuard(internal::device_or_current(device)) {}
};

using OptionalNPUGuard = c10::OptionalDeviceGuard;
using NPUStreamGuard = c10::StreamGuard;

}  // namespace c10_npu
