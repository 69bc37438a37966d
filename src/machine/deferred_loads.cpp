#include "machine/deferred_loads.hpp"

#include <cstring>

#include "runtime/pod.hpp"
#include "simd/copy.hpp"

namespace tilepod::machine {
namespace {

using isa::kBlockBytes;
using isa::kFractalBytes;
using isa::kFractalRows;
using isa::Space;

/// From the start of L1 to the end of L0B.
constexpr std::int64_t kDeferrableBytes = 3 * runtime::kSpanPerBuffer;
constexpr std::size_t kLeastDeferredBytes = 8 << 10;

bool starts_fractal(const void* address, std::int64_t down = 0, std::int64_t across = 0) {
  return (isa::address_of(address) | down | across) % kFractalBytes == 0;
}

void copy_fractal(std::byte* dst, const simd::FractalSource& source) {
  if (source.is_turned()) {
    const std::int64_t size = source.turned_bytes;
    return simd::copy_matrix({dst, {kBlockBytes}, {size}}, source.view(size), kFractalRows, kBlockBytes / size, size);
  }
  for (std::int64_t row = 0; row < kFractalRows; ++row)
    std::memcpy(dst + row * kBlockBytes, source.first + row * source.pitch, kBlockBytes);
}

}  // namespace

std::optional<DeferredLoads::Grid> DeferredLoads::grid_of(const Region& region) {
  const auto& [data, rows, cols] = region.view;
  const std::int64_t size = bytes_of(region.element);
  const bool are_rows_plain = rows.fractal == isa::Axis::kNoFractals;
  if (rows.stride != kBlockBytes || cols.stride != size || cols.fractal * size != kBlockBytes ||
      (!are_rows_plain && (rows.fractal != kFractalRows || rows.first % kFractalRows != 0)) ||
      region.rows % kFractalRows != 0 || ((region.cols | cols.first) * size) % kBlockBytes != 0)
    return std::nullopt;
  const Grid grid{region.view.at(0, 0), are_rows_plain ? kFractalBytes : rows.fractal_stride, cols.fractal_stride};
  return starts_fractal(grid.first, grid.down, grid.across) ? std::optional(grid) : std::nullopt;
}

bool DeferredLoads::defer_copy(const Region& dst, const Region& src, std::byte* l1) {
  const bool is_load = dst.space == Space::L1 && src.space == Space::Global;
  const bool is_extraction = src.space == Space::L1 && (dst.space == Space::L0A || dst.space == Space::L0B);
  if (!(is_load ? defers_ : is_extraction && !is_empty()) || size_of(dst.element) != size_of(src.element) ||
      dst.core != isa::kOwnCore || src.core != isa::kOwnCore)
    return false;
  const bool flips = dst.view.rows.stride != kBlockBytes;
  const Region blocks = flips ? src.transposed() : src;
  const std::optional<Grid> to = grid_of(flips ? dst.transposed() : dst);
  if (!to) return false;
  l1_ = l1;
  if (is_load) return defer_load(*to, blocks);
  const std::int64_t size = bytes_of(src.element);
  const std::int64_t rows = blocks.rows / kFractalRows, cols = blocks.cols * size / kBlockBytes;
  if (const std::optional<Grid> from = grid_of(blocks)) return pass_on(*to, *from, rows, cols);
  const std::optional<Grid> from = dst.space == Space::L0B ? grid_of(blocks.transposed()) : std::nullopt;
  return from && pass_on_turned(*to, *from, rows, cols, size);
}

bool DeferredLoads::defer_fractals(const isa::LoadFractals& load, std::byte* dst, const std::byte* src) {
  if (is_empty() || load.src_space != Space::L1 || !starts_fractal(src, load.src_pitch) ||
      !starts_fractal(dst, load.dst_pitch, load.fractal_pitch))
    return false;
  if (load.transposed_bits == 0) return pass_on({dst, load.dst_pitch, 0}, {src, load.src_pitch, 0}, load.repeats, 1);
  if (load.dst_space != Space::L0B || load.transposed_bits < 8) return false;
  const std::int64_t size = load.transposed_bits / 8;
  if (size == 2) return pass_on_turned<2>({dst, load.dst_pitch, 0}, {src, 0, load.src_pitch}, load.repeats, 1);
  for (std::int64_t repeat = 0; repeat < load.repeats; ++repeat, dst += load.dst_pitch, src += load.src_pitch) {
    if (!pass_on_turned({dst, load.fractal_pitch, load.fractal_pitch}, {src, kFractalBytes, kFractalBytes},
                        size == 1 ? 2 : 1, size == 1 ? 1 : 2, size))
      return false;
  }
  return true;
}

bool DeferredLoads::defer_load(const Grid& dst, const Region& src) {
  const std::int64_t pitch = src.view.rows.stride;
  // A host may write to pinned memory at any time.
  if (src.bytes() < kLeastDeferredBytes || !src.has_plain_rows() || pitch < 0 || pitch > INT32_MAX ||
      src.buffer == nullptr || src.is_remote() || src.buffer->kind == fabric::BufferKind::PinnedHost)
    return false;
  if (!sources_) sources_ = std::make_unique<simd::FractalSource[]>(kDeferrableBytes / kFractalBytes);
  if (std::ranges::find(allocations_, src.buffer) == allocations_.end()) allocations_.push_back(src.buffer);
  const std::int64_t rows = src.rows / kFractalRows, cols = src.cols * src.view.cols.stride / kBlockBytes;
  const std::byte* first = src.view.at(0, 0);
  for (std::int64_t col = 0; col < cols; ++col) {
    for (std::int64_t row = 0; row < rows; ++row)
      source_of(dst.at(row, col)) = {first + row * kFractalRows * pitch + col * kBlockBytes, std::int32_t(pitch), 0};
  }
  deferred_ += rows * cols;
  return true;
}

bool DeferredLoads::pass_on(const Grid& dst, const Grid& src, std::int64_t rows, std::int64_t cols) {
  for (std::int64_t col = 0; col < cols; ++col) {
    for (std::int64_t row = 0; row < rows; ++row) {
      const simd::FractalSource& source = source_of(src.at(row, col));
      if (source.first == nullptr) return false;
      source_of(dst.at(row, col)) = source;
    }
  }
  return true;
}

/// A turned fractal has its elements from one fractal, or from halves of two that must be neighbours at their source.
template <std::int64_t kSize>
bool DeferredLoads::pass_on_turned(const Grid& dst, const Grid& src, std::int64_t rows, std::int64_t cols) {
  constexpr std::int64_t kTerms = kBlockBytes / kSize;
  for (std::int64_t col = 0; col < cols; ++col) {
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::int64_t line = col * kTerms, byte = row * kFractalRows * kSize;
      const std::byte* fractal = src.at(line / kFractalRows, byte / kBlockBytes);
      const simd::FractalSource& source = source_of(fractal);
      if (source.first == nullptr) return false;
      if constexpr (kSize != 2) {
        const simd::FractalSource& second = source_of(fractal + (kSize == 1 ? src.down : src.across));
        if (second.pitch != source.pitch ||
            second.first != source.first + (kSize == 1 ? kFractalRows * source.pitch : kBlockBytes))
          return false;
      }
      source_of(dst.at(row, col)) = {source.first + line % kFractalRows * source.pitch + byte % kBlockBytes,
                                     source.pitch, kSize};
    }
  }
  return true;
}

