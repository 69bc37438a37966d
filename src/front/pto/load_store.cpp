#include "front/pto/load_store.hpp"

#include "front/pto/copy_limits.hpp"
#include "front/pto/images.hpp"
#include "front/pto/outlet.hpp"

namespace tilepod::front {
namespace {

/// A matrix of the tensor, and its place in the tile. Its rows are the lines that lie together in the tensor.
struct Piece {
  isa::Operand global;
  isa::Operand tile;
  std::int64_t rows;
  std::int64_t cols;
};

template <typename Visit>
void for_each_fractal_piece(const Core& core, const TileRef& tile, const TensorRef& tensor, Visit visit) {
  const std::int64_t size = bytes_of(tensor.element);
  const std::int64_t* shape = tensor.shape;
  const std::int64_t rows = std::min<std::int64_t>(tile.valid_rows, shape[2] * shape[3]);
  const std::int64_t width = shape[1] * shape[4];
  for (std::int64_t batch = 0; batch < shape[0] && width > 0 && batch * width < tile.valid_cols; ++batch) {
    const std::int64_t cols = std::min(width, tile.valid_cols - batch * width);
    const isa::Operand global{Space::Global,
                              tensor.element,
                              isa::address_of(tensor.data) + batch * tensor.stride[0] * size,
                              {tensor.stride[3] * size, std::max<std::int64_t>(shape[3], 1), tensor.stride[2] * size},
                              {size, shape[4], tensor.stride[1] * size}};
    visit(Piece{global, tile_operand(core, tile, 0, batch * width, {rows, cols}), rows, cols});
  }
}

/// The pieces have a row for each row of A or column of B. Outer matrices stack up along those.
template <typename Visit>
void for_each_piece_of_scales(const Core& core, const TileRef& tile, const TensorRef& tensor, Visit visit) {
  using enum TensorLayout;
  const bool is_of_b = tensor.layout >= MX_B_ND;
  const bool has_fractals = tensor.layout == MX_A_ZZ || tensor.layout == MX_B_NN;
  const bool is_by_line = tensor.layout == MX_A_ND || tensor.layout == MX_B_DN;
  const std::int64_t* shape = tensor.shape;
  const std::int64_t* stride = tensor.stride;
  const int along = is_by_line ? 3 : 2;
  // Without fractals the chip takes the counts from the tile.
  const std::int64_t lines = has_fractals ? shape[1] * shape[3] : is_of_b ? tile.valid_cols : tile.valid_rows;
  const std::int64_t groups = has_fractals ? shape[along] * shape[4] : is_of_b ? tile.valid_rows : tile.valid_cols;
  const isa::Axis across = has_fractals ? isa::Axis{stride[3], std::max<std::int64_t>(shape[3], 1), stride[1]}
                                        : isa::Axis{stride[is_by_line ? 2 : 3]};
  const isa::Axis pairs = stride[along] == 2 ? isa::Axis{1} : isa::Axis{1, 2, stride[along]};
  for (std::int64_t outer = 0; outer < shape[0]; ++outer) {
    const isa::Operand global{Space::Global, tensor.element, isa::address_of(tensor.data) + outer * stride[0], across,
                              pairs};
    visit(Piece{global,
                is_of_b ? tile_operand(core, tile, 0, outer * lines, {groups, lines}).transposed()
                        : tile_operand(core, tile, outer * lines, 0, {lines, groups}),
                lines, groups});
  }
}

/// A line is a row of an ND tensor or a column of a DN one. The tensor's matrices stack up line after line in the tile.
template <typename Visit>
void for_each_piece(const Core& core, const TileRef& tile, const TensorRef& tensor, Visit visit) {
  check_shape(core, tensor);
  if (tensor.layout == TensorLayout::NZ) return for_each_fractal_piece(core, tile, tensor, visit);
  if (is_of_scales(tensor.layout)) return for_each_piece_of_scales(core, tile, tensor, visit);
  const bool by_rows = tensor.layout == TensorLayout::ND;
  if (!by_rows && tile.format->fractal_rows != 0 && tile.format->fractal_row_major) {
    const Extents all{std::min<std::int64_t>(tile.valid_rows, tensor.shape[3]),
                      std::min<std::int64_t>(tile.valid_cols, tensor.shape[4])};
    return visit(Piece{plane_of(tensor, 0), tile_operand(core, tile, 0, 0, all), all.rows, all.cols});
  }
  const std::int64_t plane_lines = tensor.shape[by_rows ? 3 : 4];
  std::int64_t lines_left = by_rows ? tile.valid_rows : tile.valid_cols;
  std::int64_t line_length = by_rows ? tile.valid_cols : tile.valid_rows;
  const Space space = tile.format->space;
  if (space == Space::Ub && tile.format->row_major == by_rows) {
    lines_left = INT64_MAX;  // the chip takes the count from the tensor
  } else if (space == Space::L1 && !core.chip().is_a5 && !core.launch().is_plain_call) {
    lines_left = INT64_MAX;
    line_length = tensor.shape[by_rows ? 4 : 3];
  } else if (space == Space::L1) {
    if (tile.format->fractal_rows == 0 && !core.launch().is_plain_call) lines_left = INT64_MAX;
    line_length = std::min(line_length, tensor.shape[by_rows ? 4 : 3]);
  }
  if (is_pair(tensor.element)) line_length = std::min(line_length, tensor.shape[by_rows ? 4 : 3]);
  const bool is_one_plane = tensor.shape[0] * tensor.shape[1] * tensor.shape[2] == 1;
  const bool counts_by_tile = space == Space::L0C && is_one_plane;

  std::int64_t first_line = 0;
  for_each_plane(tensor, tensor, [&](std::int64_t offset, std::int64_t /*same*/) {
    const std::int64_t lines = counts_by_tile ? lines_left : std::min(plane_lines, lines_left);
    if (lines == 0 || line_length == 0) return;
    if (by_rows) {
      visit(Piece{plane_of(tensor, offset), tile_operand(core, tile, first_line, 0, {lines, line_length}), lines,
                  line_length});
    } else {
      visit(Piece{plane_of(tensor, offset).transposed(),
                  tile_operand(core, tile, 0, first_line, {line_length, lines}).transposed(), lines, line_length});
    }
    first_line += lines;
    lines_left -= lines;
  });
}

/// Each line is filled up to the next block: with zeros in fractals, and else with the tile's value if it has one.
isa::Padding padding_of(const Core& core, const TileFormat& format, std::int64_t length) {
  const std::int64_t in_block = kBlockBytes / bytes_of(format.element);
  const std::int64_t missing = -length & (in_block - 1);
  if (format.fractal_rows != 0) return {.after = missing};
  if (format.pads) return {.after = missing, .bits = format.pad_bits};
  return {.after = format.space == Space::Ub && !core.chip().is_a5 ? missing : 0, .repeats_first_element = true};
}

}  // namespace

void load_tile(Core& core, const TileRef& dst, const TensorRef& src) {
  core.aim_at(Pipe::Mte2);
  for_each_piece(core, dst, src, [&](const Piece& piece) {
    issue(core, isa::Copy{piece.tile, piece.global, piece.rows, piece.cols,
                          src.layout >= TensorLayout::NZ ? isa::Padding{} : padding_of(core, *dst.format, piece.cols)});
  });
}

void store_tile(Core& core, const TensorRef& dst, const TileRef& src, bool atomic_add, Outlet outlet) {
  const bool is_accumulator = src.format->space == Space::L0C;
  core.aim_at(is_accumulator ? Pipe::Fix : Pipe::Mte3);
  const AtomicAdds adds(core, dst.element, atomic_add);
  if (is_of_images(dst.layout)) return store_images(core, dst, src, outlet);
  for_each_piece(core, src, dst, [&](const Piece& piece) {
    if (is_accumulator) {
      return issue(core, fixpipe_of(piece.global, piece.tile, {piece.rows, piece.cols}, outlet,
                                    dst.layout == TensorLayout::NZ ? piece.tile.cols.first : 0));
    }
    issue(core, isa::Copy{piece.global, piece.tile, piece.rows, piece.cols});
  });
}

void load(TileRef dst, TensorRef src) {
  Core& core = Core::begin("TLOAD", TILEPOD_CALLER);
  if (is_left_to_cube_core(core, dst.format->space)) return;
  load_tile(core, dst, as_the_chip_walks(core, dst, src));
}

void prefetch(TileRef dst, TensorRef src) {
  Core& core = Core::begin("TPREFETCH", TILEPOD_CALLER);
  check_shape(core, src);
  const Extents room = stored_extents(dst);
  const std::int64_t size = bytes_of(src.element);
  const std::int64_t row_bytes = room.cols * bytes_of(dst.format->element);
  for_each_plane(src, src, [&](std::int64_t offset, std::int64_t /*same*/) {
    const isa::Operand plane = plane_of(src, offset);
    const isa::Operand lines = src.layout == TensorLayout::DN ? plane.transposed() : plane;
    const Extents all =
        src.layout == TensorLayout::DN ? Extents{src.shape[4], src.shape[3]} : Extents{src.shape[3], src.shape[4]};
    for (std::int64_t row = 0; row < all.rows; row += room.rows) {
      for (std::int64_t col = 0; col < all.cols; col += row_bytes / size) {
        // The pieces overwrite each other, and nobody reads them.
        issue(core, isa::Barrier{Pipe::Mte2});
        issue(core, isa::Copy{isa::Operand::plain(Space::Ub, src.element, address_of(core, dst), row_bytes),
                              lines.from(row, col), std::min(room.rows, all.rows - row),
                              std::min(row_bytes / size, all.cols - col)});
      }
    }
  });
}

void store(TensorRef dst, TileRef src, bool atomic_add, Outlet outlet) {
  Core& core = Core::begin("TSTORE", TILEPOD_CALLER);
  store_tile(core, as_the_chip_walks(core, src, dst), src, atomic_add, outlet);
}

}  // namespace tilepod::front
