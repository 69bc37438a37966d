// The 910's copies, and the registers that they obey.
#include "support.hpp"

using namespace pto;

namespace {

using Copies = OnDevice;
using Floats = std::vector<float>;

TEST_F(Copies, GapsCountBlocks) {
  const Floats result = after(counting(96), [](__gm__ float* data) {
    auto* ub = (__ubuf__ float*)0x100;
    copy_gm_to_ubuf(ub, data, 0, 2, 1, 2, 0);
    DRAIN();
    copy_ubuf_to_gm(data + 64, ub, 0, 2, 1, 0, 1);
  });
  EXPECT_EQ((Floats{result[64], result[72], result[80], result[88]}), (Floats{0, 72, 24, 88}));
}

TEST_F(Copies, PaddingComesFromTheRegisterOrFromTheFirstElement) {
  const Floats result = after(counting(32), [](__gm__ float* data) {
    auto* ub = (__ubuf__ float*)0;
    set_mov_pad_val(__builtin_bit_cast(uint32_t, -1.0F));
    copy_gm_to_ubuf_align_b32(ub, data + 5, 0, 1, 12, 2, 1, 0, 0);
    copy_gm_to_ubuf_align_b32(ub + 8, data + 5, 0, 1, 12, 0, 0, 0, 0);
    DRAIN();
    copy_ubuf_to_gm(data + 16, ub, 0, 1, 2, 0, 0);
  });
  EXPECT_EQ(part_of(result, 16, 16), (Floats{-1, -1, 5, 6, 7, -1, -1, -1, 5, 6, 7, 5, 5, 5, 5, 5}));
}

TEST_F(Copies, StoresObeyTheAtomicMode) {
  const Floats result = after(counting(32), [](__gm__ float* data) {
    auto* ub = (__ubuf__ float*)0;
    copy_gm_to_ubuf(ub, data + 8, 0, 1, 1, 0, 0);
    DRAIN();
    set_atomic_f32();
    set_atomic_max();
    copy_ubuf_to_gm(data, ub, 0, 1, 1, 0, 0);
    set_atomic_add();
    copy_ubuf_to_gm(data + 16, ub, 0, 1, 1, 0, 0);
    set_atomic_none();
    copy_ubuf_to_gm(data + 24, ub, 0, 1, 1, 0, 0);
  });
  EXPECT_EQ((Floats{result[1], result[17], result[25]}), (Floats{9, 26, 9}));
}

TEST_F(Copies, AScalarAtomicNeedsItsOwnSetting) {
  const auto add = [](bool is_set) {
    return after(std::vector<int32_t>(16, 5), [is_set](__gm__ int32_t* data) {
      if (is_set) set_st_atomic_cfg(ATOMIC_S32, ATOMIC_SUM);
      st_atomic<int32_t>(2, data);
    });
  };
  EXPECT_EQ(add(true)[0], 7);
  EXPECT_STOP(add(false), "set_st_atomic_cfg");
}

TEST_F(Copies, L1IsFilledAndLoadedInFractals) {
  const auto result = after<true>(counting<uint16_t>(1024), [](__gm__ uint16_t* data) {
    auto* l1 = (__cbuf__ uint16_t*)0x200;
    create_cbuf_matrix(l1, 32 << 16 | 1, 7);
    DRAIN();
    copy_gm_to_cbuf_multi_nd2nz_b16(l1, data, 0, 1, 2, 20, 0, 100, 16, 1, 0);
    DRAIN();
    copy_cbuf_to_gm(data + 512, l1, 0, 1, 32, 0, 0);
  });
  EXPECT_EQ(part_of(result, 512 + 15, 3), (std::vector<uint16_t>{15, 100, 101}));
  EXPECT_EQ(part_of(result, 768 + 19, 2), (std::vector<uint16_t>{119, 0}));
  EXPECT_EQ(result[512 + 32], 7);
}

TEST_F(Copies, ALoadWithoutAPadValueRepeatsTheFirstElement) {
  const Floats result = after(counting(16), [](__gm__ float* data) {
    Tile<TileType::Vec, float, 1, 8, BLayout::RowMajor, 1, 2> tile;
    TASSIGN(tile, 0);
    TLOAD(tile, GlobalTensor<float, Shape<1, 1, 1, 1, 2>, Stride<1, 1, 1, 2, 1>>(data + 3));
    DRAIN();
    copy_ubuf_to_gm(data + 8, tile.data(), 0, 1, 1, 0, 0);
  });
  EXPECT_EQ(part_of(result, 8, 8), (Floats{3, 4, 3, 3, 3, 3, 3, 3}));
}

}  // namespace
