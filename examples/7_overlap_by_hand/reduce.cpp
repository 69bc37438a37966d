// The vector cores' half.
#include <pto/pto-inst.hpp>

#include "work.hpp"

using namespace pto;
using namespace pto::comm;

namespace {

constexpr int kChunkRows = 64;
using Chunk = Tile<TileType::Vec, half, kChunkRows, kBlockCols, BLayout::RowMajor, DYNAMIC, DYNAMIC>;
using BlockView = GlobalTensor<half, Shape<1, 1, 1, DYNAMIC, DYNAMIC>, Stride<1, 1, 1, DYNAMIC, 1>>;

/// Moves one block between two matrices, and tells the receiver once it has landed.
template <AtomicType kAtomic>
AICORE void send_block(GemmShape shape, int64_t index, __gm__ half* to, __gm__ half* from, __gm__ int32_t* counter) {
  const OutputBlock block = output_block(shape, index);
  const int64_t offset = block.row * shape.n + block.col;
  BlockView dst(to + offset, {block.rows, block.cols}, {shape.n});
  BlockView src(from + offset, {block.rows, block.cols}, {shape.n});
  const int chunk_rows = block.rows < kChunkRows ? block.rows : kChunkRows;
  Chunk ping(chunk_rows, block.cols);
  Chunk pong(chunk_rows, block.cols);
  TASSIGN(ping, 0);
  TASSIGN(pong, Chunk::Numel * sizeof(half));
  TPUT<kAtomic>(dst, src, ping, pong);
  pipe_barrier(PIPE_ALL);  // TPUT returns with its last store in flight
  dsb(DSB_DDR);
  Signal landed(counter);
  TNOTIFY(landed, 1, NotifyOp::AtomicAdd);
}

AICORE void wait_for(__gm__ int32_t* counter, int32_t value) {
  Signal signal(counter);
  TWAIT(signal, value, WaitCmp::GE);
}

}  // namespace

__global__ AICORE void reduce(GemmShape shape, __gm__ half* product, __gm__ int32_t* multiplied,
                              tilepod::ops::Peers peers, __gm__ half* sum, __gm__ int32_t* added,
                              __gm__ int32_t* delivered) {
  const int rank = peers.rank;
  const int ranks = peers.ranks;
  const int64_t blocks = block_count(shape);

  for (int64_t index = get_block_idx(); index < blocks; index += get_block_num()) {
    const int owner = index % ranks;
    wait_for(multiplied + index * kSignalPitch, 1);
    send_block<AtomicType::AtomicAdd>(shape, index, on_peer(peers, sum, owner), product,
                                      on_peer(peers, added + index * kSignalPitch, owner));
  }

  for (int64_t index = rank + get_block_idx() * ranks; index < blocks; index += get_block_num() * ranks) {
    wait_for(added + index * kSignalPitch, ranks);
    for (int step = 1; step < ranks; ++step) {
      const int peer = (rank + step) % ranks;
      send_block<AtomicType::AtomicNone>(shape, index, on_peer(peers, sum, peer), sum, on_peer(peers, delivered, peer));
    }
    Signal own(delivered);
    TNOTIFY(own, 1, NotifyOp::AtomicAdd);
  }

  if (get_block_idx() == 0) wait_for(delivered, blocks);
}

void launch_reduce(const Work& work, void* stream) {
  reduce<<<kVectorBlocks, nullptr, stream>>>(work.shape, work.product, work.multiplied, work.peers, work.sum,
                                             work.added, work.delivered);
}
