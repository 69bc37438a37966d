// Which core multiplies what, and in which order. Plain C++, with every size given at run time.
#pragma once

#include "tilepod/ops/gemm/config.hpp"

namespace tilepod::ops {

/// One block of the output, over one slice of K.
struct GemmTask {
  Range rows;
  Range cols;
  int64_t slice;
  Range panels;  // of the L1 tile's k each
};

/// Core c of C runs the tasks c, c + C, c + 2C and so on.
struct GemmSchedule {
  GemmProblem problem;
  GemmConfig config;  // resolved

  OPS_HOST_AND_DEVICE int64_t blocks_down() const { return ceil_div(problem.m, config.l1.m); }
  OPS_HOST_AND_DEVICE int64_t blocks_across() const { return ceil_div(problem.n, config.l1.n); }
  OPS_HOST_AND_DEVICE int64_t blocks() const { return blocks_down() * blocks_across(); }
  OPS_HOST_AND_DEVICE int64_t tasks() const { return blocks() * config.split_k; }
  OPS_HOST_AND_DEVICE int64_t busy_cores() const { return smaller(config.cores, tasks()); }

  /// Bands that are `offset` blocks thick are walked back and forth, as by CATLASS's GemmIdentityBlockSwizzle.
  OPS_HOST_AND_DEVICE GemmTask task(int64_t number) const {
    const bool bands_are_rows = config.swizzle.direction == 0;
    const int64_t lanes = bands_are_rows ? blocks_down() : blocks_across();
    const int64_t length = blocks() / lanes;
    const int64_t band = number % blocks() / (config.swizzle.offset * length);
    const int64_t in_band = number % blocks() % (config.swizzle.offset * length);
    const int64_t thickness = smaller(config.swizzle.offset, lanes - band * config.swizzle.offset);
    const int64_t lane = band * config.swizzle.offset + in_band % thickness;
    const int64_t along = band % 2 == 0 ? in_band / thickness : length - 1 - in_band / thickness;
    const int64_t slice = number / blocks();
    return {piece(bands_are_rows ? lane : along, config.l1.m, problem.m),
            piece(bands_are_rows ? along : lane, config.l1.n, problem.n), slice,
            split_evenly(ceil_div(problem.k, config.l1.k), config.split_k, slice)};
  }

  /// The part of K that a task takes in its `step`. With shuffleK the cores start at different panels, so that they
  /// do not all read one address at once.
  OPS_HOST_AND_DEVICE Range panel(const GemmTask& task, int64_t step, int64_t core) const {
    const int64_t shift = config.policy == GemmPolicy::Preload && config.shuffles_k ? core : 0;
    return piece(task.panels.first + (step + shift) % task.panels.count, config.l1.k, problem.k);
  }

  OPS_HOST_AND_DEVICE static Range piece(int64_t number, int64_t size, int64_t whole) {
    return {number * size, smaller(size, whole - number * size)};
  }
};

}  // namespace tilepod::ops
