// The cube unit.
#include "device/core.hpp"
#include "device/tile_memory.hpp"
#include "simd/matmul.hpp"
#include "tilepod/entry/tiles.hpp"

namespace tilepod::entry {
namespace {

using device::Core;
using device::Region;
using device::Use;

constexpr std::int64_t kMaxExtent = 4095;

Region whole_boxes(Core& core, const TileRef& tile, std::int64_t rows, std::int64_t cols) {
  const TileFormat& format = *tile.format;
  const auto rounded = [](std::int64_t count, std::int64_t box, std::int64_t most) {
    return std::max(count, std::min((count + box - 1) / box * box, most));
  };
  return tile_region(core, tile, rounded(rows, format.box_rows, format.rows),
                     rounded(cols, format.box_cols, format.cols));
}

}  // namespace

void matmul(const TileRef& dst, const TileRef* addend, const TileRef& a, const TileRef& b) {
  const bool has_bias = addend != nullptr && addend->format->space == Space::Bias;
  Core& core = Core::issue(has_bias ? "TMATMUL_BIAS" : addend != nullptr ? "TMATMUL_ACC" : "TMATMUL", TILEPOD_CALLER);
  const std::int64_t m = a.valid_rows;
  const std::int64_t k = a.valid_cols;
  const std::int64_t n = b.valid_cols;
  if (std::min({m, k, n}) < 1 || std::max({m, k, n}) > kMaxExtent) {
    core.fail("m, k and n are {}, {} and {}, but each must be from 1 to {}", m, k, n, kMaxExtent);
  }
  const Region left = whole_boxes(core, a, m, k);
  const Region right = whole_boxes(core, b, k, n);
  const Region result = whole_boxes(core, dst, m, n);
  core.step(Pipe::M, left.rows * left.cols * right.cols, size_of(left.element));
  report_access(core, Use::Read, left);
  report_access(core, Use::Read, right);
  if (has_bias) {
    const Region bias = tile_region(core, *addend, 1, n);
    report_access(core, Use::Read, bias);
    for (std::int64_t row = 0; row < m; ++row) copy_region(result.part(row, 0, 1, n), bias);
  } else if (addend != nullptr) {
    const Region earlier = whole_boxes(core, *addend, m, n);
    report_access(core, Use::Read, earlier);
    if (addend->data != dst.data) copy_region(result, earlier);
  }
  report_access(core, Use::Write, result);
  if (device::is_skipped(result)) return;
  simd::matmul({left.element, result.view, left.view, right.view, m, k, n, addend != nullptr, &core.lookahead()});
}

}  // namespace tilepod::entry
