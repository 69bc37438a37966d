// Vector instructions on tiles that fill most of UB.
#include <pto/pto-inst.hpp>

#include "elementwise.hpp"

using namespace pto;

template <typename T>
using Large = Tile<TileType::Vec, T, kTileElements / 128, 128>;

__global__ AICORE void repeat(Operation operation) {
  Large<float> dst, a, b;
  Large<int32_t> whole_dst, whole_a, whole_b;
  TASSIGN(dst, 0), TASSIGN(a, kTileElements * 4), TASSIGN(b, kTileElements * 8);
  TASSIGN(whole_dst, 0), TASSIGN(whole_a, kTileElements * 4), TASSIGN(whole_b, kTileElements * 8);
  TEXPANDS(a, 2.0F), TEXPANDS(b, 3.0F);
  for (int round = 0; round < kRepeats; ++round) {
    pipe_barrier(PIPE_V);
    if (operation == Operation::Add) TADD(dst, a, b);
    if (operation == Operation::Scale) TMULS(dst, a, 1.5F);
    if (operation == Operation::Root) TSQRT(dst, a);
    if (operation == Operation::Max) TMAX(whole_dst, whole_a, whole_b);
    if (operation == Operation::Convert) TCVT(dst, whole_a, RoundMode::CAST_RINT);
  }
}

void launch_repeat(Operation operation) { repeat<<<1, nullptr, nullptr>>>(operation); }
