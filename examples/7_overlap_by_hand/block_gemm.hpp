// One cube core's pipeline for blocks of a half GEMM, double-buffered in L1 and in L0.
#pragma once

#include <pto/pto-inst.hpp>

#include "gemm_shape.hpp"

class BlockGemm {
 public:
  __aicore__ BlockGemm(GemmShape shape, __gm__ half* a, __gm__ half* b) : shape_(shape), a_(a), b_(b) {
    // All buffers start free.
    for (int side = 0; side < 2; ++side) {
      set_flag(PIPE_MTE1, PIPE_MTE2, event_t(side));
      set_flag(PIPE_M, PIPE_MTE1, event_t(side));
    }
    set_flag(PIPE_FIX, PIPE_M, EVENT_ID0);
  }

  /// Leaves the block in `c`. The store may still be in flight.
  template <typename Result>
  __aicore__ void multiply(OutputBlock block, __gm__ Result* c) {
    Sum sum(block.rows, block.cols);
    pto::TASSIGN(sum, 0);
    wait_flag(PIPE_FIX, PIPE_M, EVENT_ID0);
    for (int64_t depth = 0; depth < shape_.k; depth += kPanelDepth) add_panel(sum, block, depth);
    set_flag(PIPE_M, PIPE_FIX, EVENT_ID0);
    wait_flag(PIPE_M, PIPE_FIX, EVENT_ID0);
    Rows<Result> result(c + block.row * shape_.n + block.col, {block.rows, block.cols}, {shape_.n});
    pto::TSTORE(result, sum);
    set_flag(PIPE_FIX, PIPE_M, EVENT_ID0);
  }

  /// Takes back the flags that stand for free buffers.
  __aicore__ void finish() {
    for (int side = 0; side < 2; ++side) {
      wait_flag(PIPE_MTE1, PIPE_MTE2, event_t(side));
      wait_flag(PIPE_M, PIPE_MTE1, event_t(side));
    }
    wait_flag(PIPE_FIX, PIPE_M, EVENT_ID0);
  }

 private:
  static constexpr int kAny = pto::DYNAMIC;
  using Extents = pto::Shape<1, 1, 1, kAny, kAny>;
  template <typename T>
  using Rows = pto::GlobalTensor<T, Extents, pto::Stride<1, 1, 1, kAny, 1>>;
  using Columns = pto::GlobalTensor<half, Extents, pto::Stride<1, 1, 1, 1, kAny>, pto::Layout::DN>;
  using PanelA = pto::Tile<pto::TileType::Mat, half, kBlockRows, kPanelDepth, pto::BLayout::ColMajor, kAny, kPanelDepth,
                           pto::SLayout::RowMajor>;
  using PanelB = pto::Tile<pto::TileType::Mat, half, kPanelDepth, kBlockCols, pto::BLayout::RowMajor, kPanelDepth, kAny,
                           pto::SLayout::ColMajor>;
  // The cube takes its pitches from the valid extents, so the tiles of an edge block must be compact.
  using Left = pto::TileLeftCompact<half, kBlockRows, kStepDepth, kAny, kStepDepth>;
  using Right = pto::TileRightCompact<half, kStepDepth, kBlockCols, kStepDepth, kAny>;
  using Sum = pto::TileAccCompact<float, kBlockRows, kBlockCols, kAny, kAny>;

  template <typename TileData>
  static constexpr uint32_t kBytes = TileData::Numel * sizeof(half);

  __aicore__ void add_panel(Sum& sum, OutputBlock block, int64_t depth) {
    const int side = panels_++ % 2;
    PanelA panel_a(block.rows);
    PanelB panel_b(block.cols);
    pto::TASSIGN(panel_a, side * kBytes<PanelA>);
    pto::TASSIGN(panel_b, 2 * kBytes<PanelA> + side * kBytes<PanelB>);
    Rows<half> a(a_ + block.row * shape_.k + depth, {block.rows, kPanelDepth}, {shape_.k});
    Columns b(b_ + block.col * shape_.k + depth, {kPanelDepth, block.cols}, {shape_.k});

    wait_flag(PIPE_MTE1, PIPE_MTE2, event_t(side));
    pto::TLOAD(panel_a, a);
    pto::TLOAD(panel_b, b);
    set_flag(PIPE_MTE2, PIPE_MTE1, event_t(side));
    wait_flag(PIPE_MTE2, PIPE_MTE1, event_t(side));
    for (int step = 0; step < kPanelDepth / kStepDepth; ++step) {
      add_step(sum, panel_a, panel_b, step, depth == 0 && step == 0);
    }
    set_flag(PIPE_MTE1, PIPE_MTE2, event_t(side));
  }

  __aicore__ static void add_step(Sum& sum, PanelA& panel_a, PanelB& panel_b, int step, bool is_first) {
    const int side = step % 2;
    Left left(sum.GetValidRow());
    Right right(sum.GetValidCol());
    pto::TASSIGN(left, side * kBytes<Left>);
    pto::TASSIGN(right, side * kBytes<Right>);

    wait_flag(PIPE_M, PIPE_MTE1, event_t(side));
    pto::TEXTRACT(left, panel_a, 0, step * kStepDepth);
    pto::TEXTRACT(right, panel_b, step * kStepDepth, 0);
    set_flag(PIPE_MTE1, PIPE_M, event_t(side));
    wait_flag(PIPE_MTE1, PIPE_M, event_t(side));
    if (is_first) {
      pto::TMATMUL(sum, left, right);
    } else {
      pto::TMATMUL_ACC(sum, sum, left, right);
    }
    // The cube unit orders two products on one accumulator by itself only if they are this large.
    if ((sum.GetValidRow() / 16) * (sum.GetValidCol() / 16) < 10) pipe_barrier(PIPE_M);
    set_flag(PIPE_M, PIPE_MTE1, event_t(side));
  }

  GemmShape shape_;
  __gm__ half* a_;
  __gm__ half* b_;
  int panels_ = 0;
};
