// Instructions that choose between two sources: by a mask, or by where each is valid.
#include <algorithm>

#include "front/pto/vector/actions.hpp"

namespace tilepod::front::vector {
namespace {

Shape mask_shape(Shape elements) { return {elements.rows, divide_up(elements.cols, 8)}; }
Shape common(Shape a, Shape b) { return {std::min(a.rows, b.rows), std::min(a.cols, b.cols)}; }
Region corner(const Region& region, Shape shape) { return region.part(0, 0, shape.rows, shape.cols); }

/// A destination and two sources, each of which may be valid in only a corner of it.
struct Partial {
  Region dst;
  Region a;
  Region b;

  Shape both() const { return common(shape_of(a), shape_of(b)); }
  bool is_covered() const { return shape_of(a) == shape_of(dst) || shape_of(b) == shape_of(dst); }

  /// Copies what only one source has. Where neither is valid, `neither` stands.
  void copy_the_rest(std::uint64_t neither) const {
    if (!is_covered()) fill(dst, neither);
    const auto [rows, cols] = both();
    for (const Region* src : {&a, &b}) {
      copy_region(dst.part(0, cols, rows, src->cols - cols), src->part(0, cols, rows, src->cols - cols));
      copy_region(dst.part(rows, 0, src->rows - rows, src->cols), src->part(rows, 0, src->rows - rows, src->cols));
    }
  }
};

/// The destination is tile `first`, and the sources follow it. The first three tiles give the valid regions.
Partial partial_operands(Call& call, int first) {
  const Shape shape = call.valid(0);
  Partial partial{call.write(first, shape), call.read(first + 1, common(call.valid(1), shape)),
                  call.read(first + 2, common(call.valid(2), shape))};
  const bool is_covered = partial.is_covered();
  for (Region* src : {&partial.a, &partial.b}) {
    *src = is_covered ? call.safe_from(corner(partial.dst, shape_of(*src)), *src) : call.apart_from(partial.dst, *src);
  }
  return partial;
}

}  // namespace

void compare(Call& call) {
  const Shape shape = call.valid(1);
  call.begin(shape);
  if (shape.is_empty()) return;
  const Region mask = call.write(call.row_bytes(0, mask_shape(shape)));
  const Region a = call.apart_from(mask, call.read(1, shape));
  simd::Input b = everywhere(call.scalar());
  if (call.op() == VectorOp::TCMP) {
    b = in(call.apart_from(mask, call.read(2, shape)));
  } else if (call.scalar() == nullptr) {
    b = everywhere(in(call.apart_from(mask, call.read(2, {1, 1}))).data);
  }
  if (call.mode() > static_cast<int>(simd::Comparison::GreaterOrEqual)) {
    call.core().fail("{} is not a CmpMode", call.mode());
  }
  auto comparison = static_cast<simd::Comparison>(call.mode());
  if (a.element == ElementType::I32 && !call.is_a5() && comparison != simd::Comparison::Equal &&
      (comparison != simd::Comparison::NotEqual || call.op() != VectorOp::TCMP)) {
    call.core().warn({Fault::Misuse, "the 910 compares int32_t only for equality, and takes this CmpMode for EQ",
                      "convert to float first"},
                     machine::Severity::Error);
    comparison = simd::Comparison::Equal;
  }
  simd::compare(comparison, a.element, extent_of(a), out(mask), in(a), b);
}

void select(Call& call) {
  const Shape shape = call.valid(0);
  call.begin(shape);
  if (shape.is_empty()) return;
  const Region dst = call.write(0, shape);
  const Region mask = call.apart_from(dst, call.read(call.row_bytes(1, mask_shape(shape))));
  const simd::Input a = in(call.safe_from(dst, call.read(2, shape)));
  const bool has_scalar = call.scalar() != nullptr;
  const simd::Input b = has_scalar ? everywhere(call.scalar()) : in(call.safe_from(dst, call.read(3, shape)));
  // The 910 keeps the scalar there, or the mask of one repeat.
  call.clobber_tmp(has_scalar ? element_bytes(dst) : kRepeatBytes / element_bytes(dst) / 8);
  simd::select(dst.element, extent_of(dst), out(dst), in(mask), a, b);
}

void combine_partly(Call& call, BinaryOp op) {
  call.set_reach(Reach::SamePlace);
  call.begin(call.valid(0));
  const Partial values = partial_operands(call, 0);
  values.copy_the_rest(identity_of(op, values.dst.element));
  compute(op, corner(values.dst, values.both()), in(values.a), in(values.b));
}

void choose_partly(Call& call, simd::Comparison first_wins) {
  call.begin(call.valid(0));
  const Partial values = partial_operands(call, 0);
  const Partial indices = partial_operands(call, 3);
  const simd::Extent both = extent_of(corner(values.dst, values.both()));
  const Region mask = call.scratch(mask_shape(values.both()), ElementType::U8);
  simd::compare(first_wins, values.dst.element, both, out(mask), in(values.a), in(values.b));
  const bool is_max = first_wins == simd::Comparison::GreaterOrEqual;
  values.copy_the_rest(identity_of(is_max ? BinaryOp::Max : BinaryOp::Min, values.dst.element));
  indices.copy_the_rest(0);
  for (const Partial* part : {&values, &indices}) {
    simd::select(part->dst.element, both, out(part->dst), in(mask), in(part->a), in(part->b));
  }
}

}  // namespace tilepod::front::vector
