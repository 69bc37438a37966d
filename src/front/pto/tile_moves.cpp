// TMOV and TEXTRACT: moves between a core's buffers.
#include "front/pto/tiles.hpp"
#include "tilepod/front/tiles.hpp"

namespace tilepod::front {
namespace {

void check_corner(Core& core, const TileFormat& to, const TileFormat& from, std::int64_t row, std::int64_t col) {
  if (from.fractal_rows == 0 || (to.space != Space::L0A && to.space != Space::L0B)) return;
  if (row % from.fractal_rows == 0 && col % from.fractal_cols == 0) return;
  core.violate(
      {Fault::Misaligned,
       fmt::format("the window starts at row {}, column {}, but the chip loads whole fractals of {}x{} into {}", row,
                   col, from.fractal_rows, from.fractal_cols, name_of(to.space)),
       "start it on a fractal's boundary, and place the data with the TLOAD instead"});
}

/// The 910 turns bytes and floats in squares of two fractals, and lays them out by the valid region.
void fit_to_squares(TileFormat& to, TileRef& dst, const TileFormat& from, bool is_extraction) {
  if (to.fractal_rows == 0 || from.fractal_row_major == to.fractal_row_major) return;
  const std::int64_t size = bytes_of(to.element);
  if (size == 4 && to.space == Space::L0A) dst.is_k_aligned = true;
  if (size == 1 && (to.space == Space::L0B || !is_extraction)) to.is_compact = true;
}

/// The window of `src` that fills `dst`. Fractals move whole, as far as both tiles reach.
void move_window(Core& core, TileRef dst, const TileRef& src, std::int64_t row, std::int64_t col, bool is_extraction) {
  TileFormat to = *dst.format;
  const TileFormat& from = *src.format;
  if (row + dst.valid_rows > from.rows || col + dst.valid_cols > from.cols) {
    core.fail(Fault::OutOfBounds, "a {}x{} window at row {}, column {} does not fit the {}x{} source tile",
              dst.valid_rows, dst.valid_cols, row, col, from.rows, from.cols);
  }
  check_corner(core, to, from, row, col);
  dst.format = &to;
  if (!core.chip().is_a5 && !core.launch().is_plain_call) fit_to_squares(to, dst, from, is_extraction);
  const Extents stored = stored_extents(dst);
  const Extents moved = to.fractal_rows != 0
                            ? Extents{std::min(stored.rows, from.rows - row), std::min(stored.cols, from.cols - col)}
                            : Extents{dst.valid_rows, dst.valid_cols};
  issue(core, isa::Copy{tile_operand(core, dst, 0, 0, moved), tile_operand(core, src, row, col, moved), moved.rows,
                        moved.cols});
}

}  // namespace

void move(TileRef dst, TileRef src, bool relu) {
  Core& core = Core::begin("TMOV", TILEPOD_CALLER);
  const TileFormat& to = *dst.format;
  if (src.format->space == Space::L1) return move_window(core, dst, src, 0, 0, false);
  Extents moved{std::min(dst.valid_rows, src.valid_rows), std::min(dst.valid_cols, src.valid_cols)};
  const bool is_accumulator = src.format->space == Space::L0C;
  if (is_accumulator && to.fractal_cols != 0)
    moved.cols = std::min<std::int64_t>(round_up(moved.cols, to.fractal_cols), to.cols);
  if (to.space == Space::Ub && to.row_major && to.fractal_rows == 0 && !core.chip().is_a5)
    moved.cols = round_up(moved.cols, kBlockBytes / bytes_of(to.element));
  const isa::Operand into = tile_operand(core, dst, 0, 0, moved);
  const isa::Operand from = tile_operand(core, src, 0, 0, moved);
  is_accumulator ? issue(core, isa::Fixpipe{into, from, moved.rows, moved.cols, relu})
                 : issue(core, isa::Copy{into, from, moved.rows, moved.cols});
}

void move_to_vector_cores(TileRef dst, TileRef src, Sharing sharing, bool relu) {
  Core& core = Core::begin("TMOV", TILEPOD_CALLER);
  const bool by_rows = sharing == Sharing::ByRows;
  const bool by_columns = sharing == Sharing::ByColumns;
  if ((by_rows && src.valid_rows % 2 != 0) || (by_columns && src.valid_cols % 32 != 0)) {
    core.fail("an accumulator is shared by an even number of rows or by a multiple of 32 columns, but has {}x{}",
              src.valid_rows, src.valid_cols);
  }
  const Extents share{by_rows ? src.valid_rows / 2 : std::min(src.valid_rows, dst.valid_rows),
                      by_columns ? src.valid_cols / 2 : std::min(src.valid_cols, dst.valid_cols)};
  for (const int vector : {0, 1}) {
    if (sharing == (vector == 0 ? Sharing::SecondOnly : Sharing::FirstOnly)) continue;
    isa::Operand into = tile_operand(core, dst, 0, 0, share);
    into.core = static_cast<std::int8_t>(isa::kFirstVectorCore + vector);
    const isa::Operand from =
        tile_operand(core, src, by_rows ? vector * share.rows : 0, by_columns ? vector * share.cols : 0, share);
    issue(core, isa::Fixpipe{into, from, share.rows, share.cols, relu});
  }
}

void extract(TileRef dst, TileRef src, std::int64_t row, std::int64_t col) {
  move_window(Core::begin("TEXTRACT", TILEPOD_CALLER), dst, src, row, col, true);
}

}  // namespace tilepod::front
