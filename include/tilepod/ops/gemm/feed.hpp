// One operand's way from global memory through L1 into L0, with tile sizes that are known only at run time.
#pragma once

#include <type_traits>

#include "tilepod/ops/gemm/config.hpp"
#include "tilepod/ops/parts/views.hpp"

namespace tilepod::ops::internal {

struct Operand {
  uint64_t data;
  MatrixLayout layout;
  int64_t pitch;  // the length of a row, or of a column; for NZ the rows, rounded up to whole fractals
};

constexpr int kMostTileExtent = pitch_number(kPitches - 1);

#ifdef PTO_NPU_ARCH_A5
constexpr int64_t kMostPitchInALoad = kMaxMatrixExtent;
#else
constexpr int64_t kMostPitchInALoad = kMostPitchOnThe910;
#endif

template <typename T, int kRows = kMostTileExtent, int kCols = kMostTileExtent>
using LeftTile = pto::TileLeftCompact<T, kRows, kCols, pto::DYNAMIC, pto::DYNAMIC>;
template <typename T, int kRows = kMostTileExtent, int kCols = kMostTileExtent>
using RightTile = pto::TileRightCompact<T, kRows, kCols, pto::DYNAMIC, pto::DYNAMIC>;

/// Calls `action` with `pitch` as a constant.
template <int kFirst = 0, int kEnd = kPitches, typename Action>
AICORE inline void with_pitch(int pitch, const Action& action) {
  if constexpr (kFirst + 1 == kEnd) {
    action(std::integral_constant<int, pitch_number(kFirst)>());
  } else if (pitch < pitch_number((kFirst + kEnd) / 2)) {
    with_pitch<kFirst, (kFirst + kEnd) / 2>(pitch, action);
  } else {
    with_pitch<(kFirst + kEnd) / 2, kEnd>(pitch, action);
  }
}

template <typename T, bool kIsLeft>
class Feed {
  static constexpr int kC0 = 32 / sizeof(T);

 public:
  /// The two sides of the L1 tile, of `rows` x `cols` each, start at byte `l1_offset`.
  AICORE Feed(Operand operand, int rows, int cols, uint32_t l1_offset)
      : operand_(operand),
        l1_pitch_(operand.layout == MatrixLayout::ColumnMajor ? cols : rows),
        l1_offset_(l1_offset),
        side_bytes_(rows * cols * sizeof(T)) {}

  AICORE uint32_t l1_end() const { return l1_offset_ + 2 * side_bytes_; }

  /// The matrix starts `skipped` elements into the operand.
  AICORE void load(int side, Range rows, Range cols, int64_t skipped = 0) const {
    auto* data = reinterpret_cast<__gm__ T*>(operand_.data) + skipped;
    const int64_t pitch = operand_.pitch;
    if (operand_.layout == MatrixLayout::RowMajor) {
      load_lines<false>(data + rows.first * pitch + cols.first, side, rows.count, cols.count);
    } else if (operand_.layout == MatrixLayout::ColumnMajor) {
      load_lines<true>(data + cols.first * pitch + rows.first, side, cols.count, rows.count);
    } else if constexpr (!kIsLeft) {
      const Fractals fractals(data + cols.first * pitch + rows.first * kC0,
                              typename Fractals::Shape(ceil_div(cols.count, kC0), ceil_div(rows.count, 16)),
                              typename Fractals::Stride(0, pitch * kC0));
      load_from<false>(fractals, start_of(side), round_up(rows.count, 16), round_up(cols.count, kC0));
    }
  }

  /// `rows` and `cols` count from the corner of what was loaded.
  AICORE void extract(uint32_t l0_offset, int side, Range rows, Range cols) const {
    operand_.layout == MatrixLayout::ColumnMajor
        ? extract_from<true>(l0_offset, start_of(side, cols.first, rows.first), rows.count, cols.count)
        : extract_from<false>(l0_offset, start_of(side, rows.first, cols.first), rows.count, cols.count);
  }

 private:
  using Columns = pto::GlobalTensor<T, MatrixShape, pto::Stride<1, 1, 1, 1, pto::DYNAMIC>, pto::Layout::DN>;
  using Fractals = pto::GlobalTensor<T, pto::Shape<1, pto::DYNAMIC, pto::DYNAMIC, 16, kC0>,
                                     pto::Stride<pto::DYNAMIC, pto::DYNAMIC, 16 * kC0, kC0, 1>, pto::Layout::NZ>;
  /// Only its pitch decides where an element lies, so the other extent is the largest that a load may declare.
  template <bool kByColumns, int kPitch, int kLines = round_up(kPitch, larger(kC0, 16)),
            int kLength = smaller(kMostTileExtent, (512 << 10) / kLines / 32 * 32)>
  using Panel = pto::Tile<pto::TileType::Mat, T, kByColumns ? kLength : kLines, kByColumns ? kLines : kLength,
                          kByColumns ? pto::BLayout::RowMajor : pto::BLayout::ColMajor, pto::DYNAMIC, pto::DYNAMIC,
                          kByColumns ? pto::SLayout::ColMajor : pto::SLayout::RowMajor>;

  /// The byte of L1 for an element of a line, which is a row or a column as in global memory.
  AICORE uint32_t start_of(int side, int64_t line = 0, int64_t element = 0) const {
    return l1_offset_ + side * side_bytes_ + (element * l1_pitch_ + line * kC0) * sizeof(T);
  }

  template <bool kByColumns>
  AICORE void load_lines(__gm__ T* first, int side, int64_t lines, int64_t length) const {
    const bool fits = operand_.pitch <= kMostPitchInALoad;
    const int64_t at_once = fits ? lines : 1;
    const int64_t pitch = fits ? operand_.pitch : length;
    for (int64_t line = 0; line < lines; line += at_once, first += operand_.pitch) {
      if constexpr (kByColumns) {
        load_from<true>(Columns(first, MatrixShape(length, at_once), typename Columns::Stride(pitch)),
                        start_of(side, line), length, at_once);
      } else {
        load_from<false>(rows_at(first, at_once, length, pitch), start_of(side, line), at_once, length);
      }
    }
  }

  template <bool kByColumns, typename Tensor>
  AICORE void load_from(Tensor tensor, uint32_t l1_start, int64_t rows, int64_t cols) const {
    with_pitch(l1_pitch_, [&](auto pitch) {
      Panel<kByColumns, pitch.value> panel(rows, cols);
      pto::TASSIGN(panel, l1_start);
      pto::TLOAD(panel, tensor);
    });
  }

  /// The panel starts at the window's corner, since debug builds want the declared extents to fit each other.
  template <bool kByColumns>
  AICORE void extract_from(uint32_t l0_start, uint32_t l1_start, int64_t rows, int64_t cols) const {
    with_pitch(l1_pitch_, [&](auto pitch) {
      using From = Panel<kByColumns, pitch.value>;
      From panel(rows, cols);
      std::conditional_t<kIsLeft, LeftTile<T, From::Rows, From::Cols>, RightTile<T, From::Rows, From::Cols>> tile(rows,
                                                                                                                  cols);
      pto::TASSIGN(panel, l1_start);
      pto::TASSIGN(tile, l0_start);
      pto::TEXTRACT(tile, panel, 0, 0);
    });
  }

  Operand operand_;
  int l1_pitch_;
  uint32_t l1_offset_;
  uint32_t side_bytes_;
};

}  // namespace tilepod::ops::internal
