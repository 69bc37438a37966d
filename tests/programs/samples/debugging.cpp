// debugging fresh|overrun|hang: programs for --poison and --gdb.
#include <pto/pto-inst.hpp>
#include <string>

#include "../../../examples/common/rank.hpp"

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
  Rank rank(&argc, &argv);
  const std::string mode = argv[1];
  float* memory = nullptr;
  CHECK(aclrtMalloc(reinterpret_cast<void**>(&memory), 16 * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST));
  int32_t* word = rank.take_from_window<int32_t>(1);
  if (mode == "hang") wait_for_nobody<<<1, nullptr, rank.stream()>>>(word);
  store_fresh_tile<<<1, nullptr, rank.stream()>>>(memory + (mode == "overrun" && rank.id() == 1 ? 12 : 0));
  rank.synchronize();
  const std::vector<float> values = download(memory, 16);
  std::printf("tile %g, memory %g\n", std::abs(values[0]), std::abs(values[15]));
}
