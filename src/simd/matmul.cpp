// A slice of A is laid out once. A narrow panel of B is then laid out just before its use, so that it stays in the
// CPU's first cache while A and C stream past it.
#include "simd/matmul.hpp"

#include <memory>
#include <stdexcept>
#include <string>

#include "simd/per_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/matmul.cpp"
#include <hwy/foreach_target.h>

#include "simd/panels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kCRowBytes = kFractalRows * 4;
constexpr std::int64_t kPanelCols = kTileVectors * kVector;

/// On the heap, so that threads that never multiply do not pay for it.
Panels& thread_panels() {
  thread_local const auto panels = std::make_unique<Panels>();
  return *panels;
}

[[maybe_unused]] HWY_INLINE hn::Mask<hn::ScalableTag<float>> is_subnormal(Floats values) {
#if HWY_TARGET == HWY_AVX3
  constexpr int kSubnormalClass = 0x20;
  return {_mm512_fpclass_ps_mask(values.raw, kSubnormalClass)};
#else
  // Doubling drops the sign, and one less makes zero the greatest.
  const Words bits = hn::BitCast(kWords, values);
  return hn::RebindMask(kFloats, bits + bits - hn::Set(kWords, 1) < hn::Set(kWords, 0x00ffffff));
#endif
}

/// One tile of C: `strips` point to its first row.
template <class Products, int kVectors>
HWY_INLINE void multiply_tile(std::byte* const (&strips)[kVectors], bool accumulate, const std::uint32_t* a,
                              std::int64_t fractals, const Panels& panels) {
  constexpr int kParts = Products::kParts;
  constexpr typename Products::Sums kSums;
  hn::Vec<decltype(kSums)> sums[kTileRows][kVectors];
  auto subnormals = hn::FirstN(kFloats, 0);
#pragma GCC unroll 16
  for (int at = 0; at < kTileRows * kVectors; ++at) {
    const int r = at / kVectors, v = at % kVectors;
    sums[r][v] = accumulate ? load(kSums, strips[v] + r * kCRowBytes) : hn::Zero(kSums);
    if constexpr (Products::kFlushesSubnormals) subnormals = hn::Or(subnormals, is_subnormal(sums[r][v]));
  }

  const auto* b = panels.b;
  do {
#pragma GCC unroll 16
    for (int step = 0; step < kWordsInBlock * kParts; ++step, ++b) {
      Words right[kVectors];
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) right[v] = hn::Load(kWords, *b + v * kVector);
#pragma GCC unroll 4
      for (int r = 0; r < kTileRows; ++r) {
        const Words left = hn::Set(kWords, a[place_in_a<Products>(r, step)]);
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v) sums[r][v] = Products::add_products(sums[r][v], left, right[v]);
      }
    }
    a += kParts * kTileWords;
  } while (--fractals > 0);

#pragma GCC unroll 16
  for (int at = 0; at < kTileRows * kVectors; ++at) {
    const int r = at / kVectors, v = at % kVectors;
    std::byte* c = strips[v] + r * kCRowBytes;
    if constexpr (Products::kShiftsA) sums[r][v] -= load(kSums, &panels.excess[v * kVector]);
    if constexpr (Products::kFlushesSubnormals) {
      // The instruction has taken them for zero.
      if (!hn::AllFalse(kFloats, subnormals)) [[unlikely]] {
        const Floats before = load(kFloats, c);
        sums[r][v] = hn::IfThenElse(is_subnormal(before), sums[r][v] + before, sums[r][v]);
      }
    }
    store(sums[r][v], c);
  }
}

/// Multiplies the slice of A by the panel of B, into a strip of C that is kVectors wide.
template <class Products, int kVectors>
void multiply_panel(const Product& product, const Slice& slice, std::int64_t first_col, const Panels& panels,
                    Lookahead& lookahead) {
  std::byte* strips[kVectors];
#pragma GCC unroll 4
  for (int v = 0; v < kVectors; ++v) {
    const std::int64_t col = first_col + v * kVector;
    strips[v] = product.c.data + slice.first_row * kCRowBytes + col / kFractalRows * product.c.cols.fractal_stride +
                col % kFractalRows * 4;
  }
  const bool accumulate = product.accumulate || slice.first_fractal > 0;
  const std::int64_t fractals = slice.fractals;
  const std::uint32_t* a = panels.a;
  for (std::int64_t rows = slice.rows; rows > 0; rows -= kTileRows, a += fractals * Products::kParts * kTileWords) {
    lookahead.advance();
    multiply_tile<Products, kVectors>(strips, accumulate, a, fractals, panels);
#pragma GCC unroll 4
    for (std::byte*& strip : strips) strip += kTileRows * kCRowBytes;
  }
}

/// Fetches `rows` rows over `fractals` fractals from `first` on, with the pitch and the direction of `like`.
template <class T>
Prefetch prefetch_of(std::uintptr_t first, const FractalSource& like, std::int64_t rows, std::int64_t fractals,
                     std::int64_t advances) {
  constexpr std::int64_t kSize = sizeof(T);
  if (like.is_turned()) return {first, rows * kSize, fractals * kBlockBytes / kSize, like.pitch, advances};
  return {first, fractals * kBlockBytes, rows, like.pitch, advances};
}

