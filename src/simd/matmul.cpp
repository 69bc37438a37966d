// Every input type is multiplied as float. A slice of A is converted once; a narrow panel of B is then converted and
// transposed just before its use, so that it stays in L1 while A and C stream past it.
#include "simd/matmul.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>

#include "simd/per_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/matmul.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kFractalSide = 16;
constexpr std::int64_t kC0Bytes = 32;
constexpr std::int64_t kCRowBytes = kFractalSide * sizeof(float);
constexpr std::int64_t kVector = kLanes;

// The tile of C that is held in registers: 24 of 32, or 12 of 16. Without FMA the products need some too.
constexpr int kTileRows = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 8 : 4;
constexpr int kTileVectors = HWY_NATIVE_FMA ? 3 : 2;

constexpr std::int64_t kSliceRows = 256;
constexpr std::int64_t kSliceDepth = 64;
static_assert(kSliceDepth * 128 * 128 <= 1 << 24, "a slice's sum of int8_t products must be exact in a float");

struct Scratch {
  alignas(64) float a[kSliceRows][kSliceDepth];
  alignas(64) float b[kSliceDepth][kTileVectors * kVector];
};

/// On the heap, so that threads that never multiply do not pay for it.
Scratch& thread_scratch() {
  thread_local const auto scratch = std::make_unique<Scratch>();
  return *scratch;
}

/// The part of the product whose share of A fits the scratch.
struct Slice {
  std::int64_t first_row;
  std::int64_t rows;  // whole tiles
  std::int64_t first_term;
  std::int64_t depth;
  bool accumulate;
  Lookahead* lookahead;
};

template <class T>
constexpr std::int64_t kC0 = kC0Bytes / sizeof(T);

template <class T>
void convert_a(const MatrixView& a, const Slice& slice, Scratch& scratch) {
  // A vector may hold two rows of a fractal of floats, so those are moved by the row.
  constexpr bool kAlreadyFloat = std::is_same_v<T, float>;
  for (std::int64_t row = 0; row < slice.rows; row += kFractalSide) {
    for (std::int64_t term = 0; term < slice.depth; term += kC0<T>) {
      const std::byte* fractal = a.data + (slice.first_row + row) / kFractalSide * a.rows.fractal_stride +
                                 (slice.first_term + term) / kC0<T> * a.cols.fractal_stride;
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < kFractalSide; ++i) {
        const std::byte* from = fractal + i * kC0Bytes;
        float* to = &scratch.a[row + i][term];
        if constexpr (kAlreadyFloat) {
          std::memcpy(to, from, kC0Bytes);
        } else {
#pragma GCC unroll 2
          for (std::int64_t j = 0; j < kC0<T>; j += kVector) store(load_floats<T>(from + j * sizeof(T)), to + j);
        }
      }
    }
  }
}

constexpr int kWordsInC0 = kC0Bytes / 4;

/// Loads kLanes columns of a fractal of B, so that words[w] holds word w of each.
HWY_INLINE void load_transposed(const std::byte* columns, Words (&words)[kWordsInC0]) {
#pragma GCC unroll 8
  for (int w = 0; w < kWordsInC0; ++w) words[w] = load(kWords, columns + w * kVector * 4);
#if HWY_TARGET != HWY_SCALAR
    // Each round moves the lowest bit of a word's position to the top.
#pragma GCC unroll 3
  for (int round = 0; round < 3; ++round) {
    Words sorted[kWordsInC0];
#pragma GCC unroll 4
    for (int w = 0; w < kWordsInC0 / 2; ++w) {
      sorted[w] = hn::ConcatEven(kWords, words[2 * w + 1], words[2 * w]);
      sorted[w + kWordsInC0 / 2] = hn::ConcatOdd(kWords, words[2 * w + 1], words[2 * w]);
    }
#pragma GCC unroll 8
    for (int w = 0; w < kWordsInC0; ++w) words[w] = sorted[w];
  }
#endif
}

/// Element `index` of those that are packed in each word.
template <class T>
HWY_INLINE Floats unpack(Words words, int index) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::BitCast(kFloats, words);
  } else if constexpr (kIsShortFloat<T>) {
    return from_bits<T>(index == 0 ? words : hn::ShiftRight<16>(words));
  } else {
    return hn::ConvertTo(kFloats, hn::ShiftRight<24>(hn::BitCast(kInts, hn::ShiftLeftSame(words, 24 - 8 * index))));
  }
}

template <class T>
void convert_b(const MatrixView& b, const Slice& slice, std::int64_t first_col, int vectors, Scratch& scratch) {
  constexpr int kPerWord = 4 / sizeof(T);
  for (std::int64_t term = 0; term < slice.depth; term += kC0<T>) {
    const std::byte* fractals = b.data + (slice.first_term + term) / kC0<T> * b.rows.fractal_stride;
    for (int v = 0; v < vectors; ++v) {
      const std::int64_t col = first_col + v * kVector;
      Words words[kWordsInC0];
      load_transposed(fractals + col / kFractalSide * b.cols.fractal_stride + col % kFractalSide * kC0Bytes, words);
#pragma GCC unroll 32
      for (int i = 0; i < kC0<T>; ++i) {
        store(unpack<T>(words[i / kPerWord], i % kPerWord), &scratch.b[term + i][v * kVector]);
      }
    }
  }
}

