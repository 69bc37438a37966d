// The flow of garbage between matrices of any layout, against a loop over their elements.
#include "check/element_flow.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace tilepod::check {
namespace {

using events::Matrix;
using events::Reach;
using Bytes = std::set<std::int64_t>;

Matrix random_matrix(std::mt19937& random, int rows, int cols) {
  const int size = 1 << random() % 3;
  const int pitch = 16 * size;
  const auto first = static_cast<std::uint16_t>(random() % 4);
  const std::array<std::pair<Matrix::Axis, Matrix::Axis>, 3> layouts = {{
      {{rows, pitch, 0, 0, 0}, {cols, size, 0, 0, 0}},
      {{rows, size, 0, 0, 0}, {cols, pitch, 0, 0, 0}},
      {{rows, 4 * size, 0, 0, 0}, {cols, size, 4 * pitch, 4, first}},
  }};
  const auto [row_axis, col_axis] = layouts[random() % layouts.size()];
  return {64, row_axis, col_axis, 0, events::Space::Ub, static_cast<std::uint8_t>(size)};
}

Range bytes_of(const Matrix& matrix, int row, int col) {
  const std::int64_t begin = matrix.offset + matrix.rows.offset(row) + matrix.cols.offset(col);
  return {begin, begin + matrix.element_bytes};
}

void add(Bytes& bytes, Range range) {
  for (std::int64_t byte = range.begin; byte < range.end; ++byte) bytes.insert(byte);
}

Bytes plainly_reached(const Matrix& source, const ByteSet& data, const Matrix& result) {
  Bytes reached;
  const int cols = source.cols.count;
  const int count = source.rows.count * cols;
  for (int from = 0; from < count; ++from) {
    for (int to = 0; to < count && !data.holds(bytes_of(source, from / cols, from % cols)); ++to) {
      const bool is_in_row = from / cols == to / cols || source.reach == Reach::Column;
      const bool is_in_col = from % cols == to % cols || source.reach == Reach::Row;
      if ((is_in_row && is_in_col) || source.reach == Reach::Everything)
        add(reached, bytes_of(result, to / cols, to % cols));
    }
  }
  return reached;
}

TEST(ElementFlow, ReachesWhatALoopOverTheElementsReaches) {
  std::mt19937 random(1);
  int reaching = 0;
  for (int round = 0; round < 500; ++round) {
    const auto [rows, cols] = std::array{1 + static_cast<int>(random() % 9), 1 + static_cast<int>(random() % 9)};
    Matrix source = random_matrix(random, rows, cols);
    source.reach = static_cast<Reach>(random() % 4);
    source.group = 1;
    const Matrix result = random_matrix(random, rows, cols);
    ByteSet data;
    data.add(Range{0, 4096});
    for (int hole = 0; hole < 3; ++hole) {
      const auto begin = static_cast<std::int64_t>(random() % 400);
      data.remove({begin, begin + 1 + static_cast<std::int64_t>(random() % 20)});
    }
    Bytes reached;
    if (const auto carried = carry_garbage(source, data, result)) {
      for (const Range range : carried->in_destination) add(reached, range);
    }
    ASSERT_EQ(reached, plainly_reached(source, data, result)) << "in round " << round;
    reaching += reached.empty() ? 0 : 1;
  }
  EXPECT_GT(reaching, 100);
}

}  // namespace
}  // namespace tilepod::check
