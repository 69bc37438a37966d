// Elementwise instructions, over the valid region of their destination. An operand may be a scalar, a column or a row.
#include <fmt/core.h>

#include "front/pto/vector/actions.hpp"

namespace tilepod::front::vector {
namespace {

enum class Old : std::uint8_t { Ignored, Read };

Cost cost_of(UnaryOp op) {
  using enum UnaryOp;
  return op == Recip ? Cost::Division : op == Exp || op == Log || op == Sqrt ? Cost::Exponential : Cost::Plain;
}

Cost cost_of(const Call& call, BinaryOp op) {
  using enum BinaryOp;
  if (op == Div || op == Rem || op == Fmod || op == Pow) return Cost::Division;
  if (call.op() == VectorOp::TROWEXPANDEXPDIF || call.op() == VectorOp::TCOLEXPANDEXPDIF) return Cost::Exponential;
  return call.op() == VectorOp::TADD ? Cost::Addition : Cost::Plain;
}

Region begin_writing(Call& call, Cost cost, Flow flow, Old old = Old::Ignored) {
  call.begin(call.valid(0), cost, flow);
  if (old == Old::Read) call.read(0, call.valid(0));
  return call.write(0, call.valid(0));
}

Region operand(Call& call, int tile, const Region& dst) { return call.safe_from(dst, call.read(tile, shape_of(dst))); }

void clobber(Call& call, Tmp tmp, const Region& dst) {
  if (dst.is_empty()) return;
  const std::int64_t row_bytes = dst.cols * element_bytes(dst);
  switch (tmp) {
    case Tmp::Nothing:
      return;
    case Tmp::LikeFloatResult:
      if (dst.element != ElementType::F32) return;
      [[fallthrough]];
    case Tmp::LikeResult:
      return call.clobber_tmp_rows({dst.rows, row_bytes});
    case Tmp::OneRow:
      return call.clobber_tmp(row_bytes);
    case Tmp::OneRowAndItsMask:
      return call.clobber_tmp(row_bytes + 8 * divide_up(dst.cols, 64));
    case Tmp::Mask:
      return call.clobber_tmp_rows({dst.rows, divide_up(dst.cols, 8)});
  }
}

/// The 950 takes shift counts modulo 64, and gives a remainder the dividend's sign, or 0 for a divisor of 0.
void combine_64_bits(Call& call, BinaryOp op, const Region& dst, simd::Input a, simd::Input b) {
  using enum BinaryOp;
  if (op != Shl && op != Shr && op != Rem) return compute(op, dst, a, b);
  const Region second = call.scratch(shape_of(dst), dst.element);
  if (op == Rem) {
    compute(UnaryOp::Copy, second, b);
    std::ranges::replace(std::span(reinterpret_cast<std::int64_t*>(second.view.data), dst.rows * dst.cols), 0, 1);
  } else {
    constexpr std::uint64_t kCountBits = 63;
    compute(And, second, b, everywhere(&kCountBits));
  }
  compute(op == Rem ? Fmod : op, dst, a, in(second));
}

/// The 910 rounds the quotient and the product, so a remainder loses the bits that they lose.
void subtract_multiple(Call& call, BinaryOp op, const Region& dst, simd::Input a, simd::Input b) {
  const Region multiple = call.scratch(shape_of(dst), dst.element);
  compute(BinaryOp::Div, multiple, a, b);
  convert_rows(multiple, multiple, op == BinaryOp::Rem ? Rounding::Floor : Rounding::Truncate);
  compute(BinaryOp::Mul, multiple, in(multiple), b);
  compute(BinaryOp::Sub, dst, a, in(multiple));
}

/// The operand that has one value, or one block, for each row or column. Either may, and the other is like the result.
int narrow_operand(const Call& call) {
  const auto is_like_result = [&](int tile) {
    return call.format(tile).row_major && call.valid(tile) == call.valid(0);
  };
  return !call.format(1).row_major || (is_like_result(2) && !is_like_result(1)) ? 1 : 2;
}

Region combine_with(Call& call, BinaryOp op, const Region& dst, int narrow, simd::Input repeated) {
  const simd::Input full = in(operand(call, 3 - narrow, dst));
  compute(op, dst, narrow == 1 ? repeated : full, narrow == 1 ? full : repeated);
  return dst;
}

/// Whether each row holds one value, as after a load of one column.
bool has_uniform_rows(const Region& blocks) {
  const std::int64_t size = element_bytes(blocks);
  for (std::int64_t row = 0; row < blocks.rows; ++row)
    if (std::memcmp(blocks.view.at(row, 0), blocks.view.at(row, 1), (blocks.cols - 1) * size) != 0) return false;
  return true;
}

/// The first block of each row, repeated along the whole of it.
Region repeated_blocks(Call& call, int tile, const Region& dst) {
  const std::int64_t per_block = kBlockBytes / element_bytes(dst);
  Region blocks = call.safe_from(dst, call.read(tile, {dst.rows, std::min(per_block, dst.cols)}));
  if (const std::int64_t cols = call.valid(tile).cols; cols < blocks.cols && !has_uniform_rows(blocks)) {
    call.core().warn({Fault::Misuse,
                      fmt::format("a row-major operand repeats its first {} columns along each row, but only {} of "
                                  "them are valid",
                                  per_block, cols),
                      "for one value in each row, use a column-major tile with one column"},
                     machine::Severity::Error);
  }
  blocks.view.cols = {element_bytes(dst), per_block, 0};
  blocks.cols = dst.cols;
  return call.copy_of(blocks);
}

/// A row that is read anew for each row of `dst`.
simd::Input repeated_row(Call& call, int tile, const Region& dst) {
  const Region row = call.read(tile, {1, dst.cols});
  Region rows = row.part(0, 0, dst.rows, dst.cols);
  rows.view.rows.stride = 0;
  if (dst.overlaps(row)) check_source_is_read_first(call, dst, rows);
  return down(call.apart_from(dst, row));
}

/// The 910 first spreads each value over a block, eight rows at a time and up to 240 rows in a pass.
std::int64_t bytes_of_spread_values(std::int64_t rows) { return divide_up(rows < 256 ? rows : 240, 8) * kRepeatBytes; }

}  // namespace

void transform(Call& call, UnaryOp op) {
  const Region dst = begin_writing(call, cost_of(op), Flow::Elementwise);
  const simd::Input src = in(operand(call, 1, dst));
  if (op != UnaryOp::Rsqrt || !(call.is_a5() || call.has(kHasTmp))) return compute(op, dst, src);
  // The root is rounded before the division.
  if (!dst.is_empty()) call.clobber_tmp(kBlockBytes);
  compute(UnaryOp::Sqrt, dst, src);
  compute(UnaryOp::Recip, dst, in(dst));
}

void combine(Call& call, BinaryOp op, Tmp tmp) {
  const Region dst = begin_writing(call, cost_of(call, op), Flow::Elementwise);
  if (call.core().ops) call.core().ops->note_two_operands();
  simd::Input a = in(operand(call, 1, dst));
  simd::Input b = call.scalar() != nullptr ? everywhere(call.scalar()) : in(operand(call, 2, dst));
  if (call.has(kScalarFirst)) std::swap(a, b);
  clobber(call, tmp, dst);
  if (element_bytes(dst) == 8) return combine_64_bits(call, op, dst, a, b);
  const bool takes_remainder = op == BinaryOp::Rem || op == BinaryOp::Fmod;
  if (takes_remainder && dst.element == ElementType::F32 && !call.is_a5())
    return subtract_multiple(call, op, dst, a, b);
  compute(op, dst, a, b);
}

void combine_and_add(Call& call, BinaryOp op) {
  const Region dst = begin_writing(call, Cost::Plain, Flow::Elementwise);
  const simd::Input a = in(operand(call, 1, dst));
  const simd::Input b = call.scalar() != nullptr ? everywhere(call.scalar()) : in(operand(call, 2, dst));
  const Region addend = call.apart_from(dst, call.read(call.tiles() - 1, shape_of(dst)));
  compute(op, dst, a, b);
  compute(BinaryOp::Add, dst, in(dst), in(addend));
}

void add_scaled(Call& call) {
  const Region dst = begin_writing(call, Cost::Plain, Flow::Elementwise, Old::Read);
  const Region src = operand(call, 1, dst);
  // The 950 rounds a sum of halves only once.
  const ElementType type = dst.element == ElementType::F16 && call.is_a5() ? ElementType::F32 : dst.element;
  const void* scale = call.scalar();
  float widened = 0;
  if (src.element != type) {
    simd::convert({type, src.element}, &widened, scale, 1);
    scale = &widened;
  }
  const Region sum = call.converted(dst, type);
  simd::ternary(simd::TernaryOp::MulAdd, type, extent_of(sum), out(sum), in(call.converted(src, type)),
                everywhere(scale), in(sum));
  if (type != dst.element) convert_rows(dst, sum);
}

void add_product(Call& call) {
  const Region dst = begin_writing(call, Cost::Plain, Flow::Elementwise, Old::Read);
  const Region a = operand(call, 1, dst);
  const Region b = operand(call, 2, dst);
  simd::ternary(simd::TernaryOp::MulAdd, dst.element, extent_of(dst), out(dst), in(a), in(b), in(dst));
}

void scale_and_add(Call& call, simd::TernaryOp op) {
  const Region dst = begin_writing(call, Cost::Plain, Flow::Elementwise, Old::Read);
  const Region scale = operand(call, 1, dst);
  const Region addend = operand(call, 2, dst);
  simd::ternary(op, dst.element, extent_of(dst), out(dst), in(scale), in(dst), in(addend));
}

void expand_rows(Call& call) {
  call.set_reach(Reach::Row);
  const Region dst = begin_writing(call, Cost::Plain, Flow::Mixing);
  if (dst.is_empty() || call.valid(1).is_empty()) return;
  const bool is_one_row = call.format(1).rows == 1 && dst.rows > 1;
  if (is_one_row && !call.is_a5() && !is_one_broadcast(call)) {
    call.core().violate({Fault::Misuse,
                         fmt::format("the source has one row, but the 910 reads the first column of {} rows", dst.rows),
                         "view the values as a column-major tile with one column"});
  }
  const Region values = is_one_row ? call.read(1, {1, dst.rows}).transposed() : call.read(1, {dst.rows, 1});
  if (dst.overlaps(values)) check_source_is_read_first(call, dst, values);
  compute(UnaryOp::Copy, dst, across(call.apart_from(dst, values)));
}

void expand_columns(Call& call) {
  call.set_reach(Reach::Column);
  call.begin(call.valid(0));
  if (call.valid(0).is_empty()) return;
  const Shape shape{call.valid(0).rows, call.in_whole_blocks(0)};
  const Region dst = call.write(0, shape);
  compute(UnaryOp::Copy, dst, down(call.apart_from(dst, call.read(1, {1, shape.cols}))));
}

Region combine_by_row(Call& call, BinaryOp op) {
  call.set_reach(Reach::Row);
  const Region dst = begin_writing(call, cost_of(call, op), Flow::Mixing);
  if (dst.is_empty()) return dst;
  const int narrow = narrow_operand(call);
  if (call.format(narrow).row_major) return combine_with(call, op, dst, narrow, in(repeated_blocks(call, narrow, dst)));
  const std::int64_t spread = bytes_of_spread_values(dst.rows);
  call.has(kHasTmp) ? call.clobber_tmp(spread) : call.clobber_reserve(spread);
  return combine_with(call, op, dst, narrow, across(call.apart_from(dst, call.read(narrow, {dst.rows, 1}))));
}

Region combine_by_column(Call& call, BinaryOp op) {
  call.set_reach(Reach::Column);
  const Region dst = begin_writing(call, cost_of(call, op), Flow::Mixing);
  if (dst.is_empty()) return dst;
  const int narrow = narrow_operand(call);
  return combine_with(call, op, dst, narrow, repeated_row(call, narrow, dst));
}

void exponentiate(const Region& region) { compute(UnaryOp::Exp, region, in(region)); }

}  // namespace tilepod::front::vector
