// The operators that only make or resize storage, and the registration of all others.
#include <ATen/EmptyTensor.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/resize_cpu_dispatch.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "devices.hpp"
#include "formats.hpp"
#include "memory.hpp"
#include "storage_operators.hpp"
#include "stream_order.hpp"

namespace tilepod::npu {
namespace {

constexpr c10::DispatchKeySet kNpuKeys(c10::DispatchKey::PrivateUse1);

at::Tensor empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> type, std::optional<at::Layout> /*layout*/,
                 std::optional<at::Device> device, std::optional<bool> /*is_pinned*/,
                 std::optional<at::MemoryFormat> format) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_generic(sizes, &device_allocator(), kNpuKeys, c10::dtype_or_default(type), format);
}

at::Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides, std::optional<at::ScalarType> type,
                         std::optional<at::Layout> /*layout*/, std::optional<at::Device> device,
                         std::optional<bool> /*is_pinned*/) {
  const c10::OptionalDeviceGuard guard(device);
  return at::detail::empty_strided_generic(sizes, strides, &device_allocator(), kNpuKeys, c10::dtype_or_default(type));
}

const at::Tensor& resize(const at::Tensor& tensor, c10::IntArrayRef sizes, std::optional<at::MemoryFormat> format) {
  if (tensor.sizes() == sizes && !format) return tensor;
  TORCH_CHECK(!is_in_nz(tensor), "a tensor in NZ cannot be resized from ", tensor.sizes(), " to ", sizes);
  const std::size_t bytes =
      at::detail::computeStorageNbytesContiguous(sizes, tensor.itemsize(), tensor.storage_offset());
  if (bytes > tensor.storage().nbytes()) resize_storage(tensor.storage(), bytes);
  return at::cpu::resize_(tensor, sizes, format);
}

at::Tensor& drop_storage(at::Tensor& tensor) { return tensor.set_(at::empty({0}, tensor.options())); }

/// On the chip it keeps a tensor's format, but not its strides. Kernels count on both.
at::Tensor empty_like(const at::Tensor& tensor, std::optional<at::ScalarType> type,
                      std::optional<at::Layout> /*layout*/, std::optional<at::Device> device,
                      std::optional<bool> is_pinned, std::optional<at::MemoryFormat> format) {
  const at::TensorOptions options = at::TensorOptions(type.value_or(tensor.scalar_type()))
                                        .device(device.value_or(tensor.device()))
                                        .pinned_memory(is_pinned);
  if (is_in_nz(tensor) && tensor.dim() >= 2 && options.device().type() == kNpu)
    return empty_in_format(tensor.sizes(), options, ACL_FORMAT_FRACTAL_NZ);
  return at::empty(tensor.sizes(), options, format == at::MemoryFormat::Preserve ? std::nullopt : format);
}

at::Tensor clone(const at::Tensor& tensor, std::optional<at::MemoryFormat> format) {
  return empty_like(tensor, {}, {}, {}, {}, format).copy_(tensor);
}

void record_stream(at::Tensor& tensor, at::Stream stream) {
  device_allocator().recordStream(tensor.storage().data_ptr(), stream);
}

/// For kernels of the CPU that touch no elements.
void run_as_on_cpu(const c10::OperatorHandle& op, c10::Stack* stack) {
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
}

/// Some operators have a form for all backends, which would go before the fallback. It may be slow, and keeps strides.
bool prefers_cpu_kernel(const c10::OperatorName& name) {
  const std::optional<c10::OperatorHandle> op = c10::Dispatcher::singleton().findSchema(name);
  return op && name.name.starts_with("aten::") && op->hasKernelForDispatchKey(c10::DispatchKey::CPU) &&
         (op->hasKernelForDispatchKey(c10::DispatchKey::CompositeExplicitAutograd) ||
          op->hasKernelForDispatchKey(c10::DispatchKey::CompositeExplicitAutogradNonFunctional)) &&
         !op->hasKernelForDispatchKey(c10::DispatchKey::PrivateUse1);
}

}  // namespace

void resize_storage(const c10::Storage& storage, std::size_t bytes) {
  TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
  const at::TensorOptions options = at::TensorOptions(at::kByte).device(storage.device());
  const at::Tensor resized = at::empty({static_cast<int64_t>(bytes)}, options);
  if (const auto kept = static_cast<int64_t>(std::min(bytes, storage.nbytes())); kept > 0)
    resized.narrow(0, 0, kept).copy_(at::empty({0}, options).set_(storage, 0, {kept}, {1}));
  storage.set_data_ptr_noswap(resized.storage().set_data_ptr({nullptr, storage.device()}));
  storage.set_nbytes(bytes);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  library.impl("empty_like", empty_like);
  library.impl("resize_", resize);
  library.impl("set_", drop_storage);
  library.impl("clone", clone);
  library.impl("record_stream", record_stream);
  for (const char* name :
       {"set_.source_Storage", "set_.source_Storage_storage_offset", "set_.source_Tensor", "is_set_to"})
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<run_as_on_cpu>());
  std::vector<std::string> names{"copy_", "convolution", "convolution_backward"};
  for (const c10::OperatorName& name : c10::Dispatcher::singleton().getAllOpNames()) {
    if (prefers_cpu_kernel(name)) names.push_back(toString(name));
  }
  for (const std::string& name : names)
    library.impl(name.c_str(), torch::CppFunction::makeFromBoxedFunction<run_in_stream_order>());
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<run_in_stream_order>());
}

TORCH_LIBRARY_FRAGMENT(npu, library) {
  library.def("npu_format_cast(Tensor self, int acl_format) -> Tensor", cast);
  library.def("get_npu_format(Tensor self) -> int", format_of);
}

}  // namespace tilepod::npu