bool DeferredLoads::pass_on_turned(const Grid& dst, const Grid& src, std::int64_t rows, std::int64_t cols,
                                   std::int64_t size) {
  if (size == 1) return pass_on_turned<1>(dst, src, rows, cols);
  if (size == 2) return pass_on_turned<2>(dst, src, rows, cols);
  return size == 4 && pass_on_turned<4>(dst, src, rows, cols);
}

void DeferredLoads::settle(Region::Span span) {
  if (is_empty() || !span.overlaps({l1_, l1_ + kDeferrableBytes})) return;
  std::byte* const first = l1_ + (std::max(span.begin, l1_) - l1_) / kFractalBytes * kFractalBytes;
  for (std::byte* fractal = first; fractal < std::min(span.end, l1_ + kDeferrableBytes); fractal += kFractalBytes) {
    simd::FractalSource& source = source_of(fractal);
    if (source.first == nullptr) continue;
    copy_fractal(fractal, std::exchange(source, {}));
    ++copied_;
  }
  // Copying late is slower than copying at once.
  if (4 * copied_ > 3 * deferred_) defers_ = false;
}

bool DeferredLoads::may_change_sources(const fabric::Buffer* buffer, std::size_t bytes) const {
  // A small store may be a signal, on which another core overwrites them. A window may be mapped twice.
  return bytes <= kMostPolledBytes || buffer == nullptr ||
         std::ranges::any_of(allocations_, [buffer](const fabric::Buffer* source) {
           return source == buffer || (source->kind == fabric::BufferKind::Window && buffer->kind == source->kind);
         });
}

void DeferredLoads::copy_all() {
  settle({l1_, l1_ + kDeferrableBytes});
  allocations_.clear();
}

}  // namespace tilepod::machine
