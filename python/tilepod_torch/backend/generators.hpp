// Random numbers for the device, apart from the CPU's.
#pragma once

#include <ATen/core/Generator.h>

namespace tilepod::npu {

at::Generator new_generator(c10::DeviceIndex device);
const at::Generator& default_generator(c10::DeviceIndex device);
/// The one that draws its numbers. Throws for a generator of another kind of device.
at::Generator on_cpu(const at::Generator& generator);

}  // namespace tilepod::npu
