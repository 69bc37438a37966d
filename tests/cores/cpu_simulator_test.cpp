// Kernels in the style of a CPU simulator: plain functions on the host's own memory.
#define __CPU_SIM
#include <gtest/gtest.h>

#include <pto/pto-inst.hpp>
#include <thread>

using namespace pto;

namespace {

AICORE void add_block_count(__gm__ float* data) {
  GlobalTensor<float, Shape<1, 1, 1, 1, 8>, Stride<1, 1, 1, 8, 1>> tensor(data);
  Tile<TileType::Vec, float, 1, 8> tile;
  TASSIGN(tile, 0);
  TLOAD(tile, tensor);
  wait_flag(PIPE_MTE2, PIPE_S, EVENT_ID0);  // never set
  TADDS(tile, tile, float(get_block_num() + get_block_idx()));
  SYNCALL();
  TSTORE(tensor, tile);
}

TEST(CpuSimulator, EachThreadIsOneBlockWithItsOwnBuffers) {
  constexpr int kCalls = 2000;
  std::vector<float> data[2] = {std::vector<float>(8, 0), std::vector<float>(8, 0.5)};
  const auto run = [](float* values) {
    for (int call = 0; call < kCalls; ++call) add_block_count(values);
  };
  std::thread other(run, data[1].data());
  run(data[0].data());
  other.join();
  EXPECT_EQ(data[0], std::vector<float>(8, kCalls));
  EXPECT_EQ(data[1], std::vector<float>(8, kCalls + 0.5));
}

}  // namespace
