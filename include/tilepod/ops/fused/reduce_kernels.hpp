// GEMM+AllReduce and GEMM+ReduceScatter. Heralds tell all ranks how many blocks of C this rank has multiplied. Once
// all have a block, summers fetch this rank's rows of it from each and add them in float. In an AllReduce another
// herald tells of those sums, and fetchers get the other ranks', since links read faster than they write.
#pragma once

#include "tilepod/ops/agreement.hpp"
#include "tilepod/ops/fused/padding.hpp"
#include "tilepod/ops/fused/progress.hpp"
#include "tilepod/ops/parts/batch_reducer.hpp"

namespace tilepod::ops::internal {

struct ProductReduction {
  Links links;
  Call call;
  FusedPlan plan;
  PaddedProduct operands;
  int64_t early_lines_of_a;
  int64_t early_lines_of_b;
  uint64_t product;         // in the window
  uint64_t share;           // of a ReduceScatter; 0 for an AllReduce, which overwrites the products
  uint64_t local_signals;   // of the cube cores, of the summers, and of all vector blocks as they pad
  uint64_t window_signals;  // two sets
  bool is_overlapped;

  AICORE Progress multiplied() const { return progress(0, 0, plan.schedule.busy_cores(), plan.schedule.tasks()); }
  AICORE Progress summed() const {
    return progress(1, plan.schedule.busy_cores(), plan.summers, plan.schedule.tasks());
  }
  /// When the halves overlap, the vector blocks pad first, in two rounds.
  AICORE bool pads() const { return is_overlapped && plan.pads(); }
  AICORE Progress padded() const {
    return progress(0, plan.schedule.busy_cores() + plan.summers, plan.vector_blocks, 2 * plan.vector_blocks);
  }
  AICORE Progress progress(int set, int64_t first_core, int64_t cores, int64_t tasks) const {
    return {links.peers, reinterpret_cast<__gm__ int32_t*>(local_signals) + first_core * Progress::kLocalPitch,
            reinterpret_cast<__gm__ int32_t*>(window_signals) + set * links.peers.ranks * kSignalWords,
            static_cast<int>(cores), tasks};
  }
};

struct DealtBlocks : PlainBlocks {
  const ProductReduction& work;
  int64_t panels_loaded = 0;

  AICORE GemmTask task(int64_t number) const {
    return work.plan.dealt_task(number, work.share != 0 ? work.links.peers.ranks : 1);
  }

  template <typename Left, typename Right>
  AICORE void load(const Left& a, const Right& b, int side, const GemmTask& task, Range depth) {
    if (work.pads() && panels_loaded <= task.panels.count && panels_loaded++ % task.panels.count == 0)
      work.padded().await_rounds(panels_loaded == 1 ? 1 : 2);
    load_padded(work.plan, a, b, side, task, depth);
  }
};

template <typename In, typename Out>
__global__ __cube__ AICORE void multiply_for_reduction(Packed<ProductReduction> packed) {
  const ProductReduction& work = packed.get();
  const FusedPlan& plan = work.plan;
  const Progress multiplied = work.multiplied();
  CubeLoop<In, DealtBlocks> loop(work.operands.multiplication, {{plan.schedule}, work});
  for (int64_t task = get_block_idx(); task < plan.schedule.tasks(); task += get_block_num()) {
    loop.multiply(task, reinterpret_cast<__gm__ Out*>(work.product));
    if (work.is_overlapped && (multiplied.is_last(task) || plan.ends_chunk(task / get_block_num())))
      multiplied.report(task);
  }
  loop.finish();
}

template <typename T>
class ProductReducer {
 public:
  AICORE explicit ProductReducer(const ProductReduction& work)
      : work_(work), plan_(work.plan), peers_(work.links.peers), pitch_(plan_.schedule.problem.n) {}

  /// Each role waits only for earlier ones, so a block may have several.
  AICORE void play(int64_t role) const {
    const int64_t summer = role - plan_.heralds;
    if (summer < 0) {
      const Range ranks = split_evenly(peers_.ranks, plan_.heralds, role);
      const auto ends_chunk = [this](int64_t wave) { return plan_.ends_chunk(wave); };
      work_.is_overlapped ? work_.multiplied().announce(ranks, ends_chunk)
                          : work_.multiplied().announce_all_at_once(ranks);
    } else if (summer < plan_.summers) {
      work_.share != 0 ? sum_pieces(summer) : sum_blocks(summer);
    } else if (summer == plan_.summers) {
      work_.summed().announce({0, peers_.ranks}, [](int64_t /*round*/) { return true; });
    } else {
      fetch_sums(summer - plan_.summers - 1);
    }
  }

