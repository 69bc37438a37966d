// Lays the operands of a product out in the order of their use. Compiled once per target, hence Highway's toggling
// guard.
#if defined(TILEPOD_SIMD_PANELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEPOD_SIMD_PANELS_INL
#undef TILEPOD_SIMD_PANELS_INL
#else
#define TILEPOD_SIMD_PANELS_INL
#endif

#include <algorithm>

#include "simd/copy.hpp"
#include "simd/matmul.hpp"
#include "simd/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {

using isa::kBlockBytes;
using isa::kFractalRows;

inline constexpr int kWordsInBlock = kBlockBytes / 4;
inline constexpr std::int64_t kVector = kLanes;

// The tile of C that is held in registers. Zen 5 stalls between larger ones, and without FMA the products need room
// too.
inline constexpr int kTileRows = 4;
inline constexpr int kTileVectors = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 4 : HWY_NATIVE_FMA ? 3 : 2;
inline constexpr int kTileWords = kTileRows * kWordsInBlock;

inline constexpr std::int64_t kSliceRows = 256;
inline constexpr std::int64_t kSliceSteps = 64;

/// Some rows of a product, over some fractals of k.
struct Slice {
  std::int64_t first_row;
  std::int64_t rows;
  std::int64_t first_fractal;
  std::int64_t fractals;
};

struct Panels {
  alignas(64) std::uint32_t a[kSliceRows * kSliceSteps];  // by tile and fractal, and then by `place_in_a`
  alignas(64) std::uint32_t b[kSliceSteps][kTileVectors * kVector];
  alignas(64) std::uint32_t excess[kTileVectors * kVector];  // what the shift of A adds to each column
  alignas(64) std::byte cut_fractals[kSliceSteps / kWordsInBlock][isa::kFractalBytes];
};

/// Halves are converted as they come, which is quicker than taking words apart.
template <class Products>
inline constexpr bool kConvertsLines = std::is_same_v<typename Products::Element, Half>;

template <class Products>
constexpr int place_in_a(int row, int step) {
  if (kConvertsLines<Products>) return row * kWordsInBlock * Products::kParts + step;
  return step % Products::kParts * kTileWords + row * kWordsInBlock + step / Products::kParts;
}

/// Finds the least biased exponent among bfloat16 that are not zero.
class LeastExponent {
 public:
  HWY_INLINE LeastExponent() : leasts_(hn::Set(kShorts, UINT16_MAX)) {}

  HWY_INLINE void add(Words pairs) {
    // Doubling drops the sign, and one less makes zero the greatest.
    const auto bits = hn::BitCast(kShorts, pairs);
    leasts_ = hn::Min(leasts_, bits + bits - hn::Set(kShorts, 1));
  }
  HWY_INLINE int get() const { return (hn::GetLane(hn::MinOfLanes(kShorts, leasts_)) + 1) >> 8; }

 private:
  static constexpr hn::ScalableTag<std::uint16_t> kShorts{};

  hn::Vec<decltype(kShorts)> leasts_;
};

/// A copy in `room` of the first `terms` elements of the first `rows` blocks, among zeros.
HWY_NOINLINE inline FractalSource cut_to(const FractalSource& whole, std::int64_t rows, std::int64_t terms,
                                         std::int64_t size, bool is_turned, std::byte* room) {
  const FractalSource cut{room, static_cast<std::int32_t>(is_turned ? kFractalRows * size : kBlockBytes),
                          static_cast<std::int32_t>(is_turned ? size : 0)};
  std::memset(room, 0, isa::kFractalBytes);
  simd::copy_matrix(cut.view(size), whole.view(size), rows, terms, size);
  return cut;
}

/// The fractal that holds `row`, turned as asked and with zeros beyond k. `rows` is the operand's m or n.
template <class Products>
HWY_INLINE FractalSource fractal_of(const Fractals& operand, std::int64_t rows, std::int64_t k, std::int64_t row,
                                    std::int64_t fractal, bool is_turned, std::byte* room) {
  constexpr std::int64_t kSize = sizeof(typename Products::Element);
  constexpr std::int64_t kTerms = kBlockBytes / kSize;
  // What lies beyond the operand must not decide which instruction multiplies it.
  const std::int64_t rows_left = Products::kFlushesSubnormals ? rows - (row & -kFractalRows) : kFractalRows;
  const std::int64_t terms_left = k - fractal * kTerms;
  const FractalSource whole = operand.at(row, fractal);
  if (rows_left >= kFractalRows && terms_left >= kTerms && whole.is_turned() == is_turned) [[likely]]
    return whole;
  return cut_to(whole, std::min(rows_left, kFractalRows), std::min(terms_left, kTerms), kSize, is_turned, room);
}

