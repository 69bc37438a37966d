// Plain loads and stores, and the scalar cache.
#include <kernel_operator.h>

#include "pattern.hpp"

PATTERN(result_is_not_flushed, 1, 2) {
  int32_t* count = env.word(0, 1);
  if (get_block_idx() == 0) {
    *count = 7;  // @result_is_not_flushed
    env.mended ? CLEAN(count) : pipe_barrier(PIPE_ALL);
    return TNOTIFY(env.signal(0), 1, NotifyOp::Set);
  }
  TWAIT(env.signal(0), 1, WaitCmp::EQ);
  *env.word(0, 2) = *count;  // @result_is_not_flushed
}

PATTERN(load_misses_own_store, 1, 1) {
  RowTile tile(0);
  for (int index = 0; index < kRowFloats; ++index) env.own()[index] = float(index);  // @load_misses_own_store
  if (env.mended) dcci(nullptr, ENTIRE_DATA_CACHE);
  DRAIN();
  TLOAD(tile, Row(env.own()));  // @load_misses_own_store
}

PATTERN(flag_is_not_flushed, 1, 2) {
  volatile int32_t* mine = env.word(0, get_block_idx());
  volatile int32_t* theirs = env.word(0, 1 - get_block_idx());
  if (get_block_idx() == 0) {
    *mine = 1;  // @flag_is_not_flushed
    if (env.mended) CLEAN(mine);
  }
  do CLEAN(theirs);
  while (*theirs == 0);
  if (get_block_idx() == 1) *mine = 1, CLEAN(mine);
}

PATTERN(payload_is_stale, 2, 1) {
  if (env.rank == 0) {
    TWAIT(env.signal(0), 1, WaitCmp::EQ);
    TSTORE(Row(env.on(1)), loaded_tile(env));  // @payload_is_stale
    DRAIN();
    return TNOTIFY(env.signal(1), 1, NotifyOp::Set);
  }
  env.local[0] = env.own()[0];
  TNOTIFY(env.signal(0), 1, NotifyOp::Set);
  TWAIT(env.signal(1), 1, WaitCmp::EQ);
  if (env.mended) CLEAN(env.own());
  env.local[1] = env.own()[1];  // @payload_is_stale
}

PATTERN(poll_has_no_dcci, 1, 2) {
  volatile int32_t* flag = env.word(0, 1);
  if (get_block_idx() == 0) {
    TWAIT(env.signal(0), 1, WaitCmp::EQ);
    return TNOTIFY(env.signal(0, 1), 1, NotifyOp::Set);
  }
  if (*flag == 0) TNOTIFY(env.signal(0), 1, NotifyOp::Set);
  while (*flag == 0) {  // @poll_has_no_dcci
    if (env.mended) CLEAN(flag);
  }
}

PATTERN(volatile_is_no_dcci, 1, 2) {
  volatile int32_t* flag = env.word(0);
  if (get_block_idx() == 0) return *flag = 1, CLEAN(flag);
  while (*flag == 0) {  // @volatile_is_no_dcci
    if (env.mended) CLEAN(flag);
  }
}

PATTERN(blocks_share_a_line, 1, 4) {
  env.word(0)[get_block_idx() * (env.mended ? kLineWords : 1)] = get_block_idx() + 1;  // @blocks_share_a_line
  dcci(nullptr, ENTIRE_DATA_CACHE);
}

PATTERN(write_back_undoes_store, 1, 2) {
  if (get_block_idx() == 0) {
    env.own()[0] = 1;  // @write_back_undoes_store
  } else {
    TSTORE(Row(env.own() + (env.mended ? 16 : 8)), loaded_tile(env));  // @write_back_undoes_store
  }
}

PATTERN(blocks_increment, 1, 4) {
  if (env.mended) return add_one(env.word(0));
  *env.word(0) += 1;  // @blocks_increment
}

PATTERN(blocks_store_the_same, 1, 4) {
  if (get_block_idx() == 0 || !env.mended) *env.word(0) = 5;  // @blocks_store_the_same
}

/// The poll is often satisfied at its first try, and then looks like any load.
PATTERN(plain_poll_orders_data, 1, 2) {
  RowTile tile = loaded_tile(env);
  int32_t* flag = env.word(0);
  if (get_block_idx() == 0) {
    TSTORE(Row(env.own()), tile);  // @plain_poll_orders_data
    if (env.mended) DRAIN();
    *flag = 1;
    return CLEAN(flag);
  }
  do CLEAN(flag);
  while (*flag == 0);
  TLOAD(tile, Row(env.own()));  // @plain_poll_orders_data
}

PATTERN(payload_is_the_flag, 2, 1) {
  RowTile tile = loaded_tile(env);
  if (env.rank == 0) {
    TADDS(tile, tile, 1.0F);
    ORDER(PIPE_V, PIPE_MTE3);
    if (env.mended) TSTORE(Row(env.on(1, 1)), tile), pipe_barrier(PIPE_MTE3);
    TSTORE(Row(env.on(1)), tile);
    if (!env.mended) TSTORE(Row(env.on(1, 1)), tile);  // @payload_is_the_flag
    return;
  }
  TWAIT(Signal(reinterpret_cast<int32_t*>(env.own())), 0, WaitCmp::NE);
  TLOAD(tile, Row(env.own(1)));  // @payload_is_the_flag
}

PATTERN(slot_sum, 1, 4) {
  int32_t* slots = env.word(0);
  for (int round = 0; round < 5; ++round) {
    AscendC::SyncAll();
    AscendC::WriteGmBypassDCache(slots + get_block_idx() * 2, 0);
    AscendC::SyncAll();
    env.own(get_block_idx())[0] = float(round);  // @slot_sum
    if (env.mended) CLEAN(env.own(get_block_idx()));
    add_one(slots + get_block_idx() * 2);
    for (int sum = 0; sum != 4;) {
      dcci(slots, ENTIRE_DATA_CACHE, CACHELINE_OUT);
      sum = slots[0] + slots[2] + slots[4] + slots[6];
    }
    env.local[get_block_idx() * kLineWords] = env.own((get_block_idx() + 1) % 4)[0];
  }
}

PATTERN(index_beyond_allocation, 1, 1) {
  env.local[kRows * kRowFloats - (env.mended ? 1 : 0)] = 1;  // @index_beyond_allocation
}

PATTERN(load_of_fresh_memory, 1, 1) {
  env.own()[0] = (env.mended ? env.local : env.fresh)[3];  // @load_of_fresh_memory
}
