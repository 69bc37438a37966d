// One kernel for each family. All but the basic one pair each cube core with two vector cores.
#pragma once

#include "kernel_operator.h"
#include "tilepod/ops/gemm/cube.hpp"
#include "tilepod/ops/gemm/epilogue.hpp"

namespace tilepod::ops::internal {

/// An operand that is rewritten with a longer pitch before it is multiplied. No lines means none.
struct Padding {
  uint64_t original;
  int64_t lines;
  int64_t length;
};

struct GemmLaunch {
  Multiplication multiplication;
  uint64_t c;
  uint64_t sums;  // a workspace of m x n for each slice
  Padding a_padding;
  Padding b_padding;
  EpilogueSteps epilogue;
  uint64_t flag_base;
};

AICORE inline Range vector_cores_share(int64_t count, int64_t unit = 1) {
  return split_evenly(count, 2 * get_block_num(), 2 * get_block_idx() + get_subblockid(), unit);
}

template <typename In>
AICORE void pad(const Padding& padding, const Operand& padded) {
  const Range lines = vector_cores_share(padding.lines);
  copy_rows(reinterpret_cast<__gm__ In*>(padded.data) + lines.first * padded.pitch, padded.pitch,
            reinterpret_cast<__gm__ In*>(padding.original) + lines.first * padding.length, padding.length, lines.count,
            padding.length);
}

template <typename In, typename Out>
__global__ __cube__ AICORE void basic_gemm(Packed<GemmLaunch> packed) {
  const GemmLaunch& work = packed.get();
  multiply_all<In>(work.multiplication, reinterpret_cast<__gm__ Out*>(work.c));
}

template <typename In, typename Out>
__global__ __mix__(1, 2) AICORE void padding_gemm(Packed<GemmLaunch> packed) {
  const GemmLaunch& work = packed.get();
  set_ffts_base_addr(work.flag_base);
  if ASCEND_IS_AIV {
    pad<In>(work.a_padding, work.multiplication.a);
    pad<In>(work.b_padding, work.multiplication.b);
  }
  pto::SYNCALL<pto::SyncCoreType::Mix>();
  if ASCEND_IS_AIC {
    multiply_all<In>(work.multiplication, reinterpret_cast<__gm__ Out*>(work.c));
  }
}

/// The slices are added in their order, so the result repeats bit for bit.
template <typename In, typename Out>
__global__ __mix__(1, 2) AICORE void split_k_gemm(Packed<GemmLaunch> packed) {
  const GemmLaunch& work = packed.get();
  using Sum = SumOf<In>;
  set_ffts_base_addr(work.flag_base);
  const GemmSchedule& schedule = work.multiplication.schedule;
  auto* sums = reinterpret_cast<__gm__ Sum*>(work.sums);
  if ASCEND_IS_AIC {
    multiply_all<In>(work.multiplication, sums);
  }
  pto::SYNCALL<pto::SyncCoreType::Mix>();
  if ASCEND_IS_AIV {
    const int64_t elements = schedule.problem.m * schedule.problem.n;
    const Range own = vector_cores_share(elements, 256);
    Places<Sum> slices;
    for (int slice = 0; slice < schedule.config.split_k; ++slice) slices.add(sums + slice * elements + own.first);
    Reducer<Sum, Out> reducer(ReduceOp::Sum);
    reducer.reduce(Places<Out>(reinterpret_cast<__gm__ Out*>(work.c) + own.first), slices, own.count);
    reducer.finish();
  }
}

/// The vector cores finish a block while their cube core multiplies the next.
template <typename In, typename Out>
__global__ __mix__(1, 2) AICORE void epilogue_gemm(Packed<GemmLaunch> packed) {
  const GemmLaunch& work = packed.get();
  using Sum = SumOf<In>;
  constexpr uint8_t kWithinBlock = 2;
  constexpr uint16_t kStored = 0;
  constexpr uint16_t kCaughtUp = 1;
  constexpr int64_t kMostFlagsPending = 15;
  set_ffts_base_addr(work.flag_base);
  const GemmSchedule& schedule = work.multiplication.schedule;
  auto* sums = reinterpret_cast<__gm__ Sum*>(work.sums);
  const int64_t turns = ceil_div(schedule.tasks() - get_block_idx(), get_block_num());

  if ASCEND_IS_AIC {
    CubeLoop<In> loop(work.multiplication, {schedule});
    for (int64_t turn = 0; turn < turns; ++turn) {
      loop.multiply(get_block_idx() + turn * get_block_num(), sums);
      if (turn > 0 && turn % kMostFlagsPending == 0) AscendC::CrossCoreWaitFlag(kCaughtUp);
      AscendC::CrossCoreSetFlag<kWithinBlock, PIPE_FIX>(kStored);
    }
    loop.finish();
  }
  if ASCEND_IS_AIV {
    EpilogueLoop<Sum, Out> loop(work.epilogue, sums, reinterpret_cast<__gm__ Out*>(work.c), schedule.problem.n);
    for (int64_t turn = 0; turn < turns; ++turn) {
      const GemmTask task = schedule.task(get_block_idx() + turn * get_block_num());
      if (turn > 0 && turn % kMostFlagsPending == 0) AscendC::CrossCoreSetFlag<kWithinBlock, PIPE_MTE3>(kCaughtUp);
      AscendC::CrossCoreWaitFlag(kStored);
      loop.apply(split_evenly(task.rows, 2, get_subblockid()), task.cols);
    }
    loop.finish();
  }
}

}  // namespace tilepod::ops::internal
