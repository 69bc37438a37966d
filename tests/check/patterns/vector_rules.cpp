// What the 910's vector instructions ask of their operands and of the core's state.
#include "pattern.hpp"

namespace {

template <typename T, int kCount, int kCols = kRowFloats>
struct Filled : Tile<TileType::Vec, T, kCount, kCols, BLayout::RowMajor, DYNAMIC, DYNAMIC> {
  explicit Filled(int offset, int rows = kCount) : Filled::Tile(rows, kCols) {
    TASSIGN(*this, offset);
    TEXPANDS(*this, T(1));
    pipe_barrier(PIPE_ALL);
  }
};

}  // namespace

PATTERN(reciprocal_in_place, 1, 1) {
  Filled<float, 1> result(env.mended ? 256 : 0);
  TRECIP(result, Filled<float, 1>(0));  // @reciprocal_in_place
}

PATTERN(scratch_is_a_source, 1, 1) {
  Filled<int32_t, 1> result(0), value(256);
  TXORS(result, value, 3, Filled<int32_t, 1>(env.mended ? 512 : 256));  // @scratch_is_a_source
}

PATTERN(xor_in_place, 1, 1) {
  Filled<int32_t, 1> result(env.mended ? 512 : 0), value(0);
  TXOR(result, value, value, Filled<int32_t, 1>(256));  // @xor_in_place
}

PATTERN(widens_in_place, 1, 1) {
  Filled<float, 8> wide(env.mended ? 4096 : 0);
  TCVT(wide, Filled<half, 8>(0), RoundMode::CAST_NONE);  // @widens_in_place
}

PATTERN(result_overtakes_source, 1, 1) {
  Filled<float, 8> sum(env.mended ? 0 : 512);
  TADDS(sum, Filled<float, 8>(256), 1);  // @result_overtakes_source
}

PATTERN(broadcast_row_is_overwritten, 1, 1) {
  Filled<float, 8> rows(0);
  TCOLEXPANDMUL(rows, rows, Filled<float, 1>(env.mended ? 7 * 256 : 0));  // @broadcast_row_is_overwritten
}

PATTERN(scratch_is_too_narrow, 1, 1) {
  Filled<float, 8, 256> rows(0);
  Filled<float, 8, 8> maxima(8192);
  if (env.mended) return static_cast<void>(TROWMAX(maxima, rows, Filled<float, 8>(16384)));
  TROWMAX(maxima, rows, Filled<float, 8, 8>(16384));  // @scratch_is_too_narrow
}

PATTERN(scratch_is_too_short, 1, 1) {
  Filled<int32_t, 8> result(0), value(4096);
  Filled<int32_t, 4> tmp(8192), neighbour(8192 + (env.mended ? 2048 : 1024));
  TXORS(result, value, 3, tmp);  // @scratch_is_too_short
  pipe_barrier(PIPE_V);
  TADD(neighbour, neighbour, neighbour);  // @scratch_is_too_short
}

PATTERN(transpose_is_empty, 1, 1) {
  Filled<float, 16, 16> turned(0), tmp(4096);
  TTRANS(turned, Filled<float, 16, 16>(2048, env.mended ? 16 : 0), tmp);  // @transpose_is_empty
}

PATTERN(values_lie_in_one_row, 1, 1) {
  Filled<float, 8> rows(0);
  if (env.mended) return static_cast<void>(TROWEXPAND(rows, Filled<float, 8, 8>(4096)));
  TROWEXPAND(rows, Filled<float, 1, 8>(4096));  // @values_lie_in_one_row
}

PATTERN(mask_is_not_restored, 1, 1) {
  Filled<float, 1> row(0);
  set_vector_mask(0, 5);
  if (env.mended) set_vector_mask(-1, -1);
  TADD(row, row, row);  // @mask_is_not_restored
}

KERNEL_PATTERN(mask_outlives_kernel, __vector__, 1, 1, 2) {
  RowTile row = loaded_tile(env);
  TADD(row, row, row);  // @mask_outlives_kernel
  set_mask_count();
  if (env.mended) set_mask_norm();
}

PATTERN(flag_clashes_with_expand, 1, 1) {
  Filled<float, 8> rows(0), values(4096);
  const event_t id = env.mended ? EVENT_ID1 : EVENT_ID0;
  set_flag(PIPE_V, PIPE_S, id);
  TROWEXPAND(rows, values);  // @flag_clashes_with_expand
  wait_flag(PIPE_V, PIPE_S, id);
}

/// Only some instructions wait for their own results, or for those before them.
PATTERN(only_reductions_end_in_a_barrier, 1, 1) {
  Filled<float, 8> rows(0);
  Filled<float, 1> row(4096), doubled(8192);
  env.mended ? TCOLSUM(row, rows) : TMULS(row, rows, 2);
  TADD(doubled, row, row);  // @only_reductions_end_in_a_barrier
}

PATTERN(only_scalar_loops_drain_the_unit, 1, 1) {
  Filled<int32_t, 1> value(0), counts(256), result(512);
  TADD(value, counts, counts);
  env.mended ? TSHL(result, value, counts) : TSHLS(result, value, 1);  // @only_scalar_loops_drain_the_unit
}

PATTERN(repeats_wrap, 1, 1) {
  vector_dup((__ubuf__ float*)0, 0, env.mended ? 255 : 256, 1, 1, 8, 8);  // @repeats_wrap
}

PATTERN(window_is_off_its_block, 1, 1) {
  const RowTile row = loaded_tile(env);
  Tile<TileType::Vec, float, 1, 16> window;
  TASSIGN(window, 1024);
  TEXTRACT(window, row, 0, env.mended ? 8 : 5);  // @window_is_off_its_block
}
