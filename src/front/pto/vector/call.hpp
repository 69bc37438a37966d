// One vector instruction as it runs: its operands, which are checked and reported as it asks for them.
#pragma once

#include <vector>

#include "front/pto/tiles.hpp"
#include "front/pto/vector/overlaps.hpp"
#include "front/pto/vector/sequences.hpp"
#include "machine/arithmetic.hpp"
#include "machine/flows.hpp"
#include "tilepod/front/vector.hpp"

namespace tilepod::front::vector {

using events::Cost;
using events::Flow;
using isa::kRepeatBytes;
using machine::constant;
using machine::everywhere;
using machine::identity_of;
using machine::Reach;

struct Shape {
  std::int64_t rows;
  std::int64_t cols;

  bool is_empty() const { return rows <= 0 || cols <= 0; }
  bool operator==(const Shape&) const = default;
};

inline std::int64_t element_bytes(const Region& region) { return bytes_of(region.element); }
inline Shape shape_of(const Region& region) { return {region.rows, region.cols}; }

inline Region every_other_column(const Region& rows, int first) {
  Region columns = rows.part(0, 0, rows.rows, rows.cols / 2);
  columns.view = {rows.view.at(0, first), rows.view.rows, {2 * rows.view.cols.stride}};
  return columns;
}

/// Tiles are numbered as the instruction's arguments are. An action calls `begin` before it touches any.
class Call {
 public:
  Call(Core& core, Pipe pipe, VectorCall call, const TileRef* tiles, const void* scalar);

  /// Without the tile for scratch.
  int tiles() const { return call_.tiles - (has(kHasTmp) ? 1 : 0); }
  const TileFormat& format(int tile) const { return *tiles_[tile].format; }
  Shape valid(int tile) const { return {tiles_[tile].valid_rows, tiles_[tile].valid_cols}; }
  Shape whole(int tile) const { return {format(tile).rows, format(tile).cols}; }
  /// The tile's valid columns, and on the 910 the rest of their last block, as a copy within UB moves them.
  std::int64_t in_whole_blocks(int tile) const {
    return is_a5() ? valid(tile).cols : round_up(valid(tile).cols, kBlockBytes / bytes_of(format(tile).element));
  }
  VectorOp op() const { return call_.op; }
  bool has(VectorFlag flag) const { return (call_.flags & flag) != 0; }
  int mode() const { return call_.mode; }
  const void* scalar() const { return scalar_; }
  Core& core() const { return core_; }
  bool is_a5() const { return core_.chip().is_a5; }

  /// Starts the instruction's work, which covers this many elements.
  void begin(Shape work, Cost cost = Cost::Plain, Flow flow = Flow::Mixing);
  /// Its flags and its use of the mask have been issued apart from its work.
  void skip_sequence() { skips_sequence_ = true; }
  /// Whether the chip's library has more to it than its work.
  bool has_sequence() const { return !is_a5() && format(0).space == Space::Ub; }
  /// How a source reaches a result of another shape. Call it before any access.
  void set_reach(Reach reach) { reach_ = core_.is_checked() ? std::optional(reach) : std::nullopt; }
  /// For an instruction whose sources reach different parts of the result.
  void report_flow(const Region& dst, const Region& src) const { machine::report_flow(core_, dst, src); }
  /// What follows comes after a barrier on PIPE_V.
  void wait_for_own_work();
  /// Call it last.
  void finish();

  /// The top left corner of a tile, checked against its buffer.
  Region region(int tile, Shape shape) const;
  /// The same, for rows of bytes that lie `pitch` apart.
  Region bytes(int tile, Shape shape, std::int64_t pitch) const;
  /// The first `shape.cols` bytes of each row of a row-major tile.
  Region row_bytes(int tile, Shape shape) const;

  /// These report the access, and return the region.
  Region read(const Region& region) const;
  Region write(const Region& region) const;
  Region read(int tile, Shape shape) const { return read(region(tile, shape)); }
  Region write(int tile, Shape shape) const { return write(region(tile, shape)); }

  /// Whether there is a tile for scratch, and the chip is one that needs it.
  bool uses_tmp() const { return has(kHasTmp) && !is_a5(); }
  /// If `uses_tmp`, these spoil what the 910 overwrites in that tile, and behind it if it is too small.
  void clobber_tmp_rows(Shape bytes);
  void clobber_tmp(std::int64_t bytes);
  /// The same for the end of UB, which the 910's library keeps for itself.
  void clobber_reserve(std::int64_t bytes);
  /// Bytes that end up with what an instruction's passes leave behind.
  void clobber(const Region& region);
  /// Where the tile was last used. One past the last tile is that for scratch.
  const Footprint& footprint(int tile) const { return footprints_[tile]; }

  /// Packed rows outside the core's buffers, which last as long as the call.
  Region scratch(Shape shape, ElementType element) { return scratch_.rows(shape.rows, shape.cols, element); }
  Region copy_of(const Region& region) { return scratch_.copy_of(region); }
  /// A copy with another element type, or the region itself if it has that type.
  Region converted(const Region& region, ElementType element) { return scratch_.converted(region, element); }
  /// `src`, or a copy if it overlaps `dst`. Each row of `src` feeds the same row of `dst`, and must be read in time.
  Region safe_from(const Region& dst, const Region& src);
  /// The same, where each element of `src` may be read at any time.
  Region apart_from(const Region& dst, const Region& src) { return scratch_.apart_from(dst, src); }

 private:
  static constexpr int kMostTiles = 7;

  void watch_values() const;
  void report_writes();
  void note_write(const Region& region) const;

  Core& core_;
  Pipe pipe_;
  VectorCall call_;
  const TileRef* tiles_;
  const void* scalar_;
  machine::Scratch scratch_;
  Sequence sequence_;
  bool skips_sequence_ = false;
  Footprint clobbered_;
  std::optional<Region> overrun_;  // of the tile for scratch
  mutable std::array<Footprint, kMostTiles> footprints_;
  mutable std::vector<Region> unreported_writes_;
  mutable bool sums_finite_values_;
  std::optional<Reach> reach_;
  mutable std::vector<Region> sources_;  // if there is a reach
  mutable std::vector<Region> results_;
};

}  // namespace tilepod::front::vector
