// To add an operation: name it in BinaryOp, write its struct, and give it a row in kKernels.
#include "simd/elementwise.hpp"

#include "simd/per_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {
namespace {

// An operation sees integer lanes or Floats. Rounding a float result to half or bfloat16 is as good as rounding once,
// since a float has more than twice their precision.

struct Add {
  template <class Vector>
  static HWY_INLINE Vector apply(Vector a, Vector b) {
    return a + b;
  }
};

/// Instruction sets disagree on NaN and on zeros of opposite sign, so both are settled here.
HWY_INLINE Floats settle_extreme(Floats a, Floats b, Floats if_different, Floats if_equal) {
  return hn::IfThenElse(hn::Or(hn::IsNaN(a), hn::IsNaN(b)), a + b, hn::IfThenElse(a == b, if_equal, if_different));
}

struct Max {
  template <class Vector>
  static HWY_INLINE Vector apply(Vector a, Vector b) {
    return hn::Max(a, b);
  }
  static HWY_INLINE Floats apply(Floats a, Floats b) { return settle_extreme(a, b, hn::Max(a, b), hn::And(a, b)); }
};

struct Min {
  template <class Vector>
  static HWY_INLINE Vector apply(Vector a, Vector b) {
    return hn::Min(a, b);
  }
  static HWY_INLINE Floats apply(Floats a, Floats b) { return settle_extreme(a, b, hn::Min(a, b), hn::Or(a, b)); }
};

/// The bytes of T that one vector operation covers.
template <class T>
constexpr std::size_t kStepBytes = sizeof(T) * (kIsShortFloat<T> ? kLanes : hn::MaxLanes(hn::ScalableTag<T>()));

template <class Op, class T>
HWY_INLINE void apply_step(std::byte* dst, const std::byte* a, const std::byte* b) {
  if constexpr (kIsShortFloat<T>) {
    store_floats<T>(Op::apply(load_floats<T>(a), load_floats<T>(b)), dst);
  } else {
    const hn::ScalableTag<T> tag;
    store(Op::apply(load(tag, a), load(tag, b)), dst);
  }
}

/// Reads one row of an input, a step at a time. A repeated element is spread over a buffer that is read in place.
template <class T>
class RowReader {
 public:
  HWY_INLINE RowReader(const Input& input, std::ptrdiff_t row, std::byte* buffer)
      : next_(static_cast<const std::byte*>(input.data) + row * input.pitch),
        advance_(input.one_per_row ? 0 : kStepBytes<T>),
        buffer_(buffer) {
    if (!input.one_per_row) return;
    hwy::UnsignedFromSize<sizeof(T)> element;
    std::memcpy(&element, next_, sizeof element);
    store(hn::Set(hn::ScalableTag<decltype(element)>(), element), buffer_);
    next_ = buffer_;
  }

  HWY_INLINE const std::byte* step() {
    const std::byte* current = next_;
    next_ += advance_;
    return current;
  }

  HWY_INLINE const std::byte* last_step(std::size_t bytes) {
    if (advance_ != 0) copy_partial(buffer_, next_, bytes);
    return buffer_;
  }

 private:
  const std::byte* next_;
  std::size_t advance_;
  std::byte* buffer_;
};

template <class Op, class T>
void apply_rows(Extent extent, Output dst, const Input& a, const Input& b) {
  const std::size_t rest = extent.cols * sizeof(T) % kStepBytes<T>;
  const std::size_t whole = extent.cols * sizeof(T) - rest;
  HWY_ALIGN std::byte buffers[3][kStepBytes<std::uint64_t>] = {};
  for (std::ptrdiff_t row = 0; row < static_cast<std::ptrdiff_t>(extent.rows); ++row) {
    RowReader<T> left(a, row, buffers[0]);
    RowReader<T> right(b, row, buffers[1]);
    std::byte* out = static_cast<std::byte*>(dst.data) + row * dst.pitch;
    for (std::size_t at = 0; at < whole; at += kStepBytes<T>) apply_step<Op, T>(out + at, left.step(), right.step());
    if (rest != 0) {
      apply_step<Op, T>(buffers[2], left.last_step(rest), right.last_step(rest));
      copy_partial(out + whole, buffers[2], rest);
    }
  }
}

using Kernel = void (*)(Extent, Output, const Input&, const Input&);

/// In the order of ElementType.
template <class Op>
constexpr Kernel kForEachType[] = {
    apply_rows<Op, std::int8_t>,   apply_rows<Op, std::uint8_t>,  apply_rows<Op, std::int16_t>,
    apply_rows<Op, std::uint16_t>, apply_rows<Op, std::int32_t>,  apply_rows<Op, std::uint32_t>,
    apply_rows<Op, std::int64_t>,  apply_rows<Op, std::uint64_t>, apply_rows<Op, Half>,
    apply_rows<Op, Bfloat>,        apply_rows<Op, float>};

/// In the order of BinaryOp.
constexpr const Kernel* kKernels[] = {kForEachType<Add>, kForEachType<Max>, kForEachType<Min>};

}  // namespace

void binary(BinaryOp op, ElementType type, Extent extent, Output dst, const Input& a, const Input& b) {
  kKernels[static_cast<int>(op)][static_cast<int>(type)](extent, dst, a, b);
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {

void binary(BinaryOp op, ElementType type, Extent extent, Output dst, Input a, Input b) {
  if (extent.rows == 0 || extent.cols == 0) return;
  const auto row_bytes = static_cast<std::ptrdiff_t>(extent.cols * size_of(type));
  const auto rows_join = [&](const Input& input) { return input.pitch == (input.one_per_row ? 0 : row_bytes); };
  if (dst.pitch == row_bytes && rows_join(a) && rows_join(b)) extent = {1, extent.rows * extent.cols};
  static constexpr auto kCopies = TILEPOD_PER_TARGET(binary);
  for_selected_target(kCopies)(op, type, extent, dst, a, b);
}

}  // namespace tilepod::simd
#endif
