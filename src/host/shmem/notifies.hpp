// The notifies that kernels record behind their SDMA transfers.
#pragma once

#include "host/handles.hpp"
#include "runtime/notify.hpp"

namespace tilepod::host {

Handles<runtime::Notify>& notifies();

}  // namespace tilepod::host
