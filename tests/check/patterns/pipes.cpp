// The pipes of one core, its flags and its tiles.
#include "pattern.hpp"

PATTERN(add_before_load, 1, 1) {
  RowTile tile(0);
  TLOAD(tile, Row(env.local));  // @add_before_load
  if (env.mended) ORDER(PIPE_MTE2, PIPE_V);
  TADDS(tile, tile, 1.0F);  // @add_before_load
}

PATTERN(load_overwrites_operand, 1, 1) {
  RowTile tile = loaded_tile(env);
  RowTile sum(256);
  TADD(sum, tile, tile);  // @load_overwrites_operand
  if (env.mended) ORDER(PIPE_V, PIPE_MTE3), ORDER(PIPE_MTE3, PIPE_MTE2);
  TLOAD(tile, Row(env.own()));  // @load_overwrites_operand
}

PATTERN(put_after_store, 2, 1) {
  RowTile staging(256);
  TSTORE(Row(env.local + kRowFloats), loaded_tile(env));  // @put_after_store
  if (env.mended) ORDER(PIPE_MTE3, PIPE_MTE2);
  TPUT(Row(env.on(1 - env.rank)), Row(env.local + kRowFloats), staging);  // @put_after_store
}

PATTERN(flag_clashes_with_put, 2, 1) {
  RowTile staging(0);
  const event_t id = env.mended ? EVENT_ID4 : EVENT_ID0;
  set_flag(PIPE_MTE3, PIPE_MTE2, id);                        // @flag_clashes_with_put
  TPUT(Row(env.on(1 - env.rank)), Row(env.local), staging);  // @flag_clashes_with_put
  wait_flag(PIPE_MTE3, PIPE_MTE2, id);
}

PATTERN(fill_races_with_scalar, 1, 1) {
  Tile<TileType::Vec, float, 1, kRowFloats, BLayout::RowMajor, 1, 60> part;
  Tile<TileType::Vec, float, 1, kRowFloats, BLayout::RowMajor, 1, kRowFloats, SLayout::NoneBox, 512, PadValue::Min>
      tile;
  loaded_tile(env);
  TASSIGN(part, 0), TASSIGN(tile, 0);
  TFILLPAD_INPLACE(tile, part);  // @fill_races_with_scalar
  if (env.mended) ORDER(PIPE_V, PIPE_S);
  for (int index = 60; index < kRowFloats; ++index) tile.SetValue(index, 2);  // @fill_races_with_scalar
}

PATTERN(scalar_write_is_not_fenced, 1, 1) {
  RowTile tile = loaded_tile(env);
  for (int index = 0; index < kRowFloats; ++index) tile.SetValue(index, 2);  // @scalar_write_is_not_fenced
  if (env.mended) dsb(DSB_UB);
  TADDS(tile, tile, 1.0F);  // @scalar_write_is_not_fenced
}

/// With a scratch tile, TCI runs on the vector pipe.
PATTERN(flag_on_wrong_pipe, 1, 1) {
  using Numbers = RowTileOf<int32_t>;
  Numbers numbers(0);
  Tile<TileType::Vec, float, 1, 512> scratch;
  TASSIGN(scratch, 1024);
  TCI<Numbers, decltype(scratch), int32_t, 1>(numbers, 100, scratch);  // @flag_on_wrong_pipe
  env.mended ? ORDER(PIPE_V, PIPE_MTE3) : ORDER(PIPE_S, PIPE_MTE3);
  TSTORE(Rows<1, int32_t>(env.word(0)), numbers);  // @flag_on_wrong_pipe
}

PATTERN(no_vector_barrier, 1, 1) {
  RowTile tile = loaded_tile(env);
  RowTileOf<half> narrow(256);
  TCVT(narrow, tile, RoundMode::CAST_RINT);  // @no_vector_barrier
  ORDER(PIPE_MTE2, PIPE_V);
  if (env.mended) pipe_barrier(PIPE_V);
  TADD(narrow, narrow, narrow);  // @no_vector_barrier
}

PATTERN(vector_overwrites_operand, 1, 1) {
  RowTile one = loaded_tile(env);
  RowTile other = loaded_tile(env, 256);
  RowTile sum(512);
  TADD(sum, one, one);  // @vector_overwrites_operand
  if (env.mended) pipe_barrier(PIPE_V);
  TADDS(one, other, 1.0F);  // @vector_overwrites_operand
}

