// Copies and layout changes.
#pragma once

#include "simd/matrix_view.hpp"

namespace tilepod::simd {

/// Copies rows x cols elements of 1, 2, 4 or 8 bytes between any two layouts, and writes no other byte.
/// The two sides must not overlap.
void copy_matrix(const MatrixView& dst, const MatrixView& src, std::int64_t rows, std::int64_t cols,
                 std::size_t element_bytes);

inline constexpr std::int64_t kPageBytes = 4096;

/// A memcpy for a page or more, where one side is unlikely to be in a cache.
void copy_uncached(std::byte* dst, const std::byte* src, std::int64_t bytes);

}  // namespace tilepod::simd