/// Products that are multiples of 2^-100 give no subnormal sum, whatever normal number they are added to.
[[maybe_unused]] bool stay_normal(int least_of_a, int least_of_b) {
  constexpr int kBias = 127, kFractionBits = 7;
  return least_of_a > 0 && least_of_b > 0 && least_of_a + least_of_b - 2 * (kBias + kFractionBits) >= -100;
}

template <class Products>
void multiply(const Product& product, const Slice& whole, std::int64_t first_col, Lookahead& lookahead);

template <class Products>
void multiply_slice(const Product& product, const Slice& slice, std::int64_t first_col, Lookahead& lookahead) {
  using T = typename Products::Element;
  constexpr decltype(&multiply_panel<Products, 1>) kByWidth[] = {
      multiply_panel<Products, 1>, multiply_panel<Products, 2>, multiply_panel<Products, std::min(3, kTileVectors)>,
      multiply_panel<Products, kTileVectors>};
  Panels& panels = thread_panels();
  const std::int64_t tiles = isa::divide_up(slice.rows, kTileRows);
  const int least_of_a = arrange_a<Products>(product, slice, panels);
  if (product.a.lies_elsewhere()) {
    const FractalSource a = product.a.at(slice.first_row, slice.first_fractal);
    lookahead.a = prefetch_of<T>(lookahead.stride_of_a.next_after(a.first), a, slice.rows, slice.fractals,
                                 tiles * isa::divide_up(product.n, kPanelCols));
  }
  const std::uintptr_t next_b = lookahead.stride_of_b.next_after(product.b.at(0, slice.first_fractal).first);

  for (std::int64_t col = first_col, end = 0; col < product.n; col = end) {
    const std::int64_t vectors_left = isa::divide_up(product.n - col, kVector);
    // A panel of one vector is bound by its loads, so the last two share evenly.
    const int vectors =
        vectors_left == kTileVectors + 1 ? (vectors_left + 1) / 2 : std::min<std::int64_t>(vectors_left, kTileVectors);
    end = col + vectors * kVector;
    const int least_of_b = product.b.at(col, slice.first_fractal).is_turned()
                               ? arrange_turned_b<Products>(product, slice, col, vectors, panels)
                               : arrange_b<Products>(product, slice, col, vectors, panels);
    if constexpr (Products::kShiftsA) find_excess<Products>(slice, panels);
    if constexpr (Products::kFlushesSubnormals) {
      if (!stay_normal(least_of_a, least_of_b)) return multiply<FloatProducts<T>>(product, slice, col, lookahead);
    }
    if (product.b.lies_elsewhere()) {
      const FractalSource b = product.b.at(end < product.n ? end : 0, slice.first_fractal);
      lookahead.b = prefetch_of<T>(end < product.n ? reinterpret_cast<std::uintptr_t>(b.first) : next_b, b,
                                   isa::round_up(kPanelCols, kFractalRows), slice.fractals, tiles);
    }
    kByWidth[vectors - 1](product, slice, col, panels, lookahead);
  }
}

/// Cuts `whole` into slices that fit the panels.
template <class Products>
void multiply(const Product& product, const Slice& whole, std::int64_t first_col, Lookahead& lookahead) {
  constexpr std::int64_t kSliceFractals = kSliceSteps / (kWordsInBlock * Products::kParts);
  for (std::int64_t row = 0; row < whole.rows; row += kSliceRows) {
    for (std::int64_t fractal = 0; fractal < whole.fractals; fractal += kSliceFractals) {
      const Slice slice{whole.first_row + row, std::min(kSliceRows, whole.rows - row), whole.first_fractal + fractal,
                        std::min(kSliceFractals, whole.fractals - fractal)};
      multiply_slice<Products>(product, slice, first_col, lookahead);
    }
  }
}

auto* multiplier_of(ElementType input, DotProducts dots) {
  switch (input) {
    case ElementType::F16:
      return multiply<FloatProducts<Half>>;
    case ElementType::BF16:
      if (dots >= DotProducts::Int8AndBfloat) return multiply<BfloatDotProducts>;
      return multiply<FloatProducts<Bfloat>>;
    case ElementType::F32:
      return multiply<FloatProducts<float>>;
    case ElementType::I8:
      if (dots >= DotProducts::Int8) return multiply<Int8DotProducts>;
      return multiply<WideningInt8Products>;
    default:
      throw std::invalid_argument(std::string("the cube unit cannot multiply ") + name_of(input));
  }
}

}  // namespace

void matmul(const Product& product, Lookahead& lookahead) {
  const Slice whole{0, product.m, 0, isa::divide_up(product.k * bytes_of(product.input), kBlockBytes)};
  multiplier_of(product.input, selected_target().dots)(product, whole, 0, lookahead);
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {

void matmul(const Product& product, Lookahead& lookahead) {
  static constexpr auto kCopies = TILEPOD_PER_TARGET(matmul);
  for_selected_target(kCopies)(product, lookahead);
}

}  // namespace tilepod::simd
#endif
