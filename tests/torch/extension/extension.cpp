// One launch, as a function of a pybind11 module and as an operator.
#include <torch/csrc/utils/pybind.h>
#include <torch/library.h>

#include "torch_npu/csrc/core/npu/NPUException.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"
#include "torch_npu/csrc/framework/utils/CalcuOpUtil.h"
#include "torch_npu/csrc/framework/utils/OpAdapter.h"

// The compiler defines this for a kernel that its own file does not launch.
void doubling(uint32_t blocks, void* l2_control, aclrtStream stream, float* out, float* in, int count);

namespace {

at::Tensor twice(const at::Tensor& in, int64_t count) {
  TORCH_CHECK(torch_npu::utils::is_npu(in), "it is on ", in.device());
  const c10_npu::NPUGuard guard(in.device());
  int32_t device = 0;
  NPU_CHECK_ERROR(aclrtGetDevice(&device));
  TORCH_CHECK(device == in.get_device());
  at::Tensor out = at_npu::native::empty_with_format(in.sizes(), in.options(), at_npu::native::get_npu_format(in));
  aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
  at_npu::native::OpCommand::RunOpApi("doubling", [&] {
    doubling(1, nullptr, stream, out.data_ptr<float>(), in.data_ptr<float>(), static_cast<int>(count));
    return 0;
  });
  return out;
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(npu, library) { library.def("twice(Tensor x, int count) -> Tensor"); }
TORCH_LIBRARY_IMPL(npu, PrivateUse1, library) { library.impl("twice", twice); }

PYBIND11_MODULE(extension, module) {
  module.def("twice", twice);
  module.def("to_nz", [](const at::Tensor& in) { return at_npu::native::npu_format_cast(in, ACL_FORMAT_FRACTAL_NZ); });
  module.def("storage_sizes", at_npu::native::get_npu_storage_sizes);
  module.def("stream", [] { return reinterpret_cast<uintptr_t>(c10_npu::getCurrentNPUStream().stream()); });
}
