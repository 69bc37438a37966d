// A kernel only sweeps whole vectors. Ragged rows and repeated elements go through buffers in one shared function, so
// that an operation costs the build one small loop per type and target.
#include "simd/elementwise.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "simd/elementwise_scalar.hpp"
#include "simd/per_target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "simd/operations-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilepod::simd::HWY_NAMESPACE {
namespace {

constexpr hn::ScalableTag<std::uint64_t> kWidest;
constexpr std::size_t kVectorBytes = sizeof(std::uint64_t) * hn::MaxLanes(kWidest);

/// An input moves on by `step` bytes with each vector, and by `pitch` with each row.
struct Walk {
  const std::byte* data;
  std::ptrdiff_t pitch;
  std::ptrdiff_t step;
};

struct Sweep {
  std::byte* dst;
  std::ptrdiff_t pitch;
  std::size_t rows;
  std::size_t row_bytes;
  std::array<Walk, 3> inputs;
};

template <class Op, class T>
constexpr std::size_t kStepBytes = sizeof(T) * (Op::template kWidens<T> ? kLanes : hn::MaxLanes(hn::ScalableTag<T>()));

template <class Op, class T>
HWY_INLINE auto load_lanes(const std::byte* from) {
  if constexpr (kIsShortFloat<T>) {
    return load_floats<T>(from);
  } else if constexpr (Op::template kWidens<T>) {
    return hn::PromoteTo(kInts, load(hn::Rebind<T, decltype(kInts)>(), from));
  } else {
    return load(hn::ScalableTag<T>(), from);
  }
}

template <class Op, class T, class... Pointers>
HWY_INLINE void apply_step(std::byte* dst, Pointers... inputs) {
  const auto result = Op::template apply<T>(load_lanes<Op, T>(inputs)...);
  if constexpr (kIsShortFloat<T>) {
    store_floats<T>(result, dst);
  } else if constexpr (Op::template kWidens<T>) {
    store_low_bits<T>(hn::BitCast(kWords, result), dst);
  } else {
    store(result, dst);
  }
}

template <class Op, class T>
void sweep_vectors(const Sweep& given) {
  Sweep sweep = given;  // a copy, which the stores cannot alias
  auto& [a, b, c] = sweep.inputs;
  for (; sweep.rows > 0; --sweep.rows, sweep.dst += sweep.pitch) {
    const std::byte *x = a.data, *y = b.data, *z = c.data;
    for (std::byte *out = sweep.dst, *end = out + sweep.row_bytes; out != end; out += kStepBytes<Op, T>) {
      if constexpr (Op::kArity == 1) apply_step<Op, T>(out, x);
      if constexpr (Op::kArity == 2) apply_step<Op, T>(out, x, y);
      if constexpr (Op::kArity == 3) apply_step<Op, T>(out, x, y, z);
      x += a.step, y += b.step, z += c.step;
    }
    a.data += a.pitch, b.data += b.pitch, c.data += c.pitch;
  }
}

struct Kernel {
  void (*sweep)(const Sweep&) = nullptr;
  std::size_t step_bytes = 0;
};

/// In the order of ElementType.
using Kernels = std::array<Kernel, 11>;

template <class Op, class T>
constexpr Kernel kernel_of() {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return {sweep_vectors<Op, T>, kStepBytes<Op, T>};
  }
}

template <class Op, class... Lanes>
constexpr Kernels kWith = {kernel_of<Op, Lanes>()...};

using std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;

template <class Op>
constexpr Kernels kOnFloats = kWith<Op, void, void, void, void, void, void, void, void, Half, Bfloat, float>;
template <class Op>
constexpr Kernels kOnSignedIntegers = kWith<Op, int8_t, void, int16_t, void, int32_t, void, int64_t>;
template <class Op>
constexpr Kernels kOnIntegers = kWith<Op, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>;
template <class Op>
constexpr Kernels kOnAll =
    kWith<Op, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, Half, Bfloat, float>;
