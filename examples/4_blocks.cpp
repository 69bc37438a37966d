// Step 4: many blocks. Each adds its share of the array into every rank's sum, which makes a simple AllReduce.
#include <tilepod/ops/parts.hpp>

#include "common/row.hpp"

constexpr int kBlocks = 8;
constexpr int64_t kCount = 1 << 18;

__global__ __vector__ AICORE void add_to_all(ops::Peers peers, __gm__ float* terms, __gm__ float* sum,
                                             __gm__ int32_t* signals) {
  const ops::Range share = ops::split_evenly(kCount, get_block_num(), get_block_idx(), kRowFloats);
  ops::RankBarrier barrier(peers, signals);

  ops::copy_elements(sum + share.first, terms + share.first, share.count);
  barrier.wait();  // nobody may add to a sum before it holds its first term
  for (int step = 1; step < peers.ranks; ++step) {
    __gm__ float* theirs = ops::on_peer(peers, sum, (peers.rank + step) % peers.ranks);
    ops::copy_elements<ops::Transfer::AtomicAdd>(theirs + share.first, terms + share.first, share.count);
  }
  barrier.wait();  // a rank's kernel may end only when its sum is whole
}

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [](ops::Team& team) {
    const ops::DeviceArray<float> terms(std::vector<float>(kCount, 1));
    auto* sum = team.allocate<float>(kCount);
    int32_t* signals = team.allocate_signals(ops::RankBarrier::kWords);

    add_to_all<<<kBlocks, nullptr, team.stream()>>>(team.peers(), terms.data(), sum, signals);
    return verify(team, sum, kCount, team.size());
  });
}
