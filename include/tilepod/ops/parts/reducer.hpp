// Combines several arrays into several others on a vector core, in a fixed order.
#pragma once

#include <type_traits>

#include "tilepod/ops/parts/copy.hpp"
#include "tilepod/ops/parts/peers.hpp"
#include "tilepod/ops/parts/ping_pong.hpp"

namespace tilepod::ops {

using pto::comm::ReduceOp;

/// The type in which elements are combined.
template <typename T>
using SumOf = std::conditional_t<std::is_integral_v<T>, int32_t, float>;

template <typename T>
struct Places {
  __gm__ T* at[kMaxRanks];
  int count = 0;

  AICORE Places() {}
  AICORE explicit Places(__gm__ T* only) { add(only); }
  /// `local` on every rank, from rank `first` round.
  AICORE Places(const Peers& peers, __gm__ T* local, int first = 0) {
    for (int step = 0; step < peers.ranks; ++step) add(on_peer(peers, local, (first + step) % peers.ranks));
  }
  AICORE void add(__gm__ T* place) { at[count++] = place; }
};

namespace internal {

/// Some rows at the same offset in each of several arrays.
struct Patch {
  int64_t offset;
  int64_t rows;
  int64_t cols;
  int64_t pitch;

  template <typename T>
  AICORE Rows<T> in(__gm__ T* array) const {
    return rows_at(array + offset, rows, cols, pitch);
  }
};

template <typename TileData>
AICORE OPS_INLINE void combine(ReduceOp op, TileData& result, TileData& first, TileData& second) {
  if (op == ReduceOp::Sum) {
    pto::TADD(result, first, second);
  } else if (op == ReduceOp::Max) {
    pto::TMAX(result, first, second);
  } else {
    pto::TMIN(result, first, second);
  }
  pipe_barrier(PIPE_V);
}

/// It rounds to the nearest.
template <typename To, typename From>
AICORE OPS_INLINE void convert(To& result, From& source) {
  constexpr bool kWidens = sizeof(typename To::DType) > sizeof(typename From::DType);
  pto::TCVT(result, source, kWidens ? pto::RoundMode::CAST_NONE : pto::RoundMode::CAST_RINT);
  pipe_barrier(PIPE_V);
}

}  // namespace internal

/// 16-bit elements are combined in float and rounded once. A target may be one of the sources. The first source
/// holds `First`, so that a sum may go on from where another has stopped.
template <typename In, typename Out = In, typename First = In>
class Reducer {
 public:
  AICORE explicit Reducer(ReduceOp op) : op_(op) {}

  AICORE void reduce_rows(const Places<Out>& targets, const Places<In>& sources, int64_t rows, int64_t cols,
                          int64_t pitch) {
    for (int64_t row = 0; row < rows; row += kRows) {
      for (int64_t col = 0; col < cols; col += kCols) {
        reduce_tile(targets, sources,
                    {row * pitch + col, smaller(kRows, rows - row), smaller(kCols, cols - col), pitch});
      }
    }
  }

  AICORE void reduce(const Places<Out>& targets, const Places<In>& sources, int64_t count) {
    const int64_t tail = count % kCols;
    reduce_rows(targets, sources, count / kCols, kCols, kCols);
    if (tail > 0) reduce_tile(targets, sources, {count - tail, 1, tail, kCols});
  }

  /// Call it last. The last store may still be in flight.
  AICORE void finish() {
    inputs_.finish();
    results_.finish();
  }

 private:
  using Sum = SumOf<In>;
  static constexpr int kRows = 16;
  static constexpr int kCols = 256;
  template <typename T>
  using Chunk = VecTile<T, kRows, kCols>;
  enum Entry { kInputs, kFirsts, kOutputs, kSum, kWidened };
  using Plan = UbPlanAt<kFirstTileOffset, Several<Chunk<In>, 2>, Several<Chunk<First>, 2>, Several<Chunk<Out>, 2>,
                        Chunk<Sum>, Chunk<Sum>>;

  using Patch = internal::Patch;

  template <typename T, Entry kEntry>
  AICORE static Chunk<T> chunk(const Patch& patch, int side = 0) {
    Chunk<T> tile(patch.rows, patch.cols);
    Plan::template place<kEntry>(tile, side);
    return tile;
  }

  template <Entry kEntry, typename T>
  AICORE static Chunk<T> load(__gm__ T* source, const Patch& patch, int side) {
    Chunk<T> tile = chunk<T, kEntry>(patch, side);
    Rows<T> tensor = patch.in(source);
    pto::TLOAD(tile, tensor);
    return tile;
  }

  /// The tile itself if it has the type already.
  template <typename To, Entry kEntry, typename From>
  AICORE static Chunk<To> as(Chunk<From>& tile, const Patch& patch, int side = 0) {
    if constexpr (std::is_same_v<To, From>) {
      return tile;
    } else {
      Chunk<To> converted = chunk<To, kEntry>(patch, side);
      internal::convert(converted, tile);
      return converted;
    }
  }

  AICORE void reduce_tile(const Places<Out>& targets, const Places<In>& sources, const Patch& patch) {
    const int result_side = results_.claim();
    Chunk<First> first = load<kFirsts>(reinterpret_cast<__gm__ First*>(sources.at[0]), patch, result_side);
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID2);
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID2);
    constexpr bool kIsStored = std::is_same_v<Sum, Out>;  // then the sum needs the results' two sides
    Chunk<Sum> sum = as<Sum, (kIsStored ? kOutputs : kSum)>(first, patch, kIsStored ? result_side : 0);
    for (int source = 1; source < sources.count; ++source) {
      const int side = inputs_.claim();
      Chunk<In> term = load<kInputs>(sources.at[source], patch, side);
      inputs_.hand_over(side);
      Chunk<Sum> widened = as<Sum, kWidened>(term, patch);
      internal::combine(op_, sum, sum, widened);
      inputs_.release(side);
    }
    Chunk<Out> result = as<Out, kOutputs>(sum, patch, result_side);
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    for (int target = 0; target < targets.count; ++target) {
      Rows<Out> tensor = patch.in(targets.at[target]);
      pto::TSTORE(tensor, result);
    }
    results_.release(result_side);
  }

  ReduceOp op_;
  PingPong<PIPE_MTE2, PIPE_V> inputs_;
  PingPong<PIPE_MTE2, PIPE_MTE3> results_{2};  // TPUT and TGET take ids 0 and 1
};

}  // namespace tilepod::ops
