#include "device/tile_memory.hpp"

#include <algorithm>

#include "device/core.hpp"

namespace tilepod::device {
namespace {

simd::MatrixView view_of(const entry::TileRef& tile, Extents stored) {
  const entry::TileFormat& format = *tile.format;
  const auto size = static_cast<std::int64_t>(size_of(format.element));
  auto* data = static_cast<std::byte*>(tile.data);
  if (format.box_rows == 0) {
    return format.row_major ? simd::MatrixView{data, {format.cols * size}, {size}}
                            : simd::MatrixView{data, {size}, {format.rows * size}};
  }
  const std::int64_t box_bytes = format.box_rows * format.box_cols * size;
  return {data,
          {format.box_row_major ? format.box_cols * size : size, format.box_rows,
           format.row_major ? format.box_rows * stored.cols * size : box_bytes},
          {format.box_row_major ? size : format.box_rows * size, format.box_cols,
           format.row_major ? box_bytes : stored.rows * format.box_cols * size}};
}

}  // namespace

const char* name_of(Space space) {
  static constexpr std::array kNames = {"UB", "L1", "L0A", "L0B", "L0C", "the bias buffer", "the scaling buffer", "GM"};
  return kNames.at(static_cast<int>(space));
}

Extents stored_extents(const entry::TileRef& tile) {
  const entry::TileFormat& format = *tile.format;
  if (!format.is_compact) return {format.rows, format.cols};
  const auto in_boxes = [](int valid, int box, int most) { return std::min((valid + box - 1) / box * box, most); };
  return {in_boxes(tile.valid_rows, format.box_rows, format.rows),
          in_boxes(tile.valid_cols, format.box_cols, format.cols)};
}

void check_tile(Core& core, const entry::TileRef& tile, const std::byte* end) {
  const entry::TileFormat& format = *tile.format;
  const std::byte* base = core.buffer_base(format.space);
  const auto* begin = static_cast<const std::byte*>(tile.data);
  if (begin >= base && begin < end && end <= base + core.buffer_bytes(format.space) && core.has_buffer(format.space)) {
    [[likely]] return;
  }
  const std::string what = fmt::format("the {}x{} {} tile", format.rows, format.cols, name_of(format.element));
  if (!core.has_buffer(format.space)) {
    const bool is_cube = core.kind() == entry::CoreKind::Cube;
    core.fail("{} lies in {}, which a {} core does not have; mark the kernel {} or change its --cce-aicore-arch", what,
              name_of(format.space), is_cube ? "cube" : "vector", is_cube ? "__vector__" : "__cube__");
  }
  if (begin == nullptr) core.fail("{} has no address; give it one with TASSIGN", what);
  core.fail("out of bounds: {} at offset {} takes {} bytes and ends at {}, but {} holds {} bytes on the {}", what,
            begin - base, end - begin, end - base, name_of(format.space), core.buffer_bytes(format.space),
            core.chip().name);
}

Region tile_region(Core& core, const entry::TileRef& tile, std::int64_t row, std::int64_t col, std::int64_t rows,
                   std::int64_t cols) {
  const entry::TileFormat& format = *tile.format;
  const Extents stored = stored_extents(tile);
  // A plain tile may run on into the bytes behind it, and kernels do that on purpose; boxes would fold over.
  const bool folds = format.box_rows != 0 && (row + rows > stored.rows || col + cols > stored.cols);
  if (rows < 0 || cols < 0 || folds) {
    core.fail("out of bounds: {}x{} elements from row {}, column {} do not fit the {}x{} {} tile", rows, cols, row, col,
              stored.rows, stored.cols, name_of(format.element));
  }
  const Region region{view_of(tile, stored).from(row, col), rows, cols, format.element, format.space};
  constexpr std::uintptr_t kAlignment = 32;
  if (reinterpret_cast<std::uintptr_t>(tile.data) % kAlignment != 0 && core.is_checked()) [[unlikely]] {
    core.report(events::Fault::Misaligned,
                fmt::format("{} uses a tile at offset {} of {}, which is no multiple of {}; the chip hangs or faults",
                            core.instruction(), static_cast<std::byte*>(tile.data) - core.buffer_base(format.space),
                            name_of(format.space), kAlignment));
  }
  if (!region.is_empty()) check_tile(core, tile, region.view.at(rows - 1, cols - 1) + size_of(format.element));
  return region;
}

}  // namespace tilepod::device
