// TQUANT and TDEQUANT.
#include <bit>

#include "front/pto/vector/actions.hpp"
#include "tilepod/isa/byte_floats.hpp"

namespace tilepod::front::vector {
namespace {

using isa::kScaledGroup;

void quantise_rows(Call& call) {
  call.set_reach(Reach::Row);
  const Shape shape = call.valid(1);
  call.begin(shape);
  const Region src = call.read(1, shape);
  const Region scaled = call.scratch(shape, ElementType::F32);
  compute(BinaryOp::Mul, scaled, in(src), across(call.read(2, {shape.rows, 1})));
  if (call.tiles() == 4) compute(BinaryOp::Add, scaled, in(scaled), across(call.read(3, {shape.rows, 1})));
  // The 910 works in the source, and in as many bytes of the tile for scratch.
  if (!call.is_a5()) fill(call.write(src), 0x0101010101010101U * runtime::kPoison);
  call.clobber_tmp(static_cast<std::int64_t>(src.bytes()));
  convert_rows(call.write(0, shape), scaled);
}

/// The biased exponent that a group shares, from the bits of its largest magnitude as a float.
std::uint8_t shared_exponent(std::uint32_t largest, ElementType codes, bool rounds_up) {
  constexpr std::uint32_t kInfinity = 0x7f800000;
  const bool is_fp4 = codes == ElementType::F4E2M1;
  if (largest > kInfinity) return 255;
  if (!rounds_up) return static_cast<std::uint8_t>(std::max(static_cast<int>(largest >> 23) - (is_fp4 ? 2 : 8), 0));
  const auto needed = std::bit_cast<std::uint32_t>(std::bit_cast<float>(largest) * (is_fp4 ? 1.0F / 6 : 1.0F / 448));
  // Exponent 0 stands for 2^-127, which is a subnormal float.
  return needed <= 0x400000 ? 0 : static_cast<std::uint8_t>(std::min((needed + 0x7fffff) >> 23, 254U));
}

/// The largest magnitude of each kScaledGroup rows. Magnitudes order as their bits do, and there a NaN is largest.
Region group_maxima(Call& call, const Region& floats) {
  Region bits = call.copy_of(floats);
  compute(UnaryOp::Abs, bits, in(bits));
  bits.element = ElementType::I32;
  return fold_neighbours(BinaryOp::Max, bits, bits.rows / kScaledGroup);
}

/// Where a value for each group goes. In a tile of one row they all follow each other.
Region region_of_groups(const Call& call, int tile, Shape groups) {
  if (call.whole(tile).rows > 1) return call.write(tile, groups);
  return in_groups(call.write(tile, {1, groups.rows * groups.cols}), groups.cols);
}

void write_exponents(Call& call, const Region& exponents) {
  if (!call.has(kInterleavesScales)) return copy_region(region_of_groups(call, 2, shape_of(exponents)), exponents);
  const Region dst = call.write(2, {divide_up(exponents.rows, 2), 2 * exponents.cols});
  fill(dst, 0);
  copy_region({{dst.view.data, {1, 2, dst.view.rows.stride}, {2}},
               exponents.rows,
               exponents.cols,
               exponents.element,
               Space::Ub},
              exponents);
}

void quantise_groups(Call& call) {
  const Shape shape = call.valid(1);
  call.begin(shape, Cost::Division);
  if (shape.is_empty()) return;
  const auto codes = static_cast<ElementType>(call.mode());
  const bool runs_down = call.has(kWholeRows);
  const Shape padded = runs_down ? Shape{round_up(shape.rows, kScaledGroup), shape.cols}
                                 : Shape{shape.rows, round_up(shape.cols, kScaledGroup)};
  const Shape groups =
      runs_down ? Shape{padded.rows / kScaledGroup, padded.cols} : Shape{padded.rows, padded.cols / kScaledGroup};
  const Region values = call.scratch(padded, ElementType::F32);
  fill(values, 0);
  copy_region(values.part(0, 0, shape.rows, shape.cols), call.converted(call.read(1, shape), ElementType::F32));

  Region maxima =
      in_groups(group_maxima(call, runs_down ? values : in_groups(values, kScaledGroup).transposed()), groups.cols);
  const Region exponents = call.scratch(groups, ElementType::U8);
  const Region factors = call.scratch(groups, ElementType::F32);
  for (std::int64_t at = 0; at < groups.rows * groups.cols; ++at) {
    const std::uint8_t exponent = shared_exponent(read_integer(maxima, 0, at), codes, call.has(kRoundsScalesUp));
    write_integer(exponents, 0, at, exponent);
    write_integer(
        factors, 0, at,
        std::bit_cast<std::int32_t>(isa::value_of_code(ElementType::F8E8M0, exponent == 255 ? 255 : 254 - exponent)));
  }
  const Region lines = runs_down ? values : in_groups(values, kScaledGroup);
  for (std::int64_t group = 0; runs_down && group < groups.rows; ++group) {
    const Region rows = lines.part(group * kScaledGroup, 0, kScaledGroup, lines.cols);
    compute(BinaryOp::Mul, rows, in(rows), down(factors.part(group, 0, 1, groups.cols)));
  }
  if (!runs_down) compute(BinaryOp::Mul, lines, in(lines), across(in_groups(factors, 1)));
  if (is_pair(codes)) {
    // There is no NaN in 4 bits, and the chip gives the largest code.
    const Region is_number = call.scratch({padded.rows, divide_up(padded.cols, 8)}, ElementType::U8);
    const float largest = 6;
    simd::compare(simd::Comparison::Equal, values.element, extent_of(values), out(is_number), in(values), in(values));
    simd::select(values.element, extent_of(values), out(values), in(is_number), in(values), everywhere(&largest));
  }

  const std::int64_t in_byte = is_pair(codes) ? 2 : 1;
  const std::int64_t pitch = call.whole(0).rows == 1 ? call.whole(1).cols / in_byte : call.whole(0).cols;
  Region dst = call.write(call.bytes(0, {shape.rows, divide_up(shape.cols, in_byte)}, pitch));
  dst.element = codes;
  convert_rows(dst, values.part(0, 0, shape.rows, shape.cols));
  write_exponents(call, exponents);
  maxima.element = ElementType::F32;
  // By the OCP's rule the chip cuts the maxima of halves to bfloat16_t.
  const bool cuts = call.format(3).element == ElementType::F16 && !call.has(kRoundsScalesUp);
  Region kept = region_of_groups(call, 3, groups);
  if (cuts) kept.element = ElementType::BF16;
  kept.element == ElementType::F32 ? copy_region(kept, maxima) : convert_rows(kept, maxima, Rounding::Truncate);
  // A half could not hold every factor, so those of 16 bits are bfloat16_t.
  copy_region(region_of_groups(call, 4, groups),
              call.converted(factors, bytes_of(call.format(4).element) == 2 ? ElementType::BF16 : ElementType::F32));
}

}  // namespace

void quantise(Call& call) {
  if (call.tiles() == 5) return quantise_groups(call);
  quantise_rows(call);
}

void dequantise(Call& call) {
  call.set_reach(Reach::Row);
  const Shape shape = call.valid(0);
  call.begin(shape);
  const Region values = call.converted(call.read(1, shape), ElementType::F32);
  compute(BinaryOp::Sub, values, in(values), across(call.read(3, {shape.rows, 1})));
  const Region scales = call.copy_of(call.read(2, {shape.rows, 1}));
  compute(BinaryOp::Mul, call.write(0, shape), in(values), across(scales));
  if (!call.is_a5()) call.wait_for_own_work();
}

}  // namespace tilepod::front::vector
