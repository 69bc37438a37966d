// How a fused operator cuts its work. Plain C++, shared with the tuner.
#pragma once

#include <array>

#include "tilepod/ops/fused/strips.hpp"
#include "tilepod/ops/parts/peers.hpp"

namespace tilepod::ops {

/// What is left at 0 gets its default.
struct FusedConfig {
  GemmConfig gemm{};  // of the basic family
  int vector_blocks = 0;
  /// What one signal stands for: waves of blocks in a reduction, and panels of K in AllGather+GEMM.
  int chunk = 0;
};

namespace internal {

enum class Fusion : uint8_t { AllReduce, ReduceScatter, AllGather };

constexpr int kPaddingBlocks = 24;
/// Of a block of C, for one vector block to reduce.
constexpr int64_t kRowsInAPiece = 16;

struct Panels {
  Range rows_of_a;
  Range cols_of_a;
  Range rows_of_b;
  Range cols_of_b;
};

struct FusedPlan {
  GemmSchedule schedule;
  Strips strips;
  int32_t vector_blocks;
  int32_t chunk;
  // Whether an operand is first copied to lines of 512 bytes.
  bool pads_a;
  bool pads_b;
  int32_t padding_unit;  // the elements in 512 bytes
  int32_t heralds;
  int32_t summers;
  int32_t fetchers;  // only in an AllReduce

  OPS_HOST_AND_DEVICE bool pads() const { return pads_a || pads_b; }
  /// A load of the end of a padded line takes some of the zeros along, since a power of two comes in one request.
  OPS_HOST_AND_DEVICE Panels panels_to_load(const GemmTask& task, Range depth) const {
    Panels panels{task.rows, depth, depth, task.cols};
    if (!pads()) return panels;
    const GemmProblem& problem = schedule.problem;
    const TileShape& l1 = schedule.config.l1;
    const auto widen = [this](Range& part, int64_t tile, int64_t line) {
      const int64_t power = int64_t{1} << (64 - __builtin_clzll(larger(part.count - 1, 1)));
      if (part.end() == line) part.count = smaller(smaller(power, tile), round_up(line, padding_unit) - part.first);
    };
    const bool is_a_by_rows = problem.layout_a == MatrixLayout::RowMajor;
    const bool is_b_by_rows = problem.layout_b == MatrixLayout::RowMajor;
    if (pads_a) is_a_by_rows ? widen(panels.cols_of_a, l1.k, problem.k) : widen(panels.rows_of_a, l1.m, problem.m);
    if (pads_b) is_b_by_rows ? widen(panels.cols_of_b, l1.n, problem.n) : widen(panels.rows_of_b, l1.k, problem.k);
    return panels;
  }

  // A reduction. In each wave every cube core multiplies one block.

  OPS_HOST_AND_DEVICE int64_t waves() const { return ceil_div(schedule.tasks(), schedule.busy_cores()); }
  /// The links start after one wave. Towards the end the chunks shrink, since ever less is left to hide their
  /// transfers.
  OPS_HOST_AND_DEVICE bool ends_chunk(int64_t wave) const {
    const int64_t left = waves() - 1 - wave;
    return wave == 0 || left % smaller(chunk, left < 4 ? 1 : left < 8 ? 2 : left) == 0;
  }
  /// The next block's first tile then loads while the pipes drain for a signal.
  GemmSchedule schedule_between_signals() const {
    GemmSchedule preloading = schedule;
    if (schedule.config.policy != GemmPolicy::Preload) preloading.config.shuffles_k = false;
    preloading.config.policy = GemmPolicy::Preload;
    return preloading;
  }
  /// The bands are dealt out to the ranks' shares of M in turn, so that in a ReduceScatter each wave has rows for all.
  OPS_HOST_AND_DEVICE GemmTask dealt_task(int64_t number, int ranks) const {
    GemmTask task = schedule.task(number);
    const int64_t turn = task.rows.first / schedule.config.l1.m;
    const int64_t band = split_evenly(schedule.blocks_down(), ranks, turn % ranks).first + turn / ranks;
    task.rows = GemmSchedule::piece(band, schedule.config.l1.m, schedule.problem.m);
    return task;
  }
  /// The lines of A and of B up to the last that the first wave reads. The others are padded behind it.
  std::array<int64_t, 2> lines_of_first_wave(int ranks) const {
    const GemmProblem& problem = schedule.problem;
    int64_t rows = 0;
    int64_t cols = 0;
    for (int64_t number = 0; number < schedule.busy_cores(); ++number) {
      rows = larger(rows, dealt_task(number, ranks).rows.end());
      cols = larger(cols, dealt_task(number, ranks).cols.end());
    }
    return {problem.layout_a == MatrixLayout::RowMajor ? rows : problem.k,
            problem.layout_b == MatrixLayout::ColumnMajor ? cols : problem.k};
  }
  /// The fetchers have a herald of their own.
  OPS_HOST_AND_DEVICE int64_t roles() const { return heralds + summers + (fetchers > 0 ? 1 + fetchers : 0); }
  /// In an AllReduce. The longer shares go round from block to block.
  OPS_HOST_AND_DEVICE Range rows_reduced_by(int rank, int ranks, int64_t number, Range rows) const {
    return split_evenly(rows, ranks, (rank + number * (schedule.config.l1.m / kRowsInAPiece)) % ranks, kRowsInAPiece);
  }

  // AllGather+GEMM. A chunk is some panels of the bands that the swizzle takes together.

  OPS_HOST_AND_DEVICE int64_t chunk_cols() const { return int64_t{chunk} * schedule.config.l1.k; }
  OPS_HOST_AND_DEVICE int64_t chunks_across() const { return ceil_div(schedule.problem.k, chunk_cols()); }
  OPS_HOST_AND_DEVICE int64_t chunk_bands() const {
    return schedule.config.swizzle.direction == 0 ? schedule.config.swizzle.offset : schedule.blocks_down();
  }
  OPS_HOST_AND_DEVICE int64_t chunks() const {
    return ceil_div(schedule.blocks_down(), chunk_bands()) * chunks_across();
  }
  OPS_HOST_AND_DEVICE int64_t chunk_of(const GemmTask& task, Range depth) const {
    return strips.band_of(task) / chunk_bands() * chunks_across() + depth.first / chunk_cols();
  }
  OPS_HOST_AND_DEVICE Range bands_of_chunk(int64_t number) const {
    return GemmSchedule::piece(number / chunks_across(), chunk_bands(), schedule.blocks_down());
  }
  OPS_HOST_AND_DEVICE Range cols_of_chunk(int64_t number) const {
    return GemmSchedule::piece(number % chunks_across(), chunk_cols(), schedule.problem.k);
  }
};

}  // namespace internal
}  // namespace tilepod::ops
