// Copies operands to lines of 512 bytes. The padding GEMM does that in a mixed kernel, which would hold all vector
// cores.
#pragma once

#include "tilepod/ops/gemm/kernels.hpp"
#include "tilepod/ops/parts/mover.hpp"

namespace tilepod::ops::internal {

template <typename In>
__global__ __vector__ AICORE void pad_operands(Padding of_a, Operand a, Padding of_b, Operand b) {
  Mover<In, 8, 4096> mover;
  const auto copy = [&mover](const Padding& padding, const Operand& padded) {
    const Range lines = split_evenly(padding.lines, get_block_num(), get_block_idx());
    mover.copy_rows(reinterpret_cast<__gm__ In*>(padded.data) + lines.first * padded.pitch, padded.pitch,
                    reinterpret_cast<__gm__ In*>(padding.original) + lines.first * padding.length, padding.length,
                    lines.count, padding.length);
  };
  copy(of_a, a);
  copy(of_b, b);
  mover.finish();
}

}  // namespace tilepod::ops::internal
