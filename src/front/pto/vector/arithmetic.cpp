// Elementwise instructions, over the valid region of their destination. An operand may be a scalar, a column or a row.
#include <fmt/core.h>

#include "front/pto/vector/actions.hpp"

namespace tilepod::front::vector {
namespace {

enum class Old : std::uint8_t { Ignored, Read };

Region begin_writing(Call& call, Old old = Old::Ignored) {
  call.begin(call.valid(0));
  if (old == Old::Read) call.read(0, call.valid(0));
  return call.write(0, call.valid(0));
}

Region operand(Call& call, int tile, const Region& dst) { return call.safe_from(dst, call.read(tile, shape_of(dst))); }

void clobber(const Call& call, Tmp tmp, const Region& dst) {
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

/// The first block of each row, repeated along the whole of it.
Region repeated_blocks(Call& call, int tile, const Region& dst) {
  const std::int64_t per_block = kBlockBytes / element_bytes(dst);
  if (const std::int64_t cols = call.valid(tile).cols; cols < std::min(per_block, dst.cols)) {
    call.core().warn(
        {Fault::Misuse,
         fmt::format("a row-major operand repeats its first {} columns along each row, but only {} of them are "
                     "valid; for one value in each row, use a column-major tile with one column",
                     per_block, cols)});
  }
  Region blocks = call.read(tile, {dst.rows, std::min(per_block, dst.cols)});
  blocks.view.cols = {element_bytes(dst), per_block, 0};
  blocks.cols = dst.cols;
  return call.copy_of(blocks);
}

/// The 910 first spreads each value over a block, eight rows at a time and up to 240 rows in a pass.
std::int64_t bytes_of_spread_values(std::int64_t rows) { return divide_up(rows < 256 ? rows : 240, 8) * kRepeatBytes; }

}  // namespace

void transform(Call& call, UnaryOp op) {
  const Region dst = begin_writing(call);
  compute(op, dst, in(operand(call, 1, dst)));
}

void combine(Call& call, BinaryOp op, Tmp tmp) {
  const Region dst = begin_writing(call);
  simd::Input a = in(operand(call, 1, dst));
  simd::Input b = call.scalar() != nullptr ? everywhere(call.scalar()) : in(operand(call, 2, dst));
  if (call.has(kScalarFirst)) std::swap(a, b);
  clobber(call, tmp, dst);
  compute(op, dst, a, b);
}

void combine_and_add(Call& call, BinaryOp op) {
  const Region dst = begin_writing(call);
  const simd::Input a = in(operand(call, 1, dst));
  const simd::Input b = call.scalar() != nullptr ? everywhere(call.scalar()) : in(operand(call, 2, dst));
  const Region addend = call.apart_from(dst, call.read(call.tiles() - 1, shape_of(dst)));
  compute(op, dst, a, b);
  compute(BinaryOp::Add, dst, in(dst), in(addend));
}

void add_scaled(Call& call) {
  const Region dst = begin_writing(call, Old::Read);
  const Region src = operand(call, 1, dst);
  const void* scale = call.scalar();
  float widened = 0;
  if (src.element != dst.element) {
    simd::convert({dst.element, src.element}, &widened, scale, 1);
    scale = &widened;
  }
  simd::ternary(simd::TernaryOp::MulAdd, dst.element, extent_of(dst), out(dst), in(call.converted(src, dst.element)),
                everywhere(scale), in(dst));
}

void add_product(Call& call) {
  const Region dst = begin_writing(call, Old::Read);
  const Region a = operand(call, 1, dst);
  const Region b = operand(call, 2, dst);
  simd::ternary(simd::TernaryOp::MulAdd, dst.element, extent_of(dst), out(dst), in(a), in(b), in(dst));
}

void scale_and_add(Call& call, simd::TernaryOp op) {
  const Region dst = begin_writing(call, Old::Read);
  const Region scale = operand(call, 1, dst);
  const Region addend = operand(call, 2, dst);
  simd::ternary(op, dst.element, extent_of(dst), out(dst), in(scale), in(dst), in(addend));
}

void expand_rows(Call& call) {
  const Region dst = begin_writing(call);
  if (dst.is_empty() || call.valid(1).is_empty()) return;
  // A tile of one row holds the values side by side.
  const bool is_one_row = call.format(1).rows == 1;
  const Region values = is_one_row ? call.read(1, {1, dst.rows}).transposed() : call.read(1, {dst.rows, 1});
  compute(UnaryOp::Copy, dst, across(call.apart_from(dst, values)));
}

void expand_columns(Call& call) {
  const Region dst = begin_writing(call);
  if (!dst.is_empty()) compute(UnaryOp::Copy, dst, down(call.apart_from(dst, call.read(1, {1, dst.cols}))));
}

Region combine_by_row(Call& call, BinaryOp op) {
  const Region dst = begin_writing(call);
  if (dst.is_empty()) return dst;
  const int narrow = narrow_operand(call);
  if (call.format(narrow).row_major) return combine_with(call, op, dst, narrow, in(repeated_blocks(call, narrow, dst)));
  const std::int64_t spread = bytes_of_spread_values(dst.rows);
  call.has(kHasTmp) ? call.clobber_tmp(spread) : call.clobber_reserve(spread);
  return combine_with(call, op, dst, narrow, across(call.apart_from(dst, call.read(narrow, {dst.rows, 1}))));
}

Region combine_by_column(Call& call, BinaryOp op) {
  const Region dst = begin_writing(call);
  if (dst.is_empty()) return dst;
  const int narrow = narrow_operand(call);
  return combine_with(call, op, dst, narrow, down(call.apart_from(dst, call.read(narrow, {1, dst.cols}))));
}

void exponentiate(const Region& region) { compute(UnaryOp::Exp, region, in(region)); }

}  // namespace tilepod::front::vector
