// Kernels whose predicted time can be worked out by hand. Variables give their sizes.
#include "advice/cases.hpp"

namespace {

int given(const char* variable) { return std::stoi(std::getenv(variable)); }

__global__ __vector__ AICORE void put(float* dst, float* src, int64_t count) {
  const Range own = split_evenly(count, get_block_num(), get_block_idx());
  copy_elements(dst + own.first, src + own.first, own.count);
}

// The ranks from FIRST on each put 16 MiB into rank 0.
TEST(Cost, puts) {
  run_on_ranks(given("RANKS"), [](Rank& rank) {
    constexpr int64_t kCount = 4 << 20;
    float* inbox = rank.symmetric<float>(kCount);
    if (rank.id() >= given("FIRST"))
      put<<<48, nullptr, rank.stream()>>>(rank.remote(inbox, 0), rank.device<float>(kCount), kCount);
  });
}

__global__ __vector__ AICORE void count_steps(int64_t* result, int64_t count) {
  int64_t steps = 0;
  for (int64_t round = 0; round < count; ++round) {
    for (int64_t value = 27 + *result; value != 1; ++steps) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  }
  *result = steps;
}

TEST(Cost, scalar_loop) {
  run_on_ranks(1, [](Rank& rank) {
    int64_t* result = rank.device<int64_t>(1);
    upload(result, std::vector<int64_t>{0});
    count_steps<<<1, nullptr, rank.stream()>>>(result, given("COUNT"));
  });
}

// Each repeat of a source lies in half of the 16 groups of banks.
__global__ __vector__ AICORE void add_in_place(uint64_t second) {
  VecTile<float, 1, 4096> sum(1, 4096);
  VecTile<float, 1, 4096> term(1, 4096);
  pto::TASSIGN(sum, 0);
  pto::TASSIGN(term, second);
  for (int round = 0; round < 1000; ++round) {
    pto::TADD(sum, sum, term);
    pipe_barrier(PIPE_V);
  }
}

TEST(Cost, banks) {
  run_on_ranks(1, [](Rank& rank) { add_in_place<<<1, nullptr, rank.stream()>>>(given("SECOND")); });
}

__global__ __vector__ AICORE void copy_and_meet(Peers peers, int32_t* signals, float* dst, float* src) {
  copy_elements(dst + get_block_idx() * kTileFloats, src + get_block_idx() * kTileFloats, kTileFloats);
  RankBarrier(peers, signals).wait();
}

TEST(Cost, equal_blocks_before_a_barrier) {
  run_on_ranks(4, [](Rank& rank) {
    int32_t* signals = rank.signals(RankBarrier::kWords);
    copy_and_meet<<<32, nullptr, rank.stream()>>>(rank.peers(), signals, rank.device<float>(kFloats),
                                                  rank.device<float>(kFloats));
  });
}

enum class Way { Signal, Pointers, WholeCache, Tile };
constexpr int kWaiters = 3;
constexpr int kFlagWords = 16;

AICORE void busy_for(int additions) {
  VecTile<float, 1, 4096> sum(1, 4096);
  pto::TASSIGN(sum, 0x10000);
  for (int round = 0; round < additions; ++round) {
    pto::TADDS(sum, sum, 1.0F);
    pipe_barrier(PIPE_V);
  }
  pipe_barrier(PIPE_ALL);
}

AICORE void raise_flags(Way way, __gm__ int32_t* flags, int round) {
  if (way == Way::Tile) {
    VecTile<int32_t, 1, kWaiters * kFlagWords> words(1, kWaiters * kFlagWords);
    pto::TASSIGN(words, 0);
    pto::TEXPANDS(words, round);
    pipe_barrier(PIPE_ALL);
    pto::TSTORE(row_at(flags, kWaiters * kFlagWords), words);
    return pipe_barrier(PIPE_ALL);
  }
  for (int word = 0; word < kWaiters * kFlagWords; word += kFlagWords)
    way == Way::Signal ? add_to_signal(flags + word, 1) : void(flags[word] = round);
  if (way == Way::WholeCache) dcci(flags, ENTIRE_DATA_CACHE);
  for (int word = 0; way == Way::Pointers && word < kWaiters * kFlagWords; word += kFlagWords)
    dcci(flags + word, SINGLE_CACHE_LINE);
}

// Block 0 works and then raises the others' flags, four times. Only block 1 works after each, and half as long.
__global__ __vector__ AICORE void hand_over(Way way, int32_t* flags) {
  const auto block = static_cast<int>(get_block_idx());
  for (int round = 1; round <= 4; ++round) {
    if (block == 0) {
      busy_for(1000);
      raise_flags(way, flags, round);
      continue;
    }
    __gm__ int32_t* flag = flags + (block - 1) * kFlagWords;
    do dcci(flag, SINGLE_CACHE_LINE);
    while (*static_cast<volatile __gm__ int32_t*>(flag) < round);
    if (block == 1) busy_for(500);
  }
}

TEST(Cost, hand_over) {
  run_on_ranks(1, [](Rank& rank) {
    int32_t* flags = rank.device<int32_t>(kWaiters * kFlagWords);
    upload(flags, std::vector<int32_t>(kWaiters * kFlagWords));
    hand_over<<<1 + kWaiters, nullptr, rank.stream()>>>(static_cast<Way>(given("WAY")), flags);
  });
}

template <int kRows, int kCols>
__global__ __vector__ AICORE void sum_rows() {
  pto::Tile<pto::TileType::Vec, float, kRows, kCols> values;
  pto::Tile<pto::TileType::Vec, float, kRows, kCols> scratch;
  pto::Tile<pto::TileType::Vec, float, kRows, 1, pto::BLayout::ColMajor> sums;
  pto::TASSIGN(values, 0);
  pto::TASSIGN(scratch, 0x10000);
  pto::TASSIGN(sums, 0x20000);
  for (int round = 0; round < 100; ++round) {
    pto::TROWSUM(sums, values, scratch);
    pipe_barrier(PIPE_V);
  }
}

TEST(Cost, row_sums) {
  run_on_ranks(1, [](Rank& rank) {
    if (given("ROWS") == 32) sum_rows<32, 256><<<1, nullptr, rank.stream()>>>();
    if (given("ROWS") == 16) sum_rows<16, 256><<<1, nullptr, rank.stream()>>>();
  });
}

}  // namespace
