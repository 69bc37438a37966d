#include "device/vector_instructions.hpp"

#include "device/tile_memory.hpp"
#include "simd/convert.hpp"
#include "tilepod/entry/tiles.hpp"

namespace tilepod::device {
namespace {

/// Queues the instruction, whose extent is the valid region of its destination.
Region begin_writing(Core& core, const entry::TileRef& dst) {
  const Region region = valid_region(core, dst);
  core.step(Pipe::V, region.rows * region.cols);
  report_access(core, Use::Write, region);
  return region;
}

Region operand(Core& core, const entry::TileRef& tile, const Region& dst) {
  const Region region = tile_region(core, tile, dst.rows, dst.cols);
  report_access(core, Use::Read, region);
  return region;
}

simd::Input input_of(const Region& region) { return {region.view.data, region.view.rows.stride}; }

void combine(simd::BinaryOp op, const Region& dst, simd::Input a, simd::Input b) {
  simd::binary(op, dst.element, {std::size_t(dst.rows), std::size_t(dst.cols)}, {dst.view.data, dst.view.rows.stride},
               a, b);
}

}  // namespace

void combine_tiles(Core& core, simd::BinaryOp op, const entry::TileRef& dst, const entry::TileRef& a,
                   const entry::TileRef& b) {
  const Region result = begin_writing(core, dst);
  const Region left = operand(core, a, result);
  const Region right = operand(core, b, result);
  combine(op, result, input_of(left), input_of(right));
}

}  // namespace tilepod::device

namespace tilepod::entry {

using device::Core;
using device::Region;

void add(const TileRef& dst, const TileRef& a, const TileRef& b) {
  combine_tiles(Core::issue("TADD", TILEPOD_CALLER), simd::BinaryOp::Add, dst, a, b);
}

void add_scalar(const TileRef& dst, const TileRef& a, const void* scalar) {
  Core& core = Core::issue("TADDS", TILEPOD_CALLER);
  const Region result = device::begin_writing(core, dst);
  device::combine(simd::BinaryOp::Add, result, device::input_of(device::operand(core, a, result)), {scalar, 0, true});
}

void convert(const TileRef& dst, const TileRef& src, Rounding rounding, bool saturate) {
  Core& core = Core::issue("TCVT", TILEPOD_CALLER);
  const Region result = device::begin_writing(core, dst);
  Region source = device::operand(core, src, result);
  if (result.is_empty()) return;
  std::vector<std::byte> original;
  if (const Region::Span span = source.span(); span.overlaps(result.span())) {
    original.assign(span.begin, span.end);
    source.view.data = original.data();
  }
  const bool is_packed = result.cols == dst.format->cols && result.cols == src.format->cols;
  const std::int64_t rows_at_once = is_packed ? result.rows : 1;
  for (std::int64_t row = 0; row < result.rows; row += rows_at_once) {
    simd::convert({result.element, source.element, rounding, saturate}, result.view.at(row, 0), source.view.at(row, 0),
                  rows_at_once * result.cols);
  }
}

}  // namespace tilepod::entry
