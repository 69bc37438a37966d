// Flags that pipes store, or load into UB for the scalar unit to read.
#include "pattern.hpp"

namespace {

using Words = RowTileOf<int32_t>;

int32_t loaded_word(int32_t* words) {
  const Words tile(1024);
  TLOAD(tile, Rows<1, int32_t>(words));  // @endless_loads @loaded_count_is_no_poll
  ORDER(PIPE_MTE2, PIPE_S);
  return tile.GetValue(0);
}

void store_words(int32_t* words, int32_t value) {
  Words tile(2048);
  TEXPANDS(tile, value);
  DRAIN();
  TSTORE(Rows<1, int32_t>(words), tile);
  DRAIN();
}

}  // namespace

PATTERN(loaded_flag_comes_early, 2, 1) {
  RowTile tile = loaded_tile(env);
  if (env.rank == 0) {
    TSTORE(Row(env.on(1)), tile);  // @loaded_flag_comes_early
    if (env.mended) DRAIN();
    return TNOTIFY(env.signal(1), 1, NotifyOp::Set);
  }
  while (loaded_word(env.word(1)) == 0) {
  }
  TLOAD(tile, Row(env.own()));  // @loaded_flag_comes_early
}

PATTERN(endless_loads, 2, 1) {
  if (env.rank == 0) return TNOTIFY(env.signal(1, env.mended ? 0 : 8), 1, NotifyOp::Set);
  while (loaded_word(env.word(1)) == 0) {
  }
}

/// A load that nothing repeats does not wait for a pipe's store.
PATTERN(loaded_count_is_no_poll, 2, 1) {
  if (env.rank == 0) {
    store_words(env.word(1, 8), 3);
    return TNOTIFY(env.signal(1), 1, NotifyOp::Set);
  }
  if (env.mended) TWAIT(env.signal(1), 1, WaitCmp::EQ);
  env.local[0] = static_cast<float>(loaded_word(env.word(1, 8)));
}

/// Each stores a flag and then polls, so one of them finds its own at the first try, at an address of its own.
PATTERN(stored_flags_cross, 2, 1) {
  const int peer = 1 - env.rank;
  RowTile tile = loaded_tile(env);
  if (env.mended) TSTORE(Row(env.on(peer)), tile), DRAIN();
  store_words(env.word(peer, 16 * env.rank), 1);
  if (!env.mended) TSTORE(Row(env.on(peer)), tile), DRAIN();  // @stored_flags_cross
  while (loaded_word(env.word(env.rank, 16 * peer)) == 0) {
  }
  TLOAD(tile, Row(env.own()));  // @stored_flags_cross
}

/// The flag could be there before the first try.
PATTERN(stored_flag_is_quick, 2, 1) {
  RowTile tile = loaded_tile(env);
  if (env.rank == 0) {
    if (env.mended) TSTORE(Row(env.on(1)), tile), DRAIN();
    store_words(env.word(1), 1);
    if (!env.mended) TSTORE(Row(env.on(1)), tile);  // @stored_flag_is_quick
    return;
  }
  while (loaded_word(env.word(1)) == 0) {
  }
  TLOAD(tile, Row(env.own()));  // @stored_flag_is_quick
}

__global__ __vector__ void send_marked_row(Env env) {
  if (env.rank == 0) return store_words(env.word(1), 1);
  GlobalTensor<int32_t, Shape<1, 1, 1, 1, 2>, Stride<1, 1, 1, 1, 1>> markers(env.word(1));
  TWAIT(markers, 0, WaitCmp::NE);  // @marker_is_not_cleared
  RowTile tile(0);
  TLOAD(tile, Row(reinterpret_cast<float*>(env.word(1))));
}

/// Rank 1 waits until `marker` has left the row. Floats are stored at once, so that may be before the wait begins.
__global__ __vector__ void send_floats(Env env, int32_t marker) {
  RowTile tile = loaded_tile(env);
  if (env.rank == 0) {
    TADDS(tile, tile, 1.0F);
    ORDER(PIPE_V, PIPE_MTE3);
    return void(TSTORE(Row(env.on(1)), tile));  // @wrong_marker_is_set @wrong_marker_is_copied @wrong_marker_is_stored
  }
  TWAIT(Signal(reinterpret_cast<int32_t*>(env.own())), marker, WaitCmp::NE);
  TLOAD(tile, Row(env.own()));  // @wrong_marker_is_set @wrong_marker_is_copied @wrong_marker_is_stored
}

static void send_floats_over(Rank* ranks, int32_t marker) {
  for (int rank = 0; rank < 2; ++rank)
    send_floats<<<1, nullptr, ranks[rank].stream>>>(ranks[rank].env, ranks->env.mended ? marker : 0);
}

HOST_PATTERN(wrong_marker_is_set, 2) {
  aclrtMemset(ranks[1].env.own(), 1024, 0xff, 1024);
  send_floats_over(ranks, -1);
}

HOST_PATTERN(wrong_marker_is_copied, 2) {
  int32_t markers[kRowFloats];
  for (int32_t& marker : markers) marker = 7;
  aclrtMemcpy(ranks[1].env.own(), sizeof markers, markers, sizeof markers, ACL_MEMCPY_HOST_TO_DEVICE);
  send_floats_over(ranks, 7);
}

__global__ __vector__ void store_markers(Env env) {
  RowTileOf<int32_t> markers(0);
  TEXPANDS(markers, 7);
  ORDER(PIPE_V, PIPE_MTE3);
  TSTORE(Rows<1, int32_t>(reinterpret_cast<int32_t*>(env.own())), markers);
}

HOST_PATTERN(wrong_marker_is_stored, 2) {
  store_markers<<<1, nullptr, ranks[1].stream>>>(ranks[1].env);
  synchronize(ranks, 2);
  send_floats_over(ranks, 7);
}

/// The row is its own flag, so the host has to clear it between rounds.
HOST_PATTERN(marker_is_not_cleared, 2) {
  for (int round = 0; round < 2; ++round) {
    if (ranks->env.mended) aclrtMemset(ranks[1].env.word(1), 1024, 0, 1024);
    for (int rank = 0; rank < 2; ++rank) send_marked_row<<<1, nullptr, ranks[rank].stream>>>(ranks[rank].env);
    synchronize(ranks, 2);
  }
}
