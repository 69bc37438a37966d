#include "device/region.hpp"

#include <algorithm>
#include <vector>

#include "device/core.hpp"
#include "device/remote_memory.hpp"
#include "simd/convert.hpp"
#include "simd/copy.hpp"
#include "simd/elementwise.hpp"

namespace tilepod::device {
namespace {

using simd::Axis;

/// Rows that are converted or added at a time, so that the intermediate copy stays in the cache.
constexpr std::int64_t kBandRows = 16;

constexpr std::size_t kMostBytesNeverSkipped = 512;
bool skips_data = false;

enum class Scratch : std::uint8_t { Gathered, Converted, Addend, Count };

/// Row-major and packed. No block waits while it uses one.
Region scratch_like(Scratch which, const Region& shape, ElementType element) {
  static thread_local std::array<std::vector<std::byte>, static_cast<int>(Scratch::Count)> scratches;
  std::vector<std::byte>& scratch = scratches[static_cast<int>(which)];
  scratch.resize(std::max<std::size_t>(scratch.size(), shape.rows * shape.cols * size_of(element)));
  return Region::packed(scratch.data(), shape, element);
}

void copy_apart(const Region& dst, const Region& src) {
  simd::copy_matrix(dst.view, src.view, src.rows, src.cols, size_of(src.element));
}

template <typename Visit>
void for_each_band(const Region& dst, const Region& src, Visit visit) {
  for (std::int64_t row = 0; row < src.rows; row += kBandRows) {
    const std::int64_t rows = std::min(kBandRows, src.rows - row);
    visit(dst.part(row, 0, rows, src.cols), src.part(row, 0, rows, src.cols));
  }
}

std::int64_t outer_step(const Axis& axis) {
  return std::abs(axis.box == Axis::kUnboxed ? axis.stride : axis.box_stride);
}

bool converts_before_adding(const Region& dst, const Region& src, bool relu) {
  return relu || (src.space == Space::L0C && src.element != dst.element);
}

void add_band(const Region& to, Region from, bool relu) {
  const bool converts = converts_before_adding(to, from, relu);
  if (converts || !from.has_plain_rows()) {
    const Region plain = scratch_like(Scratch::Addend, from, to.element);
    converts ? convert_region(plain, from, relu) : copy_apart(plain, from);
    from = plain;
  }
  const auto row_bytes = static_cast<std::int64_t>(from.cols * size_of(to.element));
  const std::int64_t rows_at_once =
      to.view.rows.stride == row_bytes && from.view.rows.stride == row_bytes ? from.rows : 1;
  for (std::int64_t row = 0; row < from.rows; row += rows_at_once) {
    fabric::atomic_add(to.buffer, to.element, to.view.at(row, 0), from.view.at(row, 0), rows_at_once * from.cols);
  }
}

void convert_for_remote(const Region& dst, const Region& src, bool relu, bool adds) {
  const auto room = fabric::uninitialised_bytes(dst.bytes());
  const Region converted = Region::packed(room.get(), dst, dst.element);
  convert_region(converted, src, relu);
  move_remote(dst, converted, adds);
}

}  // namespace

Region::Span Region::span() const {
  const auto [top, bottom] = std::minmax({view.rows.offset(0), view.rows.offset(rows - 1)});
  const auto [left, right] = std::minmax({view.cols.offset(0), view.cols.offset(cols - 1)});
  return {view.data + top + left, view.data + bottom + right + size_of(element)};
}

void skip_data() { skips_data = true; }

bool is_skipped(const Region& region) { return skips_data && region.bytes() > kMostBytesNeverSkipped; }

void report_access(Core& core, Use use, const Region& region, std::uint64_t digest) {
  if (!core.is_observed() || region.is_empty()) return;
  const bool rows_are_outer = region.has_plain_rows() || outer_step(region.view.rows) > outer_step(region.view.cols);
  const Region lines = rows_are_outer ? region : region.transposed();
  const Axis& outer = lines.view.rows;
  // Boxes count as a whole along the outer axis.
  const std::int64_t box = outer.box == Axis::kUnboxed ? 1 : outer.box;
  const Region::Span run = lines.part(-(outer.first % box), 0, box, lines.cols).span();
  const std::byte* origin = region.buffer != nullptr ? region.buffer->data : nullptr;
  if (region.space != Space::Global) origin = core.buffer_base(region.space);
  core.emit(events::Access{use, region.space, region.buffer != nullptr ? region.buffer->control->id : 0,
                           run.begin - origin, run.end - run.begin, (outer.first % box + lines.rows + box - 1) / box,
                           box == 1 ? outer.stride : outer.box_stride, digest});
}

void copy_region(const Region& dst, const Region& src) {
  if (src.is_empty() || is_skipped(src)) return;
  if (dst.is_remote() || src.is_remote()) [[unlikely]]
    return move_remote(dst, src, false);
  if (dst.space != src.space || !dst.span().overlaps(src.span())) return copy_apart(dst, src);
  const Region copy = scratch_like(Scratch::Gathered, src, src.element);
  copy_apart(copy, src);
  copy_apart(dst, copy);
}

void convert_region(const Region& dst, const Region& src, bool relu) {
  if (is_skipped(src)) return;
  if (dst.element == src.element && !relu) return copy_region(dst, src);
  if (dst.is_remote()) return convert_for_remote(dst, src, relu, false);
  for_each_band(dst, src, [relu](const Region& to, const Region& from) {
    const std::size_t count = from.rows * from.cols;
    const Region gathered = scratch_like(Scratch::Gathered, from, from.element);
    copy_apart(gathered, from);
    if (relu) {
      const std::uint64_t zero = 0;
      simd::binary(simd::BinaryOp::Max, from.element, {1, count}, {gathered.view.data, 0}, {gathered.view.data, 0},
                   {&zero, 0, true});
    }
    if (to.element == from.element) return copy_apart(to, gathered);
    const Region converted = scratch_like(Scratch::Converted, from, to.element);
    simd::convert({to.element, from.element}, converted.view.data, gathered.view.data, count);
    copy_apart(to, converted);
  });
}

void add_to_region(const Region& dst, const Region& src, bool relu) {
  if (src.is_empty() || is_skipped(src)) return;
  if (dst.is_remote() && converts_before_adding(dst, src, relu)) return convert_for_remote(dst, src, relu, true);
  if (dst.is_remote() || src.is_remote()) return move_remote(dst, src, true);
  for_each_plain_part(dst, src, [relu](const Region& plain, const Region& part) {
    for_each_band(plain, part, [relu](const Region& to, const Region& from) { add_band(to, from, relu); });
  });
}

}  // namespace tilepod::device
