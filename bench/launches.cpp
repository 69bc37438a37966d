// launches COUNT [BATCH]: two ranks exchange a tile in each of many launches, synchronising after BATCH of them, with a
// signal that grows by epoch.
#include <pto/pto-inst.hpp>

#include "tilepod/ops/mpi_world.hpp"

namespace ops = tilepod::ops;

using namespace pto;
using namespace pto::comm;

constexpr int kBlocks = 8;
constexpr int kFloats = 256;

__global__ AICORE void exchange(ops::Peers peers, __gm__ float* data, __gm__ int32_t* signals, int epoch) {
  using Row = GlobalTensor<float, Shape<1, 1, 1, 1, kFloats>, Stride<1, 1, 1, kFloats, 1>>;
  const int peer = 1 - peers.rank;
  __gm__ float* slots = data + get_block_idx() * 2 * kFloats;
  __gm__ int32_t* signal = signals + get_block_idx() * 16;
  Tile<TileType::Vec, float, 1, kFloats> tile;
  TASSIGN(tile, 0);
  TPUT(Row(on_peer(peers, slots + epoch % 2 * kFloats, peer)), Row(slots + (1 - epoch % 2) * kFloats), tile);
  pipe_barrier(PIPE_ALL);
  dsb(DSB_DDR);
  TNOTIFY(Signal(on_peer(peers, signal, peer)), 1, NotifyOp::AtomicAdd);
  TWAIT(Signal(signal), epoch, WaitCmp::GE);
}

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [&](ops::Team& team) {
    auto* data = team.allocate<float>(kBlocks * 2 * kFloats);
    ops::clear(data, kBlocks * 2 * kFloats);
    int32_t* signals = team.allocate_signals(kBlocks * 16);
    for (int epoch = 1; epoch <= std::atoi(argv[1]); ++epoch) {
      exchange<<<kBlocks, nullptr, team.stream()>>>(team.peers(), data, signals, epoch);
      if (epoch % (argc > 2 ? std::atoi(argv[2]) : 100) == 0) team.synchronize();
    }
    return 0;
  });
}
