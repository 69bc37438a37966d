// The current device and streams of each thread, and failures of the runtime as exceptions.
#pragma once

#include <c10/core/Stream.h>

#include "acl/acl.h"

namespace tilepod::npu {

inline constexpr c10::DeviceType kNpu = c10::DeviceType::PrivateUse1;

/// Throws if a kernel has failed. The pod then works again.
void raise_fault();
/// The same, and for the result of a call of the runtime.
void check(int result);

/// Makes it the runtime's too.
c10::Device current_device();
void set_device(c10::Device device);

c10::Stream current_stream(c10::Device device);
void set_stream(c10::Stream stream);
c10::Stream pooled_stream(c10::Device device);
aclrtStream handle_of(c10::Stream stream);

}  // namespace tilepod::npu
