// exchange TOKENS TOKEN_BYTES TOPK: every rank sends each token to the ranks of its experts, which are evenly spread.
#include "probe.hpp"
#include "tilepod/ops/mpi_world.hpp"
#include "tilepod/ops/parts.hpp"

namespace {

struct Exchange {
  int64_t tokens;
  int64_t token_bytes;
  int64_t topk;
};

__global__ __vector__ AICORE void exchange(ops::Peers peers, __gm__ int8_t* tokens, __gm__ int8_t* received,
                                           __gm__ int32_t* signals, Exchange sizes, int round) {
  constexpr int kMostTokenBytes = 32 << 10;
  constexpr int kStages = 4;
  const int64_t copies = sizes.tokens * sizes.topk;
  const int64_t slots_for_a_rank = ops::ceil_div(copies, peers.ranks);
  for (int stage = 0; stage < kStages; ++stage) set_flag(PIPE_MTE3, PIPE_MTE2, static_cast<event_t>(stage));
  int turn = 0;
  for (int64_t copy = get_block_idx(); copy < copies; copy += get_block_num(), ++turn) {
    const auto stage = static_cast<event_t>(turn % kStages);
    // Each round of the blocks starts at another rank, so that every block has its share of the slow ways.
    const auto peer = static_cast<int>((peers.rank + copy + copy / peers.ranks) % peers.ranks);
    const int64_t slot = peers.rank * slots_for_a_rank + copy / peers.ranks;
    ops::VecTile<int8_t, 1, kMostTokenBytes> tile(1, sizes.token_bytes);
    pto::TASSIGN(tile, turn % kStages * kMostTokenBytes);
    auto from = ops::row_at(tokens + copy / sizes.topk * sizes.token_bytes, sizes.token_bytes);
    auto to = ops::row_at(ops::on_peer(peers, received, peer) + slot * sizes.token_bytes, sizes.token_bytes);
    wait_flag(PIPE_MTE3, PIPE_MTE2, stage);
    pto::TLOAD(tile, from);
    set_flag(PIPE_MTE2, PIPE_MTE3, stage);
    wait_flag(PIPE_MTE2, PIPE_MTE3, stage);
    pto::TSTORE(to, tile);
    set_flag(PIPE_MTE3, PIPE_MTE2, stage);
  }
  for (int stage = 0; stage < kStages; ++stage) wait_flag(PIPE_MTE3, PIPE_MTE2, static_cast<event_t>(stage));
  // Once a rank's blocks have all finished, they tell a peer each.
  const auto blocks = static_cast<int>(get_block_num());
  __gm__ int32_t* ranks_done = signals + ops::kSignalWords;
  ops::finish_transfers();
  ops::add_to_signal(signals, 1);
  ops::await_signal(signals, ops::WaitCmp::GE, round * blocks);
  for (auto peer = static_cast<int>(get_block_idx()); peer < peers.ranks; peer += blocks)
    ops::add_to_signal(ops::on_peer(peers, ranks_done, peer), 1);
  if (get_block_idx() == 0) ops::await_signal(ranks_done, ops::WaitCmp::GE, round * peers.ranks);
}

}  // namespace

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [&](ops::Team& team) {
    if (argc != 4) throw ops::Error("give the tokens, a token's bytes and the experts for each");
    const Exchange sizes{std::stoll(argv[1]), std::stoll(argv[2]), std::stoll(argv[3])};
    const ops::DeviceArray<int8_t> tokens(sizes.tokens * sizes.token_bytes);
    auto* received = team.allocate<int8_t>(ops::round_up(sizes.tokens * sizes.topk, team.size()) * sizes.token_bytes);
    int32_t* signals = team.allocate_signals(2 * ops::kSignalWords);
    // The first launch brings the ranks into step.
    int round = 1;
    for (const Exchange& launch : {Exchange{0, sizes.token_bytes, 1}, sizes}) {
      exchange<<<ops::vector_cores(), nullptr, team.stream()>>>(team.peers(), tokens.data(), received, signals, launch,
                                                                round++);
    }
    team.synchronize();
    return 0;
  });
}
