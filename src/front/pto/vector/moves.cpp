// Instructions that rearrange elements without looking at them, and the gather that lists positions.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "front/pto/vector/actions.hpp"

namespace tilepod::front::vector {
namespace {

/// A MaskPattern takes one in every `period`, from `first` on.
struct Pattern {
  std::int64_t period;
  std::int64_t first;

  std::int64_t count_in(std::int64_t length) const { return divide_up(length - first, period); }
};

Pattern pattern_of(const Call& call) {
  constexpr Pattern kPatterns[] = {{2, 0}, {2, 1}, {4, 0}, {4, 1}, {4, 2}, {4, 3}, {1, 0}};
  if (call.mode() < 1 || call.mode() > 7) call.core().fail("{} is not a MaskPattern", call.mode());
  return kPatterns[call.mode() - 1];
}

/// The rows or the columns that the call's pattern takes.
Region picked_from(const Call& call, const Region& region) {
  const Pattern pattern = pattern_of(call);
  Region lines = call.has(kWholeRows) ? region : region.transposed();
  lines.view = {lines.view.at(pattern.first, 0), {pattern.period * lines.view.rows.stride}, lines.view.cols};
  lines.rows = pattern.count_in(lines.rows);
  return call.has(kWholeRows) ? lines : lines.transposed();
}

/// The indices of a tile, row by row, as offsets in bytes.
std::vector<std::int64_t> offsets_of(const Call& call, const Region& indices, std::int64_t unit) {
  std::vector<std::int64_t> offsets;
  offsets.reserve(indices.rows * indices.cols);
  for (std::int64_t row = 0; row < indices.rows; ++row) {
    for (std::int64_t col = 0; col < indices.cols; ++col) {
      const std::int64_t index = read_integer(indices, row, col);
      if (index < 0) call.core().fail(Fault::OutOfBounds, "the index at row {}, column {} is {}", row, col, index);
      offsets.push_back(index * unit);
    }
  }
  return offsets;
}

/// The bytes of a tile up to the last piece that the offsets name.
Region reach_of(const Call& call, int tile, const std::vector<std::int64_t>& offsets, std::int64_t piece) {
  const std::int64_t end = std::ranges::max(offsets) + piece;
  return call.bytes(tile, {1, end}, end);
}

/// Fills the valid region of tile 0 with the pieces of tile 1 that tile 2 names, in multiples of `unit` bytes.
void gather_pieces(Call& call, std::int64_t piece, std::int64_t unit) {
  const Shape shape = call.valid(0);
  call.begin(shape, piece < kBlockBytes ? Cost::Gathering : Cost::Division);
  if (shape.is_empty()) return;
  const Region dst = call.write(0, shape);
  const std::int64_t row_bytes = shape.cols * element_bytes(dst);
  const std::vector offsets = offsets_of(call, call.read(2, {shape.rows, divide_up(row_bytes, piece)}), unit);
  const Region reach = reach_of(call, 1, offsets, piece);
  if (call.core().is_observed()) report_scattered_reads(call.core(), reach, offsets, piece);
  const std::byte* src = call.apart_from(dst, reach).view.data;
  auto offset = offsets.begin();
  for (std::int64_t row = 0; row < shape.rows; ++row) {
    std::byte* to = dst.view.at(row, 0);
    for (std::int64_t at = 0; at < row_bytes; at += piece) {
      machine::copy_element(to + at, src + *offset++, std::min(piece, row_bytes - at));
    }
  }
}

void gather_by_pattern(Call& call) {
  call.begin(call.valid(1));
  if (call.valid(1).is_empty()) return;
  const Region src = call.region(1, call.valid(1));
  const Region picked = picked_from(call, src);
  if (call.has(kWholeRows)) return copy_region(call.write(0, shape_of(picked)), call.read(picked));
  call.read(src);
  if (element_bytes(src) == 8) {
    // For 64 bits the 950 starts each row at that fraction of the destination's pitch.
    Region dst = call.bytes(0, {picked.rows, 8 * picked.cols}, 8 * call.whole(0).cols / pattern_of(call).period);
    dst.view.cols = {8};
    dst.cols = picked.cols;
    dst.element = src.element;
    return copy_region(call.write(dst), picked);
  }
  // The results follow each other without regard to the destination's rows.
  Region dst = call.write(0, {1, picked.rows * picked.cols});
  dst.view.rows.stride = picked.cols * element_bytes(dst);
  call.report_flow(dst.part(0, 0, picked.rows, picked.cols), picked);
  copy_region(dst.part(0, 0, picked.rows, picked.cols), picked);
}

void gather_positions(Call& call) {
  const Shape shape = call.valid(1);
  call.begin(shape);
  if (shape.is_empty()) return;
  const Region src = call.read(1, shape);
  const Region thresholds = call.converted(call.copy_of(call.read(2, {shape.rows, 1})), src.element);
  const Region mask = call.scratch({shape.rows, divide_up(shape.cols, 8)}, ElementType::U8);
  simd::compare(static_cast<simd::Comparison>(call.mode()), src.element, extent_of(src), out(mask), in(src),
                across(thresholds));
  const Region counts = call.write(3, {shape.rows, 1});
  const Shape tmp = call.whole(4);
  const Shape all = call.whole(1);
  call.clobber_tmp(tmp.rows * tmp.cols + all.rows * (all.cols * 4 + element_bytes(src)));

  const Region dst = call.region(0, {shape.rows, call.whole(0).cols});
  const std::int64_t first = *static_cast<const std::uint32_t*>(call.scalar());
  for (std::int64_t row = 0; row < shape.rows; ++row) {
    std::int64_t count = 0;
    for (std::int64_t byte = 0; byte < mask.cols; ++byte) {
      for (auto bits = static_cast<unsigned>(read_integer(mask, row, byte)); bits != 0; bits &= bits - 1, ++count) {
        const std::int64_t col = 8 * byte + std::countr_zero(bits);
        if (count < dst.cols) write_integer(dst, row, count, first + row * shape.cols + col);
      }
    }
    call.write(dst.part(row, 0, 1, std::min(count, dst.cols)));
    write_integer(counts, row, 0, count);
  }
}

void scatter_by_index(Call& call) {
  const Shape shape = call.valid(2);
  call.begin(shape);
  const Region dst = call.write(0, call.whole(0));
  const Region src = call.copy_of(call.read(1, shape));
  const std::int64_t size = element_bytes(dst);
  const std::vector offsets = offsets_of(call, call.read(2, shape), size);
  fill(dst, 0);
  if (offsets.empty()) return;
  const Region reach = reach_of(call, 0, offsets, size);
  for (const std::byte* from = src.view.data; const std::int64_t offset : offsets) {
    if (offset >= static_cast<std::int64_t>(dst.bytes())) call.write(reach.part(0, offset, 1, size));
    machine::copy_element(reach.view.data + offset, from, size);
    from += size;
  }
}

void scatter_by_pattern(Call& call) {
  const Shape shape = call.valid(1);
  call.begin(shape);
  const Region src = call.read(1, shape);
  const std::int64_t period = pattern_of(call).period;
  if (period == 1) return copy_region(call.write(0, shape), src);
  const Shape spread =
      call.has(kWholeRows) ? Shape{period * shape.rows, shape.cols} : Shape{shape.rows, period * shape.cols};
  const Region dst = call.write(0, call.whole(0));
  if (spread.rows > dst.rows || spread.cols > dst.cols) {
    call.core().fail(Fault::OutOfBounds, "{}x{} elements spread over {}x{}, but the destination has only {}x{}",
                     shape.rows, shape.cols, spread.rows, spread.cols, dst.rows, dst.cols);
  }
  const Region original = call.apart_from(dst, src);
  fill(dst, 0);
  copy_region(picked_from(call, dst.part(0, 0, spread.rows, spread.cols)), original);
}

/// Lengths count in bytes of their own type, whatever the elements are.
std::int64_t length_at(const Call& call, const Region& lengths, std::int64_t row) {
  const std::int64_t length = read_integer(lengths, row, 0);
  if (length < 0) call.core().fail("the length for row {} is {}, which is negative", row, length);
  return length / element_bytes(lengths);
}

void concatenate_by_lengths(Call& call) {
  const Shape shape = call.valid(0);
  call.begin(shape);
  const Shape column{shape.rows, 1};
  const Region a_lengths = call.read(call.tiles() - 2, column);
  const Region b_lengths = call.read(call.tiles() - 1, column);
  const Region totals = call.tiles() == 6 ? call.write(3, column) : Region{};
  for (std::int64_t row = 0; row < shape.rows; ++row) {
    const std::int64_t left = std::min(length_at(call, a_lengths, row), shape.cols);
    const std::int64_t right = std::min(length_at(call, b_lengths, row), shape.cols - left);
    const auto start_of = [&](int tile, std::int64_t cols) {
      return call.region(tile, {row + 1, cols}).part(row, 0, 1, cols);
    };
    const Region dst = call.write(start_of(0, left + right));
    const Region b = call.apart_from(dst, call.read(start_of(2, right)));
    copy_region(dst.part(0, 0, 1, left), call.read(start_of(1, left)));
    copy_region(dst.part(0, left, 1, right), b);
    if (!totals.is_empty()) write_integer(totals, row, 0, (left + right) * element_bytes(totals));
  }
}

/// Room for the rows of both sources, after the instruction has begun.
Region begin_pairing(Call& call, Shape both) {
  call.begin(both);
  return call.scratch(both, call.format(0).element);
}

}  // namespace

void transpose(Call& call) {
  const Shape shape = call.valid(1);
  call.begin(shape);
  if (shape.is_empty() && !call.is_a5()) {
    call.core().violate(
        {Fault::Misuse,
         fmt::format("the source's valid region is {}x{}, and an empty one hangs the 910", shape.rows, shape.cols),
         "skip the transpose on a core that has no share of the work"});
  }
  const Region src = call.read(1, shape);
  const std::int64_t group = rows_turned_at_once(src.element);
  if (transposes_in_groups(call)) call.clobber_tmp(shape.cols * round_up(shape.rows, group) * element_bytes(src));
  const Region dst = call.write(0, {shape.cols, shape.rows});
  call.report_flow(dst, src.transposed());
  copy_region(dst, src.transposed());
}

void concatenate(Call& call) {
  if (call.tiles() > 3) return concatenate_by_lengths(call);
  const std::int64_t rows = call.valid(0).rows;
  const std::int64_t left = call.valid(1).cols;
  const std::int64_t right = call.valid(2).cols;
  call.begin({rows, left + right});
  if (left + right > call.whole(0).cols) {
    call.core().fail(Fault::OutOfBounds, "{} and {} columns do not fit the destination's {}", left, right,
                     call.whole(0).cols);
  }
  const Region dst = call.write(0, {rows, left + right});
  const Region a = call.safe_from(dst.part(0, 0, rows, left), call.read(1, {rows, left}));
  const Region b = call.safe_from(dst, call.read(2, {rows, right}));
  call.report_flow(dst, call.region(1, {rows, left}));
  call.report_flow(dst.part(0, left, rows, right), call.region(2, {rows, right}));
  copy_region(dst.part(0, 0, rows, left), a);
  copy_region(dst.part(0, left, rows, right), b);
}

void gather(Call& call) {
  if (call.tiles() == 2) return gather_by_pattern(call);
  if (call.tiles() == 4) return gather_positions(call);
  const std::int64_t size = bytes_of(call.format(0).element);
  gather_pieces(call, size, size);
  // The 910 scales the indices in the destination itself when its elements are as wide as they are.
  if (size == 2) call.clobber_tmp_rows({call.valid(0).rows, 4 * call.valid(0).cols});
}

void gather_blocks(Call& call) { gather_pieces(call, kBlockBytes, 1); }

void scatter(Call& call) { call.tiles() == 3 ? scatter_by_index(call) : scatter_by_pattern(call); }

void interleave(Call& call) {
  const Shape half = call.valid(0);
  const Region both = begin_pairing(call, {half.rows, 2 * half.cols});
  for (const int side : {0, 1}) copy_region(every_other_column(both, side), call.read(2 + side, half));
  for (const int side : {0, 1})
    copy_region(call.write(side, half), both.part(0, side * (half.cols / 2 * 2), half.rows, half.cols));
}

void deinterleave(Call& call) {
  const Shape each = call.tiles() == 3 ? call.valid(2) : call.valid(0);
  const Region both = begin_pairing(call, {each.rows, (call.tiles() - 2) * each.cols});
  for (int side = 0; side < call.tiles() - 2; ++side)
    copy_region(both.part(0, side * each.cols, each.rows, each.cols), call.read(2 + side, each));
  for (const int side : {0, 1})
    copy_region(call.write(side, {both.rows, both.cols / 2}), every_other_column(both, side));
}

}  // namespace tilepod::front::vector
