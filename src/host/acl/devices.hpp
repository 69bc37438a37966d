// Choosing devices.
#pragma once

#include "host/call.hpp"

namespace tilepod::host {

/// Throws CallError if the pod has no such device.
runtime::Device& device_numbered(int id);

}  // namespace tilepod::host
