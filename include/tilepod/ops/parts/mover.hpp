// Copies that follow each other with no pause, on a vector core. TGET and TPUT drain their pipes after each tile.
#pragma once

#include "tilepod/ops/parts/copy.hpp"
#include "tilepod/ops/parts/ping_pong.hpp"

namespace tilepod::ops {

/// The usual way out of a Mover's tile.
template <typename T>
struct RowsTarget {
  __gm__ T* first;
  int64_t rows;
  int64_t cols;
  int64_t pitch;

  /// `store(tensor, the byte of the tile at which it starts)`
  template <typename Store>
  AICORE void take(const Store& store) const {
    store(rows_at(first, rows, cols, pitch), 0);
  }
};

/// Four tiles are on their way at once, which keeps a link busy. It takes the ids 0 to 3 between MTE2 and MTE3.
template <typename T, int kRows = 16, int kRowBytes = 1024, typename Target = RowsTarget<T>>
class Mover {
  static constexpr int kSides = 4;
  static constexpr int kCols = kRowBytes / sizeof(T);
  using Chunk = VecTile<T, kRows, kCols>;
  using Plan = UbPlanAt<kFirstTileOffset, Several<Chunk, kSides>>;

 public:
  static constexpr uint32_t kEndInUb = Plan::kEnd;

  AICORE void copy_rows(__gm__ T* dst, int64_t dst_pitch, __gm__ T* src, int64_t src_pitch, int64_t rows,
                        int64_t cols) {
    for (int64_t row = 0; row < rows; row += kRows) {
      for (int64_t col = 0; col < cols; col += kCols) {
        const int64_t down = smaller(kRows, rows - row);
        const int64_t across = smaller(kCols, cols - col);
        pass(rows_at(src + row * src_pitch + col, down, across, src_pitch),
             {dst + row * dst_pitch + col, down, across, dst_pitch});
      }
    }
  }

  AICORE void copy(__gm__ T* dst, __gm__ T* src, int64_t count) { copy_rows(dst, count, src, count, 1, count); }

  /// Loads one tile. Its stores are issued behind the next loads, or by `flush`.
  AICORE void pass(Rows<T> source, const Target& target) {
    if (loaded_ - stored_ == kSides) store_oldest();
    const int side = sides_.claim();
    Chunk tile = tile_for(source, Plan::template offset<0>(side));
    pto::TLOAD(tile, source);
    sides_.publish(side);
    targets_[loaded_++ % kSides] = target;
  }

  /// The last store may still be in flight.
  AICORE void flush() {
    while (stored_ < loaded_) store_oldest();
  }

  /// Call it last. Later loads then wait for the last store.
  AICORE void finish() {
    flush();
    sides_.finish();
  }

 private:
  AICORE static Chunk tile_for(Rows<T>& tensor, uint32_t offset) {
    Chunk tile(tensor.GetShape(pto::GlobalTensorDim::DIM_3), tensor.GetShape(pto::GlobalTensorDim::DIM_4));
    pto::TASSIGN(tile, offset);
    return tile;
  }

  AICORE void store_oldest() {
    const auto side = static_cast<int>(stored_++ % kSides);
    sides_.take(side);
    targets_[side].take([side](Rows<T> tensor, uint32_t first_byte) {
      Chunk tile = tile_for(tensor, Plan::template offset<0>(side) + first_byte);
      pto::TSTORE(tensor, tile);
    });
    sides_.release(side);
  }

  PingPong<PIPE_MTE2, PIPE_MTE3, kSides> sides_;
  Target targets_[kSides];
  int64_t loaded_ = 0;
  int64_t stored_ = 0;
};

}  // namespace tilepod::ops
