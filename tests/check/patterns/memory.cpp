// Global memory between blocks, streams, DMA engines and hosts, and the rules of transfers.
#include "pattern.hpp"

PATTERN(column_strips_overlap, 1, 4) {
  using Strip = GlobalTensor<float, Shape<1, 1, 1, 8, 8>, Stride<1, 1, 1, kRowFloats, 1>>;
  Tile<TileType::Vec, float, 8, 8> tile;
  TASSIGN(tile, 0);
  TLOAD(tile, Strip(env.local));
  ORDER(PIPE_MTE2, PIPE_MTE3);
  TSTORE(Strip(env.own() + get_block_idx() * (env.mended ? 8 : 7)), tile);  // @column_strips_overlap
}

PATTERN(ranks_put_the_same, 2, 1) {
  TSTORE(Row(env.on(0, env.mended ? env.rank : 0)), loaded_tile(env));  // @ranks_put_the_same
}

PATTERN(sum_is_not_atomic, 3, 2) {
  RowTile tile = loaded_tile(env);
  TADDS(tile, tile, float(env.rank));
  ORDER(PIPE_V, PIPE_MTE3);
  if (env.mended) return void(TSTORE<RowTile, Row, AtomicType::AtomicAdd>(Row(env.on(0)), tile));
  TSTORE(Row(env.on(0)), tile);  // @sum_is_not_atomic
}

PATTERN(barrier_is_missing, 1, 3) {
  RowTile tile = loaded_tile(env);
  TSTORE(Row(env.own(get_block_idx())), tile);  // @barrier_is_missing
  env.mended ? SYNCALL() : pipe_barrier(PIPE_ALL);
  TLOAD(tile, Row(env.own((get_block_idx() + 1) % 3)));  // @barrier_is_missing
}

KERNEL_PATTERN(cross_core_flag_on_wrong_pipe, __mix__(1, 2), 1, 1, 1) {
#ifdef __DAV_CUBE__
  Tile<TileType::Mat, float, 1, kRowFloats> row;
  TASSIGN(row, 0);
  wait_flag_dev(1);
  TLOAD(row, Row(env.own(1)));  // @cross_core_flag_on_wrong_pipe
#else
  TSTORE(Row(env.own(get_subblockid())), loaded_tile(env));  // @cross_core_flag_on_wrong_pipe
  ffts_cross_core_sync(env.mended ? PIPE_MTE3 : PIPE_V, getFFTSMsg(2, 1));
#endif
}

__global__ __vector__ void produce(Env env) {
  TSTORE(Row(env.own()), loaded_tile(env));  // @streams_are_unordered @host_does_not_wait
}

__global__ __vector__ void consume(Env env) {
  RowTile tile(0);
  TLOAD(tile, Row(env.own()));  // @streams_are_unordered
}

HOST_PATTERN(streams_are_unordered, 1) {
  aclrtEvent event = nullptr;
  aclrtCreateEvent(&event);
  produce<<<1, nullptr, ranks->stream>>>(ranks->env);
  aclrtRecordEvent(event, ranks->stream);
  if (ranks->env.mended) aclrtStreamWaitEvent(ranks->second_stream, event);
  consume<<<1, nullptr, ranks->second_stream>>>(ranks->env);
}

HOST_PATTERN(host_does_not_wait, 1) {
  float result = 0;
  produce<<<1, nullptr, ranks->stream>>>(ranks->env);
  aclrtSynchronizeStream(ranks->env.mended ? ranks->stream : ranks->second_stream);
  aclrtMemcpy(&result, 4, ranks->env.own(), 4, ACL_MEMCPY_DEVICE_TO_HOST);  // @host_does_not_wait
}

HOST_PATTERN(free_does_not_wait, 1) {
  produce<<<1, nullptr, ranks->stream>>>(ranks->env);
  if (ranks->env.mended) aclrtSynchronizeStream(ranks->stream);
  aclrtFree(ranks->env.local);  // @free_does_not_wait
}

HOST_PATTERN(copy_into_pinned_page, 1) {
  void* words = nullptr;
  aclrtMallocHost(&words, ranks->env.mended ? 32 : 8);
  aclrtMemcpy(words, 32, ranks->env.local, 32, ACL_MEMCPY_DEVICE_TO_HOST);  // @copy_into_pinned_page
  aclrtFreeHost(words);
  produce<<<1, nullptr, ranks->stream>>>(ranks->env);
}

__global__ __vector__ void store_to_peer(Env env) {
  TSTORE(Row(env.on(1 - env.rank)), loaded_tile(env));  // @host_clears_too_early
}

/// A stream is done when its own kernel is. Nothing holds back a peer's stores into the window.
HOST_PATTERN(host_clears_too_early, 2) {
  for (int rank = 0; rank < 2; ++rank) store_to_peer<<<1, nullptr, ranks[rank].stream>>>(ranks[rank].env);
  synchronize(ranks, ranks->env.mended ? 2 : 1);
  aclrtMemset(ranks->env.own(), 256, 0, 256);  // @host_clears_too_early
}

__global__ __cube__ void store_from_cube(Env env) {
  Tile<TileType::Mat, float, 1, kRowFloats> row;
  TASSIGN(row, 0);
  TLOAD(row, Row(env.local));
  ORDER(PIPE_MTE2, PIPE_MTE3);
  TSTORE(Row(env.own()), row);  // @cube_hands_over
  DRAIN();
  TNOTIFY(env.signal(0), 1, NotifyOp::Set);
}

__global__ __vector__ void load_on_vector(Env env) {
  RowTile tile(0);
  if (env.mended) TWAIT(env.signal(0), 1, WaitCmp::EQ);
  TLOAD(tile, Row(env.own()));  // @cube_hands_over
}

