#include "front/pto/tile_moves.hpp"

#include "machine/region_moves.hpp"

namespace tilepod::front {
namespace {

void check_corner(Core& core, const TileFormat& to, const TileFormat& from, std::int64_t row, std::int64_t col) {
  if (from.fractal_rows == 0 || to.space == Space::Bias || to.space == Space::Scaling) return;
  if (row % from.fractal_rows == 0 && col % from.fractal_cols == 0) return;
  core.violate(
      {Fault::Misaligned,
       fmt::format("the window starts at row {}, column {}, but the chip loads whole fractals of {}x{} into {}", row,
                   col, from.fractal_rows, from.fractal_cols, name_of(to.space)),
       "start it on a fractal's boundary, and place the data with the TLOAD instead"});
}

/// The 910 turns bytes and floats in squares of two fractals, and lays them out by the valid region. The 950 does so
/// only for bytes in L0B.
void fit_to_squares(const Core& core, TileFormat& to, TileRef& dst, const TileFormat& from, bool is_extraction) {
  if (to.fractal_rows == 0 || from.fractal_row_major == to.fractal_row_major ||
      (core.chip().is_a5 && to.space != Space::L0B))
    return;
  const std::int64_t size = bytes_of(to.element);
  if (size == 4 && to.space == Space::L0A) dst.is_k_aligned = true;
  if (size == 1 && (to.space == Space::L0B || !is_extraction)) to.is_compact = true;
}

void move_by_scalar_unit(Core& core, const isa::Operand& into, const isa::Operand& from, Extents extents) {
  const Region dst = resolve(core, into, extents.rows, extents.cols, Use::Write);
  const Region src = resolve(core, from, extents.rows, extents.cols, Use::Read);
  isa::order(core, Pipe::V, Pipe::S, 0);
  core.step({Pipe::S, static_cast<std::uint64_t>(extents.rows * extents.cols), events::Cost::Plain,
             events::Flow::Elementwise});
  report_access(core, Use::Read, src);
  report_access(core, Use::Write, dst);
  copy_region(dst, src);
  isa::order(core, Pipe::S, Pipe::V, 0);
}

/// The 910's vector unit starts only at a block. Its library moves a single element, or any window that becomes
/// fractals, with the scalar unit.
void move_part(Core& core, const TileRef& dst, Extents dst_corner, const TileRef& src, Extents src_corner,
               Extents extents) {
  const std::int64_t col = dst_corner.cols + src_corner.cols;
  const bool is_aligned = col * bytes_of(src.format->element) % kBlockBytes == 0 ||
                          (!src.format->row_major && src.format->fractal_rows == 0);
  const bool is_single = extents.rows == 1 && extents.cols == 1;
  if (core.chip().is_a5 || core.launch().is_plain_call || (is_aligned && !is_single))
    return move_from_ub(core, dst, dst_corner, src, src_corner, extents);
  if (!is_single && dst.format->fractal_rows == src.format->fractal_rows) {
    core.violate(
        {Fault::Misaligned,
         fmt::format("the window starts at column {}, but the 910 moves {} within UB only from a multiple of {}", col,
                     name_of(src.format->element), kBlockBytes / bytes_of(src.format->element)),
         "start it on a block's boundary, or pick the elements with TGATHER"});
  }
  move_by_scalar_unit(core, tile_operand(core, dst, dst_corner.rows, dst_corner.cols, extents),
                      tile_operand(core, src, src_corner.rows, src_corner.cols, extents), extents);
}

void move_from_l1(Core& core, const TileRef& dst, const TileRef& src, std::int64_t row, std::int64_t col,
                  bool is_extraction) {
  const bool is_repeat =
      core.ops &&
      core.ops->repeats(Pipe::Mte1, {type_and_place(dst), type_and_place(src), valid_extents(dst), valid_extents(src),
                                     static_cast<std::uint64_t>(row), static_cast<std::uint64_t>(col),
                                     machine::word_of(dst.is_k_aligned, src.is_k_aligned)});
  if (!is_repeat) move_window(core, dst, src, row, col, is_extraction);
}

}  // namespace

void move_window(Core& core, TileRef dst, const TileRef& src, std::int64_t row, std::int64_t col, bool is_extraction) {
  TileFormat to = *dst.format;
  const TileFormat& from = *src.format;
  const bool turns_pairs =
      is_pair(from.element) && from.fractal_rows != 0 && from.fractal_row_major != to.fractal_row_major;
  // The tiles then count pairs along different directions.
  const auto as_in_source = [&](Extents extents) {
    if (!turns_pairs) return extents;
    return to.fractal_row_major ? Extents{divide_up(extents.rows, 2), extents.cols * 2}
                                : Extents{extents.rows * 2, divide_up(extents.cols, 2)};
  };
  check_window(core, from, row, col, as_in_source({dst.valid_rows, dst.valid_cols}), "source");
  check_corner(core, to, from, row, col);
  dst.format = &to;
  if (from.rows == 1 && to.space == Space::L0A) {
    to.fractal_rows = 0;  // the cube takes it as a vector
    to.row_major = true;
    to.is_compact = false;
  }
  if (!core.launch().is_plain_call) fit_to_squares(core, to, dst, from, is_extraction);
  const Extents stored = as_in_source(stored_extents(dst));
  const Extents moved = to.fractal_rows != 0
                            ? Extents{std::min(stored.rows, from.rows - row), std::min(stored.cols, from.cols - col)}
                            : Extents{dst.valid_rows, dst.valid_cols};
  const isa::Operand window = tile_operand(core, src, row, col, moved);
  if (!turns_pairs) [[likely]]
    return issue(core, isa::Copy{tile_operand(core, dst, 0, 0, moved), window, moved.rows, moved.cols});
  const isa::Operand into = tile_operand(core, dst, 0, 0, stored_extents(dst));
  issue(core, from.fractal_row_major ? isa::TurnPairs{into.transposed(), window, moved.rows, moved.cols}
                                     : isa::TurnPairs{into, window.transposed(), moved.cols, moved.rows});
}

void move_from_ub(Core& core, const TileRef& dst, Extents dst_corner, const TileRef& src, Extents src_corner,
                  Extents extents) {
  TileFormat to = *dst.format;
  const TileFormat& from = *src.format;
  // Fractals go to L1 as they are, so a destination of the other kind gets the transpose.
  if (to.space == Space::L1 && to.fractal_rows != 0 && from.fractal_rows != 0 && to.row_major != from.row_major) {
    to.row_major = from.row_major;
    to.fractal_row_major = from.fractal_row_major;
    std::swap(to.fractal_rows, to.fractal_cols);
  }
  if (to.space == Space::L1 && to.fractal_rows != 0 && !to.row_major) {
    extents.cols =
        std::min({round_up(extents.cols, to.fractal_cols), to.cols - dst_corner.cols, from.cols - src_corner.cols});
  }
  isa::Operand into =
      tile_operand(core, {&to, dst.data, dst.valid_rows, dst.valid_cols}, dst_corner.rows, dst_corner.cols, extents);
  const isa::Operand window = tile_operand(core, src, src_corner.rows, src_corner.cols, extents);
  if (to.space == Space::L1) into.core = isa::kCubeCore;
  issue(core, isa::Copy{into, window, extents.rows, extents.cols});
}

void move(TileRef dst, TileRef src) {
  Core& core = Core::begin("TMOV", TILEPOD_CALLER);
  const TileFormat& to = *dst.format;
  if (src.format->space == Space::L1) return move_from_l1(core, dst, src, 0, 0, false);
  Extents moved{std::min(dst.valid_rows, src.valid_rows), std::min(dst.valid_cols, src.valid_cols)};
  if (to.space == Space::Ub && to.row_major && to.fractal_rows == 0 && !core.chip().is_a5)
    moved.cols = round_up(moved.cols, kBlockBytes / bytes_of(to.element));
  move_from_ub(core, dst, {}, src, {}, moved);
}

void extract(TileRef dst, TileRef src, std::int64_t row, std::int64_t col) {
  Core& core = Core::begin("TEXTRACT", TILEPOD_CALLER);
  if (src.format->space == Space::L1) return move_from_l1(core, dst, src, row, col, true);
  check_window(core, *src.format, row, col, {dst.valid_rows, dst.valid_cols}, "source");
  move_part(core, dst, {}, src, {row, col}, {dst.valid_rows, dst.valid_cols});
}

void insert(TileRef dst, TileRef src, std::int64_t row, std::int64_t col) {
  Core& core = Core::begin("TINSERT", TILEPOD_CALLER);
  check_window(core, *dst.format, row, col, {src.valid_rows, src.valid_cols}, "destination");
  move_part(core, dst, {row, col}, src, {}, {src.valid_rows, src.valid_cols});
}

void arrange_scales(TileRef dst, TileRef src, bool is_turned) {
  Core& core = Core::begin("TMOV", TILEPOD_CALLER);
  const Extents extents = is_turned ? Extents{src.valid_cols, src.valid_rows} : Extents{dst.valid_rows, dst.valid_cols};
  TileFormat packed = *dst.format;
  packed.rows = static_cast<std::int32_t>(round_up(extents.rows, packed.fractal_rows));
  packed.cols = static_cast<std::int32_t>(round_up(extents.cols, packed.fractal_cols));
  dst.format = &packed;
  // In a tile of one row, the rows of scales follow each other.
  const std::int64_t pitch = src.format->rows == 1 && !is_turned ? extents.cols : src.format->cols;
  const auto rows = isa::Operand::plain(Space::Ub, src.format->element, address_of(core, src), pitch);
  issue(core, isa::Copy{tile_operand(core, dst, 0, 0, extents), is_turned ? rows.transposed() : rows, extents.rows,
                        extents.cols});
}

}  // namespace tilepod::front
