// AllGather+GEMM. Vector cores fetch A band by band, and a cube core starts on a block once its band is there.
#pragma once

#include "tilepod/ops/agreement.hpp"
#include "tilepod/ops/gemm/cube.hpp"

namespace tilepod::ops::internal {

struct OperandGather {
  Links links;
  Call call;
  Multiplication multiplication;  // its A is the gathered matrix
  uint64_t shard;                 // in the window
  uint64_t c;
  uint64_t bands;  // for each row of blocks, the last launch that gathered it
  int32_t launch;
  bool is_overlapped;

  AICORE __gm__ int32_t* band_signal(int64_t row) const {
    return reinterpret_cast<__gm__ int32_t*>(bands) + row / multiplication.schedule.config.l1.m * kSignalWords;
  }
};

template <typename T>
__global__ __vector__ AICORE void gather_operand(Packed<OperandGather> packed) {
  const OperandGather& work = packed.get();
  const Peers& peers = work.links.peers;
  const GemmSchedule& schedule = work.multiplication.schedule;
  const int64_t pitch = schedule.problem.k;
  RankBarrier barrier = barrier_of(work.links);
  Agreement(work.links, work.call).meet(barrier);
  for (int64_t number = get_block_idx(); number < schedule.blocks_down(); number += get_block_num()) {
    const Range band = GemmSchedule::piece(number, schedule.config.l1.m, schedule.problem.m);
    for (int peer = 0; peer < peers.ranks; ++peer) {
      const Range shard = split_evenly(schedule.problem.m, peers.ranks, peer);
      const Range rows = intersect(band, shard);
      __gm__ T* there = on_peer(peers, reinterpret_cast<__gm__ T*>(work.shard), peer);
      copy_elements<Transfer::Get>(reinterpret_cast<__gm__ T*>(work.multiplication.a.data) + rows.first * pitch,
                                   there + (rows.first - shard.first) * pitch, rows.count * pitch);
    }
    finish_transfers();
    set_signal(work.band_signal(band.first), work.launch);
  }
  barrier.wait();
}

template <typename In, typename Out>
__global__ __cube__ AICORE void multiply_gathered(Packed<OperandGather> packed) {
  const OperandGather& work = packed.get();
  const GemmSchedule& schedule = work.multiplication.schedule;
  CubeLoop<In> loop(work.multiplication);
  int64_t unawaited = get_block_idx();
  for (int64_t task = get_block_idx(); task < schedule.tasks(); task += get_block_num()) {
    for (; work.is_overlapped && unawaited <= loop.last_task_loaded_by(task); unawaited += get_block_num()) {
      await_signal(work.band_signal(schedule.task(unawaited).rows.first), WaitCmp::EQ, work.launch);
    }
    loop.multiply(task, reinterpret_cast<__gm__ Out*>(work.c));
  }
  loop.finish();
}

}  // namespace tilepod::ops::internal