/// A vector from word `word` on, as if the fractal's blocks followed each other.
HWY_INLINE Words load_words(const FractalSource& fractal, std::int64_t word) {
  const std::byte* at = fractal.first + word / kWordsInBlock * fractal.pitch + word % kWordsInBlock * 4;
#if HWY_TARGET == HWY_AVX3
  constexpr hn::Half<decltype(kWords)> kBlock;
  return hn::Combine(kWords, load(kBlock, at + fractal.pitch), load(kBlock, at));
#else
  return load(kWords, at);
#endif
}

/// Lays out the rows of one tile in one fractal.
template <class Products>
HWY_INLINE void arrange_tile(const FractalSource& rows, std::uint32_t* to, LeastExponent& least) {
  if constexpr (kConvertsLines<Products>) {
#pragma GCC unroll 8
    for (std::int64_t term = 0; term < kTileRows * kFractalRows; term += kVector)
      store(load_floats<Half>(rows.first + term / kFractalRows * rows.pitch + term % kFractalRows * 2), to + term);
  } else {
#pragma GCC unroll 4
    for (std::int64_t word = 0; word < kTileWords; word += kVector) {
      Words words = load_words(rows, word);
      if constexpr (Products::kShiftsA) words ^= hn::Set(kWords, 0x80808080);
      if constexpr (Products::kFlushesSubnormals) least.add(words);
#pragma GCC unroll 4
      for (int part = 0; part < Products::kParts; ++part)
        store(Products::part(words, part), to + part * kTileWords + word);
    }
  }
}

// The lines of a large matrix often fall into one set of the CPU's cache, which cannot keep 16 of them. So these use
// each cache line whole before they go on to the next. They return the least exponent, for products that need it.

template <class Products>
int arrange_a(const Product& product, const Slice& slice, Panels& panels) {
  LeastExponent least;
  std::uint32_t* to = panels.a;
  const std::int64_t fractals = slice.fractals;
  for (std::int64_t row = 0; row < slice.rows; row += kFractalRows) {
    FractalSource from[kSliceSteps / kWordsInBlock];
    for (std::int64_t fractal = 0; fractal < fractals; ++fractal) {
      from[fractal] = fractal_of<Products>(product.a, product.m, product.k, slice.first_row + row,
                                           slice.first_fractal + fractal, false, panels.cut_fractals[fractal]);
    }
    for (std::int64_t first = 0; first < kFractalRows; first += kTileRows) {
      for (std::int64_t fractal = 0; fractal < fractals; ++fractal, to += Products::kParts * kTileWords)
        arrange_tile<Products>(from[fractal].from_block(first), to, least);
    }
  }
  return Products::kFlushesSubnormals ? least.get() : 0;
}

/// Afterwards words[w] holds word w of each block.
HWY_INLINE void transpose_words([[maybe_unused]] Words (&words)[kWordsInBlock]) {
#if HWY_TARGET != HWY_SCALAR
  // Each round moves the lowest bit of a word's position to the top.
#pragma GCC unroll 3
  for (int round = 0; round < 3; ++round) {
    Words sorted[kWordsInBlock];
#pragma GCC unroll 4
    for (int w = 0; w < kWordsInBlock / 2; ++w) {
      sorted[w] = hn::ConcatEven(kWords, words[2 * w + 1], words[2 * w]);
      sorted[w + kWordsInBlock / 2] = hn::ConcatOdd(kWords, words[2 * w + 1], words[2 * w]);
    }
#pragma GCC unroll 8
    for (int w = 0; w < kWordsInBlock; ++w) words[w] = sorted[w];
  }
#endif
}

/// Puts word `word` of the slice's k into vector `v` of the panel.
template <class Products>
HWY_INLINE void place_in_b(Words words, std::int64_t word, std::int64_t v, Panels& panels, LeastExponent& least) {
  if constexpr (Products::kFlushesSubnormals) least.add(words);
#pragma GCC unroll 4
  for (int part = 0; part < Products::kParts; ++part)
    store(Products::part(words, part), &panels.b[word * Products::kParts + part][v * kVector]);
}

