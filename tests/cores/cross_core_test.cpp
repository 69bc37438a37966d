// Mixed kernels, flags and barriers between cores, and the part of Ascend C that goes with them.
#include <kernel_operator.h>
#include <runtime/rt.h>

#include <numeric>
#include <pto/pto-inst.hpp>

#include "support.hpp"

using namespace pto;

namespace {

constexpr int kRounds = 20;
constexpr int kBlocks = 6;

/// The two passes must each keep their own copy.
inline int role() {
#ifdef __DAV_CUBE__
  return 0;
#else
  return 1 + get_subblockid();
#endif
}

__global__ __mix__(1, 2) void name_places(__gm__ int32_t* out) {
  out[get_block_idx() * 3 + role()] = 100 * ASCEND_IS_AIV + AscendC::GetBlockIdx();
}

/// The cube core hands a number to both vector cores, and sums their answers.
__global__ __mix__(1, 2) void converse(__gm__ int32_t* mail, __gm__ int32_t* sums) {
  __gm__ int32_t* fractal = mail + get_block_idx() * 3;
  for (int round = 1; round <= kRounds; ++round) {
    if (role() == 0) {
      st_dev(round, fractal, 0);
      ffts_cross_core_sync(PIPE_FIX, getFFTSMsg(2, 3));
      wait_flag_dev(4);
      sums[get_block_idx()] += ld_dev(fractal + 1, 0) + ld_dev(fractal + 2, 0);
    } else {
      wait_flag_dev(3);
      st_dev(ld_dev(fractal, 0) * role(), fractal + role(), 0);
      ffts_cross_core_sync(PIPE_MTE3, getFFTSMsg(2, 4));
    }
  }
}

enum class Way { Hard, Soft, Flags, Register, PairFlags, AllCores, AllCoresSoft };

/// Everyone counts itself in; behind the barrier, the count must be whole.
__global__ __mix__(1, 2) void meet(Way way, int members, __gm__ int32_t* counts, __gm__ int32_t* workspace,
                                   __gm__ uint64_t* flag_register, __gm__ int32_t* whole) {
  if (role() == 0 && way != Way::AllCores && way != Way::AllCoresSoft) return;
  set_st_atomic_cfg(ATOMIC_S32, ATOMIC_SUM);
  GlobalTensor<int32_t, Shape<>, Stride<>> counter(workspace);
  for (int round = 0; round < kRounds; ++round) {
    __gm__ int32_t* count = counts + round * kBlocks + (way == Way::PairFlags ? get_block_idx() : 0);
    st_atomic<int32_t>(1, count);
    if (way == Way::Hard) SYNCALL();
    if (way == Way::Soft) SYNCALL<SyncAllMode::Soft>(counter);
    if (way == Way::AllCores) AscendC::SyncAll<false>();
    if (way == Way::AllCoresSoft) SYNCALL<SyncAllMode::Soft, SyncCoreType::Mix>(counter);
    if (way == Way::Flags) ffts_cross_core_sync(PIPE_MTE3, getFFTSMsg(0, 7));
    if (way == Way::PairFlags) ffts_cross_core_sync(PIPE_MTE3, getFFTSMsg(1, 7));
    if (way == Way::Register) st_dev(getFFTSMsg(0, 7), flag_register, 0);
    if (way == Way::Flags || way == Way::PairFlags || way == Way::Register) wait_flag_dev(7);
    if (AscendC::ReadGmBypassDCache(count) == members) st_atomic<int32_t>(1, whole);
  }
}

__global__ __vector__ void meet_below(int limit) {
  if (get_block_idx() < limit) SYNCALL();
}

__global__ __vector__ void signal_the_cube() { ffts_cross_core_sync(PIPE_MTE3, getFFTSMsg(2, 0)); }

__global__ __mix__(1, 2) void answer_from(int vector_cores) {
  if (role() == 0) wait_flag_dev(5);
  if (role() != 0 && role() <= vector_cores) ffts_cross_core_sync(PIPE_MTE3, getFFTSMsg(2, 5));
}

__global__ __mix__(1, 2) void signal_one_partner() { AscendC::CrossCoreSetFlag<4, PIPE_MTE3>(0); }

__global__ __vector__ void draw_ticket(__gm__ int32_t* counter) { AscendC::AtomicAdd(counter, 1); }

__global__ __mix__(1, 2) void pass_event(bool records, bool waits) {
  Event<Op::TMOV_A2V, Op::TADD> moved;
  if (role() == 0 && records) moved.Record<3>();
  if (role() != 0 && waits) moved.Wait<3>();
}

__global__ __vector__ void greet() {
  if (AscendC::GetBlockIdx() == 2) cce::printf("value %d\n", 42);
}

__global__ __cube__ void add_bias(__gm__ float* out, __gm__ float* identity, __gm__ float* bias) {
  using Square = GlobalTensor<float, Shape<1, 1, 1, 16, 16>, Stride<1, 1, 1, 16, 1>>;
  Tile<TileType::Mat, float, 16, 16, BLayout::ColMajor, 16, 16, SLayout::RowMajor> square;
  Tile<TileType::Mat, float, 1, 16> row;
  Tile<TileType::Bias, float, 1, 16> addend;
  TileLeft<float, 16, 16> left;
  TileRight<float, 16, 16> right;
  TileAcc<float, 16, 16> sum;
  TASSIGN(square, 0), TASSIGN(row, 4096), TASSIGN(addend, 0), TASSIGN(left, 0), TASSIGN(right, 0), TASSIGN(sum, 0);
  TLOAD(square, Square(identity));
  TLOAD(row, GlobalTensor<float, Shape<1, 1, 1, 1, 16>, Stride<1, 1, 1, 16, 1>>(bias));
  pipe_barrier(PIPE_ALL);
  TMOV(left, square), TMOV(right, square), TMOV(addend, row);
  pipe_barrier(PIPE_ALL);
  TMATMUL_BIAS<AccPhase::Final>(sum, left, right, addend);
  TSTORE<STPhase::Final>(Square(out), sum);
}

using CrossCore = OnDevice;

TEST_F(CrossCore, EachCoreOfAMixedBlockRunsItsOwnPass) {
  const DeviceArray<int32_t> out(6);
  name_places<<<2>>>(out.data());
  finish();
  EXPECT_EQ(out.read(), (std::vector<int32_t>{0, 100, 101, 1, 102, 103}));
}

TEST_F(CrossCore, CubeAndVectorCoresTakeTurns) {
  const DeviceArray<int32_t> mail(3 * kBlocks);
  const DeviceArray<int32_t> sums(kBlocks);
  converse<<<kBlocks>>>(mail.data(), sums.data());
  finish();
  EXPECT_EQ(sums.read(), std::vector<int32_t>(kBlocks, 3 * kRounds * (kRounds + 1) / 2));
}

TEST_F(CrossCore, NobodyLeavesABarrierEarly) {
  uint64_t flag_register = 0;
  uint32_t bytes = 0;
  ASSERT_EQ(rtGetC2cCtrlAddr(&flag_register, &bytes), RT_ERROR_NONE);
  for (const Way way :
       {Way::Hard, Way::Soft, Way::Flags, Way::Register, Way::PairFlags, Way::AllCores, Way::AllCoresSoft}) {
    const int cores = kBlocks * (way == Way::AllCores || way == Way::AllCoresSoft ? 3 : 2);
    const DeviceArray<int32_t> counts{std::vector<int32_t>(kRounds * kBlocks)};
    const DeviceArray<int32_t> workspace{std::vector<int32_t>(SYNCALL_SOFT_WORKSPACE_INT32)};
    const DeviceArray<int32_t> whole(1);
    meet<<<kBlocks>>>(way, way == Way::PairFlags ? 2 : cores, counts.data(), workspace.data(),
                      reinterpret_cast<uint64_t*>(flag_register), whole.data());
    finish();
    EXPECT_EQ(whole.read()[0], cores * kRounds) << int(way);
  }
}

TEST_F(CrossCore, ABarrierThatNotAllReachIsADeadlock) {
  meet_below<<<4>>>(4);
  finish();
  EXPECT_STOP(meet_below<<<4>>>(3), "block 2 of meet_below.*waits in SYNCALL for 4 cores, of which 3 have come");
  EXPECT_STOP(meet_below<<<49>>>(49), "wait for a free core");
}

TEST_F(CrossCore, TheCubeCoreNeedsBothVectorCores) {
  answer_from<<<1>>>(2);
  finish();
  EXPECT_STOP(answer_from<<<1>>>(1), "\\(cube\\).*waits in wait_flag_dev for cross-core flag 5");
  EXPECT_STOP(signal_the_cube<<<1>>>(), "cube core, but signal_the_cube has none");
}

TEST_F(CrossCore, The910LacksThe950sFlagsAndAtomics) {
  EXPECT_STOP(signal_one_partner<<<1>>>(), "only the 950 has flags between a cube core and one vector core");
  const DeviceArray<int32_t> counter(1);
  EXPECT_STOP(draw_ticket<<<1>>>(counter.data()), "950");
}

TEST_F(CrossCore, ACountOutlivesItsKernel) {
  pass_event<<<1>>>(true, true);
  finish();
  EXPECT_STOP((pass_event<<<1>>>(true, false), pass_event<<<1>>>(false, true)),
              "flag 3; it has only a count that pass_event has left");
  const auto leave_counts = [](int launches) {
    for (int launch = 0; launch < launches; ++launch) pass_event<<<1>>>(true, false);
  };
  EXPECT_EXIT((leave_counts(14), pass_event<<<1>>>(true, true), finish(), std::exit(0)), testing::ExitedWithCode(0),
              "warning.*flag 3 can pass on a count that pass_event has left");
  EXPECT_STOP(leave_counts(16), "counts to 15");
}

TEST_F(CrossCore, PrintfNamesTheBlock) {
  testing::internal::CaptureStdout();
  greet<<<4>>>();
  finish();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "[AIV Block 2/4] value 42\n");
}

TEST_F(CrossCore, TheBiasIsAddedToEveryRow) {
  std::vector<float> identity(256);
  std::vector<float> bias(16);
  std::iota(bias.begin(), bias.end(), 10.0F);
  for (int index = 0; index < 16; ++index) identity[index * 17] = 1;
  const DeviceArray<float> out(256);
  const DeviceArray<float> matrix(identity);
  const DeviceArray<float> row(bias);
  add_bias<<<1>>>(out.data(), matrix.data(), row.data());
  finish();
  for (int index = 0; index < 256; ++index) identity[index] += bias[index % 16];
  EXPECT_EQ(out.read(), identity);
}

}  // namespace