HOST_PATTERN(cube_hands_over, 1) {
  store_from_cube<<<1, nullptr, ranks->stream>>>(ranks->env);
  load_on_vector<<<1, nullptr, ranks->second_stream>>>(ranks->env);
}

PATTERN(async_put_is_not_awaited, 2, 1) {
  RowTile tile(0);
  if (env.rank == 1) {
    TWAIT(env.signal(1), 1, WaitCmp::EQ);
    return void(TLOAD(tile, Row(env.own())));  // @async_put_is_not_awaited
  }
  AsyncSession session;
  BuildAsyncSession(tile, static_cast<uint8_t*>(env.workspace), session);
  const AsyncEvent event = TPUT_ASYNC(Row(env.on(1)), Row(env.local), session);  // @async_put_is_not_awaited
  if (env.mended) event.Wait(session);
  TNOTIFY(env.signal(1), 1, NotifyOp::Set);
  event.Wait(session);
}

PATTERN(async_tensor_is_not_flat, 2, 1) {
  using Matrix = GlobalTensor<float, Shape<1, 1, 1, DYNAMIC, DYNAMIC>, Stride<1, 1, 1, DYNAMIC, 1>>;
  const int rows = env.mended ? 1 : 2;
  RowTile scratch(0);
  AsyncSession session;
  BuildAsyncSession(scratch, static_cast<uint8_t*>(env.workspace), session);
  const auto matrix = [rows](float* data) { return Matrix(data, {rows, 64 / rows}, {64}); };
  TPUT_ASYNC(matrix(env.on(1 - env.rank)), matrix(env.local), session).Wait(session);  // @async_tensor_is_not_flat
}

PATTERN(collective_off_its_root, 2, 1) {
  Row members[] = {Row(env.on(0)), Row(env.on(1))};
  RowTile tile(0);
  if (env.mended && env.rank != 0) return;
  TGATHER(ParallelGroup<Row>(members, 2, 0), Rows<2>(env.local), tile);  // @collective_off_its_root
}

PATTERN(group_entry_is_unset, 2, 1) {
  Row members[] = {Row(env.on(0)), env.mended ? Row(env.on(1)) : Row()};
  RowTile tile(0);
  if (env.rank == 0) TBROADCAST(ParallelGroup<Row>(members, 2, 0), Row(env.local), tile);  // @group_entry_is_unset
}

PATTERN(group_of_one_is_not_cut, 1, 1) {
  using Matrix = GlobalTensor<float, Shape<1, 1, 1, DYNAMIC, kRowFloats>, Stride<1, 1, 1, kRowFloats, 1>>;
  const int rows = env.mended ? 1 : 2;
  Matrix members[] = {Matrix(env.own(), {rows})};
  RowTile tile(0);
  TBROADCAST(ParallelGroup<Matrix>(members, 1, 0), Matrix(env.local, {rows}), tile);  // @group_of_one_is_not_cut
}

PATTERN(put_beyond_allocation, 1, 1) {
  RowTile tile(0);
  const int row = kRows - (env.mended ? 2 : 1);
  TPUT(Rows<2>(env.local + row * kRowFloats), Rows<2>(env.own()), tile);  // @put_beyond_allocation
}

PATTERN(put_of_fresh_memory, 2, 1) {
  RowTile tile(0);
  TPUT(Row(env.on(1 - env.rank)), Row(env.mended ? env.local : env.fresh), tile);  // @put_of_fresh_memory
}

PATTERN(sum_is_not_cleared, 1, 2) {
  RowTile tile(0);
  TPUT<AtomicType::AtomicAdd>(Row(env.mended ? env.own() : env.fresh), Row(env.local), tile);  // @sum_is_not_cleared
}

PATTERN(half_sum_overflows, 3, 1) {
  using Halves = Rows<1, half>;
  RowTileOf<half> tile(0);
  TLOAD(tile, Halves(reinterpret_cast<half*>(env.local)));
  ORDER(PIPE_MTE2, PIPE_V);
  TADDS(tile, tile, half(env.mended ? 20000 : 30000));
  ORDER(PIPE_V, PIPE_MTE3);
  const Halves sum(reinterpret_cast<half*>(env.on(0)));
  TSTORE<RowTileOf<half>, Halves, AtomicType::AtomicAdd>(sum, tile);  // @half_sum_overflows
}

PATTERN(half_reduction_overflows, 3, 1) {
  using Halves = Rows<1, half>;
  const auto halves = [](float* data) { return Halves(reinterpret_cast<half*>(data)); };
  RowTileOf<half> sum(0);
  RowTileOf<half> received(256);
  TEXPANDS(sum, half(30000));
  ORDER(PIPE_V, PIPE_MTE3);
  TSTORE(halves(env.own()), sum);
  DRAIN();
  TNOTIFY(env.signal(0), 1, NotifyOp::AtomicAdd);
  if (env.rank != 0) return;
  TWAIT(env.signal(0), env.ranks, WaitCmp::EQ);
  Halves members[] = {halves(env.on(0)), halves(env.on(1)), halves(env.on(2))};
  const ParallelGroup<Halves> group(members, env.mended ? 2 : 3, 0);
  TREDUCE(group, halves(env.local), sum, received, ReduceOp::Sum);  // @half_reduction_overflows
}

__global__ __vector__ void load_last_row(float* row) {
  RowTile tile(0);
  TLOAD(tile, Row(row));  // @load_into_huge_page
}

HOST_PATTERN(load_into_huge_page, 1) {
  constexpr int kFloats = 300 << 10;
  float* data = nullptr;
  aclrtMalloc(reinterpret_cast<void**>(&data), kFloats * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST);
  load_last_row<<<1, nullptr, ranks->stream>>>(data + kFloats - (ranks->env.mended ? kRowFloats : 8));
}
