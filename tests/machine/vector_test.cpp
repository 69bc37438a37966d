// The 910's vector intrinsics against plain loops, and PTO's results where the chip's differ from their meaning.
#include <algorithm>
#include <cmath>

#include "support.hpp"

using namespace pto;

namespace {

using VectorUnit = OnDevice;
using Floats = std::vector<float>;

TEST_F(VectorUnit, RandomMasksAndPitchesAgreeWithALoop) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    const bool counts = below(2) == 0;
    const uint64_t mask = counts ? below(300) : below(2) == 0 ? ~uint64_t{0} : random();
    const int repeats = below(6);
    const int dst_block = 1 + below(2);
    const int dst_repeat = 16 + below(3);
    const int a_block = below(3);
    const int a_repeat = below(12);
    const Floats before = small_numbers(3072, round);
    Floats expected = before;
    for (int index = 0; index < (counts ? static_cast<int>(mask) : 64 * repeats); ++index) {
      const auto at = [index](int block, int repeat) {
        return 8 * (index / 64 * repeat + index % 64 / 8 * block) + index % 8;
      };
      if (counts || (mask >> index % 64 & 1) != 0)
        expected[at(dst_block, dst_repeat)] = before[1024 + at(a_block, a_repeat)] - before[2048 + index];
    }
    ASSERT_EQ(after_in_ub(before,
                          [=](__ubuf__ float* ub) {
                            if (counts) set_mask_count();
                            set_vector_mask(0, mask);
                            vsub(ub, ub + 1024, ub + 2048, repeats, dst_block, a_block, 1, dst_repeat, a_repeat, 8);
                          }),
              expected)
        << "round " << round;
  }
}

TEST_F(VectorUnit, AFieldWrapsAtItsWidth) {
  testing::internal::CaptureStderr();
  const Floats result = after_in_ub(Floats(128), [](__ubuf__ float* ub) { vector_dup(ub, 1, 257, 1, 1, 8, 8); });
  EXPECT_NE(testing::internal::GetCapturedStderr().find("is 257, but its field has 8 bits"), std::string::npos);
  EXPECT_EQ(std::count(result.begin(), result.end(), 1), 64);
}

TEST_F(VectorUnit, ReducesRepeatsBlocksAndPairs) {
  const Floats result = after_in_ub(counting(256), [](__ubuf__ float* ub) {
    vcadd(ub + 128, ub, 2, 1, 1, 8, false);
    vcgmax(ub + 136, ub, 1, 1, 1, 8);
    vcpadd(ub + 160, ub, 1, 1, 1, 8);
    vcmax(ub + 192, ub, 2, 1, 1, 8, VALUE_INDEX);
  });
  EXPECT_EQ(part_of(result, 128, 3), (Floats{2016, 6112, 130}));
  EXPECT_EQ(part_of(result, 136, 3), (Floats{7, 15, 23}));
  EXPECT_EQ(part_of(result, 190, 2), (Floats{121, 125}));
  EXPECT_EQ(result[194], 127);
  EXPECT_EQ(__builtin_bit_cast(uint32_t, result[195]), 63U);
}

TEST_F(VectorUnit, ConversionsRoundAsTheirNamesSay) {
  const Floats result = after_in_ub(Floats{2.5, -2.5, 3.5, -0.25, 0, 0, 0, 0}, [](__ubuf__ float* ub) {
    set_vector_mask(0, 3);
    vconv_f322f32a(ub + 8, ub, 1, 1, 1, 8, 8);
    vconv_f322f32r(ub + 16, ub, 1, 1, 1, 8, 8);
    vconv_f322f32c(ub + 24, ub, 1, 1, 1, 8, 8);
    DRAIN();
    for (int index = 0; index < 6; ++index) ub[index] = ub[8 + index / 2 * 8 + index % 2];
  });
  EXPECT_EQ(part_of(result, 0, 6), (Floats{3, -3, 2, -2, 3, -2}));
}

TEST_F(VectorUnit, ControlBitsChooseBetweenWrappingAndSaturating) {
  const auto result = after_in_ub(std::vector<int16_t>(384, 30000), [](__ubuf__ int16_t* ub) {
    const int64_t control = get_ctrl();
    vadds(ub + 128, ub, 10000, 1, 1, 1, 8, 8);
    set_ctrl(sbitset1(control, 53));
    vadds(ub + 256, ub, 10000, 1, 1, 1, 8, 8);
    set_ctrl(control);
  });
  EXPECT_EQ(result[128], 40000 - 65536);
  EXPECT_EQ(result[256], 32767);
}

