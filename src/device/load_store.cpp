#include "device/load_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "device/checking.hpp"
#include "device/global_memory.hpp"
#include "device/tile_memory.hpp"
#include "simd/copy.hpp"
#include "tilepod/entry/tiles.hpp"

namespace tilepod::device {
namespace {

using entry::TensorLayout;
using entry::TensorRef;
using entry::TileRef;

constexpr std::int64_t kBlockBytes = 32;

/// A matrix of the tensor, and its place in the tile.
struct Piece {
  Region global;
  Region tile;
};
using Pieces = boost::container::small_vector<Piece, 1>;

void add_boxed_pieces(Pieces& pieces, Core& core, const TileRef& tile, const TensorRef& tensor, Use use) {
  const auto size = static_cast<std::int64_t>(size_of(tensor.element));
  const std::int64_t* shape = tensor.shape;
  const std::int64_t rows = std::min<std::int64_t>(tile.valid_rows, shape[2] * shape[3]);
  const std::int64_t width = shape[1] * shape[4];
  for (std::int64_t batch = 0; batch < shape[0] && width > 0 && batch * width < tile.valid_cols; ++batch) {
    const std::int64_t cols = std::min(width, tile.valid_cols - batch * width);
    const simd::MatrixView view = {
        static_cast<std::byte*>(tensor.data) + batch * tensor.stride[0] * size,
        {tensor.stride[3] * size, std::max<std::int64_t>(shape[3], 1), tensor.stride[2] * size},
        {size, shape[4], tensor.stride[1] * size}};
    pieces.push_back({global_region(core, view, rows, cols, tensor.element, use),
                      tile_region(core, tile, 0, batch * width, rows, cols)});
  }
}

/// A line is a row of an ND tensor or a column of a DN one. The tensor's matrices stack up line after line in the tile.
void add_pieces(Pieces& pieces, Core& core, const TileRef& tile, const TensorRef& tensor, Use use) {
  check_shape(core, tensor);
  if (tensor.layout == TensorLayout::NZ) return add_boxed_pieces(pieces, core, tile, tensor, use);
  const bool by_rows = tensor.layout == TensorLayout::ND;
  const std::int64_t plane_lines = tensor.shape[by_rows ? 3 : 4];
  std::int64_t lines_left = by_rows ? tile.valid_rows : tile.valid_cols;
  std::int64_t line_length = by_rows ? tile.valid_cols : tile.valid_rows;
  const Space space = tile.format->space;
  if (space == Space::Ub && tile.format->row_major == by_rows) {
    lines_left = INT64_MAX;  // the chip takes the count from the tensor
  } else if (space == Space::L1) {
    line_length = std::min(line_length, tensor.shape[by_rows ? 4 : 3]);
  }
  const bool is_one_plane = tensor.shape[0] * tensor.shape[1] * tensor.shape[2] == 1;
  const bool counts_by_tile = space == Space::L0C && is_one_plane;

  std::int64_t first_line = 0;
  for_each_plane(tensor, tensor, [&](std::int64_t offset, std::int64_t /*same*/) {
    const std::int64_t lines = counts_by_tile ? lines_left : std::min(plane_lines, lines_left);
    if (lines == 0 || line_length == 0) return;
    const auto [rows, cols] = by_rows ? std::pair(lines, line_length) : std::pair(line_length, lines);
    const Region in_tile = tile_region(core, tile, by_rows ? first_line : 0, by_rows ? 0 : first_line, rows, cols);
    pieces.push_back({global_region(core, plane_view(tensor, offset), rows, cols, tensor.element, use), in_tile});
    first_line += lines;
    lines_left -= lines;
  });
}

std::uint64_t bytes_of(const Pieces& pieces) {
  std::uint64_t bytes = 0;
  for (const Piece& piece : pieces) bytes += piece.global.bytes();
  return bytes;
}

/// Fills each line up to the next 32 bytes: with the pad value in a Vec tile, with zeros in the boxes of a Mat tile.
void pad_lines(const entry::TileFormat& format, const Region& loaded, bool by_rows) {
  const bool is_boxed = format.box_rows != 0;
  if (!format.pads && !is_boxed) return;
  const Region lines = by_rows ? loaded : loaded.transposed();
  const auto size = static_cast<std::int64_t>(size_of(format.element));
  const std::int64_t missing = (kBlockBytes - lines.cols * size % kBlockBytes) % kBlockBytes / size;
  if (missing == 0) return;
  std::array<std::byte, kBlockBytes> filler{};
  for (std::int64_t index = 0; !is_boxed && index < missing; ++index)
    std::memcpy(&filler[index * size], &format.pad_bits, size);
  simd::copy_matrix(lines.view.from(0, lines.cols), {filler.data(), {0}, {size}}, lines.rows, missing, size);
}

}  // namespace

simd::MatrixView plane_view(const TensorRef& tensor, std::int64_t offset) {
  const auto size = static_cast<std::int64_t>(size_of(tensor.element));
  std::byte* first = static_cast<std::byte*>(tensor.data) + offset * size;
  if (tensor.layout == TensorLayout::DN) return {first, {size}, {tensor.stride[4] * size}};
  return {first, {tensor.stride[3] * size}, {size}};
}

void check_shape(Core& core, const TensorRef& tensor) {
  if (std::ranges::min(tensor.shape) < 0)
    core.fail("the tensor's shape ({}) is negative", fmt::join(tensor.shape, ", "));
}

void load_tile(Core& core, const TileRef& dst, const TensorRef& src) {
  core.aim_at(Pipe::Mte2);
  Pieces pieces;
  add_pieces(pieces, core, dst, src, Use::Read);
  core.step(Pipe::Mte2, bytes_of(pieces));
  for (const Piece& piece : pieces) {
    report_access(core, Use::Read, piece.global);
    report_access(core, Use::Write, piece.tile);
    copy_region(piece.tile, piece.global);
    if (dst.format->space == Space::L1 && src.layout != TensorLayout::NZ) {
      const Region lines = src.layout == TensorLayout::ND ? piece.global : piece.global.transposed();
      core.lookahead().note_load(core.last_site(), lines.view.data, lines.cols * lines.view.cols.stride, lines.rows,
                                 lines.view.rows.stride);
    }
    if (src.layout != TensorLayout::NZ) pad_lines(*dst.format, piece.tile, src.layout == TensorLayout::ND);
  }
}

void store_tile(Core& core, const TensorRef& dst, const TileRef& src, bool atomic_add, bool relu) {
  const Use use = atomic_add ? Use::AtomicAdd : Use::Write;
  const bool is_accumulator = src.format->space == Space::L0C;
  const Pipe pipe = is_accumulator ? Pipe::Fix : Pipe::Mte3;
  core.aim_at(pipe);
  Pieces pieces;
  add_pieces(pieces, core, src, dst, use);
  core.step(pipe, bytes_of(pieces));
  for (const Piece& piece : pieces) {
    report_access(core, Use::Read, piece.tile);
    report_access(core, use, piece.global, atomic_add ? 0 : digest_of(core, piece.tile));
    std::optional<OverflowWatch> overflow;
    if (atomic_add || is_accumulator) {
      overflow.emplace(core, piece.global,
                       std::initializer_list<Region>{piece.tile, atomic_add ? piece.global : piece.tile});
    }
    if (atomic_add) {
      add_to_region(piece.global, piece.tile, relu);
    } else if (is_accumulator) {
      convert_region(piece.global, piece.tile, relu);
    } else {
      copy_region(piece.global, piece.tile);
    }
    if (overflow) overflow->check();
    announce_write(core, piece.global);
  }
}

}  // namespace tilepod::device

