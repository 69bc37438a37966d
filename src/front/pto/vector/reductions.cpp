// Reductions, over the valid region of their source. They are built from elementwise passes in a fixed order, so a sum
// does not depend on the width of the CPU's vectors.
#include <algorithm>
#include <bit>

#include "front/pto/vector/actions.hpp"

namespace tilepod::front::vector {
namespace {

/// Rows narrower than this waste most of a vector, and are folded as columns instead.
constexpr std::int64_t kNarrowBytes = 64;

/// Folds the lower half of the rows onto the upper half until one is left. Overwrites `rows`.
Region fold_down(BinaryOp op, const Region& rows) {
  for (std::int64_t left = rows.rows; left > 1; left -= left / 2) {
    const Region upper = rows.part(0, 0, left / 2, rows.cols);
    compute(op, upper, in(upper), in(rows.part(left - left / 2, 0, left / 2, rows.cols)));
  }
  return rows.part(0, 0, 1, rows.cols);
}

/// One value for each row, side by side. Right parts fold onto left parts whose widths are powers of two.
Region fold_across(Call& call, BinaryOp op, Region rows) {
  Region folded{};
  while (rows.cols * element_bytes(rows) > kNarrowBytes) {
    const auto kept = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(rows.cols - 1)));
    const std::int64_t paired = rows.cols - kept;
    if (folded.is_empty()) {
      folded = call.scratch({rows.rows, kept}, rows.element);
      copy_region(folded.part(0, paired, rows.rows, kept - paired), rows.part(0, paired, rows.rows, kept - paired));
    }
    compute(op, folded.part(0, 0, rows.rows, paired), in(rows), in(rows.part(0, kept, rows.rows, paired)));
    rows = folded.part(0, 0, rows.rows, kept);
  }
  return fold_down(op, call.copy_of(rows.transposed()));
}

/// Adds each pair of neighbouring rows, level by level. An odd row out joins the first sum of its level.
Region add_rows_in_pairs(Call& call, Region rows) {
  while (rows.rows > 1) {
    const Region sums = call.scratch({rows.rows / 2, rows.cols}, rows.element);
    const std::ptrdiff_t pitch = 2 * rows.view.rows.stride;
    compute(BinaryOp::Add, sums, {in(rows).data, pitch}, {in(rows.part(1, 0, 1, rows.cols)).data, pitch});
    if (rows.rows % 2 != 0) {
      compute(BinaryOp::Add, sums.part(0, 0, 1, rows.cols), in(sums), in(rows.part(rows.rows - 1, 0, 1, rows.cols)));
    }
    rows = sums;
  }
  return rows;
}

/// Writes each row's extreme and its first position, through views with one row for each row of `src`.
void locate(Call& call, BinaryOp op, const Region& src, const Region* values, const Region& positions) {
  const Region extremes = fold_across(call, op, src).transposed();
  const std::vector first = first_positions(src, extremes);
  const Region found = call.scratch({src.rows, 1}, positions.element);
  for (std::int64_t row = 0; row < src.rows; ++row) write_integer(found, row, 0, first[row]);
  if (values != nullptr) copy_region(*values, extremes);
  copy_region(positions, found);
}

/// The 910 adds a row's repeats in order, and then the neighbours of that sum as a tree, all in the operand's type.
Region sum_as_the_910(Call& call, const Region& src) {
  const std::int64_t in_repeat = kRepeatBytes / element_bytes(src);
  const auto width =
      static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::min(src.cols, in_repeat))));
  const Region sums = call.scratch({src.rows, width}, src.element);
  fill(sums, 0);
  for (std::int64_t col = 0; col < src.cols; col += width) {
    const Region part = src.part(0, col, src.rows, std::min(width, src.cols - col));
    compute(BinaryOp::Add, sums.part(0, 0, part.rows, part.cols), in(sums), in(part));
  }
  return machine::fold_neighbours(BinaryOp::Add, call.copy_of(sums.transposed()));
}

/// The 910's library has a quicker way for floats of 64x128, 32x256, 16x512 and 8x1024.
bool is_reduced_by_blocks(const Call& call, const Region& src) {
  return !call.is_a5() && src.element == ElementType::F32 && src.rows * src.cols == 8192 && src.rows >= 8 &&
         src.rows <= 64 && src.is_one_run();
}

/// Where the documents leave the extent open, no more of the tile for scratch than it has.
void clobber_tmp_at_most(Call& call, Shape bytes) {
  if (!call.uses_tmp()) return;
  const TileFormat& tmp = call.format(call.tiles());
  const std::int64_t size = bytes_of(tmp.element);
  if (!tmp.row_major) return call.clobber_tmp(std::min(bytes.rows * bytes.cols, tmp.rows * tmp.cols * size));
  call.clobber_tmp_rows({std::min<std::int64_t>(bytes.rows, tmp.rows), std::min(bytes.cols, tmp.cols * size)});
}

}  // namespace