PATTERN(ping_overlaps_pong, 2, 1) {
  RowTile ping(0);
  RowTile pong(env.mended ? 256 : 128);
  TPUT(Rows<4>(env.on(1 - env.rank)), Rows<4>(env.local), ping, pong);  // @ping_overlaps_pong
}

KERNEL_PATTERN(small_products_need_a_barrier, __cube__, 1, 1, 1) {
  Tile<TileType::Mat, float, 16, 16, BLayout::ColMajor, 16, 16, SLayout::RowMajor> square;
  TileLeft<float, 16, 16> left;
  TileRight<float, 16, 16> right;
  TileAcc<float, 16, 16> sum;
  TASSIGN(square, 0), TASSIGN(left, 0), TASSIGN(right, 0), TASSIGN(sum, 0);
  TLOAD(square, GlobalTensor<float, Shape<1, 1, 1, 16, 16>, Stride<1, 1, 1, 16, 1>>(env.local));
  ORDER(PIPE_MTE2, PIPE_MTE1);
  TMOV(left, square), TMOV(right, square);
  ORDER(PIPE_MTE1, PIPE_M);
  TMATMUL(sum, left, right);  // @small_products_need_a_barrier
  if (env.mended) pipe_barrier(PIPE_M);
  TMATMUL_ACC(sum, left, right);  // @small_products_need_a_barrier
}

PATTERN(flag_is_set_twice, 1, 1) {
  set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);                           // @flag_is_set_twice
  set_flag(PIPE_V, PIPE_MTE2, env.mended ? EVENT_ID1 : EVENT_ID0);  // @flag_is_set_twice
  wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
  wait_flag(PIPE_V, PIPE_MTE2, env.mended ? EVENT_ID1 : EVENT_ID0);
}

PATTERN(flag_is_left_set, 1, 1) {
  set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);  // @flag_is_left_set
  if (env.mended) wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
}

PATTERN(wait_left_its_condition, 1, 1) {
  set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
  for (int step = 0; step < 4; ++step) {
    wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);  // @wait_left_its_condition
    if (step < 2 || env.mended) set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
  }
  wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
}

PATTERN(barrier_on_foreign_pipe, 1, 1) {
  pipe_barrier(env.mended ? PIPE_MTE3 : PIPE_FIX);  // @barrier_on_foreign_pipe
}

PATTERN(barrier_on_scalar_unit, 1, 1) {
  pipe_barrier(env.mended ? PIPE_V : PIPE_S);  // @barrier_on_scalar_unit
}

PATTERN(tile_beyond_ub, 1, 1) {
  RowTile tile(192 * 1024 - (env.mended ? 256 : 224));
  TLOAD(tile, Row(env.local));  // @tile_beyond_ub
}

PATTERN(tile_is_misaligned, 1, 1) {
  RowTile tile = loaded_tile(env);
  RowTile sum(env.mended ? 288 : 272);
  TADD(sum, tile, tile);  // @tile_is_misaligned
}

PATTERN(tile_is_never_loaded, 1, 1) {
  RowTile tile = loaded_tile(env);
  RowTile other = env.mended ? loaded_tile(env, 256) : RowTile(256);
  TADD(tile, tile, other);  // @tile_is_never_loaded
  ORDER(PIPE_V, PIPE_MTE3);
  TSTORE(Row(env.own()), tile);  // @tile_is_never_loaded
}

PATTERN(padding_is_stored, 1, 1) {
  using Part = GlobalTensor<float, Shape<1, 1, 1, 1, DYNAMIC>, Stride<1, 1, 1, kRowFloats, 1>>;
  using Valid = Tile<TileType::Vec, float, 1, kRowFloats, BLayout::RowMajor, 1, DYNAMIC>;
  Valid loaded(40);
  Valid stored(env.mended ? 40 : 48);
  RowTile whole(0);
  RowTile result(256);
  TASSIGN(loaded, 0), TASSIGN(stored, 256);
  TLOAD(loaded, Part(env.local, {40}));
  ORDER(PIPE_MTE2, PIPE_V);
  TADDS(result, whole, 1.0F);
  ORDER(PIPE_V, PIPE_MTE3);
  TSTORE(Part(env.own(), {stored.GetValidCol()}), stored);  // @padding_is_stored
}
