// Signals between ranks: what they order, and what they do not.
#include "pattern.hpp"

PATTERN(notify_overtakes_store, 2, 1) {
  RowTile tile = loaded_tile(env);
  if (env.rank == 0) {
    TSTORE(Row(env.on(1)), tile);  // @notify_overtakes_store
    if (env.mended) DRAIN();
    TNOTIFY(env.signal(1), 1, NotifyOp::Set);
  } else {
    TWAIT(env.signal(1), 1, WaitCmp::EQ);
    TLOAD(tile, Row(env.own()));  // @notify_overtakes_store
  }
}

PATTERN(notify_overtakes_put, 2, 1) {
  RowTile tile(0);
  if (env.rank == 0) {
    TPUT(Rows<4>(env.on(1)), Rows<4>(env.local), tile);  // @notify_overtakes_put
    if (env.mended) ORDER(PIPE_MTE3, PIPE_S), dsb(DSB_DDR);
    TNOTIFY(env.signal(1), 1, NotifyOp::AtomicAdd);
  } else {
    TWAIT(env.signal(1), 1, WaitCmp::GE);
    CLEAN(env.own(3));
    env.local[0] = env.own(3)[0];  // @notify_overtakes_put
  }
}

PATTERN(notify_overtakes_read, 2, 1) {
  RowTile tile = loaded_tile(env);
  if (env.rank == 0) {
    TLOAD(tile, Row(env.on(1)));  // @notify_overtakes_read
    if (env.mended) ORDER(PIPE_MTE2, PIPE_S);
    TNOTIFY(env.signal(1), 1, NotifyOp::Set);
  } else {
    TWAIT(env.signal(1), 1, WaitCmp::EQ);
    TSTORE(Row(env.own()), tile);  // @notify_overtakes_read
  }
}

PATTERN(no_fence, 2, 1) {
  if (env.rank == 1) return;
  TSTORE(Row(env.on(1)), loaded_tile(env));  // @no_fence
  pipe_barrier(PIPE_ALL);
  if (env.mended) dsb(DSB_DDR);
  TNOTIFY(env.signal(1), 1, NotifyOp::Set);  // @no_fence
}

PATTERN(counts_too_few, 3, 1) {
  RowTile tile = loaded_tile(env);
  if (env.rank != 0) {
    TSTORE(Row(env.on(0, env.rank)), tile);  // @counts_too_few
    DRAIN();
    TNOTIFY(env.signal(0), 1, NotifyOp::AtomicAdd);
    return;
  }
  TWAIT(env.signal(0), env.mended ? 2 : 1, WaitCmp::GE);
  TLOAD(tile, Row(env.own(1)));  // @counts_too_few
}

/// One producer's two rounds can stand in for the other's first.
PATTERN(counter_mixes_rounds, 3, 1) {
  RowTile tile = loaded_tile(env);
  for (int round = 1; round <= 2; ++round) {
    if (env.rank != 0) {
      TSTORE(Row(env.on(0, round * 4 + env.rank)), tile);  // @counter_mixes_rounds
      DRAIN();
      TNOTIFY(env.signal(0, env.mended ? round : 0), 1, NotifyOp::AtomicAdd);
    } else {
      TWAIT(env.signal(0, env.mended ? round : 0), env.mended ? 2 : 2 * round, WaitCmp::GE);
      TLOAD(tile, Row(env.own(round * 4 + 1)));  // @counter_mixes_rounds
      pipe_barrier(PIPE_ALL);
    }
  }
}

PATTERN(epoch_barrier, 3, 1) {
  RowTile tile = loaded_tile(env);
  int epoch = 0;
  const auto barrier = [&] {
    DRAIN();
    for (int peer = 0; peer < env.ranks; ++peer) TNOTIFY(env.signal(peer), 1, NotifyOp::AtomicAdd);
    TWAIT(env.signal(env.rank), ++epoch * env.ranks, WaitCmp::GE);
  };
  for (int round = 0; round < 4; ++round) {
    TSTORE(Row(env.on((env.rank + 1) % env.ranks)), tile);  // @epoch_barrier
    barrier();
    TLOAD(tile, Row(env.own()));  // @epoch_barrier
    env.mended ? barrier() : DRAIN();
  }
}

KERNEL_PATTERN(set_works_once, __vector__, 2, 1, 2) {
  RowTile tile = loaded_tile(env);
  const int value = env.mended ? env.round : 1;
  TSTORE(Row(env.on(1 - env.rank, env.round)), tile);  // @set_works_once
  DRAIN();
  TNOTIFY(env.signal(1 - env.rank), value, NotifyOp::Set);
  TWAIT(env.signal(env.rank), value, WaitCmp::GE);  // @set_works_once
  TLOAD(tile, Row(env.own(env.round)));
}

KERNEL_PATTERN(counter_is_not_reset, __vector__, 3, 1, 3) {
  RowTile tile = loaded_tile(env);
  TSTORE(Row(env.on((env.rank + 1) % env.ranks, env.round)), tile);
  DRAIN();
  for (int peer = 0; peer < env.ranks; ++peer) TNOTIFY(env.signal(peer, env.rank), 1, NotifyOp::AtomicAdd);
  for (int peer = 0; peer < env.ranks; ++peer)
    TWAIT(env.signal(env.rank, peer), 1, WaitCmp::GE);  // @counter_is_not_reset
  TLOAD(tile, Row(env.own(env.round)));
  for (int peer = 0; env.mended && peer < env.ranks; ++peer)
    TNOTIFY(env.signal(env.rank, peer), -1, NotifyOp::AtomicAdd);
}

