// GEMM+AllReduce and GEMM+ReduceScatter. Cube cores queue each finished block; vector cores tell the ranks that own it,
// and an owner that has heard from all ranks fetches the block from each, adds in float and stores the sum.
#pragma once

#include "tilepod/ops/agreement.hpp"
#include "tilepod/ops/gemm/cube.hpp"
#include "tilepod/ops/parts/ready_queue.hpp"

namespace tilepod::ops::internal {

struct ProductReduction {
  Links links;
  Call call;
  Multiplication multiplication;
  uint64_t product;   // in the window
  uint64_t share;     // of a ReduceScatter; 0 for an AllReduce, which overwrites the products
  uint64_t arrivals;  // in the window: for each block, the ranks that have multiplied it; then `early_ranks`
  uint64_t queues;    // one for each cube core
  uint32_t queue_capacity;
  bool is_overlapped;

  /// Those that have multiplied all blocks before they begin to reduce, and so announce none.
  AICORE __gm__ int32_t* early_ranks() const {
    return reinterpret_cast<__gm__ int32_t*>(arrivals) + multiplication.schedule.tasks() * kSignalWords;
  }
  AICORE ReadyQueue queue(int64_t producer) const {
    return {reinterpret_cast<__gm__ int32_t*>(queues) + producer * ReadyQueue::words_for(queue_capacity),
            queue_capacity};
  }
};

template <typename In, typename Out>
__global__ __cube__ AICORE void multiply_for_reduction(Packed<ProductReduction> packed) {
  const ProductReduction& work = packed.get();
  CubeLoop<In> loop(work.multiplication);
  QueueProducer ready(work.queue(get_block_idx()));
  for (int64_t task = get_block_idx(); task < work.multiplication.schedule.tasks(); task += get_block_num()) {
    loop.multiply(task, reinterpret_cast<__gm__ Out*>(work.product));
    if (work.is_overlapped) ready.push(static_cast<int32_t>(task));
  }
  loop.finish();
}

template <typename T>
class ProductReducer {
 public:
  AICORE ProductReducer(const ProductReduction& work, int32_t announcers)
      : work_(work), peers_(work.links.peers), schedule_(work.multiplication.schedule), announcers_(announcers) {
    for (int64_t core = get_block_idx(); work.is_overlapped && core < schedule_.busy_cores(); core += get_block_num()) {
      queues_[queue_count_++] = QueueConsumer(work.queue(core));
      unannounced_ += ceil_div(schedule_.tasks() - core, schedule_.busy_cores());
    }
  }

  /// It never blocks while a finished block could be announced, since other ranks wait for that.
  AICORE void run() {
    int64_t task = next_own_task(0, get_block_idx());
    while (unannounced_ > 0 || task < schedule_.tasks()) {
      announce_ready_tasks();
      if (task == schedule_.tasks()) continue;
      if (unannounced_ == 0) {
        await_signal(arrivals(task), WaitCmp::GE, announcers_);
      } else if (!test_signal(arrivals(task), WaitCmp::GE, announcers_)) {
        continue;
      }
      add_to_signal(arrivals(task), -announcers_);
      reduce(task);
      task = next_own_task(task + 1, get_block_num() - 1);
    }
    reducer_.finish();
  }

 private:
  AICORE __gm__ int32_t* arrivals(int64_t task) const {
    return reinterpret_cast<__gm__ int32_t*>(work_.arrivals) + task * kSignalWords;
  }

  AICORE Range scattered_rows(int rank) const { return split_evenly(schedule_.problem.m, peers_.ranks, rank); }

  /// The rows of a block that `rank` reduces. An AllReduce cuts it into strips. Thick ones need fewer signals, and thin
  /// ones let all links and vector blocks share the last blocks, which no multiplication hides.
  AICORE Range owned_rows(int64_t task, int rank) const {
    constexpr int64_t kLastBlocks = 72;
    const Range rows = schedule_.task(task).rows;
    if (work_.share != 0) return intersect(rows, scattered_rows(rank));
    const int64_t strip_rows = schedule_.tasks() - task <= kLastBlocks ? 16 : 32;
    const int64_t strips_before = task * ceil_div(schedule_.config.l1.m, strip_rows);
    return split_evenly(rows, peers_.ranks, (rank + strips_before) % peers_.ranks, strip_rows);
  }

  /// The rank's vector blocks take its blocks of the output in turn, so each skips those of the others.
  AICORE int64_t next_own_task(int64_t task, int64_t skipped) const {
    while (task < schedule_.tasks() && (owned_rows(task, peers_.rank).count == 0 || skipped-- > 0)) ++task;
    return task;
  }

  AICORE void announce(int64_t task) {
    // No signal leaves this core ahead of results that it has stored.
    if (has_stored_) dsb(DSB_DDR);
    has_stored_ = false;
    for (int step = 1; step <= peers_.ranks; ++step) {
      const int rank = (peers_.rank + step) % peers_.ranks;
      if (owned_rows(task, rank).count > 0) add_to_signal(on_peer(peers_, arrivals(task), rank), 1);
    }
  }

  AICORE void announce_ready_tasks() {
    for (int queue = 0; queue < queue_count_; ++queue) {
      for (int32_t task = 0; unannounced_ > 0 && queues_[queue].try_pop(task); --unannounced_) announce(task);
    }
  }

  AICORE void reduce(int64_t task) {
    const int64_t pitch = schedule_.problem.n;
    const Range rows = owned_rows(task, peers_.rank);
    const Range cols = schedule_.task(task).cols;
    __gm__ T* block = reinterpret_cast<__gm__ T*>(work_.product) + rows.first * pitch + cols.first;
    const int64_t in_share = (rows.first - scattered_rows(peers_.rank).first) * pitch + cols.first;
    const Places<T> targets = work_.share != 0 ? Places<T>(reinterpret_cast<__gm__ T*>(work_.share) + in_share)
                                               : Places<T>(peers_, block, peers_.rank);
    reducer_.reduce_rows(targets, {peers_, block}, rows.count, cols.count, pitch);
    has_stored_ = true;
  }

  const ProductReduction& work_;
  const Peers& peers_;
  const GemmSchedule& schedule_;
  int32_t announcers_;
  QueueConsumer queues_[kMaxBlocks / 2];
  int queue_count_ = 0;
  int64_t unannounced_ = 0;
  bool has_stored_ = false;
  Reducer<T> reducer_{ReduceOp::Sum};
};

template <typename T>
__global__ __vector__ AICORE void reduce_products(Packed<ProductReduction> packed) {
  const ProductReduction& work = packed.get();
  const Peers& peers = work.links.peers;
  for (int64_t peer = get_block_idx(); !work.is_overlapped && peer < peers.ranks; peer += get_block_num()) {
    add_to_signal(on_peer(peers, work.early_ranks(), static_cast<int>(peer)), 1);
  }
  RankBarrier barrier = barrier_of(work.links);
  Agreement(work.links, work.call).meet(barrier);
  const int32_t early_ranks = ld_dev(work.early_ranks(), 0);
  ProductReducer<T>(work, peers.ranks - early_ranks).run();
  barrier.wait();
  if (get_block_idx() != 0) return;
  add_to_signal(work.early_ranks(), -early_ranks);
}

}  // namespace tilepod::ops::internal