template <class Products>
int arrange_b(const Product& product, const Slice& slice, std::int64_t first_col, int vectors, Panels& panels) {
  constexpr int kAtOnce = HWY_TARGET == HWY_AVX3 ? 2 : 1;
  LeastExponent least;
  for (std::int64_t v = 0, col = first_col; v < vectors; ++v, col += kVector) {
    for (std::int64_t first = 0; first < slice.fractals; first += kAtOnce) {
      FractalSource from[kAtOnce];
      std::int64_t fractals[kAtOnce];
      Words words[kAtOnce][kWordsInBlock];
#pragma GCC unroll 2
      for (int f = 0; f < kAtOnce; ++f) {
        fractals[f] = std::min(first + f, slice.fractals - 1);
        from[f] = fractal_of<Products>(product.b, product.n, product.k, col, slice.first_fractal + fractals[f], false,
                                       panels.cut_fractals[f])
                      .from_block(col % kFractalRows);
      }
#pragma GCC unroll 16
      for (int at = 0; at < kAtOnce * kWordsInBlock; ++at)
        words[at % kAtOnce][at / kAtOnce] = load_words(from[at % kAtOnce], at / kAtOnce * kVector);
#pragma GCC unroll 2
      for (int f = 0; f < kAtOnce; ++f) {
        transpose_words(words[f]);
#pragma GCC unroll 8
        for (int w = 0; w < kWordsInBlock; ++w)
          place_in_b<Products>(words[f][w], fractals[f] * kWordsInBlock + w, v, panels, least);
      }
    }
  }
  return Products::kFlushesSubnormals ? least.get() : 0;
}

/// For a B whose fractals are turned, so that its lines run along n.
template <class Products>
int arrange_turned_b(const Product& product, const Slice& slice, std::int64_t first_col, int vectors, Panels& panels) {
  using T = typename Products::Element;
  constexpr int kInWord = 4 / sizeof(T);
  constexpr hn::Rebind<hwy::UnsignedFromSize<sizeof(T)>, decltype(kWords)> kElements;
  LeastExponent least;
  for (std::int64_t fractal = 0; fractal < slice.fractals; ++fractal) {
    FractalSource from[kTileVectors];
#pragma GCC unroll 4
    for (std::int64_t v = 0; v < kTileVectors; ++v) {
      const std::int64_t col = first_col + std::min<std::int64_t>(v, vectors - 1) * kVector;
      from[v] = fractal_of<Products>(product.b, product.n, product.k, col, slice.first_fractal + fractal, true,
                                     panels.cut_fractals[v]);
      from[v].first += col % kFractalRows * sizeof(T);
    }
    for (std::int64_t word = fractal * kWordsInBlock; word < (fractal + 1) * kWordsInBlock; ++word) {
#pragma GCC unroll 4
      for (std::int64_t v = 0; v < kTileVectors; ++v) {
        Words words = hn::Zero(kWords);
#pragma GCC unroll 4
        for (int element = 0; element < kInWord; ++element, from[v].first += from[v].pitch) {
          if constexpr (kConvertsLines<Products>) {
            store(load_floats<Half>(from[v].first), &panels.b[word * kInWord + element][v * kVector]);
          } else if constexpr (kInWord == 1) {
            words = load(kWords, from[v].first);
          } else {
            words |= hn::ShiftLeftSame(hn::PromoteTo(kWords, load(kElements, from[v].first)), element * 32 / kInWord);
          }
        }
        if constexpr (!kConvertsLines<Products>) place_in_b<Products>(words, word, v, panels, least);
      }
    }
  }
  return Products::kFlushesSubnormals ? least.get() : 0;
}

/// Sums the columns of the panel, times the shift of A.
template <class Products>
void find_excess(const Slice& slice, Panels& panels) {
  const Words shift = hn::Set(kWords, 0x80808080);
  Ints sums[kTileVectors] = {};
  for (std::int64_t step = 0; step < slice.fractals * kWordsInBlock; ++step) {
#pragma GCC unroll 4
    for (std::int64_t v = 0; v < kTileVectors; ++v)
      sums[v] = Products::add_products(sums[v], shift, load(kWords, &panels.b[step][v * kVector]));
  }
#pragma GCC unroll 4
  for (std::int64_t v = 0; v < kTileVectors; ++v) store(sums[v], &panels.excess[v * kVector]);
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
