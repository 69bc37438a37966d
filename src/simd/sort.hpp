// Sorting and merging records of a score and an index, highest score first.
#pragma once

#include <array>
#include <span>

#include "tilepod/isa/element.hpp"

namespace tilepod::simd {

/// A half has the low bits of `score`. Equal scores keep their order, and a NaN counts as the highest.
struct Record {
  std::uint32_t score;
  std::uint32_t index;
};

inline constexpr std::int64_t kRecordsInSort = 32;

/// Sorts `count` scores of half or float, in groups of kRecordsInSort. A short group is filled up with records of
/// negative infinity and index 0. `dst` overlaps neither input.
void sort_groups(ElementType element, Record* dst, const void* scores, const void* indices, std::int64_t count);

/// Gives how many records it has taken from each list.
std::array<std::int64_t, 4> merge(ElementType element, Record* dst, const std::array<std::span<const Record>, 4>& lists,
                                  bool stops_at_first_end);

}  // namespace tilepod::simd
