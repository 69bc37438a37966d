// Instructions that change the element type.
#include <algorithm>

#include "front/pto/vector/actions.hpp"

namespace tilepod::front::vector {
namespace {

constexpr float kLargestHalf = 65504;

Rounding rounding_of(const Call& call) {
  // RoundMode starts with CAST_NONE, and then follows Rounding.
  if (call.mode() > static_cast<int>(Rounding::Odd) + 1) call.core().fail("{} is not a RoundMode", call.mode());
  if (call.mode() != 0) return static_cast<Rounding>(call.mode() - 1);
  const bool drops_fraction = call.format(0).element < ElementType::F16 && call.format(1).element >= ElementType::F16;
  return drops_fraction && !call.has(kToInt4) ? Rounding::Truncate : Rounding::NearestEven;
}

/// The 910 saturates every other conversion, whatever the mode.
bool can_wrap(ElementType to, ElementType from) {
  using enum ElementType;
  return (from == F16 && (to == I8 || to == U8)) || (to == I16 && (from == F16 || from == F32 || from == I32)) ||
         (from == I64 && to == I32);
}

Shape packed_shape(Shape shape) { return {shape.rows, divide_up(shape.cols, 2)}; }

/// To keep the low bits of a floating value, the 910 takes it through int32_t in the tile for scratch.
std::int64_t bytes_of_detour(const Region& dst, const Region& src) {
  constexpr std::int64_t kPerRepeat = 64;
  constexpr std::int64_t kMaxRepeats = 255;
  if (src.element == ElementType::F32 && dst.element == ElementType::I16) {
    const std::int64_t rest = dst.cols % kPerRepeat;
    const std::int64_t ends = (std::min(dst.rows, kMaxRepeats) - 1) * src.view.rows.stride + round_up(4 * rest, 32);
    return std::max(kRepeatBytes * std::min(dst.cols / kPerRepeat, kMaxRepeats), rest != 0 ? ends : 0);
  }
  if (src.element != ElementType::F16) return 0;
  const std::int64_t at_once = std::min(dst.cols, kPerRepeat);
  if (dst.element == ElementType::I8) return kRepeatBytes / 2 + round_up(2 * at_once, kBlockBytes);
  return dst.element == ElementType::I16 ? round_up(4 * at_once, kBlockBytes) : 0;
}

/// The chip writes only whole pairs of 4-bit floats.
void convert_byte_floats(Call& call, Shape shape) {
  const ElementType to = call.format(0).element;
  const ElementType from = call.format(1).element;
  const Shape values = is_pair(to) ? Shape{shape.rows, std::min(2 * shape.cols, call.valid(1).cols / 2 * 2)} : shape;
  const Region src = call.read(1, is_pair(from) ? packed_shape(values) : values);
  const Region dst = call.write(0, is_pair(to) ? packed_shape(values) : values);
  Rounding rounding = rounding_of(call);
  if (is_byte_float(to) && !is_pair(to) &&
      std::exchange(rounding, machine::own_rounding_of(to)) != machine::own_rounding_of(to) && call.mode() != 0) {
    call.core().warn({Fault::Misuse, fmt::format("the chip has one way to round to {}, and takes that", name_of(to)),
                      to == ElementType::HiF8 ? "pass RoundMode::CAST_ROUND" : "pass RoundMode::CAST_RINT"});
  }
  convert_rows(dst, call.apart_from(dst, src), rounding, call.has(kSaturates));
}

void rectify_into(const Region& dst, const Region& floats) {
  compute(UnaryOp::Relu, floats, in(floats));
  compute(BinaryOp::Min, floats, in(floats), everywhere(&kLargestHalf));
  convert_rows(dst, floats);
}

}  // namespace

void convert(Call& call) {
  const Shape shape = call.valid(0);
  call.begin(shape, Cost::Plain, Flow::Elementwise);
  if (shape.is_empty()) return;
  if (is_byte_float(call.format(0).element) || is_byte_float(call.format(1).element))
    return convert_byte_floats(call, shape);
  if (call.has(kToInt4)) {
    const Region values = call.read(1, shape);
    return pack_int4(call.write(0, packed_shape(shape)), values, rounding_of(call), call.has(kSaturates));
  }
  if (call.has(kFromInt4)) return unpack_int4(call.write(0, shape), call.read(1, packed_shape(shape)));
  const Region dst = call.write(0, shape);
  const Region src = call.read(1, shape);
  const bool saturates = call.has(kSaturates) || !(call.is_a5() || can_wrap(dst.element, src.element));
  if (!saturates) call.clobber_tmp(bytes_of_detour(dst, src));
  convert_rows(dst, call.safe_from(dst, src), rounding_of(call), saturates);
}

void rectify_and_narrow(Call& call, BinaryOp op) {
  call.set_reach(Reach::SamePlace);
  const Shape shape = call.valid(0);
  call.begin(shape);
  const Region a = call.converted(call.read(1, shape), ElementType::F32);
  const Region b = call.converted(call.read(2, shape), ElementType::F32);
  const Region result = call.scratch(shape, ElementType::F32);
  compute(op, result, in(a), in(b));
  rectify_into(call.write(0, shape), result);
}

void add_and_dequantize(Call& call) {
  call.set_reach(Reach::SamePlace);
  const Shape shape = call.valid(0);
  call.begin(shape);
  const Region a = call.read(1, shape);
  const Region b = call.read(2, shape);
  const Region sum = call.scratch(shape, ElementType::I32);
  compute(BinaryOp::Add, sum, in(a), in(b));
  call.clobber_tmp_rows({shape.rows, shape.cols * element_bytes(sum)});
  const Region result = call.converted(sum, ElementType::F32);
  compute(BinaryOp::Mul, result, in(result), everywhere(call.scalar()));
  rectify_into(call.write(0, shape), result);
}

}  // namespace tilepod::front::vector
