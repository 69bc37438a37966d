// Calls the CPU's kernel of an operator.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include <functional>

namespace tilepod::npu {

/// `value`, with `change` applied to each defined tensor in it.
c10::IValue with_tensors_changed(const c10::IValue& value, const std::function<at::Tensor(const at::Tensor&)>& change);

bool is_written(const c10::Argument& argument);

/// Replaces the arguments by the results.
void call_on_cpu(const c10::OperatorHandle& op, c10::Stack& values);

}  // namespace tilepod::npu
