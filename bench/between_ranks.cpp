// On two ranks: a large TPUT against memcpy, and the round trip of a signal.
#include <cstring>
#include <pto/pto-inst.hpp>

#include "tilepod/ops/mpi_world.hpp"
#include "timing.hpp"

namespace ops = tilepod::ops;

using namespace pto;
using namespace pto::comm;

constexpr int kRows = 4096;
constexpr int kCols = 1024;
constexpr int kRoundTrips = 100'000;

__global__ AICORE void put(ops::Peers peers, __gm__ float* to, __gm__ float* from) {
  using Matrix = GlobalTensor<float, Shape<1, 1, 1, kRows, kCols>, Stride<1, 1, 1, kCols, 1>>;
  using Chunk = Tile<TileType::Vec, float, 16, kCols>;
  Matrix dst(on_peer(peers, to, 1));
  Matrix src(from);
  Chunk ping;
  Chunk pong;
  TASSIGN(ping, 0);
  TASSIGN(pong, Chunk::Numel * sizeof(float));
  TPUT(dst, src, ping, pong);
}

__global__ AICORE void bounce(ops::Peers peers, __gm__ int32_t* word, int first) {
  const int rank = peers.rank;
  Signal own(word);
  Signal peer(on_peer(peers, word, 1 - rank));
  for (int trip = first; trip < first + kRoundTrips; ++trip) {
    if (rank == 0) TNOTIFY(peer, trip, NotifyOp::Set);
    TWAIT(own, trip, WaitCmp::EQ);
    if (rank == 1) TNOTIFY(peer, trip, NotifyOp::Set);
  }
}

namespace {

bool time_put(ops::Team& team) {
  constexpr int kTries = 30;
  std::vector<float> values(kRows * kCols);
  for (size_t index = 0; index < values.size(); ++index) values[index] = static_cast<float>(index);
  const ops::DeviceArray<float> from(values);
  auto* to = team.allocate<float>(values.size());
  if (team.rank() == 0) {
    const auto run = [&] {
      put<<<1, nullptr, team.stream()>>>(team.peers(), to, from.data());
      team.synchronize();
    };
    print_seconds("put", best_seconds(kTries, run));
    std::vector<float> copy(values.size());
    print_seconds("memcpy", best_seconds(kTries, [&] { std::memcpy(copy.data(), values.data(), copy.size() * 4); }));
    if (copy != values) return false;
  }
  team.barrier();
  return team.rank() == 0 || ops::download(to, values.size()) == values;
}

void time_signal(ops::Team& team) {
  int32_t* word = team.allocate_signals(1);
  int first = 1;
  const auto run = [&] {
    bounce<<<1, nullptr, team.stream()>>>(team.peers(), word, first);
    team.synchronize();
    first += kRoundTrips;
  };
  const double seconds = best_seconds(3, run);
  if (team.rank() == 0) print_seconds("signal", seconds / kRoundTrips);
}

}  // namespace

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [&](ops::Team& team) {
    const bool is_right = time_put(team);
    time_signal(team);
    return is_right ? 0 : 1;
  });
}
