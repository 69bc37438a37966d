#include "simd/copy.hpp"

#include "simd/axis_walk.hpp"
#include "simd/per_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/copy.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kLineBytes = 64;

template <std::size_t kBytes>
HWY_INLINE void copy_fixed(std::byte* dst, const std::byte* src) {
  if constexpr (kBytes < 32 || kLanes < 8) {
    std::memcpy(dst, src, kBytes);
  } else {
    // Left to itself, g++ moves 16 bytes at a time under AVX2.
    constexpr hn::CappedTag<std::uint8_t, kBytes> kTag;
#pragma GCC unroll 2
    for (std::size_t at = 0; at < kBytes; at += hn::MaxLanes(kTag)) store(load(kTag, src + at), dst + at);
  }
}

HWY_INLINE void copy_bytes(std::byte* dst, const std::byte* src, std::int64_t bytes) {
  constexpr std::int64_t kWorthACall = 1024;
  if (bytes < kLineBytes || bytes > kWorthACall) {
    std::memcpy(dst, src, bytes);
    return;
  }
  const std::int64_t last = bytes - kLineBytes;
  for (std::int64_t at = 0; at < last; at += kLineBytes) copy_fixed<kLineBytes>(dst + at, src + at);
  copy_fixed<kLineBytes>(dst + last, src + last);
}

/// Copies a grid of short pieces, a few rows at a time. One side usually wants to be walked along the rows and the
/// other down the columns; this way both use their cache lines whole, even if a power-of-two pitch maps them to one
/// set.
template <std::size_t kBytes>
HWY_INLINE void copy_pieces(std::byte* dst, const std::byte* src, Loop rows, Loop cols) {
  constexpr std::int64_t kBand = 8;  // enough misses in flight that software prefetch gains nothing
  std::int64_t row = 0;
  for (; row + kBand <= rows.count; row += kBand) {
    std::byte* to = dst + row * rows.dst;
    const std::byte* from = src + row * rows.src;
    for (std::int64_t col = 0; col < cols.count; ++col, to += cols.dst, from += cols.src) {
#pragma GCC unroll 8
      for (std::int64_t i = 0; i < kBand; ++i) copy_fixed<kBytes>(to + i * rows.dst, from + i * rows.src);
    }
  }
  for (; row < rows.count; ++row) {
    for (std::int64_t col = 0; col < cols.count; ++col) {
      copy_fixed<kBytes>(dst + row * rows.dst + col * cols.dst, src + row * rows.src + col * cols.src);
    }
  }
}

#if HWY_TARGET == HWY_AVX3
constexpr std::int64_t kFractalBand = 16;

/// From rows into columns of 32-byte fractals, two pieces by two, so that every load and store is a whole cache line.
HWY_INLINE void copy_into_fractals(std::byte* dst, const std::byte* src, Loop rows, Loop cols) {
  for (std::int64_t row = 0; row < rows.count; row += kFractalBand) {
    for (std::int64_t col = 0; col < cols.count; col += 2) {
      std::byte* to = dst + row * rows.dst + col * cols.dst;
      const std::byte* from = src + row * rows.src + col * cols.src;
#pragma GCC unroll 8
      for (std::int64_t i = 0; i < kFractalBand; i += 2, to += kLineBytes, from += 2 * rows.src) {
        const Words upper = load(kWords, from);
        const Words lower = load(kWords, from + rows.src);
        store(hn::ConcatLowerLower(kWords, lower, upper), to);
        store(hn::ConcatUpperUpper(kWords, lower, upper), to + cols.dst);
      }
    }
  }
}
#endif

HWY_INLINE void copy_grid(std::byte* dst, const std::byte* src, Loop rows, Loop cols, std::int64_t piece_bytes) {
#if HWY_TARGET == HWY_AVX3
  if (piece_bytes == 32 && rows.dst == 32 && cols.src == 32 && rows.count % kFractalBand == 0 && cols.count % 2 == 0) {
    return copy_into_fractals(dst, src, rows, cols);
  }
#endif
  if (piece_bytes == 32) return copy_pieces<32>(dst, src, rows, cols);
  if (piece_bytes == 64) return copy_pieces<64>(dst, src, rows, cols);
  for (std::int64_t row = 0; row < rows.count; ++row) {
    for (std::int64_t col = 0; col < cols.count; ++col) {
      copy_bytes(dst + row * rows.dst + col * cols.dst, src + row * rows.src + col * cols.src, piece_bytes);
    }
  }
}

/// Takes `loop` into the piece if its steps continue the piece on both sides.
HWY_INLINE bool absorb(Loop& loop, std::int64_t& piece_bytes) {
  if (loop.count != 1 && (loop.dst != piece_bytes || loop.src != piece_bytes)) return false;
  piece_bytes *= loop.count;
  loop.count = 1;
  return true;
}

/// Copies the block in which a span of rows meets a span of columns.
using BlockCopy = void (*)(std::byte* dst, const std::byte* src, const Span& rows, const Span& cols);

/// For runs of columns that are contiguous on both sides.
void copy_runs(std::byte* dst, const std::byte* src, const Span& rows, const Span& cols) {
  std::int64_t piece_bytes = cols.elements.count * cols.elements.src;
  Loop within_fractal = rows.elements;
  Loop down = rows.runs;
  Loop across = cols.runs;
  if (absorb(within_fractal, piece_bytes)) {
    absorb(across, piece_bytes);
    absorb(down, piece_bytes);
    return copy_grid(dst, src, down, across, piece_bytes);
  }
  for (std::int64_t i = 0; i < down.count; ++i) {
    copy_grid(dst + i * down.dst, src + i * down.src, within_fractal, across, piece_bytes);
  }
}

