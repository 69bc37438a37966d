#include "machine/value_checks.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "events/mix.hpp"
#include "machine/region_moves.hpp"

namespace tilepod::machine {
namespace {

bool is_short_float(const Region& region) {
  return region.element == ElementType::F16 || region.element == ElementType::BF16;
}

/// Shows `visit` the region's bytes, row by row.
template <typename Visit>
void for_each_row(const Region& region, Visit visit) {
  const auto size = static_cast<std::int64_t>(size_of(region.element));
  const std::int64_t row_bytes = region.cols * size;
  std::vector<std::byte> gathered(region.has_plain_rows() ? 0 : region.bytes());
  Region rows = region;
  if (!gathered.empty()) {
    rows.view = {gathered.data(), {row_bytes}, {size}};
    copy_region(rows, region);
  }
  for (std::int64_t row = 0; row < region.rows; ++row)
    visit(std::string_view(reinterpret_cast<char*>(rows.view.at(row, 0)), row_bytes));
}

}  // namespace

bool is_finite(const Region& region) {
  if (region.is_empty()) return true;
  // Adding one to a full exponent carries into the sign's place, for several elements in a word at once.
  const bool is_float = region.element == ElementType::F32;
  const std::uint64_t ones = is_float ? 0x0000000100000001 : 0x0001000100010001;
  const std::uint64_t exponent = is_float ? 0x7f800000 : region.element == ElementType::F16 ? 0x7c00 : 0x7f80;
  const std::uint64_t unit = exponent & -exponent;
  std::uint64_t carries = 0;
  for_each_row(region, [&](std::string_view row) {
    const auto take = [&](const char* at, std::size_t bytes) {
      std::uint64_t word = 0;
      std::memcpy(&word, at, bytes);
      carries |= (word & exponent * ones) + unit * ones;
    };
    for (; row.size() >= sizeof carries; row.remove_prefix(sizeof carries)) take(row.data(), sizeof carries);
    take(row.data(), row.size());
  });
  return (carries & (exponent + unit) * ones) == 0;
}

std::uint64_t digest_of(const Core& core, const Region& region) {
  std::uint64_t digest = 0;
  if (!core.is_checked() || region.is_empty()) return digest;
  for_each_row(region, [&digest](std::string_view row) {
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
  core.report({Fault::Overflow, fmt::format("{} turns finite values into Inf or NaN: the sum leaves the range of {}",
                                            core.instruction(), name_of(result.element))});
}

}  // namespace tilepod::machine
