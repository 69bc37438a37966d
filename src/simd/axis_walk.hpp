// Cuts one direction of a copy into spans over which both sides advance by constant strides.
#pragma once

#include <algorithm>
#include <bit>

#include "simd/matrix_view.hpp"

namespace tilepod::simd {

/// A count of steps, and the bytes by which each moves the two sides.
struct Loop {
  std::int64_t count;
  std::int64_t dst;
  std::int64_t src;
};

/// Equal runs of elements, none of which crosses the edge of a fractal on either side.
struct Span {
  std::int64_t dst_offset;
  std::int64_t src_offset;
  Loop runs;
  Loop elements;
};

class AxisWalk {
 public:
  AxisWalk(const Axis& dst, const Axis& src, std::int64_t count) : dst_(dst), src_(src), left_(count) {}

  bool done() const { return left_ <= 0; }

  Span next() {
    const std::int64_t run = std::min({dst_.room(), src_.room(), left_});
    const std::int64_t runs = run < left_ && dst_.repeats(run) && src_.repeats(run) ? divide(left_, run) : 1;
    const Span span{
        dst_.offset(), src_.offset(), {runs, dst_.step(run), src_.step(run)}, {run, dst_.stride, src_.stride}};
    dst_.advance(run, runs);
    src_.advance(run, runs);
    left_ -= run * runs;
    return span;
  }

 private:
  /// Fractals are nearly always powers of two, and a 64-bit division can cost as much as a small copy.
  static std::int64_t divide(std::int64_t value, std::int64_t divisor) {
    return (divisor & (divisor - 1)) == 0 ? value >> std::countr_zero(static_cast<std::uint64_t>(divisor))
                                          : value / divisor;
  }

  struct Cursor {
    explicit Cursor(const Axis& axis) : stride(axis.stride), fractal_stride(axis.fractal_stride), index(axis.first) {
      // Fractals that follow each other without a gap are as good as none.
      if (axis.fractal == Axis::kNoFractals || axis.fractal * stride == fractal_stride) return;
      fractal = axis.fractal;
      const std::int64_t fractals = divide(index, fractal);
      fractal_offset = fractals * fractal_stride;
      index -= fractals * fractal;
    }

    std::int64_t offset() const { return fractal_offset + index * stride; }
    std::int64_t room() const { return fractal - index; }
    bool repeats(std::int64_t run) const { return fractal == Axis::kNoFractals || fractal == run; }
    std::int64_t step(std::int64_t run) const { return fractal == run ? fractal_stride : run * stride; }

    void advance(std::int64_t run, std::int64_t runs) {
      if (run == room()) {
        fractal_offset += runs * fractal_stride;
        index = 0;
      } else {
        index += run * runs;
      }
    }

    std::int64_t stride;
    std::int64_t fractal_stride;
    std::int64_t index;  // within the current fractal
    std::int64_t fractal = Axis::kNoFractals;
    std::int64_t fractal_offset = 0;
  };

  Cursor dst_;
  Cursor src_;
  std::int64_t left_;
};

}  // namespace tilepod::simd
