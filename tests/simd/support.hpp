// Buffers, layouts and the loop over targets that the tests of this folder share.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "simd/dispatch.hpp"
#include "simd/matrix_view.hpp"

namespace tilepod::simd::test {

using Random = std::mt19937_64;

inline std::int64_t between(Random& random, std::int64_t low, std::int64_t high) {
  return low + static_cast<std::int64_t>(random() % (high - low + 1));
}

/// Runs `check` once per target of this CPU, unless the test has failed already.
template <class Check>
void on_every_target(const Check& check) {
  for (const char* target : supported_targets()) {
    if (testing::Test::HasFailure()) return;
    SCOPED_TRACE(target);
    select_target(target);
    check();
  }
}

/// Random bytes between two guards. Comparing whole buffers also shows that nothing else was written.
class Buffer {
 public:
  Buffer(std::size_t size, Random& random) : bytes_(size + 2 * kGuard) {
    std::generate(bytes_.begin(), bytes_.end(), [&] { return static_cast<std::byte>(random()); });
  }

  std::byte* data() { return bytes_.data() + kGuard; }

  testing::AssertionResult equals(const Buffer& expected) const {
    if (bytes_ == expected.bytes_) return testing::AssertionSuccess();
    const auto [got, wanted] = std::mismatch(bytes_.begin(), bytes_.end(), expected.bytes_.begin());
    return testing::AssertionFailure() << "byte " << got - bytes_.begin() - kGuard << " is " << static_cast<int>(*got)
                                       << ", not " << static_cast<int>(*wanted);
  }

 private:
  static constexpr std::ptrdiff_t kGuard = 128;
  std::vector<std::byte> bytes_;
};

enum class Layout : std::uint8_t { ND, DN, NZ, ZZ, ZN, Acc, Spaced, OddFractals };

/// Storage for rows x cols elements, rounded up to whole fractals.
struct Storage {
  Axis rows;
  Axis cols;
  std::size_t bytes;

  MatrixView in(Buffer& buffer) const { return {buffer.data(), rows, cols}; }
  Storage transposed() const { return {cols, rows, bytes}; }
};

inline Storage row_major_fractals(std::int64_t rows, std::int64_t cols, std::int64_t size, std::int64_t fractal_rows,
                                  std::int64_t fractal_cols, bool down_first) {
  const std::int64_t down = (rows + fractal_rows - 1) / fractal_rows;
  const std::int64_t across = (cols + fractal_cols - 1) / fractal_cols;
  const std::int64_t fractal = fractal_rows * fractal_cols * size;
  return {{fractal_cols * size, fractal_rows, down_first ? fractal : across * fractal},
          {size, fractal_cols, down_first ? down * fractal : fractal},
          static_cast<std::size_t>(down * across * fractal)};
}

inline Storage storage_of(Layout layout, std::int64_t rows, std::int64_t cols, std::int64_t size) {
  const auto plain_bytes = static_cast<std::size_t>(rows * cols * size);
  switch (layout) {
    case Layout::ND:
      return {{cols * size}, {size}, plain_bytes};
    case Layout::DN:
      return {{size}, {rows * size}, plain_bytes};
    case Layout::NZ:
      return row_major_fractals(rows, cols, size, 16, 32 / size, true);
    case Layout::ZZ:
      return row_major_fractals(rows, cols, size, 16, 32 / size, false);
    case Layout::ZN:
      return row_major_fractals(cols, rows, size, 16, 32 / size, true).transposed();
    case Layout::Acc:
      return row_major_fractals(rows, cols, size, 16, 16, true);
    case Layout::Spaced:
      return {{3 * cols * size}, {3 * size}, 3 * plain_bytes};
    case Layout::OddFractals:
      break;
  }
  return row_major_fractals(rows, cols, size, 3, 5, false);
}

}  // namespace tilepod::simd::test
