// Where the fractals of an operand of the cube really lie.
#pragma once

#include "simd/matrix_view.hpp"

namespace tilepod::simd {

/// The 16 blocks of a fractal, in the lines of a larger matrix. If it is turned, element e of every block is in line e.
struct FractalSource {
  const std::byte* first;
  std::int32_t pitch;
  std::int32_t turned_bytes;  // of an element; 0 unless it is turned

  bool is_turned() const { return turned_bytes != 0; }
  /// With a row for each block.
  MatrixView view(std::int64_t element_bytes) const {
    const MatrixView lines{const_cast<std::byte*>(first), {pitch}, {element_bytes}};
    return is_turned() ? lines.transposed() : lines;
  }
  /// The blocks from `block` on. Only for a fractal that is not turned.
  FractalSource from_block(std::int64_t block) const { return {first + block * pitch, pitch, 0}; }
};

/// A, or the transpose of B: rows of k in fractals, which lie in the view unless they have another source.
class Fractals {
 public:
  /// `sources` is null, or has an entry for each 512 bytes from the view's start.
  explicit Fractals(const MatrixView& view, const FractalSource* sources = nullptr)
      : data_(view.data), down_(view.rows.fractal_stride), across_(view.cols.fractal_stride), sources_(sources) {}

  bool lies_elsewhere() const { return sources_ != nullptr && sources_->first != nullptr; }

  /// The one that holds `row`, and is `fractal` fractals along k.
  FractalSource at(std::uint64_t row, std::uint64_t fractal) const {
    const std::uint64_t offset = row / isa::kFractalRows * down_ + fractal * across_;
    if (sources_ != nullptr && sources_[offset / isa::kFractalBytes].first != nullptr)
      return sources_[offset / isa::kFractalBytes];
    return {data_ + offset, isa::kBlockBytes, 0};
  }

 private:
  const std::byte* data_;
  std::uint64_t down_;
  std::uint64_t across_;
  const FractalSource* sources_;
};

}  // namespace tilepod::simd
