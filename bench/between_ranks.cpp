// On two ranks: a large TPUT against memcpy, and the round trip of a signal.
#include <cstring>
#include <pto/pto-inst.hpp>

#include "../examples/common/rank.hpp"
#include "timing.hpp"

using namespace pto;
using namespace pto::comm;

constexpr int kRows = 4096;
constexpr int kCols = 1024;
constexpr int kRoundTrips = 100'000;

__global__ AICORE void put(__gm__ Windows* windows, __gm__ float* to, __gm__ float* from) {
  using Matrix = GlobalTensor<float, Shape<1, 1, 1, kRows, kCols>, Stride<1, 1, 1, kCols, 1>>;
  using Chunk = Tile<TileType::Vec, float, 16, kCols>;
  Matrix dst(on_peer(windows, to, 1));
  Matrix src(from);
  Chunk ping;
  Chunk pong;
  TASSIGN(ping, 0);
  TASSIGN(pong, Chunk::Numel * sizeof(float));
  TPUT(dst, src, ping, pong);
}

__global__ AICORE void bounce(__gm__ Windows* windows, __gm__ int32_t* word, int first) {
  const int rank = windows->rank;
  Signal own(word);
  Signal peer(on_peer(windows, word, 1 - rank));
  for (int trip = first; trip < first + kRoundTrips; ++trip) {
    if (rank == 0) TNOTIFY(peer, trip, NotifyOp::Set);
    TWAIT(own, trip, WaitCmp::EQ);
    if (rank == 1) TNOTIFY(peer, trip, NotifyOp::Set);
  }
}

namespace {

bool time_put(Rank& rank) {
  constexpr int kTries = 30;
  std::vector<float> values(kRows * kCols);
  for (size_t index = 0; index < values.size(); ++index) values[index] = static_cast<float>(index);
  const DeviceArray<float> from(values);
  float* to = rank.take_from_window<float>(values.size());
  if (rank.id() == 0) {
    const auto run = [&] {
      put<<<1, nullptr, rank.stream()>>>(rank.windows(), to, from.data());
      rank.synchronize();
    };
    print_seconds("put", best_seconds(kTries, run));
    std::vector<float> copy(values.size());
    print_seconds("memcpy", best_seconds(kTries, [&] { std::memcpy(copy.data(), values.data(), copy.size() * 4); }));
    if (copy != values) return false;
  }
  Rank::barrier();
  return rank.id() == 0 || download(to, values.size()) == values;
}

void time_signal(Rank& rank) {
  int32_t* word = rank.take_from_window<int32_t>(1);
  int first = 1;
  const auto run = [&] {
    bounce<<<1, nullptr, rank.stream()>>>(rank.windows(), word, first);
    rank.synchronize();
    first += kRoundTrips;
  };
  const double seconds = best_seconds(3, run);
  if (rank.id() == 0) print_seconds("signal", seconds / kRoundTrips);
}

}  // namespace

int main(int argc, char** argv) {
  Rank rank(&argc, &argv);
  const bool is_right = time_put(rank);
  time_signal(rank);
  return is_right ? 0 : 1;
}
