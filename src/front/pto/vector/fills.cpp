// Instructions that fill a tile with constants, sequences or padding.
#include <algorithm>
#include <cstring>

#include "front/pto/vector/actions.hpp"
#include "simd/philox.hpp"

namespace tilepod::front::vector {
namespace {

/// The chip fills whole blocks, and leaves the rest of a line's last one to the load, which has cleared it.
void pad_fractals(Call& call, const Region& tile, Shape valid) {
  const bool is_by_rows = call.format(0).fractal_row_major;
  const Region lines = is_by_rows ? tile : tile.transposed();
  const auto [count, length] = is_by_rows ? valid : Shape{valid.cols, valid.rows};
  const std::int64_t loaded = std::min(round_up(length, kBlockBytes / element_bytes(tile)), lines.cols);
  fill_any_layout(lines.part(0, length, count, loaded - length), 0);
  fill_any_layout(call.write(lines.part(0, loaded, count, lines.cols - loaded)), 0);
  fill_any_layout(call.write(lines.part(count, 0, lines.rows - count, lines.cols)), 0);
}

}  // namespace

void fill_tile(Call& call) {
  if (is_left_to_cube_core(call.core(), call.format(0).space)) return;
  const Shape shape = call.format(0).space == isa::Space::L1 ? call.whole(0) : call.valid(0);
  call.begin(shape);
  const Region dst = call.write(0, shape);
  std::uint64_t bits = 0;
  std::memcpy(&bits, call.scalar(), size_of(dst.element));
  fill_any_layout(dst, bits);
}

void count_from(Call& call) {
  const Shape shape{1, call.valid(0).cols};
  call.begin(shape);
  const Region dst = call.write(0, shape);
  if (call.uses_tmp() && dst.element >= ElementType::F16) {
    call.core().violate(
        {Fault::Misuse, fmt::format("with a tile for scratch the 910 counts in the bits of a {}", name_of(dst.element)),
         "count in integers, and convert them with TCVT"});
  }
  call.clobber_tmp(element_bytes(dst) == 4 ? 768 : 1792);
  const Region steps = call.scratch(shape, ElementType::I32);
  auto* step = reinterpret_cast<std::int32_t*>(steps.view.data);
  for (std::int32_t col = 0; col < shape.cols; ++col) step[col] = col;
  convert_rows(dst, steps, Rounding::NearestEven, false);
  compute(call.has(kDescending) ? BinaryOp::Sub : BinaryOp::Add, dst, everywhere(call.scalar()), in(dst));
}

void draw_triangle(Call& call) {
  call.begin(call.valid(0));
  const Region dst = call.write(0, call.valid(0));
  const bool is_upper = call.has(kUpperTriangle);
  const std::int64_t diagonal = *static_cast<const int*>(call.scalar());
  const std::uint64_t one = constant(dst.element, 1);
  for (std::int64_t row = 0; row < dst.rows; ++row) {
    const std::int64_t edge = std::clamp<std::int64_t>(row + diagonal + (is_upper ? 0 : 1), 0, dst.cols);
    fill(dst.part(row, 0, 1, edge), is_upper ? 0 : one);
    fill(dst.part(row, edge, 1, dst.cols - edge), is_upper ? one : 0);
  }
}

void draw_random(Call& call) {
  call.begin(call.valid(0), Cost::Division);
  const Region words = call.scratch(call.valid(0), ElementType::U32);
  const auto* state = static_cast<const std::uint32_t*>(call.scalar());
  simd::philox(reinterpret_cast<std::uint32_t*>(words.view.data), words.rows * words.cols, state, state + 2,
               call.mode());
  copy_region(call.write(0, call.valid(0)), words);
}

void pad(Call& call) {
  if (is_left_to_cube_core(call.core(), call.format(0).space)) return;
  const Shape whole = call.whole(0);
  const Shape kept{std::min(call.valid(1).rows, whole.rows), std::min(call.valid(1).cols, whole.cols)};
  call.begin(whole);
  const Region dst = call.region(0, whole);
  const Region src = call.region(1, kept);
  if (dst.view.data != src.view.data || call.format(1).cols != whole.cols) {
    copy_region(call.write(0, kept), call.read(src));
    call.report_flow(dst, src);
  }
  const std::uint64_t bits = dst.space == isa::Space::L1 ? 0 : call.format(0).pad_bits;
  Region margin = dst.part(0, kept.cols, kept.rows, whole.cols - kept.cols);
  if (dst.space == Space::Ub && !call.is_a5() && !margin.is_empty()) {
    fill_any_layout(call.write(margin.part(0, 0, 1, margin.cols)), bits);
    call.wait_for_own_work();
    margin = margin.part(1, 0, margin.rows - 1, margin.cols);
  }
  if (dst.space == Space::L1 && call.format(0).fractal_rows != 0) return pad_fractals(call, dst, kept);
  fill_any_layout(call.write(margin), bits);
  fill_any_layout(call.write(dst.part(kept.rows, 0, whole.rows - kept.rows, whole.cols)), bits);
}

}  // namespace tilepod::front::vector
