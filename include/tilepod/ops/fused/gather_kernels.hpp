// AllGather+GEMM. Vector cores fetch A chunk by chunk, and a cube core loads a panel once its chunk is there.
#pragma once

#include "tilepod/ops/agreement.hpp"
#include "tilepod/ops/fused/padding.hpp"

namespace tilepod::ops::internal {

struct OperandGather {
  Links links;
  Call call;
  FusedPlan plan;
  Multiplication multiplication;  // its A is the gathered matrix, in strips
  uint64_t shard;                 // in the window
  uint64_t c;
  uint64_t progress;  // for each vector block, the first chunk that it has yet to fetch a part of
  bool is_overlapped;

  AICORE __gm__ int32_t* progress_of(int64_t block) const {
    return reinterpret_cast<__gm__ int32_t*>(progress) + block * kSignalWords;
  }
};

/// It runs before the cube cores are taken. A peer may need its own for other work first, and if two operators held
/// them on two ranks, neither would ever go on.
template <typename T>
__global__ __vector__ AICORE void await_shards(Packed<OperandGather> packed) {
  const OperandGather& work = packed.get();
  RankBarrier barrier = barrier_of(work.links);
  Agreement(work.links, work.call).meet(barrier, false);
  clear_signals(work.progress_of(0), work.plan.vector_blocks);
}

/// A strip may lie in the shards of several ranks.
template <typename T>
AICORE void fetch_strip(const OperandGather& work, Mover<T>& mover, int64_t band, int64_t segment, Range cols) {
  const Peers& peers = work.links.peers;
  const GemmProblem& problem = work.plan.schedule.problem;
  __gm__ T* here =
      reinterpret_cast<__gm__ T*>(work.multiplication.a.data) + work.plan.strips.place(band, segment) * problem.k;
  for (Range left = work.plan.strips.strip(band, segment); left.count > 0;) {
    const auto owner = static_cast<int>(part_holding(left.first, problem.m, peers.ranks));
    const Range shard = split_evenly(problem.m, peers.ranks, owner);
    const Range rows = intersect(left, shard);
    __gm__ T* there =
        on_peer(peers, reinterpret_cast<__gm__ T*>(work.shard), owner) + (rows.first - shard.first) * problem.k;
    mover.copy_rows(here + cols.first, problem.k, there + cols.first, problem.k, rows.count, cols.count);
    here += rows.count * problem.k;
    left = {rows.end(), left.count - rows.count};
  }
}

/// The blocks take the chunks' segments in turn.
template <typename T>
__global__ __vector__ AICORE void gather_operand(Packed<OperandGather> packed) {
  const OperandGather& work = packed.get();
  const FusedPlan& plan = work.plan;
  const int segments = plan.strips.segments;
  RankBarrier barrier = barrier_of(work.links);
  Mover<T> mover;
  for (int64_t part = get_block_idx();; part += get_block_num()) {
    const int64_t chunk = part / segments;
    if (work.is_overlapped) {
      mover.flush();
      finish_transfers();
      set_signal(work.progress_of(get_block_idx()), static_cast<int32_t>(chunk));
    }
    if (chunk >= plan.chunks()) break;
    const Range bands = plan.bands_of_chunk(chunk);
    for (int64_t band = bands.first; band < bands.end(); ++band)
      fetch_strip(work, mover, band, part % segments, plan.cols_of_chunk(chunk));
  }
  mover.finish();
  barrier.leave();
}

/// It waits for a panel's chunk before it loads it, and stores each strip of a block to that strip's rows of C.
class ArrivingBlocks {
 public:
  AICORE explicit ArrivingBlocks(const OperandGather& work)
      : work_(work), plan_(work.plan), chunks_seen_(work.is_overlapped ? 0 : plan_.chunks()) {}

  AICORE int64_t count() const { return plan_.schedule.tasks(); }
  AICORE GemmTask task(int64_t number) const { return plan_.strips.fitted(plan_.schedule.task(number)); }

  template <typename Left, typename Right>
  AICORE void load(const Left& a, const Right& b, int side, const GemmTask& task, Range depth) {
    if (const int64_t needed = plan_.chunk_of(task, depth) + 1; needed > chunks_seen_) {
      await_signal(work_.progress_of(0), WaitCmp::GE, static_cast<int32_t>(needed), plan_.vector_blocks);
      chunks_seen_ = needed;
    }
    load_padded(plan_, a, b, side, task, depth);
  }

  template <typename Out, typename Sums>
  AICORE void store(__gm__ Out* c, Sums& sums, const GemmTask& task) const {
    const int64_t pitch = plan_.schedule.problem.n;
    for (int64_t segment = 0, done = 0; done < task.rows.count; ++segment) {
      const Range rows = plan_.strips.strip(plan_.strips.band_of(task), segment);
      const Rows<Out> strip = rows_at(c + rows.first * pitch + task.cols.first, rows.count, task.cols.count, pitch);
      rows.count == task.rows.count ? sums.store(strip) : sums.store(strip, done, rows.count);
      done += rows.count;
    }
  }

 private:
  const OperandGather& work_;
  const FusedPlan& plan_;
  int64_t chunks_seen_;
};

template <typename In, typename Out>
__global__ __cube__ AICORE void multiply_gathered(Packed<OperandGather> packed) {
  const OperandGather& work = packed.get();
  multiply_all<In>(work.multiplication, ArrivingBlocks(work), reinterpret_cast<__gm__ Out*>(work.c));
}

}  // namespace tilepod::ops::internal
