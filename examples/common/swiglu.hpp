// The activation between a layer's two products: silu(gate) * value, where a row of `in` is its gates and then its
// values.
#pragma once

#include <tilepod/ops/parts.hpp>

namespace ops = tilepod::ops;

/// The rows are the sum of the `counts` on the device.
__global__ __vector__ AICORE void swiglu(__gm__ bfloat16_t* out, __gm__ bfloat16_t* in, __gm__ int32_t* counts,
                                         int groups, int64_t width) {
  constexpr int kCols = 4096;
  using Stored = ops::VecTile<bfloat16_t, 1, kCols>;
  using Floats = ops::VecTile<float, 1, kCols>;
  enum Entry { kGates, kValues, kResults, kFloats };
  using Plan =
      ops::UbPlan<ops::Several<Stored, 2>, ops::Several<Stored, 2>, ops::Several<Stored, 2>, ops::Several<Floats, 3>>;
  int64_t rows = 0;
  for (int group = 0; group < groups; ++group) rows += counts[group];
  const int64_t pieces = ops::ceil_div(width, kCols);

  ops::PingPong<PIPE_MTE2, PIPE_V> inputs;
  ops::PingPong<PIPE_V, PIPE_MTE3> results;
  for (int64_t piece = get_block_idx(); piece < rows * pieces; piece += get_block_num()) {
    const int64_t row = piece / pieces;
    const int64_t first = piece % pieces * kCols;
    const int64_t cols = ops::smaller(kCols, width - first);
    Stored gates(1, cols), values(1, cols), result(1, cols);
    Floats gate(1, cols), value(1, cols), divisor(1, cols);
    const int side = inputs.claim();
    Plan::place<kGates>(gates, side);
    Plan::place<kValues>(values, side);
    Plan::place<kResults>(result, results.claim());
    Plan::place<kFloats>(gate, 0);
    Plan::place<kFloats>(value, 1);
    Plan::place<kFloats>(divisor, 2);
    ops::Rows<bfloat16_t> stored_gates = ops::row_at(in + 2 * row * width + first, cols);
    ops::Rows<bfloat16_t> stored_values = ops::row_at(in + (2 * row + 1) * width + first, cols);
    ops::Rows<bfloat16_t> stored_result = ops::row_at(out + row * width + first, cols);
    pto::TLOAD(gates, stored_gates);
    pto::TLOAD(values, stored_values);
    inputs.hand_over(side);

    pto::TCVT(gate, gates, pto::RoundMode::CAST_NONE);
    pipe_barrier(PIPE_V);
    pto::TMULS(divisor, gate, -1.0F);
    pto::TCVT(value, values, pto::RoundMode::CAST_NONE);
    inputs.release(side);
    pipe_barrier(PIPE_V);
    pto::TEXP(divisor, divisor);
    pto::TMUL(value, value, gate);
    pipe_barrier(PIPE_V);
    pto::TADDS(divisor, divisor, 1.0F);
    pipe_barrier(PIPE_V);
    pto::TDIV(value, value, divisor);
    pipe_barrier(PIPE_V);
    pto::TCVT(result, value, pto::RoundMode::CAST_RINT);

    results.hand_over(side);
    pto::TSTORE(stored_result, result);
    results.release(side);
  }
  inputs.finish();
  results.finish();
}
