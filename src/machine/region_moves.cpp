#include "machine/region_moves.hpp"

#include <array>
#include <vector>
#include "machine/core.hpp"
#include "runtime/pod.hpp"
#include "runtime/remote_wait.hpp"
#include "simd/convert.hpp"
#include "simd/copy.hpp"
#include "simd/elementwise.hpp"

namespace tilepod::machine {
namespace {

using fabric::Verb;
using isa::Combination;

/// Rows that are converted or added at a time, so that the intermediate copy stays in the cache.
constexpr std::int64_t kBandRows = 16;

constexpr std::size_t kMostBytesNeverSkipped = 512;

enum class Staging : std::uint8_t { Gathered, Converted, Addend, Count };

/// Row-major and packed. No block waits while it uses one.
Region staging_like(Staging which, const Region& shape, ElementType element) {
  static thread_local std::array<std::vector<std::byte>, static_cast<int>(Staging::Count)> stagings;
  std::vector<std::byte>& staging = stagings[static_cast<int>(which)];
  staging.resize(std::max<std::size_t>(staging.size(), shape.rows * shape.cols * size_of(element)));
  return Region::packed(staging.data(), shape, element);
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

bool converts_before_combining(const Region& dst, const Region& src, bool relu) {
  return relu || (src.space == isa::Space::L0C && src.element != dst.element);
}

void combine_band(Combination how, const Region& to, Region from, bool relu) {
  const bool converts = converts_before_combining(to, from, relu);
  if (converts || !from.has_plain_rows()) {
    const Region plain = staging_like(Staging::Addend, from, to.element);
    converts ? convert_region(plain, from, relu) : copy_apart(plain, from);
    from = plain;
  }
  const auto row_bytes = static_cast<std::int64_t>(from.cols * size_of(to.element));
  const std::int64_t rows_at_once =
      to.view.rows.stride == row_bytes && from.view.rows.stride == row_bytes ? from.rows : 1;
  for (std::int64_t row = 0; row < from.rows; row += rows_at_once) {
    fabric::combine_atomically(to.buffer, how, to.element, to.view.at(row, 0), from.view.at(row, 0),
                               rows_at_once * from.cols);
  }
}

bool is_in_mixed_kernel() {
  const Core* core = Core::current();
  return core != nullptr && core->team() != nullptr;
}

/// Between UB and an allocation that is too large for a CPU's own cache. Windows are hot, since peers pass data on
/// there, and so is what a mixed kernel's cores pass to each other.
bool is_streamed(const Region& global, const Region& tile) {
  constexpr std::size_t kLeastAllocation = 4 << 20;
  return global.buffer != nullptr && global.buffer->bytes >= kLeastAllocation &&
         global.buffer->kind == fabric::BufferKind::Device && tile.space == isa::Space::Ub &&
         tile.bytes() >= simd::kPageBytes && global.is_one_run() && tile.is_one_run() && !is_in_mixed_kernel();
}

void exchange(const Region& remote, const Region& local, Verb verb) {
  const std::int64_t size = bytes_of(remote.element);
  fabric::RemoteAccess access(*remote.buffer, verb, remote.element);
  // Not a thread's scratch, since the core may wake on another.
  std::shared_ptr<std::byte[]> room;
  std::int64_t used = 0;
  std::vector<std::pair<Region, Region>> unpacked;
  for_each_plain_part(remote, local, [&](const Region& there, const Region& here) {
    Region packed = here;
    if (!here.is_one_run()) {
      if (!room) room = fabric::uninitialised_bytes(remote.bytes());
      packed = Region::packed(room.get() + used, here, here.element);
      used += static_cast<std::int64_t>(here.bytes());
      verb == Verb::Read ? void(unpacked.emplace_back(here, packed)) : copy_region(packed, here);
    }
    access.add(there.view.at(0, 0), there.rows, there.cols * size, there.view.rows.stride, packed.view.at(0, 0));
  });
  runtime::await_remote(*runtime::Fiber::current(), access);
  for (const auto& [here, packed] : unpacked) copy_region(here, packed);
}

/// Either region is remote, and their elements have one size.
void move_remote(const Region& dst, const Region& src, Verb verb) {
  if (!src.is_remote()) return exchange(dst, src, verb);
  if (!dst.is_remote() && verb == Verb::Write) return exchange(src, dst, Verb::Read);
  const auto room = fabric::uninitialised_bytes(src.bytes());
  const Region fetched = Region::packed(room.get(), src, src.element);
  exchange(src, fetched, Verb::Read);
  verb == Verb::Write ? copy_region(dst, fetched) : combine_into_region(fabric::combination_of(verb), dst, fetched);
}

void convert_for_remote(const Region& dst, const Region& src, bool relu, Verb verb) {
  const auto room = fabric::uninitialised_bytes(dst.bytes());
  const Region converted = Region::packed(room.get(), dst, dst.element);
  convert_region(converted, src, relu);
  move_remote(dst, converted, verb);
}

}  // namespace

bool is_skipped(const Region& region) {
  return region.bytes() > kMostBytesNeverSkipped && runtime::Pod::get().scheduler().job()->skips_data;
}

void copy_region(const Region& dst, const Region& src) {
  if (src.is_empty() || is_skipped(src)) return;
  if (dst.is_remote() || src.is_remote()) [[unlikely]]
    return move_remote(dst, src, Verb::Write);
  if (is_streamed(dst, src) || is_streamed(src, dst))
    return simd::copy_uncached(dst.view.at(0, 0), src.view.at(0, 0), static_cast<std::int64_t>(src.bytes()));
  if (dst.space != src.space || !dst.span().overlaps(src.span())) return copy_apart(dst, src);
  const Region copy = staging_like(Staging::Gathered, src, src.element);
  copy_apart(copy, src);
  copy_apart(dst, copy);
}

void convert_region(const Region& dst, const Region& src, bool relu) {
  if (is_skipped(src)) return;
  if (dst.element == src.element && !relu) return copy_region(dst, src);
  if (dst.is_remote()) return convert_for_remote(dst, src, relu, Verb::Write);
  for_each_band(dst, src, [relu](const Region& to, const Region& from) {
    const std::size_t count = from.rows * from.cols;
    const Region gathered = staging_like(Staging::Gathered, from, from.element);
    copy_apart(gathered, from);
    if (relu) {
      const std::uint64_t zero = 0;
      simd::binary(simd::BinaryOp::Max, from.element, {1, count}, {gathered.view.data, 0}, {gathered.view.data, 0},
                   {&zero, 0, true});
    }
    if (to.element == from.element) return copy_apart(to, gathered);
    const Region converted = staging_like(Staging::Converted, from, to.element);
    simd::convert({to.element, from.element}, converted.view.data, gathered.view.data, count);
    copy_apart(to, converted);
  });
}

void combine_into_region(Combination how, const Region& dst, const Region& src, bool relu) {
  if (src.is_empty() || is_skipped(src)) return;
  if (dst.is_remote() && converts_before_combining(dst, src, relu))
    return convert_for_remote(dst, src, relu, fabric::verb_of(how));
  if (dst.is_remote() || src.is_remote()) return move_remote(dst, src, fabric::verb_of(how));
  for_each_plain_part(dst, src, [&](const Region& plain, const Region& part) {
    for_each_band(plain, part, [&](const Region& to, const Region& from) { combine_band(how, to, from, relu); });
  });
}

}  // namespace tilepod::machine
