// Where a matrix lies: a space, an address, a type and nested strides.
#pragma once

#include "tilepod/isa/element.hpp"
#include "tilepod/isa/units.hpp"

namespace tilepod::isa {

/// One direction of a matrix. Strides are in bytes.
struct Axis {
  static constexpr std::int64_t kNoFractals = std::int64_t{1} << 40;

  std::int64_t stride = 0;             // between neighbours in one fractal
  std::int64_t fractal = kNoFractals;  // elements in a fractal
  std::int64_t fractal_stride = 0;     // between fractals
  std::int64_t first = 0;              // index at which the view starts

  constexpr std::int64_t offset(std::int64_t index) const {
    // Dividing would be most of a small instruction's time.
    const std::int64_t at = first + index;
    if (fractal == kNoFractals) return at * stride;
    if (at >= 0 && (fractal & (fractal - 1)) == 0)
      return (at >> __builtin_ctzll(fractal)) * fractal_stride + (at & (fractal - 1)) * stride;
    return at / fractal * fractal_stride + at % fractal * stride;
  }
};

/// A pointer into global memory. In a core's buffer it is an offset, or a pointer that the core has made from one.
using Address = std::uint64_t;

inline Address address_of(const volatile void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// Whose buffer an operand lies in. On the 950 a core reaches those of its block's other kind.
inline constexpr std::int8_t kOwnCore = -1;
inline constexpr std::int8_t kCubeCore = 0;
inline constexpr std::int8_t kFirstVectorCore = 1;

struct Operand {
  Space space;
  ElementType element;
  Address address;
  Axis rows;
  Axis cols;
  std::int8_t core = kOwnCore;

  /// Rows of neighbouring elements, `pitch` bytes apart.
  static constexpr Operand plain(Space space, ElementType element, Address address, std::int64_t pitch) {
    return {space, element, address, {pitch}, {bytes_of(element)}};
  }

  constexpr Operand transposed() const { return {space, element, address, cols, rows, core}; }

  constexpr Operand from(std::int64_t row, std::int64_t col) const {
    Operand moved = *this;
    moved.rows.first += row;
    moved.cols.first += col;
    return moved;
  }
};

}  // namespace tilepod::isa
