#include "formats.hpp"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/empty.h>
#include <c10/util/accumulate.h>

#include "devices.hpp"
#include "memory.hpp"
#include "operands.hpp"

namespace tilepod::npu {
namespace {

constexpr int64_t kFractalRows = 16;

std::atomic<bool> is_nz_allowed = true;

/// Matrices as columns of fractals. A fractal is 16 elements wide, or 32 if they are bytes.
struct Fractals {
  Fractals(c10::IntArrayRef sizes, int64_t bytes)
      : matrices(c10::multiply_integers(sizes.begin(), sizes.end() - 2)),
        rows(sizes.end()[-2]),
        cols(sizes.back()),
        element_bytes(bytes),
        width(bytes == 1 ? 32 : 16),
        down((rows + kFractalRows - 1) / kFractalRows),
        across((cols + width - 1) / width) {}
  explicit Fractals(const c10::Storage& storage)
      : Fractals(allocation_of(storage.data_ptr())->nz_sizes, allocation_of(storage.data_ptr())->nz_element_bytes) {}

  int64_t elements() const { return matrices * across * down * kFractalRows * width; }
  /// By matrix, padded row, column of fractals and byte.
  at::Tensor by_rows(const c10::Storage& storage) const {
    return bytes_on_cpu(storage).view({matrices, across, down * kFractalRows, width * element_bytes}).transpose(1, 2);
  }

  int64_t matrices;
  int64_t rows;
  int64_t cols;
  int64_t element_bytes;
  int64_t width;
  int64_t down;
  int64_t across;
};

/// Whether the tensor is to lie in fractals.
bool asks_for_nz(c10::IntArrayRef sizes, int64_t format) {
  if (format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NCDHW) return false;
  TORCH_CHECK_NOT_IMPLEMENTED(format == ACL_FORMAT_FRACTAL_NZ,
                              "tilepod has the formats ND (2), NCHW (0), NCDHW (30) and FRACTAL_NZ (29), but not ",
                              format);
  TORCH_CHECK(sizes.size() >= 2, "FRACTAL_NZ needs at least two axes, but the sizes are ", sizes);
  if (!is_nz_allowed) {
    TORCH_WARN_ONCE("allow_internal_format is False, so the tensor stays in ND");
  }
  return is_nz_allowed && c10::multiply_integers(sizes) > 0;
}

void require_npu(c10::Device device) {
  TORCH_CHECK(device.type() == kNpu, "only tensors on an npu have a format, but this one is on ", device);
}

}  // namespace

bool is_in_nz(const at::Tensor& tensor) {
  const Allocation* allocation = allocation_of(tensor.storage().data_ptr());
  return allocation != nullptr && !allocation->nz_sizes.empty();
}

c10::Storage rows_from_fractals(const c10::Storage& fractals) {
  const Fractals shape(fractals);
  const at::Tensor rows =
      shape.by_rows(fractals).flatten(2).narrow(1, 0, shape.rows).narrow(2, 0, shape.cols * shape.element_bytes);
  return rows.clone(c10::MemoryFormat::Contiguous).storage();
}

void write_fractals(const c10::Storage& fractals, const c10::Storage& rows) {
  const Fractals shape(fractals);
  const at::Tensor padded = at::constant_pad_nd(
      bytes_on_cpu(rows).view({shape.matrices, shape.rows, -1}),
      {0, (shape.across * shape.width - shape.cols) * shape.element_bytes, 0, shape.down * kFractalRows - shape.rows});
  shape.by_rows(fractals).copy_(padded.unflatten(2, {shape.across, -1}));
}

int64_t format_of(const at::Tensor& tensor) {
  require_npu(tensor.device());
  if (is_in_nz(tensor)) return ACL_FORMAT_FRACTAL_NZ;
  return tensor.dim() == 4 ? ACL_FORMAT_NCHW : tensor.dim() == 5 ? ACL_FORMAT_NCDHW : ACL_FORMAT_ND;
}

std::vector<int64_t> storage_sizes_of(const at::Tensor& tensor) {
  if (format_of(tensor) != ACL_FORMAT_FRACTAL_NZ) return tensor.sizes().vec();
  const Fractals shape(tensor.storage());
  std::vector<int64_t> sizes = allocation_of(tensor.storage().data_ptr())->nz_sizes;
  sizes.resize(sizes.size() - 2);
  sizes.insert(sizes.end(), {shape.across, shape.down, kFractalRows, shape.width});
  return sizes;
}

at::Tensor empty_in_format(c10::IntArrayRef sizes, const at::TensorOptions& options, int64_t format) {
  require_npu(options.device());
  if (!asks_for_nz(sizes, format)) return at::empty(sizes, options);
  const Fractals shape(sizes, static_cast<int64_t>(options.dtype().itemsize()));
  at::Tensor tensor = at::empty({shape.elements()}, options);
  tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  Allocation& allocation = *allocation_of(tensor.storage().data_ptr());
  allocation.nz_sizes = sizes.vec();
  allocation.nz_element_bytes = shape.element_bytes;
  return tensor;
}

at::Tensor cast(const at::Tensor& tensor, int64_t format) {
  require_npu(tensor.device());
  if (asks_for_nz(tensor.sizes(), format) == is_in_nz(tensor)) return tensor;
  at::Tensor result = empty_in_format(tensor.sizes(), tensor.options(), format);
  result.copy_(tensor);
  if (!entry::tilepod_is_timed()) return result;
  const std::string_view bytes(static_cast<const char*>(result.storage().data()), result.storage().nbytes());
  const entry::OperatorTask task{.name = "npu_format_cast",
                                 .stream = handle_of(current_stream(tensor.device())),
                                 .cast_bytes = std::ssize(bytes),
                                 .cast_digest = std::hash<std::string_view>{}(bytes)};
  check(entry::tilepod_note_operator(&task));
  return result;
}

void allow_nz(bool is_allowed) { is_nz_allowed = is_allowed; }

}  // namespace tilepod::npu
