// One vector instruction as it runs: its operands, which are checked and reported as it asks for them.
#pragma once

#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "device/region.hpp"
#include "simd/convert.hpp"
#include "simd/elementwise.hpp"
#include "tilepod/entry/vector.hpp"

namespace tilepod::device::vector {

using entry::TileRef;

/// The chip reads and writes its buffer in blocks of this size, eight to a repeat.
inline constexpr std::int64_t kBlockBytes = 32;
inline constexpr std::int64_t kRepeatBytes = 256;

struct Shape {
  std::int64_t rows;
  std::int64_t cols;

  bool is_empty() const { return rows <= 0 || cols <= 0; }
  bool operator==(const Shape&) const = default;
};

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t unit) { return (value + unit - 1) / unit; }
constexpr std::int64_t round_up(std::int64_t value, std::int64_t unit) { return divide_up(value, unit) * unit; }
inline std::int64_t element_bytes(const Region& region) { return static_cast<std::int64_t>(size_of(region.element)); }
inline Shape shape_of(const Region& region) { return {region.rows, region.cols}; }

/// Tiles are numbered as the instruction's arguments are. An action calls `begin` before it touches any.
class Call {
 public:
  Call(Core& core, entry::Pipe pipe, entry::VectorCall call, const TileRef* tiles, const void* scalar);

  /// Without the tile for scratch.
  int tiles() const { return call_.tiles - (has(entry::kHasTmp) ? 1 : 0); }
  const entry::TileFormat& format(int tile) const { return *tiles_[tile].format; }
  Shape valid(int tile) const { return {tiles_[tile].valid_rows, tiles_[tile].valid_cols}; }
  Shape whole(int tile) const { return {format(tile).rows, format(tile).cols}; }
  entry::VectorOp op() const { return call_.op; }
  bool has(entry::VectorFlag flag) const { return (call_.flags & flag) != 0; }
  int mode() const { return call_.mode; }
  const void* scalar() const { return scalar_; }
  bool is_a5() const;
  bool is_observed() const;

  /// Queues the instruction's work, which covers this many elements.
  void begin(Shape work) { begin(work, pipe_); }
  void begin(Shape work, entry::Pipe pipe);

  /// Reports the writes, which come after all reads.
  void finish();

  /// The top left corner of a tile, checked against its buffer.
  Region region(int tile, Shape shape) const;
  /// The same, for rows of bytes that start `offset` bytes into the tile and lie `pitch` apart.
  Region bytes(int tile, Shape shape, std::int64_t pitch, std::int64_t offset = 0) const;
  /// The first `shape.cols` bytes of each row of a row-major tile.
  Region row_bytes(int tile, Shape shape) const;

  /// These report the access, and return the region.
  Region read(const Region& region) const;
  Region write(const Region& region) const;
  Region read(int tile, Shape shape) const { return read(region(tile, shape)); }
  Region write(int tile, Shape shape) const { return write(region(tile, shape)); }

  /// Whether there is a tile for scratch, and the chip is one that needs it.
  bool uses_tmp() const { return has(entry::kHasTmp) && !is_a5(); }
  /// These report what the 910 overwrites in that tile, if `uses_tmp`. Its contents stay as they are.
  void clobber_tmp_rows(Shape bytes) const;
  void clobber_tmp(std::int64_t bytes) const;
  /// Reports the same for the end of UB, which the 910's library keeps for itself.
  void clobber_reserve(std::int64_t bytes) const;

  /// Packed rows outside the core's buffers, which last as long as the call.
  Region scratch(Shape shape, ElementType element);
  Region copy_of(const Region& region);
  /// A copy with another element type, or the region itself if it has that type.
  Region converted(const Region& region, ElementType element);
  /// `src`, or a copy if computing `dst` element by element could overwrite a part of it that is still to be read.
  Region safe_from(const Region& dst, const Region& src);
  /// The same, where each element of `src` may be read at any time.
  Region apart_from(const Region& dst, const Region& src);

  [[noreturn]] void fail(const std::string& cause) const;
  void warn(const std::string& cause) const;

 private:
  Core& core_;
  entry::Pipe pipe_;
  entry::VectorCall call_;
  const TileRef* tiles_;
  const void* scalar_;
  std::pmr::monotonic_buffer_resource scratch_;
  mutable std::vector<Region> unreported_writes_;
  mutable bool sums_finite_values_;
};

// The arithmetic below takes regions whose rows are contiguous.

inline simd::Extent extent_of(const Region& region) { return {std::size_t(region.rows), std::size_t(region.cols)}; }
simd::Output out(const Region& region);
simd::Input in(const Region& region);
/// Each row of `column` stands for a whole row, and `row` for every row.
inline simd::Input across(const Region& column) { return {in(column).data, column.view.rows.stride, true}; }
inline simd::Input down(const Region& row) { return {in(row).data, 0}; }
inline simd::Input everywhere(const void* scalar) { return {scalar, 0, true}; }

inline void compute(simd::UnaryOp op, const Region& dst, simd::Input a) {
  if (!is_skipped(dst)) simd::unary(op, dst.element, extent_of(dst), out(dst), a);
}
inline void compute(simd::BinaryOp op, const Region& dst, simd::Input a, simd::Input b) {
  if (!is_skipped(dst)) simd::binary(op, dst.element, extent_of(dst), out(dst), a, b);
}
inline void fill(const Region& dst, std::uint64_t bits) { compute(simd::UnaryOp::Copy, dst, everywhere(&bits)); }
void convert_rows(const Region& dst, const Region& src, Rounding rounding = Rounding::NearestEven,
                  bool saturate = true);

/// The bits of the nearest value that the type has.
std::uint64_t constant(ElementType type, float value);
std::int64_t read_integer(const Region& region, std::int64_t row, std::int64_t col);
void write_integer(const Region& region, std::int64_t row, std::int64_t col, std::int64_t value);

}  // namespace tilepod::device::vector
