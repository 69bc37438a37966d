// The ways to multiply the elements that a 32-bit word holds. Compiled once per target, hence Highway's toggling guard.
//
// Each has kParts, the steps that a word takes; `part`, which gives one step's operand; and `add_products`, one step.
// Highway 1.0 has no dot products, and the compilers' intrinsics would need a target of their own, so these are `asm`.
#if defined(TILEPOD_SIMD_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEPOD_SIMD_PRODUCTS_INL
#undef TILEPOD_SIMD_PRODUCTS_INL
#else
#define TILEPOD_SIMD_PRODUCTS_INL
#endif

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {

template <class T, int kPartsOfWord>
struct ProductsOf {
  using Element = T;
  using Sums = hn::ScalableTag<std::conditional_t<sizeof(T) == 1, std::int32_t, float>>;
  static constexpr int kParts = kPartsOfWord;
  /// The instruction takes A's bytes as unsigned, so 128 is added to them.
  static constexpr bool kShiftsA = false;
  /// The instruction takes subnormals for zero, among its operands and its sums.
  static constexpr bool kFlushesSubnormals = false;

  static HWY_INLINE Words part(Words words, int /*index*/) { return words; }
};

/// Every product of two 16-bit floats is exact in a float, so all targets give the same bits for those.
template <class T>
struct FloatProducts : ProductsOf<T, 4 / sizeof(T)> {
  static HWY_INLINE Words part(Words words, int index) {
    if constexpr (std::is_same_v<T, Half>) {
#if TILEPOD_NATIVE_HALF
      constexpr hn::Repartition<std::uint16_t, decltype(kWords)> kShorts;
      const auto shorts = hn::BitCast(kShorts, words);
      const auto wanted = index == 0 ? hn::ConcatEven(kShorts, shorts, shorts) : hn::ConcatOdd(kShorts, shorts, shorts);
      const auto halves = hn::BitCast(hn::Rebind<Half, decltype(kWords)>(), hn::LowerHalf(wanted));
      return hn::BitCast(kWords, hn::PromoteTo(kFloats, halves));
#else
      return hn::BitCast(kWords, from_bits<Half>(index == 0 ? words : hn::ShiftRight<16>(words)));
#endif
    } else if constexpr (std::is_same_v<T, Bfloat>) {
      // The upper one first, as AVX-512's dot product has it.
      return index == 0 ? words & hn::Set(kWords, 0xffff0000) : hn::ShiftLeft<16>(words);
    } else {
      return words;
    }
  }

  static HWY_INLINE Floats add_products(Floats sums, Words a, Words b) {
    return hn::MulAdd(hn::BitCast(kFloats, a), hn::BitCast(kFloats, b), sums);
  }
};

#if HWY_TARGET == HWY_SCALAR

struct WideningInt8Products : ProductsOf<std::int8_t, 4> {
  static HWY_INLINE Words part(Words words, int index) {
    return hn::BitCast(kWords, hn::ShiftRight<24>(hn::BitCast(kInts, hn::ShiftLeftSame(words, 24 - 8 * index))));
  }

  static HWY_INLINE Ints add_products(Ints sums, Words a, Words b) { return sums + hn::BitCast(kInts, a * b); }
};

#else

/// As pairs of int16_t.
struct WideningInt8Products : ProductsOf<std::int8_t, 2> {
  static constexpr hn::Repartition<std::int16_t, decltype(kWords)> kShorts{};

  static HWY_INLINE Words part(Words words, int index) {
    return hn::BitCast(kWords, hn::ShiftRight<8>(hn::BitCast(kShorts, index == 0 ? hn::ShiftLeft<8>(words) : words)));
  }

  static HWY_INLINE Ints add_products(Ints sums, Words a, Words b) {
    const auto left = hn::BitCast(kShorts, a), right = hn::BitCast(kShorts, b);
#if HWY_TARGET == HWY_NEON
    return Ints(vpadalq_s16(sums.raw, (left * right).raw));
#else
    Ints unused = hn::Zero(kInts);
    return hn::ReorderWidenMulAccumulate(kInts, left, right, sums, unused);
#endif
  }
};

#endif

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_NEON

struct Int8DotProducts : ProductsOf<std::int8_t, 1> {
  static constexpr bool kShiftsA = HWY_TARGET != HWY_NEON;

  static HWY_INLINE Ints add_products(Ints sums, Words a, Words b) {
#if HWY_TARGET == HWY_AVX3
    asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(a.raw), "v"(b.raw));
#elif HWY_TARGET == HWY_AVX2
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.raw) : "x"(a.raw), "x"(b.raw));
#else
    asm(".arch armv8.2-a+dotprod\n sdot %0.4s, %1.16b, %2.16b" : "+w"(sums.raw) : "w"(a.raw), "w"(b.raw));
#endif
    return sums;
  }
};

#else
using Int8DotProducts = WideningInt8Products;
#endif

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON

/// These instructions know no subnormals, so they are only for operands that cannot give one.
struct BfloatDotProducts : ProductsOf<Bfloat, 1> {
  static constexpr bool kFlushesSubnormals = true;

  static HWY_INLINE Floats add_products(Floats sums, Words a, Words b) {
#if HWY_TARGET == HWY_AVX3
    asm("vdpbf16ps %2, %1, %0" : "+v"(sums.raw) : "v"(a.raw), "v"(b.raw));
#else
    asm(".arch armv8.2-a+bf16\n bfdot %0.4s, %1.8h, %2.8h" : "+w"(sums.raw) : "w"(a.raw), "w"(b.raw));
#endif
    return sums;
  }
};

#else
using BfloatDotProducts = FloatProducts<Bfloat>;
#endif

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
