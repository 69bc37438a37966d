// Uses every way to reach a peer's window, and prints a digest of each rank's memory after each.
#include <pto/comm/async/sdma/sdma_workspace_manager.hpp>
#include <tilepod/ops/collectives.hpp>

#include "kernel_operator.h"
#include "modes.hpp"

using namespace pto;
using namespace tilepod::ops;

namespace {

constexpr int kSide = 64;
constexpr int64_t kPitch = 3 * kSide;
constexpr int64_t kArrayBytes = 9 << 20;  // more than two messages hold

struct Scene {
  Peers peers;
  uint8_t* source;
  uint8_t* target;
  int32_t* signals;
  uint8_t* workspace;

  template <typename T>
  AICORE T* at(uint8_t* array, int step) const {
    return on_peer(peers, reinterpret_cast<T*>(array), (peers.rank + step) % peers.ranks);
  }
};

template <typename T, int kRows = 16>
AICORE VecTile<T, kRows, kSide> staging(int place = 0) {
  VecTile<T, kRows, kSide> tile(kRows, kSide);
  TASSIGN(tile, place * 32768);
  return tile;
}

__global__ __vector__ AICORE void put_and_get(Scene scene) {
  constexpr int64_t kLarge = kArrayBytes - (256 << 10);
  copy_elements(scene.at<uint8_t>(scene.target, 1), scene.source, kLarge / 2);
  copy_elements<Transfer::Get>(scene.target + kLarge / 2, scene.at<uint8_t>(scene.source, 2), kLarge / 2);
  copy_rows(scene.at<float>(scene.target + kLarge, 1), kPitch, scene.at<float>(scene.source, 2), 100, 100, 77);
}

template <typename T>
__global__ __vector__ AICORE void add(Scene scene) {
  for (int step = 0; step < scene.peers.ranks; ++step) {
    copy_rows<Transfer::AtomicAdd>(scene.at<T>(scene.target, step), kPitch, scene.at<T>(scene.source, 0), kSide, 40,
                                   50);
    copy_elements<Transfer::AtomicAdd>(scene.at<T>(scene.target + (1 << 20), step), scene.at<T>(scene.source, 1),
                                       100'000);
  }
}

template <Layout kLayout>
using Square =
    GlobalTensor<half, Shape<1, 1, 1, kSide, kSide>,
                 std::conditional_t<kLayout == Layout::ND, Stride<1, 1, 1, kPitch, 1>, Stride<1, 1, 1, 1, kPitch>>,
                 kLayout>;

__global__ __vector__ AICORE void load_and_store(Scene scene) {
  Tile<TileType::Vec, half, kSide, kSide, BLayout::ColMajor> columns;
  Tile<TileType::Vec, half, kSide, kSide, BLayout::ColMajor, kSide, kSide, SLayout::RowMajor> fractals;
  using Fractal = GlobalTensor<half, Shape<1, 4, 4, 16, 16>, Stride<8192, 2048, 256, 16, 1>, Layout::NZ>;
  TASSIGN(columns, 0);
  TASSIGN(fractals, 32768);
  TLOAD(columns, Square<Layout::DN>(scene.at<half>(scene.source, 1)));
  TLOAD(fractals, Fractal(scene.at<half>(scene.source, 2)));
  pipe_barrier(PIPE_ALL);
  Square<Layout::DN> by_columns(scene.at<half>(scene.target, 2));
  Fractal by_fractals(scene.at<half>(scene.target + (1 << 20), 1));
  TSTORE(by_columns, columns);
  TSTORE(by_fractals, fractals);
}

__global__ __cube__ AICORE void multiply(Scene scene) {
  Tile<TileType::Mat, half, kSide, kSide, BLayout::ColMajor, kSide, kSide, SLayout::RowMajor> matrix;
  TileLeft<half, kSide, kSide> left;
  TileRight<half, kSide, kSide> right;
  TileAcc<float, kSide, kSide> product;
  TASSIGN(matrix, 0);
  TASSIGN(left, 0);
  TASSIGN(right, 0);
  TASSIGN(product, 0);
  TLOAD(matrix, Square<Layout::ND>(scene.at<half>(scene.source, 1)));
  TMOV(left, matrix);
  TMOV(right, matrix);
  TMATMUL(product, left, right);
  Square<Layout::ND> stored(scene.at<half>(scene.target, 1));
  Square<Layout::ND> added(scene.at<half>(scene.target + (1 << 20), 2));
  TSTORE(stored, product);
  TSTORE<decltype(product), Square<Layout::ND>, AtomicType::AtomicAdd>(added, product);
}

__global__ __vector__ AICORE void collect(Scene scene) {
  const auto array = [&](uint8_t* base, int index, int step, int64_t rows = kSide) {
    return rows_at(scene.at<float>(base + (index << 20), step), rows, kSide, kSide);
  };
  const int ranks = scene.peers.ranks;
  Rows<float> sources[kMaxRanks];
  Rows<float> scattered[kMaxRanks];
  Rows<float> broadcast[kMaxRanks];
  for (int rank = 0; rank < ranks; ++rank) {
    sources[rank] = array(scene.source, 0, rank);
    scattered[rank] = array(scene.target, 0, rank);
    broadcast[rank] = array(scene.target, 1, rank);
  }
  if (scene.peers.rank != 0) return;
  comm::ParallelGroup<Rows<float>> groups[] = {{sources, ranks, 0}, {scattered, ranks, 0}, {broadcast, ranks, 0}};
  Rows<float> all = array(scene.source, 0, 0, int64_t{ranks} * kSide);
  Rows<float> gathered = array(scene.target, 2, 0, int64_t{ranks} * kSide);
  Rows<float> sum = array(scene.target, 3, 0);
  auto tile = staging<float>();
  auto other = staging<float>(1);
  comm::TGATHER(groups[0], gathered, tile);
  comm::TSCATTER(groups[1], all, tile);
  comm::TBROADCAST(groups[2], sources[0], tile);
  comm::TREDUCE(groups[0], sum, tile, other, ReduceOp::Sum);
}

__global__ __vector__ AICORE void copy_with_engine(Scene scene) {
  auto scratch = staging<uint8_t>();
  comm::AsyncSession session;
  if (!comm::BuildAsyncSession(scratch, scene.workspace, session)) trap();
  constexpr int64_t kCount = 70'000;
  comm::TPUT_ASYNC(row_at(scene.at<float>(scene.target, 1), kCount), row_at(scene.at<float>(scene.source, 0), kCount),
                   session)
      .Wait(session);
  comm::TGET_ASYNC(row_at(scene.at<float>(scene.target, 0) + kCount, kCount),
                   row_at(scene.at<float>(scene.source, 2), kCount), session)
      .Wait(session);
}

/// A rank reads its neighbour's data at a third rank, as soon as the neighbour says that it is there.
__global__ __vector__ AICORE void signal(Scene scene) {
  constexpr int kRounds = 50;
  const auto word = [&](int index, int step) {
    return scene.at<int32_t>(reinterpret_cast<uint8_t*>(scene.signals + index * kSignalWords), step);
  };
  for (int round = 0; round < kRounds; ++round) {
    copy_elements(scene.at<float>(scene.target, 2) + round * 1000, scene.at<float>(scene.source, 0) + round, 1000);
    finish_transfers();
    round % 2 == 0 ? add_to_signal(word(0, 1), 1) : set_signal(word(0, 1), round + 1);
    await_signal(word(0, 0), WaitCmp::GT, round);
    copy_elements(scene.at<float>(scene.target + (1 << 20), 0) + round * 1000,
                  scene.at<float>(scene.target, 1) + round * 1000, 1000);
  }
  await_signal(word(0, 1), WaitCmp::EQ, kRounds);
  while (!test_signal(word(0, 2), WaitCmp::EQ, kRounds)) continue;
  st_dev(ld_dev(word(0, 1), 0) + scene.peers.rank, scene.at<int32_t>(scene.target + (2 << 20), 1), 0);
  set_st_atomic_cfg(ATOMIC_S32, ATOMIC_SUM);
  st_atomic<int32_t>(7, word(0, 2) + kSignalWords);
  const int32_t sum = ld_dev(word(0, 2) + kSignalWords, 0);
  st_dev(sum + ld_dev(word(1, 2), 0), scene.at<int32_t>(scene.target + (3 << 20), 0), 0);
}

/// Small whole numbers, so that sums are exact in any order.
template <typename T>
void fill(const Team& team, const Scene& scene) {
  std::vector<T> values(kArrayBytes / sizeof(T));
  for (size_t index = 0; index < values.size(); ++index)
    values[index] = static_cast<T>(static_cast<float>((index * 31 / 7 + team.rank()) % 3));
  upload(reinterpret_cast<T*>(scene.source), values);
  clear(scene.target, kArrayBytes);
}

template <typename T, typename Action>
void step(Team& team, const Scene& scene, const char* name, Action action) {
  fill<T>(team, scene);
  team.barrier();
  action();
  team.barrier();
  const std::vector<uint8_t> bytes = download(scene.target, kArrayBytes);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  say("%s, rank %d: %zx%s\n", name, team.rank(), std::hash<std::string_view>()(text),
      text.find_first_not_of('\0') == text.npos ? " zeros" : "");
}

template <typename... Types>
void add_each(Team& team, const Scene& scene) {
  (step<Types>(team, scene, "add", [&] { add<Types><<<2, nullptr, team.stream()>>>(scene); }), ...);
}

}  // namespace

int use_every_instruction(Team& team) {
  comm::sdma::SdmaWorkspaceManager engine;
  if (!engine.Init()) return 1;
  const Scene scene{team.peers(), team.allocate<uint8_t>(kArrayBytes), team.allocate<uint8_t>(kArrayBytes),
                    team.allocate_signals(2 * size_t{kSignalWords}), static_cast<uint8_t*>(engine.GetWorkspaceAddr())};
  aclrtStream stream = team.stream();
  step<float>(team, scene, "put and get", [&] { put_and_get<<<1, nullptr, stream>>>(scene); });
  add_each<int8_t, int16_t, int32_t, half, bfloat16_t, float>(team, scene);
  step<half>(team, scene, "load and store", [&] { load_and_store<<<1, nullptr, stream>>>(scene); });
  step<half>(team, scene, "cube", [&] { multiply<<<1, nullptr, stream>>>(scene); });
  step<float>(team, scene, "collectives", [&] { collect<<<1, nullptr, stream>>>(scene); });
  step<float>(team, scene, "async", [&] { copy_with_engine<<<1, nullptr, stream>>>(scene); });
  step<float>(team, scene, "signals", [&] { signal<<<1, nullptr, stream>>>(scene); });
  step<float>(team, scene, "HCCL", [&] {
    check(HcclAllReduce(scene.source, scene.target, 1 << 20, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, team.comm(), stream),
          "HcclAllReduce");
  });
  step<float>(team, scene, "host copies", [&] {
    uint8_t* theirs = on_peer(team.peers(), scene.target, (team.rank() + 1) % team.size());
    upload(theirs, download(on_peer(team.peers(), scene.source, 0), 5000));
    check(aclrtMemsetAsync(theirs + 9000, 100, team.rank() + 1, 100, stream), "aclrtMemsetAsync");
  });
  return 0;
}
