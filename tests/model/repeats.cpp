// Kernels that run for so long that their cores report only the numbers of their ops.
#include "advice/cases.hpp"

namespace {

constexpr int kSide = 32;
constexpr int kRounds = 60'000;

using Panel = pto::Tile<pto::TileType::Mat, half, kSide, 2 * kSide, pto::BLayout::ColMajor, kSide, 2 * kSide,
                        pto::SLayout::RowMajor>;
using TurnedPanel =
    pto::Tile<pto::TileType::Mat, half, kSide, kSide, pto::BLayout::RowMajor, kSide, kSide, pto::SLayout::ColMajor>;

enum class Ending { Clean, WindowOutside, OtherPitch };

__global__ __cube__ AICORE void multiply_again(Ending ending) {
  Panel a;
  TurnedPanel b;
  pto::TileLeft<half, kSide, kSide> left;
  pto::TileLeft<half, kSide, 2 * kSide> wide;
  pto::TileRight<half, kSide, kSide> right;
  pto::TileAcc<float, kSide, kSide> sum;
  pto::TASSIGN(a, 0);
  pto::TASSIGN(b, 0x10000);
  pto::TASSIGN(left, 0);
  pto::TASSIGN(wide, 0);
  pto::TASSIGN(right, 0);
  pto::TASSIGN(sum, 0);
  for (int round = 1; round <= kRounds; ++round) {
    pto::TEXTRACT(left, a, 0, round == kRounds && ending == Ending::WindowOutside ? 2 * kSide : round % 2 * kSide);
    pto::TEXTRACT(right, b, 0, 0);
    if (round == kRounds && ending == Ending::OtherPitch) pto::TEXTRACT(wide, a, 0, 0);
    set_flag(PIPE_MTE1, PIPE_M, round % 2);
    wait_flag(PIPE_MTE1, PIPE_M, round % 2);
    pto::TMATMUL(sum, left, right);
    pipe_barrier(PIPE_ALL);
  }
}

TEST(Repeats, products) {
  const auto ending = static_cast<Ending>(std::stoi(std::getenv("ENDING")));
  run_on_ranks(1, [ending](Rank& rank) { multiply_again<<<1, nullptr, rank.stream()>>>(ending); });
}

__global__ __vector__ AICORE void load_every_length(float* values) {
  for (int round = 0; round < 2 * kTileFloats; ++round) {
    auto tile = tile_at(0, 1 + round % kTileFloats);
    pto::TLOAD(tile, row_at(values, 1 + round % kTileFloats));
    pipe_barrier(PIPE_MTE2);
  }
}

TEST(Repeats, more_forms_than_a_core_keeps) {
  run_on_ranks(1,
               [](Rank& rank) { load_every_length<<<1, nullptr, rank.stream()>>>(rank.device<float>(kTileFloats)); });
}

TEST(Repeats, a_download_of_zeros_overwrites_pinned_memory) {
  run_on_ranks(1, [](Rank& rank) {
    constexpr size_t kBytes = 5 << 20;
    auto* device = rank.device<char>(kBytes);
    char* host = nullptr;
    ASSERT_EQ(aclrtMallocHost(reinterpret_cast<void**>(&host), kBytes + 2), ACL_SUCCESS);
    for (const int last : {0, 9}) {
      std::fill_n(host, kBytes + 2, 7);
      aclrtMemset(device, kBytes, 0, kBytes);
      aclrtMemset(device + kBytes - 1, 1, last, 1);
      aclrtMemcpy(host + 1, kBytes, device, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
      EXPECT_EQ(std::count(host + 1, host + kBytes, 0), kBytes - 1);
      EXPECT_EQ(std::vector<int>({host[0], host[kBytes], host[kBytes + 1]}), std::vector<int>({7, last, 7}));
    }
    aclrtFreeHost(host);
    load_every_length<<<1, nullptr, rank.stream()>>>(rank.device<float>(kTileFloats));
  });
}

}  // namespace
