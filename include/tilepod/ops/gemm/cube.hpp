// A cube core's main loop: two sides in L1, L0A and L0B, and one accumulator.
#pragma once

#include "tilepod/ops/gemm/feed.hpp"
#include "tilepod/ops/gemm/schedule.hpp"
#include "tilepod/ops/parts/packed.hpp"
#include "tilepod/ops/parts/reducer.hpp"

namespace tilepod::ops {

/// The type of C unless another is asked for.
template <typename In>
using ProductOf = std::conditional_t<std::is_same_v<In, int8_t>, int32_t, In>;

namespace internal {

struct Multiplication {
  GemmSchedule schedule;
  Operand a;
  Operand b;
};

template <typename In>
class CubeLoop {
  using Sum = SumOf<In>;
  using Accumulator = pto::TileAccCompact<Sum, kMostTileExtent, kMostTileExtent, pto::DYNAMIC, pto::DYNAMIC>;
  /// Moves copy bits, so both 16-bit types share their code.
  using Bits = std::conditional_t<sizeof(In) == 2, half, In>;
  /// The unit flag lets the store overlap the last product. CATLASS does without it for int8.
  static constexpr bool kUsesUnitFlag = sizeof(In) > 1;

 public:
  AICORE explicit CubeLoop(const Multiplication& work)
      : schedule_(work.schedule),
        a_(work.a, schedule_.config.l1.m, schedule_.config.l1.k, 0),
        b_(work.b, schedule_.config.l1.k, schedule_.config.l1.n, a_.l1_end()),
        aligns_k_(std::is_same_v<In, float> && work.a.layout == MatrixLayout::ColumnMajor) {}

  /// The task whose first panel `multiply(number)` also loads, or `number` if there is none.
  AICORE int64_t last_task_loaded_by(int64_t number) const {
    const int64_t next = number + get_block_num();
    return schedule_.config.policy == GemmPolicy::Preload && next < schedule_.tasks() ? next : number;
  }

  /// Leaves the task's block in `c`, which holds an m x n matrix for each slice. The store may still be in flight.
  template <typename Out>
  AICORE void multiply(int64_t number, __gm__ Out* c) {
    const GemmTask task = schedule_.task(number);
    Accumulator sum(task.rows.count, task.cols.count);
    pto::TASSIGN(sum, 0);
    if (loaded_side_ < 0) loaded_side_ = load_panel(task, 0);
    for (int64_t step = 0; step < task.panels.count; ++step) {
      const int side = loaded_side_;
      if (step + 1 < task.panels.count) {
        loaded_side_ = load_panel(task, step + 1);
      } else {
        const int64_t next = last_task_loaded_by(number);
        loaded_side_ = next != number ? load_panel(schedule_.task(next), 0) : -1;
      }
      add_panel(sum, task, step, side);
    }
    const GemmProblem& problem = schedule_.problem;
    store(rows_at(c + (task.slice * problem.m + task.rows.first) * problem.n + task.cols.first, task.rows.count,
                  task.cols.count, problem.n),
          sum);
  }

  AICORE void finish() {
    panels_.finish();
    slices_.finish();
  }

 private:
  AICORE int load_panel(const GemmTask& task, int64_t step) {
    const Range depth = schedule_.panel(task, step, get_block_idx());
    const int side = panels_.claim();
    a_.load(side, task.rows, depth);
    b_.load(side, depth, task.cols);
    panels_.publish(side);
    return side;
  }

  AICORE void add_panel(Accumulator& sum, const GemmTask& task, int64_t step, int panel_side) {
    const TileShape& l0 = schedule_.config.l0;
    const int64_t depth = schedule_.panel(task, step, get_block_idx()).count;
    panels_.take(panel_side);
    for (int64_t first = 0; first < depth; first += l0.k) {
      const Range terms{first, smaller(l0.k, depth - first)};
      const int side = slices_.claim();
      const uint32_t left_offset = side * l0.m * l0.k * sizeof(In);
      const uint32_t right_offset = side * l0.k * l0.n * sizeof(In);
      a_.extract(left_offset, panel_side, {0, task.rows.count}, terms);
      b_.extract(right_offset, panel_side, terms, {0, task.cols.count});
      slices_.hand_over(side);

      LeftTile<In> left(task.rows.count, terms.count);
      RightTile<In> right(terms.count, task.cols.count);
      pto::TASSIGN(left, left_offset);
      pto::TASSIGN(right, right_offset);
      left.SetKAligned(aligns_k_);
      const bool is_first = step == 0 && first == 0;
      if constexpr (!kUsesUnitFlag) {
        add_product<pto::AccPhase::Unspecified>(sum, left, right, is_first);
      } else if (step + 1 == task.panels.count && terms.end() == depth) {
        add_product<pto::AccPhase::Final>(sum, left, right, is_first);
      } else {
        add_product<pto::AccPhase::Partial>(sum, left, right, is_first);
      }
      slices_.release(side);
    }
    panels_.release(panel_side);
  }

  template <pto::AccPhase kPhase>
  AICORE static void add_product(Accumulator& sum, LeftTile<In>& left, RightTile<In>& right, bool is_first) {
    if (is_first) {
      pto::TMATMUL<kPhase>(sum, left, right);
    } else {
      pto::TMATMUL_ACC<kPhase>(sum, sum, left, right);
    }
    // The cube unit orders two products on one accumulator by itself only if they are this large.
    if (ceil_div(sum.GetValidRow(), 16) * ceil_div(sum.GetValidCol(), 16) < 10) pipe_barrier(PIPE_M);
  }

  template <typename Out>
  AICORE static void store(Rows<Out> block, Accumulator& sum) {
    if constexpr (kUsesUnitFlag) {
      pto::TSTORE<pto::STPhase::Final>(block, sum);
    } else {
      set_flag(PIPE_M, PIPE_FIX, EVENT_ID0);
      wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0);
      pto::TSTORE(block, sum);
      set_flag(PIPE_FIX, PIPE_M, EVENT_ID0);
      wait_flag(PIPE_FIX, PIPE_M, EVENT_ID0);
    }
  }

  GemmSchedule schedule_;
  Feed<Bits, true> a_;
  Feed<Bits, false> b_;
  bool aligns_k_;
  PingPong<PIPE_MTE2, PIPE_MTE1> panels_;
  PingPong<PIPE_MTE1, PIPE_M> slices_;
  int loaded_side_ = -1;
};

template <typename In, typename Out>
AICORE void multiply_all(const Multiplication& work, __gm__ Out* c) {
  CubeLoop<In> loop(work);
  for (int64_t task = get_block_idx(); task < work.schedule.tasks(); task += get_block_num()) loop.multiply(task, c);
  loop.finish();
}

}  // namespace internal
}  // namespace tilepod::ops
