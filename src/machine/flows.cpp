#include "machine/flows.hpp"

namespace tilepod::machine {
namespace {

/// Nothing for a region that the event's fields cannot hold, or that lies in another core.
std::optional<events::Matrix> matrix_of(Core& core, const Region& region) {
  const bool is_global = region.space == Space::Global;
  if (region.is_empty() || region.core != isa::kOwnCore) return std::nullopt;
  events::Matrix matrix{
      is_global ? offset_in(region.buffer, region.view.data) : region.view.data - core.buffer_base(region.space),
      {},
      {},
      is_global ? id_of(region.buffer) : 0,
      region.space,
      static_cast<std::uint8_t>(size_of(region.element))};
  const auto describe = [&matrix](events::Matrix::Axis& described, const isa::Axis& axis, std::int64_t count) {
    const std::int64_t fractal = axis.fractal == isa::Axis::kNoFractals ? 0 : axis.fractal;
    const std::int64_t first = fractal == 0 ? 0 : axis.first % fractal;
    matrix.offset += axis.offset(-first);
    described = {static_cast<std::int32_t>(count), static_cast<std::int32_t>(axis.stride),
                 static_cast<std::int32_t>(axis.fractal_stride), static_cast<std::uint16_t>(fractal),
                 static_cast<std::uint16_t>(first)};
    return described.count == count && described.stride == axis.stride && described.fractal == fractal &&
           described.fractal_stride == axis.fractal_stride;
  };
  const bool fits =
      describe(matrix.rows, region.view.rows, region.rows) && describe(matrix.cols, region.view.cols, region.cols);
  return fits ? std::optional(matrix) : std::nullopt;
}

}  // namespace

void report_matrices(Core& core, const Region& dst, const Region& src, Reach reach, int group) {
  std::optional<events::Matrix> source = matrix_of(core, src);
  const std::optional<events::Matrix> destination = matrix_of(core, dst);
  if (!source || !destination) return;
  source->reach = reach;
  source->group = static_cast<std::uint8_t>(group);
  core.emit(*source);
  core.emit(*destination);
}

}  // namespace tilepod::machine
