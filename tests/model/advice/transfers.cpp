#include <chrono>

#include "cases.hpp"

namespace {

__global__ __vector__ AICORE void copy(float* dst, float* src, int64_t tile_floats, int tiles) {
  for (int side = 0; side < tiles; ++side) set_flag(PIPE_MTE3, PIPE_MTE2, static_cast<event_t>(side));
  for (int64_t step = 0; step * tile_floats < kFloats; ++step) {
    const auto side = static_cast<event_t>(step % tiles);
    auto tile = tile_at(static_cast<int>(side), tile_floats);
    Rows<float> from = row_at(src + step * tile_floats, tile_floats);
    Rows<float> to = row_at(dst + step * tile_floats, tile_floats);
    wait_flag(PIPE_MTE3, PIPE_MTE2, side);
    pto::TLOAD(tile, from);  // @ping-pong @small-tiles
    set_flag(PIPE_MTE2, PIPE_MTE3, side);
    wait_flag(PIPE_MTE2, PIPE_MTE3, side);
    pto::TSTORE(to, tile);  // @bandwidth
    set_flag(PIPE_MTE3, PIPE_MTE2, side);
  }
  for (int side = 0; side < tiles; ++side) wait_flag(PIPE_MTE3, PIPE_MTE2, static_cast<event_t>(side));
}

void copy_to_next_rank(int ranks, int64_t tile_floats, int tiles) {
  run_on_ranks(ranks, [=](Rank& rank) {
    float* dst = rank.remote(rank.symmetric<float>(kFloats), (rank.id() + 1) % ranks);
    copy<<<1, nullptr, rank.stream()>>>(dst, rank.device<float>(kFloats), tile_floats, tiles);
  });
}

TEST(Advice, small_tiles) { copy_to_next_rank(1, is_mended() ? kTileFloats : 128, 2); }
TEST(Advice, ping_pong) { copy_to_next_rank(1, kTileFloats, is_mended() ? 2 : 1); }
TEST(Advice, bandwidth) { copy_to_next_rank(2, is_mended() ? kTileFloats : 512, 1); }

__global__ __vector__ AICORE void exponentiate(float* dst, float* src, int tiles) {
  for (int side = 0; side < tiles; ++side) set_flag(PIPE_MTE3, PIPE_MTE2, static_cast<event_t>(side));
  for (int64_t step = 0; step * kTileFloats < kFloats; ++step) {
    const auto side = static_cast<event_t>(step % tiles);
    auto tile = tile_at(static_cast<int>(side));
    Rows<float> from = row_at(src + step * kTileFloats, kTileFloats);
    Rows<float> to = row_at(dst + step * kTileFloats, kTileFloats);
    wait_flag(PIPE_MTE3, PIPE_MTE2, side);
    pto::TLOAD(tile, from);  // @double-buffer
    set_flag(PIPE_MTE2, PIPE_V, side);
    wait_flag(PIPE_MTE2, PIPE_V, side);
    pto::TEXP(tile, tile);
    set_flag(PIPE_V, PIPE_MTE3, side);
    wait_flag(PIPE_V, PIPE_MTE3, side);
    pto::TSTORE(to, tile);
    set_flag(PIPE_MTE3, PIPE_MTE2, side);
    if (tiles == 1) pipe_barrier(PIPE_ALL);
  }
  for (int side = 0; side < tiles; ++side) wait_flag(PIPE_MTE3, PIPE_MTE2, static_cast<event_t>(side));
}

TEST(Advice, double_buffer) {
  run_on_ranks(1, [](Rank& rank) {
    exponentiate<<<1, nullptr, rank.stream()>>>(rank.device<float>(kFloats), rank.device<float>(kFloats),
                                                is_mended() ? 2 : 1);
  });
}

__global__ __vector__ AICORE void put_from_all_blocks(float* dst, float* src) {
  const Range own = split_evenly(kFloats, get_block_num(), get_block_idx());
  auto tile = tile_at(0);
  Rows<float> from = row_at(src + own.first, own.count);
  Rows<float> to = row_at(dst + own.first, own.count);
  pto::comm::TPUT(to, from, tile);
}

TEST(NoAdvice, ping_pong_on_a_full_link) {
  run_on_ranks(2, [](Rank& rank) {
    float* dst = rank.remote(rank.symmetric<float>(kFloats), 1 - rank.id());
    put_from_all_blocks<<<4, nullptr, rank.stream()>>>(dst, rank.device<float>(kFloats));
  });
}

constexpr int kRows = 64;
constexpr int kCols = 128;
constexpr int kBands = 64;

__global__ __vector__ AICORE void load_bands(float* matrix, int64_t pitch) {
  VecTile<float, kRows, kCols> tile(kRows, kCols);
  pto::TASSIGN(tile, 0);
  for (int64_t band = 0; band < kBands; ++band) {
    Rows<float> rows = rows_at(matrix + band * kRows * pitch, kRows, kCols, pitch);
    pto::TLOAD(tile, rows);  // @misalignment
    pipe_barrier(PIPE_MTE2);
  }
}

TEST(Advice, misalignment) {
  run_on_ranks(1, [](Rank& rank) {
    const int64_t pitch = is_mended() ? 256 : 248;
    load_bands<<<1, nullptr, rank.stream()>>>(rank.device<float>(pitch * kBands * kRows), pitch);
  });
}

TEST(Advice, timed_first_launch) {
  run_on_ranks(1, [](Rank& rank) {
    auto* matrix = rank.device<float>(kBands * kRows * kCols);
    const auto launch = [&] {
      load_bands<<<1, nullptr, rank.stream()>>>(matrix, kCols);  // @timed-first-launch
      rank.synchronize();
    };
    if (is_mended()) launch();
    const auto start = std::chrono::steady_clock::now();
    launch();
    EXPECT_GT(std::chrono::steady_clock::now(), start);
  });
}

}  // namespace
