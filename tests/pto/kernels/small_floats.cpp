// The 950's floats of 8 and 4 bits: conversions, quantisation and products.
#include "kernel.hpp"

namespace {

template <typename T>
constexpr int kInByte = pto_detail::kValuesInElement<T>;

/// The mode is a RoundMode, plus 8 to saturate.
template <typename To, typename From>
void convert(const Arrays& arrays) {
  constexpr int kCount = 256;
  auto result = placed_at<Vec<To, 1, kCount>>(4096);
  for (std::int64_t first = 0; first * sizeof(From) < arrays.bytes[0] * std::size_t{kInByte<From>}; first += kCount) {
    TCVT(result, loaded<Vec<From, 1, kCount>>(arrays.as<From>(0) + first / kInByte<From>, 0),
         static_cast<RoundMode>(arrays.mode % 8), arrays.mode >= 8 ? SaturationMode::ON : SaturationMode::OFF);
    store(arrays.as<To>(1) + first / kInByte<To>, result);
  }
}

template <MxQuantAlg kAlgorithm, typename Code, typename T>
void quantise(const Arrays& arrays) {
  auto codes = placed_at<Vec<Code, 32, 128>>(16384);
  auto exponents = placed_at<Vec<uint8_t, 1, 128>>(24576);
  auto maxima = placed_at<Vec<T, 1, 128>>(25600);
  auto factors = placed_at<Vec<T, 1, 128>>(26624);
  TQUANT<1, kAlgorithm>(codes, loaded<Vec<T, 32, 128>>(arrays.at[0], 0), &exponents, &maxima, &factors);
  store(arrays.at[1], codes);
  store(arrays.at[2], exponents);
}

constexpr int kM = 32;
constexpr int kK = 128;
constexpr int kN = 64;
constexpr int kGroups = kK / 32;

/// B comes transposed, so that pairs and groups lie along K in both.
template <typename A, typename B, bool kIsScaled>
void multiply(const Arrays& arrays) {
  using Scale = float8_e8m0_t;
  const auto left = operand_from<TileLeft<A, kM, kK>>(arrays.at[0]);
  auto b = placed_at<Tile<TileType::Mat, B, kK, kN, BLayout::RowMajor, kK, kN, SLayout::ColMajor>>(0);
  TLOAD(b, GlobalTensor<B, TileShape2D<B, kK, kN, Layout::DN>, BaseShape2D<B, kK, kN, Layout::DN>, Layout::DN>(
               arrays.as<B>(1)));
  DRAIN();
  const auto right = moved<TileRight<B, kK, kN>>(b);
  auto sums = placed_at<TileAcc<float, kM, kN>>(0);
  if constexpr (kIsScaled) {
    auto of_a =
        placed_at<Tile<TileType::Mat, Scale, kM, kGroups, BLayout::RowMajor, kM, kGroups, SLayout::RowMajor, 32>>(0);
    auto of_b =
        placed_at<Tile<TileType::Mat, Scale, kGroups, kN, BLayout::ColMajor, kGroups, kN, SLayout::ColMajor, 32>>(1024);
    TLOAD(of_a, GlobalTensor<Scale, TileShape2D<Scale, kM, kGroups, Layout::MX_A_ND>,
                             BaseShape2D<Scale, kM, kGroups, Layout::MX_A_ND>, Layout::MX_A_ND>(arrays.as<Scale>(3)));
    TLOAD(of_b, GlobalTensor<Scale, Shape<1, 1, 1, kGroups, kN>, BaseShape2D<Scale, kGroups, kN, Layout::MX_B_DN>,
                             Layout::MX_B_DN>(arrays.as<Scale>(4)));
    DRAIN();
    const auto left_scales = moved<TileLeftScale<Scale, kM, kGroups>>(of_a);
    TMATMUL_MX(sums, left, left_scales, right, moved<TileRightScale<Scale, kGroups, kN>>(of_b));
  } else {
    TMATMUL(sums, left, right);
  }
  store(arrays.at[2], sums);
}

using e4m3 = float8_e4m3_t;
using e5m2 = float8_e5m2_t;
using hif8 = hifloat8_t;
using e2m1 = float4_e2m1x2_t;
using e1m2 = float4_e1m2x2_t;

}  // namespace

#define BOTH_WAYS(narrow, wide)                                                \
  KERNEL(__vector__, wide##_to_##narrow, 1) { convert<narrow, wide>(arrays); } \
  KERNEL(__vector__, narrow##_to_##wide, 1) { convert<wide, narrow>(arrays); }
BOTH_WAYS(e4m3, float)
BOTH_WAYS(e5m2, float)
BOTH_WAYS(hif8, float)
BOTH_WAYS(e2m1, bfloat16_t)
BOTH_WAYS(e1m2, bfloat16_t)
KERNEL(__vector__, half_to_hif8, 1) { convert<hif8, half>(arrays); }

KERNEL(__vector__, quantise_e4m3, 1) { quantise<MxQuantAlg::OcpMxFp8E4M3, e4m3, float>(arrays); }
KERNEL(__vector__, quantise_e2m1, 1) { quantise<MxQuantAlg::OcpMxFp4E2M1, e2m1, bfloat16_t>(arrays); }

KERNEL(__cube__, e4m3_by_e5m2, 1) { multiply<e4m3, e5m2, false>(arrays); }
KERNEL(__cube__, hif8_by_hif8, 1) { multiply<hif8, hif8, false>(arrays); }
KERNEL(__cube__, scaled_e5m2_by_e4m3, 1) { multiply<e5m2, e4m3, true>(arrays); }
KERNEL(__cube__, scaled_e2m1_by_e1m2, 1) { multiply<e2m1, e1m2, true>(arrays); }
