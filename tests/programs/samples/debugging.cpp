// debugging fresh|overrun|hang: programs for --poison and --gdb.
#include <pto/pto-inst.hpp>
#include <string>

#include "tilepod/ops/mpi_world.hpp"

namespace ops = tilepod::ops;

using Row = pto::GlobalTensor<float, pto::Shape<1, 1, 1, 1, 8>, pto::Stride<1, 1, 1, 8, 1>>;

__global__ __vector__ void store_fresh_tile(__gm__ float* out) {
  pto::Tile<pto::TileType::Vec, float, 1, 8> tile;
  TASSIGN(tile, 4096);
  TSTORE(Row(out), tile);  // stores
}

__global__ __vector__ void wait_for_nobody(__gm__ int32_t* word) {
  pto::comm::TWAIT(pto::comm::Signal(word), 1, pto::comm::WaitCmp::EQ);  // waits
}

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [&](ops::Team& team) {
    const std::string mode = argv[1];
    const ops::DeviceArray<float> memory(16);
    int32_t* word = team.allocate_signals(1);
    if (mode == "hang") wait_for_nobody<<<1, nullptr, team.stream()>>>(word);
    store_fresh_tile<<<1, nullptr, team.stream()>>>(memory.data() + (mode == "overrun" && team.rank() == 1 ? 12 : 0));
    team.synchronize();
    const std::vector<float> values = memory.read();
    std::printf("tile %g, memory %g\n", std::abs(values[0]), std::abs(values[15]));
    return 0;
  });
}
