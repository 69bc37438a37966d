// Combines arrays that lie behind links, in a fixed order, on a vector core.
#pragma once

#include "tilepod/ops/parts/reducer.hpp"

namespace tilepod::ops {

/// It gives the bits that Reducer does, but loads up to eight sources before it waits for any, and each block starts at
/// another. So a block always has a load on its way, and eight keep seven links busy. It takes nearly all of UB.
template <typename T>
class BatchReducer {
 public:
  static constexpr int kRows = 16;
  static constexpr int kCols = 256;

  AICORE explicit BatchReducer(ReduceOp op = ReduceOp::Sum) : op_(op) {}

  /// With `weights`, one for each floating source, it is their weighted sum. No sources give zeros.
  AICORE void reduce_rows(const Places<T>& targets, const Places<T>& sources, int64_t rows, int64_t cols, int64_t pitch,
                          const float* weights = nullptr) {
    const int64_t at_once = sources.count * kRows * kRowBytes <= kSideBytes ? kRows : kSideBytes / kBatch / kRowBytes;
    for (int64_t row = 0; row < rows; row += at_once) {
      for (int64_t col = 0; col < cols; col += kCols) {
        reduce_tile(targets, sources, weights,
                    {row * pitch + col, smaller(at_once, rows - row), smaller(kCols, cols - col), pitch});
      }
    }
  }

  AICORE void reduce(const Places<T>& targets, const Places<T>& sources, int64_t count,
                     const float* weights = nullptr) {
    const int64_t tail = count % kCols;
    reduce_rows(targets, sources, count / kCols, kCols, kCols, weights);
    if (tail > 0) reduce_tile(targets, sources, weights, {count - tail, 1, tail, kCols});
  }

  /// A tile's stores are issued behind the next tile's loads, or here. They may still be in flight.
  AICORE void flush() {
    if (unstored_side_ < 0) return;
    Chunk<T> result = chunk_at<T>(unstored_, Plan::template offset<kResults>(unstored_side_));
    results_.take(unstored_side_);
    for (int target = 0; target < targets_.count; ++target) {
      Rows<T> tensor = unstored_.in(targets_.at[target]);
      pto::TSTORE(tensor, result);
    }
    results_.release(unstored_side_);
    unstored_side_ = -1;
  }

  /// Call it last.
  AICORE void finish() {
    flush();
    inputs_.finish();
    results_.finish();
  }

 private:
  using Sum = SumOf<T>;
  using Patch = internal::Patch;
  template <typename Element>
  using Chunk = VecTile<Element, kRows, kCols>;
  static constexpr bool kWidens = !std::is_same_v<Sum, T>;
  static constexpr int kBatch = 8;
  static constexpr int kRowBytes = kCols * sizeof(T);
  static constexpr int kSideBytes = 64 << 10;
  /// The two operands of an add then lie in different groups of UB's banks.
  using Skew = VecTile<uint8_t, 1, 256>;
  using Widened = VecTile<Sum, kWidens ? kRows : 1, kCols>;
  enum Entry { kInputs, kWidened, kSkew, kResults, kSum };
  using Plan = UbPlanAt<kFirstTileOffset, Several<VecTile<uint8_t, 1, kSideBytes>, 2>, Widened, Skew,
                        Several<Chunk<T>, 2>, Widened>;

  template <typename Element>
  AICORE static Chunk<Element> chunk_at(const Patch& patch, uint32_t offset) {
    Chunk<Element> tile(patch.rows, patch.cols);
    pto::TASSIGN(tile, offset);
    return tile;
  }

  AICORE static Chunk<T> input(const Patch& patch, int side, int slot) {
    return chunk_at<T>(patch, Plan::template offset<kInputs>(side) + slot * patch.rows * kRowBytes);
  }

  AICORE static void load(const Places<T>& sources, Range batch, const Patch& patch, int side) {
    for (int64_t step = 0; step < batch.count; ++step) {
      const auto slot = static_cast<int>((get_block_idx() + step) % batch.count);
      Chunk<T> tile = input(patch, side, slot);
      Rows<T> tensor = patch.in(sources.at[batch.first + slot]);
      pto::TLOAD(tile, tensor);
    }
  }

  AICORE static void add_weighted(Chunk<Sum>& sum, Chunk<Sum>& term, float weight, bool is_first) {
    if constexpr (std::is_same_v<Sum, float>) {
      is_first ? void(pto::TMULS(sum, term, weight)) : void(pto::TAXPY(sum, term, weight));
      pipe_barrier(PIPE_V);
    }
  }

  /// The term of `source`, which lies in `slot`, as a Sum. The first is widened into the sum itself.
  AICORE static Chunk<Sum> term_of(int source, const Patch& patch, int side, int slot) {
    Chunk<T> term = input(patch, side, slot);
    if constexpr (kWidens) {
      constexpr auto kOfFirst = Plan::template offset<kSum>();
      constexpr auto kOfOthers = Plan::template offset<kWidened>();
      Chunk<Sum> widened = chunk_at<Sum>(patch, source == 0 ? kOfFirst : kOfOthers);
      internal::convert(widened, term);
      return widened;
    } else {
      return term;
    }
  }

  AICORE void reduce_tile(const Places<T>& targets, const Places<T>& sources, const float* weights,
                          const Patch& patch) {
    const int result_side = results_.claim();
    Chunk<T> result = chunk_at<T>(patch, Plan::template offset<kResults>(result_side));
    Chunk<Sum> sum =
        chunk_at<Sum>(patch, kWidens ? Plan::template offset<kSum>() : Plan::template offset<kResults>(result_side));
    for (int first = 0; first < sources.count; first += kBatch) {
      const Range batch{first, smaller(kBatch, sources.count - first)};
      const int side = inputs_.claim();
      load(sources, batch, patch, side);
      inputs_.hand_over(side);
      for (int source = first; source < batch.end(); ++source) {
        Chunk<Sum> term = term_of(source, patch, side, source - first);
        if (weights != nullptr) {
          add_weighted(sum, term, weights[source], source == 0);
        } else if (source > 0) {
          Chunk<Sum> so_far = source == 1 && !kWidens ? term_of(0, patch, side, 0) : sum;
          internal::combine(op_, sum, so_far, term);
        } else if (sources.count == 1 && !kWidens) {
          pto::TMOV(sum, term);
        }
      }
      inputs_.release(side);
    }
    if (sources.count == 0) {
      pto::TEXPANDS(sum, Sum{0});
      pipe_barrier(PIPE_V);
    }
    if constexpr (kWidens) internal::convert(result, sum);
    results_.publish(result_side);
    flush();
    unstored_side_ = result_side;
    unstored_ = patch;
    targets_.count = 0;
    for (int target = 0; target < targets.count; ++target) targets_.add(targets.at[target]);
  }

  ReduceOp op_;
  PingPong<PIPE_MTE2, PIPE_V> inputs_;
  PingPong<PIPE_V, PIPE_MTE3> results_;
  int unstored_side_ = -1;
  Patch unstored_{};
  Places<T> targets_;
};

}  // namespace tilepod::ops
