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

/// Where the blocks of a plain product lie. Other kinds of blocks have the same four functions.
struct PlainBlocks {
  const GemmSchedule& schedule;

  AICORE int64_t count() const { return schedule.tasks(); }
  AICORE GemmTask task(int64_t number) const { return schedule.task(number); }

  template <typename Left, typename Right>
  AICORE void load(const Left& a, const Right& b, int side, const GemmTask& task, Range depth) const {
    a.load(side, task.rows, depth);
    b.load(side, depth, task.cols);
  }

  /// `c` holds an m x n matrix for each slice.
  template <typename Out, typename Sums>
  AICORE void store(__gm__ Out* c, Sums& sums, const GemmTask& task) const {
    const GemmProblem& problem = schedule.problem;
    sums.store(rows_at(c + (task.slice * problem.m + task.rows.first) * problem.n + task.cols.first, task.rows.count,
                       task.cols.count, problem.n));
  }
};

/// A block's sums in L0C.
template <typename In>
struct BlockSums {
  using Tile = pto::TileAccCompact<SumOf<In>, kMostTileExtent, kMostTileExtent, pto::DYNAMIC, pto::DYNAMIC>;
  /// The unit flag lets the store overlap the last product. CATLASS does without it for int8.
  static constexpr bool kUsesUnitFlag = sizeof(In) > 1;

  template <typename Out>
  AICORE void store(Rows<Out> block) {
    store_from(block, tile);
  }

  /// Some of its rows, from a multiple of 16 on.
  template <typename Out>
  AICORE void store(Rows<Out> strip, int64_t first_row, int64_t rows) {
    with_pitch<0, kFinePitches>(round_up(tile.GetValidRow(), 16), [&](auto pitch) {
      pto::TileAcc<SumOf<In>, pitch.value, kMostTileExtent, pto::DYNAMIC, pto::DYNAMIC> part(rows, tile.GetValidCol());
      pto::TASSIGN(part, first_row * 16 * sizeof(SumOf<In>));
      store_from(strip, part);
    });
  }

  template <typename Out, typename From>
  AICORE static void store_from(Rows<Out>& block, From& from) {
    if constexpr (kUsesUnitFlag) {
      pto::TSTORE<pto::STPhase::Final>(block, from);
    } else {
      pto::TSTORE(block, from);
    }
  }

  Tile tile;
};

/// Core c of C multiplies the blocks c, c + C and so on, in that order.
template <typename In, typename Blocks = PlainBlocks>
class CubeLoop {
  using Accumulator = typename BlockSums<In>::Tile;
  /// Moves copy bits, so both 16-bit types share their code.
  using Bits = std::conditional_t<sizeof(In) == 2, half, In>;
  static constexpr bool kUsesUnitFlag = BlockSums<In>::kUsesUnitFlag;

 public:
  AICORE CubeLoop(const Multiplication& work, Blocks blocks)
      : schedule_(work.schedule),
        blocks_(blocks),
        a_(work.a, schedule_.config.l1.m, schedule_.config.l1.k, 0),
        b_(work.b, schedule_.config.l1.k, schedule_.config.l1.n, a_.l1_end()),
        aligns_k_(std::is_same_v<In, float> && work.a.layout == MatrixLayout::ColumnMajor) {}

  /// Leaves the block in `c`. The store may still be in flight.
  template <typename Out>
  AICORE void multiply(int64_t number, __gm__ Out* c) {
    const GemmTask task = blocks_.task(number);
    BlockSums<In> sums{{static_cast<unsigned>(task.rows.count), static_cast<unsigned>(task.cols.count)}};
    pto::TASSIGN(sums.tile, 0);
    if (loaded_side_ < 0) loaded_side_ = load_panel(task, 0);
    for (int64_t step = 0; step < task.panels.count; ++step) {
      const int side = loaded_side_;
      if (step + 1 < task.panels.count) {
        loaded_side_ = load_panel(task, step + 1);
      } else {
        const int64_t next = number + get_block_num();
        const bool preloads = schedule_.config.policy == GemmPolicy::Preload && next < blocks_.count();
        loaded_side_ = preloads ? load_panel(blocks_.task(next), 0) : -1;
      }
      add_panel(sums.tile, task, step, side);
    }
    if constexpr (!kUsesUnitFlag) {
      set_flag(PIPE_M, PIPE_FIX, EVENT_ID0);
      wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0);
    }
    blocks_.store(c, sums, task);
    if constexpr (!kUsesUnitFlag) {
      set_flag(PIPE_FIX, PIPE_M, EVENT_ID0);
      wait_flag(PIPE_FIX, PIPE_M, EVENT_ID0);
    }
  }

  AICORE void finish() {
    panels_.finish();
    slices_.finish();
  }

 private:
  AICORE int load_panel(const GemmTask& task, int64_t step) {
    const Range depth = schedule_.panel(task, step, get_block_idx());
    const int side = panels_.claim();
    blocks_.load(a_, b_, side, task, depth);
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

  GemmSchedule schedule_;
  Blocks blocks_;
  Feed<Bits, true> a_;
  Feed<Bits, false> b_;
  bool aligns_k_;
  PingPong<PIPE_MTE2, PIPE_MTE1> panels_;
  PingPong<PIPE_MTE1, PIPE_M> slices_;
  int loaded_side_ = -1;
};

template <typename In, typename Blocks, typename Out>
AICORE void multiply_all(const Multiplication& work, const Blocks& blocks, __gm__ Out* c) {
  CubeLoop<In, Blocks> loop(work, blocks);
  for (int64_t task = get_block_idx(); task < blocks.count(); task += get_block_num()) loop.multiply(task, c);
  loop.finish();
}

template <typename In, typename Out>
AICORE void multiply_all(const Multiplication& work, __gm__ Out* c) {
  multiply_all<In>(work, PlainBlocks{work.schedule}, c);
}

}  // namespace internal
}  // namespace tilepod::ops
