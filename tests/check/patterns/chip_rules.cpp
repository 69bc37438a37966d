// What the fields of the 910's copies and products cannot say, and state that outlives an instruction.
#include <kernel_operator.h>

#include "pattern.hpp"

#define CUBE_PATTERN(name) KERNEL_PATTERN(name, __cube__, 1, 1, 1)

namespace {

using Panel = Tile<TileType::Mat, half, 32, 32, BLayout::ColMajor, 32, 32, SLayout::RowMajor>;
template <typename T>
using Strided = GlobalTensor<T, Shape<1, 1, 1, DYNAMIC, DYNAMIC>, Stride<1, 1, 1, DYNAMIC, DYNAMIC>>;

Strided<half> halves_of(const Env& env, int rows, int cols, int pitch) {
  return {reinterpret_cast<half*>(env.local), {rows, cols}, {pitch, 1}};
}

struct Product {
  explicit Product(const Env& env) : result(env.own(), {32, 32}, {32, 1}) {
    TASSIGN(panel, 0), TASSIGN(a, 0), TASSIGN(b, 0), TASSIGN(sum, 0), TASSIGN(other, 4096);
    TLOAD(panel, halves_of(env, 32, 32, 32));
    pipe_barrier(PIPE_ALL);
    TMOV(a, panel), TMOV(b, panel);
    pipe_barrier(PIPE_ALL);
  }

  Panel panel;
  TileLeft<half, 32, 32> a;
  TileRight<half, 32, 32> b;
  TileAcc<float, 32, 32> sum, other;
  Strided<float> result;
};

template <typename Accumulator>
void store_16_of_32_rows(Product& product) {
  TileLeft<half, 32, 32, 16> a;
  Accumulator sum;
  TASSIGN(a, 0), TASSIGN(sum, 0);
  TMATMUL(sum, a, product.b);
  pipe_barrier(PIPE_ALL);
  TSTORE(Strided<float>(product.result.data(), {16, 32}, {32, 1}), sum);  // @accumulator_is_not_compact
}

}  // namespace

CUBE_PATTERN(accumulator_is_not_compact) {
  Product product(env);
  env.mended ? store_16_of_32_rows<TileAccCompact<float, 32, 32, 16>>(product)
             : store_16_of_32_rows<TileAcc<float, 32, 32, 16>>(product);
}

CUBE_PATTERN(adds_to_another_accumulator) {
  Product it(env);
  TMATMUL(it.sum, it.a, it.b);
  pipe_barrier(PIPE_M);
  TMATMUL_ACC(env.mended ? it.sum : it.other, it.sum, it.a, it.b);  // @adds_to_another_accumulator
}

CUBE_PATTERN(no_product_is_final) {
  Product it(env);
  env.mended ? TMATMUL<AccPhase::Final>(it.sum, it.a, it.b) : TMATMUL<AccPhase::Partial>(it.sum, it.a, it.b);
  TSTORE<STPhase::Final>(it.result, it.sum);  // @no_product_is_final
}

CUBE_PATTERN(two_products_are_final) {
  Product it(env);
  env.mended ? TMATMUL<AccPhase::Partial>(it.sum, it.a, it.b) : TMATMUL<AccPhase::Final>(it.sum, it.a, it.b);
  pipe_barrier(PIPE_M);
  TMATMUL_ACC<AccPhase::Final>(it.sum, it.sum, it.a, it.b);  // @two_products_are_final
  TSTORE<STPhase::Final>(it.result, it.sum);
}

CUBE_PATTERN(window_is_off_its_fractal) {
  Product it(env);
  TileRight<half, 16, 16> corner;
  TASSIGN(corner, 4096);
  TEXTRACT(corner, it.panel, env.mended ? 16 : 3, 0);  // @window_is_off_its_fractal
}

CUBE_PATTERN(pitch_has_17_bits) {
  Product it(env);
  TLOAD(it.panel, halves_of(env, 2, 32, env.mended ? 4096 : 65536));  // @pitch_has_17_bits
}

CUBE_PATTERN(plain_mat_rows_are_no_blocks) {
  Tile<TileType::Mat, half, 2, 16> rows;
  TASSIGN(rows, 0);
  TLOAD(rows, halves_of(env, 2, 16, env.mended ? 32 : 20));  // @plain_mat_rows_are_no_blocks
}

CUBE_PATTERN(tensor_is_wider_than_accumulator) {
  Product it(env);
  TMATMUL(it.sum, it.a, it.b);
  pipe_barrier(PIPE_ALL);
  TSTORE(Strided<float>(env.own(), {32, env.mended ? 32 : 64}, {64, 1}), it.sum);  // @tensor_is_wider_than_accumulator
}

PATTERN(column_is_stored_together, 1, 1) {
  Tile<TileType::Vec, float, 8, 1, BLayout::ColMajor> column;
  loaded_tile(env);
  TASSIGN(column, 0);
  TSTORE(Strided<float>(env.own(), {8, 1}, {env.mended ? 1 : 2, 1}), column);  // @column_is_stored_together
}

PATTERN(inner_stride_is_ignored, 1, 1) {
  RowTile tile(0);
  TLOAD(tile, Strided<float>(env.local, {1, kRowFloats}, {128, env.mended ? 1 : 2}));  // @inner_stride_is_ignored
}

KERNEL_PATTERN(atomics_outlive_kernel, __vector__, 1, 1, 2) {
  TSTORE(Row(env.own()), loaded_tile(env));  // @atomics_outlive_kernel
  set_atomic_f32();
  if (env.mended) set_atomic_none();
}

KERNEL_PATTERN(flag_counts_past_15, __mix__(1, 2), 1, 1, 1) {
  for (int signal = 0; signal < (env.mended ? 15 : 16); ++signal) {
    if ASCEND_IS_AIC
      AscendC::CrossCoreSetFlag<2, PIPE_FIX>(0);  // @flag_counts_past_15
    if ASCEND_IS_AIV
      AscendC::CrossCoreWaitFlag(0);
  }
}

KERNEL_PATTERN(all_pipes_send_a_flag, __mix__(1, 2), 1, 1, 1) {
  if ASCEND_IS_AIC
    ffts_cross_core_sync(env.mended ? PIPE_FIX : PIPE_ALL, getFFTSMsg(2, 0));  // @all_pipes_send_a_flag
  if ASCEND_IS_AIV
    wait_flag_dev(0);
}

KERNEL_PATTERN(flag_is_the_barriers, __mix__(1, 2), 1, 1, 1) {
  const int id = env.mended ? 10 : 13;
  if ASCEND_IS_AIC
    ffts_cross_core_sync(PIPE_FIX, getFFTSMsg(2, id));
  SYNCALL<SyncCoreType::Mix>();  // @flag_is_the_barriers
  if ASCEND_IS_AIV
    wait_flag_dev(id);
}

PATTERN(cleans_the_wrong_cache, 1, 1) {
  *env.local = 1;  // @cleans_the_wrong_cache
  dcci(env.local, SINGLE_CACHE_LINE, env.mended ? CACHELINE_OUT : CACHELINE_UB);
  DRAIN();
  loaded_tile(env);
}
