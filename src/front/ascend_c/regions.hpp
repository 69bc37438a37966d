// Tensors of UB as regions, for the calls that are one step here and many instructions on the chip.
#pragma once

#include <boost/container/small_vector.hpp>

#include "ascend_c/entries/library.hpp"
#include "front/ascend_c/call.hpp"
#include "machine/arithmetic.hpp"
#include "machine/flows.hpp"

namespace tilepod::ascend_c {

using machine::Reach;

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

/// The work of a high-level call, which takes `count` instructions over its largest operand.
struct Passes {
  using Regions = boost::container::small_vector<Region, 5>;

  int count;
  Regions reads;
  Regions writes;
  const Tensor* scratch;  // null if the call needs none
  events::Flow flow = events::Flow::Rearranging;
  /// Whether finite values can become NaN or Inf in it.
  std::optional<machine::NonFiniteWatch::Kind> arithmetic = {};

  std::int64_t elements() const;
};

/// Leaves the mask at rest, and returns the part of the scratch that the call uses.
std::optional<Region> begin_passes(const Call& call, const Passes& passes);
void report_passes(Core& core, const Passes& passes, const std::optional<Region>& scratch);

/// `effect` must own all that it uses, as in Core::on_pipe.
template <typename Effect>
void run_passes(const Call& call, const Passes& passes, const Effect& effect) {
  call.core.on_pipe(Pipe::V, [&core = call.core, passes, scratch = begin_passes(call, passes), effect] {
    report_passes(core, passes, scratch);
    effect();
  });
}

/// A column with one result for each row. Neighbours are combined as a tree.
Region fold_rows(simd::BinaryOp op, const Region& rows, machine::Scratch& scratch);

}  // namespace tilepod::ascend_c