namespace tilepod::entry {
namespace {

/// The 910 moves a Vec tile's valid columns and then skips the gap that the tensor has between its rows. If the
/// tensor's rows have another length, they therefore do not lie its stride apart.
TensorRef as_the_chip_walks(device::Core& core, const TileRef& tile, TensorRef tensor) {
  const std::int64_t gap = tensor.stride[3] - tensor.shape[4];
  const bool moves_rows =
      tile.format->space == Space::Ub && tile.format->row_major && tensor.layout == TensorLayout::ND;
  if (tile.valid_cols == tensor.shape[4] || !moves_rows || core.chip().is_a5 || gap < 0 || tensor.shape[3] < 2)
    return tensor;
  core.warn(
      fmt::format("the tensor's rows have {} elements and the tile's {}, so like the chip this takes them to lie {} "
                  "apart, not {}; give both the same number of columns",
                  tensor.shape[4], tile.valid_cols, tile.valid_cols + gap, tensor.stride[3]));
  tensor.stride[3] = tile.valid_cols + gap;
  return tensor;
}

}  // namespace

void load(TileRef dst, TensorRef src) {
  device::Core& core = device::Core::issue("TLOAD", TILEPOD_CALLER);
  device::load_tile(core, dst, as_the_chip_walks(core, dst, src));
}

void store(TensorRef dst, TileRef src, bool atomic_add, bool relu) {
  device::Core& core = device::Core::issue("TSTORE", TILEPOD_CALLER);
  device::store_tile(core, as_the_chip_walks(core, src, dst), src, atomic_add, relu);
}

}  // namespace tilepod::entry
