// How a tensor's elements lie in its storage.
#pragma once

#include "torch_npu/csrc/core/npu/DeviceUtils.h"

namespace at_npu::native {

inline int64_t get_npu_format(const at::Tensor& tensor) { return c10_npu::internal::backend().format_of(tensor); }

inline std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor) {
  return c10_npu::internal::backend().storage_sizes_of(tensor);
}

inline at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
  return c10_npu::internal::backend().cast(tensor, format);
}

inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                    bool /*keeps_format*/ = false) {
  return c10_npu::internal::backend().empty_like(at::empty(sizes, options.device(at::kMeta)), options.device(), format);
}

}  // namespace at_npu::native
