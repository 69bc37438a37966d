// Large loads leave their fractals in global memory. A product must still get what was there at the time of the load.
#include <kernel_operator.h>

#include "support.hpp"

using namespace pto;

namespace {

constexpr int kSide = 96;
constexpr int kElements = kSide * kSide;

/// What happens to B, between its load and the product.
enum class Change { Nothing, ScalarStore, StoredProduct, PartnerAfterFlag, PartnerAfterSignal, LoadOverPart };

template <typename T>
using Sum = std::conditional_t<sizeof(T) == 1, int32_t, float>;
template <typename T, int kRows = kSide>
using ByRows = GlobalTensor<T, Shape<1, 1, 1, kRows, kSide>, Stride<1, 1, 1, kSide, 1>>;
template <typename T>
using Fractals = Tile<TileType::Mat, T, kSide, kSide, BLayout::ColMajor, DYNAMIC, kSide, SLayout::RowMajor>;

struct Plan {
  Change change;
  bool is_in_l0;  // by then
  bool turns_by_intrinsic;
};

template <typename T>
AICORE void turn_squares() {
  constexpr int kSquare = sizeof(T) == 1 ? 32 : 16, kSquares = kSide / kSquare, kInSquare = sizeof(T) == 2 ? 1 : 2;
  for (int row = 0; row < kSquares; ++row) {
    load_cbuf_to_cb_transpose((__cb__ T*)0 + row * kSquare * kSide, (__cbuf__ T*)0x10000, row, kSquares, kSquares,
                              kInSquare - 1, inc, 0);
  }
}

template <typename T>
__global__ __mix__(1, 1) void multiply(__gm__ T* a, __gm__ T* b, __gm__ Sum<T>* c, __gm__ int32_t* signal, Plan plan) {
  if ASCEND_IS_AIV {
    if (plan.change == Change::PartnerAfterFlag) {
      wait_flag_dev(1);
    } else if (plan.change == Change::PartnerAfterSignal) {
      comm::TWAIT(comm::Signal(signal), 1, comm::WaitCmp::EQ);
    } else {
      return;
    }
    for (int at = 0; at < kElements; ++at) b[at] = T(0);
    st_dev(1, signal + 16, 0);
    return;
  }
  Fractals<T> a1(kSide), b1(kSide), part(32);
  TileLeft<T, kSide, kSide> left;
  TileRight<T, kSide, kSide> right;
  TileAcc<Sum<T>, kSide, kSide> sum;
  TASSIGN(a1, 0), TASSIGN(b1, 0x10000), TASSIGN(part, 0x10000), TASSIGN(left, 0), TASSIGN(right, 0), TASSIGN(sum, 0);
  const auto extract = [&] {
    TMOV(left, a1);
    plan.turns_by_intrinsic ? turn_squares<T>() : void(TMOV(right, b1));
    DRAIN();
  };
  TLOAD(a1, ByRows<T>(a));
  TLOAD(b1, ByRows<T>(b));
  DRAIN();
  if (plan.is_in_l0) extract();

  if (plan.change == Change::ScalarStore) b[kElements / 2] = T(100);
  if (plan.change == Change::StoredProduct) TSTORE(ByRows<Sum<T>>(reinterpret_cast<__gm__ Sum<T>*>(b)), sum);
  if (plan.change == Change::LoadOverPart) TLOAD(part, ByRows<T, 32>(a));
  if (plan.change == Change::PartnerAfterFlag) ffts_cross_core_sync(PIPE_MTE2, getFFTSMsg(2, 1));
  if (plan.change == Change::PartnerAfterSignal) comm::TNOTIFY(comm::Signal(signal), 1, comm::NotifyOp::Set);
  if (plan.change == Change::PartnerAfterFlag || plan.change == Change::PartnerAfterSignal) {
    while (ld_dev(signal + 16, 0) == 0) continue;
  }
  DRAIN();

  if (!plan.is_in_l0) extract();
  TMATMUL(sum, left, right);
  DRAIN();
  TSTORE(ByRows<Sum<T>>(c), sum);
  DRAIN();
}

template <typename T>
class DeferredLoads : public OnDevice {
 protected:
  void check(const Plan& plan) const {
    SCOPED_TRACE(testing::Message() << "change " << static_cast<int>(plan.change) << ", in L0 " << plan.is_in_l0
                                    << ", by intrinsic " << plan.turns_by_intrinsic);
    const std::vector<T> a = small_numbers<T>(kElements, 1);
    std::vector<T> b = small_numbers<T>(kElements * sizeof(Sum<T>) / sizeof(T), 2);
    const DeviceArray<T> on_a(a), on_b(b);
    const DeviceArray<Sum<T>> c{std::vector<Sum<T>>(kElements)};
    const DeviceArray<int32_t> signals{std::vector<int32_t>(32)};
    multiply<T><<<1>>>(on_a.data(), on_b.data(), c.data(), signals.data(), plan);
    finish();

    if (plan.change == Change::LoadOverPart && !plan.is_in_l0) std::copy_n(a.begin(), 32 * kSide, b.begin());
    std::vector<Sum<T>> expected(kElements);
    for (int at = 0; at < kElements * kSide; ++at) {
      expected[at / kSide] += static_cast<Sum<T>>(a[at / kElements * kSide + at % kSide]) *
                              static_cast<Sum<T>>(b[at % kSide * kSide + at / kSide % kSide]);
    }
    EXPECT_TRUE(c.read() == expected);
  }
};

using Types = testing::Types<int8_t, half, bfloat16_t, float>;
TYPED_TEST_SUITE(DeferredLoads, Types, );

TYPED_TEST(DeferredLoads, KeepWhatWasLoaded) {
  for (const Change change : {Change::Nothing, Change::ScalarStore, Change::StoredProduct, Change::PartnerAfterFlag,
                              Change::PartnerAfterSignal, Change::LoadOverPart}) {
    for (const bool is_in_l0 : {false, true}) {
      this->check({change, is_in_l0, false});
      // The intrinsic wants the two fractals of a square of floats side by side, and these are not.
      if (sizeof(TypeParam) < 4) this->check({change, is_in_l0, true});
    }
  }
}

}  // namespace
