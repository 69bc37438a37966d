// add COUNT TILE CORES BUFFERS BYPASSES_L2 ADDS: adds two arrays of halves into a third, each tile ADDS times. If ADDS
// is 0, the scalar unit adds them.
#include "probe.hpp"
#include "tilepod/ops/parts/views.hpp"

namespace {

struct Addition {
  half* x;
  half* y;
  half* sum;
  int64_t count;
  int64_t tile;
  int64_t buffers;
  bool bypasses_l2;
  int64_t adds;
};

using Tile = ops::VecTile<half, 1, 32768>;

AICORE Tile tile_in(const Addition& work, int64_t slot, int64_t count) {
  Tile tile(1, count);
  pto::TASSIGN(tile, slot * work.tile * sizeof(half));
  return tile;
}

AICORE void add_one_by_one(Tile& sum, Tile& x, Tile& y, int64_t count) {
  pipe_barrier(PIPE_ALL);
  for (int64_t at = 0; at < count; ++at) sum.SetValue(at, half(float(x.GetValue(at)) + float(y.GetValue(at))));
}

__global__ __vector__ AICORE void add(Addition work) {
  tilepod::intrinsics::bypass_l2(work.bypasses_l2);
  const ops::Range own = ops::split_evenly(work.count, get_block_num(), get_block_idx(), 256);
  const int64_t steps = ops::ceil_div(own.count, work.tile);
  for (int64_t step = 0; step < steps; ++step) {
    const int side = static_cast<int>(step % work.buffers);
    const int64_t first = own.first + step * work.tile;
    const int64_t count = ops::smaller(work.tile, own.end() - first);
    Tile x = tile_in(work, 2 * side, count);
    Tile y = tile_in(work, 2 * side + 1, count);
    Tile sum = tile_in(work, 2 * work.buffers + side, count);
    const bool was_used = step >= work.buffers;
    const bool is_used_again = step + work.buffers < steps;

    if (was_used) wait_flag(PIPE_V, PIPE_MTE2, side);
    pto::TLOAD(x, ops::row_at(work.x + first, count));
    pto::TLOAD(y, ops::row_at(work.y + first, count));
    set_flag(PIPE_MTE2, PIPE_V, side);
    wait_flag(PIPE_MTE2, PIPE_V, side);
    if (was_used) wait_flag(PIPE_MTE3, PIPE_V, side);
    for (int64_t round = 0; round < work.adds; ++round) pto::TADD(sum, x, y);
    if (work.adds == 0) add_one_by_one(sum, x, y, count);
    if (is_used_again) set_flag(PIPE_V, PIPE_MTE2, side);
    set_flag(PIPE_V, PIPE_MTE3, side);
    wait_flag(PIPE_V, PIPE_MTE3, side);
    pto::TSTORE(ops::row_at(work.sum + first, count), sum);
    if (is_used_again) set_flag(PIPE_MTE3, PIPE_V, side);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_probe(argc, argv, [](const Numbers& given, const ops::Stream& stream) {
    const ops::DeviceArray<half> x(given.at(0));
    const ops::DeviceArray<half> y(given.at(0));
    const ops::DeviceArray<half> sum(given.at(0));
    add<<<given.at(2), nullptr, stream.get()>>>(
        {x.data(), y.data(), sum.data(), given.at(0), given.at(1), given.at(3), given.at(4) != 0, given.at(5)});
    stream.synchronize();
  });
}
