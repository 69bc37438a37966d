// Step 1: one put. Each rank writes a row into the next rank's window, and the hosts meet before they read.
#include <pto/pto-inst.hpp>

#include "common/row.hpp"

__global__ __vector__ AICORE void put(__gm__ float* theirs, __gm__ float* ours) {
  Row dst(theirs);
  Row src(ours);
  RowTile staging;  // a put passes through UB
  pto::TASSIGN(staging, 0);
  pto::comm::TPUT(dst, src, staging);
}

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [](ops::Team& team) {
    const ops::DeviceArray<float> message(std::vector<float>(kRowFloats, team.rank()));
    auto* inbox = team.allocate<float>(kRowFloats);  // at the same place in every window

    put<<<1, nullptr, team.stream()>>>(ops::on_peer(team.peers(), inbox, next_rank(team)), message.data());
    team.barrier();
    return verify(team, inbox, kRowFloats, previous_rank(team));
  });
}
