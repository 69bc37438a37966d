// Tensors of UB as regions, for the calls that are one step here and many instructions on the chip.
#pragma once

#include "ascend_c/entries/library.hpp"
#include "front/ascend_c/call.hpp"
#include "machine/arithmetic.hpp"

namespace tilepod::ascend_c {

Region rows_of(const Call& call, const Tensor& tensor, Rows shape);

inline Region row_of(const Call& call, const Tensor& tensor, std::int64_t count) {
  return rows_of(call, tensor, {1, static_cast<std::uint32_t>(count), static_cast<std::uint32_t>(count)});
}

/// A packed copy, as floats.
Region as_floats(const Region& region, machine::Scratch& scratch);
/// Converts packed rows into any layout.
void write_converted(const Region& dst, const Region& values);
/// Into one row.
void write_progression(const Region& dst, double first, double step);

/// Reports the work of a high-level call, which takes `passes` instructions over its largest operand, and leaves the
/// mask at rest. `scratch` is null if the call needs none.
void report_passes(const Call& call, int passes, std::initializer_list<Region> reads,
                   std::initializer_list<Region> writes, const Tensor* scratch,
                   events::Flow flow = events::Flow::Rearranging);

/// A column with one result for each row. Neighbours are combined as a tree.
Region fold_rows(simd::BinaryOp op, const Region& rows, machine::Scratch& scratch);

}  // namespace tilepod::ascend_c
