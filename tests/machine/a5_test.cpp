// What only the 950 has. It also runs under the checker, which must find nothing.
#include <kernel_operator.h>

#include "support.hpp"

using namespace pto;

namespace {

using A5 = OnDevice;

/// Each vector core sends its block through the cube core's L1 to the other.
__global__ __mix__(1, 2) void swap_through_l1(__gm__ float* data) {
  auto* l1 = (__cbuf__ float*)0;
  auto* ub = (__ubuf__ float*)0;
  if ASCEND_IS_AIV {
    __gm__ float* own = data + 8 * get_subblockid();
    copy_gm_to_ubuf_align_v2(ub, own, 0, 1, 32, 0, 0, false, 0, 32, 32);
    PtoSetWaitFlag<PIPE_MTE2, PIPE_MTE3>();
    copy_ubuf_to_cbuf(l1 + 8 * get_subblockid(), ub, 0, 1, 1, 0, 0);
    set_intra_block(PIPE_MTE3, 0);
    wait_intra_block(PIPE_MTE3, 1);
    copy_ubuf_to_gm_align_v2(own, ub + 8, 0, 1, 32, 0, 32, 32);
  } else {
    for (const int vector : {0, 1}) wait_intra_block(PIPE_MTE1, 16 * vector);
    for (const int vector : {0, 1}) {
      copy_cbuf_to_ubuf(ub + 8, l1 + 8 * (1 - vector), vector, 1, 1, 0, 0);
      set_intra_block(PIPE_MTE1, 16 * vector + 1);
    }
  }
}

TEST_F(A5, PartnersReachEachOthersBuffers) {
  const DeviceArray<float> data(counting(16));
  swap_through_l1<<<1>>>(data.data());
  finish();
  EXPECT_EQ(part_of(data.read(), 7, 2), (std::vector<float>{15, 0}));
}

/// Squares a 16x16 matrix, whose halves the two vector cores store.
__global__ __mix__(1, 2) void square(__gm__ float* data) {
  Tile<TileType::Vec, float, 8, 16> rows;
  TASSIGN(rows, 0);
  Event<Op::TMOV_A2V, Op::TADD> moved;
  if ASCEND_IS_AIC {
    Tile<TileType::Mat, float, 16, 16, BLayout::ColMajor, 16, 16, SLayout::RowMajor> matrix;
    TileLeft<float, 16, 16> a;
    TileRight<float, 16, 16> b;
    TileAcc<float, 16, 16> sum;
    TASSIGN(matrix, 0), TASSIGN(a, 0), TASSIGN(b, 0), TASSIGN(sum, 0);
    TLOAD(matrix, GlobalTensor<float, Shape<1, 1, 1, 16, 16>, Stride<1, 1, 1, 16, 1>>(data));
    DRAIN();
    TMOV(a, matrix), TMOV(b, matrix);
    DRAIN();
    TMATMUL(sum, a, b);
    DRAIN();
    TMOV<decltype(rows), decltype(sum), AccToVecMode::DualModeSplitM>(rows, sum);
    moved.Record<2>();
  } else {
    moved.Wait<2>();
    PtoSetWaitFlag<PIPE_V, PIPE_MTE3>();
    TSTORE(GlobalTensor<float, Shape<1, 1, 1, 8, 16>, Stride<1, 1, 1, 16, 1>>(data + 128 * get_subblockid()), rows);
  }
}

TEST_F(A5, TwoVectorCoresShareAnAccumulator) {
  const std::vector<float> matrix = small_numbers(256);
  std::vector<float> expected(256);
  for (int index = 0; index < 4096; ++index)
    expected[index / 16] += matrix[index / 256 * 16 + index % 16] * matrix[index % 16 * 16 + index / 16 % 16];
  const DeviceArray<float> data(matrix);
  square<<<1>>>(data.data());
  finish();
  EXPECT_EQ(data.read(), expected);
}

TEST_F(A5, ShiftsAndRemaindersOf64Bits) {
  const auto result =
      after_in_ub(std::vector<int64_t>{-7, 77, 1, 0, 3, 0, 65, 1, 0, 0, 0, 0, 0, 0, 0, 0}, [](__ubuf__ int64_t*) {
        Tile<TileType::Vec, int64_t, 1, 4> a, b, rest, shifted, tmp;
        TASSIGN(a, 0), TASSIGN(b, 32), TASSIGN(rest, 64), TASSIGN(shifted, 96), TASSIGN(tmp, 128);
        TREM(rest, a, b, tmp);
        TSHL(shifted, a, b);
      });
  EXPECT_EQ(part_of(result, 8, 2), (std::vector<int64_t>{-1, 0}));
  EXPECT_EQ(result[14], 2);
}

TEST_F(A5, AtomicAddReturnsTheOldValue) {
  const auto result = after(std::vector<int32_t>(32, 5),
                            [](__gm__ int32_t* data) { st_dev(AscendC::AtomicAdd(data, 2), data + 16, 0); });
  EXPECT_EQ((std::vector{result[0], result[16]}), (std::vector{7, 5}));
}

}  // namespace
