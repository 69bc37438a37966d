#include "front/pto/load_store.hpp"

#include "front/pto/copy_limits.hpp"
#include "tilepod/front/tiles.hpp"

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

/// A line is a row of an ND tensor or a column of a DN one. The tensor's matrices stack up line after line in the tile.
template <typename Visit>
void for_each_piece(const Core& core, const TileRef& tile, const TensorRef& tensor, Visit visit) {
  check_shape(core, tensor);
  if (tensor.layout == TensorLayout::NZ) return for_each_fractal_piece(core, tile, tensor, visit);
  const bool by_rows = tensor.layout == TensorLayout::ND;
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
    line_length = std::min(line_length, tensor.shape[by_rows ? 4 : 3]);
  }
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
                          src.layout == TensorLayout::NZ ? isa::Padding{} : padding_of(core, *dst.format, piece.cols)});
  });
}

void store_tile(Core& core, const TensorRef& dst, const TileRef& src, bool atomic_add, bool relu,
                isa::UnitFlag unit_flag) {
  const bool is_accumulator = src.format->space == Space::L0C;
  core.aim_at(is_accumulator ? Pipe::Fix : Pipe::Mte3);
  const AtomicAdds adds(core, dst.element, atomic_add);
  for_each_piece(core, src, dst, [&](const Piece& piece) {
    if (is_accumulator)
      return issue(core, isa::Fixpipe{piece.global, piece.tile, piece.rows, piece.cols, relu, unit_flag});
    issue(core, isa::Copy{piece.global, piece.tile, piece.rows, piece.cols});
  });
}

void load(TileRef dst, TensorRef src) {
  Core& core = Core::begin("TLOAD", TILEPOD_CALLER);
  load_tile(core, dst, as_the_chip_walks(core, dst, src));
}

void store(TensorRef dst, TileRef src, bool atomic_add, bool relu, isa::UnitFlag unit_flag) {
  Core& core = Core::begin("TSTORE", TILEPOD_CALLER);
  store_tile(core, as_the_chip_walks(core, src, dst), src, atomic_add, relu, unit_flag);
}

}  // namespace tilepod::front
