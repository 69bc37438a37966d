// Step 3: many launches. Signals count launches, so nobody clears them, and a second one says that the inbox is free.
// The row goes once round the ring. The parts of the library now spell the instructions of step 2.
#include <tilepod/ops/parts.hpp>

#include "common/row.hpp"

__global__ __vector__ AICORE void pass_on(ops::Peers peers, __gm__ float* row, __gm__ float* inbox,
                                          __gm__ int32_t* filled, __gm__ int32_t* emptied, int epoch) {
  const int next = (peers.rank + 1) % peers.ranks;
  const int previous = (peers.rank + peers.ranks - 1) % peers.ranks;

  ops::await_signal(emptied, ops::WaitCmp::GE, epoch - 1);
  ops::copy_elements(ops::on_peer(peers, inbox, next), row, kRowFloats);
  ops::finish_transfers();
  ops::set_signal(ops::on_peer(peers, filled, next), epoch);

  ops::await_signal(filled, ops::WaitCmp::GE, epoch);
  ops::copy_elements(row, inbox, kRowFloats);
  ops::finish_transfers();
  ops::set_signal(ops::on_peer(peers, emptied, previous), epoch);
}

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [](ops::Team& team) {
    const ops::DeviceArray<float> row(std::vector<float>(kRowFloats, team.rank()));
    auto* inbox = team.allocate<float>(kRowFloats);
    int32_t* filled = team.allocate_signals(1);
    int32_t* emptied = team.allocate_signals(1);

    for (int epoch = 1; epoch <= team.size(); ++epoch) {
      pass_on<<<1, nullptr, team.stream()>>>(team.peers(), row.data(), inbox, filled, emptied, epoch);
    }
    return verify(team, row.data(), kRowFloats, team.rank());
  });
}
