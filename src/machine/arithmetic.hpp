// Arithmetic on regions whose rows are contiguous, and room for what lies in between.
#pragma once

#include <cstring>
#include <memory_resource>
#include <optional>
#include <vector>
#include "machine/region_moves.hpp"
#include "simd/convert.hpp"
#include "simd/elementwise.hpp"

namespace tilepod::machine {

/// Packed rows outside the core's buffers, which last as long as this does.
class Scratch {
 public:
  Region rows(std::int64_t rows, std::int64_t cols, ElementType element);
  Region copy_of(const Region& region);
  /// A copy with another element type, or the region itself if it has that type.
  Region converted(const Region& region, ElementType element);
  /// `src`, or a copy if `dst` overlaps it.
  Region apart_from(const Region& dst, const Region& src) { return dst.overlaps(src) ? copy_of(src) : src; }

 private:
  std::optional<std::pmr::monotonic_buffer_resource> memory_;  // most instructions need none
};

inline std::byte* first_byte(const Region& region) { return region.view.plain_start(); }

inline simd::Extent extent_of(const Region& region) { return {std::size_t(region.rows), std::size_t(region.cols)}; }
inline simd::Output out(const Region& region) { return {first_byte(region), region.view.rows.stride}; }
inline simd::Input in(const Region& region) { return {first_byte(region), region.view.rows.stride}; }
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
/// A side with pairs of 4-bit floats has half the columns.
void convert_rows(const Region& dst, const Region& src, Rounding rounding = Rounding::NearestEven,
                  bool saturate = true);

/// The only rounding that the chip has towards a float of 8 bits.
inline Rounding own_rounding_of(ElementType type) {
  return type == ElementType::HiF8 ? Rounding::NearestAway : Rounding::NearestEven;
}

/// The bits of the nearest value that the type has.
std::uint64_t constant(ElementType type, float value);
std::int64_t read_integer(const Region& region, std::int64_t row, std::int64_t col);
void write_integer(const Region& region, std::int64_t row, std::int64_t col, std::int64_t value);

/// Fixed sizes turn each call into a single move.
inline void copy_element(std::byte* to, const std::byte* from, std::int64_t bytes) {
  if (bytes == 4) {
    std::memmove(to, from, 4);
  } else if (bytes == 2) {
    std::memmove(to, from, 2);
  } else {
    std::memmove(to, from, bytes);
  }
}

/// As `fill`, also for columns and fractals.
void fill_any_layout(const Region& dst, std::uint64_t bits);

/// Infinity becomes the largest half, and NaN becomes 0.
void saturate_halves(const Region& halves);

/// Between int8_t or half, and bytes that hold two 4-bit integers each. `values` gives the shape.
void pack_int4(const Region& bytes, const Region& values, Rounding rounding, bool saturates);
void unpack_int4(const Region& values, const Region& bytes);
/// Transposes 4-bit elements. In both regions the two of a byte are neighbours in a row.
void turn_pairs(const Region& dst, const Region& src);

/// The same elements in rows of `group`.
Region in_groups(const Region& packed, std::int64_t group);

/// Combines each pair of neighbouring rows, level by level, as the vector unit does along a repeat, until `left` are
/// left. The number of rows is a power of two, and they are overwritten.
Region fold_neighbours(simd::BinaryOp op, Region rows, std::int64_t left = 1);
/// The value that changes no other.
std::uint64_t identity_of(simd::BinaryOp op, ElementType type);
/// For each row, where its one value of `extremes` first stands.
std::vector<std::int64_t> first_positions(const Region& rows, const Region& extremes);

}  // namespace tilepod::machine
