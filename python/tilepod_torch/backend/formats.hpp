// Tensors whose storage holds fractals. Their sizes and strides stay those of plain rows.
#pragma once

#include <ATen/core/Tensor.h>

namespace tilepod::npu {

bool is_in_nz(const at::Tensor& tensor);
/// A copy in the CPU's memory.
c10::Storage rows_from_fractals(const c10::Storage& fractals);
void write_fractals(const c10::Storage& fractals, const c10::Storage& rows);

/// Formats are aclFormat's numbers.
int64_t format_of(const at::Tensor& tensor);
std::vector<int64_t> storage_sizes_of(const at::Tensor& tensor);
at::Tensor empty_in_format(c10::IntArrayRef sizes, const at::TensorOptions& options, int64_t format);
at::Tensor cast(const at::Tensor& tensor, int64_t format);

/// torch.npu.config.allow_internal_format
void allow_nz(bool is_allowed);

}  // namespace tilepod::npu
