// What a GEMM multiplies, how it is cut up, and whether that fits the chip. Plain C++.
#pragma once

#include "tilepod/ops/error.hpp"
#include "tilepod/ops/parts/split.hpp"

namespace tilepod::ops {

/// NZ, for B only, is the cube's own order: fractals of 16 rows by 32 bytes, first down and then across. K and N are
/// rounded up to whole fractals.
enum class MatrixLayout : uint8_t { RowMajor, ColumnMajor, Nz };

/// The elements that a packed matrix takes, with NZ's padding.
template <typename T>
constexpr int64_t stored_elements(MatrixLayout layout, int64_t rows, int64_t cols) {
  return layout == MatrixLayout::Nz ? round_up(rows, 16) * round_up(cols, 32 / sizeof(T)) : rows * cols;
}

/// Where a packed matrix of `rows` x `cols` keeps an element.
template <typename T>
constexpr int64_t stored_index(MatrixLayout layout, int64_t rows, int64_t cols, int64_t row, int64_t col) {
  constexpr int64_t kFractalCols = 32 / sizeof(T);
  if (layout == MatrixLayout::Nz)
    return (col / kFractalCols * round_up(rows, 16) + row) * kFractalCols + col % kFractalCols;
  return layout == MatrixLayout::RowMajor ? row * cols + col : col * rows + row;
}

/// C is row-major, m x n. A is m x k and B is k x n. All are packed.
struct GemmProblem {
  int64_t m;
  int64_t n;
  int64_t k;
  MatrixLayout layout_a = MatrixLayout::RowMajor;
  MatrixLayout layout_b = MatrixLayout::RowMajor;
};

enum class GemmFamily : uint8_t { Basic, Padding, SplitK, Epilogue };
enum class GemmPolicy : uint8_t { PingPong, Preload };

struct TileShape {
  int32_t m = 0;
  int32_t n = 0;
  int32_t k = 0;
};

struct Swizzle {
  int32_t offset = 0;
  int32_t direction = 0;
};

/// What is left at 0 gets its default.
struct GemmConfig {
  GemmFamily family = GemmFamily::Basic;
  GemmPolicy policy = GemmPolicy::PingPong;
  TileShape l1{};
  TileShape l0{};
  Swizzle swizzle{};
  int32_t split_k = 0;
  int32_t cores = 0;
  bool shuffles_k = true;  // under Preload
};

struct CubeChip {
  int32_t cores;
  int64_t l0c_bytes;
  int64_t l1_bytes = 512 << 10;
  int64_t l0a_bytes = 64 << 10;
  int64_t l0b_bytes = 64 << 10;
};

namespace internal {

constexpr int kMaxSplitK = 64;
/// Operands with a longer pitch are loaded line by line.
constexpr int64_t kMostPitchOnThe910 = 65535;
constexpr int64_t kMaxMatrixExtent = (int64_t{1} << 31) - 1;
/// A tile's pitch is part of its type, so the kernel holds a case for each that it supports.
constexpr int kFinePitches = 32;
constexpr int kPitches = 38;

OPS_HOST_AND_DEVICE constexpr int pitch_number(int number) {
  return number < kFinePitches ? 16 * (number + 1) : 512 + 256 * (number + 1 - kFinePitches);
}

inline std::string text_of(const TileShape& tile) {
  return std::to_string(tile.m) + "x" + std::to_string(tile.n) + "x" + std::to_string(tile.k);
}

inline void check_problem(const GemmProblem& problem) {
  constexpr int64_t kMostElements = int64_t{1} << 36;
  const int64_t least = smaller(problem.m, smaller(problem.n, problem.k));
  const int64_t most = larger(problem.m, larger(problem.n, problem.k));
  if (least < 1 || most > kMaxMatrixExtent ||
      larger(problem.m * problem.n, problem.k * larger(problem.m, problem.n)) > kMostElements) {
    refuse("GEMM: the shape is ", problem.m, "x", problem.n, "x", problem.k, ", but M, N and K must be from 1 to ",
           kMaxMatrixExtent, ", and no matrix may have over ", kMostElements, " elements");
  }
  if (problem.layout_a == MatrixLayout::Nz) refuse("GEMM: only B can have the layout NZ");
}

inline TileShape default_l1(const GemmProblem& problem, int element_bytes) {
  if (element_bytes == 4) return {128, 128, 256};
  const bool by_columns = problem.layout_a == MatrixLayout::ColumnMajor && problem.layout_b == problem.layout_a;
  return {by_columns ? 256 : 128, by_columns ? 128 : 256, 512 / element_bytes};
}

inline void check_l1_extents(const TileShape& l1, int unit) {
  for (const int32_t extent : {l1.m, l1.n, l1.k}) {
    if (extent < unit || extent % (extent <= 512 ? unit : 256) != 0 || extent > pitch_number(kPitches - 1)) {
      refuse("GEMM: the L1 tile is ", text_of(l1), ", but each extent must be a multiple of ", unit,
             " up to 512, or of 256 up to ", pitch_number(kPitches - 1));
    }
  }
}

inline void check_capacity(const TileShape& l1, const TileShape& l0, int64_t element_bytes, const CubeChip& chip) {
  const auto check_fit = [&](const char* buffer, int64_t needed, int64_t there) {
    if (needed <= there) return;
    refuse("GEMM: the tiles ", text_of(l1), " in L1 and ", text_of(l0), " in L0 need ", needed, " bytes of ", buffer,
           ", which has ", there);
  };
  check_fit("L1", 2 * element_bytes * l1.k * (l1.m + l1.n), chip.l1_bytes);
  check_fit("L0A", 2 * element_bytes * l0.m * l0.k, chip.l0a_bytes);
  check_fit("L0B", 2 * element_bytes * l0.k * l0.n, chip.l0b_bytes);
  check_fit("L0C", int64_t{4} * l0.m * l0.n, chip.l0c_bytes);
}

/// CATLASS's rule.
inline int32_t default_split_k(const GemmProblem& problem, const TileShape& l1, int64_t cores) {
  const int64_t blocks = ceil_div(problem.m, l1.m) * ceil_div(problem.n, l1.n);
  int64_t most = 2;
  while (most < 16 && problem.k > 512 * most) most *= 2;
  int64_t factor = larger(smaller(cores / blocks, most), 1);
  while (blocks < cores && factor < most && ceil_div(blocks * factor, cores) >= factor) ++factor;
  if (problem.k > 8192) factor = larger(factor, problem.k > 32768 ? 4 : 2);
  return static_cast<int32_t>(smaller(factor, ceil_div(problem.k, l1.k)));
}

inline int32_t resolve_split_k(const GemmProblem& problem, const GemmConfig& config) {
  if (config.family != GemmFamily::SplitK) {
    if (config.split_k > 1) refuse("GEMM: split_k is ", config.split_k, ", but the family is not SplitK");
    return 1;
  }
  if (config.split_k == 0) return default_split_k(problem, config.l1, config.cores);
  const int64_t most = smaller(ceil_div(problem.k, config.l1.k), kMaxSplitK);
  if (config.split_k < 1 || config.split_k > most) {
    refuse("GEMM: split_k is ", config.split_k, ", but K = ", problem.k, " in tiles of ", config.l1.k, " allows 1 to ",
           most);
  }
  return config.split_k;
}

}  // namespace internal

/// Fills in the defaults. Throws ops::Error for what the chip cannot run.
inline GemmConfig resolve(const GemmProblem& problem, GemmConfig config, int element_bytes, const CubeChip& chip) {
  using internal::refuse;
  using internal::text_of;
  internal::check_problem(problem);
  const auto is_unset = [](const TileShape& tile) { return tile.m == 0 && tile.n == 0 && tile.k == 0; };
  const int unit = element_bytes == 1 ? 32 : 16;
  TileShape& l1 = config.l1;
  TileShape& l0 = config.l0;
  if (is_unset(l1)) l1 = internal::default_l1(problem, element_bytes);
  internal::check_l1_extents(l1, unit);
  if (is_unset(l0)) {
    const int64_t deepest = smaller(chip.l0a_bytes / l1.m, chip.l0b_bytes / l1.n) / 2 / element_bytes;
    l0 = {l1.m, l1.n, static_cast<int32_t>(larger(smaller(l1.k / 4, deepest) / unit, 1) * unit)};
  }
  if (l0.m != l1.m || l0.n != l1.n || l0.k < unit || l0.k > l1.k || l0.k % unit != 0) {
    refuse("GEMM: the L0 tile is ", text_of(l0), ", but needs the m and n of the L1 tile, ", text_of(l1),
           ", and a k up to that tile's that is a multiple of ", unit);
  }
  internal::check_capacity(l1, l0, element_bytes, chip);

  Swizzle& swizzle = config.swizzle;
  if (swizzle.offset == 0 && swizzle.direction == 0) swizzle = {3, problem.m > problem.n ? 0 : 1};
  if (swizzle.offset < 1 || swizzle.direction < 0 || swizzle.direction > 1) {
    refuse("GEMM: the swizzle is ", swizzle.offset, "x", swizzle.direction,
           ", but its offset starts at 1 and its direction is 0 or 1");
  }
  if (config.cores == 0) config.cores = chip.cores;
  if (config.cores < 1 || config.cores > chip.cores) {
    refuse("GEMM: ", config.cores, " cube cores were asked for, but the chip has ", chip.cores);
  }
  config.split_k = internal::resolve_split_k(problem, config);
  return config;
}

}  // namespace tilepod::ops
