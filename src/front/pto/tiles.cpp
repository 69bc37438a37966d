#include "front/pto/tiles.hpp"

#include "front/pto/automatic_flags.hpp"

namespace tilepod::front {
namespace {

isa::Operand layout_of(const TileFormat& format, isa::Address address, Extents stored) {
  const std::int64_t size = bytes_of(format.element);
  if (format.fractal_rows == 0) {
    const auto lines = isa::Operand::plain(format.space, format.element, address,
                                           (format.row_major ? format.cols : format.rows) * size);
    return format.row_major ? lines : lines.transposed();
  }
  const std::int64_t fractal_bytes = format.fractal_rows * format.fractal_cols * size;
  return {format.space,
          format.element,
          address,
          {format.fractal_row_major ? format.fractal_cols * size : size, format.fractal_rows,
           format.row_major ? format.fractal_rows * stored.cols * size : fractal_bytes},
          {format.fractal_row_major ? size : format.fractal_rows * size, format.fractal_cols,
           format.row_major ? fractal_bytes : stored.rows * format.fractal_cols * size}};
}

}  // namespace

Extents stored_extents(const TileRef& tile) {
  const TileFormat& format = *tile.format;
  if (!format.is_compact) return {format.rows, format.cols};
  const auto in_fractals = [](int valid, int fractal, int most) {
    return std::min((valid + fractal - 1) / fractal * fractal, most);
  };
  return {in_fractals(tile.valid_rows, format.fractal_rows, format.rows),
          in_fractals(tile.valid_cols, std::max(format.fractal_cols, tile.is_k_aligned ? 16 : 0), format.cols)};
}

isa::Address address_of(const Core& core, const TileRef& tile) {
  const TileFormat& format = *tile.format;
  if (tile.data == nullptr) [[unlikely]] {
    core.fail("the {}x{} {} tile has no address; give it one with TASSIGN, or build with --cce-pto-auto-enable",
              format.rows, format.cols, name_of(format.element));
  }
  return isa::address_of(tile.data);
}

isa::Operand tile_operand(const Core& core, const TileRef& tile, std::int64_t row, std::int64_t col, Extents extents) {
  const TileFormat& format = *tile.format;
  const Extents stored = stored_extents(tile);
  const auto [rows, cols] = extents;
  // A plain tile may run on into the bytes behind it, and kernels do that on purpose; fractals would fold over.
  const bool folds = format.fractal_rows != 0 && (row + rows > stored.rows || col + cols > stored.cols);
  if (rows < 0 || cols < 0 || folds) [[unlikely]] {
    core.fail(Fault::OutOfBounds, "{}x{} elements from row {}, column {} do not fit the {}x{} {} tile", rows, cols, row,
              col, stored.rows, stored.cols, name_of(format.element));
  }
  return layout_of(format, rows > 0 && cols > 0 ? address_of(core, tile) : 0, stored).from(row, col);
}

void check_window(const Core& core, const TileFormat& format, std::int64_t row, std::int64_t col, Extents window,
                  const char* role) {
  if (row + window.rows > format.rows || col + window.cols > format.cols) [[unlikely]] {
    core.fail(Fault::OutOfBounds, "a {}x{} window at row {}, column {} does not fit the {}x{} {} tile", window.rows,
              window.cols, row, col, format.rows, format.cols, role);
  }
}

isa::Operand plane_of(const TensorRef& tensor, std::int64_t offset) {
  const std::int64_t size = bytes_of(tensor.element);
  const bool by_columns = tensor.layout == TensorLayout::DN;
  const auto lines = isa::Operand::plain(Space::Global, tensor.element, isa::address_of(tensor.data) + offset * size,
                                         tensor.stride[by_columns ? 4 : 3] * size);
  return by_columns ? lines.transposed() : lines;
}

void check_shape(const Core& core, const TensorRef& tensor) {
  if (std::ranges::min(tensor.shape) < 0)
    core.fail("the tensor's shape ({}) is negative", fmt::join(tensor.shape, ", "));
}

void* tile_address(Space space, std::uint64_t offset) {
  const Core& core = Core::calling("TASSIGN", TILEPOD_CALLER);
  return core.buffer_base(space) + core.offset_in(space, offset);
}

void* tile_element(TileRef tile, std::int64_t index, bool is_written) {
  Core& core = Core::calling("GetValue or SetValue", TILEPOD_CALLER);
  const auto elements = isa::Operand::plain(Space::Ub, tile.format->element, address_of(core, tile), 0);
  const Region element = resolve_unaligned(core, elements.from(0, index), 1, 1);
  if (core.launch().kernel.places_tiles && core.is_observed()) [[unlikely]]
    AutomaticFlags::of(core).note_element(is_written ? Use::Write : Use::Read, element.span());
  return element.view.at(0, 0);
}

}  // namespace tilepod::front
