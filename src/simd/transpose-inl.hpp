// Transposes a rectangle in registers. Compiled once per target, hence Highway's toggling guard.
#if defined(TILEPOD_SIMD_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEPOD_SIMD_TRANSPOSE_INL
#undef TILEPOD_SIMD_TRANSPOSE_INL
#else
#define TILEPOD_SIMD_TRANSPOSE_INL
#endif

#include "simd/axis_walk.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

template <class T>
struct TransposeTile {
  static constexpr std::int64_t kRows = 1;
  static constexpr std::int64_t kCols = 1;

  static HWY_INLINE void copy(std::byte* dst, std::int64_t /*dst_pitch*/, const std::byte* src,
                              std::int64_t /*src_pitch*/) {
    std::memcpy(dst, src, sizeof(T));
  }
};

#else

/// Turns each square that the lines' 16-byte blocks make.
template <int kRows, class Tag>
HWY_INLINE void transpose_squares(Tag tag, hn::Vec<Tag>* lines) {
  constexpr int kRounds = std::countr_zero(unsigned{kRows});
#pragma GCC unroll 4
  for (int round = 0; round < kRounds; ++round) {
    hn::Vec<Tag> mixed[kRows];
#pragma GCC unroll 8
    for (int i = 0; i < kRows / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(tag, lines[i], lines[i + kRows / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(tag, lines[i], lines[i + kRows / 2]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kRows; ++i) lines[i] = mixed[i];
  }
}

/// One or two squares with 16-byte rows, side by side: interleaving is cheap only within 16-byte blocks.
template <class T>
struct TransposeTile {
  using Tag = hn::CappedTag<T, 32 / sizeof(T)>;
  static constexpr std::int64_t kRows = 16 / sizeof(T);
  static constexpr std::int64_t kCols = hn::MaxLanes(Tag());

  static HWY_INLINE void copy(std::byte* dst, std::int64_t dst_pitch, const std::byte* src, std::int64_t src_pitch) {
    const Tag tag;
    hn::Vec<Tag> lines[kRows];
#pragma GCC unroll 16
    for (int i = 0; i < kRows; ++i) lines[i] = load(tag, src + i * src_pitch);
    transpose_squares<kRows>(tag, lines);
#pragma GCC unroll 16
    for (int i = 0; i < kRows; ++i) {
      if constexpr (kCols == kRows) {
        store(lines[i], dst + i * dst_pitch);
      } else {
        store(hn::LowerHalf(hn::Half<Tag>(), lines[i]), dst + i * dst_pitch);
        store(hn::UpperHalf(hn::Half<Tag>(), lines[i]), dst + (i + kRows) * dst_pitch);
      }
    }
  }
};

#endif

#if HWY_TARGET == HWY_AVX3
/// A whole fractal of 16-bit elements, as four squares side by side, so that every store is a cache line.
HWY_INLINE void transpose_fractal(std::byte* dst, const std::byte* src) {
  constexpr hn::ScalableTag<std::uint16_t> kTag;
  constexpr hn::Half<decltype(kTag)> kRow;
  hn::Vec<decltype(kTag)> lines[8];
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) lines[i] = hn::Combine(kTag, load(kRow, src + 32 * (i + 8)), load(kRow, src + 32 * i));
  transpose_squares<8>(kTag, lines);
#pragma GCC unroll 4
  for (int i = 0; i < 8; i += 2) {
    _mm512_storeu_si512(dst + 32 * i, _mm512_maskz_shuffle_i64x2(0xff, lines[i].raw, lines[i + 1].raw, 0x88));
    _mm512_storeu_si512(dst + 32 * (i + 8), _mm512_maskz_shuffle_i64x2(0xff, lines[i].raw, lines[i + 1].raw, 0xdd));
  }
}
#endif

/// Copies a rectangle whose rows are contiguous in `src` and whose columns are contiguous in `dst`.
template <class T>
HWY_INLINE void transpose(std::byte* dst, const std::byte* src, Loop rows, Loop cols) {
#if HWY_TARGET == HWY_AVX3
  if (sizeof(T) == 2 && rows.count == 16 && cols.count == 16 && rows.src == 32 && cols.dst == 32)
    return transpose_fractal(dst, src);
#endif
  using Tile = TransposeTile<T>;
  const std::int64_t tiled_rows = rows.count & -Tile::kRows;
  const std::int64_t tiled_cols = cols.count & -Tile::kCols;
  for (std::int64_t col = 0; col < tiled_cols; col += Tile::kCols) {
    for (std::int64_t row = 0; row < tiled_rows; row += Tile::kRows) {
      Tile::copy(dst + col * cols.dst + row * rows.dst, cols.dst, src + row * rows.src + col * cols.src, rows.src);
    }
  }
  for (std::int64_t row = tiled_cols < cols.count ? 0 : tiled_rows; row < rows.count; ++row) {
    for (std::int64_t col = row < tiled_rows ? tiled_cols : 0; col < cols.count; ++col) {
      std::memcpy(dst + col * cols.dst + row * rows.dst, src + row * rows.src + col * cols.src, sizeof(T));
    }
  }
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
