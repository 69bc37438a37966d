#include "operands.hpp"

#include <ATen/EmptyTensor.h>
#include <ATen/ops/empty.h>
#include <c10/core/CPUAllocator.h>

#include "formats.hpp"
#include "memory.hpp"

namespace tilepod::npu {
namespace {

/// An operator that enlarges its output moves it to the CPU's memory.
c10::Storage storage_on_cpu(const c10::Storage& storage) {
  return {{}, storage.nbytes(), c10::DataPtr(storage.data_ptr().get(), c10::kCPU), c10::GetCPUAllocator(), true};
}

at::Tensor tensor_on_cpu(c10::Storage storage, caffe2::TypeMeta type, c10::IntArrayRef sizes, c10::IntArrayRef strides,
                         int64_t offset) {
  at::Tensor tensor =
      at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(c10::DispatchKey::CPU), type);
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides, offset);
  return tensor;
}

at::Tensor viewed_as(const at::Tensor& tensor, c10::Storage storage) {
  at::Tensor view =
      tensor_on_cpu(std::move(storage), tensor.dtype(), tensor.sizes(), tensor.strides(), tensor.storage_offset());
  view._set_conj(tensor.is_conj());
  view._set_neg(tensor.is_neg());
  return view;
}

struct Axis {
  int64_t stride;  // in bytes
  int64_t size;

  auto operator<=>(const Axis&) const = default;
};

void add_rows(std::vector<entry::Touched>& touched, entry::Touched rows, c10::ArrayRef<Axis> outer) {
  if (outer.empty()) return touched.push_back(rows);
  for (int64_t index = 0; index < outer.back().size; ++index) {
    add_rows(touched, rows, outer.slice(0, outer.size() - 1));
    rows.data = static_cast<const char*>(rows.data) + outer.back().stride;
  }
}

/// Only the checker needs the gaps between a view's elements.
void add_touched(std::vector<entry::Touched>& touched, const at::Tensor& tensor, bool is_written) {
  if (tensor.numel() == 0) return;
  if (is_in_nz(tensor) || !entry::tilepod_is_checked()) {
    const auto bytes = static_cast<int64_t>(tensor.storage().nbytes());
    return touched.push_back({tensor.storage().data(), bytes, 1, bytes, is_written});
  }
  std::vector<Axis> axes;
  for (int64_t axis = 0; axis < tensor.dim(); ++axis) {
    if (tensor.size(axis) > 1) axes.push_back({tensor.stride(axis) * tensor.element_size(), tensor.size(axis)});
  }
  std::sort(axes.begin(), axes.end());
  entry::Touched rows{tensor.const_data_ptr(), tensor.element_size(), 1, 0, is_written};
  auto axis = axes.begin();
  for (; axis != axes.end() && axis->stride <= rows.run_bytes; ++axis)
    rows.run_bytes += (axis->size - 1) * axis->stride;
  rows.pitch = axis != axes.end() ? axis->stride : rows.run_bytes;
  for (; axis != axes.end() && axis->stride == rows.pitch * rows.runs; ++axis) rows.runs *= axis->size;
  add_rows(touched, rows, std::vector(axis, axes.end()));
}

}  // namespace

at::Tensor bytes_on_cpu(const c10::Storage& storage) {
  return tensor_on_cpu(storage_on_cpu(storage), caffe2::TypeMeta::Make<uint8_t>(),
                       {static_cast<int64_t>(storage.nbytes())}, {1}, 0);
}

at::Tensor Operands::on_cpu(const at::Tensor& tensor, bool is_written) {
  for (Operand& known : operands_) {
    if (!known.on_device.is_same(tensor)) continue;
    known.is_written = known.is_written || is_written;
    return known.on_cpu;
  }
  c10::Storage& storage = storages_[tensor.storage().unsafeGetStorageImpl()];
  if (!storage) storage = is_in_nz(tensor) ? rows_from_fractals(tensor.storage()) : storage_on_cpu(tensor.storage());
  return operands_.emplace_back(Operand{tensor, viewed_as(tensor, storage), is_written}).on_cpu;
}

void Operands::write_back() {
  for (const Operand& operand : operands_) {
    const at::Tensor& tensor = operand.on_device;
    const at::Tensor& result = operand.on_cpu;
    if (!operand.is_written) continue;
    if (is_in_nz(tensor)) {
      TORCH_CHECK(tensor.sizes() == result.sizes(), "a tensor in NZ cannot be resized from ", tensor.sizes(), " to ",
                  result.sizes());
      write_fractals(tensor.storage(), result.storage());
      continue;
    }
    if (result.storage().data() != tensor.storage().data() && result.storage().nbytes() > 0) {
      TORCH_CHECK(tensor.storage().resizable(), "Trying to resize storage that is not resizable");
      tensor.storage().set_data_ptr_noswap(device_allocator().allocate(result.storage().nbytes()));
      tensor.storage().set_nbytes(result.storage().nbytes());
      bytes_on_cpu(tensor.storage()).copy_(bytes_on_cpu(result.storage()));
    }
    if (tensor.sizes() != result.sizes() || tensor.strides() != result.strides())
      tensor.unsafeGetTensorImpl()->set_sizes_and_strides(result.sizes(), result.strides(), result.storage_offset());
  }
}

at::Tensor Operands::on_device(const at::Tensor& result, c10::Device device) {
  for (const Operand& operand : operands_) {
    if (operand.on_cpu.is_same(result)) return operand.on_device;
  }
  at::Tensor tensor = at::empty(result.sizes(), result.options().device(device));
  on_cpu(tensor, true).copy_(result);
  return tensor;
}

std::vector<entry::Touched> Operands::touched() const {
  std::vector<entry::Touched> touched;
  for (const Operand& operand : operands_) add_touched(touched, operand.on_device, operand.is_written);
  return touched;
}

}  // namespace tilepod::npu
