#include "check/element_flow.hpp"

#include <algorithm>

namespace tilepod::check {
namespace {

using events::Matrix;
using events::Reach;

/// Elements `first` to `first + count` of one line.
struct Stretch {
  std::int64_t line;
  std::int64_t first;
  std::int64_t count;
};

/// A matrix as lines along the direction in which its elements are neighbours, if it has one.
struct Lines {
  explicit Lines(const Matrix& of)
      : matrix(of),
        are_rows(matrix.cols.stride == matrix.element_bytes || matrix.rows.stride != matrix.element_bytes),
        along(are_rows ? matrix.cols : matrix.rows),
        across(are_rows ? matrix.rows : matrix.cols) {}

  /// Calls `visit` with each stretch of neighbours in a part of a line, and with its bytes.
  template <typename Visit>
  void for_each_run(Stretch part, Visit visit) const {
    const std::int64_t size = matrix.element_bytes;
    const std::int64_t start = matrix.offset + across.offset(part.line);
    for (std::int64_t at = part.first, count = 0; at < part.first + part.count; at += count) {
      count = along.stride == size ? part.first + part.count - at : 1;
      if (along.fractal != 0) count = std::min(count, along.fractal - (along.first + at) % along.fractal);
      visit(Stretch{part.line, at, count}, Range{start + along.offset(at), start + along.offset(at) + count * size});
    }
  }

  const Matrix& matrix;
  const bool are_rows;
  const Matrix::Axis& along;
  const Matrix::Axis& across;
};

Range span_of(const Matrix& matrix) {
  const auto [top, bottom] = std::minmax({matrix.rows.offset(0), matrix.rows.offset(matrix.rows.count - 1)});
  const auto [left, right] = std::minmax({matrix.cols.offset(0), matrix.cols.offset(matrix.cols.count - 1)});
  return {matrix.offset + top + left, matrix.offset + bottom + right + matrix.element_bytes};
}

/// A byte for each element of the destination, in the order of its lines.
class Marks {
 public:
  explicit Marks(const Lines& lines) : lines_(lines), marks_(std::int64_t{lines.along.count} * lines.across.count) {}

  /// What lies outside the matrix is left out.
  void add(Range rows, Range cols) {
    const auto [across, along] = lines_.are_rows ? std::pair(rows, cols) : std::pair(cols, rows);
    const std::int64_t count = std::min<std::int64_t>(along.end, lines_.along.count) - along.begin;
    for (auto line = across.begin; count > 0 && line < std::min<std::int64_t>(across.end, lines_.across.count); ++line)
      std::fill_n(marks_.begin() + line * lines_.along.count + along.begin, count, 1);
  }

  std::vector<Range> bytes() const {
    std::vector<Range> pieces;
    for (std::int64_t line = 0; line < lines_.across.count; ++line) {
      const auto begin = marks_.begin() + line * lines_.along.count;
      const auto end = begin + lines_.along.count;
      for (auto first = std::find(begin, end, 1), last = first; first != end; first = std::find(last, end, 1)) {
        last = std::find(first, end, 0);
        lines_.for_each_run({line, first - begin, last - first},
                            [&pieces](Stretch /*elements*/, Range run) { pieces.push_back(run); });
      }
    }
    std::ranges::sort(pieces, {}, &Range::begin);
    std::vector<Range> joined;
    for (const Range piece : pieces) {
      if (joined.empty() || joined.back().end < piece.begin) joined.push_back(piece);
      joined.back().end = std::max(joined.back().end, piece.end);
    }
    return joined;
  }

 private:
  const Lines& lines_;
  std::vector<std::uint8_t> marks_;
};

/// Calls `visit` with each stretch of garbage, as rows and columns, and with its bytes.
template <typename Visit>
void for_each_garbage(const Matrix& matrix, const ByteSet& data, Visit visit) {
  const Range span = span_of(matrix);
  const std::vector<Range> holes = data.missing_from(Extent(span));
  const Lines lines(matrix);
  const auto look_at = [&](Stretch elements, Range run) {
    const Range counted{run.begin - span.begin, run.end - span.begin};
    auto hole = std::ranges::upper_bound(holes, counted.begin, {}, &Range::end);
    for (; hole != holes.end() && hole->begin < counted.end; ++hole) {
      const Range bytes{std::max(hole->begin, counted.begin) - counted.begin,
                        std::min(hole->end, counted.end) - counted.begin};
      const Range along{elements.first + bytes.begin / matrix.element_bytes,
                        elements.first + isa::divide_up(bytes.end, matrix.element_bytes)};
      const Range across{elements.line, elements.line + 1};
      visit(lines.are_rows ? across : along, lines.are_rows ? along : across,
            Range{run.begin + bytes.begin, run.begin + bytes.end});
    }
  };
  for (std::int64_t line = 0; line < lines.across.count; ++line)
    lines.for_each_run({line, 0, lines.along.count}, look_at);
}

}  // namespace

std::optional<CarriedGarbage> carry_garbage(const Matrix& source, const ByteSet& data, const Matrix& destination) {
  if (data.holds(span_of(source))) [[likely]]
    return std::nullopt;
  const Lines lines(destination);
  std::optional<Marks> marks;
  Range first{};
  ByteSet whole_lines;
  const Range all_rows{0, destination.rows.count};
  const Range all_cols{0, destination.cols.count};
  for_each_garbage(source, data, [&](Range rows, Range cols, Range bytes) {
    if (!marks) first = bytes, marks.emplace(lines);
    if (source.reach == Reach::SamePlace)
      return marks->add(rows, {cols.begin / source.group, isa::divide_up(cols.end, source.group)});
    const Range reached = source.reach == Reach::Row ? rows : source.reach == Reach::Column ? cols : Range{0, 1};
    if (whole_lines.holds(reached)) return;
    whole_lines.add(reached);
    marks->add(source.reach == Reach::Row ? rows : all_rows, source.reach == Reach::Column ? cols : all_cols);
  });
  std::vector<Range> pieces = marks ? marks->bytes() : std::vector<Range>();
  if (pieces.empty()) return std::nullopt;
  return CarriedGarbage{first, std::move(pieces)};
}

}  // namespace tilepod::check
