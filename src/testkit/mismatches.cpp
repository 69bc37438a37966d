#include "testkit/mismatches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "events/mix.hpp"

namespace tilepod::testkit {
namespace {

constexpr std::size_t kFirstListed = 5;
constexpr std::size_t kSampled = 64;

void widen(Interval& interval, std::int64_t place) {
  interval = {std::min(interval.first, place), std::max(interval.last, place)};
}

/// The least n for which `place` lies beyond the last whole tile of 2^n.
int tail_level(std::int64_t place, std::int64_t extent) {
  return std::min<int>(std::bit_width(static_cast<std::uint64_t>(place ^ extent)), Mismatches::kTileSizes);
}

/// With long runs along the first axes and along the last, so that either order reads it quickly.
Shape fractal_extents(const Shape& shape) {
  constexpr std::int64_t kFractalElements = 1 << 20;
  constexpr std::int64_t kShortestRun = 1 << 10;
  Shape extents(shape.size(), 1);
  std::int64_t room = kShortestRun;
  for (std::size_t axis = 0; axis < shape.size() && room > 1; room /= extents[axis++])
    extents[axis] = std::min(shape[axis], room);
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    extents[axis] = std::min(shape[axis], kFractalElements / (elements_in(extents) / extents[axis]));
  }
  return extents;
}

std::int64_t index_in_array(const Shape& shape, const Fractal& fractal, std::int64_t in_fractal) {
  std::int64_t index = 0;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    index += (fractal.first[axis] + in_fractal % fractal.extents[axis]) * stride;
    in_fractal /= fractal.extents[axis];
  }
  return index;
}

}  // namespace

Tolerance default_tolerance(Type type, ArrayFile& expected, const Progress& progress) {
  using testing::internal::Precision;
  constexpr std::int64_t kChunk = 1 << 16;
  if (facts_of(type).is_integer()) return {};
  testing::internal::TypicalSize size;
  std::vector<double> values;
  for (std::int64_t first = 0; first < expected.count(); first += kChunk) {
    if (first % (16 * kChunk) == 0)
      progress(fmt::format("{}: {}%", expected.path().string(), 100 * first / expected.count()));
    values.resize(std::min(kChunk, expected.count() - first));
    expected.read(first, values);
    for (const double value : values) size.add(value);
  }
  const Precision precision = type == Type::F16    ? Precision::Half
                              : type == Type::Bf16 ? Precision::Bfloat16
                                                   : Precision::Float;
  return testing::internal::default_tolerance(precision, size.value());
}

double Mismatch::error() const {
  return std::isfinite(actual) && std::isfinite(expected) ? std::abs(actual - expected) : INFINITY;
}

Mismatches::Mismatches(Type type, std::int64_t rows, std::int64_t cols)
    : type(type),
      rows(rows),
      cols(cols),
      map_rows(std::min<std::int64_t>(rows, 16)),
      map_cols(std::min<std::int64_t>(cols, 64)),
      map(map_rows * map_cols) {}

void Mismatches::add(const Mismatch& wrong) {
  if (++count == 1 || std::pair(wrong.error(), worst.index) > std::pair(worst.error(), wrong.index)) worst = wrong;
  if (first.size() < kFirstListed || wrong.index < first.back().index) {
    first.insert(std::ranges::upper_bound(first, wrong.index, {}, &Mismatch::index), wrong);
    first.resize(std::min(first.size(), kFirstListed));
  }
  if (sample.size() < kSampled) {
    sample.push_back(wrong);
  } else if (const std::uint64_t slot = events::mix(count) % count; slot < kSampled) {
    sample[slot] = wrong;
  }

  const std::int64_t row = wrong.index / cols;
  const std::int64_t col = wrong.index % cols;
  widen(indexes, wrong.index);
  widen(wrong_rows, row);
  widen(wrong_cols, col);
  int& level = tail_levels[tail_level(row, rows)];
  level = std::max(level, tail_level(col, cols));
  ++map[row * map_rows / rows * map_cols + col * map_cols / cols];

  // The low bits of a bfloat16 are zeros here, so only the top of the payload counts.
  constexpr int kPoisonShift = 45;
  const auto bits = std::bit_cast<std::uint64_t>(wrong.actual);
  poisoned += (facts_of(type).is_integer() ? wrong.actual == -1 : ~bits >> kPoisonShift == 0) ? 1 : 0;
  zeros += wrong.actual == 0 ? 1 : 0;
  nans += std::isnan(wrong.actual) ? 1 : 0;
  infinities += std::isinf(wrong.actual) ? 1 : 0;
  if (std::isinf(wrong.error())) return;
  largest_error = std::max(largest_error, wrong.error());
  actual_squares += wrong.actual * wrong.actual;
  expected_squares += wrong.expected * wrong.expected;
  products += wrong.actual * wrong.expected;
}

Mismatches find_mismatches(ArrayFile& actual, ArrayFile& expected, std::int64_t rows, Tolerance tolerance,
                           const Progress& progress) {
  const std::int64_t count = expected.count();
  Mismatches found(actual.type(), rows, count / std::max<std::int64_t>(rows, 1));
  if (count == 0) return found;
  const ArrayFile& shaped = actual.is_fortran() ? actual : expected;
  const Shape shape = shaped.is_fortran() ? shaped.header()->shape : Shape{count};
  const Shape extents = fractal_extents(shape);
  Shape fractals(shape.size());
  std::ranges::transform(shape, extents, fractals.begin(),
                         [](auto whole, auto part) { return (whole + part - 1) / part; });

  std::vector<double> got;
  std::vector<double> wanted;
  Shape place(shape.size());
  std::int64_t done = 0;
  do {
    progress(fmt::format("{}: {}%", actual.path().string(), 100 * done / count));
    Fractal fractal{place, extents};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      fractal.first[axis] *= extents[axis];
      fractal.extents[axis] = std::min(extents[axis], shape[axis] - fractal.first[axis]);
    }
    actual.read(shape, fractal, got);
    expected.read(shape, fractal, wanted);
    found.nonzero += std::ssize(got) - std::ranges::count(got, 0.0);
    for (std::int64_t at = 0; at < std::ssize(got); ++at) {
      if (std::abs(wanted[at]) > found.largest_expected && std::isfinite(wanted[at]))
        found.largest_expected = std::abs(wanted[at]);
      if (!testing::internal::is_within(got[at], wanted[at], tolerance))
        found.add({index_in_array(shape, fractal, at), got[at], wanted[at]});
    }
    done += std::ssize(got);
  } while (advance(place, fractals));
  return found;
}

}  // namespace tilepod::testkit
