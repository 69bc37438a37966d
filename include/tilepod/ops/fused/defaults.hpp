// The choices of a fused operator that the model finds fastest, by rules of thumb. Plain C++, shared with the tuner.
#pragma once

#include <algorithm>
#include <cmath>

#include "tilepod/ops/fused/plan.hpp"

namespace tilepod::ops::internal {

/// Rough times of the two halves, in nanoseconds on the 910B.
class FusedEstimate {
 public:
  FusedEstimate(Fusion fusion, const GemmSchedule& schedule, int64_t element_bytes, int ranks)
      : fusion_(fusion),
        schedule_(schedule),
        problem_(schedule.problem),
        element_bytes_(element_bytes),
        ranks_(ranks) {}

  double links() const {
    constexpr double kByteOnALink = 1.0 / 27;
    const int64_t row_bytes = fusion_ == Fusion::AllGather ? problem_.k * element_bytes_
                                                           : problem_.n * (element_bytes_ == 1 ? 4 : element_bytes_);
    const int64_t passes = ranks_ == 1 ? 0 : fusion_ == Fusion::AllReduce ? 2 : 1;
    return kByteOnALink * static_cast<double>(passes * ceil_div(problem_.m, smaller(ranks_, 8)) * row_bytes);
  }

  /// A core's time follows the lines that it loads.
  double gemm(bool pads_a, bool pads_b) const {
    constexpr double kByteOfALine = 3.4 / 512;
    const TileShape& l1 = schedule_.config.l1;
    const int64_t line_of_a = problem_.layout_a == MatrixLayout::RowMajor ? problem_.k : problem_.m;
    const int64_t line_of_b = problem_.layout_b == MatrixLayout::RowMajor ? problem_.n : problem_.k;
    const double lines = l1.m * (pads_a ? 1 : slowdown(line_of_a)) +
                         l1.n * (pads_b || problem_.layout_b == MatrixLayout::Nz ? 1 : slowdown(line_of_b));
    const int64_t waves = ceil_div(schedule_.tasks(), schedule_.config.cores);
    return kByteOfALine * lines * static_cast<double>(waves * problem_.k * element_bytes_);
  }

  double total(bool pads_a, bool pads_b) const {
    // A reduction pads most lines behind its first wave.
    const double launch = fusion_ == Fusion::AllGather ? 6000 : 1000;
    constexpr double kByteCopied = 1.0 / 1700;
    const int64_t copied = ((pads_a ? problem_.m : 0) + (pads_b ? problem_.n : 0)) * problem_.k * element_bytes_;
    // Halves of like length hide each other least.
    const double overlapped = std::pow(std::pow(gemm(pads_a, pads_b), 4) + std::pow(links(), 4), 0.25);
    return overlapped + (copied > 0 ? launch + kByteCopied * static_cast<double>(copied) : 0);
  }

 private:
  /// Lines that start off 512 bytes are cut into aligned pieces.
  double slowdown(int64_t line) const {
    const int halvings = 9 - __builtin_ctzll(line * element_bytes_ | 512);
    return halvings == 0 ? 1 : 0.65 + 0.9 * std::min(halvings, 4);
  }

