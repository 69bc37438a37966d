// Binding tiles, and moves between a core's buffers.
#include <algorithm>

#include "device/core.hpp"
#include "device/tile_memory.hpp"
#include "tilepod/entry/tiles.hpp"

namespace tilepod::entry {
namespace {

using device::Core;
using device::Region;
using device::Use;

Pipe pipe_of_move(Space to, Space from) {
  if (from == Space::Ub) return Pipe::V;
  return from == Space::L0C || to == Space::Scaling ? Pipe::Fix : Pipe::Mte1;
}

std::int64_t in_whole_boxes(std::int64_t count, std::int64_t box) {
  return box == 0 ? count : (count + box - 1) / box * box;
}

void move_region(Core& core, const Region& dst, const Region& src, bool relu) {
  core.step(pipe_of_move(dst.space, src.space), dst.bytes());
  report_access(core, Use::Read, src);
  report_access(core, Use::Write, dst);
  convert_region(dst, src, relu);
}

/// The window of `src` that fills `dst`. Boxes move whole, as far as both tiles reach.
void move_window(Core& core, const TileRef& dst, const TileRef& src, std::int64_t row, std::int64_t col) {
  const TileFormat& to = *dst.format;
  const TileFormat& from = *src.format;
  if (row + dst.valid_rows > from.rows || col + dst.valid_cols > from.cols) {
    core.fail("out of bounds: a {}x{} window at row {}, column {} does not fit the {}x{} source tile", dst.valid_rows,
              dst.valid_cols, row, col, from.rows, from.cols);
  }
  const bool is_boxed = to.box_rows != 0;
  const device::Extents stored = device::stored_extents(dst);
  const std::int64_t rows = is_boxed ? std::min(stored.rows, from.rows - row) : dst.valid_rows;
  const std::int64_t cols = is_boxed ? std::min(stored.cols, from.cols - col) : dst.valid_cols;
  move_region(core, tile_region(core, dst, rows, cols), tile_region(core, src, row, col, rows, cols), false);
}

}  // namespace

void* tile_address(Space space, std::uint64_t offset) {
  const Core& core = Core::calling("TASSIGN", TILEPOD_CALLER);
  const auto base = reinterpret_cast<std::uintptr_t>(core.buffer_base(space));
  return reinterpret_cast<void*>(offset - base < Core::kSpanPerBuffer ? offset : base + offset);
}

void* tile_element(TileRef tile, std::int64_t index) {
  Core& core = Core::calling("GetValue or SetValue", TILEPOD_CALLER);
  const auto size = static_cast<std::int64_t>(size_of(tile.format->element));
  std::byte* element = static_cast<std::byte*>(tile.data) + index * size;
  if (element < core.buffer_base(Space::Ub) && tile.data != nullptr) {
    core.fail("out of bounds: element {} of the tile lies before the start of UB", index);
  }
  check_tile(core, tile, std::max(element, static_cast<std::byte*>(tile.data)) + size);
  return element;
}

void move(TileRef dst, TileRef src, bool relu) {
  Core& core = Core::issue("TMOV", TILEPOD_CALLER);
  if (src.format->space == Space::L1) return move_window(core, dst, src, 0, 0);
  std::int64_t rows = std::min(dst.valid_rows, src.valid_rows);
  std::int64_t cols = std::min(dst.valid_cols, src.valid_cols);
  if (src.format->space == Space::L0C)
    cols = std::min<std::int64_t>(in_whole_boxes(cols, dst.format->box_cols), dst.format->cols);
  move_region(core, tile_region(core, dst, rows, cols), tile_region(core, src, rows, cols), relu);
}

void extract(TileRef dst, TileRef src, std::int64_t row, std::int64_t col) {
  move_window(Core::issue("TEXTRACT", TILEPOD_CALLER), dst, src, row, col);
}

}  // namespace tilepod::entry
