// Step 2: a signal. The receiving kernel learns by itself that the row has come, and uses it with no host in between.
#include <pto/pto-inst.hpp>

#include "common/row.hpp"

using namespace pto::comm;

__global__ __vector__ AICORE void pass_on(ops::Peers peers, __gm__ float* message, __gm__ float* inbox,
                                          __gm__ int32_t* arrived, __gm__ float* result) {
  const int next = (peers.rank + 1) % peers.ranks;
  Row outgoing(message);
  Row their_inbox(ops::on_peer(peers, inbox, next));
  Signal tell_them(ops::on_peer(peers, arrived, next));
  RowTile staging;
  pto::TASSIGN(staging, 0);

  TPUT(their_inbox, outgoing, staging);
  pipe_barrier(PIPE_ALL);  // TPUT returns with its last store in flight, and a signal can overtake that
  dsb(DSB_DDR);
  TNOTIFY(tell_them, 1, NotifyOp::Set);

  Signal told(arrived);
  Row received(inbox);
  Row kept(result);
  TWAIT(told, 1, WaitCmp::EQ);
  TPUT(kept, received, staging);
}

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [](ops::Team& team) {
    const ops::DeviceArray<float> message(std::vector<float>(kRowFloats, team.rank()));
    const ops::DeviceArray<float> result(kRowFloats);
    auto* inbox = team.allocate<float>(kRowFloats);
    int32_t* arrived = team.allocate_signals(1);

    pass_on<<<1, nullptr, team.stream()>>>(team.peers(), message.data(), inbox, arrived, result.data());
    return verify(team, result.data(), kRowFloats, previous_rank(team));
  });
}