TEST_F(VectorUnit, ComparesSelectsAndCompresses) {
  const Floats before = small_numbers(320);
  const Floats result = after_in_ub(before, [](__ubuf__ float* ub) {
    auto* bits = reinterpret_cast<__ubuf__ uint8_t*>(ub + 312);
    vcmpv_gt(bits, ub, ub + 64, 1, 1, 1, 1, 8, 8, 8);
    pipe_barrier(PIPE_V);
    set_cmpmask(bits);
    vsel(ub + 128, ub, ub + 64, 1, 1, 1, 1, 8, 8, 8, 0);
    vreducev2(ub + 192, ub, bits, 1, 1, 0, 8, 0);
    DRAIN();
    ub[300] = static_cast<float>(get_rsvd_cnt());
  });
  Floats kept;
  for (int index = 0; index < 64; ++index) {
    EXPECT_EQ(result[128 + index], std::max(before[index], before[64 + index]));
    if (before[index] > before[64 + index]) kept.push_back(before[index]);
  }
  EXPECT_EQ(part_of(result, 192, static_cast<int>(result[300])), kept);
}

TEST_F(VectorUnit, BroadcastsGathersAndTransposes) {
  const auto words = after_in_ub(counting<uint32_t>(320), [](__ubuf__ uint32_t* ub) {
    vbrcb(ub + 192, ub + 8, 1, 8, 1);
    for (int index = 0; index < 64; ++index) ub[128 + index] = 4 * (63 - index);
    DRAIN();
    vgather(ub + 256, ub + 128, 256, 8, 1);
  });
  const auto turned = after_in_ub(counting<uint16_t>(512), [](__ubuf__ uint16_t* ub) { vtranspose(ub + 256, ub); });
  for (uint32_t index = 0; index < 64; ++index) {
    EXPECT_EQ(words[192 + index], 8 + index / 8);
    EXPECT_EQ(words[256 + index], 127 - index);
    EXPECT_EQ(turned[256 + index], index % 16 * 16 + index / 16);
  }
}

TEST_F(VectorUnit, SortsAndMergesRecords) {
  const Floats before = small_numbers(384);
  const Floats result = after_in_ub(before, [](__ubuf__ float* ub) {
    auto* indices = reinterpret_cast<__ubuf__ uint32_t*>(ub + 64);
    for (uint32_t index = 0; index < 64; ++index) indices[index] = index;
    DRAIN();
    vbitsort(ub + 128, ub, indices, 2);
    pipe_barrier(PIPE_V);
    __ubuf__ float* lists[] = {ub + 128, ub + 192, nullptr, nullptr};
    vmrgsort4(ub + 256, lists, 1, 32, 32, 0, 0, false, 0b11);
  });
  std::vector<uint32_t> order = counting<uint32_t>(64);
  std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return before[a] > before[b]; });
  for (int place = 0; place < 64; ++place) {
    EXPECT_EQ(result[256 + 2 * place], before[order[place]]);
    EXPECT_EQ(__builtin_bit_cast(uint32_t, result[257 + 2 * place]), order[place]);
  }
}

TEST_F(VectorUnit, ARepeatThatReadsAnEarlierOnesResultGivesGarbage) {
  testing::internal::CaptureStderr();
  const Floats result = after_in_ub(counting(192), [](__ubuf__ float* ub) { vadds(ub + 64, ub, 1, 2, 1, 1, 8, 8); });
  EXPECT_NE(testing::internal::GetCapturedStderr().find("repeat 1 reads what an earlier repeat"), std::string::npos);
  EXPECT_EQ(result[64], 1);
  EXPECT_TRUE(std::isnan(result[128]));
}

template <typename T, int kRows, int kCols, int kValidCols = kCols>
struct At : Tile<TileType::Vec, T, kRows, kCols, BLayout::RowMajor, kRows, kValidCols> {
  explicit At(int offset) { TASSIGN(*this, offset); }
};

TEST_F(VectorUnit, ARowOfHalvesIsSummedInHalves) {
  const auto result = after_in_ub(std::vector<half>(528, half(1)), [](__ubuf__ half* ub) {
    ub[0] = 2048;
    for (int index = 1; index < 384; ++index) ub[index] = index % 128 == 0 ? 1 : 0;
    DRAIN();
    At<half, 1, 16> sum(1024);
    TROWSUM(sum, At<half, 1, 384>(0), At<half, 1, 128>(768));
  });
  EXPECT_EQ(static_cast<float>(result[512]), 2048);
}

TEST_F(VectorUnit, AMoveWithinUbTakesWholeBlocks) {
  const Floats result = after_in_ub(counting(32), [](__ubuf__ float*) {
    At<float, 1, 16, 3> dst(64);
    TMOV(dst, At<float, 1, 16, 3>(0));
  });
  EXPECT_EQ(part_of(result, 22, 3), (Floats{6, 7, 24}));
}

TEST_F(VectorUnit, TheTileForScratchLosesItsContents) {
  const auto result = after_in_ub(counting<int32_t>(24), [](__ubuf__ int32_t*) {
    At<int32_t, 1, 8> dst(0);
    TXORS(dst, At<int32_t, 1, 8>(32), 1, At<int32_t, 1, 8>(64));
  });
  EXPECT_EQ(result[0], 9);
  EXPECT_NE(result[16], 16);
}

TEST_F(VectorUnit, MinAndMaxAreGlobal) {
  EXPECT_EQ(after(std::vector<uint32_t>{20, 0}, [](__gm__ uint32_t* data) { data[1] = max(min(data[0], 8U), 1); })[1],
            8U);
}

}  // namespace
