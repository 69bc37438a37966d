// What one pass over two arrays learns of their differences, in constant memory.
#pragma once

#include <array>
#include <functional>

#include "testkit/array_file.hpp"
#include "tilepod/testing/tolerance.hpp"

namespace tilepod::testkit {

using testing::Tolerance;

struct Mismatch {
  std::int64_t index;
  double actual;
  double expected;

  /// Infinite where either is not finite.
  double error() const;
};

struct Interval {
  std::int64_t first = INT64_MAX;
  std::int64_t last = -1;

  std::int64_t length() const { return last - first + 1; }
};

/// The arrays count as matrices. Without a shape they are one row.
struct Mismatches {
  static constexpr int kTileSizes = 24;  // powers of two

  Mismatches(Type type, std::int64_t rows, std::int64_t cols);

  Type type;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nonzero = 0;  // of all actual elements
  double largest_expected = 0;

  // Of the wrong elements.
  std::int64_t count = 0;
  std::int64_t zeros = 0;
  std::int64_t nans = 0;
  std::int64_t infinities = 0;
  std::int64_t poisoned = 0;  // all of whose bits are set
  Mismatch worst{};
  std::vector<Mismatch> first;
  std::vector<Mismatch> sample;  // taken evenly
  Interval indexes;
  Interval wrong_rows;
  Interval wrong_cols;
  /// An index has the tail level n if 2^n is the least tile for which it lies beyond the last whole tile. For each
  /// level of a wrong element's row, this has the highest level of such an element's column.
  std::array<int, kTileSizes + 1> tail_levels{};
  // Of those that are finite.
  double largest_error = 0;
  double actual_squares = 0;
  double expected_squares = 0;
  double products = 0;

  std::int64_t map_rows;
  std::int64_t map_cols;
  std::vector<std::int64_t> map;  // the wrong elements in each cell

  void add(const Mismatch& wrong);
};

using Progress = std::function<void(const std::string&)>;

/// For a result of `type`. It reads `expected` through.
Tolerance default_tolerance(Type type, ArrayFile& expected, const Progress& progress);

/// The files have the same count of elements, and the same shape if both are in Fortran order.
Mismatches find_mismatches(ArrayFile& actual, ArrayFile& expected, std::int64_t rows, Tolerance tolerance,
                           const Progress& progress);

}  // namespace tilepod::testkit
