// How a fused operator cuts its work. Plain C++, shared with the tuner.
#pragma once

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

struct FusedPlan {
  GemmSchedule schedule;
  Strips strips;
  int32_t vector_blocks;
  int32_t chunk;
  // Whether an operand is first copied to lines of 512 bytes.
  bool pads_a;
  bool pads_b;
  int32_t heralds;
  int32_t summers;
  int32_t fetchers;  // only in an AllReduce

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
