// The intrinsics of the 910's cube.
#include "front/intrinsics/lowering.hpp"
#include "tilepod/intrinsics/cube_910.hpp"

namespace tilepod::intrinsics {
namespace {

using isa::kFractalBytes;

template <typename T>
constexpr int kBitsOf = std::is_void_v<T> ? 4 : 8 * static_cast<int>(size_of(element_behind<T>()));

isa::Unfold::Filter filter_of(const Call& call, RawField taps, bool adds_256, RawField stride, RawField dilation) {
  // Programs pass the whole size, and its ninth bit again.
  return {call.field("the filter's size", taps, 8, !adds_256) + (adds_256 ? 256 : 0),
          call.field("the stride", stride, 8), call.field("the dilation", dilation, 8)};
}

template <typename T>
void multiply(const Call& call, const void* c, const T* a, const T* b, std::array<RawField, 3> extents,
              RawField unit_flag, bool aligns_k, bool from_bias, bool from_zero) {
  const std::int64_t m = call.field("m", extents[0], 12);
  const std::int64_t k = call.field("k", extents[1], 12);
  const std::int64_t n = call.field("n", extents[2], 12);
  if (m * k * n == 0) return;
  call.issue(isa::Multiply{element_behind<T>(), address_of(c), address_of(a), address_of(b), m, k, n,
                           start_of_product(from_zero, from_bias), address_of(c) >> 32,
                           isa::UnitFlag(call.field("the unit flag", unit_flag, 2)), aligns_k, m == 1,
                           std::is_void_v<T>});
}

FixpipeFields unpacked(uint64_t shape, uint64_t mode) {
  using isa::bits_of;
  return {bits_of(shape, 4, 12), bits_of(shape, 16, 16),    bits_of(shape, 32, 32),
          bits_of(mode, 0, 16),  bits_of(mode, 32, 2),      bits_of(mode, 34, 5),
          bits_of(mode, 39, 3),  bits_of(mode, 42, 1) != 0, bits_of(mode, 43, 1) != 0};
}

}  // namespace

void load_fractals(const Call& call, Space to, const void* dst, Space from, const void* src,
                   const FractalFields& given) {
  const int bits = given.transposed_bits;
  const std::int64_t unit = kFractalBytes * isa::fractals_in_square(bits);
  const std::int64_t repeats = call.field("the number of repeats", given.repeats, 8);
  call.issue(isa::LoadFractals{
      to, address_of(dst), from, address_of(src) + call.field("the start", given.start, 16) * unit, repeats,
      (call.field("the destination's gap", given.dst_gap, 16, repeats > 1) + 1) * kFractalBytes,
      call.field("the source's pitch", given.src_pitch, 16, repeats > 1) * (given.goes_back != 0 ? -unit : unit), bits,
      (call.field("the gap between fractals", given.fractal_gap, 16, unit > kFractalBytes) + 1) * kFractalBytes});
}

int bits_to_turn(const Call& call, int bits, bool transposes) {
  if (transposes && bits != 16)
    isa::refuse(call.core, fmt::format("it can transpose only elements of 16 bits, and these have {}", bits));
  return transposes ? bits : 0;
}

Conversion conversion_of(const Call& call, RawField mode, ElementType sum) {
  using enum ElementType;
  using enum isa::Fixpipe::Quantisation;
  switch (mode) {
    case NoQuant:
      return {sum, sum};
    case F322F16:
    case F322BF16:
      return {F32, mode == F322F16 ? F16 : BF16};
    case REQ8:
    case VREQ8:
      return {I32, I8, Scale, mode == VREQ8};
    case DEQF16:
    case VDEQF16:
      return {I32, F16, Scale, mode == VDEQF16};
    case SHIFTS322S16:
    case VSHIFTS322S16:
      return {I32, I16, Shift, mode == VSHIFTS322S16};
    case QF322B8_PRE:
    case VQF322B8_PRE:
      return {F32, I8, Scale, mode == VQF322B8_PRE};
    default:
      isa::refuse(call.core, fmt::format("{} is no QuantMode_t of the 910", mode));
  }
}

void empty_accumulator(const Call& call, Space to, isa::Address dst, isa::Address src, ElementType sum,
                       const FixpipeFields& given) {
  const Conversion conversion = conversion_of(call, given.quantisation, sum);
  if (conversion.from != sum) {
    isa::refuse(call.core, fmt::format("quantisation {} is for {}, but the accumulator holds {}", given.quantisation,
                                       name_of(conversion.from), name_of(sum)));
  }
  if (given.relu != 0 && given.relu != 1)
    isa::refuse(call.core, fmt::format("tilepod does not support ReLU mode {}", given.relu));
  const std::int64_t size = bytes_of(conversion.to);
  const std::int64_t m = call.field("m", given.m, 16);
  const std::int64_t n = call.field("n", given.n, 12);
  const std::int64_t pitch = call.field("the destination's pitch", given.dst_pitch, 32, false);
  const std::int64_t group = size == 1 ? 32 : given.splits_channels ? 8 : 16;
  isa::Fixpipe fixpipe{
      given.to_rows ? isa::Operand::plain(to, conversion.to, dst, pitch * size)
                    : isa::Operand{to, conversion.to, dst, {group * size}, {size, group, pitch * isa::kBlockBytes}},
      isa::accumulator(sum, src, call.field("the source's pitch", given.src_pitch, 16)),
      m,
      n,
      given.relu == 1,
      isa::UnitFlag(call.field("the unit flag", given.unit_flag, 2)),
      conversion.quantisation,
      conversion.is_by_column};
  const std::uint64_t matrices = given.to_rows ? call.value_of(Register::NdParameters) : 1;
  if (isa::bits_of(matrices, 0, 16) == 0) {
    isa::complain(call.core, "nothing is stored, since the register asks for 0 matrices",
                  "call set_nd_para(1) or SetFixpipeNz2ndFlag first");
  }
  for (std::int64_t matrix = 0; matrix < isa::bits_of(matrices, 0, 16); ++matrix) {
    call.issue(fixpipe);
    fixpipe.src.address += isa::bits_of(matrices, 16, 16) * 2 * kFractalBytes;
    fixpipe.dst.address += isa::bits_of(matrices, 32, 16) * size;
  }
}

#define TILEPOD_LOAD_2D_BODY(T, name, to)             \
  load_fractals(call, Space::to, dst, Space::L1, src, \
                {start, repeats, src_pitch, dst_gap, goes_back, bits_to_turn(call, kBitsOf<T>, transposes)})
#define TILEPOD_LOAD_GLOBAL_BODY(T, name, to) \
  load_fractals(call, Space::to, dst, Space::Global, src, {start, repeats, src_pitch, dst_gap, goes_back})
#define TILEPOD_LOAD_TURNED_BODY(T, name, to)         \
  load_fractals(call, Space::to, dst, Space::L1, src, \
                {start, repeats, src_pitch, dst_gap, goes_back, kBitsOf<T>, fractal_gap})
#define TILEPOD_UNFOLD_BODY(T, name, to)                                                                        \
  call.issue(isa::Unfold{                                                                                       \
      Space::to, address_of(dst), address_of(src), element_of<T>(), call.field("the first row", first_row, 16), \
      call.field("the number of rows", rows, 16), call.field("the first column", first_col, 16),                \
      call.field("the number of columns", cols, 16), call.field("the number of channels", channels, 16),        \
      filter_of(call, taps_across, adds_256_across, stride_across, dilation_across),                            \
      filter_of(call, taps_down, adds_256_down, stride_down, dilation_down), transposes, uses_second_image})
TILEPOD_CUBE_LOADS(TILEPOD_DEFINE)

#define TILEPOD_MAD_BODY(...) multiply(call, c, a, b, {m, k, n}, unit_flag, aligns_k, from_bias, from_zero)
#define TILEPOD_LONG_MAD_BODY TILEPOD_MAD_BODY
TILEPOD_PRODUCTS(TILEPOD_DEFINE, TILEPOD_MAD)
TILEPOD_PRODUCTS(TILEPOD_DEFINE, TILEPOD_LONG_MAD)

#define TILEPOD_FIXPIPE_BODY(T, name, to)                                               \
  empty_accumulator(call, Space::to, address_of(dst), address_of(src), element_of<T>(), \
                    {n, m, dst_pitch, src_pitch, unit_flag, quantisation, relu, splits_channels, to_rows})
#define TILEPOD_PACKED_FIXPIPE_BODY(T, name, to) \
  empty_accumulator(call, Space::to, address_of(dst), address_of(src), element_of<T>(), unpacked(shape, mode))
TILEPOD_FIXPIPES(TILEPOD_DEFINE, float)
TILEPOD_FIXPIPES(TILEPOD_DEFINE, int32_t)

}  // namespace tilepod::intrinsics
