// Carries a tensor through one or two staging tiles, chunk by chunk, as the synchronous transfers do.
#pragma once

#include <span>

#include "front/pto/tiles.hpp"
#include "tilepod/front/comm.hpp"

namespace tilepod::front {

/// The steps of a transfer overlap in time, so its tiles must not in space.
void check_apart(Core& core, const TileRef& one, const TileRef& other);

/// A rectangle in one of a tensor's matrices, or the whole tensor if it fits the tile.
struct Chunk {
  bool is_whole;
  std::array<std::int64_t, 5> first;
  std::int64_t rows;
  std::int64_t cols;
};

/// How a shape is cut by the valid extents of a staging tile.
class Chunking {
 public:
  /// Stops the job if the tile cannot carry the shape.
  Chunking(Core& core, const TensorRef& shape, const TileRef& tile);

  std::int64_t count() const { return count_; }
  Chunk at(std::int64_t index) const;
  bool is_full(const Chunk& chunk) const { return chunk.rows == rows_ && chunk.cols == cols_; }
  /// The chunk's part of `tensor`, which supplies only its address and strides.
  TensorRef part(const TensorRef& tensor, const Chunk& chunk) const;
  /// Gives the tile the chunk's valid extents, which stay there for the caller to see.
  static void fit(TileRef& tile, const Chunk& chunk);

 private:
  std::array<std::int64_t, 5> shape_;
  std::int64_t rows_;
  std::int64_t cols_;
  std::array<std::int64_t, 5> steps_{};  // chunks along each dimension
  std::int64_t count_ = 0;
  bool is_whole_ = false;
};

class StagedTransfer {
 public:
  struct Options {
    bool atomic_add = false;
    bool drains_before_stores = false;
    /// A single tile overlaps its two halves.
    bool halves_tile = false;
  };

  StagedTransfer(Core& core, Staging& staging, const Chunking& chunking, Options options)
      : core_(core), staging_(staging), chunking_(chunking), options_(options) {}

  /// Loads each chunk of `src` once and stores it to every one of `dsts`.
  void carry(std::span<const TensorRef> dsts, const TensorRef& src);
  /// Stores what is still in a tile. Call it last.
  void finish();

 private:
  struct Loaded {
    TileRef tile;
    int lane;
    std::vector<TensorRef> dsts;
  };

  TileRef& next_tile(const Chunk& chunk, int& lane);
  void pass(std::span<const TensorRef> dsts, const TensorRef& src, const Chunk& chunk, const TileRef& tile, int lane);
  void store_loaded();
  bool copy_directly(std::span<const TensorRef> dsts, const TensorRef& src);
  void leave_tiles_as_staged(const TensorRef& src);

  Core& core_;
  Staging& staging_;
  const Chunking& chunking_;
  Options options_;
  std::int64_t chunks_done_ = 0;
  bool has_loaded_ = false;
  Loaded loaded_{};
};

}  // namespace tilepod::front
