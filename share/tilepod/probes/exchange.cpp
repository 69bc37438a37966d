// exchange TOKENS TOKEN_BYTES TOPK: every rank sends each token to the ranks of its experts, which are evenly spread,
// and then takes what it has received out of its window. The sending lies between two reads of the clock.
#include "probe.hpp"
#include "tilepod/ops/mpi_world.hpp"
#include "tilepod/ops/parts.hpp"

namespace {

struct Exchange {
  int8_t* tokens;
  int8_t* received;
  int8_t* unpacked;
  int32_t* signals;
  int64_t copies;
  int64_t token_bytes;
  int64_t topk;
  int round;
};

/// The blocks take the copies in turn, and `places` gives each one's destination and source.
template <typename Places>
AICORE void copy_tokens(const Exchange& work, Places places) {
  constexpr int kMostTokenBytes = 32 << 10;
  constexpr int kStages = 4;
  for (int stage = 0; stage < kStages; ++stage) set_flag(PIPE_MTE3, PIPE_MTE2, stage);
  for (int64_t copy = get_block_idx(), turn = 0; copy < work.copies; copy += get_block_num(), ++turn) {
    const auto stage = static_cast<int>(turn % kStages);
    const auto [to, from] = places(copy);
    ops::VecTile<int8_t, 1, kMostTokenBytes> tile(1, work.token_bytes);
    pto::TASSIGN(tile, stage * kMostTokenBytes);
    wait_flag(PIPE_MTE3, PIPE_MTE2, stage);
    pto::TLOAD(tile, ops::row_at(from, work.token_bytes));
    set_flag(PIPE_MTE2, PIPE_MTE3, stage);
    wait_flag(PIPE_MTE2, PIPE_MTE3, stage);
    pto::TSTORE(ops::row_at(to, work.token_bytes), tile);
    set_flag(PIPE_MTE3, PIPE_MTE2, stage);
  }
  for (int stage = 0; stage < kStages; ++stage) wait_flag(PIPE_MTE3, PIPE_MTE2, stage);
  ops::finish_transfers();
}

/// Once a rank's blocks have all come, they tell a peer each.
AICORE void meet(const ops::Peers& peers, const Exchange& work) {
  const auto blocks = static_cast<int>(get_block_num());
  __gm__ int32_t* ranks_done = work.signals + ops::kSignalWords;
  ops::add_to_signal(work.signals, 1);
  ops::await_signal(work.signals, ops::WaitCmp::GE, work.round * blocks);
  for (auto peer = static_cast<int>(get_block_idx()); peer < peers.ranks; peer += blocks)
    ops::add_to_signal(ops::on_peer(peers, ranks_done, peer), 1);
  ops::await_signal(ranks_done, ops::WaitCmp::GE, work.round * peers.ranks);
}

__global__ __vector__ AICORE void exchange(ops::Peers peers, Exchange work) {
  const int64_t slots_for_a_rank = ops::ceil_div(work.copies, peers.ranks);
  get_sys_cnt();
  copy_tokens(work, [&](int64_t copy) {
    // Each round of the blocks starts at another rank, so that every block has its share of the slow ways.
    const auto peer = static_cast<int>((peers.rank + copy + copy / peers.ranks) % peers.ranks);
    const int64_t slot = peers.rank * slots_for_a_rank + copy / peers.ranks;
    return std::pair(ops::on_peer(peers, work.received, peer) + slot * work.token_bytes,
                     work.tokens + copy / work.topk * work.token_bytes);
  });
  get_sys_cnt();
  meet(peers, work);
  copy_tokens(work, [&](int64_t copy) {
    return std::pair(work.unpacked + copy * work.token_bytes, work.received + copy * work.token_bytes);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [&](ops::Team& team) {
    if (argc != 4) throw ops::Error("give the tokens, a token's bytes and the experts for each");
    const int64_t tokens = std::stoll(argv[1]);
    const int64_t token_bytes = std::stoll(argv[2]);
    const int64_t topk = std::stoll(argv[3]);
    const int64_t copies = ops::round_up(tokens * topk, team.size());
    const ops::DeviceArray<int8_t> sent(ops::ceil_div(copies, topk) * token_bytes);
    const ops::DeviceArray<int8_t> unpacked(copies * token_bytes);
    auto* received = team.allocate<int8_t>(copies * token_bytes);
    int32_t* signals = team.allocate_signals(2 * size_t{ops::kSignalWords});
    // The first launch brings the ranks into step.
    for (const int round : {1, 2}) {
      exchange<<<ops::vector_cores(), nullptr, team.stream()>>>(
          team.peers(),
          {sent.data(), received, unpacked.data(), signals, round == 1 ? 0 : copies, token_bytes, topk, round});
    }
    team.synchronize();
    return 0;
  });
}