PATTERN(layers_share_a_window, 2, 1) {
  RowTile tile = loaded_tile(env);
  for (int layer = 0; layer < 2; ++layer) {
    const int place = env.mended ? layer : 0;
    TSTORE(Row(env.on(1 - env.rank, place)), tile);  // @layers_share_a_window
    DRAIN();
    TNOTIFY(env.signal(1 - env.rank, place), 1, NotifyOp::AtomicAdd);
    TWAIT(env.signal(env.rank, place), 1, WaitCmp::GE);
    TLOAD(tile, Row(env.own(place)));  // @layers_share_a_window
    pipe_barrier(PIPE_ALL);
  }
}

PATTERN(clear_races_with_add, 2, 1) {
  if (env.rank == 0) {
    TNOTIFY(env.signal(0), 0, NotifyOp::Set);  // @clear_races_with_add
    TNOTIFY(env.signal(1, 1), 1, NotifyOp::Set);
  } else {
    if (env.mended) TWAIT(env.signal(1, 1), 1, WaitCmp::EQ);
    TNOTIFY(env.signal(0), 1, NotifyOp::AtomicAdd);  // @clear_races_with_add
  }
}

/// Each Set is a cached store, and the chip keeps whichever line is written back last.
PATTERN(sets_race, 2, 1) {
  TNOTIFY(env.signal(0, env.mended ? env.rank : 0), 1 + env.rank, NotifyOp::Set);  // @sets_race
}

PATTERN(sets_share_a_line, 3, 1) {
  TNOTIFY(Signal(env.word(0) + env.rank * (env.mended ? kLineWords : 1)), 1, NotifyOp::Set);  // @sets_share_a_line
}

PATTERN(test_is_ignored, 2, 1) {
  RowTile tile = loaded_tile(env);
  if (env.rank == 0) {
    TSTORE(Row(env.on(1)), tile);  // @test_is_ignored
    DRAIN();
    TNOTIFY(env.signal(1), 1, NotifyOp::Set);
    return;
  }
  while (env.mended && TTEST(env.signal(1), 0, WaitCmp::EQ)) continue;
  TLOAD(tile, Row(env.own()));  // @test_is_ignored
}

PATTERN(nobody_signals, 3, 1) {
  RowTile tile(0);
  TPUT<AtomicType::AtomicAdd>(Row(env.on(0)), Row(env.local), tile);
  DRAIN();
  TNOTIFY(env.signal(0), 1, NotifyOp::AtomicAdd);
  if (env.rank == 0 || !env.mended) TWAIT(env.signal(env.rank), env.ranks, WaitCmp::GE);  // @nobody_signals
}

PATTERN(endless_poll, 2, 1) {
  if (env.rank == 0) return TNOTIFY(env.signal(env.mended ? 1 : 0), 1, NotifyOp::Set);
  while (!TTEST(env.signal(1), 1, WaitCmp::EQ)) continue;  // @endless_poll
}

PATTERN(block_has_no_core, 1, rank->env.mended ? 48 : 49) {
  TNOTIFY(env.signal(0), 1, NotifyOp::AtomicAdd);
  TWAIT(env.signal(0), get_block_num(), WaitCmp::GE);  // @block_has_no_core
}

PATTERN(waits_on_remote, 2, 1) {
  TNOTIFY(env.signal(env.mended ? 1 - env.rank : env.rank), 1, NotifyOp::Set);
  TWAIT(env.signal(env.mended ? env.rank : 1 - env.rank), 1, WaitCmp::EQ);  // @waits_on_remote
}

PATTERN(signal_is_misaligned, 1, 1) {
  auto* word = reinterpret_cast<int32_t*>(reinterpret_cast<char*>(env.word(0)) + (env.mended ? 4 : 2));
  TNOTIFY(Signal(word), 1, NotifyOp::Set);  // @signal_is_misaligned
}

// No wait sees the word between its clearing and its next store.
KERNEL_PATTERN(stored_flag_is_not_cleared, __vector__, 2, 1, 2) {
  const auto store_flag = [&env](int32_t value) {
    RowTileOf<int32_t> flags(1024);
    for (int word = 0; word < kRowFloats; ++word) flags.SetValue(word, value);
    DRAIN();
    TSTORE(Rows<1, int32_t>(env.word(1, 4)), flags);
    DRAIN();
  };
  RowTile tile = loaded_tile(env);
  if (env.rank == 0) {
    TWAIT(env.signal(0), env.round, WaitCmp::GE);
    TSTORE(Row(env.on(1)), tile);
    return store_flag(1);
  }
  if (env.mended) store_flag(0);
  TNOTIFY(env.signal(0), 1, NotifyOp::AtomicAdd);
  TWAIT(env.signal(1, 4), 1, WaitCmp::EQ);  // @stored_flag_is_not_cleared
  TLOAD(tile, Row(env.own()));
}
