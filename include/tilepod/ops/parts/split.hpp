// Sharing rows or elements out, for hosts and kernels alike.
#pragma once

#include <cstdint>

#ifdef __CCE_AICORE__
#define OPS_HOST_AND_DEVICE __host__ __aicore__
#else
#define OPS_HOST_AND_DEVICE
#endif

/// Inlined whatever the flags, so that a report can name the caller's line.
#define OPS_INLINE inline __attribute__((always_inline))

namespace tilepod::ops {

OPS_HOST_AND_DEVICE constexpr int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
OPS_HOST_AND_DEVICE constexpr int64_t larger(int64_t a, int64_t b) { return a < b ? b : a; }
OPS_HOST_AND_DEVICE constexpr int64_t ceil_div(int64_t count, int64_t unit) { return (count + unit - 1) / unit; }
OPS_HOST_AND_DEVICE constexpr int64_t round_up(int64_t count, int64_t unit) { return ceil_div(count, unit) * unit; }

struct Range {
  int64_t first;
  int64_t count;

  OPS_HOST_AND_DEVICE constexpr int64_t end() const { return first + count; }
};

OPS_HOST_AND_DEVICE constexpr Range intersect(Range a, Range b) {
  const int64_t first = larger(a.first, b.first);
  return {first, larger(smaller(a.end(), b.end()) - first, 0)};
}

/// Share `part` of `parts`. Shares start at multiples of `unit` and differ by at most one unit, the longer ones first.
OPS_HOST_AND_DEVICE constexpr Range split_evenly(int64_t count, int64_t parts, int64_t part, int64_t unit = 1) {
  const int64_t each = ceil_div(count, unit) / parts;
  const int64_t longer = ceil_div(count, unit) % parts;
  const int64_t first = smaller((part * each + smaller(part, longer)) * unit, count);
  return {first, smaller((each + (part < longer ? 1 : 0)) * unit, count - first)};
}

OPS_HOST_AND_DEVICE constexpr Range split_evenly(Range whole, int64_t parts, int64_t part, int64_t unit = 1) {
  const Range share = split_evenly(whole.count, parts, part, unit);
  return {whole.first + share.first, share.count};
}

/// The share of `split_evenly(count, parts, part)` that holds `index`.
OPS_HOST_AND_DEVICE constexpr int64_t part_holding(int64_t index, int64_t count, int64_t parts) {
  const int64_t each = count / parts;
  const int64_t longer = count % parts;
  return index < longer * (each + 1) ? index / (each + 1) : (index - longer) / each;
}

}  // namespace tilepod::ops
