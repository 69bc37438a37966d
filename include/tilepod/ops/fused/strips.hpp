// The order of A's rows in AllGather+GEMM. Each band of blocks has rows of all ranks, so it arrives over all links at
// once. Plain C++.
#pragma once

#include "tilepod/ops/gemm/schedule.hpp"

namespace tilepod::ops::internal {

/// M is cut into segments, and band b holds the b-th strip of each. Only a band's last strip can be ragged.
struct Strips {
  int64_t m;
  int32_t segments;
  int32_t strip_rows;
  int64_t segment_rows;

  /// One segment for each rank, as far as the tile has fractals for them.
  static Strips among(int ranks, const GemmSchedule& schedule) {
    const int32_t rows = schedule.config.l1.m;
    int32_t segments = 1;
    for (int32_t more = 2; segments < ranks && more <= rows / 16 && rows <= pitch_number(kFinePitches - 1); ++more) {
      if (rows / 16 % more == 0) segments = more;
    }
    return {schedule.problem.m, segments, rows / segments, round_up(ceil_div(schedule.problem.m, segments), 16)};
  }

  /// Of the whole strips in a band.
  OPS_HOST_AND_DEVICE int64_t height(int64_t band) const {
    return smaller(strip_rows, segment_rows - band * strip_rows);
  }
  /// As rows of the matrix.
  OPS_HOST_AND_DEVICE Range strip(int64_t band, int64_t segment) const {
    return intersect({segment * segment_rows + band * strip_rows, height(band)}, {0, m});
  }
  /// Where that strip starts among the rows as they are multiplied.
  OPS_HOST_AND_DEVICE int64_t place(int64_t band, int64_t segment) const {
    return band * segments * strip_rows + segment * height(band);
  }
  OPS_HOST_AND_DEVICE int64_t band_of(const GemmTask& task) const { return task.rows.first / strip_rows / segments; }

  /// The task with the count of rows that its band has.
  OPS_HOST_AND_DEVICE GemmTask fitted(GemmTask task) const {
    const int64_t band = band_of(task);
    const int64_t whole_segments = m / segment_rows;
    task.rows.count = whole_segments * height(band) + strip(band, whole_segments).count;
    return task;
  }
};

}  // namespace tilepod::ops::internal
