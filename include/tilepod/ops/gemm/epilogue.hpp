// D = relu(A B + X + bias) on a vector core, with each step optional and one rounding at the end.
#pragma once

#include "tilepod/ops/parts/reducer.hpp"

namespace tilepod::ops::internal {

/// An address of 0 leaves its step out.
struct EpilogueSteps {
  uint64_t addend;
  uint64_t bias;
  bool relu;
};

template <typename Sum, typename Out>
class EpilogueLoop {
 public:
  AICORE EpilogueLoop(EpilogueSteps steps, __gm__ Sum* product, __gm__ Out* d, int64_t pitch)
      : steps_(steps), product_(product), d_(d), pitch_(pitch) {}

  AICORE void apply(Range rows, Range cols) {
    for (int64_t row = rows.first; row < rows.end(); row += kRows) {
      for (int64_t col = cols.first; col < cols.end(); col += kCols) {
        apply_to_tile({row, smaller(kRows, rows.end() - row)}, {col, smaller(kCols, cols.end() - col)});
      }
    }
  }

  AICORE void finish() {
    inputs_.finish();
    outputs_.finish();
  }

 private:
  static constexpr int kRows = 16;
  static constexpr int kCols = 256;
  template <typename T>
  using Chunk = VecTile<T, kRows, kCols>;
  using BiasRow = VecTile<Sum, 1, kCols>;
  enum Entry { kProducts, kAddends, kBiases, kWidened, kOutputs };
  using Plan =
      UbPlan<Several<Chunk<Sum>, 2>, Several<Chunk<Out>, 2>, Several<BiasRow, 2>, Chunk<Sum>, Several<Chunk<Out>, 2>>;

  template <Entry kEntry, typename TileData>
  AICORE static TileData placed(TileData tile, int side) {
    Plan::template place<kEntry>(tile, side);
    return tile;
  }

  template <typename T>
  AICORE Rows<T> patch(__gm__ T* matrix, Range rows, Range cols) const {
    return rows_at(matrix + rows.first * pitch_ + cols.first, rows.count, cols.count, pitch_);
  }

  AICORE void add(Chunk<Sum>& sum, Chunk<Out>& addend) const {
    if constexpr (std::is_same_v<Sum, Out>) {
      pto::TADD(sum, sum, addend);
    } else {
      auto widened = placed<kWidened>(sum, 0);
      pto::TCVT(widened, addend, pto::RoundMode::CAST_NONE);
      pipe_barrier(PIPE_V);
      pto::TADD(sum, sum, widened);
    }
    pipe_barrier(PIPE_V);
  }

  AICORE void apply_to_tile(Range rows, Range cols) {
    const int side = inputs_.claim();
    auto sum = placed<kProducts>(Chunk<Sum>(rows.count, cols.count), side);
    auto addend = placed<kAddends>(Chunk<Out>(rows.count, cols.count), side);
    auto bias = placed<kBiases>(BiasRow(1, cols.count), side);
    Rows<Sum> products = patch(product_, rows, cols);
    Rows<Out> addends = patch(reinterpret_cast<__gm__ Out*>(steps_.addend), rows, cols);
    Rows<Sum> biases = patch(reinterpret_cast<__gm__ Sum*>(steps_.bias), {0, 1}, cols);
    pto::TLOAD(sum, products);
    if (steps_.addend != 0) pto::TLOAD(addend, addends);
    if (steps_.bias != 0) pto::TLOAD(bias, biases);
    inputs_.hand_over(side);

    if (steps_.addend != 0) add(sum, addend);
    if (steps_.bias != 0) {
      pto::TCOLEXPANDADD(sum, sum, bias);
      pipe_barrier(PIPE_V);
    }
    if (steps_.relu) {
      pto::TRELU(sum, sum);
      pipe_barrier(PIPE_V);
    }
    const int output_side = outputs_.claim();
    auto result = placed<kOutputs>(addend, output_side);
    if constexpr (std::is_same_v<Sum, Out>) {
      pto::TMOV(result, sum);
    } else {
      pto::TCVT(result, sum, pto::RoundMode::CAST_RINT);
    }
    inputs_.release(side);
    outputs_.hand_over(output_side);
    Rows<Out> results = patch(d_, rows, cols);
    pto::TSTORE(results, result);
    outputs_.release(output_side);
  }

  EpilogueSteps steps_;
  __gm__ Sum* product_;
  __gm__ Out* d_;
  int64_t pitch_;
  PingPong<PIPE_MTE2, PIPE_V> inputs_;
  PingPong<PIPE_V, PIPE_MTE3> outputs_;
};

}  // namespace tilepod::ops::internal