/// Multiplies the slice of A by the panel of B, into a strip of C that is kVectors wide.
template <class Sum, int kVectors>
void multiply_panel(const MatrixView& c, const Slice& slice, std::int64_t first_col, const Scratch& scratch) {
  constexpr bool kFloatSum = std::is_same_v<Sum, float>;
  std::byte* strips[kVectors];
#pragma GCC unroll 3
  for (int v = 0; v < kVectors; ++v) {
    const std::int64_t col = first_col + v * kVector;
    strips[v] =
        c.data + slice.first_row * kCRowBytes + col / kFractalSide * c.cols.fractal_stride + col % kFractalSide * 4;
  }
  const std::int64_t rows = slice.rows;
  const std::int64_t depth = slice.depth;
  const bool accumulate = slice.accumulate;

  for (std::int64_t row = 0; row < rows; row += kTileRows) {
    if (slice.lookahead != nullptr) slice.lookahead->advance();
    Floats sums[kTileRows][kVectors];
#pragma GCC unroll 8
    for (int r = 0; r < kTileRows; ++r) {
#pragma GCC unroll 3
      for (int v = 0; v < kVectors; ++v) {
        const std::byte* at = strips[v] + (row + r) * kCRowBytes;
        sums[r][v] = kFloatSum && accumulate ? load(kFloats, at) : hn::Zero(kFloats);
        __builtin_prefetch(at + kTileRows * kCRowBytes);
      }
    }

#pragma GCC unroll 2
    for (std::int64_t term = 0; term < depth; ++term) {
      Floats b[kVectors];
#pragma GCC unroll 3
      for (int v = 0; v < kVectors; ++v) b[v] = hn::Load(kFloats, &scratch.b[term][v * kVector]);
#pragma GCC unroll 8
      for (int r = 0; r < kTileRows; ++r) {
        const Floats a = hn::Set(kFloats, scratch.a[row + r][term]);
#pragma GCC unroll 3
        for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(a, b[v], sums[r][v]);
      }
    }

#pragma GCC unroll 8
    for (int r = 0; r < kTileRows; ++r) {
#pragma GCC unroll 3
      for (int v = 0; v < kVectors; ++v) {
        std::byte* at = strips[v] + (row + r) * kCRowBytes;
        if constexpr (kFloatSum) {
          store(sums[r][v], at);
        } else {
          store(hn::ConvertTo(kInts, sums[r][v]) + (accumulate ? load(kInts, at) : hn::Zero(kInts)), at);
        }
      }
    }
  }
}

template <class T, class Sum>
void multiply_slice(const Product& product, const Slice& slice, Scratch& scratch) {
  constexpr decltype(&multiply_panel<Sum, 1>) kByWidth[] = {multiply_panel<Sum, 1>, multiply_panel<Sum, 2>,
                                                            multiply_panel<Sum, kTileVectors>};
  convert_a<T>(product.a, slice, scratch);
  for (std::int64_t col = 0; col < product.n;) {
    const std::int64_t vectors_left = (product.n - col + kVector - 1) / kVector;
    // A panel of one vector is bound by its loads, so four vectors go as two and two.
    const int vectors = vectors_left == 4 ? 2 : std::min<std::int64_t>(vectors_left, kTileVectors);
    convert_b<T>(product.b, slice, col, vectors, scratch);
    kByWidth[vectors - 1](product.c, slice, col, scratch);
    col += vectors * kVector;
  }
}

template <class T, class Sum>
void multiply(const Product& product) {
  Scratch& scratch = thread_scratch();
  const std::int64_t rows = (product.m + kTileRows - 1) / kTileRows * kTileRows;
  for (std::int64_t row = 0; row < rows; row += kSliceRows) {
    for (std::int64_t term = 0; term < product.k; term += kSliceDepth) {
      const Slice slice{row,
                        std::min(kSliceRows, rows - row),
                        term,
                        std::min(kSliceDepth, product.k - term),
                        product.accumulate || term > 0,
                        product.lookahead};
      multiply_slice<T, Sum>(product, slice, scratch);
    }
  }
}

}  // namespace

void matmul(const Product& product) {
  switch (product.input) {
    case ElementType::F16:
      return multiply<Half, float>(product);
    case ElementType::BF16:
      return multiply<Bfloat, float>(product);
    case ElementType::F32:
      return multiply<float, float>(product);
    case ElementType::I8:
      return multiply<std::int8_t, std::int32_t>(product);
    default:
      throw std::invalid_argument(std::string("the cube unit cannot multiply ") + name_of(product.input));
  }
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {

void matmul(const Product& product) {
  static constexpr auto kCopies = TILEPOD_PER_TARGET(matmul);
  for_selected_target(kCopies)(product);
}

}  // namespace tilepod::simd
#endif