template <class Op>
constexpr Kernels kIgnoringSign =
    kWith<Op, uint8_t, uint8_t, uint16_t, uint16_t, uint32_t, uint32_t, uint64_t, uint64_t, Half, Bfloat, float>;
template <class Op>
constexpr Kernels kOnBits = kWith<Op, uint8_t, uint8_t, uint16_t, uint16_t, uint32_t, uint32_t, uint64_t, uint64_t,
                                  uint16_t, uint16_t, uint32_t>;
constexpr Kernels kNone = {};

// In the order of their enumerations. Where there is no kernel, another operation or a scalar loop stands in.
constexpr Kernels kUnaryKernels[] = {kOnBits<Copy>,   kNone,           kNone,          kOnSignedIntegers<Magnitude>,
                                     kOnFloats<Relu>, kNone,           kOnFloats<Exp>, kOnFloats<Log>,
                                     kOnFloats<Sqrt>, kOnFloats<Rsqrt>};
constexpr Kernels kBinaryKernels[] = {kIgnoringSign<Add>,
                                      kOnAll<Max>,
                                      kOnAll<Min>,
                                      kIgnoringSign<Sub>,
                                      kIgnoringSign<Mul>,
                                      kOnFloats<Div>,
                                      kOnBits<And>,
                                      kOnBits<Or>,
                                      kOnBits<Xor>,
                                      kOnBits<Shift<true>>,
                                      kOnIntegers<Shift<false>>,
                                      kNone,
                                      kNone,
                                      kNone,
                                      kOnFloats<ThenRelu<Sub>>,
                                      kOnFloats<LeakyRelu>};
constexpr Kernels kTernaryKernels[] = {kOnFloats<MulAdd>, kOnFloats<ThenRelu<MulAdd>>};
constexpr const Kernels* kKernelsByArity[] = {nullptr, kUnaryKernels, kBinaryKernels, kTernaryKernels};

/// Rows that share one pass through the buffers.
constexpr std::size_t kBandRows = 32;
using Band = std::byte[kBandRows * kVectorBytes];

/// Fills a vector of `band` with each row's one element.
Walk spread(const Walk& input, std::size_t rows, std::size_t element_bytes, Band& band) {
  for (std::size_t row = 0; row < (input.pitch == 0 ? 1 : rows); ++row) {
    store(hn::Set(kWidest, repeated_bits(input.data + row * input.pitch, element_bytes)), band + row * kVectorBytes);
  }
  return {band, input.pitch == 0 ? 0 : std::ptrdiff_t{kVectorBytes}, 0};
}

/// Finishes the `rest` bytes of each row that `whole` left out.
void sweep_ends(const Kernel& kernel, const Sweep& whole, std::size_t rest, Band* bands, Band& results) {
  Sweep ends{results, kVectorBytes, whole.rows, kernel.step_bytes, whole.inputs};
  for (std::size_t i = 0; i < ends.inputs.size(); ++i) {
    Walk& input = ends.inputs[i];
    if (input.step == 0) continue;
    for (std::size_t row = 0; row < whole.rows; ++row) {
      store(hn::Zero(kWidest), bands[i] + row * kVectorBytes);
      copy_partial(bands[i] + row * kVectorBytes, input.data + row * input.pitch + whole.row_bytes, rest);
    }
    input = {bands[i], kVectorBytes, 0};
  }
  kernel.sweep(ends);
  for (std::size_t row = 0; row < whole.rows; ++row) {
    copy_partial(whole.dst + row * whole.pitch + whole.row_bytes, results + row * kVectorBytes, rest);
  }
}

}  // namespace

