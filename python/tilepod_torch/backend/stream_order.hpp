// Runs PyTorch's own operators on the CPU, behind the earlier tasks of the current stream.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

namespace tilepod::npu {

void run_in_stream_order(const c10::OperatorHandle& op, c10::Stack* stack);

}  // namespace tilepod::npu
