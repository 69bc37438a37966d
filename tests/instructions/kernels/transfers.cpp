// Kernels for TPUT, TGET and the collectives.
#include "typed.hpp"

namespace {

constexpr int kTileBytes = sizeof(Leftovers::bytes[0]);

#ifdef PTO_NPU_ARCH_A5
template <typename T>
constexpr bool kReduces = sizeof(T) < 8;
#else
template <typename T>
constexpr bool kReduces = tilepod::kIsOneOf<T, int16_t, int32_t, half, float>;
#endif

/// `tiles` are one staging tile, or ping and pong.
template <typename T, typename... Tiles>
AICORE void run(const Transfer& t, Tensor<T>* remote, Tiles&... tiles) {
  const Tensor<T> local = tensor_of<T>(t.local);
  const auto group = comm::ParallelGroup<Tensor<T>>::Create(remote, t.ranks, t.root);
  if (t.form == Form::Put) comm::TPUT(remote[0], local, tiles...);
  if (t.form == Form::Get) comm::TGET(local, remote[0], tiles...);
  if (t.form == Form::Gather) comm::TGATHER(group, local, tiles...);
  if (t.form == Form::Scatter) comm::TSCATTER(group, local, tiles...);
  if (t.form == Form::Broadcast) comm::TBROADCAST(group, local, tiles...);
  if constexpr (tilepod::kHasAtomicAdd<T>) {
    if (t.form == Form::PutAdd) comm::TPUT<AtomicType::AtomicAdd>(remote[0], local, tiles...);
  }
  if constexpr (sizeof...(Tiles) == 1) {
    const auto atomic = t.form == Form::PutAddChosenAtRunTime ? AtomicType::AtomicAdd : AtomicType::AtomicNone;
    if (t.form == Form::PutChosenAtRunTime || t.form == Form::PutAddChosenAtRunTime) {
      comm::TPUT(remote[0], local, tiles..., atomic);
    }
  }
  if constexpr (kReduces<T>) {
    VecTile<T> sum(t.chunk.rows, t.chunk.cols);
    TASSIGN(sum, 2 * kTileBytes);
    if (t.form == Form::Reduce) comm::TREDUCE(group, local, sum, tiles..., static_cast<comm::ReduceOp>(t.reduction));
  }
}

template <typename T>
__global__ AICORE void transfer(Transfer t) {
  Tensor<T> remote[kMaxRanks];
  for (int rank = 0; rank < t.ranks; ++rank) remote[rank] = tensor_of<T>(t.remote[rank]);
  VecTile<T> tiles[2];
  for (int lane = 0; lane < 2; ++lane) {
    TASSIGN(tiles[lane], lane * kTileBytes);
    if (t.leftovers != nullptr) copy_ub_bytes(t.leftovers->bytes[lane], lane * kTileBytes, kTileBytes, true);
  }
  for (int repeat = 0; repeat < t.repeats; ++repeat) {
    for (VecTile<T>& tile : tiles) tile.SetValidShape(t.chunk.rows, t.chunk.cols);
    t.ping_pong ? run(t, remote, tiles[0], tiles[1]) : run(t, remote, tiles[0]);
  }
  for (int lane = 0; lane < 2 && t.leftovers != nullptr; ++lane) {
    copy_ub_bytes(t.leftovers->bytes[lane], lane * kTileBytes, kTileBytes, false);
    t.leftovers->valid[lane] = {tiles[lane].GetValidRow(), tiles[lane].GetValidCol()};
  }
}

template <Layout kLayout, int kRows, int kCols, BLayout kOrder, SLayout kFractalOrder = SLayout::NoneBox>
__global__ AICORE void fixed_put(View dst, View src) {
  Tile<TileType::Vec, float, kRows, kCols, kOrder, kRows, kCols, kFractalOrder> tile;
  TASSIGN(tile, 0);
  comm::TPUT(tensor_of<float, kLayout>(dst), tensor_of<float, kLayout>(src), tile);
}

}  // namespace

void launch_transfer(const Transfer& t, void* stream, int blocks) {
  with_type(t.type, [&](auto value) { transfer<decltype(value)><<<blocks, nullptr, stream>>>(t); });
}

void launch_fixed_put(const View& dst, const View& src, Order order) {
  if (order == Order::ND) fixed_put<Layout::ND, 16, 16, BLayout::RowMajor><<<1, nullptr, nullptr>>>(dst, src);
  if (order == Order::DN) fixed_put<Layout::DN, 16, 16, BLayout::ColMajor><<<1, nullptr, nullptr>>>(dst, src);
  if (order == Order::NZ) {
    fixed_put<Layout::NZ, 32, 8, BLayout::ColMajor, SLayout::RowMajor><<<1, nullptr, nullptr>>>(dst, src);
  }
}
