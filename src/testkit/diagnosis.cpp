#include "testkit/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tilepod::testkit {
namespace {

using Verdict = std::optional<Diagnosis>;

constexpr const char* kLookAtSignals =
    "a read has come before its write, or nothing writes there; `tilepod check` names the line";

Verdict on_special_values(const Mismatches& found) {
  const std::int64_t special = found.nans + found.infinities;
  if (found.poisoned > found.count / 2 && (found.count > 1 || found.nans > 0)) {
    return {{"uninitialised", fmt::format("{} elements have all bits set, as --poison leaves memory: {}",
                                          found.poisoned, kLookAtSignals)}};
  }
  // Among random bits a few are NaN too.
  if (special == 0 ||
      (special < found.count / 8 && found.largest_error > 4 * found.largest_expected && found.nans > found.infinities))
    return {};
  return {{"nan-or-inf",
           fmt::format("there are {} NaN and {} Inf; {} ends at {}, so look for a sum that overflows, as after many "
                       "atomic adds, and accumulate in float",
                       found.nans, found.infinities, name_of(found.type), facts_of(found.type).largest)}};
}

Verdict on_finite_values(const Mismatches& found) {
  constexpr std::int64_t kEnoughForStatistics = 4;
  if (found.zeros == found.count)
    return {{"zeros", "every wrong element is 0, so nothing seems to have been written there"}};
  if (std::isinf(found.worst.error()) && found.nans + found.infinities == 0) return {};
  const double squared_errors = found.actual_squares - 2 * found.products + found.expected_squares;
  const double usual_error = std::sqrt(std::max(squared_errors, 0.0) / static_cast<double>(found.count));
  if (!facts_of(found.type).is_integer() && found.largest_error <= found.largest_expected / 8 &&
      usual_error <= found.largest_expected / 20) {
    return {{"imprecise",
             fmt::format("close but imprecise: no error is over {:.3g}, among values up to {:.3g}; a sum in 16 bits "
                         "rounds at each add, so accumulate in float, or loosen --atol and --rtol",
                         found.largest_error, found.largest_expected)}};
  }
  if (found.count < kEnoughForStatistics) return {};
  const double likeness = found.products / std::sqrt(found.actual_squares) / std::sqrt(found.expected_squares);
  if (std::abs(likeness) > 0.999) {
    return {
        {"scaled", fmt::format("the wrong elements are {:.3g} times the expected; look for a share that is missing or "
                               "repeated, or a sum that was not cleared since the last launch",
                               found.products / found.expected_squares)}};
  }
  if (squared_errors < 0.75 * found.expected_squares) return {};
  return {{"uninitialised",
           fmt::format("the wrong values have nothing to do with the expected ones, like uninitialised memory: {}",
                       kLookAtSignals)}};
}

/// A loose tolerance lets many elements of a wrong stretch pass.
bool fills(const Mismatches& found, std::int64_t area) {
  return 10 * found.count >= area && 2 * area <= found.rows * found.cols;
}

Verdict on_tails(const Mismatches& found) {
  constexpr int kLeastLevel = 3;
  std::int64_t least_area = INT64_MAX;
  std::vector<std::string> places;
  for (int row_level = 0; row_level < Mismatches::kTileSizes; row_level = std::max(row_level + 1, kLeastLevel)) {
    const int col_level = *std::max_element(found.tail_levels.begin() + row_level + 1, found.tail_levels.end());
    const std::int64_t rows = found.rows % (std::int64_t{1} << row_level);
    const std::int64_t cols = found.cols % (std::int64_t{1} << col_level);
    const std::int64_t area = rows * found.cols + cols * (found.rows - rows);
    if (col_level == Mismatches::kTileSizes || area >= least_area) continue;
    least_area = area;
    places.clear();
    if (rows > 0) places.push_back(fmt::format("the last {} rows, from {}", rows, found.rows - rows));
    if (cols > 0) {
      places.push_back(
          fmt::format("the last {} {}, from {}", cols, found.rows > 1 ? "columns" : "elements", found.cols - cols));
    }
  }
  // Tiles need not be powers of two, and a whole last one may be left out.
  const std::int64_t rest = found.rows * found.cols - found.indexes.first;
  if (rest < least_area && 8 * (rest - found.indexes.length()) <= rest) {
    least_area = rest;
    places = {fmt::format("the last {} elements, from {}", rest, found.indexes.first)};
  }
  const bool reaches_end = found.wrong_rows.last + 1 + found.wrong_rows.length() / 8 >= found.rows && found.rows > 1;
  const bool reaches_side = found.wrong_cols.last + 1 + found.wrong_cols.length() / 8 >= found.cols;
  if (places.empty() || !fills(found, least_area) || !(reaches_end || reaches_side)) return {};
  return {{"tail-tiles",
           fmt::format("wrong only in tail tiles, {}; look at how the count of tiles is rounded up, and at the "
                       "valid extents of the last ones",
                       fmt::join(places, ", and "))}};
}

Verdict on_band(const Mismatches& found) {
  const std::int64_t by_rows = found.wrong_rows.length() * found.cols;
  const std::int64_t by_cols = found.wrong_cols.length() * found.rows;
  const std::int64_t area = found.wrong_rows.length() * found.wrong_cols.length();
  if (found.count < 2 || !fills(found, area)) return {};
  std::vector<std::string> places;
  if (by_rows <= by_cols || 2 * found.wrong_rows.length() <= found.rows)
    places.push_back(fmt::format("rows {} to {}", found.wrong_rows.first, found.wrong_rows.last));
  if (by_cols < by_rows || 2 * found.wrong_cols.length() <= found.cols) {
    places.push_back(fmt::format("{} {} to {}", found.rows > 1 ? "columns" : "elements", found.wrong_cols.first,
                                 found.wrong_cols.last));
  }
  return {{"one-band",
           fmt::format("wrong only in one band, {}; look at the offset and the share of the block or rank that owns it",
                       fmt::join(places, " of "))}};
}

}  // namespace

std::vector<Diagnosis> diagnose(const Mismatches& found, const std::optional<Diagnosis>& by_rank) {
  if (found.nonzero == 0) {
    return {{"all-zeros",
             "the result is all zeros, so no transfer has reached it; look at the remote address, and whether the "
             "kernel was launched and awaited"}};
  }
  Verdict values = by_rank ? by_rank : on_special_values(found);
  if (!values) values = on_finite_values(found);
  Verdict place = on_tails(found);
  if (!place) place = on_band(found);
  std::vector<Diagnosis> all;
  for (const Verdict& verdict : {place, values}) {
    if (verdict) all.push_back(*verdict);
  }
  if (all.empty())
    all.push_back({"unknown", "no known pattern fits; try `tilepod check`, and `tilepod sweep` for the smallest case"});
  return all;
}

}  // namespace tilepod::testkit
