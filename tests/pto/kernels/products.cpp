// Products by a vector, in TF32, through scales, in a chain and of an unfolded image.
#include "kernel.hpp"

namespace {

template <typename Sum, typename T, int kM, int kK, int kN>
TileAcc<Sum, kM, kN> product_of(void* a, void* b) {
  auto sums = placed_at<TileAcc<Sum, kM, kN>>(0);
  const auto left = operand_from<TileLeft<T, kM, kK>>(a);
  TMATMUL(sums, left, operand_from<TileRight<T, kK, kN>>(b));
  DRAIN();
  return sums;
}

}  // namespace

KERNEL(__cube__, by_vector, 1) {
  const auto row = loaded<Tile<TileType::Mat, half, 1, 256>>(arrays.at[0], 0);
  auto left = placed_at<TileLeft<half, 1, 256>>(0);
  TEXTRACT(left, row, 0, 0);
  DRAIN();
  const auto right = operand_from<TileRight<half, 256, 48>>(arrays.at[1]);
  auto sums = placed_at<TileAcc<float, 16, 48, 1, 48>>(0);
  TGEMV(sums, left, right);
  DRAIN();
  TGEMV_ACC(sums, sums, left, right);
  DRAIN();
  TSTORE(Matrix<float, 1, 48>(arrays.as<float>(2)), sums);
}

KERNEL(__cube__, in_tf32, 1) {
  const TileLeft<float, 16, 16> any;
  any.SetMadTF32Mode(arrays.mode == 0 ? RoundMode::CAST_RINT : RoundMode::CAST_ROUND);
  store(arrays.at[2], product_of<float, float, 16, 16, 16>(arrays.at[0], arrays.at[1]));
  any.ResetMadMode();
  store(arrays.at[3], product_of<float, float, 16, 16, 16>(arrays.at[0], arrays.at[1]));
}

KERNEL(__cube__, dequantised, 1) {
  const auto sums = product_of<int32_t, int8_t, 32, 64, 32>(arrays.at[0], arrays.at[1]);
  TSTORE(Matrix<half, 32, 32>(arrays.as<half>(3)), sums, uint64_t{__builtin_bit_cast(uint32_t, 0.25F)});
  const auto scales =
      moved<Tile<TileType::Scaling, uint64_t, 1, 32>>(loaded<Tile<TileType::Mat, uint64_t, 1, 32>>(arrays.at[2], 0));
  TSTORE_FP(Matrix<half, 32, 32>(arrays.as<half>(4)), sums, scales);
}

/// The first product goes back to L1, into the lower right of a matrix that is then multiplied again.
KERNEL(__cube__, chained, 1) {
  const auto first = product_of<float, half, 16, 32, 16>(arrays.at[0], arrays.at[1]);
  auto matrix = loaded<Mat<half, 32, 32>>(arrays.at[2], 8192);
  TINSERT<decltype(matrix), decltype(first), ReluPreMode::NormalRelu>(matrix, first, 16, 16);
  DRAIN();
  const auto left = moved<TileLeft<half, 32, 32>>(matrix);
  auto sums = placed_at<TileAcc<float, 32, 16>>(0);
  TMATMUL(sums, left, operand_from<TileRight<half, 32, 16>>(arrays.at[1]));
  store(arrays.at[3], sums);
}

/// 13 rows of a product go over a matrix in L1, which a product by the identity then shows.
KERNEL(__cube__, moved_back, 1) {
  product_of<float, half, 16, 16, 16>(arrays.at[0], arrays.at[1]);
  auto matrix = loaded<Mat<half, 16, 16>>(arrays.at[2], 8192);
  TMOV(matrix, placed_at<TileAcc<float, 16, 16, 13, 16>>(0));
  DRAIN();
  auto sums = placed_at<TileAcc<float, 16, 16>>(0);
  TMATMUL(sums, moved<TileLeft<half, 16, 16>>(matrix), placed_at<TileRight<half, 16, 16>>(0));
  store(arrays.at[3], sums);
}

/// The load and the padding of a short matrix need no barrier between them.
KERNEL(__cube__, padded, 1) {
  auto part = placed_at<Tile<TileType::Mat, half, 32, 64, BLayout::ColMajor, 19, 21, SLayout::RowMajor>>(8192);
  TLOAD(part, Matrix<half, 19, 21>(arrays.as<half>(0)));
  TFILLPAD(part, part);
  DRAIN();
  const auto left = moved<TileLeft<half, 32, 64>>(placed_at<Mat<half, 32, 64>>(8192));
  auto sums = placed_at<TileAcc<float, 32, 16>>(0);
  TMATMUL(sums, left, operand_from<TileRight<half, 64, 16>>(arrays.at[1]));
  store(arrays.at[2], sums);
}

/// 3x3 filters over 32 channels of 8x8, with a border of 1. The mode is the stride.
KERNEL(__cube__, convolved, 1) {
  constexpr int kDepth = 2 * 9 * 16;
  auto image = placed_at<ConvTile<TileType::Mat, half, 4096, Layout::NC1HWC0, ConvTileShape<1, 2, 8, 8, 16>>>(0);
  auto filters =
      placed_at<ConvTile<TileType::Mat, half, 32 * kDepth, Layout::FRACTAL_Z, ConvTileShape<2, 3, 3, 16, 16>>>(8192);
  TLOAD(image,
        GlobalTensor<half, Shape<1, 2, 8, 8, 16>, Stride<2048, 1024, 128, 16, 1>, Layout::NC1HWC0>(arrays.as<half>(0)));
  TLOAD(filters, GlobalTensor<half, Shape<2, 3, 3, 16, 16>, Stride<2304, 768, 256, 16, 1>, Layout::FRACTAL_Z>(
                     arrays.as<half>(1)));
  DRAIN();
  const uint8_t border[] = {1, 1, 1, 1};
  image.SetFmapH(8);
  image.SetFmapW(8);
  image.SetFilterH(3);
  image.SetFilterW(3);
  image.SetStrideH(arrays.mode);
  image.SetStrideW(arrays.mode);
  image.SetChannelSize(32);
  image.SetDstStride(1);
  image.SetPadListArray(border);
  auto left = placed_at<TileLeft<half, 16, kDepth>>(0);
  auto right = placed_at<TileRight<half, kDepth, 16>>(0);
  auto sums = placed_at<TileAcc<float, 16, 16>>(0);
  TEXTRACT(right, filters, 0, 0);
  for (int pixel = 0; pixel < 64 / (arrays.mode * arrays.mode); pixel += 16) {
    TIMG2COL<decltype(left), decltype(image), SetFmatrixMode::FMATRIX_A_AUTO>(left, image, pixel, 0);
    DRAIN();
    TMATMUL(sums, left, right);
    store(arrays.as<float>(2) + 16 * pixel, sums);
  }
}