  Fusion fusion_;
  const GemmSchedule& schedule_;
  const GemmProblem& problem_;
  int64_t element_bytes_;
  int ranks_;
};

/// Where both operands run along K, a tile may have any width, and the one that fills the last wave best wins. K has no
/// say, since it may differ between the ranks of a reduction.
inline TileShape default_fused_tile(const GemmProblem& problem, int element_bytes, int cores) {
  const auto lines_and_blocks = [&](const TileShape& l1) {
    const int64_t blocks = ceil_div(problem.m, l1.m) * ceil_div(problem.n, l1.n);
    return std::pair(ceil_div(blocks, cores) * (l1.m + l1.n), blocks);
  };
  TileShape best = default_l1(problem, element_bytes);
  if (problem.layout_a != MatrixLayout::RowMajor || problem.layout_b != MatrixLayout::ColumnMajor || element_bytes > 2)
    return best;
  const int32_t depth = best.k;
  for (const TileShape& l1 : {TileShape{256, 128, depth}, {128, 224, depth}, {128, 192, depth}, {128, 128, depth}}) {
    if (lines_and_blocks(l1) < lines_and_blocks(best)) best = l1;
  }
  return best;
}

/// A copy pays if it saves more of the GEMM than the links would hide anyway.
inline void choose_padding(const FusedEstimate& estimate, bool may_pad_a, FusedPlan& plan) {
  for (const bool pads_a : {false, may_pad_a}) {
    for (const bool pads_b : {false, true}) {
      if (estimate.total(pads_a, pads_b) >= estimate.total(plan.pads_a, plan.pads_b)) continue;
      plan.pads_a = pads_a;
      plan.pads_b = pads_b;
    }
  }
}

inline GemmConfig with_default_order(Fusion fusion, const GemmProblem& problem, GemmConfig gemm, int element_bytes,
                                     int cores) {
  constexpr int32_t kRowsGatheredTogether = 512;
  constexpr int64_t kMostRowsInL2 = 4096;
  if (gemm.l1.m == 0 && gemm.l1.n == 0 && gemm.l1.k == 0 && gemm.l0.k == 0)
    gemm.l1 = default_fused_tile(problem, element_bytes, gemm.cores > 0 ? gemm.cores : cores);
  // Column by column, the ranks' rows come most evenly, but A has to stay in L2.
  const int32_t columns = problem.m <= kMostRowsInL2 ? 1 : 3;
  if (gemm.swizzle.offset == 0 && gemm.swizzle.direction == 0 && fusion != Fusion::AllReduce) {
    gemm.swizzle = fusion == Fusion::AllGather ? Swizzle{std::max(kRowsGatheredTogether / std::max(gemm.l1.m, 1), 1), 0}
                                               : Swizzle{columns, 1};
  }
  return gemm;
}

/// Throws ops::Error for what the chip cannot run.
inline FusedPlan plan_fusion(Fusion fusion, const GemmProblem& problem, const FusedConfig& config, int element_bytes,
                             int ranks, const CubeChip& chip) {
  check_problem(problem);
  if (config.chunk < 0) refuse("the chunk is ", config.chunk, ", but must be at least 1");
  const GemmConfig gemm = with_default_order(fusion, problem, config.gemm, element_bytes, chip.cores);
  FusedPlan plan{{problem, resolve(problem, gemm, element_bytes, chip)},
                 {},
                 config.vector_blocks,
                 config.chunk,
                 false,
                 false,
                 512 / element_bytes,
                 1,
                 0,
                 0};
  const FusedEstimate estimate(fusion, plan.schedule, element_bytes, ranks);
  choose_padding(estimate, fusion != Fusion::AllGather, plan);

  if (fusion == Fusion::AllGather) {
    constexpr int32_t kBytesInARowOfAChunk = 1024;
    plan.strips = Strips::among(ranks, plan.schedule);
    if (plan.chunk == 0) {
      plan.chunk =
          static_cast<int32_t>(ceil_div(kBytesInARowOfAChunk, int64_t{plan.schedule.config.l1.k} * element_bytes));
    }
    // While one block of a segment waits for its stores and signals, the other has the link.
    if (plan.vector_blocks == 0) plan.vector_blocks = std::min(2 * plan.strips.segments, 16);
    return plan;
  }
  const double share = estimate.gemm(plan.pads_a, plan.pads_b) / std::max(estimate.links(), 1.0);
  // A signal drains the cube core's pipes, which is worth saving as far as the links have time to spare.
  if (plan.chunk == 0) plan.chunk = share < 1.4 ? 1 : share < 2.5 ? 2 : 4;
  // Fewer cores start sooner, and so do the links.
  constexpr double kShareWithTimeToSpare = 0.5;
  if (gemm.cores == 0 && share < kShareWithTimeToSpare) {
    plan.schedule.config.cores =
        std::max(static_cast<int32_t>(chip.cores * share / kShareWithTimeToSpare), chip.cores / 3);
  }
  // Half of the vector cores, so that a second operator finds room.
  if (plan.vector_blocks == 0) plan.vector_blocks = chip.cores;
  if (fusion == Fusion::AllReduce) {
    const int32_t fetchers = std::max(plan.vector_blocks * 3 / 8, 1);
    plan.fetchers = ranks > 1 && fetchers >= ranks - 1 ? fetchers - fetchers % (ranks - 1) : fetchers;
  } else {
    plan.heralds = std::clamp(plan.vector_blocks * 2 / 5, 1, ranks);
  }
  plan.summers = std::max(plan.vector_blocks - static_cast<int32_t>(plan.roles()), 1);
  return plan;
}

}  // namespace tilepod::ops::internal