template <void (*kCopyFractal)(std::byte*, const std::byte*, Loop, Loop)>
void copy_each_fractal(std::byte* dst, const std::byte* src, const Span& rows, const Span& cols) {
  const Loop down = rows.runs;
  const Loop across = cols.runs;
  for (std::int64_t i = 0; i < down.count; ++i) {
    for (std::int64_t j = 0; j < across.count; ++j) {
      kCopyFractal(dst + i * down.dst + j * across.dst, src + i * down.src + j * across.src, rows.elements,
                   cols.elements);
    }
  }
}

// By the logarithm of the element's size.
constexpr BlockCopy kTransposing[] = {
    copy_each_fractal<transpose<std::uint8_t>>, copy_each_fractal<transpose<std::uint16_t>>,
    copy_each_fractal<transpose<std::uint32_t>>, copy_each_fractal<transpose<std::uint64_t>>};
constexpr BlockCopy kStrided[] = {copy_each_fractal<copy_pieces<1>>, copy_each_fractal<copy_pieces<2>>,
                                  copy_each_fractal<copy_pieces<4>>, copy_each_fractal<copy_pieces<8>>};

HWY_NOINLINE void copy_any(const MatrixView& dst, const MatrixView& src, std::int64_t rows, std::int64_t cols,
                           std::size_t element_bytes) {
  const auto dense = [&](const Axis& axis) { return axis.stride == static_cast<std::int64_t>(element_bytes); };
  // Transposing both views changes nothing, so the source can always be made dense along its rows if it is at all.
  const bool flip = dense(src.rows) && (!dense(src.cols) || (dense(dst.rows) && !dense(dst.cols)));
  const Axis& dst_rows = flip ? dst.cols : dst.rows;
  const Axis& dst_cols = flip ? dst.rows : dst.cols;
  const Axis& src_rows = flip ? src.cols : src.rows;
  const Axis& src_cols = flip ? src.rows : src.cols;

  BlockCopy copy_block = kStrided[std::countr_zero(element_bytes)];
  if (dense(src_cols) && dense(dst_cols)) {
    copy_block = copy_runs;
  } else if (dense(src_cols) && dense(dst_rows)) {
    copy_block = kTransposing[std::countr_zero(element_bytes)];
  }

  for (AxisWalk down(dst_rows, src_rows, flip ? cols : rows); !down.done();) {
    const Span row_span = down.next();
    for (AxisWalk across(dst_cols, src_cols, flip ? rows : cols); !across.done();) {
      const Span col_span = across.next();
      copy_block(dst.data + row_span.dst_offset + col_span.dst_offset,
                 src.data + row_span.src_offset + col_span.src_offset, row_span, col_span);
    }
  }
}

}  // namespace

/// The CPU fetches ahead within each page, so a few pages at once keep more lines in flight than memcpy does.
void copy_uncached(std::byte* dst, const std::byte* src, std::int64_t bytes) {
  constexpr std::int64_t kAhead = 1024;
  for (std::int64_t done = 0; bytes >= kPageBytes; dst += done, src += done, bytes -= done) {
    done = std::min<std::int64_t>(bytes / kPageBytes, 4) * kPageBytes;
    for (std::int64_t line = 0; line < kPageBytes; line += kLineBytes) {
      // Near their ends it looks into the pages that follow, where the next tile most likely lies.
      const std::int64_t ahead = kAhead + (line + kAhead < kPageBytes ? 0 : done - kPageBytes);
      for (std::int64_t at = line; at < done; at += kPageBytes) {
        __builtin_prefetch(src + at + ahead);
        __builtin_prefetch(dst + at + ahead);
        copy_fixed<kLineBytes>(dst + at, src + at);
      }
    }
  }
  std::memcpy(dst, src, bytes);
}

void copy_matrix(const MatrixView& dst, const MatrixView& src, std::int64_t rows, std::int64_t cols,
                 std::size_t element_bytes) {
  if (rows <= 0 || cols <= 0) return;
  if (!dst.has_plain_rows(element_bytes) || !src.has_plain_rows(element_bytes)) {
    return copy_any(dst, src, rows, cols, element_bytes);
  }
  // Most small copies are of plain rows, and cutting their axes into spans would cost more than moving them.
  std::int64_t piece_bytes = cols * element_bytes;
  Loop down{rows, dst.rows.stride, src.rows.stride};
  absorb(down, piece_bytes);
  copy_grid(dst.plain_start(), src.plain_start(), down, {1, 0, 0}, piece_bytes);
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {

void copy_matrix(const MatrixView& dst, const MatrixView& src, std::int64_t rows, std::int64_t cols,
                 std::size_t element_bytes) {
  static constexpr auto kCopies = TILEPOD_PER_TARGET(copy_matrix);
  for_selected_target(kCopies)(dst, src, rows, cols, element_bytes);
}

void copy_uncached(std::byte* dst, const std::byte* src, std::int64_t bytes) {
  static constexpr auto kCopies = TILEPOD_PER_TARGET(copy_uncached);
  for_selected_target(kCopies)(dst, src, bytes);
}

}  // namespace tilepod::simd
#endif