 private:
  AICORE __gm__ T* corner(Range rows, Range cols) const {
    return reinterpret_cast<__gm__ T*>(work_.product) + rows.first * pitch_ + cols.first;
  }

  /// The summers take the pieces of this rank's rows in turn.
  AICORE void sum_pieces(int64_t piece) const {
    const Range own = split_evenly(plan_.schedule.problem.m, peers_.ranks, peers_.rank);
    Progress multiplied = work_.multiplied();
    BatchReducer<T> reducer;
    for (int64_t number = 0; number < plan_.schedule.tasks(); ++number) {
      const GemmTask task = plan_.dealt_task(number, peers_.ranks);
      const Range ours = intersect(task.rows, own);
      for (; piece * kRowsInAPiece < ours.count; piece += plan_.summers) {
        const Range rows = intersect({ours.first + piece * kRowsInAPiece, kRowsInAPiece}, ours);
        __gm__ T* sum = reinterpret_cast<__gm__ T*>(work_.share) + (rows.first - own.first) * pitch_ + task.cols.first;
        multiplied.await(number);
        reducer.reduce_rows(Places<T>(sum), {peers_, corner(rows, task.cols)}, rows.count, task.cols.count, pitch_);
      }
      piece -= ceil_div(ours.count, kRowsInAPiece);
    }
    reducer.finish();
  }

  /// They take the blocks in turn.
  AICORE void sum_blocks(int64_t summer) const {
    Progress multiplied = work_.multiplied();
    BatchReducer<T> reducer;
    for (int64_t number = summer; number < plan_.schedule.tasks(); number += plan_.summers) {
      const GemmTask task = plan_.schedule.task(number);
      const Range own = plan_.rows_reduced_by(peers_.rank, peers_.ranks, number, task.rows);
      __gm__ T* sums = corner(own, task.cols);
      multiplied.await(number);
      reducer.reduce_rows(Places<T>(sums), {peers_, sums}, own.count, task.cols.count, pitch_);
      reducer.flush();
      work_.summed().report(number);
    }
    reducer.finish();
  }

  /// A fetcher stays on one link if their count is a multiple of the peers.
  AICORE void fetch_sums(int64_t fetcher) const {
    const int others = peers_.ranks - 1;
    Progress summed = work_.summed();
    Mover<T> mover;
    for (int64_t part = fetcher; part < plan_.schedule.tasks() * others; part += plan_.fetchers) {
      const auto peer = static_cast<int>((peers_.rank + 1 + part % others) % peers_.ranks);
      const GemmTask task = plan_.schedule.task(part / others);
      const Range rows = plan_.rows_reduced_by(peer, peers_.ranks, part / others, task.rows);
      __gm__ T* here = corner(rows, task.cols);
      summed.await(part / others);
      mover.copy_rows(here, pitch_, on_peer(peers_, here, peer), pitch_, rows.count, task.cols.count);
    }
    mover.finish();
  }

  const ProductReduction& work_;
  const FusedPlan& plan_;
  const Peers& peers_;
  int64_t pitch_;
};

template <typename In>
AICORE void pad_for_cubes(const ProductReduction& work) {
  work.operands.copy<In>({0, work.early_lines_of_a}, {0, work.early_lines_of_b});
  work.padded().report(get_block_idx());
  work.operands.copy<In>({work.early_lines_of_a, kMaxMatrixExtent}, {work.early_lines_of_b, kMaxMatrixExtent});
  work.padded().report(get_block_idx() + get_block_num());
}

template <typename In, typename T>
__global__ __vector__ AICORE void reduce_products(Packed<ProductReduction> packed) {
  const ProductReduction& work = packed.get();
  RankBarrier barrier = barrier_of(work.links);
  if (work.pads()) pad_for_cubes<In>(work);
  // Peers signal only after the ranks have met.
  if (get_block_idx() == 0)
    clear_signals(reinterpret_cast<__gm__ int32_t*>(work.window_signals), 2 * work.links.peers.ranks);
  Agreement(work.links, work.call).meet(barrier, false);
  for (int64_t role = get_block_idx(); role < work.plan.roles(); role += get_block_num()) {
    if (role != get_block_idx()) pipe_barrier(PIPE_ALL);
    ProductReducer<T>(work).play(role);
  }
  barrier.leave();
  if (get_block_idx() != 0) return;
  if (work.is_overlapped) work.multiplied().forget_reports();
  if (work.pads()) work.padded().forget_reports();
  if (work.share == 0) work.summed().forget_reports();
}

}  // namespace tilepod::ops::internal
