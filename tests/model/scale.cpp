// scale BLOCKS: doubles a vector, twice over. Rank 1 has twice as much to do as the others.
#include <tilepod/ops/mpi_world.hpp>
#include <tilepod/ops/parts.hpp>

namespace ops = tilepod::ops;

#ifndef TILE
#define TILE 1024
#endif

__global__ __vector__ AICORE void scale(float* data, int64_t count) {
  ops::VecTile<float, 1, TILE> tile(1, TILE);
  pto::TASSIGN(tile, 0);
  for (int64_t first = get_block_idx() * TILE; first < count; first += get_block_num() * TILE) {
    ops::Rows<float> part = ops::row_at(data + first, TILE);
    pto::TLOAD(tile, part);  // </script><img src=x onerror="document.title='run'"> & more
    pipe_barrier(PIPE_ALL);
    pto::TMULS(tile, tile, 2.0F);
    pipe_barrier(PIPE_ALL);
    pto::TSTORE(part, tile);
    pipe_barrier(PIPE_ALL);
  }
}

__global__ __vector__ AICORE void meet(ops::Peers peers, int32_t* signals) { ops::RankBarrier(peers, signals).wait(); }

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [&](ops::Team& team) {
    const int64_t count = (team.rank() == 1 ? 2 : 1) << 18;
    const ops::DeviceArray<float> data(std::vector<float>(count, 1));
    int32_t* signals = team.allocate_signals(ops::RankBarrier::kWords);
    for (int round = 0; round < 2; ++round) {
      scale<<<std::stoi(argv[1]), nullptr, team.stream()>>>(data.data(), count);
      meet<<<1, nullptr, team.stream()>>>(team.peers(), signals);
    }
    team.synchronize();
    return 0;
  });
}
