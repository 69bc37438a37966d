// The core on which a host thread runs kernels that were written for a CPU simulator: plain functions, one block.
#pragma once

namespace tilepod::device {

class Core;

/// Null unless a file of the program was built with -D__CPU_SIM.
Core* core_of_host_thread();

}  // namespace tilepod::device
