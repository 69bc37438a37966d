// Turns rows into int8 on a vector core, each with a scale of its own.
#pragma once

#include "tilepod/ops/parts/reducer.hpp"

namespace tilepod::ops::internal {

/// With L the largest magnitude of a row, its scale is L / 127, and an element is round(x * (127 / L)), all in float.
template <typename T>
class Quantiser {
 public:
  AICORE void quantise(__gm__ int8_t* dst, __gm__ float* scale, __gm__ T* src, int64_t count) {
    constexpr float kLeastMagnitude = 0x1p-120F;  // below it the factor would overflow, and the row becomes zeros
    float largest = 0;
    for (int64_t first = 0; first < count; first += kSlab) {
      const float found = largest_in(src + first, smaller(kSlab, count - first));
      if (found > largest || found != found) largest = found;
    }
    const float factor = largest >= kLeastMagnitude ? 127 / largest : 0;
    for (int64_t first = 0; first < count; first += kSlab) {
      if (count > kSlab) widen(src + first, smaller(kSlab, count - first));
      narrow(dst + first, smaller(kSlab, count - first), factor);
    }
    store_scale(scale, largest / 127);
  }

  AICORE void finish() {
    inputs_.finish();
    outputs_.finish();
  }

 private:
  static constexpr int kSlab = 8192;
  template <typename Element>
  using Slab = VecTile<Element, 1, kSlab>;
  static constexpr int kRepeat = 64;
  using Repeat = VecTile<float, 1, kRepeat>;
  using Word = VecTile<float, 1, 8>;
  enum Entry { kInputs, kFloats, kMagnitudes, kScratch, kOutputs, kLargest };
  using Plan = UbPlanAt<kFirstTileOffset, Several<Slab<T>, 2>, Slab<float>, Slab<float>, Slab<int16_t>,
                        Several<Slab<int8_t>, 2>, Word>;

  template <Entry kEntry, typename TileData>
  AICORE static TileData placed(int64_t count, int side = 0) {
    TileData tile(1, count);
    Plan::template place<kEntry>(tile, side);
    return tile;
  }

  AICORE Slab<float> widen(__gm__ T* src, int64_t count) {
    const int side = inputs_.claim();
    auto input = placed<kInputs, Slab<T>>(count, side);
    auto floats = placed<kFloats, Slab<float>>(count);
    Rows<T> tensor = row_at(src, count);
    pto::TLOAD(input, tensor);
    inputs_.hand_over(side);
    convert(floats, input);
    inputs_.release(side);
    return floats;
  }

  AICORE float largest_in(__gm__ T* src, int64_t count) {
    Slab<float> floats = widen(src, count);
    auto magnitudes = placed<kMagnitudes, Slab<float>>(count);
    auto scratch = placed<kScratch, Repeat>(kRepeat);
    auto largest = placed<kLargest, Word>(1);
    pto::TABS(magnitudes, floats);
    pipe_barrier(PIPE_V);
    // TROWMAX would take an instruction for each repeat.
    while (count > kRepeat) {
      const int64_t kept = round_up(ceil_div(count, 2), kRepeat);
      auto lower = placed<kMagnitudes, Slab<float>>(count - kept);
      Slab<float> upper(1, count - kept);
      pto::TASSIGN(upper, Plan::template offset<kMagnitudes>() + kept * sizeof(float));
      combine(ReduceOp::Max, lower, lower, upper);
      count = kept;
    }
    auto folded = placed<kMagnitudes, Repeat>(count);
    pto::TROWMAX(largest, folded, scratch);
    set_flag(PIPE_V, PIPE_S, EVENT_ID0);
    wait_flag(PIPE_V, PIPE_S, EVENT_ID0);
    return largest.GetValue(0);
  }

  /// The 910 reaches int8 only from half, which holds these whole numbers exactly.
  AICORE void narrow(__gm__ int8_t* dst, int64_t count, float factor) {
    auto floats = placed<kFloats, Slab<float>>(count);
    auto scaled = placed<kMagnitudes, Slab<float>>(count);
    auto whole = placed<kScratch, Slab<int16_t>>(count);
    auto halves = placed<kMagnitudes, Slab<half>>(count);
    pto::TMULS(scaled, floats, factor);
    pipe_barrier(PIPE_V);
    convert(whole, scaled);
    convert(halves, whole);
    const int side = outputs_.claim();
    auto bytes = placed<kOutputs, Slab<int8_t>>(count, side);
    convert(bytes, halves);
    outputs_.hand_over(side);
    Rows<int8_t> tensor = row_at(dst, count);
    pto::TSTORE(tensor, bytes);
    outputs_.release(side);
  }

  AICORE void store_scale(__gm__ float* scale, float value) {
    const int side = outputs_.claim();
    auto word = placed<kOutputs, Word>(1, side);
    pto::TEXPANDS(word, value);
    outputs_.hand_over(side);
    Rows<float> tensor = row_at(scale, 1);
    pto::TSTORE(tensor, word);
    outputs_.release(side);
  }

  PingPong<PIPE_MTE2, PIPE_V> inputs_;
  PingPong<PIPE_V, PIPE_MTE3> outputs_;
};

}  // namespace tilepod::ops::internal
