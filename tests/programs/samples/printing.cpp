// Tiles and tensors for gdb to print.
#include <pto/pto-inst.hpp>
#include <tilepod/ops/mpi_world.hpp>

using namespace pto;

__global__ __cube__ void show_large(__gm__ half* values) {
  Tile<TileType::Mat, half, 64, 64, BLayout::ColMajor, 64, 64, SLayout::RowMajor> fractals;
  TileRight<half, 64, 64> turned;
  TASSIGN(fractals, 0);
  TASSIGN(turned, 0);
  TLOAD(fractals, GlobalTensor<half, Shape<1, 1, 1, 64, 64>, Stride<1, 1, 1, 8, 1>>(values));
  pipe_barrier(PIPE_ALL);
  TMOV(turned, fractals);
  pipe_barrier(PIPE_ALL);  // @moved
}

template <typename T>
__global__ AICORE void show(__gm__ T* values, int rows, half scale) {
  GlobalTensor<T, Shape<1, 1, 1, DYNAMIC, 3>, Stride<1, 1, 1, 32, 1>> corner(values + get_block_idx(), {rows});
  GlobalTensor<T, Shape<1, 1, 1, 32, 32>, Stride<1, 1, 1, 32, 1>> whole(values);
  Tile<TileType::Vec, T, 4, 16, BLayout::RowMajor, DYNAMIC, 3> tile(rows);
  Tile<TileType::Mat, T, 32, 32, BLayout::ColMajor, 32, 32, SLayout::RowMajor> fractals;
  TASSIGN(tile, 256);
  TASSIGN(fractals, 0);
  TLOAD(tile, corner);
  TLOAD(fractals, whole);
  [[maybe_unused]] const bfloat16_t wide = scale * -2;
  pipe_barrier(PIPE_ALL);  // @loaded
}

int main(int argc, char** argv) {
  return tilepod::ops::run_in_world(argc, argv, [](tilepod::ops::Team& team) {
    std::vector<half> values(32 * 32);
    for (size_t at = 0; at < values.size(); ++at) values[at] = at + 0.5 * team.rank();
    const tilepod::ops::DeviceArray<half> array(values);
    show<<<4, nullptr, team.stream()>>>(array.data(), 2, 1.25);
    show_large<<<1, nullptr, team.stream()>>>(array.data());
    team.synchronize();
    return 0;
  });
}