void reduce_rows(Call& call, BinaryOp op) {
  call.set_reach(Reach::Row);
  const Shape shape = call.valid(1);
  call.begin(shape, Cost::Reduction);
  if (shape.is_empty()) return;
  const Region src = call.read(1, shape);
  const Region dst = call.write(0, {shape.rows, 1});
  if (call.core().ops && op != BinaryOp::Mul && is_reduced_by_blocks(call, src))
    call.core().ops->note_reduction_by_blocks();
  const bool is_floating = src.element == ElementType::F16 || src.element == ElementType::F32;
  if (!is_floating || op == BinaryOp::Mul) {
    clobber_tmp_at_most(call, {1, kBlockBytes});
  } else if (shape.cols * element_bytes(src) > kRepeatBytes) {
    call.clobber_tmp_rows({shape.rows, kRepeatBytes});
  }
  if (is_floating && op == BinaryOp::Add && !call.is_a5())
    return copy_region(dst.transposed(), sum_as_the_910(call, src));
  const bool widens = src.element == ElementType::F16 && (op == BinaryOp::Add || op == BinaryOp::Mul);
  const Region results = fold_across(call, op, widens ? call.converted(src, ElementType::F32) : src);
  copy_region(dst.transposed(), call.converted(results, dst.element));
}

void reduce_columns(Call& call, BinaryOp op) {
  call.set_reach(Reach::Column);
  const Shape shape = call.valid(1);
  call.begin(shape);
  if (shape.is_empty()) return;
  const Region src = call.read(1, shape);
  const Region dst = call.write(0, {1, shape.cols});
  if (call.has(kHasTmp)) {  // both chips keep the first level of sums there
    call.clobber(call.row_bytes(2, {shape.rows / 2, shape.cols * element_bytes(src)}));
    return copy_region(dst, add_rows_in_pairs(call, src));
  }
  const Region result = call.copy_of(src.part(0, 0, 1, shape.cols));
  for (std::int64_t row = 1; row < shape.rows; ++row) {
    compute(op, result, in(result), in(src.part(row, 0, 1, shape.cols)));
  }
  copy_region(dst, result);
}

void locate_in_rows(Call& call, BinaryOp op) {
  call.set_reach(Reach::Row);
  const int source = call.tiles() - 1;
  const Shape shape = call.valid(source);
  call.begin(shape, Cost::Reduction);
  if (shape.is_empty()) return;
  Region src = call.read(source, shape);
  if (!src.has_plain_rows()) src = call.copy_of(src);
  const bool has_values = source == 2;
  const Region values = has_values ? call.write(0, {shape.rows, 1}) : Region{};
  const Region positions = call.write(source - 1, {shape.rows, 1});
  // The 910 keeps a value and a position for each repeat, unless one repeat gives all that is asked for.
  const std::int64_t repeats = divide_up(shape.cols * element_bytes(src), kRepeatBytes);
  if (has_values || repeats > 1) clobber_tmp_at_most(call, {shape.rows, 2 * repeats * element_bytes(src)});
  locate(call, op, src, has_values ? &values : nullptr, positions);
}

void locate_in_columns(Call& call, BinaryOp op) {
  call.set_reach(Reach::Column);
  const int source = call.tiles() - 1;
  const Shape shape = call.valid(source);
  call.begin(shape);
  if (shape.is_empty()) return;
  const Region src = call.read(source, shape);
  const bool has_values = source == 2;
  const Region values = has_values ? call.write(0, {1, shape.cols}).transposed() : Region{};
  const Region positions = call.write(source - 1, {1, shape.cols}).transposed();
  // The 910 counts rows there, and for 16-bit elements also keeps what the results have no room for.
  const std::int64_t part = std::min(round_up(shape.cols * element_bytes(src), kBlockBytes), kRepeatBytes);
  clobber_tmp_at_most(call, {1, part * (element_bytes(src) != 2 ? 1 : (has_values ? 2 : 3))});
  locate(call, op, call.copy_of(src.transposed()), has_values ? &values : nullptr, positions);
}

void add_pairs(Call& call) {
  const Shape shape = call.valid(0);
  call.begin(shape);
  const std::int64_t pairs = shape.cols / 2;
  const Region src = call.read(1, {shape.rows, 2 * pairs});
  const Region evens = call.copy_of(every_other_column(src, 0));
  const Region odds = call.copy_of(every_other_column(src, 1));
  const Region dst = call.write(0, {shape.rows, pairs});
  machine::report_flow(call.core(), dst, src, Reach::SamePlace, 2);
  compute(BinaryOp::Add, dst, in(evens), in(odds));
}

}  // namespace tilepod::front::vector
