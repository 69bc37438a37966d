#include "cases.hpp"

namespace {

constexpr int kRounds = 32;

__global__ __vector__ AICORE void load_and_store(float* dst, float* src, bool has_barriers) {
  for (int64_t step = 0; step < kFloats / kTileFloats; ++step) {
    auto loaded = tile_at(1 + static_cast<int>(step % 2));
    auto stored = tile_at(0);
    Rows<float> from = row_at(src + step * kTileFloats, kTileFloats);
    Rows<float> to = row_at(dst + step * kTileFloats, kTileFloats);
    pto::TLOAD(loaded, from);
    if (has_barriers) pipe_barrier(PIPE_ALL);  // @needless-barrier
    pto::TSTORE(to, stored);
    if (has_barriers) pipe_barrier(PIPE_ALL);
  }
}

TEST(Advice, needless_barrier) {
  run_on_ranks(1, [](Rank& rank) {
    load_and_store<<<1, nullptr, rank.stream()>>>(rank.device<float>(kFloats), rank.device<float>(kFloats),
                                                  !is_mended());
  });
}

__global__ __vector__ AICORE void meet(Peers peers, int32_t* signals, bool only_block_0_signals) {
  RankBarrier barrier(peers, signals);
  for (int round = 1; round <= kRounds / 4; ++round) {
    if (only_block_0_signals) {
      barrier.wait();
      continue;
    }
    for (int peer = 0; peer < peers.ranks; ++peer) {
      add_to_signal(on_peer(peers, signals, peer), 1);  // @every-block-signals
    }
    await_signal(signals, WaitCmp::GE, round * peers.ranks * static_cast<int>(get_block_num()));
  }
}

TEST(Advice, every_block_signals) {
  run_on_ranks(8, [](Rank& rank) {
    meet<<<24, nullptr, rank.stream()>>>(rank.peers(), rank.signals(RankBarrier::kWords), is_mended());
  });
}

/// Blocks 0 and 1 each hand a piece of work to block 2, the first one late.
__global__ __vector__ AICORE void consume(float* data, int32_t* ready, bool takes_what_is_ready) {
  const auto work = [data](int64_t place) { copy_elements(data + (place + 1) * kFloats, data, kFloats); };
  if (get_block_idx() < 2) {
    if (get_block_idx() == 0) work(2);
    finish_transfers();
    return set_signal(ready + get_block_idx() * kSignalWords, 1);
  }
  int64_t piece = 0;
  while (takes_what_is_ready && !test_signal(ready + piece * kSignalWords, WaitCmp::EQ, 1)) piece ^= 1;
  for (int turn = 0; turn < 2; ++turn, piece ^= 1) {
    await_signal(ready + piece * kSignalWords, WaitCmp::EQ, 1);  // @blocking-wait
    work(piece);
  }
}

TEST(Advice, blocking_wait) {
  run_on_ranks(1, [](Rank& rank) {
    consume<<<3, nullptr, rank.stream()>>>(rank.device<float>(4 * kFloats), rank.signals(2 * kSignalWords),
                                           is_mended());
  });
}

__global__ __vector__ AICORE void take_turns(int32_t* words, bool polls_by_hand) {
  int32_t* own = words + get_block_idx() * 128;
  for (int round = 1; round <= 4 * kRounds; ++round) {
    set_signal(words + (1 - get_block_idx()) * 128, round);
    if (!polls_by_hand) {
      await_signal(own, WaitCmp::GE, round);
      continue;
    }
    do {
      dcci(own, ENTIRE_DATA_CACHE);  // @dcci-polling
    } while (*static_cast<volatile int32_t*>(own) < round);
  }
}

TEST(Advice, dcci_polling) {
  run_on_ranks(1, [](Rank& rank) { take_turns<<<2, nullptr, rank.stream()>>>(rank.signals(256), !is_mended()); });
}

__global__ __vector__ AICORE void count(int32_t* counters, int64_t stride) {
  for (int round = 0; round < kRounds; ++round) {
    add_to_signal(counters + get_block_idx() * stride, 1);  // @signal-stride
  }
}

TEST(Advice, signal_stride) {
  run_on_ranks(
      1, [](Rank& rank) { count<<<16, nullptr, rank.stream()>>>(rank.signals(16 * 128), is_mended() ? 128 : 1); });
}

}  // namespace
