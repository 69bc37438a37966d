#include "tune/problem.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tilepod::tune {

std::string swizzle_text(const ops::Swizzle& swizzle) {
  return fmt::format("{}x{}", swizzle.offset, swizzle.direction);
}

std::string Problem::shape_text() const { return fmt::format("{}x{}x{}", m, n, k); }

std::int64_t Problem::padded_bytes() const {
  const auto padded = [this](std::int64_t elements, std::int64_t line_bytes) {
    return line_bytes % 512 == 0 ? 0 : elements * in_bytes() / line_bytes * ops::round_up(line_bytes, 512);
  };
  return padded(m * k, line_bytes_of_a()) + padded(k * n, line_bytes_of_b());
}

ops::CubeChip Problem::cube() const {
  const auto& bytes = chip->buffer_bytes;
  return {chip->cube_cores, bytes[4], bytes[1], bytes[2], bytes[3]};
}

void Problem::check() const {
  constexpr double kMostMultiplyAdds = 0x1p44;
  constexpr std::int64_t kLongestExtent = 1 << 26;
  ops::internal::check_problem(*this);
  const std::int64_t bytes = matrix_bytes();
  if (static_cast<std::uint64_t>(bytes) > chip->memory_bytes) {
    throw ops::Error(fmt::format("the matrices of {} take {} bytes, but the {} has {}", shape_text(), bytes, chip->name,
                                 chip->memory_bytes));
  }
  // A thin matrix still takes whole tiles.
  const auto in_tiles = [](std::int64_t extent) { return static_cast<double>(ops::round_up(extent, 128)); };
  if (in_tiles(m) * in_tiles(n) * in_tiles(k) > kMostMultiplyAdds || std::max({m, n, k}) > kLongestExtent) {
    throw ops::Error(fmt::format(
        "{} is too large to tune: an extent may be up to 2^26, and with each rounded up to 128, M x N x K up to 2^44",
        shape_text()));
  }
}

}  // namespace tilepod::tune
