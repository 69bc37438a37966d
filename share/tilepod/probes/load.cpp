// load TO_L1 PATTERN ROWS COLS TILE_ROWS TILE_COLS CORES: reads a matrix of halves, tile by tile.
#include "probe.hpp"
#include "protocol.hpp"
#include "tilepod/ops/parts/views.hpp"

namespace {

using tilepod::probes::Pattern;

struct Reading {
  half* matrix;
  Pattern pattern;
  int64_t rows;
  int64_t cols;
  int64_t tile_rows;
  int64_t tile_cols;
};

/// A tile's pitch is part of its type: the columns of a tile in UB, and the rows of one in L1.
template <bool kToL1, int kPitch = 16>
AICORE void read_rows(const Reading& work, ops::Range rows, bool is_staggered = false) {
  constexpr int kMost = 2048;
  if constexpr (kPitch < kMost) {
    if ((kToL1 ? work.tile_rows : work.tile_cols) > kPitch)
      return read_rows<kToL1, 2 * kPitch>(work, rows, is_staggered);
  }
  using InL1 = pto::Tile<pto::TileType::Mat, half, kPitch, kMost, pto::BLayout::ColMajor, pto::DYNAMIC, pto::DYNAMIC,
                         pto::SLayout::RowMajor>;
  const int64_t across = ops::ceil_div(work.cols, work.tile_cols);
  const int64_t tiles = ops::ceil_div(rows.count, work.tile_rows) * across;
  const int64_t first = is_staggered ? tiles * get_block_idx() / get_block_num() : 0;
  for (int64_t step = first; step < first + tiles; ++step) {
    const int64_t row = rows.first + step % tiles / across * work.tile_rows;
    const int64_t col = step % across * work.tile_cols;
    const int64_t height = ops::smaller(work.tile_rows, rows.end() - row);
    const int64_t width = ops::smaller(work.tile_cols, work.cols - col);
    std::conditional_t<kToL1, InL1, ops::VecTile<half, kMost, kPitch>> tile(height, width);
    pto::TASSIGN(tile, 0);
    pto::TLOAD(tile, ops::rows_at(work.matrix + row * work.cols + col, height, width, work.cols));
  }
}

template <bool kToL1>
AICORE void read_matrix(const Reading& work) {
  if (work.pattern >= Pattern::AllReadAll) {
    tilepod::intrinsics::bypass_l2(true);
    return read_rows<kToL1>(work, {0, work.rows}, work.pattern == Pattern::AllReadAllStaggered);
  }
  const int parts = work.pattern == Pattern::FourPassesByQuarter ? 4 : 1;
  for (int part = 0; part < parts; ++part) {
    const ops::Range own =
        ops::split_evenly(ops::split_evenly(work.rows, parts, part), get_block_num(), get_block_idx());
    for (int pass = 0; pass < (work.pattern == Pattern::OnePass ? 1 : 4); ++pass) read_rows<kToL1>(work, own);
  }
}

__global__ __vector__ AICORE void read_to_ub(Reading work) { read_matrix<false>(work); }
__global__ __cube__ AICORE void read_to_l1(Reading work) { read_matrix<true>(work); }

}  // namespace

int main(int argc, char** argv) {
  return run_probe(argc, argv, [](const Numbers& given, const ops::Stream& stream) {
    const ops::DeviceArray<half> matrix(given.at(2) * given.at(3));
    const Reading work{matrix.data(), Pattern(given.at(1)), given.at(2), given.at(3), given.at(4), given.at(5)};
    const auto kernel = given.at(0) != 0 ? read_to_l1 : read_to_ub;
    kernel<<<given.at(6), nullptr, stream.get()>>>(work);
    stream.synchronize();
  });
}
