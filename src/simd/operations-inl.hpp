// What each elementwise operation does to one vector of T. Compiled once per target, hence Highway's toggling guard.
#if defined(TILEPOD_SIMD_OPERATIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEPOD_SIMD_OPERATIONS_INL
#undef TILEPOD_SIMD_OPERATIONS_INL
#else
#define TILEPOD_SIMD_OPERATIONS_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {

// An operation sees integer lanes or Floats. Rounding a float result to half or bfloat16 is as good as rounding once,
// since a float has more than twice their precision.

template <int kInputs, bool kHasByteLanes = true>
struct Operation {
  static constexpr int kArity = kInputs;
  /// Whether elements of T are widened to 32 bits, for want of instructions on their own width.
  template <class T>
  static constexpr bool kWidens = kIsShortFloat<T> || (sizeof(T) == 1 && !kHasByteLanes);
};

#define TILEPOD_OPERATION(parameters) \
  template <class T, class V>         \
  static HWY_INLINE V apply parameters

struct Copy : Operation<1> {
  TILEPOD_OPERATION((V a)) { return a; }
};

struct Relu : Operation<1> {
  TILEPOD_OPERATION((V a)) { return hn::IfThenZeroElse(a <= hn::Zero(kFloats), a); }
};

struct Magnitude : Operation<1> {
  TILEPOD_OPERATION((V a)) { return hn::Abs(a); }
};

struct Exp : Operation<1> {
  TILEPOD_OPERATION((V a)) {
    const Floats overflows = hn::Set(kFloats, 100);  // Highway's domain ends a little above this
    return hn::IfThenElse(hn::IsNaN(a), a, hn::Exp(kFloats, hn::Min(a, overflows)));
  }
};

struct Log : Operation<1> {
  TILEPOD_OPERATION((V a)) {
    const Floats zero = hn::Zero(kFloats);
    const Floats infinity = hn::Set(kFloats, __builtin_inff());
    const Floats not_positive = hn::IfThenElse(a == zero, hn::Neg(infinity), hn::Set(kFloats, __builtin_nanf("")));
    return hn::IfThenElse(a > zero, hn::IfThenElse(a == infinity, a, hn::Log(kFloats, a)), not_positive);
  }
};

struct Sqrt : Operation<1> {
  TILEPOD_OPERATION((V a)) { return hn::Sqrt(a); }
};

struct Rsqrt : Operation<1> {
  TILEPOD_OPERATION((V a)) { return hn::Set(kFloats, 1) / hn::Sqrt(a); }
};

struct Add : Operation<2> {
  TILEPOD_OPERATION((V a, V b)) { return a + b; }
};

struct Sub : Operation<2> {
  TILEPOD_OPERATION((V a, V b)) { return a - b; }
};

struct Mul : Operation<2, false> {
  TILEPOD_OPERATION((V a, V b)) { return a * b; }
};

struct Div : Operation<2> {
  TILEPOD_OPERATION((V a, V b)) { return a / b; }
};

/// Instruction sets disagree on NaN and on zeros of opposite sign, so both are settled here.
HWY_INLINE Floats settle_extreme(Floats a, Floats b, Floats if_different, Floats if_equal) {
  return hn::IfThenElse(hn::Or(hn::IsNaN(a), hn::IsNaN(b)), a + b, hn::IfThenElse(a == b, if_equal, if_different));
}

struct Max : Operation<2> {
  TILEPOD_OPERATION((V a, V b)) {
    if constexpr (std::is_integral_v<T>) {
      return hn::Max(a, b);
    } else {
      return settle_extreme(a, b, hn::Max(a, b), hn::And(a, b));
    }
  }
};

struct Min : Operation<2> {
  TILEPOD_OPERATION((V a, V b)) {
    if constexpr (std::is_integral_v<T>) {
      return hn::Min(a, b);
    } else {
      return settle_extreme(a, b, hn::Min(a, b), hn::Or(a, b));
    }
  }
};

struct And : Operation<2> {
  TILEPOD_OPERATION((V a, V b)) { return a & b; }
};

struct Or : Operation<2> {
  TILEPOD_OPERATION((V a, V b)) { return a | b; }
};

struct Xor : Operation<2> {
  TILEPOD_OPERATION((V a, V b)) { return a ^ b; }
};

template <bool kLeft>
struct Shift : Operation<2, false> {
  TILEPOD_OPERATION((V a, V count)) {
    const hn::DFromV<V> tag;
    const V largest = hn::Set(tag, 8 * sizeof(T) - 1);
    const auto in_range = (count & largest) == count;
    if constexpr (kLeft) {
      return hn::IfThenElseZero(in_range, a << (count & largest));
    } else if constexpr (std::is_signed_v<T>) {
      return a >> hn::IfThenElse(in_range, count, largest);
    } else {
      return hn::IfThenElseZero(in_range, a >> (count & largest));
    }
  }
};

struct LeakyRelu : Operation<2> {
  TILEPOD_OPERATION((V a, V slope)) { return hn::IfThenElse(a > hn::Zero(kFloats), a, a * slope); }
};

struct MulAdd : Operation<3> {
  TILEPOD_OPERATION((V a, V b, V c)) {
    if constexpr (kIsShortFloat<T>) {
      HWY_ALIGN std::byte product[sizeof(Floats)];
      store_floats<T>(a * b, product);
      return load_floats<T>(product) + c;
    } else {
      return a * b + c;
    }
  }
};

template <class Op>
struct ThenRelu : Op {
  template <class T, class... V>
  static HWY_INLINE Floats apply(V... inputs) {
    return Relu::apply<T>(Op::template apply<T>(inputs...));
  }
};

#undef TILEPOD_OPERATION

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
