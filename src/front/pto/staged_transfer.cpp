#include "front/pto/staged_transfer.hpp"

#include <algorithm>
#include <numeric>

#include "front/pto/load_store.hpp"

namespace tilepod::front {

void check_apart(Core& core, const TileRef& one, const TileRef& other) {
  const Region first = tile_region(core, one, one.valid_rows, one.valid_cols);
  const Region second = tile_region(core, other, other.valid_rows, other.valid_cols);
  if (!first.overlaps(second)) [[likely]]
    return;
  const std::byte* base = core.buffer_base(Space::Ub);
  core.violate({Fault::PipeHazard,
                fmt::format("the tiles of {} overlap: one holds bytes {} to {} of UB and the other {} to {}, and one "
                            "is loaded while the other is in use",
                            core.instruction(), first.span().begin - base, first.span().end - base - 1,
                            second.span().begin - base, second.span().end - base - 1),
                "give each tile its own range of UB with TASSIGN"});
}

Chunking::Chunking(Core& core, const TensorRef& shape, const TileRef& tile)
    : shape_(std::to_array(shape.shape)), rows_(tile.valid_rows), cols_(tile.valid_cols) {
  check_shape(core, shape);
  if (std::ranges::min(shape_) == 0) return;
  if (rows_ <= 0 || cols_ <= 0)
    core.fail("the staging tile's valid extents are {}x{}, but must be positive", rows_, cols_);
  is_whole_ = shape_[0] * shape_[1] * shape_[2] * shape_[3] <= rows_ && shape_[4] <= cols_;
  // In one chunk, the fractals of an NZ tensor would need more than its last dimension's columns.
  if (shape.layout == TensorLayout::NZ) is_whole_ &= shape_[0] * shape_[1] * shape_[4] <= cols_;
  if (is_whole_) {
    if (shape.layout == TensorLayout::ND && shape_[4] < cols_) {
      core.warn({Fault::Misuse, fmt::format("the tensor's rows have {0} elements, but like the chip this moves the "
                                            "staging tile's {1} valid columns of "
                                            "each; give the tile {0} valid columns",
                                            shape_[4], cols_)});
    }
    count_ = 1;
    return;
  }
  const auto check_tail = [&core](bool is_dynamic, const char* axis, std::int64_t length, std::int64_t chunk) {
    if (is_dynamic || length % chunk == 0) return;
    core.fail(
        "the tensor has {1} {0}s, which is no multiple of the staging tile's {2}; a last, shorter chunk needs a "
        "tile whose valid {0}s are DYNAMIC",
        axis, length, chunk);
  };
  check_tail(tile.format->rows_are_dynamic, "row", shape_[3], rows_);
  check_tail(tile.format->cols_are_dynamic, "column", shape_[4], cols_);
  steps_ = {shape_[0], shape_[1], shape_[2], divide_up(shape_[3], rows_), divide_up(shape_[4], cols_)};
  count_ = std::reduce(steps_.begin(), steps_.end(), std::int64_t{1}, std::multiplies());
}

Chunk Chunking::at(std::int64_t index) const {
  if (is_whole_) return {true, {}, rows_, cols_};
  Chunk chunk{};
  for (int dimension = 4; dimension >= 0; --dimension) {
    chunk.first[dimension] = index % steps_[dimension];
    index /= steps_[dimension];
  }
  chunk.rows = std::min(rows_, shape_[3] - (chunk.first[3] *= rows_));
  chunk.cols = std::min(cols_, shape_[4] - (chunk.first[4] *= cols_));
  return chunk;
}

TensorRef Chunking::part(const TensorRef& tensor, const Chunk& chunk) const {
  TensorRef part = tensor;
  std::ranges::copy(chunk.is_whole ? shape_ : std::array<std::int64_t, 5>{1, 1, 1, chunk.rows, chunk.cols}, part.shape);
  const std::int64_t plane = std::inner_product(tensor.stride, tensor.stride + 3, chunk.first.begin(), std::int64_t{0});
  const isa::Operand matrix = plane_of(tensor, plane);
  part.data =
      reinterpret_cast<void*>(matrix.address + matrix.rows.offset(chunk.first[3]) + matrix.cols.offset(chunk.first[4]));
  return part;
}

void Chunking::fit(TileRef& tile, const Chunk& chunk) {
  if (chunk.is_whole) return;
  tile.valid_rows = static_cast<std::int32_t>(chunk.rows);
  tile.valid_cols = static_cast<std::int32_t>(chunk.cols);
}

TileRef& StagedTransfer::next_tile(const Chunk& chunk, int& lane) {
  lane = static_cast<int>(chunks_done_++ % staging_.count);
  Chunking::fit(staging_.tiles[lane], chunk);
  return staging_.tiles[lane];
}

void StagedTransfer::carry(std::span<const TensorRef> dsts, const TensorRef& src) {
  if (!core_.is_observed() && chunking_.count() > (staging_.is_scratch ? 0 : 1) && copy_directly(dsts, src)) return;
  for (std::int64_t index = 0; index < chunking_.count(); ++index) {
    Chunk chunk = chunking_.at(index);
    int lane = 0;
    TileRef tile = next_tile(chunk, lane);
    if (options_.halves_tile && chunking_.is_full(chunk)) {
      chunk.rows = tile.valid_rows /= 2;
      pass(dsts, src, chunk, tile, 0);
      chunk.first[3] += chunk.rows;
      tile.data = static_cast<std::byte*>(tile.data) + chunk.rows * tile.format->cols * size_of(src.element);
      pass(dsts, src, chunk, tile, 1);
      continue;
    }
    if (staging_.count == 1) finish();
    pass(dsts, src, chunk, tile, lane);
    if (staging_.count == 1) finish();
  }
}

/// The store of the chunk before overlaps this chunk's load.
void StagedTransfer::pass(std::span<const TensorRef> dsts, const TensorRef& src, const Chunk& chunk,
                          const TileRef& tile, int lane) {
  const bool overlaps = has_loaded_;
  if (overlaps && staging_.count == 2 && chunks_done_ == 2) check_apart(core_, loaded_.tile, tile);
  if (overlaps) store_loaded();
  load_tile(core_, tile, chunking_.part(src, chunk));
  if (overlaps) issue(core_, isa::SetFlag{Pipe::Mte3, Pipe::Mte2, loaded_.lane});
  issue(core_, isa::SetFlag{Pipe::Mte2, Pipe::Mte3, lane});
  if (overlaps) issue(core_, isa::WaitFlag{Pipe::Mte3, Pipe::Mte2, loaded_.lane});

  has_loaded_ = true;
  loaded_.tile = tile;
  loaded_.lane = lane;
  loaded_.dsts.clear();
  for (const TensorRef& dst : dsts) loaded_.dsts.push_back(chunking_.part(dst, chunk));
}

void StagedTransfer::store_loaded() {
  issue(core_, isa::WaitFlag{Pipe::Mte2, Pipe::Mte3, loaded_.lane});
  if (options_.drains_before_stores) issue(core_, isa::Barrier{Pipe::All});
  for (const TensorRef& dst : loaded_.dsts) store_tile(core_, dst, loaded_.tile, options_.atomic_add);
}

void StagedTransfer::finish() {
  if (!std::exchange(has_loaded_, false)) return;
  store_loaded();
  isa::order(core_, Pipe::Mte3, Pipe::Mte2, loaded_.lane);
}

/// Staging costs a second copy. Nobody can tell the difference unless the two sides overlap.
bool StagedTransfer::copy_directly(std::span<const TensorRef> dsts, const TensorRef& src) {
  const TensorRef from = chunking_.part(src, {true, {}, 0, 0});
  const Use use = options_.atomic_add ? Use::AtomicAdd : Use::Write;
  const auto plane = [&](const TensorRef& tensor, std::int64_t offset, Use how) {
    return resolve(core_, plane_of(tensor, offset), from.shape[3], from.shape[4], how);
  };
  const auto span_of = [&](const TensorRef& tensor, Use how) {
    Region::Span all = plane(tensor, 0, how).span();
    for_each_plane(from, tensor, [&](std::int64_t /*in_source*/, std::int64_t offset) {
      const Region::Span span = plane(tensor, offset, how).span();
      all = {std::min(all.begin, span.begin), std::max(all.end, span.end)};
    });
    return all;
  };
  const bool combines = options_.atomic_add || core_.registers.atomic_type() != isa::AtomicType::None;
  // A broadcast stores to its own source, which changes nothing.
  const auto is_source = [&](const TensorRef& dst) {
    return dst.data == from.data && std::ranges::equal(dst.stride, from.stride) && !combines;
  };
  const Region::Span source = span_of(from, Use::Read);
  const auto overlaps = [&](const TensorRef& dst) { return !is_source(dst) && span_of(dst, use).overlaps(source); };
  if (std::ranges::any_of(dsts, overlaps)) return false;

  finish();
  if (!staging_.is_scratch) leave_tiles_as_staged(src);
  if (staging_.count == 2) check_apart(core_, staging_.tiles[0], staging_.tiles[1]);
  if (options_.drains_before_stores) issue(core_, isa::Barrier{Pipe::All});
  isa::order(core_, Pipe::Mte2, Pipe::Mte3, 0);
  const AtomicAdds adds(core_, from.element, options_.atomic_add);
  for (const TensorRef& dst : dsts) {
    if (is_source(dst)) continue;
    for_each_plane(from, dst, [&](std::int64_t src_offset, std::int64_t dst_offset) {
      issue(core_, isa::Copy{plane_of(dst, dst_offset), plane_of(from, src_offset), from.shape[3], from.shape[4]});
    });
  }
  isa::order(core_, Pipe::Mte3, Pipe::Mte2, 0);
  return true;
}

/// Each tile ends up with the last chunk of each size that passed through it, one over the other.
void StagedTransfer::leave_tiles_as_staged(const TensorRef& src) {
  struct Covered {
    std::int64_t rows;
    std::int64_t cols;
    int lane;
    std::int64_t index;
  };
  std::vector<Covered> visible;
  int lanes_left = staging_.count;
  std::array<bool, 2> is_covered{};
  for (std::int64_t index = chunking_.count() - 1; index >= 0 && lanes_left > 0; --index) {
    const Chunk chunk = chunking_.at(index);
    const int lane = static_cast<int>((chunks_done_ + index) % staging_.count);
    const auto hides = [&](const Covered& later) {
      return later.lane == lane && later.rows >= chunk.rows && later.cols >= chunk.cols;
    };
    if (!std::ranges::any_of(visible, hides)) visible.push_back({chunk.rows, chunk.cols, lane, index});
    if (chunking_.is_full(chunk) && !std::exchange(is_covered[lane], true)) --lanes_left;
  }
  for (auto covered = visible.rbegin(); covered != visible.rend(); ++covered) {
    const Chunk chunk = chunking_.at(covered->index);
    Chunking::fit(staging_.tiles[covered->lane], chunk);
    load_tile(core_, staging_.tiles[covered->lane], chunking_.part(src, chunk));
  }
  chunks_done_ += chunking_.count();
}

}  // namespace tilepod::front
