#include "machine/value_checks.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "events/mix.hpp"
#include "machine/arithmetic.hpp"
#include "simd/exponents.hpp"

namespace tilepod::machine {
namespace {

bool is_short_float(const Region& region) {
  return region.element == ElementType::F16 || region.element == ElementType::BF16;
}

bool is_floating(ElementType element) {
  return element == ElementType::F32 || element == ElementType::F16 || element == ElementType::BF16;
}

std::span<const float> as_floats(const Region& region, Scratch& scratch) {
  const Region floats = scratch.converted(scratch.copy_of(region), ElementType::F32);
  return {reinterpret_cast<const float*>(floats.view.data), static_cast<std::size_t>(floats.rows * floats.cols)};
}

/// Shows `visit` the region's bytes, row by row.
template <typename Visit>
void for_each_row(const Region& region, bool joins_rows, Visit visit) {
  const std::int64_t size = bytes_of(region.element);
  const std::int64_t row_bytes = region.cols * size;
  std::vector<std::byte> gathered(region.has_plain_rows() ? 0 : region.bytes());
  Region rows = region;
  if (!gathered.empty()) {
    rows.view = {gathered.data(), {row_bytes}, {size}};
    copy_region(rows, region);
  }
  if (joins_rows && rows.is_one_run())
    return visit(std::string_view(reinterpret_cast<char*>(rows.view.at(0, 0)), rows.bytes()));
  for (std::int64_t row = 0; row < region.rows; ++row)
    visit(std::string_view(reinterpret_cast<char*>(rows.view.at(row, 0)), row_bytes));
}

}  // namespace

bool is_finite(const Region& region) {
  if (region.is_empty() || !is_floating(region.element)) return true;
  bool is_so = true;
  for_each_row(region, true, [&](std::string_view row) { is_so = is_so && simd::are_finite(region.element, row); });
  return is_so;
}

bool is_finite_scalar(ElementType element, const void* scalar) {
  return is_finite(
      {{static_cast<std::byte*>(const_cast<void*>(scalar)), {}, {bytes_of(element)}}, 1, 1, element, Space::Global});
}

bool holds_nan(const Region& region) {
  Scratch scratch;
  return std::ranges::any_of(as_floats(region, scratch), [](float value) { return std::isnan(value); });
}

std::uint64_t addends_of(const Core& core, const Region& addends, ElementType sum) {
  constexpr std::int64_t kSampled = 64;
  if (!core.is_checked() || !is_floating(sum) || addends.is_empty()) return 0;
  const int places = sum == ElementType::F32 ? 24 : sum == ElementType::F16 ? 11 : 8;
  events::Addends all{INT16_MAX, INT16_MIN, places};
  Scratch scratch;
  for (const float value : as_floats(addends.part(0, 0, 1, std::min(addends.cols, kSampled)), scratch)) {
    if (!std::isnormal(value)) continue;
    const int highest = std::ilogb(value);
    const int length = 24 - std::countr_zero(std::bit_cast<std::uint32_t>(value) | 1U << 23);
    all.highest_place = std::max(all.highest_place, static_cast<std::int16_t>(highest));
    all.lowest_place = std::min(all.lowest_place, static_cast<std::int16_t>(highest - length + 1));
  }
  return all.lowest_place <= all.highest_place ? std::bit_cast<std::uint64_t>(all) : 0;
}

std::uint64_t digest_of(const Core& core, const Region& region) {
  std::uint64_t digest = 0;
  if (!core.is_checked() || region.is_empty()) return digest;
  for_each_row(region, false, [&digest](std::string_view row) {
    digest = events::key_of(digest, XXH3_64bits(row.data(), row.size()));
  });
  return digest;
}

OverflowWatch::OverflowWatch(Core& core, const Region& result, std::initializer_list<Region> operands)
    : core_(core),
      result_(result),
      is_armed_(core.is_checked() && is_short_float(result) && std::ranges::all_of(operands, is_finite)) {}

void OverflowWatch::check() const {
  if (is_armed_) report_overflow_in(core_, result_);
}

void report_overflow_in(Core& core, const Region& result) {
  if (!is_short_float(result) || is_finite(result)) return;
  core.non_finite.disarm();
  core.report({Fault::Overflow, fmt::format("{} turns finite values into Inf or NaN: the sum leaves the range of {}",
                                            core.instruction(), name_of(result.element))});
}

}  // namespace tilepod::machine
