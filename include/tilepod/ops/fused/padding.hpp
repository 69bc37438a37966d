// Copies operands to lines of 512 bytes. The padding GEMM does that in a mixed kernel, which would hold all vector
// cores.
#pragma once

#include "tilepod/ops/fused/plan.hpp"
#include "tilepod/ops/gemm/kernels.hpp"
#include "tilepod/ops/parts/mover.hpp"

namespace tilepod::ops::internal {

/// The operands as they are multiplied, and where those that are copies come from.
struct PaddedProduct {
  Multiplication multiplication;
  Padding of_a;
  Padding of_b;

  /// This block's share of some lines of each.
  template <typename In>
  AICORE void copy(Range lines_of_a, Range lines_of_b) const {
    Mover<In, 8, 4096> mover;
    const auto copy_lines = [&mover](const Padding& from, const Operand& to, Range wanted) {
      const Range lines = split_evenly(intersect(wanted, {0, from.lines}), get_block_num(), get_block_idx());
      mover.copy_rows(reinterpret_cast<__gm__ In*>(to.data) + lines.first * to.pitch, to.pitch,
                      reinterpret_cast<__gm__ In*>(from.original) + lines.first * from.length, from.length, lines.count,
                      from.length);
    };
    copy_lines(of_a, multiplication.a, lines_of_a);
    copy_lines(of_b, multiplication.b, lines_of_b);
    mover.finish();
  }
};

template <typename In>
__global__ __vector__ AICORE void pad_operands(Packed<PaddedProduct> packed) {
  const PaddedProduct& work = packed.get();
  work.copy<In>({0, work.of_a.lines}, {0, work.of_b.lines});
}

template <typename Left, typename Right>
AICORE void load_padded(const FusedPlan& plan, const Left& a, const Right& b, int side, const GemmTask& task,
                        Range depth) {
  const Panels panels = plan.panels_to_load(task, depth);
  a.load(side, panels.rows_of_a, panels.cols_of_a);
  b.load(side, panels.rows_of_b, panels.cols_of_b);
}

}  // namespace tilepod::ops::internal
