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

}  // namespace