/// False if the operation has no kernel for the type.
bool apply(int op, ElementType type, Extent extent, Output dst, const Input* inputs, int arity) {
  const Kernel& kernel = kKernelsByArity[arity][op][static_cast<int>(type)];
  if (kernel.sweep == nullptr) return false;
  const std::size_t row_bytes = extent.cols * size_of(type);
  const std::size_t rest = row_bytes & (kernel.step_bytes - 1);
  HWY_ALIGN Band bands[4];
  for (std::size_t row = 0; row < extent.rows; row += kBandRows) {
    Sweep sweep{static_cast<std::byte*>(dst.data) + row * dst.pitch,
                dst.pitch,
                std::min(kBandRows, extent.rows - row),
                row_bytes - rest,
                {}};
    for (int i = 0; i < arity; ++i) {
      const Walk walk{static_cast<const std::byte*>(inputs[i].data) + row * inputs[i].pitch, inputs[i].pitch,
                      static_cast<std::ptrdiff_t>(kernel.step_bytes)};
      sweep.inputs[i] = inputs[i].one_per_row ? spread(walk, sweep.rows, size_of(type), bands[i]) : walk;
    }
    kernel.sweep(sweep);
    if (rest != 0) sweep_ends(kernel, sweep, rest, bands, bands[3]);
  }
  return true;
}

}  // namespace tilepod::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilepod::simd {
namespace {

template <class Op>
bool apply_vectors(Op op, ElementType type, Extent extent, Output dst, std::initializer_list<Input> inputs) {
  if (extent.rows == 0 || extent.cols == 0) return true;
  if (is_byte_float(type)) type = ElementType::U8;  // they are only copied
  const auto row_bytes = static_cast<std::ptrdiff_t>(extent.cols * size_of(type));
  bool rows_join = dst.pitch == row_bytes;
  for (const Input& input : inputs) rows_join &= input.pitch == (input.one_per_row ? 0 : row_bytes);
  if (rows_join) extent = {1, extent.rows * extent.cols};
  static constexpr auto kCopies = TILEPOD_PER_TARGET(apply);
  return for_selected_target(kCopies)(static_cast<int>(op), type, extent, dst, inputs.begin(), inputs.size());
}

std::uint64_t bits_of_one(ElementType type) {
  if (type == ElementType::F16) return 0x3c00;
  if (type == ElementType::BF16) return 0x3f80;
  return type == ElementType::F32 ? 0x3f800000 : 1;
}

}  // namespace

void unary(UnaryOp op, ElementType type, Extent extent, Output dst, Input a) {
  if (apply_vectors(op, type, extent, dst, {a})) return;
  const auto with_constant = [&](BinaryOp stand_in, std::uint64_t bits) {
    binary(stand_in, type, extent, dst, {&bits, 0, true}, a);
  };
  const std::uint64_t sign = is_floating(type) ? std::uint64_t{1} << (8 * size_of(type) - 1) : 0;
  switch (op) {
    case UnaryOp::Not:
      return with_constant(BinaryOp::Xor, ~std::uint64_t{0});
    case UnaryOp::Neg:
      return with_constant(is_floating(type) ? BinaryOp::Xor : BinaryOp::Sub, sign);
    case UnaryOp::Abs:
      return with_constant(BinaryOp::And, ~sign);
    case UnaryOp::Relu:
      return with_constant(BinaryOp::Max, 0);
    case UnaryOp::Recip:
      return with_constant(BinaryOp::Div, bits_of_one(type));
    default:
      throw std::invalid_argument("this unary operation takes only floating types");
  }
}

void binary(BinaryOp op, ElementType type, Extent extent, Output dst, Input a, Input b) {
  if (!apply_vectors(op, type, extent, dst, {a, b})) binary_by_element(op, type, extent, dst, a, b);
}

void ternary(TernaryOp op, ElementType type, Extent extent, Output dst, Input a, Input b, Input c) {
  if (apply_vectors(op, type, extent, dst, {a, b, c})) return;
  throw std::invalid_argument("ternary operations take only floating types");
}

}  // namespace tilepod::simd
#endif
