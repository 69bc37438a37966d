// The 910's loads into L0, its product and its fixpipe, against a plain product.
#include <algorithm>

#include "support.hpp"

namespace {

constexpr int kM = 32;
constexpr int kK = 48;
constexpr int kN = 16;
constexpr int kB = kM * kK;
constexpr int kC = kB + kK * kN;

class CubeUnit : public OnDevice {
 protected:
  /// A and B are row-major halves, and `store` leaves C behind them.
  template <typename Store>
  std::vector<half> product(bool unfolds, Store store) const {
    return after<true>(values_, [=](__gm__ half* data) {
      auto* a1 = (__cbuf__ half*)0;
      auto* b1 = (__cbuf__ half*)0x4000;
      auto* a = (__ca__ half*)0;
      auto* b = (__cb__ half*)0;
      auto* c = (__cc__ float*)0x400;
      copy_gm_to_cbuf_multi_nd2nz_b16(a1, data, 0, 1, kM, kK, 0, kK, kM, 1, 0);
      copy_gm_to_cbuf_multi_nd2nz_b16(b1, data + kB, 0, 1, kK, kN, 0, kN, kK, 1, 0);
      DRAIN();
      if (unfolds) {
        set_fmatrix(1 << 16 | kM);
        img2colv2_cbuf_to_ca(a, a1, kK, kM, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, false, kK);
      } else {
        for (int row = 0; row < kM / 16; ++row)
          load_cbuf_to_ca(a + row * 16 * kK, a1, row, kK / 16, kM / 16, 0, 0, false, inc);
      }
      load_cbuf_to_cb(b, b1, 0, kK / 16, 1, 0, 0, true, inc);
      DRAIN();
      mad(c, a, b, kM, kK, kN, 0, false, false, true);
      DRAIN();
      mad(c, a, b, kM, kK, kN, 0, false, false, false);
      DRAIN();
      set_nd_para(1);
      store(data + kC, c);
    });
  }

  float twice_the_product(int row, int col) const {
    float sum = 0;
    for (int k = 0; k < kK; ++k)
      sum += static_cast<float>(values_[row * kK + k]) * static_cast<float>(values_[kB + k * kN + col]);
    return 2 * sum;
  }

 private:
  std::vector<half> values_ = small_numbers<half>(kC + kM * kN);
};

TEST_F(CubeUnit, MultipliesFractalsAndUnfoldedImages) {
  for (const bool unfolds : {false, true}) {
    const auto result = product(unfolds, [](__gm__ half* to, __cc__ float* from) {
      copy_matrix_cc_to_gm(to, from, 0, kN, kM, kN, kM, 0, F322F16, 0, false, true);
    });
    for (int index = 0; index < kM * kN; ++index)
      ASSERT_EQ(static_cast<float>(result[kC + index]), twice_the_product(index / kN, index % kN)) << index;
  }
}

TEST_F(CubeUnit, TheFixpipeRectifiesAndQuantises) {
  const auto result = product(false, [](__gm__ half* to, __cc__ float* from) {
    set_quant_pre(uint64_t{1} << 46 | __builtin_bit_cast(uint32_t, 0.5F));
    copy_matrix_cc_to_gm(to, from, 0, kN, kM, kN, kM, 0, QF322B8_PRE, 1, false, true);
  });
  const auto* bytes = reinterpret_cast<const int8_t*>(&result[kC]);
  for (int index = 0; index < kM * kN; ++index)
    ASSERT_EQ(bytes[index], std::clamp(twice_the_product(index / kN, index % kN) / 2, 0.0F, 127.0F)) << index;
}

}  // namespace
